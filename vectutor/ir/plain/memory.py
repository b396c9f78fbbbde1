"""Loads and stores of plain numbers, straight to the bytes of buffers and past their logs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from vectutor.core.memory import HALF_WINDOW, WINDOW_BITS, Buffer, buffer_at
from vectutor.core.primitive import Effects, Node
from vectutor.support.encoding import as_signed
from vectutor.support.errors import VectutorError
from vectutor.support.site import Site

from .lanes import Codec, Lanes, NotOrdinaryError

Place = tuple[int, int, int]  # of a lane: its base, its offset, and whether it is on
_SWEPT_BYTES = 32 << 20  # allocated between sweeps. Till then, a late use names the dead buffer
_BUFFER_BYTES = 4096  # what a buffer costs besides its contents


class _View:
    """A live buffer, opened."""

    __slots__ = ("address", "alignment", "bytes", "defined", "is_written", "owner", "shadow")

    def __init__(self, owner: Buffer) -> None:
        self.owner, self.address, self.is_written = owner, owner.address, False
        self.bytes, self.shadow, self.defined = owner.now.raw()
        self.alignment = 1 << 32 if owner.address_is_seen else owner.alignment or 1 << 32


class PlainMemory:
    """Each access is one that the primitives would allow, or else it raises."""

    def __init__(self) -> None:
        self._views: dict[int, _View] = {}  # by window
        self.written: dict[Buffer, int] = {}  # with its version before the first write
        self.allocated: list[Buffer] = []
        self.allocated_bytes, self._next_sweep = 0, _SWEPT_BYTES

    def methods(self) -> dict[str, Any]:
        names = "load", "store", "gather", "scatter", "renew", "release"
        return {name: getattr(self, name) for name in names}

    def load(self, codec: Codec, align: int, base: int, offset: int = 0) -> Lanes:
        view = self._views.get((base + HALF_WINDOW) >> WINDOW_BITS) or self._open(base)
        at = base + offset - view.address
        if at < 0 or base % align or align > view.alignment:
            raise NotOrdinaryError
        if view.shadow and view.shadow[2 * at : 2 * (at + codec.size)] != view.defined * codec.size:
            raise NotOrdinaryError
        return codec.decode(view.bytes, at)

    def store(self, codec: Codec, align: int, base: int, *lanes: Any) -> None:
        self._write(*self._place(codec.size, align, base, 0), codec.encode(*lanes))

    def gather(self, codec: Codec, align: int, places: Sequence[Place], *others: Any) -> Lanes:
        return tuple(
            self.load(codec, align, base, as_signed(offset))[0] if is_on else other
            for (base, offset, is_on), other in zip(places, others, strict=True)
        )

    def scatter(self, codec: Codec, align: int, places: Sequence[Place], *lanes: Any) -> None:
        checked = [
            (*self._place(codec.size, align, base, as_signed(offset)), codec.encode(lane))
            for (base, offset, is_on), lane in zip(places, lanes, strict=True)
            if is_on
        ]
        for each in checked:
            self._write(*each)

    def renew(self, address: int) -> None:
        owner = self._close(address)
        self.note_write(owner, owner.now.version)
        owner.released = ""
        owner.now.clear()

    def release(self, address: int, node: Node, site: Site | None) -> None:
        owner = self._close(address)
        try:
            node.primitive.run(node, Effects("", site=site), owner.pointer.data)
        except VectutorError:
            raise NotOrdinaryError from None

    def note_write(self, owner: Buffer, version: int) -> None:
        owner.forget_stores(self.written.setdefault(owner, version))

    def note_allocation(self, made: Buffer) -> None:
        if self.allocated_bytes > self._next_sweep:
            dead = {each for each in self.allocated if each.released}
            self.allocated = [each for each in self.allocated if each not in dead]
            self.written = {each: n for each, n in self.written.items() if each not in dead}
            self.allocated_bytes = sum(each.size + _BUFFER_BYTES for each in self.allocated)
            self._next_sweep = 2 * self.allocated_bytes + _SWEPT_BYTES
        self.allocated.append(made)
        self.allocated_bytes += made.size + _BUFFER_BYTES

    def finish(self) -> tuple[list[Buffer], list[Buffer]]:
        """Start afresh. It gives the new buffers, and those that now need a checkpoint."""
        allocated, short_lived = self.allocated, {x for x in self.allocated if x.released}
        written = [owner for owner in self.written if owner not in short_lived]
        self.close_all()
        self.written, self.allocated = {}, []
        self.allocated_bytes, self._next_sweep = 0, _SWEPT_BYTES
        return allocated, written

    def close_all(self) -> None:
        """Something else may have changed a buffer, or ended its life."""
        self._views.clear()

    def _open(self, address: int) -> _View:
        if (owner := buffer_at(address)) is None or owner.released:
            raise NotOrdinaryError
        view = self._views[(address + HALF_WINDOW) >> WINDOW_BITS] = _View(owner)
        return view

    def _close(self, address: int) -> Buffer:
        if (owner := buffer_at(address)) is None or owner.address != address:
            raise NotOrdinaryError
        self._views.pop((address + HALF_WINDOW) >> WINDOW_BITS, None)
        return owner

    def _place(self, size: int, align: int, base: int, offset: int) -> tuple[_View, int]:
        view = self._views.get((base + HALF_WINDOW) >> WINDOW_BITS) or self._open(base)
        at = base + offset - view.address
        if not 0 <= at <= len(view.bytes) - size or base % align or align > view.alignment:
            raise NotOrdinaryError
        if view.owner.is_constant:
            raise NotOrdinaryError
        return view, at

    def _write(self, view: _View, at: int, bytes: bytes) -> None:
        if not view.is_written:
            self.note_write(view.owner, view.owner.now.version)
            view.is_written = True
        end = at + len(bytes)
        view.bytes[at:end] = bytes
        if view.shadow:
            view.shadow[2 * at : 2 * end] = view.defined * len(bytes)

"""Buffers, their place in the one address space, and their history."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from vectutor.support import encoding
from vectutor.support.caller import name_after_target
from vectutor.support.errors import VectutorError
from vectutor.support.limits import limits
from vectutor.support.services import Displayed
from vectutor.support.types import Array, Element, Shape, Type

from . import origin
from .origin import COMPUTED, UNDEFINED, Data
from .recording import current_recorder
from .value import Vec, not_known

if TYPE_CHECKING:
    from .trace import Step

# Each buffer starts in the middle of a window of its own, wide enough for any 32-bit index times
# any scale. So an address, even one out of bounds, tells which buffer the pointer came from.
WINDOW_BITS = 36
_STORED_BIAS = COMPUTED - 1  # below every origin
_windows = itertools.count(1)
_buffers: WeakValueDictionary[int, Buffer] = WeakValueDictionary()

Addresses = TypeVar("Addresses", int, Array)


def window(addresses: Addresses) -> Addresses:
    number: Addresses = (addresses + (1 << (WINDOW_BITS - 1))) >> WINDOW_BITS
    return number


def buffer_at(address: int) -> Buffer | None:
    return _buffers.get(window(address))


def buffers_at(pointers: Array) -> list[Buffer]:
    """The buffers that some pointers point into, each once."""
    owners = dict.fromkeys(map(buffer_at, pointers.tolist()))
    return [owner for owner in owners if owner is not None]


def relocate(pointers: Array, new_starts: Mapping[int, int]) -> Array:
    """The same pointers after some buffers have moved, each from one address to another."""
    shifts = {window(old): new - old for old, new in new_starts.items()}
    return np.array([each + shifts.get(window(each), 0) for each in pointers.tolist()], np.uint64)


class Contents:
    """The bytes of a buffer after some number of stores."""

    def __init__(self, initial: Array, first_tag: int | None) -> None:
        self.bytes = initial.copy()
        self.version = 0
        self._first_tag = first_tag
        # The origin of each stored byte, less _STORED_BIAS. It is 0 until the byte is stored to,
        # so that the untouched pages of a large buffer cost nothing.
        self._stored = np.zeros(len(initial), np.int64)

    def read(self, offsets: Array, element: Element) -> Data:
        """One lane from each byte offset."""
        places = offsets[:, None] + np.arange(element.size)
        own = UNDEFINED if self._first_tag is None else self._first_tag + places
        stored = self._stored[places]
        bits = encoding.wrap(element, self.bytes[places].view(element.container).ravel())
        return Data(bits, np.where(stored, stored + _STORED_BIAS, own))

    def write(self, offsets: Array, data: Data) -> None:
        """Lanes go in order, so the last of several at one address stays."""
        places = (offsets[:, None] + np.arange(data.bits.itemsize)).ravel()
        self.bytes[places] = data.bits.view(np.uint8)
        self._stored[places] = data.origin.ravel() - _STORED_BIAS
        self.version += 1


class Buffer(Displayed):
    """Memory. It starts 64-byte aligned, and `buffer + 3` is a pointer to its element 3."""

    __array_priority__ = 1

    def __init__(self, type: Type, bits: Array | None = None, name: str | None = None) -> None:
        """With no `bits`, the buffer is uninitialised."""
        self.type, self.name = type, name
        self.size = type.lanes * type.element.size
        limits.check("buffer_bytes", self.size, f"A buffer of {type}")
        self.fields: tuple[str, ...] = ()
        self.rows: Buffer | None = None  # for a buffer of pointers, the buffer that they point into
        self.address = next(_windows) << WINDOW_BITS
        _buffers[window(self.address)] = self
        self._initial = np.zeros(self.size, np.uint8) if bits is None else bits.view(np.uint8)
        self._first_tag = None if bits is None else origin.register(self)
        self._stores: list[tuple[Array, Data]] = []
        self._past: Contents | None = None
        self.now = Contents(self._initial, self._first_tag)
        self.last_store: Step | None = None
        address = Data.marked(np.array([self.address], np.uint64))
        self.pointer = Vec(Type(type.element.pointer), address, name)
        self.pointer.extent, self.pointer.buffers = type.shape, (self,)

    @property
    def element(self) -> Element:
        return self.type.element

    @property
    def shape(self) -> Shape:
        return self.type.shape

    @property
    def extent(self) -> Shape:
        return self.type.shape

    def write(self, offsets: Array, data: Data) -> None:
        self._stores.append((offsets, data))
        self.now.write(offsets, data)

    def at(self, version: int) -> Contents:
        """The contents after `version` stores; good until the next call."""
        if version == self.now.version:
            return self.now
        if self._past is None or self._past.version > version:
            self._past = Contents(self._initial, self._first_tag)
        for offsets, data in self._stores[self._past.version : version]:
            self._past.write(offsets, data)
        return self._past

    def copy(self, name: str | None = None) -> Buffer:
        """A new buffer with the same contents and no history."""
        blank = self._first_tag is None and not self._stores
        duplicate = Buffer(self.type, None if blank else self.now.bytes.copy(), name or self.name)
        duplicate.fields = self.fields
        if self.rows is not None:  # it points into a copy of its own
            rows = self.rows.copy()
            addresses = relocate(self.now.bytes.view(np.uint64), {self.rows.address: rows.address})
            duplicate = Buffer(self.type, addresses, duplicate.name)
            duplicate.rows = rows
        return duplicate

    def numpy(self) -> Array:
        """The contents as a new numpy array."""
        _require_up_to_date(self)
        return encoding.to_numpy(self.type, self.now.bytes.view(self.element.container))

    def view(self, element: str | Element) -> Vec:
        """A pointer to the same bytes, as another type."""
        return self.pointer.view(element)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.numpy(), dtype)

    def __len__(self) -> int:
        return self.type.lanes

    def __iter__(self) -> Iterator[Vec]:
        return iter(self.pointer)

    def __add__(self, elements: object) -> Vec:
        return self.pointer + elements

    __radd__ = __add__

    def __sub__(self, elements: object) -> Vec:
        return self.pointer - elements

    def __getitem__(self, index: object) -> Vec:
        return self.pointer[index]

    def __setitem__(self, index: object, value: object) -> None:
        self.pointer[index] = value

    def __repr__(self) -> str:
        from .text import describe_buffer

        return describe_buffer(self)


def buffer(
    values: Any,
    element: str | Element | None = None,
    name: str | None = None,
    *,
    fields: Sequence[str] = (),
) -> Buffer:
    """Memory that holds a copy of `values`. The arguments are those of `vec`."""
    type, bits = encoding.encode(values, element, "buffer_bytes")
    memory = Buffer(Type(type.element, type.shape or (1,)), bits, name_after_target(name))
    memory.fields = tuple(map(str, fields))
    return memory


def _require_up_to_date(owner: Buffer) -> None:
    """A store that is only being traced has not changed the buffer."""
    if (recorder := current_recorder.get()) and recorder.may_have_stored_to(owner):
        raise not_known(owner.name or "this buffer")


def contents_from(pointer: Vec) -> Array:
    """The elements from a pointer to the end of its buffer."""
    address, element = int(pointer.data.bits[0]), pointer.element.pointee
    owner = buffer_at(address)
    if owner is None or element is None or not 0 <= address - owner.address <= owner.size:
        raise VectutorError(f"{pointer!r} is outside every buffer, so it has no contents.")
    _require_up_to_date(owner)
    rest = owner.now.bytes[address - owner.address :]
    bits = rest[: len(rest) - len(rest) % element.size].view(element.container)
    return encoding.to_numpy(Type(element, bits.shape), bits)

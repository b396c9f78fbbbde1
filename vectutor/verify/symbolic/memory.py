"""Memory whose contents, and the addresses that reach them, are formulas."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from vectutor.core.memory import WINDOW_BITS, Storage
from vectutor.support.types import Element
from vectutor.verify.budget import Budget, NoProofError
from vectutor.verify.slots import POINTER_BITS, Slot

from . import terms
from .formula import FALSE, TRUE, Term, const, make
from .lanes import SymbolicLane, address_of, choose_lane, joined, window
from .terms import choose, equal, extract

_INDEX_BITS = 32  # whatever the size, so that a buffer can grow under a run
_MOST_CELLS = 1 << 14  # that one store may have to be chosen among


@dataclass(eq=False)
class Region:
    """A buffer or an input vector, and what it holds at the start."""

    address: int
    element: Element
    length: int  # which grows while p is being measured
    slot: Slot | None = None  # with none, it starts undefined
    number: int = 0  # of the slot
    storage: Storage = "heap"
    poison: int | None = None  # the slot that says which of its lanes are poison

    @property
    def size(self) -> int:
        return self.length * self.element.size

    @property
    def window(self) -> int:
        return self.address >> WINDOW_BITS

    def initial(self, offset: Term, budget: Budget) -> SymbolicLane:
        """The element that holds the byte at an offset."""
        bits, size = 8 * self.element.size, self.element.size
        if self.slot is None or self.slot.blank:
            return SymbolicLane(const(0, bits), const(-1, bits), const(0, bits))
        if offset.value is None:
            index = terms.zext(_index(offset, size, self.size), _INDEX_BITS)
        else:
            index = const(offset.value // size, _INDEX_BITS)
        if self.slot.fixed:
            return self._entry(self.slot, index, budget)
        return _input(self.number, self.poison, self.element, index)

    def _entry(self, slot: Slot, index: Term, budget: Budget) -> SymbolicLane:
        size = self.element.size

        def at(place: int) -> SymbolicLane:
            rows = () if slot.shadow is None else slot.shadow[place * size :][:size].T
            shadow = [int.from_bytes(row.tobytes(), "little") for row in rows] or [0, 0]
            value = int(slot.pattern[place % len(slot.pattern)])
            return SymbolicLane(*(const(part, 8 * size) for part in (value, *shadow)))

        lane = at(index.value or 0)
        for place in range(1, min(self.length, index.highest + 1) * (index.value is None)):
            budget.spend(40)
            lane = choose_lane(equal(index, const(place, index.bits)), at(place), lane)
        return lane


@lru_cache(maxsize=4096)
def _input(number: int, poison: int | None, element: Element, index: Term) -> SymbolicLane:
    value = make("input", POINTER_BITS if element.pointee else element.bits, (index,), number)
    is_poison = FALSE if poison is None else make("input", 1, (index,), poison)
    return SymbolicLane.of(terms.zext(value, 8 * element.size), is_poison)


def _index(offset: Term, unit: int, size: int) -> Term:
    """Which unit an offset falls in. The high bits go, since out of bounds is a fault anyway."""
    return extract(offset, unit.bit_length() - 1, max(size // unit - 1, 1).bit_length())


@dataclass
class RegionContents:
    """What has been stored to a region, in cells as large as the accesses so far allow."""

    region: Region
    budget: Budget
    cell_bytes: int  # the bytes in a cell
    cells: dict[int, SymbolicLane] = field(default_factory=dict)  # by offset

    def copy(self, cell_bytes: int | None = None) -> RegionContents:
        if cell_bytes in (None, self.cell_bytes):
            return replace(self, cells=dict(self.cells))
        assert cell_bytes is not None
        cells = {
            offset + i * cell_bytes: part
            for offset, cell in self.cells.items()
            for i, part in enumerate(cell.cut(8 * cell_bytes))
        }
        return replace(self, cell_bytes=cell_bytes, cells=cells)

    def cell(self, offset: Term) -> SymbolicLane:
        if offset.value in self.cells:
            return self.cells[offset.value or 0]
        parts = self.region.initial(offset, self.budget).cut(8 * self.cell_bytes)
        lane = parts[0]
        for i, part in enumerate(parts[1:], 1):
            within = _index(offset, self.cell_bytes, self.region.element.size)
            lane = choose_lane(equal(within, const(i, within.bits)), part, lane)
        if offset.value is None:
            for place in sorted(self.cells):
                lane = choose_lane(self._is_at(offset, place), self.cells[place], lane)
        return lane

    def read(self, offset: Term, size: int) -> SymbolicLane:
        cell_bytes = self._cell_bytes_for(offset, size)
        if cell_bytes == self.cell_bytes == size:
            return self.cell(offset)
        if cell_bytes != self.cell_bytes and offset.value is not None:
            first = offset.value - offset.value % self.cell_bytes
            places = range(first, offset.value + size, self.cell_bytes)
            whole = joined([self.cell(const(place, 64)) for place in places])
            return SymbolicLane(
                *(extract(part, 8 * (offset.value - first), 8 * size) for part in whole)
            )
        source = self if cell_bytes == self.cell_bytes else self.copy(cell_bytes)
        return joined(
            [source.cell(terms.add(offset, const(i, 64))) for i in range(0, size, cell_bytes)]
        )

    def write(self, on: Term, offset: Term, lane: SymbolicLane) -> None:
        cell_bytes = self._cell_bytes_for(offset, lane.value.bits // 8)
        if cell_bytes != self.cell_bytes:
            self.cells, self.cell_bytes = self.copy(cell_bytes).cells, cell_bytes
        if on is TRUE and offset.value is not None and lane.value.bits == 8 * cell_bytes:
            self.cells[offset.value] = lane
            return
        if offset.value is None and self.region.size > _MOST_CELLS * cell_bytes:
            raise NoProofError("a store could land anywhere in a large buffer")
        for i, part in enumerate(lane.cut(8 * cell_bytes)):
            target = terms.add(offset, const(i * cell_bytes, 64))
            anywhere = range(0, min(self.region.size, target.highest + 1), cell_bytes)
            for place in anywhere if target.value is None else [target.value]:
                hit = terms.bit_and(on, self._is_at(target, place))
                old = part if hit is TRUE else self.cell(const(place, 64))
                self.cells[place] = choose_lane(hit, part, old)

    def _cell_bytes_for(self, offset: Term, size: int) -> int:
        return min(self.cell_bytes, size, 1 << min(offset.zeros, 3))

    def _is_at(self, offset: Term, place: int) -> Term:
        if offset.value is not None:
            return TRUE if offset.value == place else FALSE
        self.budget.spend(50)
        index = _index(offset, self.cell_bytes, self.region.size)
        return equal(index, const(place // self.cell_bytes, index.bits))


def merge_contents(condition: Term, a: RegionContents, b: RegionContents) -> RegionContents:
    cell_bytes = min(a.cell_bytes, b.cell_bytes)
    merged = replace(a, cell_bytes=cell_bytes, cells={})
    a, b = a.copy(cell_bytes), b.copy(cell_bytes)
    a.budget.spend(2 * len(a.cells))
    for place in {**a.cells, **b.cells}:
        offset = const(place, 64)
        merged.cells[place] = choose_lane(condition, a.cell(offset), b.cell(offset))
    return merged


class SymbolicMemory:
    """Every region, along one path through a program."""

    def __init__(self, regions: dict[int, Region], budget: Budget) -> None:
        self.regions = regions  # by window; all paths share it
        self.budget = budget
        self.stored: dict[Region, RegionContents] = {}
        self.released: dict[Region, Term] = {}  # when each has been freed, or left its scope
        self._own: set[Region] = set()  # those whose contents no other path shares

    def fork(self) -> SymbolicMemory:
        forked = SymbolicMemory(self.regions, self.budget)
        forked.stored, forked.released = dict(self.stored), dict(self.released)
        self._own = set()
        return forked

    def merge(self, condition: Term, other: SymbolicMemory) -> None:
        """Keep these contents where the condition holds, and take the other's elsewhere."""
        for region in {**self.stored, **other.stored}:
            ours, theirs = self.contents(region), other.contents(region)
            if ours is not theirs:
                self.stored[region] = merge_contents(condition, ours, theirs)
        for region in {**self.released, **other.released}:
            both = (memory.released.get(region, FALSE) for memory in (self, other))
            self.released[region] = choose(condition, *both)

    def renew(self, region: Region) -> None:
        """Make allocated memory live and undefined again."""
        self.stored.pop(region, None)
        self.released.pop(region, None)
        self._own.discard(region)

    def leave_call(self, older: int) -> None:
        """End the life of the stack's regions, but for the first so many regions."""
        newer = itertools.islice(reversed(self.regions.values()), len(self.regions) - older)
        self.released |= {region: TRUE for region in newer if region.storage == "stack"}

    def contents(self, region: Region) -> RegionContents:
        return self.stored.get(region) or RegionContents(region, self.budget, region.element.size)

    def read(self, places: list[AccessTarget], size: int) -> SymbolicLane:
        lanes = [self.contents(place.region).read(place.offset, size) for place in places]
        lane = lanes[0] if lanes else SymbolicLane.of(const(0, 8 * size))
        for place, other in zip(places[1:], lanes[1:], strict=True):
            lane = choose_lane(place.inside, other, lane)
        return lane

    def write(self, on: Term, places: list[AccessTarget], lane: SymbolicLane) -> None:
        for place in places:
            if place.region not in self._own:
                self.stored[place.region] = self.contents(place.region).copy()
                self._own.add(place.region)
            here = on if len(places) == 1 else terms.bit_and(on, place.inside)
            self.stored[place.region].write(here, place.offset, lane)

    def aimed_at(self, base: Term, distance: Term) -> list[tuple[Region, Term, Term]]:
        """Each buffer whose window `base` may be in, the offset there, and when it is that one."""
        start, found = address_of(base), windows(base)
        regions: Iterable[Region] = self.regions.values()
        if found is not None:
            regions = [self.regions[each] for each in found if each in self.regions]
        return [
            (
                region,
                terms.add(terms.sub(start, const(region.address, 64)), distance),
                TRUE
                if found and len(found) == 1
                else equal(window(start), const(region.window, 64 - WINDOW_BITS)),
            )
            for region in regions
        ]

    def has_room(self, region: Region, offset: Term, size: int) -> Term:
        inside = terms.less(offset, const(max(region.size - size + 1, 0), 64))
        return terms.bit_and(inside, terms.invert(self.released.get(region, FALSE)))


class AccessTarget(NamedTuple):
    region: Region
    offset: Term
    inside: Term  # whether the access really is here, in bounds, and while the region is live


def windows(pointer: Term) -> list[int] | None:
    """The windows that a pointer may be in, if it is defined; None if it could be in any."""
    found: dict[int, None] = {}
    parts, seen = [pointer], {pointer}
    for part in parts:  # which grows as it is walked
        if part.value is not None:
            found[window(part).value or 0] = None
        elif part.op in ("advance", "choose"):
            sources = part.args[:1] if part.op == "advance" else part.args[1:]
            parts += [source for source in sources if source not in seen]
            seen.update(sources)
        else:
            return None
    return list(found)

"""Lanes that are formulas, and the primitives that move them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from vectutor.core import access, moves
from vectutor.core.memory import WINDOW_BITS
from vectutor.core.origin import UNDEFINED, Data
from vectutor.core.primitive import Node, Primitive
from vectutor.support import floats
from vectutor.support.types import Element
from vectutor.verify.budget import Deadline

from . import terms
from .formula import FALSE, Term, const, make, ones
from .terms import choose, equal, extract


class SymbolicLane(NamedTuple):
    value: Term  # it means nothing in the bits that are undefined
    undefined: Term  # as wide as the value, with a 1 in each bit that is undefined

    @staticmethod
    def of(value: Term, undefined: Term = FALSE) -> SymbolicLane:
        """A lane that is undefined as a whole, where a condition holds."""
        return SymbolicLane(value, terms.sext(undefined, value.bits))

    @property
    def is_undefined(self) -> Term:
        return terms.nonzero(self.undefined)

    def cut(self, bits: int) -> list[SymbolicLane]:
        starts = range(0, self.value.bits, bits)
        return [SymbolicLane(*(extract(part, low, bits) for part in self)) for low in starts]


def joined(lanes: Sequence[SymbolicLane]) -> SymbolicLane:
    return SymbolicLane(*(terms.concat(list(parts)) for parts in zip(*lanes, strict=True)))


def choose_lane(condition: Term, a: SymbolicLane, b: SymbolicLane) -> SymbolicLane:
    if a is b or condition.value is not None:
        return a if condition.value else b
    everything = ones(a.value.bits)
    a_value = b.value if a.undefined.value == everything else a.value
    b_value = a.value if b.undefined.value == everything else b.value
    return SymbolicLane(
        choose(condition, a_value, b_value), choose(condition, a.undefined, b.undefined)
    )


def undefined_where(lane: SymbolicLane, condition: Term) -> SymbolicLane:
    """The lane, but undefined where the condition holds."""
    if condition is FALSE:
        return lane
    return SymbolicLane(lane.value, choose(condition, const(-1, lane.value.bits), lane.undefined))


def constants(element: Element, data: Data) -> list[SymbolicLane]:
    bytes_undefined = np.ascontiguousarray((data.origin == UNDEFINED) * np.uint8(255))
    undefined = bytes_undefined.view(element.container).ravel()
    return [
        SymbolicLane(const(value, element.bits), const(bits, element.bits))
        for value, bits in zip(data.bits.tolist(), undefined.tolist(), strict=True)
    ]


def window(address: Term) -> Term:
    centred = terms.add(address, const(1 << (WINDOW_BITS - 1), 64))
    return extract(centred, WINDOW_BITS, 64 - WINDOW_BITS)


def is_nan(element: Element, value: Term) -> Term:
    magnitude = extract(value, 0, element.bits - 1)
    return terms.less(const(floats.infinity(element), magnitude.bits), magnitude)


# Moves


def _move(node: Node, *sources: list[SymbolicLane]) -> list[SymbolicLane]:
    lanes = [lane for source in sources for lane in source]
    return [lanes[index] for index in node.attribute.tolist()]


def _bitcast(node: Node, source: list[SymbolicLane]) -> list[SymbolicLane]:
    old, new = node.operands[0].element, node.type.element
    if old.bits == new.bits:
        return source
    common = int(np.gcd(old.bits, new.bits))
    packs = moves.packs_bits(node)
    if packs:
        source = [SymbolicLane.of(lane.value, lane.is_undefined) for lane in source]
    parts, each = [part for lane in source for part in lane.cut(common)], new.bits // common
    lanes = [joined(parts[first : first + each]) for first in range(0, len(parts), each)]
    return [SymbolicLane.of(lane.value, lane.is_undefined) for lane in lanes] if packs else lanes


def _select(_: Node, *operands: list[SymbolicLane]) -> list[SymbolicLane]:
    return [
        undefined_where(choose_lane(condition.value, a, b), condition.undefined)
        for condition, a, b in zip(*operands, strict=True)
    ]


def look_up(table: list[SymbolicLane], index: SymbolicLane, deadline: Deadline) -> SymbolicLane:
    deadline.check()
    value = index.value
    *others, last = range(min(len(table), value.highest + 1))[value.value or 0 :] or [0]
    lane = table[last]
    for place in others:
        lane = choose_lane(equal(value, const(place, value.bits)), table[place], lane)
    outside = terms.less(const(len(table) - 1, 64), terms.zext(value, 64))
    return undefined_where(lane, terms.bit_or(outside, index.is_undefined))


def _advance(
    _: Node, pointers: list[SymbolicLane], offsets: list[SymbolicLane]
) -> list[SymbolicLane]:
    def advance(pointer: SymbolicLane, offset: SymbolicLane) -> SymbolicLane:
        start, distance = pointer.value, offset.value
        if start.op == "advance":
            start, distance = start.args[0], terms.add(start.args[1], distance)
        moved = terms.add(start, distance)
        strayed = terms.invert(equal(window(moved), window(address_of(pointer.value))))
        if moved.op == "add":  # an `advance` adds too, and remembers which buffer it began in
            moved = make("advance", 64, (start, distance))
        return SymbolicLane.of(
            moved, terms.any_of([strayed, pointer.is_undefined, offset.is_undefined])
        )

    return list(map(advance, pointers, offsets))


def address_of(pointer: Term) -> Term:
    return terms.add(*pointer.args) if pointer.op == "advance" else pointer


MOVES: dict[Primitive, Callable[..., list[SymbolicLane]]] = {
    moves.MOVE: _move,
    moves.BITCAST: _bitcast,
    moves.SELECT: _select,
    access.ADVANCE: _advance,
}

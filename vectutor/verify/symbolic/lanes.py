"""Lanes that are formulas, and the primitives that move them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from vectutor.core import access, moves
from vectutor.core.memory import WINDOW_BITS
from vectutor.core.origin import Data
from vectutor.core.primitive import Node, Primitive
from vectutor.support import floats
from vectutor.support.types import Element
from vectutor.verify.budget import Budget

from . import terms
from .formula import FALSE, Term, const, make, ones
from .terms import choose, equal, extract


class SymbolicLane(NamedTuple):
    value: Term  # it means nothing in the bits that are undefined
    undefined: Term  # as wide as the value, with a 1 in each bit that is undefined
    poison: Term  # those of them that are poison

    @staticmethod
    def of(value: Term, poison: Term = FALSE) -> SymbolicLane:
        """A lane that is poison as a whole, where a condition holds."""
        everywhere = const(0, value.bits) if poison is FALSE else terms.sext(poison, value.bits)
        return SymbolicLane(value, everywhere, everywhere)

    @property
    def is_undefined(self) -> Term:
        return terms.nonzero(self.undefined)

    @property
    def is_poison(self) -> Term:
        return terms.nonzero(self.poison)

    @property
    def least(self) -> Term:
        return terms.bit_and(self.value, terms.invert(self.undefined))

    @property
    def most(self) -> Term:
        return terms.bit_or(self.value, self.undefined)

    def resized(self, bits: int) -> SymbolicLane:
        if bits == self.value.bits:
            return self
        return SymbolicLane(*(terms.zext(part, bits) for part in self))

    def cut(self, bits: int) -> list[SymbolicLane]:
        if bits == self.value.bits:
            return [self]
        starts = range(0, self.value.bits, bits)
        return [SymbolicLane(*(extract(part, low, bits) for part in self)) for low in starts]


Lanes = list[SymbolicLane]


def joined(lanes: Sequence[SymbolicLane]) -> SymbolicLane:
    if len(lanes) == 1:
        return lanes[0]
    return SymbolicLane(*(terms.concat(list(parts)) for parts in zip(*lanes, strict=True)))


def choose_lane(condition: Term, a: SymbolicLane, b: SymbolicLane) -> SymbolicLane:
    if a is b or condition.value is not None:
        return a if condition.value else b
    everything = ones(a.value.bits)
    a_value = b.value if a.undefined.value == everything else a.value
    b_value = a.value if b.undefined.value == everything else b.value
    return SymbolicLane(
        choose(condition, a_value, b_value),
        choose(condition, a.undefined, b.undefined),
        choose(condition, a.poison, b.poison),
    )


def undefined_where(lane: SymbolicLane, undefined: Term, poison: Term) -> SymbolicLane:
    """The lane, but undefined where one condition holds, and poison where a narrower one does."""
    if undefined is FALSE:
        return lane
    everything = const(-1, lane.value.bits)
    return SymbolicLane(
        lane.value,
        choose(undefined, everything, lane.undefined),
        choose(poison, everything, lane.poison),
    )


def loose(undefined: Term, why: object, *operands: SymbolicLane) -> Term:
    """Bits that vary with the undefined bits of some operands, but not each as it likes."""
    if undefined.value == 0:
        return undefined
    return make("loose", undefined.bits, (undefined, *(x for each in operands for x in each)), why)


def constants(element: Element, data: Data) -> Lanes:
    rows = np.column_stack([data.bits, data.full_shadow]).tolist()
    return [SymbolicLane(*(const(part, element.bits) for part in row)) for row in rows]


def window(address: Term) -> Term:
    centred = terms.add(address, const(1 << (WINDOW_BITS - 1), 64))
    return extract(centred, WINDOW_BITS, 64 - WINDOW_BITS)


def is_nan(element: Element, value: Term) -> Term:
    magnitude = extract(value, 0, element.bits - 1)
    return terms.less(const(floats.infinity(element), magnitude.bits), magnitude)


# Moves


def _move(node: Node, *sources: Lanes) -> Lanes:
    lanes = sources[0] if len(sources) == 1 else [lane for source in sources for lane in source]
    return [lanes[index] for index in np.asarray(node.attribute).tolist()]


def _bitcast(node: Node, source: Lanes) -> Lanes:
    old, new = node.operands[0].element, node.type.element
    if old.bits == new.bits:
        return source
    common = int(np.gcd(old.bits, new.bits))
    parts, each = [part for lane in source for part in lane.cut(common)], new.bits // common
    return [joined(parts[first : first + each]) for first in range(0, len(parts), each)]


def _select(_: Node, *operands: Lanes) -> Lanes:
    def select(condition: SymbolicLane, a: SymbolicLane, b: SymbolicLane) -> SymbolicLane:
        lane = choose_lane(condition.value, a, b)
        if condition.undefined is not condition.poison:
            differing = terms.bit_xor(a.value, b.value)
            unknown = terms.bit_or(terms.bit_or(a.undefined, b.undefined), differing)
            either = terms.bit_or(a.poison, b.poison)
            unknown = terms.bit_or(loose(unknown, "select", condition, a, b), either)
            lane = lane._replace(
                undefined=choose(condition.undefined, unknown, lane.undefined),
                poison=choose(condition.undefined, either, lane.poison),
            )
        return undefined_where(lane, condition.poison, condition.poison)

    return list(map(select, *operands))


def look_up(table: Lanes, index: SymbolicLane, budget: Budget) -> SymbolicLane:
    value = index.value
    budget.spend(10 if value.value is not None else 30 * len(table))
    *others, last = range(min(len(table), value.highest + 1))[value.value or 0 :] or [0]
    lane = table[last]
    for place in others:
        lane = choose_lane(equal(value, const(place, value.bits)), table[place], lane)
    outside = terms.less(const(len(table) - 1, 64), terms.zext(value, 64))
    if index.undefined is not index.poison:
        outside = terms.bit_and(outside, terms.invert(index.is_undefined))
        lane = lane._replace(
            poison=choose(index.is_undefined, const(0, lane.value.bits), lane.poison)
        )
    poison = terms.bit_or(outside, index.is_poison)
    unknown = (
        FALSE
        if index.undefined is index.poison
        else loose(index.is_undefined, "lookup", index, *table)
    )
    return undefined_where(lane, terms.bit_or(poison, unknown), poison)


def _advance(_: Node, pointers: Lanes, offsets: Lanes) -> Lanes:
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


MOVES: dict[Primitive, Callable[..., Lanes]] = {
    moves.MOVE: _move,
    moves.BITCAST: _bitcast,
    moves.SELECT: _select,
    access.ADVANCE: _advance,
}

"""The primitives that may give more than one result."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from vectutor.core import moves
from vectutor.core.primitive import Node, Primitive
from vectutor.ir import clauses

from . import terms
from .choices import Chooser
from .formula import FALSE, const, ordered
from .lanes import Lanes, SymbolicLane, undefined_where


@dataclass
class Liberties:
    are_taken: bool = True  # if not, a compiler gives what a run does
    chooser: Chooser = field(default_factory=Chooser)

    def _freeze(self, _: Node, lanes: Lanes) -> Lanes:
        def frozen(lane: SymbolicLane) -> SymbolicLane:
            if lane.undefined.value == 0:
                return lane
            zero = const(0, lane.value.bits)
            picked = self.chooser.choose("freeze may pick any value", "pick", zero, *lane)
            return SymbolicLane.of(terms.bit_or(lane.least, terms.bit_and(lane.undefined, picked)))

        return list(map(frozen, lanes))

    def _either(self, node: Node, values: Lanes, others: Lanes) -> Lanes:
        def either(value: SymbolicLane, other: SymbolicLane) -> SymbolicLane:
            if value == other or not self.are_taken:
                return value
            both = ordered(value.value, other.value)
            picked = self.chooser.choose(node.attribute, "pick", FALSE, *both)
            return value._replace(value=terms.choose(picked, other.value, value.value))

        return list(map(either, values, others))

    def _roughly(self, node: Node, values: Lanes, *operands: Lanes) -> Lanes:
        why, _, decider = node.attribute
        # A library's function has no formula anyway.
        if decider == "library" or (decider == "compiler" and not self.are_taken):
            return values

        def roughly(lane: SymbolicLane, *own: SymbolicLane) -> SymbolicLane:
            parts = lane.value, *ordered(*(each.value for each in own))
            value = self.chooser.choose(why, "unknown" if decider == "cpu" else "rough", *parts)
            return lane._replace(value=value)

        return list(map(roughly, values, *operands))

    def _poison_where(self, node: Node, conditions: Lanes, values: Lanes) -> Lanes:
        def poison_where(on: SymbolicLane, lane: SymbolicLane) -> SymbolicLane:
            broken = on.value
            if on.undefined is not on.poison:
                why = "an undefined operand may break a flag"
                picked = self.chooser.choose(why, "pick", FALSE, *on, *lane)
                broken = terms.bit_or(on.least, terms.bit_and(on.undefined, picked))
            broken = terms.bit_or(broken, on.poison)
            return undefined_where(lane, broken, broken)

        return list(map(poison_where, conditions, values))


LEFT_OPEN: dict[Primitive, Callable[..., Lanes]] = {
    moves.FREEZE: Liberties._freeze,
    moves.POISON_WHERE: Liberties._poison_where,
    clauses.EITHER: Liberties._either,
    clauses.ROUGHLY: Liberties._roughly,
}

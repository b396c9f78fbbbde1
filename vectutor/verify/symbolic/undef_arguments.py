"""An argument of LLVM with no `noundef` may be undef, and then each use may see another value.

A program that uses it once gives only what it gives for some number, which a proof covers. So only
an op at which two uses meet needs more: its result is left open. And where p freezes an
argument, q must too.
"""

from __future__ import annotations

import operator
from functools import reduce

from vectutor.core.moves import BITCAST, FREEZE, MOVE
from vectutor.core.op import Op
from vectutor.verify.signature import Signature

from .choices import Chooser
from .formula import Term, walk
from .lanes import Lanes, SymbolicLane


class UndefArguments:
    def __init__(self, signature: Signature, chooser: Chooser) -> None:
        self.signature, self.chooser = signature, chooser
        poisoned = (slot.poisons for slot in signature.slots if slot.poisons is not None)
        self.numbers = {number for number in poisoned if not signature.slots[number].window}
        self.freezes = False
        self._lanes: list[Term] = []  # of the arguments, in the order of the bits of a set
        self._uses: dict[Term, int] = {}

    def left_open(self, op: Op, operands: list[Lanes], results: list[Lanes]) -> list[Lanes]:
        if any(node.primitive is FREEZE for node in op.recipe.nodes):
            self.freezes = True
            kept = {lane.value for operand in operands for lane in operand}
            self._uses |= {x.value: 0 for each in results for x in each if x.value not in kept}
        only_moves = all(node.primitive in (MOVE, BITCAST) for node in op.recipe.nodes)
        if only_moves or op.instruction.kind == "clause" or not op.recipe.is_pure:
            return results
        return [
            [self._lane(lane, _feeding(operands, i, len(result))) for i, lane in enumerate(result)]
            for result in results
        ]

    def _lane(self, lane: SymbolicLane, operands: list[Lanes]) -> SymbolicLane:
        seen = twice = 0
        for operand in operands:
            uses = reduce(operator.or_, (self._used_by(each.value) for each in operand))
            seen, twice = seen | uses, twice | (seen & uses)
        if not twice:
            return lane
        name = self.signature.slots[self._lanes[twice.bit_length() - 1].detail].name
        why = f"{name} is used twice, and with no noundef it may be undef"
        values = (each.value for operand in operands for each in operand)
        return lane._replace(value=self.chooser.choose(why, "rough", lane.value, *values))

    def may_be_in(self, lane: SymbolicLane) -> set[Term]:
        """The lanes of the arguments that may make this one undef."""
        uses = self._used_by(lane.value)
        return {term for bit, term in enumerate(self._lanes) if uses >> bit & 1}

    def are_in(self, lane: SymbolicLane) -> set[Term]:
        """Those that it has as data, and not just through the condition of a branch."""
        found, seen = [lane.value], {lane.value}
        for term in found:  # which grows as it is walked
            if self._used_by(term):
                found += (new := set(term.args[term.op == "choose" :]) - seen)
                seen |= new
        return seen.intersection(self._lanes)

    def _used_by(self, root: Term) -> int:
        for term in walk([root], into=lambda term: term not in self._uses):
            if term in self._uses:
                continue
            self._uses[term] = reduce(operator.or_, (self._uses[arg] for arg in term.args), 0)
            if term.op == "input" and term.detail in self.numbers:
                self._uses[term] = 1 << len(self._lanes)
                self._lanes.append(term)
        return self._uses[root]


def _feeding(operands: list[Lanes], lane: int, lanes: int) -> list[Lanes]:
    return [[operand[lane]] if len(operand) == lanes else operand for operand in operands]

"""In LLVM, memory and an argument with no `noundef` may be undef: each use may see another value.

A program that uses it once gives only what it gives for some number, which a proof covers. So only
an op at which two uses meet needs more: its result is left open. And where p freezes an
argument, q must too.
"""

from __future__ import annotations

import operator
from functools import reduce

from vectutor.core.moves import BITCAST, FREEZE, MOVE
from vectutor.core.op import Op
from vectutor.core.primitive import Node
from vectutor.verify.signature import Signature

from .choices import Chooser
from .formula import Term, walk
from .lanes import Lanes, SymbolicLane


class UndefArguments:
    def __init__(self, signature: Signature, chooser: Chooser) -> None:
        self.signature, self.chooser = signature, chooser
        self.numbers = {slot.poisons for slot in signature.slots if slot.poisons is not None}
        self._controls = 0
        self.freezes = False
        self._lanes: list[Term] = []  # of the arguments, in the order of the bits of a set
        self._uses: dict[Term, int] = {}

    def left_open(self, op: Op, operands: list[Lanes], results: list[Lanes]) -> list[Lanes]:
        if any(node.primitive is FREEZE for node in op.recipe.nodes):
            self.freezes = True
            kept = {lane.value for operand in operands for lane in operand}
            self._uses |= {x.value: 0 for each in results for x in each if x.value not in kept}
        if not op.recipe.is_pure:
            self.note_control([x for each in operands for x in each if x.value.bits == 1])
        only_moves = all(node.primitive is MOVE or _only_cuts(node) for node in op.recipe.nodes)
        if only_moves or op.instruction.kind == "clause" or not op.recipe.is_pure:
            return results
        return [
            [self._lane(lane, _feeding(operands, i, len(result))) for i, lane in enumerate(result)]
            for result in results
        ]

    def note_control(self, lanes: Lanes) -> None:
        """A branch or a mask is undefined on undef."""
        for lane in lanes if self.numbers else ():
            self._controls |= self._used_by(lane.value)

    @property
    def controls(self) -> set[Term]:
        return self._named(self._controls)

    def _named(self, uses: int) -> set[Term]:
        return {term for bit, term in enumerate(self._lanes) if uses >> bit & 1}

    def _lane(self, lane: SymbolicLane, operands: Lanes) -> SymbolicLane:
        seen = twice = 0
        for operand in operands:
            uses = self._used_by(operand.value)
            seen, twice = seen | uses, twice | (seen & uses)
        if not twice:
            return lane
        name = self.signature.slots[self._lanes[twice.bit_length() - 1].detail].name
        why = f"a lane of {name} is used twice, and with no noundef it may be undef"
        values = (operand.value for operand in operands)
        return lane._replace(value=self.chooser.choose(why, "rough", lane.value, *values))

    def may_be_in(self, lane: SymbolicLane) -> set[Term]:
        """The lanes of the arguments that may make this one undef."""
        return self._named(self._used_by(lane.value))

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


def _only_cuts(node: Node) -> bool:
    return node.primitive is BITCAST and node.type.element.bits <= node.operands[0].element.bits


def _feeding(operands: list[Lanes], lane: int, lanes: int) -> Lanes:
    """The lanes that one of a result's is taken to be made of: its share of each operand."""
    found: Lanes = []
    for operand in operands:
        share, spare = divmod(len(operand), lanes)
        found += operand if spare else operand[lane * share : (lane + 1) * share]
    return found

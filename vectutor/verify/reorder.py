"""Tells a reassociated sum or product from a difference of any other kind."""

from __future__ import annotations

from collections.abc import Iterator

from vectutor.ir.control_flow import nodes
from vectutor.verify.symbolic import proof
from vectutor.verify.symbolic.expression_trees import ExpressionTree, tree_of
from vectutor.verify.symbolic.formula import Term, walk
from vectutor.verify.symbolic.ops import promises_finite
from vectutor.verify.symbolic.runs import LanePair, SymbolicRuns
from vectutor.verify.testing.counterexample import Counterexample, result_name

from .budget import NoProofError
from .rules import picks_a_nan


class Reordering:
    """`explains` if the programs are equal once floats may be reassociated.

    That counts only where some sum or product `is_long`: x + 0 is not x, and fma(a, b, c) is not
    a × b + c, in any order.
    """

    def __init__(self, runs: SymbolicRuns) -> None:
        self.runs, self.explains, self.is_long, self.is_undecided = runs, False, False, False
        programs = runs.signature.programs
        self._is_finite = promises_finite(programs[1])
        if all(any(map(picks_a_nan, nodes(program))) for program in programs):
            try:
                self._explain()
            except NoProofError:
                self.is_undecided = runs.work.formulas.is_spent or runs.work.sizing.is_spent

    def _explain(self) -> None:
        runs, work = self.runs, self.runs.work
        # The permission to reorder mostly comes with a promise of finite floats, which is kept.
        if self._is_finite or any(run.effects.liberties.chooser.turns for run in (runs.p, runs.q)):
            self.runs = runs = runs.relaxed()
        reassociated = proof.reassociation(work, with_floats=True)
        values = [reassociated(pair.expected.value) for pair in runs.pairs]
        self.is_long = any(map(_is_long, walk(values)))
        query = proof.query(runs, reassociated)
        if query.is_settled or self.is_long:
            self.explains = query.term_by_term().solve(False, work.solving.part(0.25)) is None

    def trees(self, found: Counterexample) -> tuple[ExpressionTree, ...]:
        """How each program works out the wrong lane, if they differ only by reassociation."""
        if found.is_undefined or not self.is_long or (pair := self._pair(found)) is None:
            return ()
        lanes = pair.expected, pair.actual
        return tuple(tree_of(lane.value, pair.element, self.runs.signature) for lane in lanes)

    def extra_assumptions(self) -> Iterator[str]:
        """What else reassociation took for granted, as -ffast-math does."""
        pairs = self.runs.pairs
        ours = list(walk(pair.expected.value for pair in pairs))
        theirs = list(walk(pair.actual.value for pair in pairs))
        if sum(term.op == "fma" for term in ours) != sum(term.op == "fma" for term in theirs):
            yield "a multiply and an add may be fused"
        if self._is_finite:
            yield "no NaN or infinity comes up where a flag promises none"
        if any(map(_adds_zero, ours)) != any(map(_adds_zero, theirs)):
            yield "adding zero changes nothing, though -0 + 0 is 0"

    def _pair(self, found: Counterexample) -> LanePair | None:
        signature = self.runs.signature
        count = len(signature.programs[0].result_types)
        for pair in self.runs.pairs:
            kind, number = pair.place
            name = (
                signature.slots[number].buffer_name
                if kind == "memory"
                else result_name(number, count)
            )
            name = f"the memory at {name}" if kind == "returned memory" else name
            if (name, pair.lane) == (found.place, found.lane):
                return pair
        return None


def _adds_zero(term: Term) -> bool:
    return term.op in ("fadd", "fma") and any(arg.value == 0 for arg in term.args)


def _is_long(term: Term) -> bool:
    return term.op == "group" and term.detail[0][0] in ("fadd", "fmul") and sum(term.detail[1]) > 2

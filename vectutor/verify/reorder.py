"""Tells a reassociated sum or product from a difference of any other kind."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from vectutor.ir.control_flow import functions
from vectutor.verify.symbolic.expression_trees import ExpressionTree, tree_of
from vectutor.verify.symbolic.formula import Term, walk
from vectutor.verify.symbolic.proof import LanePair, SymbolicRuns
from vectutor.verify.symbolic.reassociate import Reassociation
from vectutor.verify.testing.counterexample import Counterexample, result_name

from .budget import Deadline, NoProofError

_FINITE = ("nnan", "ninf")


class Reordering:
    def __init__(self, runs: SymbolicRuns, deadline: Deadline) -> None:
        self._exact_runs, self.deadline = runs, deadline
        ops = (op for function in functions(runs.signature.programs[1]) for op in function.ops)
        self._is_finite = any(flag.name in _FINITE for op in ops for flag in op.flags)

    @cached_property
    def runs(self) -> SymbolicRuns:
        """The permission to reorder mostly comes with a promise of finite floats, which is kept."""
        runs = self._exact_runs
        if not self._is_finite:
            return runs
        return SymbolicRuns(runs.signature, runs.any_nan, runs.deadline, waived=_FINITE)

    @cached_property
    def explains(self) -> bool:
        """Whether the programs are equal once floats may be reassociated, and some can be."""
        try:
            values = [pair.expected.value for pair in self.runs.pairs]
            reassociated = Reassociation(values, True, self.deadline)
            if not any(map(_is_long, reassociated.done.values())):
                return False  # x + 0 is not x, and fma(a, b, c) is not a × b + c, in any order
            query = self.runs.query(self.deadline, reassociated=True, with_floats=True)
            return query.term_by_term(self.deadline).solve(False, self.deadline) is None
        except NoProofError:
            return False

    def trees(self, found: Counterexample) -> tuple[ExpressionTree, ...]:
        """How each program works out the wrong lane, if they differ only by reassociation."""
        if found.is_undefined or not self.explains or (pair := self._pair(found)) is None:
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
            name = result_name(number, count) if kind == "result" else signature.slots[number].name
            if (name, pair.lane) == (found.place, found.lane):
                return pair
        return None


def _adds_zero(term: Term) -> bool:
    return term.op in ("fadd", "fma") and any(arg.value == 0 for arg in term.args)


def _is_long(term: Term) -> bool:
    return term.op == "group" and term.detail[0][0] in ("fadd", "fmul") and sum(term.detail[1]) > 2

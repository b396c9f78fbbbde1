"""Decides one case: formulas first, then reassociation, sample inputs and Z3, until one does."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

from vectutor.support.errors import VectutorError
from vectutor.verify.symbolic import proof, terms
from vectutor.verify.symbolic.choices import choices_in
from vectutor.verify.symbolic.expression_trees import ExpressionTree
from vectutor.verify.symbolic.formula import FALSE, TRUE, Term
from vectutor.verify.symbolic.ops import promises_finite
from vectutor.verify.symbolic.proof import Query
from vectutor.verify.symbolic.runs import SymbolicRuns, broken_contracts
from vectutor.verify.testing.counterexample import Counterexample
from vectutor.verify.testing.other_outcomes import Way, other_way
from vectutor.verify.testing.replay import Tester
from vectutor.verify.testing.samples import Sampler, every_input
from vectutor.verify.testing.shrinking import shrink

from .budget import Budget, NoProofError, Work
from .doubts import Doubts
from .reorder import Reordering
from .rules import Rules
from .signature import Signature
from .slots import Inputs

# The inputs tried whatever they cost, before the solver, and after it has given up.
_SURE_TESTS, _FIRST_TESTS, _TESTS = 7, 24, 200
_FEW_BITS = 8  # with no more input than this, every input is simply run

# A case is "regrouped" if it differs only as an earlier one was shown to.
Kind = Literal["undefined", "proved", "regrouped", "reordered", "tested", "different"]


class Finding(NamedTuple):
    kind: Kind
    case: Case
    reason: str = ""  # how it was proved, or why it was not
    counterexample: Counterexample | None = None
    trees: tuple[ExpressionTree, ...] = ()
    is_always_defined: bool = False


class Case:
    """One signature. `share` is its part of all the cases, and so of the inputs that are tried."""

    def __init__(
        self, signature: Signature, rules: Rules, doubts: Doubts, work: Work, share: float = 1
    ) -> None:
        self.rules, self.doubts, self.work, self.share = rules, doubts, work, share
        self.runs = SymbolicRuns.of(signature, rules, work)
        self.signature = self.runs.signature
        self.tester = Tester(self.signature, rules, work.testing, doubts)
        self.sampler = Sampler(self.signature)
        self.samples = iter(self.sampler)
        self.reordering: Reordering | None = None

    def decide(self, shown: Iterable[Kind] = ()) -> Finding:
        """`shown` has the kinds of finding that regrouping has explained in other cases."""
        try:
            if not self.runs.p.returns and self.runs.p.unfinished is FALSE:
                return Finding("undefined", self)
            if TRUE in self.runs.unmet:
                return Finding("undefined", self)
            if broken := next(broken_contracts(self.runs.p), ""):
                self.tester.doubts = self.doubts._replace(on_a_difference=broken)
            if self.rules.ulps is not None:
                raise NoProofError("ulps are only ever tested")
            return self._prove(shown)
        except NoProofError as error:
            if self.reordering is None:  # which leaves it undecided, if there is no work left
                self.reordering = Reordering(self.runs)
            return self._run_every_input() or self._test(str(error))

    def _prove(self, shown: Iterable[Kind]) -> Finding:
        runs, work = self.runs, self.work
        # With -ffast-math the formulas seldom match, and are costly to build with every check.
        is_fast = [promises_finite(program) for program in self.signature.programs] == [False, True]
        if is_fast and (finding := self._regroup(shown, only_if_long=True)):
            return finding
        query = proof.query(runs)
        if query.is_settled:
            return self._proved(query, "both work out each lane by the same formula")
        query = proof.query(runs, proof.reassociation(work, with_floats=False))
        if query.is_settled:
            return self._proved(query, "their formulas match once the terms are put in order")
        rough, by_z3 = query.term_by_term(), "a theorem prover, Z3, has ruled out any difference"
        if rough.is_answered or query.is_answered:
            return self._proved(query, by_z3)
        if finding := self._regroup(shown):
            return finding
        if finding := self._try_first() or self._run_every_input():
            return finding
        # Only the last stage is exact: the others are quicker, and can see a difference wrongly.
        stages = [(rough, False)] * (rough.failures != query.failures) + [(query, False)]
        open_in_q = self._open_in_q(query)
        is_in_vain = self.tester.unclear or any(x.detail.kind != "pick" for x in open_in_q)
        for asked, exact in stages + [(query, True)] * (not is_in_vain):
            suspect = asked.solve(exact, work.solving)
            if suspect is None:
                return self._proved(query, by_z3)
            if refuted := self._try([suspect]):
                return refuted
        if open_in_q:
            raise NoProofError(open_in_q[0].detail.why)
        if runs.p.unfinished is not FALSE or runs.q.unfinished is not FALSE:
            raise NoProofError("the data can keep a loop going for longer than it was followed")
        if runs.p.effects.has_undefined:
            raise NoProofError("undefined bits go through arithmetic, and cannot be just anything")
        raise NoProofError("it would depend on a function or a value that has no formula")

    def _regroup(self, shown: Iterable[Kind], only_if_long: bool = False) -> Finding | None:
        self.reordering = reordering = self.reordering or Reordering(self.runs)
        if not reordering.explains or (only_if_long and not reordering.is_long):
            return None
        if self.doubts.on_a_proof or reordering.runs.doubt():
            reordering.explains = False
            return None
        finding = None
        if ("reordered" if reordering.is_long else "different") in shown:
            finding = Finding("regrouped", self)
        for inputs in self.sampler.cancelling(_FIRST_TESTS * reordering.is_long * (not finding)):
            if found := self.tester.counterexample(inputs) or self.tester.unclear:
                finding = self._refuted(found)  # it is as plain as can be
            if finding or self.work.testing.is_spent:
                break
        self.runs = reordering.runs if finding else self.runs
        return finding

    def _try_first(self) -> Finding | None:
        """What q does tells more than what it might do, so that is looked at first."""
        first = list(
            itertools.islice(self.samples, max(int(_FIRST_TESTS * self.share), _SURE_TESTS))
        )
        if other_way(self.signature.programs[1], Way()):
            self.tester.tries_other_ways, agreed = False, self.tester.agreed
            if finding := self._try(first, self.work.testing.part(0.25)):
                return finding
            self.tester.tries_other_ways, self.tester.agreed = True, agreed
        return self._try(first, self.work.testing.part(0.5))

    def _open_in_q(self, query: Query) -> list[Term]:
        """The choices that are left in the failures, and that p cannot simply follow."""
        has_any = any(run.effects.liberties.chooser.turns for run in (self.runs.p, self.runs.q))
        found = choices_in(query.failures) if has_any else []
        return sorted(found, key=lambda choice: choice.detail.kind == "pick")

    def _try(self, candidates: Iterable[Inputs], budget: Budget | None = None) -> Finding | None:
        """What is found, if one of these is a counterexample. The first few are always tried."""
        for count, inputs in enumerate(candidates, 1):
            if found := self.tester.counterexample(inputs):
                return self._refuted(shrink(self.tester, inputs, found))
            is_enough = count >= _SURE_TESTS * self.share or self.tester.limit
            if is_enough and (budget or self.work.testing).is_spent:
                break
        return None

    def _run_every_input(self) -> Finding | None:
        every = every_input(self.signature, _FEW_BITS)
        # A run shows just one of the outcomes that a program may have.
        ways = (other_way(each, Way(nudges=True)) for each in self.signature.programs)
        if (
            every is None
            or self.share < 1
            or any(ways)
            or self.rules != Rules()
            or any(self.doubts)
        ):
            return None
        if self.runs.reads_addresses:
            return None
        left = iter(every)
        if refuted := self._try(left):
            return refuted
        if next(left, None) is not None or self.tester.limit or self.tester.saw_undefined_bits:
            return None
        if not self.tester.agreed:
            return Finding("undefined", self)
        how = (
            f"all {len(every)} were run" if len(every) > 1 else "there is just one, and it was run"
        )
        return Finding("proved", self, how, is_always_defined=not self.tester.first_fault)

    def _test(self, reason: str) -> Finding:
        tester, count = self.tester, max(int(_TESTS * self.share), _SURE_TESTS)
        more = itertools.takewhile(lambda _: tester.agreed < count, self.samples)
        budget = self.work.testing.part(min(4 * self.share, 1))
        if refuted := self._try(itertools.islice(more, 5 * count), budget):
            return refuted
        if not (tester.agreed or tester.unclear or tester.limit) and (refuted := self._witness()):
            return refuted
        if tester.unclear and self.reordering and (found := self._refuted(tester.unclear)).trees:
            return found
        if not (tester.agreed or tester.unclear or tester.limit):
            return Finding("undefined", self, " that was tried")
        return Finding("tested", self, reason, tester.unclear)

    def _proved(self, query: Query, how: str) -> Finding:
        if doubt := self.doubts.on_a_proof or self.runs.doubt() or self.doubts.on_denormals:
            raise NoProofError(doubt)
        # A program that is never defined would equal anything, so p has to run at least once.
        tester = self.tester
        is_plain = query.defined is TRUE and self.runs.gives_something is TRUE
        if not is_plain or self.share == 1:
            untried = itertools.takewhile(lambda _: not tester.agreed, self.samples)
            refuted = self._try(itertools.islice(untried, _FIRST_TESTS))
            if refuted := refuted or (None if tester.agreed or tester.limit else self._witness()):
                return refuted
            if not tester.agreed and not is_plain:
                if tester.limit or tester.unclear:
                    raise NoProofError("no run of both came to the same end")
                return Finding("undefined", self)
        return Finding("proved", self, how, is_always_defined=query.defined is TRUE)

    def _witness(self) -> Finding | None:
        """Have Z3 find an input on which p is defined, and run that."""
        try:
            condition = terms.bit_and(
                terms.invert(terms.any_of(self.runs.excuses)), self.runs.gives_something
            )
            inputs = proof.satisfy(self.runs, condition, True, self.work.sizing)
        except NoProofError:
            return None
        return self._try([] if inputs is None else [inputs])

    def _refuted(self, found: Counterexample) -> Finding:
        reordering = self.reordering
        if reordering and reordering.is_undecided and found.is_near:
            doubt = "the work allowed ran out before it was known whether regrouping explains it"
            return Finding("tested", self, doubt, replace(found, doubt=doubt))
        if not (reordering and reordering.explains):
            return Finding("different", self, counterexample=found)
        if found.is_undefined and reordering.is_long:
            # A broken promise of finite floats would hide that the order matters too.
            others = map(self.tester.counterexample, itertools.islice(self.samples, _FIRST_TESTS))
            found = next((other for other in others if other and not other.is_undefined), found)
        trees = reordering.trees(found)
        return Finding("reordered" if trees else "different", self, "regrouping", found, trees)

    def why_undefined(self, where: str) -> VectutorError:
        tester, name = self.tester, self.signature.names[0]
        for inputs in itertools.islice(self.sampler, 0 if tester.first_fault else _FIRST_TESTS):
            if not (tester.first_fault or tester.limit):
                tester.run_p(inputs)
        if tester.limit:
            return tester.limit
        if not tester.allowed:
            return VectutorError(f"No input{where} meets the precondition, so nothing is compared.")
        return VectutorError(
            f"{name} is not defined on any input{where}, so there is nothing to compare. "
            f"For one: {tester.first_fault}"
        )

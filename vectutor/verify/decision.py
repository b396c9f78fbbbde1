"""Decides one case: formulas first, then reassociation, sample inputs and Z3, until one does."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable
from dataclasses import replace

from vectutor.verify.symbolic import proof, terms
from vectutor.verify.symbolic.choices import choices_in
from vectutor.verify.symbolic.formula import FALSE, TRUE
from vectutor.verify.symbolic.ops import promises_finite
from vectutor.verify.symbolic.proof import Query
from vectutor.verify.symbolic.runs import SymbolicRuns
from vectutor.verify.testing.counterexample import Counterexample
from vectutor.verify.testing.other_outcomes import Way, other_way
from vectutor.verify.testing.replay import Tester
from vectutor.verify.testing.samples import Sampler, every_input
from vectutor.verify.testing.shrinking import shrink

from .budget import Budget, NoProofError, Work
from .doubts import Doubts
from .finding import Finding, Kind, Method
from .reorder import Reordering
from .rules import Rules
from .signature import Signature
from .slots import Inputs

# The inputs tried whatever they cost, before the solver, and after it has given up.
_SURE_TESTS, _FIRST_TESTS, _TESTS = 7, 24, 200
_FEW_BITS = 8  # with no more input than this, every input is simply run


class Case:
    """One signature. `share` is its part of all the cases, and so of the inputs that are tried."""

    def __init__(
        self, signature: Signature, rules: Rules, doubts: Doubts, work: Work, share: float = 1
    ) -> None:
        self.rules, self.doubts, self.work, self.share = rules, doubts, work, share
        self.runs = SymbolicRuns.of(signature, rules, work)
        self.signature = self.runs.signature
        self.tester = Tester(self.signature, rules, work.testing, doubts, self.runs.why_unreal)
        self.sampler = Sampler(self.signature)
        self.samples = iter(self.sampler)
        self.cancelling = self.sampler.cancelling(_FIRST_TESTS)
        self.reordering: Reordering | None = None
        self.is_solved = True  # false if Z3 could not say whether p is ever defined

    def decide(self, shown: Collection[Kind] = ()) -> Finding:
        """`shown` has the kinds of finding that regrouping has explained in other cases."""
        try:
            never_returns = not self.runs.p.returns and self.runs.p.unfinished is FALSE
            if never_returns or TRUE in self.runs.unmet:
                return Finding("undefined")
            if self.rules.ulps is not None:
                raise NoProofError("ulps are only ever tested")
            return self._prove(shown)
        except NoProofError as error:
            self.reordering = self.reordering or Reordering(self.runs)
            return self._run_every_input() or self._test(str(error))

    def _prove(self, shown: Collection[Kind]) -> Finding:
        # With -ffast-math the formulas seldom match, and are costly to build with every check.
        is_fast = [promises_finite(program) for program in self.signature.programs] == [False, True]
        if is_fast and (finding := self._regroup(shown, only_if_long=True)):
            return finding
        query = proof.query(self.runs)
        if query.is_settled:
            return self._proved(query, Method.FORMULAS)
        query = proof.query(self.runs, proof.reassociation(self.work, with_floats=False))
        if query.is_settled:
            return self._proved(query, Method.REASSOCIATION)
        rough = query.term_by_term()
        if rough.is_answered or query.is_answered:
            return self._proved(query, Method.SOLVER)
        found = self._regroup(shown) or self._try_first() or self._run_every_input()
        return found or self._solve(query, rough)

    def _solve(self, query: Query, rough: Query) -> Finding:
        """Only the last stage is exact: the others are quicker, and may see a false difference."""
        runs = self.runs
        has_choices = any(run.effects.liberties.chooser.count for run in (runs.p, runs.q))
        left_open = [term.detail for term in choices_in(query.failures if has_choices else ())]
        unlisted = [choice for choice in left_open if choice.kind != "pick"]
        stages = [(query, False)] if rough == query else [(rough, False), (query, False)]
        if not (self.tester.unclear or unlisted):  # or no run could bear out what it finds
            stages.append((query, True))
        for asked, exact in stages:
            suspect = asked.solve(exact, self.work.solving)
            if suspect is None:
                return self._proved(query, Method.SOLVER)
            if refuted := self._try([suspect]):
                return refuted
        if left_open:
            raise NoProofError((unlisted or left_open)[0].why)
        if runs.p.unfinished is not FALSE or runs.q.unfinished is not FALSE:
            raise NoProofError("the data can keep a loop going for longer than it was followed")
        if runs.p.effects.has_undefined:
            raise NoProofError("undefined bits go through arithmetic, and cannot be just anything")
        raise NoProofError("it would depend on a function or a value that has no formula")

    def _regroup(self, shown: Collection[Kind], only_if_long: bool = False) -> Finding | None:
        self.reordering = reordering = self.reordering or Reordering(self.runs)
        if not self._is_regrouping or (only_if_long and not reordering.is_long):
            return None
        if ("reordered" if reordering.is_long else "different") in shown:
            return Finding("regrouped")
        for inputs in self.cancelling if reordering.is_long else ():
            if found := self.tester.counterexample(inputs) or self.tester.unclear:
                return self._refuted(found)  # it is as plain as can be
            if self.work.testing.is_spent:
                break
        return None

    @property
    def _is_regrouping(self) -> bool:
        """Whether it is proved that regrouping is all that parts the two."""
        if self.reordering is None or not self.reordering.explains:
            return False
        return not (self.doubts.on_a_proof or self.reordering.runs.doubt())

    @property
    def explored(self) -> SymbolicRuns:
        """The runs on formulas that the finding rests on."""
        return self.reordering.runs if self.reordering and self._is_regrouping else self.runs

    def _try_first(self) -> Finding | None:
        """What q does tells more than what it might do, so that is looked at first."""
        count = max(int(_FIRST_TESTS * self.share), _SURE_TESTS)
        first, budget = list(itertools.islice(self.samples, count)), self.work.testing
        has_ways = other_way(self.signature.programs[1], Way())
        found = self._try(first, budget.part(0.25), as_run=True) if has_ways else None
        return found or self._try(first, budget.part(0.5))

    def _try(
        self, candidates: Iterable[Inputs], budget: Budget | None = None, as_run: bool = False
    ) -> Finding | None:
        """What is found, if one of these is a counterexample. The first few are always tried."""
        for count, inputs in enumerate(candidates, 1):
            if found := self.tester.counterexample(inputs, as_run):
                return self._refuted(shrink(self.tester, inputs, found, as_run))
            is_enough = count >= _SURE_TESTS * self.share or self.tester.limit
            if is_enough and (budget or self.work.testing).is_spent:
                break
        return None

    def _run_every_input(self) -> Finding | None:
        every, tester = every_input(self.signature, _FEW_BITS), self.tester
        if every is None or self.share < 1 or not self._are_runs_the_whole_story:
            return None
        left = iter(every)
        if refuted := self._try(left):
            return refuted
        if next(left, None) is not None or tester.limit or tester.saw_undefined_bits:
            return None
        if not tester.agreed:
            return Finding("undefined")
        return Finding("proved", Method.EVERY_INPUT, is_always_defined=not tester.first_fault)

    @property
    def _are_runs_the_whole_story(self) -> bool:
        is_open = any(other_way(each, Way(nudges=True)) for each in self.signature.programs)
        is_plain = self.rules == Rules() and not any(self.doubts)
        return is_plain and not is_open and not self.runs.reads_addresses

    def _test(self, reason: str) -> Finding:
        tester, count = self.tester, max(int(_TESTS * self.share), _SURE_TESTS)
        more = itertools.takewhile(lambda _: tester.agreed < count, self.samples)
        budget = self.work.testing.part(min(4 * self.share, 1))
        if refuted := self._try(itertools.islice(more, 5 * count), budget) or self._witness():
            return refuted
        if tester.unclear:
            return self._refuted(tester.unclear)
        return Finding("tested" if tester.agreed or tester.limit else "undefined", reason=reason)

    def _proved(self, query: Query, method: Method) -> Finding:
        if doubt := self.doubts.on_a_proof or self.runs.doubt() or self.doubts.on_denormals:
            raise NoProofError(doubt)
        # A program that is never defined would equal anything, so p has to run at least once.
        tester = self.tester
        if self.share == 1 or not self.runs.is_defined_on_zeros:
            likely = itertools.chain([self.signature.examples, self.sampler.zeros()], self.samples)
            untried = itertools.takewhile(lambda _: not tester.agreed, likely)
            if refuted := self._try(itertools.islice(untried, _FIRST_TESTS)) or self._witness():
                return refuted
            if not tester.agreed and not self.runs.is_defined_on_zeros:
                if tester.limit or tester.unclear or not self.is_solved:
                    raise NoProofError("no run of both came to the same end")
                return Finding("undefined")
        return Finding("proved", method, is_always_defined=query.defined is TRUE)

    def _witness(self) -> Finding | None:
        """If p has yet to give anything, have Z3 find an input on which it does, and run that."""
        if self.tester.agreed or self.tester.unclear or self.tester.limit:
            return None
        try:
            is_defined = terms.invert(terms.any_of(self.runs.excuses))
            condition = terms.bit_and(is_defined, self.runs.gives_something)
            inputs = proof.satisfy(self.runs, condition, True, self.work.sizing)
        except NoProofError:
            self.is_solved = False
            return None
        return self._try([] if inputs is None else [inputs])

    def _refuted(self, found: Counterexample) -> Finding:
        reordering, is_regrouping, trees = self.reordering, self._is_regrouping, None
        if reordering and is_regrouping:
            if found.is_undefined and reordering.is_long:
                # A broken promise of finite floats would hide that the order matters too.
                inputs = itertools.islice(self.samples, _FIRST_TESTS)
                others = filter(None, map(self.tester.counterexample, inputs))
                found = next((other for other in others if not other.is_undefined), found)
            trees = reordering.trees(found)
        if trees:
            return Finding("reordered", counterexample=found, trees=trees, is_regrouping=True)
        if reordering and reordering.is_undecided and found.is_near:
            doubt = "the work allowed ran out before it was known whether regrouping explains it"
            found = replace(found, doubt=doubt)
        if found.doubt:
            return Finding("tested", reason=found.doubt, counterexample=found)
        return Finding("different", counterexample=found, is_regrouping=is_regrouping)

"""Turns two runs on formulas into the conditions under which they differ, and decides them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from vectutor.verify.budget import Budget, Work
from vectutor.verify.rules import Rules
from vectutor.verify.slots import Inputs

from . import nans, terms
from .formula import FALSE, TRUE, Term, const, walk
from .lanes import SymbolicLane
from .reassociate import Reassociation, expand, matching_terms
from .rewriting import pattern
from .runs import SymbolicRuns

Rewrite = Callable[[Term], Term]


def reassociation(work: Work, with_floats: bool) -> Reassociation:
    return work.kept(
        (Reassociation, with_floats), lambda: Reassociation(with_floats, work.formulas)
    )


def query(runs: SymbolicRuns, new: Rewrite | None = None) -> Query:
    """With floats reassociated, it asks whether the programs differ but for rounding."""
    new, work = new or _unchanged, runs.work
    failures = list(map(new, runs.mishaps))
    for pair in runs.pairs:
        work.formulas.spend()
        lanes = ((runs.rules, new, each, pair.actual) for each in (pair.expected, *pair.others))
        first, *others = (work.kept(key, partial(_failures, *key)) for key in lanes)
        failures += [terms.all_of(map(terms.any_of, [first, *others]))] if others else first
    left = dict.fromkeys(each for each in failures if each is not FALSE)
    excused = dict.fromkeys(map(new if left else _unchanged, runs.excuses))
    defined = terms.invert(terms.any_of(excused))
    return Query(
        runs, defined, [each for each in left if each not in excused], new(runs.p.unfinished)
    )


def _failures(
    rules: Rules, new: Rewrite, expected: SymbolicLane, actual: SymbolicLane
) -> list[Term]:
    if expected == actual or (
        actual.undefined.value == 0 and new(expected.value) is new(actual.value)
    ):
        return []  # and the conditions on p, which can be long, are never looked at
    expected, actual = (SymbolicLane(*map(new, lane)) for lane in (expected, actual))
    found = [_differs(rules, expected, actual)]
    found.append(_has_more(expected.undefined, actual.undefined))
    return found + [_has_more(expected.poison, actual.poison)] * rules.is_llvm


def _differs(rules: Rules, expected: SymbolicLane, actual: SymbolicLane) -> Term:
    """Where p leaves bits undefined, q may give anything."""
    if (whole := _whole_lane(expected.undefined)) is not None:
        changed = terms.invert(terms.equal(expected.value, actual.value))
        wrong = terms.bit_and(terms.invert(whole), changed)
    else:
        changed = terms.bit_xor(expected.value, actual.value)
        wrong = terms.nonzero(terms.bit_and(terms.invert(expected.undefined), changed))
    if wrong is FALSE or rules.nans == "exact":
        return wrong
    excused = nans.are_alike(expected.value, actual.value, either_way=rules.nans == "any")
    return terms.bit_and(wrong, terms.invert(excused))


def _has_more(expected: Term, actual: Term) -> Term:
    """Whether q has a bit of a shadow that p has not. Often both overflow in the same sums."""
    ours, theirs = _whole_lane(expected), _whole_lane(actual)
    if ours is None or theirs is None:
        return terms.nonzero(terms.bit_and(terms.invert(expected), actual))
    shared = set(_alternatives(ours))
    own = (cause for cause in _alternatives(theirs) if cause not in shared)
    return terms.bit_and(terms.invert(ours), terms.any_of(own))


def _whole_lane(bits: Term) -> Term | None:
    """If these bits are all on or all off, the condition for the first."""
    if bits.bits == 1:
        return bits
    all_on = {const(0, bits.bits): FALSE, const(-1, bits.bits): TRUE}
    # Each branch that was merged leaves a choice between its arms' conditions.
    for term in walk([bits], into=lambda term: term.op == "choose"):
        if term.op == "choose" and all(arm in all_on for arm in term.args[1:]):
            all_on[term] = terms.choose(term.args[0], *(all_on[arm] for arm in term.args[1:]))
    return all_on.get(bits)


def _alternatives(condition: Term) -> list[Term]:
    def is_or(term: Term) -> bool:
        return term.op == "or" or (term.op == "group" and term.detail[0][0] == "or")

    return [term for term in walk([condition], into=is_or) if not is_or(term)]


def _unchanged(term: Term) -> Term:
    return term


class Query(NamedTuple):
    """Is there an input on which p is `defined`, and one of the `failures` holds?"""

    runs: SymbolicRuns
    defined: Term
    failures: list[Term]
    unfinished: Term  # if it holds, p was not followed to its end

    @property
    def is_settled(self) -> bool:
        """Whether it is unsatisfiable on its face, with no need of a solver."""
        return not self.failures and self.unfinished is FALSE

    def term_by_term(self) -> Query:
        """Ask instead whether two long sums differ in any of their terms, which is far easier."""
        failures: dict[Term, None] = {}
        for failure in self.failures:
            pairs: list[tuple[Term, Term]] = []
            # Asking only one half of an `and` can find a difference wrongly, and never misses one.
            for half in failure.args if failure.op == "and" else [failure]:
                if half.op == "not" and half.args[0].op == "equal":
                    a, b = half.args[0].args
                    pairs = pairs or matching_terms(a, b, self._is_lane, self.runs.work.formulas)
            parts = [terms.invert(terms.equal(*pair)) for pair in pairs] or [failure]
            failures |= {part: None for part in parts if part is not FALSE}
        return self._replace(failures=list(failures))

    def _is_lane(self, term: Term) -> bool:
        return term.op == "input" and bool(self.runs.signature.slots[term.detail].type.shape)

    def _unanswered(self) -> dict[object, Term]:
        """One failure of each pattern, since Z3 need not do the same work for each lane or size."""
        work = self.runs.work
        failures = {
            work.kept((pattern, each), partial(pattern, work.formulas, each)): each
            for each in self.failures[::-1]
        }
        return {key: each for key, each in failures.items() if key not in work.impossible}

    @property
    def is_answered(self) -> bool:
        """Whether Z3 has already ruled out each failure, in other lanes or at another size."""
        has_answers = bool(self.runs.work.impossible)
        return has_answers and self.unfinished is FALSE and not self._unanswered()

    def solve(self, exact: bool, budget: Budget) -> Inputs | None:
        """Such an input, or None if there is none. Only an exact one is sure to be real."""
        if self.is_settled:
            return None
        unanswered = self._unanswered()
        if not unanswered and self.unfinished is FALSE:
            return None
        if self.defined is TRUE:
            failure = terms.any_of(unanswered.values())
        else:
            failure = terms.bit_and(self.defined, terms.any_of(self.failures))
        found = satisfy(self.runs, terms.bit_or(failure, self.unfinished), exact, budget)
        if found is None and self.defined is TRUE:
            self.runs.work.impossible.update(unanswered)
        return found


def satisfy(runs: SymbolicRuns, condition: Term, exact: bool, budget: Budget) -> Inputs | None:
    from . import solver  # Z3 is slow to import, and most verdicts do without it

    has_open_nans = runs.rules.nans != "exact"
    found = solver.find(expand(condition, budget), exact, budget, has_open_nans)
    if found is None:
        return None
    inputs = [bits.copy() for bits in runs.signature.examples]
    for (slot, lane), bits in found.items():
        if lane < len(inputs[slot]):
            inputs[slot][lane] = bits
    return tuple(inputs)

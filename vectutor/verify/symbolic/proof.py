"""Turns two programs into the conditions under which they differ, and decides them."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from vectutor.support.types import Element
from vectutor.verify.budget import Deadline
from vectutor.verify.signature import Inputs, Signature

from . import lanes, terms
from .execute import SymbolicExecutor, recut
from .formula import FALSE, TRUE, Term, const, walk
from .lanes import SymbolicLane
from .memory import Region
from .reassociate import Reassociation, expand, matching_terms


class LanePair(NamedTuple):
    """A lane of p's outcome, and the same lane of q's."""

    place: tuple[str, int]  # "result" or "memory", and which
    lane: int
    element: Element
    expected: SymbolicLane
    actual: SymbolicLane


class SymbolicRuns:
    """Both programs, run on formulas. Raises ReviseSignatureError if a size is still open."""

    def __init__(
        self, signature: Signature, any_nan: bool, deadline: Deadline, waived: Collection[str] = ()
    ) -> None:
        self.signature, self.any_nan, self.deadline = signature, any_nan, deadline
        executor = SymbolicExecutor(signature, any_nan, deadline, waived)
        self.p, self.q = executor.run(0), executor.run(1)
        self.pairs = [
            pair
            for pair in (*self._results(), *self._memory(executor.regions))
            if pair.expected != pair.actual
        ]

    def _results(self) -> Iterator[LanePair]:
        types = self.signature.programs[0].result_types
        for number, (type, ours, theirs) in enumerate(
            zip(types, self.p.results, self.q.results, strict=False)  # one may never return
        ):
            for lane, both in enumerate(zip(ours, recut(theirs, type), strict=True)):
                yield LanePair(("result", number), lane, type.element, *both)

    def _memory(self, regions: list[Region]) -> Iterator[LanePair]:
        for region in regions:
            if region.slot and region.slot.is_outcome:
                size = region.element.size
                both = [outcome.memory.contents(region) for outcome in (self.p, self.q)]
                for lane in sorted({place // size for each in both for place in each.cells}):
                    self.deadline.check()
                    held = (each.read(const(lane * size, 64), size) for each in both)
                    yield LanePair(("memory", region.number), lane, region.element, *held)

    def query(
        self, deadline: Deadline, reassociated: bool = False, with_floats: bool = False
    ) -> Query:
        """With floats reassociated, it asks whether the programs differ but for rounding."""
        p, q = self.p, self.q
        roots = [*p.faults, *q.faults, p.unfinished, q.unfinished]
        roots += [part for pair in self.pairs for part in (*pair.expected, *pair.actual)]
        new = Reassociation(roots, with_floats, deadline) if reassociated else _unchanged
        excused = {new(fault): None for fault in p.faults}
        failures = [new(failure) for failure in (*q.faults, q.unfinished)]
        for pair in self.pairs:
            expected, actual = (
                SymbolicLane(*map(new, lane)) for lane in (pair.expected, pair.actual)
            )
            failures += self._differs(pair.element, expected, actual), _loses_bits(expected, actual)
        left = {each: None for each in failures if each is not FALSE and each not in excused}
        defined = terms.invert(terms.any_of(excused))
        return Query(self.signature, defined, list(left), new(p.unfinished))

    def _differs(self, element: Element, expected: SymbolicLane, actual: SymbolicLane) -> Term:
        """Where p leaves bits undefined, q may give anything."""
        if (whole := _whole_lane(expected.undefined)) is not None:
            changed = terms.invert(terms.equal(expected.value, actual.value))
            wrong = terms.bit_and(terms.invert(whole), changed)
        else:
            changed = terms.bit_xor(expected.value, actual.value)
            wrong = terms.nonzero(terms.bit_and(terms.invert(expected.undefined), changed))
        if self.any_nan and element.is_float:
            nans = (lanes.is_nan(element, lane.value) for lane in (expected, actual))
            wrong = terms.bit_and(wrong, terms.invert(terms.all_of(nans)))
        return wrong


def _loses_bits(expected: SymbolicLane, actual: SymbolicLane) -> Term:
    """Whether q leaves a bit undefined that p defines. Often both can overflow in the same sums."""
    ours, theirs = _whole_lane(expected.undefined), _whole_lane(actual.undefined)
    if ours is None or theirs is None:
        return terms.nonzero(terms.bit_and(terms.invert(expected.undefined), actual.undefined))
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

    signature: Signature
    defined: Term
    failures: list[Term]
    unfinished: Term  # if it holds, p was not followed to its end

    @property
    def is_settled(self) -> bool:
        """Whether it is unsatisfiable on its face, with no need of a solver."""
        return not self.failures and self.unfinished is FALSE

    def term_by_term(self, deadline: Deadline) -> Query:
        """Ask instead whether two long sums differ in any of their terms, which is far easier."""
        failures: dict[Term, None] = {}
        for failure in self.failures:
            pairs: list[tuple[Term, Term]] = []
            # Asking only one half of an `and` can find a difference wrongly, and never misses one.
            for half in failure.args if failure.op == "and" else [failure]:
                if half.op == "not" and half.args[0].op == "equal":
                    a, b = half.args[0].args
                    pairs = pairs or matching_terms(a, b, self._is_lane, deadline)
            parts = [terms.invert(terms.equal(*pair)) for pair in pairs] or [failure]
            failures |= {part: None for part in parts if part is not FALSE}
        return self._replace(failures=list(failures))

    def _is_lane(self, term: Term) -> bool:
        return term.op == "input" and bool(self.signature.slots[term.detail].type.shape)

    def solve(self, exact: bool, deadline: Deadline) -> Inputs | None:
        """Such an input, or None if there is none. Only an exact one is sure to be real."""
        if self.is_settled:
            return None
        failures = self.failures
        if self.defined is TRUE:  # the solver need not do the same work for every lane
            failures = list({_pattern(each, deadline): each for each in failures[::-1]}.values())
        failure = terms.bit_and(self.defined, terms.any_of(failures))
        return self.satisfy(terms.bit_or(failure, self.unfinished), exact, deadline)

    def satisfy(self, condition: Term, exact: bool, deadline: Deadline) -> Inputs | None:
        from . import solver  # Z3 is slow to import, and most verdicts do without it

        found = solver.find(expand(condition, deadline), exact, deadline)
        if found is None:
            return None
        inputs = [bits.copy() for bits in self.signature.examples]
        for (slot, lane), bits in found.items():
            if lane < len(inputs[slot]):
                inputs[slot][lane] = bits
        return tuple(inputs)


def _pattern(root: Term, deadline: Deadline) -> object:
    """The same for two terms that differ only in which lanes of the inputs they use."""
    deadline.check()
    numbers: dict[Term, int] = {}
    pattern: list[object] = []
    for term in walk([root], into=lambda term: term.op != "input"):
        if term.op == "input" and term.args[0].value is None:
            return root
        numbers[term] = len(numbers)
        inside = () if term.op == "input" else (term.detail, *map(numbers.get, term.args))
        pattern.append((term.op, term.bits, *inside))
    return tuple(pattern)

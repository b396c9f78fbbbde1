"""`compare`: formulas first, then reassociation, sample inputs and Z3, until one decides."""

from __future__ import annotations

import itertools
import numbers
from collections.abc import Iterable
from typing import Any

from vectutor.core.moves import FREEZE
from vectutor.ir.program import Program
from vectutor.support.errors import LimitError, VectutorError
from vectutor.support.words import plural
from vectutor.verify.symbolic.effects import ReviseSignatureError
from vectutor.verify.symbolic.formula import FALSE, TRUE
from vectutor.verify.symbolic.proof import Query, SymbolicRuns
from vectutor.verify.testing.counterexample import Counterexample
from vectutor.verify.testing.replay import Tester
from vectutor.verify.testing.samples import Sampler, every_input
from vectutor.verify.testing.shrinking import shrink

from .assumptions import assumptions, nan_rules, nodes
from .budget import Deadline, NoProofError
from .reorder import Reordering
from .signature import Inputs, Signature
from .verdict import Verdict, VerdictKind

_FIRST_TESTS, _TESTS = 24, 200  # the inputs tried before the solver, and after it has given up
_FEW_BITS = 8  # with no more input than this, every input is simply run


def compare(
    p: Program, q: Program, /, *, seconds: float = 10, any_nan: bool = False, **fixed: Any
) -> Verdict:
    """Decide whether q may stand in for p. `.kind` of the verdict is one of:

    proved     wherever p is defined, q gives the same results and memory, and stays in bounds
    reordered  the same, but only if float arithmetic may be reassociated
    different  with a counterexample
    tested     no proof within `seconds`, and no difference on the inputs tried

    `fixed` holds inputs still, by name: `compare(p, q, n=19)`. With `any_nan`, one NaN is as good
    as another.
    """
    for given in (p, q):
        if not isinstance(given, Program):
            raise VectutorError(
                f"vt.compare wants two Programs, and got a {type(given).__name__}. Trace a "
                "function with vt.program(function, *examples); of a Lowering, take .program."
            )
    if not isinstance(seconds, numbers.Real) or not 0 <= seconds <= 1e6:
        raise VectutorError(f"vt.compare wants a time limit in seconds, and got {seconds!r}.")
    signature, deadline = Signature(p, q, fixed), Deadline(float(seconds))
    # C, LLVM and MLIR leave open which NaN comes out, so hardware's is as right as ours.
    rules = nan_rules(signature)
    any_nan = bool(rules) and (any_nan or ("any" in rules and len(rules) > 1))
    while True:
        try:
            return _Comparison(signature, any_nan, deadline).decide()
        except ReviseSignatureError as revision:
            signature = revision.signature


class _Comparison:
    def __init__(self, signature: Signature, any_nan: bool, deadline: Deadline) -> None:
        self.signature, self.any_nan, self.deadline = signature, any_nan, deadline
        self.testing_seconds = max(deadline.seconds / 2, 3)  # once the proof has failed
        self.tester = Tester(signature, self.any_nan)
        self.sampler = Sampler(signature)
        self.samples = iter(self.sampler)
        self.reordering: Reordering | None = None

    def decide(self) -> Verdict:
        try:
            return self._prove()
        except NoProofError as error:
            reason = str(error)
        return self._run_every_input() or self._test(reason)

    def _prove(self) -> Verdict:
        deadline = self.deadline
        runs = SymbolicRuns(self.signature, self.any_nan, deadline)
        query = runs.query(deadline)
        if query.is_settled:
            return self._proved(query, "both work out each lane by the same formula")
        query = runs.query(deadline, reassociated=True)
        if query.is_settled:
            return self._proved(query, "their formulas match once the terms are put in order")
        self.reordering = Reordering(runs, Deadline(deadline.left / 4))
        for inputs in self.sampler.cancelling(_FIRST_TESTS if self.reordering.explains else 0):
            if found := self.tester.counterexample(inputs):
                return self._refuted(found)  # it is as plain as can be
            deadline.check()
        first = itertools.islice(self.samples, _FIRST_TESTS)
        if verdict := self._try(first, Deadline(deadline.left / 4)) or self._run_every_input():
            return verdict
        # Only the last stage is exact: the others are quicker, and can see a difference wrongly.
        stages = [(query, False), (query, True)]
        if (rough := query.term_by_term(deadline)).failures != query.failures:
            stages.insert(0, (rough, False))
        for asked, exact in stages:
            suspect = asked.solve(exact, deadline)
            if suspect is None:
                return self._proved(query, "a theorem prover, Z3, has ruled out any difference")
            if refuted := self._try([suspect], deadline):
                return refuted
        if runs.p.unfinished is not FALSE or runs.q.unfinished is not FALSE:
            raise NoProofError("the data can keep a loop going for longer than it was followed")
        raise NoProofError("it would depend on a function or a value that has no formula")

    def _try(self, candidates: Iterable[Inputs], deadline: Deadline) -> Verdict | None:
        """The verdict, if one of these is a counterexample. At least one is tried."""
        for inputs in candidates:
            if found := self.tester.counterexample(inputs):
                return self._refuted(
                    shrink(self.tester, inputs, found, Deadline(self.testing_seconds))
                )
            if deadline.left <= 0:
                break
        return None

    def _run_every_input(self) -> Verdict | None:
        every = every_input(self.signature, _FEW_BITS)
        # A run shows just one of the values that a freeze may pick.
        if every is None or any(
            node.primitive is FREEZE for node in nodes(self.signature.programs[1])
        ):
            return None
        left = iter(every)
        if refuted := self._try(left, Deadline(self.testing_seconds)):
            return refuted
        if next(left, None) is not None or self.tester.gave_up:
            return None
        if not self.tester.agreed:
            raise self._undefined("any input")
        how = (
            f"all {len(every)} were run" if len(every) > 1 else "there is just one, and it was run"
        )
        return self._verdict("proved", self._sameness(self.tester.first_fault is None, how))

    def _test(self, reason: str) -> Verdict:
        tester = self.tester
        more = itertools.takewhile(lambda _: tester.agreed < _TESTS, self.samples)
        deadline = Deadline(max(self.deadline.left, self.testing_seconds))
        if refuted := self._try(itertools.islice(more, 5 * _TESTS), deadline):
            return refuted
        if not tester.agreed:
            raise self._undefined("any input that was tried")
        count = plural(tester.agreed, "input")
        summary = f"{self._both} agree on {count}. There is no proof, because {reason}."
        return self._verdict("tested", summary, tests=tester.agreed)

    def _proved(self, query: Query, how: str) -> Verdict:
        """A program that is never defined would equal anything, so p has to run at least once."""
        tester = self.tester
        untried = itertools.takewhile(lambda _: not tester.agreed, self.samples)
        refuted = self._try(itertools.islice(untried, _FIRST_TESTS), self.deadline)
        if not refuted and not tester.agreed and query.defined is not TRUE:
            inputs = query.satisfy(query.defined, True, self.deadline)
            refuted = self._try([] if inputs is None else [inputs], self.deadline)
        if refuted:
            return refuted
        if not tester.agreed:
            raise self._undefined("any input")
        return self._verdict("proved", self._sameness(query.defined is TRUE, how))

    def _sameness(self, always_defined: bool, how: str) -> str:
        p, q = self.signature.names
        where = "every input" if always_defined else f"every input on which {p} has no fault"
        return f"{q} gives the same bits as {p} for {where}: {how}."

    def _undefined(self, where: str) -> VectutorError:
        first_fault = self.tester.first_fault
        if isinstance(first_fault, LimitError):
            return first_fault
        return VectutorError(
            f"{self.signature.names[0]} is not defined on {where}, so there is nothing to compare. "
            f"For one: {first_fault}"
        )

    def _refuted(self, found: Counterexample) -> Verdict:
        names = self.signature.names
        if self.reordering and found.is_undefined and self.reordering.explains:
            # A broken promise of finite floats would hide that the order matters too.
            others = map(self.tester.counterexample, itertools.islice(self.samples, _FIRST_TESTS))
            found = next((other for other in others if other and not other.is_undefined), found)
        if self.reordering and (trees := self.reordering.trees(found)):
            summary = f"{self._both} are equal only if float arithmetic may be regrouped."
            assumed = (
                *assumptions(self.signature, self.any_nan),
                *self.reordering.extra_assumptions(),
            )
            return Verdict("reordered", summary, assumed, found, trees, names=names)
        return Verdict("different", found.message, (), found, names=names)

    @property
    def _both(self) -> str:
        return " and ".join(self.signature.names)

    def _verdict(self, kind: VerdictKind, summary: str, tests: int = 0) -> Verdict:
        assumed = assumptions(self.signature, self.any_nan)
        return Verdict(kind, summary, assumed, tests=tests, names=self.signature.names)

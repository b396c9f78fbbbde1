"""`compare`: cheap arguments first, and dear ones only if those leave the question open."""

from __future__ import annotations

import itertools
import numbers
from collections.abc import Iterable
from typing import Any

from vectutor.core.errors import VectutorError
from vectutor.core.program import Program

from . import samples, terms
from .assumptions import assumptions, nan_rules
from .budget import Deadline, NoProofError
from .proof import Problem
from .replay import Counterexample, Referee, result_name
from .signature import Inputs, Signature
from .trees import tree_text
from .verdict import Kind, Verdict

_FIRST_TESTS, _TESTS = 16, 200
_FEW_BITS = 8  # with no more input than this, every input is simply run


def compare(
    p: Program, q: Program, /, *, seconds: float = 10, any_nan: bool = False, **fixed: Any
) -> Verdict:
    """Decide whether q may stand in for p. `.kind` of the verdict is one of:

    proved     wherever p is defined, q gives the same results and memory, and stays in bounds
    reordered  the same, but only if float arithmetic may be regrouped
    different  with a counterexample
    tested     no proof within `seconds`, and no difference on the inputs tried

    `fixed` holds inputs still, by name: `compare(p, q, n=19)`. With `any_nan`, one NaN is as good
    as another.
    """
    for given in (p, q):
        if not isinstance(given, Program):
            raise VectutorError(
                f"vt.compare wants two Programs, and got a {type(given).__name__}. Trace a function "
                "with vt.program(function, *examples); of a Lowering, take .program."
            )
    if not isinstance(seconds, numbers.Real) or not 0 <= seconds <= 1e6:
        raise VectutorError(f"vt.compare wants a time limit in seconds, and got {seconds!r}.")
    return _Comparison(Signature(p, q, fixed), any_nan, float(seconds)).decide()


class _Comparison:
    def __init__(self, signature: Signature, any_nan: bool, seconds: float) -> None:
        self.signature, self.seconds = signature, seconds
        # C, LLVM and MLIR leave open which NaN comes out, so hardware's is as right as ours.
        rules = nan_rules(signature)
        self.any_nan = any_nan or ("any" in rules and len(rules) > 1)
        self.referee = Referee(signature, self.any_nan)
        self.samples = iter(samples.Sampler(signature))
        self.problem: Problem | None = None

    def decide(self) -> Verdict:
        try:
            return self._prove()
        except NoProofError as error:
            reason = str(error)
        except RecursionError:
            reason = "the formulas nest too deep"
        every = samples.every_input(self.signature, _FEW_BITS)
        return self._test(reason) if every is None else self._exhaust(every, reason)

    def _prove(self) -> Verdict:
        deadline = self.deadline = Deadline(self.seconds)
        problem = self.problem = Problem(self.signature, self.any_nan, deadline)
        question = problem.question()
        if not question.is_settled:
            question = problem.question(regrouped=True)
        if question.is_settled:
            return self._proved("every lane has the same formula in both")
        if refuted := self._try(itertools.islice(self.samples, _FIRST_TESTS), deadline):
            return refuted
        if question.solve(False, deadline) is None:
            return self._proved("Z3 finds no input on which they differ")
        inputs = question.solve(True, deadline)
        if inputs is None:
            return self._proved("Z3 finds no input on which they differ")
        if refuted := self._try([inputs], Deadline(1)):
            return refuted
        raise NoProofError("it would depend on more than the formulas say")

    def _try(self, candidates: Iterable[Inputs], deadline: Deadline) -> Verdict | None:
        for inputs in candidates:
            if found := self.referee.judge(inputs):
                patience = Deadline(max(self.seconds / 2, 2))
                return self._refuted(samples.shrink(self.referee, inputs, found, patience))
            if deadline.left <= 0:
                break
        return None

    def _test(self, reason: str) -> Verdict:
        referee = self.referee
        more = itertools.takewhile(lambda _: referee.agreed < _TESTS, self.samples)
        if refuted := self._try(itertools.islice(more, 5 * _TESTS), Deadline(max(self.seconds, 2))):
            return refuted
        if not referee.agreed:
            raise self._undefined("any input that was tried")
        count = f"{referee.agreed} input{'s' * (referee.agreed != 1)}"
        summary = f"{self._both} agree on {count}. There is no proof, because {reason}."
        return self._verdict("tested", summary, tests=referee.agreed)

    def _exhaust(self, every: list[Inputs], reason: str) -> Verdict:
        return self._test(reason)

    def _proved(self, how: str) -> Verdict:
        assert self.problem is not None
        if self.problem.p.faults:
            self._require_defined()
        p, q = self.signature.names
        where = f"every input on which {p} is defined" if self.problem.p.faults else "every input"
        return self._verdict("proved", f"{q} gives the same bits as {p} for {where}: {how}.")

    def _require_defined(self) -> None:
        """A program that is never defined would equal anything."""
        assert self.problem is not None
        for inputs in itertools.islice(self.samples, _FIRST_TESTS):
            if self.referee.agreed or self.referee.judge(inputs):
                return
        question = self.problem.question()
        if question.defined is terms.FALSE or not question.satisfy(
            question.defined, True, self.deadline
        ):
            raise self._undefined("any input")

    def _undefined(self, where: str) -> VectutorError:
        return VectutorError(
            f"{self.signature.names[0]} is not defined on {where}, so there is nothing to compare. "
            f"For one: {self.referee.objection}"
        )

    def _refuted(self, found: Counterexample) -> Verdict:
        trees = self._trees(found)
        if trees:
            summary = f"{self._both} are equal only if float arithmetic may be regrouped."
            return self._verdict("reordered", summary, counterexample=found, trees=trees)
        return self._verdict("different", found.message, counterexample=found)

    def _trees(self, found: Counterexample) -> tuple[str, ...]:
        problem = self.problem
        if problem is None or found.expected is None:
            return ()
        try:
            if not problem.question(regrouped=True, with_floats=True).is_settled:
                return ()
        except NoProofError:
            return ()
        count = len(self.signature.programs[0].result_types)
        for pair in problem.pairs:
            kind, number = pair.place
            name = (
                result_name(number, count)
                if kind == "result"
                else self.signature.slots[number].name
            )
            if (name, pair.lane) == (found.place, found.lane):
                return tuple(tree_text(x.value, pair.element, self.signature) for x in pair[-2:])
        return ()

    @property
    def _both(self) -> str:
        return " and ".join(self.signature.names)

    def _verdict(self, kind: Kind, summary: str, **details: Any) -> Verdict:
        assumed = () if kind == "different" else assumptions(self.signature, self.any_nan)
        return Verdict(kind, summary, assumed, names=self.signature.names, **details)

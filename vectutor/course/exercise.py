"""How an answer to an exercise is checked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from vectutor.ir.program import Program
from vectutor.support.errors import VectutorError
from vectutor.support.limits import limits

from .guard import barring
from .hint import Hint, next_instruction
from .instructions import counted, fingerprint, require_allowed
from .question import Question
from .reasons import against_par, how_sure, ignored_input
from .rejection import Rejected, not_attempted
from .result import Result
from .shortest import MOST_RULED_OUT
from .tracing import Function, program_of, traced_answer, with_parameters
from .transcript import Json, Traced, replay

if TYPE_CHECKING:
    from vectutor.verify import Verdict
    from vectutor.widgets.stepper import Stepper


@dataclass(frozen=True, eq=False, repr=False)
class Exercise(Question):
    """A kernel to write, mend or shorten. Any answer that does what `solution` does passes."""

    _sides = "the goal", "your answer"  # what a counterexample calls them

    @cached_property
    def stub_program(self) -> Program:
        assert self.stub
        return self._trace(self.stub).programs[0]

    def check(self, answer: Function) -> Result:
        """Judge an answer. Whatever is wrong with it, the result says so and nothing is raised."""
        if answer is self.solution:  # as its author may, to see that it keeps to `allowed`
            return self.result_of(answer, barred=None)
        result = self.result_of(answer, self.solution)
        result.hand_over(is_given=False)
        return result

    def result_of(self, answer: Function, barred: Function | None) -> Result:
        """As `check`, for an answer that may not call `barred`."""
        _ = self.goals  # a fault in the exercise itself is not the student's, so let it out
        traced = None
        try:
            if not callable(answer):
                raise Rejected("An answer is a function, written with def.")
            with barring(barred):
                traced = self._trace(answer)
            return replace(self._judge(traced.programs), traced=traced)
        except Rejected as rejected:
            return Result(self, rejected.status, rejected.reason, None, rejected.verdict, traced)

    def replayed(self, transcript: Json) -> Function:
        """An answer that does what another traced to."""
        return with_parameters(
            lambda *inputs: replay(transcript, inputs), [*self.goals[0].examples]
        )

    def steps(self, answer: Function) -> Stepper:
        """Step through an answer: on an input that it gets wrong, or else on the example."""
        from vectutor.widgets.stepper import Stepper

        if not self.is_kernel:
            raise VectutorError(f"The answer to {self.name} is not a kernel, so it has no steps.")
        verdict = self.check(answer).verdict
        if verdict and (found := verdict.counterexample):
            return Stepper(found.traces[1])
        return Stepper(program_of(answer, self.examples))

    def hint(self, answer: Function | None = None) -> Hint:
        """The next instruction on a way to par, keeping as much of an answer as can stay."""
        if not self.has_next_instruction:
            raise VectutorError(f"{self.name} gives no instruction away.")
        result = None if answer is None else self.result_of(answer, self.solution)
        return next_instruction(self, result)

    def _judge(self, programs: list[Program]) -> Result:
        [goal], [program] = self.goals, programs
        if self.stub and fingerprint(program) == fingerprint(self.stub_program):
            verdict = self._compare(goal, program)
            if verdict.kind == "different":
                raise not_attempted(f"This is the code as given. {verdict.summary}", verdict)
            count = len(counted(program))
            raise not_attempted(f"This is the code as given: {against_par(count, self.par)}.")
        require_allowed(program, self.allowed)
        count = len(counted(program))
        result = self._passed([self._require_equal(goal, program)], count)
        if self.stated_bound or count <= min(self.par, MOST_RULED_OUT):
            return replace(result, reason=result.reason + self.lower_bound.sentence(count))
        return result

    def _trace(self, answer: Function) -> Traced:
        return Traced.of(traced_answer(answer, self.goals[0], self.examples, self.is_x86))

    def _compare(self, goal: Program, program: Program) -> Verdict:
        from vectutor.verify.comparison import compare_plainly

        try:
            # Which of two NaNs survives `a + b` depends on their order, which is no one's mistake.
            return compare_plainly(*self._named(goal, program), limits.answer_seconds, self.where)
        except VectutorError as error:
            raise Rejected(str(error)) from None

    def _named(self, goal: Program, program: Program) -> tuple[Program, Program]:
        return replace(goal, name=self._sides[0]), replace(program, name=self._sides[1])

    def _require_equal(self, goal: Program, program: Program) -> Verdict:
        verdict = self._compare(goal, program)
        if verdict.kind == "different":
            raise Rejected(ignored_input(goal, program) + verdict.summary, verdict)
        if verdict.kind == "reordered" and not self.reorder:
            raise Rejected(f"Here the order of the arithmetic matters: {verdict.summary}", verdict)
        return verdict

    def _passed(self, verdicts: Sequence[Verdict], count: int) -> Result:
        reason = f"{self._how_sure(verdicts)}. It takes {against_par(count, self.par)}."
        return Result(self, "passed", reason, count)

    def _how_sure(self, verdicts: Sequence[Verdict]) -> str:
        return how_sure(verdicts, bool(self.where))

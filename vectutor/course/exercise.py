"""An exercise: what it asks for, and which answers pass."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from vectutor.core.access import SCATTER
from vectutor.core.memory import Buffer
from vectutor.core.value import Vec
from vectutor.ir.control_flow import nodes
from vectutor.ir.program import Program
from vectutor.support import services
from vectutor.support.errors import VectutorError
from vectutor.support.limits import limits
from vectutor.support.services import MimeBundle

from .guard import barring
from .hint import Hint, hint_for
from .instructions import counted, fingerprint, require_allowed, require_matches
from .reasons import against_par, how_sure, ignored_input
from .rejection import Rejected, not_attempted
from .result import Result
from .shortest import MOST_RULED_OUT, LowerBound, ShuffleSearch
from .tracing import Function, program_of, traced_answer, with_parameters
from .transcript import Json, Traced, replay

if TYPE_CHECKING:
    from vectutor.verify import Verdict
    from vectutor.widgets.stepper import Stepper

KINDS = {
    "write": "Write the kernel",
    "bug": "Find the bug",
    "par": "Beat par",
    "predict": "Predict the lanes",
    "rule": "Write a rewrite rule",
}
_SAMPLES = 24


@dataclass(frozen=True, eq=False, repr=False)
class Exercise:
    """A kernel to write, mend or shorten. Any answer that does what `solution` does passes."""

    name: str
    solution: Function  # its docstring is the statement
    examples: tuple[Any, ...]
    _: KW_ONLY
    module: str  # that declares it
    kind: str = "write"
    allowed: Sequence[str] = ()  # patterns, as `is_allowed` reads them; none allows everything
    hints: Sequence[str] = ()
    reason: str = ""  # why the solution works; with none, the solution is never shown
    stub: Function | None = None  # the code that the student is given, if it is not blank
    reorder: bool = False  # whether floats may be summed in any order
    where: Function | None = None  # what the statement promises about the inputs
    stated_par: int | None = None
    secret: bool = True  # whether an assignment withholds `solution` from students
    card: Sequence[MimeBundle] = ()  # how it shows, where `solution` is only a stand-in
    source: str = ""  # the body of `solution`, where no file has it
    stated_bound: LowerBound | None = None  # where that is known with no search of `solution`
    stated_x86: bool = False  # whether the stand-in is for x86 code
    is_withheld: bool = False  # whether `solution` is a stand-in, and no instruction is given away

    _sides = "the goal", "your answer"  # what a counterexample calls them

    @property
    def statement(self) -> str:
        return inspect.cleandoc(self.solution.__doc__ or "")

    @property
    def lesson(self) -> str:
        """After the file that defines it: `lesson_01_lanes.py` gives "01-lanes"."""
        file = self.module.rpartition(".")[2]
        return file.removeprefix("lesson_").strip("_").replace("_", "-")

    @cached_property
    def goals(self) -> list[Program]:
        """What an answer has to equal. The first is the one that is drawn."""
        return [program_of(self.solution, self.examples)]

    @property
    def par(self) -> int:
        """How many instructions a good answer takes."""
        return self.stated_par or sum(len(counted(goal)) for goal in self.goals)

    @cached_property
    def search(self) -> ShuffleSearch:
        return ShuffleSearch(self.goals[0], self.allowed)

    @cached_property
    def lower_bound(self) -> LowerBound:
        """An answer may be shorter for what `where` promises, of which the search knows nothing."""
        return self.stated_bound or (LowerBound() if self.where else self.search.lower_bound())

    @property
    def is_kernel(self) -> bool:
        return self.kind not in ("predict", "rule")

    @property
    def has_next_instruction(self) -> bool:
        """Whether `hint` has a reference that it may show, or a shuffle to search for."""
        return (
            self.is_kernel and not self.is_withheld and bool(self.reason or self.lower_bound.least)
        )

    @cached_property
    def samples(self) -> list[tuple[Vec | Buffer, ...]]:
        """Some inputs that the statement allows, the plainest first. Run on copies of them."""
        from vectutor.verify.spot_checks import sample_inputs

        return list(itertools.islice(sample_inputs(self.goals[0], self.where), _SAMPLES))

    @cached_property
    def stub_program(self) -> Program:
        assert self.stub
        return self._trace(self.stub).programs[0]

    @property
    def is_x86(self) -> bool:
        return self.stated_x86 or any(op.instruction.isa == "x86" for op in self.goals[0].ops)

    def validate(self) -> None:
        """Refuse an exercise that any answer would pass, or none."""
        require_matches(self.allowed, (op for goal in self.goals for op in goal.ops))
        if problem := self._problem():
            raise VectutorError(problem)

    def _problem(self) -> str:
        [goal] = self.goals
        if goal.result_types or any(node.primitive is SCATTER for node in nodes(goal)):
            return ""
        return "Its reference returns nothing and stores nothing. Is a return missing?"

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
        return hint_for(self, answer)

    def reveal(self) -> None:
        """Show the solution, and why it works."""
        services.show_solution(self)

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

    def __repr__(self) -> str:
        return f"{self.name}: {KINDS[self.kind]}"

    def _ipython_display_(self) -> None:
        services.show_exercise(self)

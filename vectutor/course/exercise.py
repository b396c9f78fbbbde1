"""An exercise, and how an answer to it is checked."""

from __future__ import annotations

import functools
import inspect
import itertools
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from vectutor.core.access import SCATTER
from vectutor.core.copies import Copies
from vectutor.core.memory import Buffer
from vectutor.core.recipe import as_tuple
from vectutor.core.value import Value, Vec
from vectutor.ir import tracer
from vectutor.ir.control_flow import nodes
from vectutor.ir.program import Program
from vectutor.support import services
from vectutor.support.errors import VectutorError
from vectutor.support.limits import limits
from vectutor.support.marking import is_marking
from vectutor.support.services import MimeBundle
from vectutor.support.types import Type
from vectutor.support.words import plural

from . import handover
from .guard import barring, guarded
from .hint import Hint, next_instruction
from .instructions import counted, fingerprint, is_allowed, require_matches, spelling
from .reasons import advice_on, against_par, ignored_input, in_words
from .rejection import Rejected, not_attempted
from .shortest import MOST_RULED_OUT, LowerBound, ShuffleSearch
from .status import Status
from .transcript import Json, Traced, replay

if TYPE_CHECKING:
    from vectutor.verify import Verdict
    from vectutor.widgets.stepper import Stepper

Function = Callable[..., Any]
KINDS = {
    "write": "Write the kernel",
    "bug": "Find the bug",
    "par": "Beat par",
    "predict": "Predict the lanes",
    "rule": "Write a rewrite rule",
}
_SAMPLES = 24


@dataclass(frozen=True, repr=False)
class Result:
    exercise: Exercise
    status: Status
    reason: str
    count: int | None = None  # the instructions in an answer that passed
    verdict: Verdict | None = None  # with the counterexample, if there is one
    traced: Traced | None = None

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def to_c(self) -> str:
        """The answer that passed, as a C function. Nothing is compiled or run."""
        if not self.exercise.is_kernel:
            raise VectutorError(f"The answer to {self.exercise.name} is no kernel, so it has no C.")
        if not (self.passed and self.traced):
            raise VectutorError(f"Only an answer that has passed is given as C. {self!r}")
        return self.traced.programs[0].to_c()

    def hand_over(self, is_given: bool) -> None:
        """To the marker, if any. An answer is given with `@vt.exercise`, and tried with `check`."""
        if not is_marking():
            return
        answer = {"name": self.exercise.name, "status": self.status, "reason": self.reason}
        try:
            if self.traced and self.status != "not attempted":
                answer["transcript"] = self.traced.transcript()
        except VectutorError as error:
            answer["reason"] = str(error)
        handover.send({**answer, "is_given": is_given})

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{self.exercise.name}: {self.status}. {self.reason}"

    def _ipython_display_(self) -> None:
        services.show_result(self)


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
        return [self._program(self.solution)]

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
        return self.is_kernel and bool(self.reason or self.lower_bound.least)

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
        return any(op.instruction.isa == "x86" for op in self.goals[0].ops)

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
        return Stepper(self._program(answer))

    def hint(self, answer: Function) -> Hint:
        """The next instruction on a way to par, keeping as much of an answer as can stay."""
        if not self.has_next_instruction:
            raise VectutorError(f"{self.name} gives no instruction away. Its card has its hints.")
        result = self.result_of(answer, self.solution)
        if result.count is not None and result.count <= self.par:
            return Hint(f"Your answer needs none: it takes {against_par(result.count, self.par)}.")
        if result.status == "failed" and not result.traced:
            return Hint(f"First mend this. {result.reason}")
        program = result.traced and result.traced.programs[0]
        return next_instruction(self.search, self.par, program, bool(self.reason))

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
        self._require_allowed(program)
        count = len(counted(program))
        result = self._passed([self._require_equal(goal, program)], count)
        if self.stated_bound or count <= min(self.par, MOST_RULED_OUT):
            return replace(result, reason=result.reason + self.lower_bound.sentence(count))
        return result

    def _program(self, function: Function) -> Program:
        """Traced with its inputs named after its parameters, whatever the examples are called."""
        # One buffer may serve as the example of several arguments, which are still apart.
        apart = [Copies().of(x) if isinstance(x, Vec | Buffer) else x for x in self.examples]
        program = tracer.program(function, *apart)
        if len(program.blocks) > 1:
            raise VectutorError("An exercise counts instructions, so a loop needs a fixed n.")
        for value, parameter in zip(program.inputs, program.examples, strict=True):
            value.name = parameter
        return program

    def _trace(self, answer: Function) -> Traced:
        parameters = list(self.goals[0].examples)
        results: list[Any] = []

        @functools.wraps(answer)
        def adapted(*inputs: Value) -> list[Value]:
            results.extend(as_tuple(answer(*inputs)))
            wanted = self.goals[0].result_types
            if len(results) == len(wanted):
                results[:] = map(self._viewed, results, wanted)
            return [each for each in results if isinstance(each, Value)]

        require_parameters(answer, parameters)
        program = guarded(lambda: self._program(adapted))
        if not program.ops and all(each is ... for each in results):
            raise not_attempted("Put your answer in place of the dots, and run the cell again.")
        wanted, got = in_words(self.goals[0].result_types), in_words(results)
        if wanted != got:
            advice = advice_on(results, self.goals[0])
            raise Rejected(f"Your function should return {wanted}, and returns {got}.{advice}")
        return Traced.of(program)

    def _viewed(self, value: object, wanted: Type) -> object:
        """To x86, all integer registers of one width are one type."""
        if not (self.is_x86 and isinstance(value, Value) and wanted.shape and value.type != wanted):
            return value
        alike = value.element.is_integer and wanted.element.is_integer
        return value.view(wanted.element) if alike and value.type.bits == wanted.bits else value

    def _require_allowed(self, program: Program) -> None:
        for op in counted(program):
            if not is_allowed(op.instruction, self.allowed):
                raise Rejected(
                    f"{spelling(op)} is not allowed here. Allowed: {', '.join(self.allowed)}."
                )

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
            raise Rejected(f"Here the order of the arithmetic matters. {verdict.summary}", verdict)
        return verdict

    def _passed(self, verdicts: Sequence[Verdict], count: int) -> Result:
        reason = f"{self._how_sure(verdicts)}. It takes {against_par(count, self.par)}."
        return Result(self, "passed", reason, count)

    def _how_sure(self, verdicts: Sequence[Verdict]) -> str:
        kinds = {verdict.kind for verdict in verdicts}
        if "tested" in kinds:
            least = min((x for x in verdicts if x.kind == "tested"), key=lambda x: x.tests)
            why = least.why_unproved and f". There is no proof, because {least.why_unproved}"
            return f"Tested, not proved: right on {plural(least.tests, 'input')}{why}"
        how = f"Proved right for every input{' that the statement allows' * bool(self.where)}"
        if "reordered" in kinds:
            how += ", but for the rounding that another order of float arithmetic brings"
        return how

    def __repr__(self) -> str:
        return f"{self.name}: {KINDS[self.kind]}"

    def _ipython_display_(self) -> None:
        services.show_exercise(self)


def require_parameters(answer: Function, parameters: Sequence[str]) -> None:
    try:
        inspect.signature(answer).bind(*parameters)
    except (TypeError, ValueError):
        raise Rejected(f"Your function should take ({', '.join(parameters)}).") from None


def with_parameters(function: Function, names: Sequence[str]) -> Function:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature([inspect.Parameter(name, kind) for name in names])
    vars(function).update(__signature__=signature)
    return function

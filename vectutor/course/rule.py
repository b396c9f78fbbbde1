"""An exercise whose answer is a rule for `vt.lower`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial, wraps
from typing import cast

from vectutor.core.op import Op
from vectutor.core.recipe import as_tuple
from vectutor.core.recording import current_recorder
from vectutor.ir.builder import Builder
from vectutor.ir.program import Program
from vectutor.lowering import lower
from vectutor.lowering.match import Match, Outcome

from .exercise import Exercise
from .guard import guarded
from .instructions import counted, fingerprint, require_allowed
from .rejection import Rejected, not_attempted
from .result import Result
from .tracing import Function, require_parameters
from .transcript import Json, Traced, replay, transcribe


@dataclass(frozen=True, eq=False, repr=False)
class RuleExercise(Exercise):
    """`examples` are programs. A rule must break none, and rewrite those that `solution` does."""

    @cached_property
    def goals(self) -> list[Program]:
        return list(self.examples)

    @cached_property
    def _solved(self) -> list[Program]:
        return [_rewritten(program, self.solution) for program in self.goals]

    @cached_property
    def targets(self) -> list[dict[str, int] | None]:
        """For each program, how many of the ops that the solution replaces it leaves, by name.

        It is None for a program that the solution leaves alone.
        """
        names: dict[str, None] = {}

        def noting(op: Match) -> Outcome:
            outcome: Outcome = self.solution(op)
            if not isinstance(outcome, str | None):
                names[op.name] = None
            return outcome

        for program in self.goals:
            _rewritten(program, noting)
        return [
            {name: _count(after, name) for name in names} if _changed(before, after) else None
            for before, after in zip(self.goals, self._solved, strict=True)
        ]

    @property
    def par(self) -> int:
        return self.stated_par or sum(len(counted(program)) for program in self._solved)

    def _problem(self) -> str:
        is_idle = all(target is None for target in self.targets)
        return "Its reference rewrites none of the programs." if is_idle else ""

    def _trace(self, answer: Function) -> Traced:
        require_parameters(answer, ["op"])
        calls: list[Callable[[], Json] | None] = []

        @wraps(answer)
        def noted(op: Match) -> Outcome:
            known, outcome = op.program_values(), answer(op)
            ops = _traced_so_far()
            declines = isinstance(outcome, str) or (outcome is None and (op.op.results or not ops))
            calls.append(None if declines else partial(transcribe, known, ops, as_tuple(outcome)))
            return cast(Outcome, outcome)

        programs = []
        for before in self.goals:
            with _blaming(before):
                programs.append(guarded(partial(_rewritten, before, noted)))
        return Traced(programs, lambda: [call and call() for call in calls])

    def replayed(self, transcript: Json) -> Function:
        """A rule is called on the same ops in the same order, as long as it does the same."""
        own = {op.instruction.name: op.instruction for goal in self.goals for op in goal.ops}
        calls = iter(transcript if isinstance(transcript, list) else [transcript])

        def rule(op: Match) -> Outcome:
            call = next(calls, None)
            return None if call is None else replay(call, op.program_values(), own)

        return rule

    def _judge(self, programs: list[Program]) -> Result:
        if not any(map(_changed, self.goals, programs)):
            raise not_attempted("Your rule changes none of the programs.")
        verdicts = []
        for before, after, target in zip(self.goals, programs, self.targets, strict=True):
            with _blaming(before):
                verdicts.append(self._require_equal(before, after))
                if target is not None:
                    if not _changed(before, after):
                        raise Rejected("Your rule leaves it alone, though it can be rewritten.")
                    require_allowed(after, self.allowed)
                    _require_as_few(after, target)
        result = self._passed(verdicts, sum(len(counted(program)) for program in programs))
        scope = f"these {len(programs)} programs" if len(programs) > 1 else "this program"
        return replace(result, reason=f"On {scope}: {result.reason[0].lower()}{result.reason[1:]}")


def _traced_so_far() -> list[Op]:
    """Copies, because the driver changes an op when it rewrites one of its operands."""
    return [replace(op) for op in cast(Builder, current_recorder.get()).program.ops]


def _require_as_few(after: Program, target: dict[str, int]) -> None:
    """A rule is there to get rid of some ops, which writing them in another way does not do."""
    for name, wanted in target.items():
        if (left := _count(after, name)) > wanted:
            raise Rejected(f"Your rule leaves {left} of {name}, where it should leave {wanted}.")


def _count(program: Program, name: str) -> int:
    return sum(op.name == name for op in program.ops)


def _rewritten(program: Program, rule: Function) -> Program:
    return lower(program, rule).program


@contextmanager
def _blaming(program: Program) -> Iterator[None]:
    try:
        yield
    except Rejected as rejection:
        if rejection.status == "failed":
            rejection.reason = f"On the program `{program.name}`: {rejection.reason}"
        raise


def _changed(before: Program, after: Program) -> bool:
    return fingerprint(before) != fingerprint(after)

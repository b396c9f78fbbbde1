"""An exercise whose answer is a rule for `vt.lower`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from vectutor.ir.program import Program

from .exercise import Exercise, Function, Result, require_parameters
from .guard import guarded
from .instructions import counted, fingerprint
from .rejection import Rejected, not_attempted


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
    def _replaced(self) -> list[str]:
        """The names of the ops that the solution replaces."""
        names: dict[str, None] = {}

        def noting(op: Any) -> Any:
            outcome = self.solution(op)
            if not isinstance(outcome, str | None):
                names[op.name] = None
            return outcome

        for program in self.goals:
            _rewritten(program, noting)
        return list(names)

    def _require_as_few(self, after: Program, model: Program) -> None:
        """A rule is there to get rid of some ops, which writing them in another way does not do."""
        for name in self._replaced:
            left, wanted = (sum(op.name == name for op in each.ops) for each in (after, model))
            if left > wanted:
                raise Rejected(
                    f"Your rule leaves {left} of {name}, where it should leave {wanted}."
                )

    @property
    def par(self) -> int:
        return self.stated_par or sum(len(counted(program)) for program in self._solved)

    def _judge(self, answer: Function) -> Result:
        require_parameters(answer, ["op"])
        solved, programs = self._solved, []
        for before in self.goals:
            with _blaming(before):
                programs.append(guarded(partial(_rewritten, before, answer)))
        if not any(map(_changed, self.goals, programs)):
            raise not_attempted("Your rule changes none of the programs.")
        verdicts = []
        for before, after, model in zip(self.goals, programs, solved, strict=True):
            with _blaming(before):
                verdicts.append(self._require_equal(before, after))
                if _changed(before, model):
                    if not _changed(before, after):
                        raise Rejected("Your rule leaves it alone, though it can be rewritten.")
                    self._require_allowed(after)
                    self._require_as_few(after, model)
        result = self._passed(verdicts, sum(len(counted(program)) for program in programs))
        scope = f"On these {len(programs)} programs: {result.reason[0].lower()}{result.reason[1:]}"
        return Result(self, "passed", scope, result.count)


def _rewritten(program: Program, rule: Function) -> Program:
    from vectutor.lowering import lower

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

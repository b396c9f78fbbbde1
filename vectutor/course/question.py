"""What an exercise asks for, apart from any answer to it."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

from vectutor.core.access import SCATTER
from vectutor.core.memory import Buffer
from vectutor.core.value import Vec
from vectutor.ir.control_flow import nodes
from vectutor.ir.program import Program
from vectutor.support import services
from vectutor.support.errors import VectutorError
from vectutor.support.services import MimeBundle

from .instructions import counted, require_matches
from .shortest import LowerBound, ShuffleSearch
from .tracing import Function, program_of

KINDS = {
    "write": "Write the kernel",
    "bug": "Find the bug",
    "par": "Beat par",
    "predict": "Predict the lanes",
    "rule": "Write a rewrite rule",
}
_SAMPLES = 24


@dataclass(frozen=True, eq=False, repr=False)
class Question:
    """Its statement, goal and par, and the help that comes with it."""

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

    def reveal(self) -> None:
        """Show the solution, and why it works."""
        services.show_solution(self)

    def __repr__(self) -> str:
        return f"{self.name}: {KINDS[self.kind]}"

    def _ipython_display_(self) -> None:
        services.show_exercise(self)

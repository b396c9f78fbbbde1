"""An `Op` is one use of an instruction: its arguments, its results, and where it was written."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

from vectutor.support import services
from vectutor.support.errors import VectutorError
from vectutor.support.site import Site

from .flags import Flag, flag_check
from .origin import Data
from .primitive import Effects
from .recipe import Recipe, Returned
from .value import Value

if TYPE_CHECKING:
    from .instruction import Instruction

current_stage: ContextVar[str] = ContextVar("current_stage", default="")


def stage(name: str) -> AbstractContextManager[None]:
    """Group the steps inside `with vt.stage("name"):` under that name in the stepper."""
    if callable(name):
        raise VectutorError('vt.stage wants a name, as in `with vt.stage("load"):`.')
    return _in_stage(str(name))


@contextmanager
def _in_stage(name: str) -> Iterator[None]:
    token = current_stage.set(name)
    try:
        yield
    finally:
        current_stage.reset(token)


def map_values(function: Callable[[Any], Any], arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """The arguments with each operand replaced, and each immediate kept."""
    return tuple(
        [
            function(part)
            if isinstance(part, Value)
            else tuple(map(function, part))
            if type(part) is tuple and part and isinstance(part[0], Value)
            else part
            for part in arguments
        ]
    )


def operands_of(arguments: tuple[Any, ...]) -> list[Value]:
    operands: list[Value] = []
    map_values(operands.append, arguments)
    return operands


@dataclass(eq=False, slots=True, repr=False)
class Op:
    """One use of an instruction. `op.instruction(*op.arguments)` does the same again."""

    instruction: Instruction[Returned]
    arguments: tuple[Any, ...]  # for each parameter a Value, a tuple of them, or an immediate
    results: tuple[Value, ...] = ()
    _: KW_ONLY
    site: Site | None = None
    stage: str = ""
    quiet: bool = False
    flags: tuple[Flag, ...] = ()  # only on an op with one result
    clauses: tuple[Any, ...] = ()  # what only a verdict heeds; see ir/clauses.py
    label: str = ""  # the name that pasted source has for the instruction
    note: str = ""  # a remark to show beside it, such as the machine instruction that it is
    # A long program has more recipes than their cache holds, and would trace them at every pass.
    _recipe: Recipe | None = field(default=None, init=False)

    @property
    def name(self) -> str:
        return self.label or self.instruction.name

    @property
    def operands(self) -> Sequence[Value]:
        return operands_of(self.arguments)

    @property
    def has_vectors(self) -> bool:
        return any(value.shape for value in (*self.operands, *self.results))

    @property
    def recipe(self) -> Recipe:
        self._recipe = self._recipe or self.instruction.recipe(self.arguments)
        return self._recipe

    def run_on(self, operands: Sequence[Data], recipe: Recipe, effects: Effects) -> list[Data]:
        results = recipe.run(operands, effects)
        if not self.flags:
            return results
        types = tuple([value.type for value in (*recipe.results, *recipe.inputs)])
        return flag_check(self.flags, types).run([*results, *operands], effects)

    @property
    def meaning(self) -> str:
        meaning = self.instruction.meaning
        return meaning if isinstance(meaning, str) else meaning(*self.arguments)

    def __repr__(self) -> str:
        return services.op_text(self)

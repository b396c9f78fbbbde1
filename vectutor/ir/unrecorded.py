"""The step that stands for the trips of a loop, or for a call, that ran with no record."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from vectutor.core.instruction import instruction
from vectutor.core.origin import Data
from vectutor.core.parameters import Parameter
from vectutor.core.primitive import Effects, Node, Primitive
from vectutor.core.trace import Step, serials
from vectutor.core.value import Value, Vec
from vectutor.support.types import Type

from .program import Block


def _never_again(_: Node, effects: Effects) -> None:
    raise NotImplementedError(f"{effects.who} kept no record to run again from")


_OUTCOME = Primitive("outcome", {}, _never_again, pure=False)


@dataclass(frozen=True)
class _Title:
    """A listing would put a plain string in quotes."""

    text: str

    def __str__(self) -> str:
        return self.text


@instruction("unrecorded", Parameter("title"), Parameter("types"), kind="unrecorded", syntax="{}")
def _unrecorded(title: _Title, types: tuple[Type, ...]) -> tuple[Value, ...]:
    """All this ran, with no record of its steps. To record more, raise vt.limits.loop_steps."""
    return tuple(_OUTCOME.emit(type) for type in types)


@dataclass(eq=False, slots=True, repr=False)
class Unrecorded(Step):
    """Its results are sources: nothing says what they were made from."""

    header: Block | None = None  # of the loop, if it was one
    trips: range = range(0)

    @staticmethod
    def giving(
        title: str, results: Sequence[tuple[Value, Data]], parents: list[Step]
    ) -> Unrecorded:
        step = Unrecorded(_unrecorded, (_Title(title), tuple(value.type for value, _ in results)))
        step.ran = step.recipe
        step.results = tuple(Vec.source(v.type, data, v.name, step) for v, data in results)
        step.parents, step.serial = parents, next(serials)
        step.depth = 1 + max((parent.depth for parent in parents), default=0)
        return step

"""The hook by which a program is built: while a `Recorder` is set, instructions do not run."""

from __future__ import annotations

from collections.abc import Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Protocol

from vectutor.support.types import Type

if TYPE_CHECKING:
    from .memory import Buffer
    from .op import Op
    from .value import Value, Vec


class Recorder(Protocol):
    reads_python: bool  # whether sites and names come from the calling Python code

    def record(
        self, op: Op, types: Sequence[Type], names: Sequence[str | None]
    ) -> tuple[Value, ...]:
        """Take an op, and give values that stand for its results."""

    def constant(self, value: Value) -> Vec | None:
        """The lanes of a recorded result, if they are the same on every run."""

    def may_have_stored_to(self, buffer: Buffer) -> bool:
        """Whether a recorded store has left the buffer's contents out of date."""


current_recorder: ContextVar[Recorder | None] = ContextVar("current_recorder", default=None)

"""What the reader of an intrinsic is given."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from vectutor.core.recipe import Returned
from vectutor.read.llvm.scope import ValueScope
from vectutor.support.errors import VectutorError
from vectutor.support.types import Type


@dataclass(frozen=True)
class CallSite:
    """What an intrinsic may need to know beside its operands."""

    scope: ValueScope
    results: list[Type]
    flags: list[str]
    alignments: list[int]  # that the attributes of each operand state, or 1

    @property
    def result(self) -> Type:
        if not self.results:
            raise VectutorError("This intrinsic gives a result, and is called as void.")
        return self.results[0]

    def note(self, text: str) -> None:
        self.scope.builder.block.ops[-1].note = text  # type: ignore[union-attr]


IntrinsicReader = Callable[..., Returned]  # of a CallSite and the operands

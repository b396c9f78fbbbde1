"""An instruction as the plain function that users import."""

from collections.abc import Callable
from typing import TypeVar

from vectutor.core.instruction import Instruction
from vectutor.core.recipe import Returned

R = TypeVar("R", bound=Returned)


def public_function(instruction: Instruction[R], summary: str) -> Callable[..., R]:
    """A function that `help` and editors understand. Its `.instruction` leads back."""

    def call(*given: object, **named: object) -> R:
        return instruction(*given, **named)

    call.__name__ = call.__qualname__ = instruction.name.rpartition(".")[2]
    call.__module__ = f"vectutor.{instruction.isa}"
    call.__doc__ = f"{summary}\n\n{instruction.doc}".strip()
    vars(call).update(__signature__=instruction.signature, instruction=instruction)
    return call

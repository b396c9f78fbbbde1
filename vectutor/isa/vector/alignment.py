"""Any load or store, with MLIR's `alignment` attribute."""

from dataclasses import replace
from typing import Any, TypeVar

from vectutor.core.access import GATHER, SCATTER
from vectutor.core.instruction import Instruction
from vectutor.core.primitive import tracing
from vectutor.core.recipe import Returned

R = TypeVar("R", bound=Returned)
_made: dict[tuple[Instruction[Any], int], Instruction[Any]] = {}  # so that they share recipes
_made_from: dict[Instruction[Any], tuple[Instruction[Any], int]] = {}


def aligned(instruction: Instruction[R], alignment: int) -> Instruction[R]:
    """The same instruction, but each of its bases must be aligned to so many bytes."""

    if alignment == 1:
        return instruction

    def body(*arguments: Any) -> R:
        nodes = tracing.get()
        assert nodes is not None
        first, result = len(nodes), instruction.expand(arguments)
        nodes[first:] = [
            replace(node, attribute=alignment) if node.primitive in (GATHER, SCATTER) else node
            for node in nodes[first:]
        ]
        return result

    made = _made.setdefault((instruction, alignment), replace(instruction, body=body))
    _made_from[made] = instruction, alignment
    return made


def plain_form(instruction: Instruction[Any]) -> tuple[Instruction[Any], int]:
    """The arguments of `aligned` that give this instruction."""
    return _made_from.get(instruction, (instruction, 1))

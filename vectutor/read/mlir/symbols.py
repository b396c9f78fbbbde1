"""The named things of a module, and the parts of a function's heading."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vectutor.support.errors import VectutorError

from .attributes import Attributes
from .syntax import Group, Item, MlirOperation, MlirRegion, cut, groups, separated, tokens
from .types import without_braces

_FUNCTIONS = ("func.func", "func", "llvm.func")


class SymbolTable(NamedTuple):
    symbols: dict[str, MlirOperation]
    modules: tuple[MlirOperation, ...]  # those around the symbols


def symbol_tables(operations: Sequence[MlirOperation]) -> Iterator[SymbolTable]:
    """One for each module, leaving out modules of transforms."""
    bodies: list[tuple[Sequence[MlirOperation], tuple[MlirOperation, ...]]] = [(operations, ())]
    for body, outer in bodies:  # which grows as inner modules are found
        named = (op for op in body if tokens(op.items, "SYMBOL"))
        yield SymbolTable({symbol(op.items): op for op in named}, outer)
        for op in (op for op in body if op.name in ("module", "builtin.module")):
            if "transform.with_named_sequence" not in Attributes(op.items, {}):
                blocks = (block for region in regions(op) for block in region.blocks)
                bodies += [(block.operations, (*outer, op)) for block in blocks]


def symbol(items: Sequence[Item]) -> str:
    found = tokens(items, "SYMBOL")
    if not found:
        raise VectutorError("A name that starts with @ is missing here.")
    return found[0][1:].strip('"')


def has_body(op: MlirOperation) -> bool:
    return op.name in _FUNCTIONS and bool(regions(op))


def regions(op: MlirOperation) -> list[MlirRegion]:
    return [item for item in op.items if isinstance(item, MlirRegion)]


def signature(function: MlirOperation) -> tuple[list[Item], list[list[Item]]]:
    """The items of the parameters, and those of each result."""
    before, after = cut(function.items, "->")
    if not groups(before, "("):
        raise VectutorError("A function needs a list of parameters, even an empty one.")
    match cut(after, "attributes")[0]:
        case [Group("(", inner), *_]:
            results = separated(inner)
        case other:
            results = separated(without_braces(other))
    return groups(before, "(")[0].items, results

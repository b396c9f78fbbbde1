"""One op of the source as its reader sees it, and the table of those readers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lark import Token

from vectutor.core.value import Value
from vectutor.support.errors import VectutorError
from vectutor.support.types import Type

from .literals import Attributes
from .memref import Index, Memref, SsaValue, as_index
from .syntax import Item, MlirOperation, MlirRegion, groups, integer, separated, spell, tokens
from .types import DeclaredType, LaneType, MemrefType, read_types

if TYPE_CHECKING:
    from .function import MlirFunctionReader

OpResults = SsaValue | Sequence[SsaValue] | None
Reader = Callable[["Statement"], OpResults]
READERS: dict[str, Reader] = {}


def reads(*names: str) -> Callable[[Reader], Reader]:
    def enter(reader: Reader) -> Reader:
        READERS.update(dict.fromkeys(names, reader))
        return reader

    return enter


class Statement:
    """The items before the op's last colon are its `head`, and those after it are its types."""

    def __init__(self, name: str, operation: MlirOperation, function: MlirFunctionReader) -> None:
        self.name, self.function = name, function
        self.results, self.items = operation.results, operation.items
        self.aliases = function.unit.aliases
        colons = [at for at, item in enumerate(self.items) if item == ":"] or [len(self.items)]
        self.head, self.signature = self.items[: colons[-1]], self.items[colons[-1] + 1 :]
        self.used: list[SsaValue] = []
        self.mask: Value | None = None  # of a vector.mask around it

    def thing(self, name: Token) -> SsaValue:
        self.used.append(self.function.lookup(name))
        return self.used[-1]

    def things(self, items: Sequence[Item]) -> list[SsaValue]:
        return list(map(self.thing, tokens(items, "VALUE")))

    def operands(self, pattern: str) -> list[Any]:
        """Those outside brackets. In the pattern, v is a value, m a memref, and ? may be None."""
        things = self.things(self.head)
        if not len(pattern.rstrip("?")) <= len(things) <= len(pattern):
            count = f"{len(pattern) - 1} or {len(pattern)}" if "?" in pattern else str(len(pattern))
            plural = "" if count == "1" else "s"
            raise VectutorError(f"{self.name} takes {count} operand{plural}, not {len(things)}.")
        for position, (letter, thing) in enumerate(zip(pattern, things, strict=False), 1):
            if isinstance(thing, Memref) != (letter == "m"):
                wanted = "a memref" if letter == "m" else "a scalar or a vector"
                raise VectutorError(f"{self.name} wants {wanted} as operand {position}.")
        return [*things, *[None] * (len(pattern) - len(things))]

    def values(self, items: Sequence[Item]) -> list[Value]:
        things = self.things(items)
        values = [thing for thing in things if isinstance(thing, Value)]
        if len(values) != len(things):
            raise VectutorError(f"{self.name} wants scalars or vectors here, not a memref.")
        return values

    def bracketed(self, kind: str = "[", which: int = 0) -> list[Item]:
        found = groups(self.head, kind)
        if which >= len(found):
            raise VectutorError(f"{self.name} is missing a list that opens with {kind}.")
        return found[which].items

    def integers(self) -> list[int]:
        return [integer(spell(part)) for part in separated(self.bracketed())]

    def index(self, items: Sequence[Item]) -> Index:
        names = tokens(items, "VALUE")
        return as_index(self.thing(names[0])) if len(items) == len(names) == 1 else _number(items)

    def indices(self, which: int = 0, kind: str = "[") -> list[Index]:
        return list(map(self.index, separated(self.bracketed(kind, which))))

    def region(self, which: int = 0) -> MlirRegion:
        regions = [item for item in self.items if isinstance(item, MlirRegion)]
        if which >= len(regions):
            raise VectutorError(f"{self.name} is missing a region in braces.")
        return regions[which]

    @cached_property
    def attributes(self) -> Attributes:
        return Attributes(self.items, self.aliases)

    @cached_property
    def types(self) -> list[DeclaredType]:
        return read_types(self.signature, self.aliases)

    def lanes(self, which: int = -1) -> LaneType:
        """One of the types, by default the last, which is usually the result's."""
        found = self.types[which] if self.types else None
        if not isinstance(found, LaneType):
            raise VectutorError(f"{self.name} needs a scalar or vector type after its colon.")
        return found

    @property
    def result(self) -> Type:
        return self.lanes().type

    def memref_type(self) -> MemrefType:
        if not self.types or not isinstance(self.types[-1], MemrefType):
            raise VectutorError(f"{self.name} needs a memref type at its end.")
        return self.types[-1]


def _number(items: Sequence[Item]) -> int:
    number = integer(spell(items))
    if abs(number) >= (1 << 63):
        raise VectutorError(f"{number} does not fit an index.")
    return number

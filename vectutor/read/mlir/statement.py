"""One op of the source as its reader sees it, and the table of those readers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lark import Token

from vectutor.core.value import Value
from vectutor.support.errors import VectutorError
from vectutor.support.types import Type
from vectutor.support.words import plural

from .attributes import Attributes, words_in
from .leftovers import dropped_attributes, refuse_keywords
from .memref import Index, Memref, SsaValue, as_index
from .syntax import Item, MlirOperation, MlirRegion, cut, groups, integer, separated, spell, tokens
from .types import DeclaredType, MemrefType, ValueType, read_types

if TYPE_CHECKING:
    from .function import MlirFunctionReader

OpResults = SsaValue | Sequence[SsaValue] | None
Reader = Callable[["Statement"], OpResults]
READERS: dict[str, Reader] = {}
_KEYWORDS: dict[str, list[str]] = {}


def reads(*names: str, keywords: str = "") -> Callable[[Reader], Reader]:
    """Enter a reader. The `keywords` are the fixed words of its ops' syntax."""

    def enter(reader: Reader) -> Reader:
        READERS.update(dict.fromkeys(names, reader))
        _KEYWORDS.update(dict.fromkeys(names, keywords.split()))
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
        self._heeded = set(_KEYWORDS[name])

    def read(self) -> OpResults:
        """Call the op's reader, and account for all that it did not ask about."""
        name, results = self.name, READERS[self.name](self)
        refuse_keywords(self.head, self._heeded, name)
        self.function.builder.drop(*dropped_attributes(self.attributes, name))
        return results

    def says(self, keyword: str, attribute: str = "") -> bool:
        """Whether the op has this keyword, or the attribute that stands for it."""
        self._heeded.add(keyword)
        return self.attributes.truth(attribute) or keyword in self.head

    def drop(self, *keywords: str) -> None:
        """The Program remembers whichever of these the op has."""
        said = filter(self.says, keywords)
        self.function.builder.drop(*(f"{keyword} on {self.name}" for keyword in said))

    def listed(self, keyword: str, attribute: str) -> list[str]:
        """The words of `overflow<nsw, nuw>`, or of the attribute that stands for it."""
        own = words_in(cut(self.items, keyword)[1][:1], keyword) if self.says(keyword) else []
        return own + self.attributes.words(attribute)

    def ssa_value(self, name: Token) -> SsaValue:
        self.used.append(self.function.lookup(name))
        return self.used[-1]

    def ssa_values(self, items: Sequence[Item]) -> list[SsaValue]:
        return list(map(self.ssa_value, tokens(items, "VALUE")))

    def operands(self, pattern: str) -> list[Any]:
        """Those outside brackets. In the pattern, v is a value, m a memref, and ? may be None."""
        ssa_values = self.ssa_values(self.head)
        if not len(pattern.rstrip("?")) <= len(ssa_values) <= len(pattern):
            count = plural(len(pattern), "operand")
            if "?" in pattern:
                count = f"{len(pattern) - 1} or {len(pattern)} operands"
            raise VectutorError(f"{self.name} takes {count}, not {len(ssa_values)}.")
        for position, (letter, ssa_value) in enumerate(zip(pattern, ssa_values, strict=False), 1):
            if isinstance(ssa_value, Memref) != (letter == "m"):
                wanted = "a memref" if letter == "m" else "a scalar or a vector"
                raise VectutorError(f"{self.name} wants {wanted} as operand {position}.")
        return [*ssa_values, *[None] * (len(pattern) - len(ssa_values))]

    def values(self, items: Sequence[Item]) -> list[Value]:
        ssa_values = self.ssa_values(items)
        values = [ssa_value for ssa_value in ssa_values if isinstance(ssa_value, Value)]
        if len(values) != len(ssa_values):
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
        return (
            as_index(self.ssa_value(names[0])) if len(items) == len(names) == 1 else _number(items)
        )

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

    def lanes(self, which: int = -1) -> ValueType:
        """One of the types, by default the last, which is usually the result's."""
        found = self.types[which] if self.types else None
        if not isinstance(found, ValueType):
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

"""MLIR text to a tree of operations, each a name and the items that follow it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeAlias

from lark import Lark, Token, Transformer

from vectutor.read.source import Source
from vectutor.support.errors import VectutorError

_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*"?)|//.*')
_CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}
_ESCAPES = {b"n": b"\n", b"t": b"\t"}
_SPLIT = re.compile(r"^[ \t]*// -----[ \t]*$", re.MULTILINE)


@dataclass
class Group:
    """Items in brackets. The kind is the opening bracket, or "vector", "memref" or "tensor"."""

    kind: str
    items: list[Item]


@dataclass
class MlirOperation:
    name: Token
    results: list[str]  # "%r:2" is here as "%r" and "%r#1"
    items: list[Item]

    @property
    def line(self) -> int:
        return self.name.line or 1


@dataclass
class MlirBlock:
    label: Token | None
    parameters: list[Item]
    operations: list[MlirOperation] = field(default_factory=list)


@dataclass(eq=False)
class MlirRegion:
    blocks: list[MlirBlock]


@dataclass
class Alias:
    name: str
    items: list[Item]


Item: TypeAlias = Token | Group | MlirRegion
Aliases: TypeAlias = dict[str, list[Item]]


def splits(source: Source) -> Iterator[tuple[str, int]]:
    """Each part between `// -----` lines, without its comments, and the line it begins on."""
    first_line = 1
    for part in _SPLIT.split(source.text):
        yield _STRING_OR_COMMENT.sub(lambda match: match[1] or "", part), first_line
        first_line += part.count("\n")


def parse(source: Source, text: str, first_line: int) -> tuple[list[MlirOperation], Aliases]:
    statements = source.parse(_parser(), text, first_line=first_line)
    aliases = {each.name: each.items for each in statements if isinstance(each, Alias)}
    return [each for each in statements if isinstance(each, MlirOperation)], aliases


def tokens(items: Sequence[Item], kind: str) -> list[Token]:
    return [item for item in items if isinstance(item, Token) and item.type == kind]


def groups(items: Sequence[Item], kind: str) -> list[Group]:
    return [item for item in items if isinstance(item, Group) and item.kind == kind]


def separated(items: Sequence[Item], *separators: str) -> list[list[Item]]:
    """Cut at commas, or at the tokens given."""
    parts: list[list[Item]] = [[]]
    for item in items:
        if item in (separators or (",",)):
            parts.append([])
        else:
            parts[-1].append(item)
    return parts if items else []


def cut(items: Sequence[Item], mark: str | Item) -> tuple[list[Item], list[Item]]:
    """What comes before the first `mark`, and what comes after."""
    at = items.index(mark) if mark in items else len(items)
    return list(items[:at]), list(items[at + 1 :])


def integer(text: str) -> int:
    """A whole number that fits 64 bits, with or without a sign."""
    found = re.fullmatch(r"(-? ?)(0x[0-9a-fA-F]{1,16}|[0-9]{1,20})", text)
    if not found:
        raise VectutorError(f"Expected a whole number of up to 64 bits, and found `{text}`.")
    return int(found[2], 16 if "x" in text else 10) * (-1 if found[1] else 1)


def string(quoted: str) -> str:
    def unescape(match: re.Match[bytes]) -> bytes:
        code = match[1]
        return bytes.fromhex(code.decode()) if len(code) == 2 else _ESCAPES.get(code, code)

    raw = quoted[1:-1].encode(errors="replace")
    return re.sub(rb"\\([0-9a-fA-F]{2}|.)", unescape, raw).decode(errors="replace")


def spell(items: Sequence[Item]) -> str:
    """Roughly the text that the items came from, for messages."""
    return " ".join(map(_spell, items))[:80]


def _spell(item: Item) -> str:
    if isinstance(item, Token):
        return str(item)
    if isinstance(item, MlirRegion):
        return "{…}"
    opening = item.kind if item.kind in _CLOSING else item.kind + "<"
    return opening + "".join(map(_spell, item.items)) + _CLOSING[opening[-1]]


def _without_locations(items: list[Item]) -> list[Item]:
    kept: list[Item] = []
    for item in items:
        if isinstance(item, Group) and item.kind == "(" and kept[-1:] == ["loc"]:
            kept.pop()
        else:
            kept.append(item)
    return kept


def _result_names(results: Token) -> list[str]:
    names = []
    for name, count in re.findall(r"(%[\w$.-]+)(?::(\d{1,3}))?", results):
        names += [name, *(f"{name}#{i}" for i in range(1, int(count or 1)))]
    return names


def _group(kind: str) -> Callable[[Any, list[Item]], Group]:
    return lambda _, items: Group(kind, _without_locations(items))


class _SyntaxBuilder(Transformer[Token, list[Any]]):
    parens = _group("(")
    squares = _group("[")
    angles = _group("<")
    dictionary = _group("{")

    def start(self, statements: list[Any]) -> list[Any]:
        return statements

    def shaped(self, items: list[Item]) -> Group:
        return Group(str(items[0]), items[1:])

    def operation(self, items: list[Any]) -> MlirOperation:
        results = _result_names(items.pop(0)) if items[0].type == "RESULTS" else []
        name, rest = items[0], _without_locations(items[1:])
        match rest:  # a body of one bare op looks to the grammar like an attribute
            case [*_, before, Group("{", [Token("OP_NAME", _) as op])] if name == "func.func":
                if before != "attributes":
                    rest[-1] = self.region([MlirOperation(op, [], [])])
        return MlirOperation(name, results, rest)

    def label(self, items: list[Any]) -> MlirBlock:
        return MlirBlock(items[0], [item for group in groups(items, "(") for item in group.items])

    def alias(self, items: list[Any]) -> Alias:
        return Alias(items[0].rstrip("=").rstrip(), items[1:])

    def region(self, statements: list[Any]) -> MlirRegion:
        blocks: list[MlirBlock] = []
        for statement in statements:
            if isinstance(statement, MlirBlock):
                blocks.append(statement)
            elif isinstance(statement, MlirOperation):
                blocks = blocks or [MlirBlock(None, [])]
                blocks[-1].operations.append(statement)
        return MlirRegion(blocks)


@cache
def _parser() -> Lark:
    return Lark.open("grammar.lark", rel_to=__file__, parser="lalr", transformer=_SyntaxBuilder())

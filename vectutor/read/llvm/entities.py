"""A file of LLVM IR, cut into its top-level entities. Each is parsed when it is first needed."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from vectutor.read.llvm import syntax
from vectutor.read.llvm.layout import DataLayout
from vectutor.read.llvm.types import VOID, ArrayType, IrType, RegisterType, Struct
from vectutor.read.source import Source
from vectutor.support.errors import VectutorError
from vectutor.support.limits import limits

_NAME = r'(?:[-\w$.]+|"[^"\n]*")'
_ENTITY_START = re.compile(
    rf"""^[ \t]*(?:
        define\b[^@;]{{0,1000}}+(?P<function>@{_NAME})
      | (?P<variable>@{_NAME})[ \t]*=
      | (?P<type_definition>%{_NAME})[ \t]*=[ \t]*type\b
      | (?P<metadata>!{_NAME})[ \t]*=
      | attributes[ \t]+(?P<group>\#\d+)
      | (?:declare|attributes|target|source_filename|module|uselistorder\w*)(?=[\s=])
      | [$^]{_NAME}[ \t]*=
    )""",
    re.MULTILINE | re.VERBOSE,
)
_STRAY_TEXT = re.compile(r"^[ \t]*([^;\s])", re.MULTILINE)
_ELEMENT = re.compile(r"i[1-9]\d{0,5}|half|bfloat|float|double|ptr")


class Entity(NamedTuple):
    text: str
    line: int


def unquoted(name: str) -> str:
    """`@"main"` and `@main` are one name: main."""
    return name[1:].strip('"')


class Entities:
    """The functions, variables, named types, metadata and attribute groups of one file."""

    def __init__(self, source: Source) -> None:
        self.source = source
        kinds = ("function", "variable", "type_definition", "metadata", "group")
        self.by_kind: dict[str, dict[str, Entity]] = {kind: {} for kind in kinds}
        self._parsed: dict[tuple[str, str], Any] = {}
        self._named_types: dict[str, IrType] = {}
        self._cut()
        self.layout = DataLayout(source.text)
        if self.layout.is_big_endian:
            raise VectutorError(f"{source.name} is for a big-endian target, which is not modelled.")

    def _cut(self) -> None:
        text = self.source.text
        starts = list(_ENTITY_START.finditer(text))
        positions = [start.start() for start in starts] + [len(text)]
        if stray := _STRAY_TEXT.search(text, 0, positions[0]):
            line = text.count("\n", 0, stray.start()) + 1
            message = "This is in no function: LLVM IR begins one with `define`."
            raise self.source.error(message, line, len(stray[0]))
        line = text.count("\n", 0, positions[0]) + 1
        for start, end in zip(starts, positions[1:], strict=True):
            entity = Entity(text[start.start() : end], line)
            if kind := start.lastgroup:
                name = unquoted(start[kind])
                if name in self.by_kind[kind] and kind not in ("metadata", "group"):
                    raise self.source.error(f"{start[kind]} is defined twice.", line)
                self.by_kind[kind][name] = entity
            line += entity.text.count("\n")

    def parsed(self, kind: str, name: str) -> Any:
        if (kind, name) not in self._parsed:
            text, line = self.by_kind[kind][name]
            self._parsed[kind, name] = self.source.parse(syntax.parser(), text, kind, line)
        return self._parsed[kind, name]

    def resolve(self, written: syntax.TypeSyntax, depth: int = 0) -> IrType:
        """The type that was written, or an error that says why the model has no such type."""
        kind, text, parts = written
        if kind == "scalar":
            if text == "void":
                return VOID
            if not _ELEMENT.fullmatch(text):
                raise VectutorError(f"The type {text} is not supported.")
            return RegisterType(text)
        if kind == "scalable":
            raise VectutorError("Scalable vectors (vscale) are not supported: use a fixed length.")
        limits.check("nested_brackets", depth, "The nesting of this type")  # or it holds itself
        if kind == "named":
            return self._named_type(unquoted(text), depth + 1)
        members = tuple(self.resolve(part, depth + 1) for part in parts)
        if kind in ("struct", "packed_struct"):
            return Struct(members, packed=kind == "packed_struct")
        if not re.fullmatch(r"[0-9]{1,20}", text):
            raise VectutorError(f"{text[:40]} is not a length.")
        if kind == "array":
            return ArrayType(int(text), members[0])
        if not isinstance(members[0], RegisterType) or members[0].lanes or not int(text):
            raise VectutorError("A vector has one lane or more, of integers, floats or pointers.")
        limits.check("lanes", int(text), f"<{text} x {members[0]}>")
        return RegisterType(members[0].element, int(text))

    def _named_type(self, name: str, depth: int) -> IrType:
        if name not in self._named_types:
            if name not in self.by_kind["type_definition"]:
                raise VectutorError(f"The type %{name} is undefined.")
            self._named_types[name] = self.resolve(self.parsed("type_definition", name), depth)
        return self._named_types[name]

"""clang's debug information: where each instruction stands in the C, and its names."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from vectutor.read.c.own_headers import FOLDER
from vectutor.read.c.prelude import FILE
from vectutor.read.llvm.debug_types import DebugTypes, Metadata
from vectutor.support.c_layout import CDeclaration, CPart

# std::sqrt and std::abs are only other spellings of C's, and so are the program's own work.
_CPP_LIBRARY = re.compile(
    rf"(libcxx\W+include|{FOLDER}\W+c\+\+)[\\/]++(?!__math|math\.h|stdlib\.h)"
)


class Descent(NamedTuple):
    """One step into an array or a struct."""

    whole: Metadata
    item: int | None  # the index, or None for a member
    type: Metadata

    @property
    def text(self) -> str:
        if self.item is not None:
            return f"[{self.item}]"
        return f".{self.type['name']}" if "name" in self.type else ""


class DebugInfo(DebugTypes):
    def is_pasted(self, scope: Metadata) -> bool:
        return self.node(scope.get("file")).get("filename", "").endswith(FILE)

    def is_in_cpp_library(self, node: Metadata) -> bool:
        """Whether a scope, a variable or a type is declared there. `this` has only its scope."""
        file = node.get("file") or self.node(node.get("scope")).get("file")
        return bool(_CPP_LIBRARY.search(self.node(file).get("filename", "")))

    def place(self, location: Metadata) -> tuple[int, int] | None:
        """The line and column in the pasted source. A header's code is placed at its call."""
        while location:
            scope = self.node(location["scope"]) if "file" not in location else location
            if self.is_pasted(scope) and int(location.get("line", 0)):
                return int(location["line"]), int(location.get("column", 0))
            location = self.node(location.get("inlinedAt"))
        return None

    def block_lines(self, location: Metadata) -> Iterator[int]:
        """The lines on which the blocks around a place begin. A `for` is a block of its own."""
        while location:
            scope = self.node(location["scope"])
            while scope and "unit" not in scope:  # which only a function has
                if self.is_pasted(scope):
                    yield int(scope.get("line", 0))
                scope = self.node(scope.get("scope"))
            location = self.node(location.get("inlinedAt"))

    def strides(self, array: Metadata) -> list[int]:
        """The bits from one item to the next along each axis of an array, outermost first."""
        counts = [each.get("count", "1") for each in self.items(array.get("elements"))]
        lengths = [int(count) if count.isdigit() else 1 for count in counts]
        bits = self.bits(self.node(array["baseType"]))
        return [bits * math.prod(lengths[axis + 1 :]) for axis in range(len(lengths))]

    def descent(self, type: Metadata, start: int, bits: int | None = None) -> Iterator[Descent]:
        """Each index and member on the way to some bits of a type.

        With no `bits`, it goes on to the scalar at `start`, by the largest of a union's members.
        """
        while bits is None or self.bits(type) > bits or start:
            whole = self.plain(type)
            if whole.get("tag") == "DW_TAG_array_type":
                type = self.node(whole["baseType"])
                for stride in self.strides(whole):
                    index, start = divmod(start, stride or 1)
                    yield Descent(whole, index, type)
                continue
            before = [each for each in self.members(whole) if _offset(each) <= start]
            if not before:
                return
            if bits is None:
                before.sort(key=self.bits, reverse=True)
            type = max(before, key=_offset)
            start -= _offset(type)
            yield Descent(whole, None, type)

    def declaration(self, function: Metadata) -> CDeclaration:
        result, *parameters = self.items(self.node(function.get("type")).get("types")) or [{}]
        members = self.members(self.plain(result))
        is_union = self.plain(result).get("tag") == "DW_TAG_union_type"
        if is_union or any("BitField" in each.get("flags", "") for each in members):
            members = []  # they are not values side by side
        return CDeclaration(
            tuple(map(self._c_part, parameters)),
            self._c_part(result),
            tuple(map(self._c_part, members)),
        )

    def _c_part(self, type: Metadata) -> CPart:
        has_lanes = self.plain(type).get("tag") in ("DW_TAG_array_type", "DW_TAG_structure_type")
        return CPart(self.bits(type) // 8, has_lanes, self.alignment(type), _offset(type) // 8)

    def part(self, variable: Metadata, start: int, bits: int) -> tuple[str, Metadata]:
        """The name and the type of some bits of a variable, such as px.val[1]."""
        name, type = variable.get("name", ""), self.node(variable.get("type"))
        for step in self.descent(type, start, bits):
            is_private = self.is_in_cpp_library(step.whole) and step.text.startswith(".__")
            name, type = name + ("" if is_private else step.text), step.type
        return name, type


def _offset(member: Metadata) -> int:
    return int(member.get("offset", 0))

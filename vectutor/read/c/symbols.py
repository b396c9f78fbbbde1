"""The symbols of clang's IR: their names in the source, and which functions are pointed to."""

from __future__ import annotations

import re
from functools import cached_property
from typing import cast

from vectutor.read.c.debug import DebugInfo
from vectutor.read.llvm.debug_types import Metadata
from vectutor.read.llvm.entities import Entities, unquoted
from vectutor.read.llvm.syntax import FunctionDefinition, parser

_GLOBAL = r'@(?:[-\w$.]++|"[^"\n]*")'
_DECLARATION = re.compile(rf"(?m)^declare (?:!\w+ !\d+ )*(?P<rest>[^@\n]*(?P<name>{_GLOBAL}).*)")
_ALIAS = re.compile(rf"[^\n\"]* alias .*, ptr ({_GLOBAL})")
_HEAP = re.compile(
    r"\w*(alloc|memalign)\w*|free|strn?dup|fopen|getline|getdelim|_Z(n[wa]m|d[la]Pv)\w*"
)
_OPERATORS = {"_Znw": "new", "_Zna": "new[]", "_Zdl": "delete", "_Zda": "delete[]"}
# What the compiler makes for a class or a variable, whose own mangled name follows.
_MADE_FOR = {
    **dict.fromkeys(["_ZTV", "_ZTT", "_ZTC"], "vtable({})"),
    **dict.fromkeys(["_ZTI", "_ZTS"], "typeid({})"),
    "_ZGV": "is_set({})",
    "_ZGR": "temporary({})",
}


class ClangSymbols:
    def __init__(self, entities: Entities, debug: DebugInfo) -> None:
        self._entities, self._debug = entities, debug
        self._functions, self._variables = (entities.by_kind[x] for x in ("function", "variable"))
        self._declared = {
            unquoted(x["name"]): x for x in _DECLARATION.finditer(entities.source.text)
        }
        self._called: dict[str, set[str]] = {}

    def is_function(self, symbol: str) -> bool:
        return symbol in self._functions or symbol in self._declared

    def aliased(self, symbol: str) -> str:
        """What a symbol stands for. One of a class's constructors is often another's alias."""
        alias = symbol in self._variables and _ALIAS.match(self._variables[symbol].text)
        return unquoted(alias[1]) if alias else symbol

    def signature(self, symbol: str) -> FunctionDefinition:
        if symbol in self._functions:
            return cast(FunctionDefinition, self._entities.parsed("function", symbol))
        text = f"define {self._declared[symbol]['rest']} {{}}"
        return cast(FunctionDefinition, self._entities.source.parse(parser(), text, "function"))

    def is_variadic(self, symbol: str) -> bool:
        return "...)" in self._heading(symbol)

    def _heading(self, symbol: str) -> str:
        if symbol in self._declared:
            return self._declared[symbol][0]
        entity = self._functions.get(symbol) or self._variables.get(symbol)
        return entity.text.partition("\n")[0] if entity else ""

    def described(self, symbol: str) -> Metadata:
        node = self._debug.attached(self._heading(symbol))
        return self._debug.node(node["var"]) if "var" in node else node

    @cached_property
    def pointed_to(self) -> list[str]:
        """The functions that are mentioned other than to be called."""
        variables = [each for name, each in self._variables.items() if not name.startswith("llvm.")]
        text = "".join(each.text for each in (*self._functions.values(), *variables))
        mentioned = dict.fromkeys(map(unquoted, re.findall(rf"{_GLOBAL}(?!\()", text)))
        return list(filter(self.is_function, mentioned))

    def uses_heap(self, symbol: str) -> bool:
        reached = [symbol]
        for each in reached:  # which grows as it is walked
            if each not in self._called:
                text = self._functions[each].text if each in self._functions else ""
                called = re.findall(rf"({_GLOBAL})\(", text)
                self._called[each] = {self.aliased(unquoted(name)) for name in called}
            reached += self._called[each].difference(reached)
        return any(_HEAP.fullmatch(each) and each not in self._functions for each in reached)

    def source_name(self, symbol: str) -> str:
        """As the source has it, with its namespaces and classes, and no template arguments."""
        if not symbol.startswith("_Z"):
            return re.sub(r"^__isoc\d\d_", "", symbol)  # glibc's headers rename scanf and strtol
        if symbol[:4] in _OPERATORS:
            return _OPERATORS[symbol[:4]]
        if symbol[:4] in _MADE_FOR:
            owner = self.source_name(f"_Z{symbol[4:]}")
            return _MADE_FOR[symbol[:4]].format("…" if owner.startswith("_Z") else owner)
        names = self.qualified(self.described(symbol)) or _mangled_names(symbol)
        return "::".join(name for name in names if name != "__1") or symbol

    def qualified(self, node: Metadata) -> list[str]:
        """The name of a function, a variable or a type, after those that it is declared in."""
        names = []
        while node:
            names += (
                [re.sub(r"(?<=\w)(?<!operator)<.*", "", node["name"])] if "name" in node else []
            )
            node = self._debug.node(node.get("scope"))
        return names[::-1]

    def is_systems(self, node: Metadata) -> bool:
        """Whether it has a name that only the compiler's headers may use."""
        return any(name == "std" or name.startswith("_") for name in self.qualified(node)[:1])


def _mangled_names(symbol: str) -> list[str]:
    """The identifiers with which a mangled name begins: each is its length, then its letters."""
    start = re.match(r"_ZL?(?P<nested>N[rVKRO]*)?(?P<std>St)?", symbol)
    assert start
    names, rest = ["std"] * bool(start["std"]), symbol[start.end() :]
    while length := re.match(r"\d+", rest):
        end = length.end() + int(length[0])
        names.append(rest[length.end() : end])
        rest = rest[end:] if start["nested"] else ""
    return names

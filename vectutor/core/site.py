"""Where a call stands in source, and the names that the user gave there."""

from __future__ import annotations

import ast
import linecache
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Site:
    """A place in source. `pasted` source is IR or C, whose lines are shown as they are."""

    file: str
    line: int
    text: str
    column: int = 0  # from 1; 0 if unknown
    pasted: bool = False
    spellings: Mapping[int, str] = field(default_factory=dict)  # immediates as written, by position

    def point_at(self, message: str) -> str:
        """The message as a compiler would give it: the place, the line, and a caret."""
        column = self.column or len(self.text) - len(self.text.lstrip()) + 1
        start = max(column - 80, 0)
        shown = self.text[start : start + 160].replace("\t", " ")
        return f"{self.file}:{self.line}:{column}: {message}\n{shown}\n{'^':>{column - start}}"


class _Name(NamedTuple):
    """A variable, perhaps indexed; `rows[i + 1]` is spelt with the value that i has."""

    text: str
    subscript: CodeType | None = None

    def spell(self, frame: FrameType) -> str | None:
        if self.subscript is None:
            return self.text
        local = frame.f_locals
        known = {
            name: local.get(name, frame.f_globals.get(name)) for name in self.subscript.co_names
        }
        if not all(type(value) is int for value in known.values()):
            return None
        try:
            return f"{self.text}[{eval(self.subscript, {}, known)}]"
        except ArithmeticError:
            return None


class _Expression(NamedTuple):
    site: Site
    is_call: bool
    targets: tuple[_Name | None, ...]
    unpacks: bool
    arguments: tuple[_Name | None, ...]


_ARITHMETIC = (ast.Name, ast.Constant, ast.BinOp, ast.operator, ast.Load)
_Position = tuple[int | None, int | None, int | None, int | None]

# By id, because hashing a code object reads all of it. Each entry keeps its code alive.
_codes: dict[int, tuple[CodeType, list[_Position], _File, dict[int, _Expression | None]]] = {}


class Caller:
    """The expression that is running now in the user's code, if its source can be had."""

    def __init__(self, is_call: bool = True) -> None:
        frame = sys._getframe(1)
        inside = ("vectutor.core", "vectutor.isa", "vectutor.drawing")
        while frame.f_back and str(frame.f_globals.get("__name__")).startswith(inside):
            frame = frame.f_back
        found = _expression_at(frame)
        # An operator that `sum(...)` applies is not the expression that the source shows.
        self._expression = found if found and found.is_call == is_call else None
        self._frame = frame
        self.site = self._expression.site if self._expression else None

    def result_names(self, count: int, as_tuple: bool) -> list[str | None]:
        expression = self._expression
        if expression is None or not expression.targets:
            return [None] * count
        names = [target and target.spell(self._frame) for target in expression.targets]
        if as_tuple and not expression.unpacks:
            return [names[0] and f"{names[0]}[{i}]" for i in range(count)]
        return names if as_tuple == expression.unpacks and len(names) == count else [None] * count

    def name_arguments(self, arguments: Sequence[Any]) -> None:
        """Give each argument that has no name the one that it is passed under."""
        written = self._expression.arguments if self._expression else ()
        for argument, name in zip(arguments, written, strict=False):
            if name and getattr(argument, "name", "") is None:
                argument.name = name.spell(self._frame)
            elif name and isinstance(argument, tuple | list) and (text := name.spell(self._frame)):
                for i, item in enumerate(argument):
                    if getattr(item, "name", "") is None:
                        item.name = f"{text}[{i}]"


def name_after_target(name: str | None) -> str | None:
    """`name` if there is one, or else the variable that the running call is assigned to."""
    return Caller().result_names(1, as_tuple=False)[0] if name is None else str(name)


def _expression_at(frame: FrameType) -> _Expression | None:
    code = frame.f_code
    if id(code) not in _codes:
        if len(_codes) > 1_000:
            _codes.clear()
        file = _parse(code.co_filename, "".join(linecache.getlines(code.co_filename)))
        _codes[id(code)] = code, list(code.co_positions()), file, {}
    _, positions, file, expressions = _codes[id(code)]
    if frame.f_lasti not in expressions:
        expressions[frame.f_lasti] = file.expression(positions[frame.f_lasti // 2])
    return expressions[frame.f_lasti]


class _File:
    """The calls and operators of a source file, with what each is assigned to."""

    def __init__(self, name: str, source: str) -> None:
        self.name, self.lines = name, source.split("\n")
        self.ending_at: dict[object, list[ast.expr | ast.AugAssign]] = defaultdict(list)
        self.targets: dict[ast.AST, ast.expr] = {}
        try:
            tree = ast.parse(source)
        except SyntaxError:  # the file has been edited since it was loaded
            return
        for node in ast.walk(tree):
            if isinstance(node, ast.expr | ast.AugAssign):
                self.ending_at[node.end_lineno, node.end_col_offset].append(node)
            match node:
                case ast.Assign([target, *_], value) | ast.NamedExpr(target, value):
                    self._pair(target, value)
                case ast.AnnAssign(target, _, ast.expr() as value):
                    self._pair(target, value)
                case ast.AugAssign(target):
                    self.targets[node] = target

    def _pair(self, target: ast.expr, value: ast.expr) -> None:
        self.targets[value] = target
        if isinstance(value, ast.Tuple | ast.List):
            parts: list[ast.expr] = getattr(target, "elts", None) or [
                ast.Subscript(target, ast.Constant(i)) for i in range(len(value.elts))
            ]
            for part, item in zip(parts, value.elts, strict=False):
                self._pair(part, item)

    def expression(self, position: _Position) -> _Expression | None:
        line, end_line, column, end_column = position
        nodes = self.ending_at.get((end_line, end_column), [])
        exact = [node for node in nodes if (node.lineno, node.col_offset) == (line, column)]
        # A method call that spans lines starts, in bytecode, at the method's name.
        node = next(iter(exact or [node for node in nodes if isinstance(node, ast.Call)]), None)
        if node is None:
            return None
        is_call = isinstance(node, ast.Call)
        parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
        arguments = parts[1:] if is_call else parts
        if any(isinstance(argument, ast.Starred) for argument in arguments):
            arguments = []
        spellings = {i: text for i, part in enumerate(arguments) if (text := self._literal(part))}
        site = Site(self.name, node.lineno, self.lines[node.lineno - 1], spellings=spellings)
        target = self.targets.get(node)
        targets = getattr(target, "elts", [target] if target else [])
        names = tuple(map(_name, targets)), hasattr(target, "elts"), tuple(map(_name, arguments))
        return _Expression(site, is_call, *names)

    def _literal(self, node: ast.expr) -> str | None:
        """The text of `0x44`, `_CMP_LT_OQ` or `_MM_SHUFFLE(1, 0, 3, 2)`, without its module."""
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            return (
                self.lines[node.lineno - 1].encode()[node.col_offset : node.end_col_offset].decode()
            )
        macro, arguments = (node.func, node.args) if isinstance(node, ast.Call) else (node, [])
        name = getattr(macro, "attr", None) or getattr(macro, "id", "")
        is_fixed = all(isinstance(argument, ast.Constant) for argument in arguments)
        if name.startswith("_") and name.isupper() and is_fixed:
            return name + ast.unparse(node).removeprefix(ast.unparse(macro))
        return None


_parse = lru_cache(maxsize=16)(_File)


def _name(node: ast.expr) -> _Name | None:
    match node:
        case ast.Name(text) | ast.Attribute(attr=text):
            return _Name(text) if text != "_" else None
        case ast.Subscript(ast.Name(text), index):
            if all(isinstance(part, _ARITHMETIC) for part in ast.walk(index)):
                return _Name(text, compile(ast.unparse(index), "<index>", "eval"))
    return None

"""The expression that is running in the user's code, and the names that they gave there."""

from __future__ import annotations

import ast
import itertools
import sys
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, ClassVar, NamedTuple

from executing import Source

from .site import Site

_ARITHMETIC = (ast.Name, ast.Constant, ast.BinOp, ast.operator, ast.Load)
_IMPORTED_AT = time.time()
_skipped_packages: tuple[str, ...] = ()


def skip_frames_of(package: str) -> None:
    """Look past this package for the user's code. A package passes its own `__name__`."""
    global _skipped_packages
    _skipped_packages += (f"{package}.",)


class _RunningSource(Source):
    # Finding the text reads all of it, so once for each code, which its entry keeps alive.
    _by_code_id: ClassVar[dict[int, tuple[CodeType, Source]]] = {}

    @classmethod
    def for_frame(cls, frame: FrameType, use_cache: bool = True) -> Source:
        """No text at all, if the file has been edited so that it is not what runs."""
        code = frame.f_code
        if id(code) not in cls._by_code_id:
            source = super().for_frame(frame)
            if _was_saved_since_import(frame) and code not in _compiled(source):
                source = cls(source.filename, [])
            cls._by_code_id[id(code)] = code, source
        return cls._by_code_id[id(code)][1]

    def statements_at_line(self, lineno: int) -> set[Any]:  # type: ignore[override]
        """One statement, even of `a = x; b = y`, for which `executing` gives up in a notebook.

        It finds the running node by its columns, and keeps it even if it is in another statement.
        That is not documented, so test_names.py holds it.
        """
        return set(itertools.islice(super().statements_at_line(lineno), 1))


def _was_saved_since_import(frame: FrameType) -> bool:
    """Only then is a mismatch taken for an edit: pytest and IPython compile in their own ways."""
    path = Path(frame.f_code.co_filename)
    is_file = frame.f_globals.get("__file__") == frame.f_code.co_filename and path.exists()
    return is_file and path.stat().st_mtime > _IMPORTED_AT


@cache
def _compiled(source: Source) -> set[CodeType]:
    """The code of the module, and of everything that is defined in it."""
    try:
        codes = [compile(source.text, source.filename, "exec", dont_inherit=True)]
    except (SyntaxError, ValueError):
        return set()
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return set(codes)


class Caller:
    """The user's expression that called the function which makes this, if it has source."""

    def __init__(self, is_call: bool = True) -> None:
        frame = sys._getframe(2)
        while frame.f_back and str(frame.f_globals.get("__name__")).startswith(_skipped_packages):
            frame = frame.f_back
        found = _expression_at(frame)
        # An operator that `sum(...)` applies is not the expression that the source shows.
        self._expression = found if found and found.is_call == is_call else None
        self._frame = frame
        self.site = self._expression.site if self._expression else None

    def result_names(self, count: int, as_tuple: bool) -> list[str | None]:
        """The variables that the results are assigned to."""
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


class _WrittenName(NamedTuple):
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
    targets: tuple[_WrittenName | None, ...]
    unpacks: bool
    arguments: tuple[_WrittenName | None, ...]


# By the code's id, because hashing a code object reads all of it. Each entry keeps its code alive.
_expressions: dict[tuple[int, int], tuple[CodeType, _Expression | None]] = {}


def _expression_at(frame: FrameType) -> _Expression | None:
    place = id(frame.f_code), frame.f_lasti
    if place not in _expressions:
        running = _RunningSource.executing(frame)
        _expressions[place] = frame.f_code, _expression(running.source, running.node)
    return _expressions[place][1]


def _expression(source: Source, node: ast.AST | None) -> _Expression | None:
    if not isinstance(node, ast.expr | ast.AugAssign):
        return None
    is_call = isinstance(node, ast.Call)
    parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
    arguments = parts[1:] if is_call else parts
    if any(isinstance(argument, ast.Starred) for argument in arguments):
        arguments = []
    spellings = {i: text for i, part in enumerate(arguments) if (text := _literal(source, part))}
    site = Site(source.filename, node.lineno, source.lines[node.lineno - 1], spellings=spellings)
    target = node.target if isinstance(node, ast.AugAssign) else _target(node)
    targets = getattr(target, "elts", [target] if target else [])
    return _Expression(
        site,
        is_call,
        targets=tuple(map(_written_name, targets)),
        unpacks=hasattr(target, "elts"),
        arguments=tuple(map(_written_name, arguments)),
    )


def _target(node: ast.expr) -> ast.expr | None:
    """What an expression is assigned to, also as one item of a list or tuple."""
    match getattr(node, "parent", None):  # which `executing` adds to each node
        case (
            ast.Assign([target, *_], value)
            | ast.AnnAssign(target, _, value)
            | ast.NamedExpr(target, value)
        ) if value is node:
            return target
        case ast.Tuple(items) | ast.List(items) as whole if outer := _target(whole):
            position = items.index(node)
            if isinstance(outer, ast.Tuple | ast.List):
                return outer.elts[position] if position < len(outer.elts) else None
            return ast.Subscript(outer, ast.Constant(position))
    return None


def _literal(source: Source, node: ast.expr) -> str | None:
    """The text of `0x44`, `_CMP_LT_OQ` or `_MM_SHUFFLE(1, 0, 3, 2)`, without its module."""
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        line = source.lines[node.lineno - 1].encode()  # columns count bytes
        return line[node.col_offset : node.end_col_offset].decode()
    macro, arguments = (node.func, node.args) if isinstance(node, ast.Call) else (node, [])
    name = getattr(macro, "attr", None) or getattr(macro, "id", "")
    is_fixed = all(isinstance(argument, ast.Constant) for argument in arguments)
    if name.startswith("_") and name.isupper() and is_fixed:
        return name + ast.unparse(node).removeprefix(ast.unparse(macro))
    return None


def _written_name(node: ast.expr) -> _WrittenName | None:
    match node:
        case ast.Name(text) | ast.Attribute(attr=text):
            return _WrittenName(text) if text != "_" else None
        case ast.Subscript(ast.Name(text), index):
            if all(isinstance(part, _ARITHMETIC) for part in ast.walk(index)):
                return _WrittenName(text, compile(ast.unparse(index), "<index>", "eval"))
    return None

"""Reads MLIR into Programs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from vectutor.ir.program import Program
from vectutor.read.module import Module
from vectutor.read.source import Source
from vectutor.support.errors import VectutorError, did_you_mean

from . import (
    affine_ops,
    arith_ops,
    control_ops,
    index_ops,
    llvm_ops,
    memory_ops,
    memref_ops,
    syntax,
    vector_ops,
)
from .function import in_generic_form
from .symbols import SymbolTable, has_body, regions, symbol_tables
from .syntax import Aliases
from .unit import ModuleReader

# These fill READERS.
_DIALECTS = (
    affine_ops,
    arith_ops,
    control_ops,
    index_ops,
    llvm_ops,
    memory_ops,
    memref_ops,
    vector_ops,
)
_GENERIC_HOLDERS = ('"builtin.module"', '"func.func"')
_FUNCTION_NAME = re.compile(r"\bfunc[ \t]+(?:\w+[ \t]+)?@([\w$.]+)")


def read_mlir(source: str | Path, function: str | None = None, **inputs: Any) -> Program:
    """Read MLIR, from text or a Path, into a Program.

    `function` defaults to main, or else to the first that can be read. Each parameter gets an
    example input, unless it is given one here by name: `read_mlir(text, mask=[1, 0, 1, 1])`.
    """
    return read_module(Source.of(source)).program(function, **inputs)


def read_module(source: Source) -> Module:
    """A name that comes again, after a `// -----` or in another module, becomes `name#2`."""
    functions, seen = {}, Counter[str]()
    for name, build in _functions(source):
        seen[name] += 1
        functions[name if seen[name] == 1 else f"{name}#{seen[name]}"] = build
    return Module(source, functions)


def _functions(source: Source) -> Iterator[tuple[str, Callable[[], Program]]]:
    for text, first_line in syntax.splits(source):
        try:
            operations, aliases = syntax.parse(source, text, first_line)
        except VectutorError as error:
            names = _FUNCTION_NAME.findall(text) or [f"line {first_line}"]
            yield from ((name, partial(_refuse, error)) for name in names)
            continue
        for op in (op for op in operations if op.name in _GENERIC_HOLDERS):
            problem = source.error(in_generic_form(op.name), op.line, op.name.column or 0)
            yield f"line {op.line}", partial(_refuse, problem)
        for table in symbol_tables(operations):
            for name, op in table.symbols.items():
                if has_body(op):
                    yield name, partial(_build, source, aliases, table, name)
                elif regions(op) and (hint := did_you_mean(op.name, ["func.func"])):
                    problem = source.error(f"The op {op.name} is unknown.{hint}", op.line)
                    yield name, partial(_refuse, problem)


def _build(source: Source, aliases: Aliases, table: SymbolTable, name: str) -> Program:
    return ModuleReader(source, aliases, *table).program(name)


def _refuse(error: VectutorError) -> Program:
    raise error

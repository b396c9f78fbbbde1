"""Reads LLVM IR into Programs."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from vectutor.ir.program import Program
from vectutor.read.llvm.entities import Entities
from vectutor.read.llvm.linker import Linker
from vectutor.read.module import Module
from vectutor.read.source import Source


def read_module(source: Source) -> Module:
    entities = Entities(source)

    def link(name: str) -> Program:
        return Linker(entities).link(name)

    return Module(source, {name: partial(link, name) for name in entities.by_kind["function"]})


def read_llvm(source: str | Path, function: str | None = None, **inputs: Any) -> Program:
    """Read a function of LLVM IR, from text or a Path: the one named, or main, or the first.

    Its arguments get example inputs; give your own by name, without the %.
    """
    return read_module(Source.of(source)).program(function, **inputs)

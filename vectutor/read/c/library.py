"""Our C library. It is written in C, and compiled when a program first calls it."""

from __future__ import annotations

import re
from functools import cache
from importlib.resources import files

from vectutor.read.c.attempts import compile_source
from vectutor.read.c.options import Options
from vectutor.read.llvm.entities import Entities
from vectutor.read.source import Source

# A table of strings would be a table of pointers, which no run is there to fill in.
_FLAGS = ("-fno-builtin", "-fno-unroll-loops", "-fno-jump-tables", "-fno-strict-aliasing", "-w")


@cache
def _source() -> Source:
    found = sorted(files(__package__).joinpath("libc").iterdir(), key=lambda each: each.name)
    parts = [each for suffix in (".h", ".c") for each in found if each.name.endswith(suffix)]
    return Source("\n".join(each.read_text("utf-8") for each in parts), "the C library")


@cache
def _words() -> frozenset[str]:
    return frozenset(re.findall(r"\w+", _source().text))


def may_define(symbol: str) -> bool:
    """This takes no compile, and is never wrongly false."""
    return symbol in _words()


def library_options(target: str | None) -> Options:
    return Options("c", target, "-O1", flags=_FLAGS)


@cache
def compiled_library(options: Options) -> Entities:
    return Entities(Source(compile_source(_source(), options).text, "the IR of the C library"))

"""Finds the calls whose outcome may depend on the order of their arguments.

C leaves that order open. clang goes from left to right, and gcc for x86 from right to left.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from vectutor.core.memory import Buffer
from vectutor.ir.builder import Builder
from vectutor.ir.program import Program
from vectutor.isa.llvm import output
from vectutor.read.c import clang, diagnostics
from vectutor.read.c.attempts import compile_source
from vectutor.read.c.debug import DebugInfo
from vectutor.read.c.installation import find_zig
from vectutor.read.c.options import Options
from vectutor.read.llvm.entities import Entities, unquoted
from vectutor.read.pasting import COMMENT_OR_STRING
from vectutor.read.source import Source
from vectutor.support.types import U8, Type

Place = tuple[int, int]  # a line and a column, as clang counts them

_TOKEN = re.compile(r"(?P<name>[A-Za-z_]\w*)\s*(?:<[\w\s:,*]*>\s*)?\(|[][(){},]")
_NOT_CALLED = re.compile(r"if|for|while|switch|return|sizeof|_*align(of|as)|\w+_cast")
_ONLY_LOOKS = re.compile(r"c?r?(begin|end)|size|data")  # not worth a compile
_CALL = re.compile(r'(?m)^.*\bcall\b[^@\n]*(?:(@[\w$.]+|@"[^"]*")|%[\w.]+)\(.*')
_WRITES = re.compile(r"(?<!inaccessiblemem: )\b(read)?write\b")


@dataclass
class _Bracket:
    is_call: bool
    line: int
    argument: int = 0
    marked: set[int] = field(default_factory=set)  # the arguments that have such a call


def add_note(main: Program, source: Source, options: Options) -> None:
    """Have each run show a note, if there is such a call. The source compiled with `options`."""
    if text := _note(source, options):
        lanes = np.frombuffer(f"{text}\0".encode(), np.uint8)
        with Builder(main.name) as builder:
            output.note(Buffer(Type(U8, lanes.shape), lanes, "note", storage="static").pointer)
        main.blocks[0].ops[:0] = builder.block.ops


def _note(source: Source, options: Options) -> str | None:
    # Only a suspect is worth a second compile, which a browser cannot make.
    if options.target == "neon" or not any(_lines(source.text, None)) or not find_zig():
        return None
    flags = (*options.flags, "-fno-inline", "-fno-unroll-loops", "-w")
    try:
        ir, _, options, _ = compile_source(source, replace(options, level="-O1", flags=flags))
        if " linkonce_odr " in ir:  # LLVM infers nothing of a body that a linker may replace
            ir = clang.optimised(options, re.sub(r"(?m)^define linkonce_odr ", "define ", ir))
    except diagnostics.CompileError:  # an intrinsic that the -m options leave out
        changing = None
    else:
        changing = set(_calls_that_write(Entities(Source(ir))))
    if not (lines := sorted(set(_lines(source.text, changing)))):
        return None
    return (
        f"On line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}, two arguments of one call "
        "may have side effects. They run from left to right here, and with gcc for x86 from right "
        "to left. To fix the order, put each in a variable first."
    )


def _lines(text: str, changing: Container[Place] | None) -> Iterator[int]:
    """Of the calls with one of those places in two arguments. None stands for every call."""
    text = text.encode(errors="replace").decode("latin-1")  # a column counts bytes
    code = re.sub(COMMENT_OR_STRING, lambda found: re.sub(r".", " ", found[0]), text)
    opened: list[_Bracket] = []
    line, counted = 1, 0
    for token in _TOKEN.finditer(code):
        line, counted = line + code.count("\n", counted, token.start()), token.start()
        name, sign = token["name"] or "", token[0][-1]
        is_call = bool(name) and not _NOT_CALLED.fullmatch(name)
        is_marked = not (_ONLY_LOOKS.fullmatch(name) or diagnostics.is_intrinsic(name)) and (
            changing is None or (line, counted - code.rfind("\n", 0, counted)) in changing
        )
        for outer in opened if is_call and is_marked else ():
            outer.marked.add(outer.argument)
        if sign in "([{":
            opened.append(_Bracket(is_call, line))
        elif opened and sign == ",":
            opened[-1].argument += 1
        elif opened and (closed := opened.pop()).is_call and len(closed.marked) > 1:
            yield closed.line


def _calls_that_write(entities: Entities) -> Iterator[Place]:
    """The optimiser has worked out what memory each function touches."""
    debug, groups = DebugInfo(entities), entities.by_kind["group"]
    heads = re.findall(r'(?m)^de(?:fine|clare) [^@]*(@[\w$.]+|@"[^"]*")(.*)', entities.source.text)
    harmless = set()
    for name, rest in heads:
        attributes = " ".join(groups[each].text for each in re.findall(r" #(\d+)", rest))
        effects = memory[1] if (memory := re.search(r"\bmemory\((.*?)\)", attributes)) else "write"
        pointers = re.findall(r"\bptr [^,]*", rest)
        if all(re.search(r"sret\(|byval\(|read(only|none)", each) for each in pointers):
            effects = re.sub(r"argmem: \w+", "", effects)  # a struct is returned by writing to it
        if name.startswith("@llvm.") or not _WRITES.search(effects):
            harmless.add(unquoted(name))
    for call in _CALL.finditer(entities.source.text):
        if unquoted(call[1] or "") not in harmless and (at := debug.place(debug.attached(call[0]))):
            yield at

"""Finds a pair in Alive2's notation: `@src` and `@tgt`, or two functions with `=>` between."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from vectutor.ir.program import Program
from vectutor.read import llvm
from vectutor.read.llvm.alive2_ir import translate
from vectutor.read.module import Module
from vectutor.read.source import Source
from vectutor.support.errors import VectutorError
from vectutor.support.site import Site

_CODE = re.compile(r'(?:[^;"]|"[^"]*"?)*+')  # what is left of a line without its comment
_DEFINE = re.compile(r'^define\b[^@\n]*@"?([^"(\s]+)', re.MULTILINE)
_QUOTED_IN_C = re.compile(
    r'^[ \t]*;[^\n]*|(?<!\S)/\*.*?(\*/|\Z)|\bR"(\w*)\(.*?(\)\2"|\Z)', re.S | re.M
)
_FENCE = re.compile(r"(```|~~~)")
_RULE = re.compile(r"-{4,}$|Name: ")
_REPORT = re.compile(r"Transformation |(ERROR|WARNING): |\*{4}|-{4}")
# What is written on one line, and may serve both sides of the arrow.
_SHARED = re.compile(r"([@!]\S+|attributes #\d+|target \w+|%\S+(?=\s*=\s*type\b))\s*=")


@dataclass(frozen=True)
class _RewrittenSource(Source):
    """LLVM IR whose errors and steps show the lines that were pasted."""

    pasted: Source = Source("")  # noqa: RUF009

    def site(self, line: int, column: int = 0) -> Site:
        ours, theirs = super().site(line).text, self.pasted.site(line).text
        start = theirs.find(ours)  # a line that was rewritten has other columns
        return self.pasted.site(line, column + start if column and start >= 0 else 0)


def read_pair(source: Source, /, **inputs: Any) -> tuple[Program, Program] | None:
    """The Programs `src` and `tgt`, or None if the text is no pair. `inputs` are for `src`."""
    module = read_module(source)
    if module is None:
        return None
    first, *others = _suffixes(list(module.functions)) or [""]
    if others:
        raise VectutorError(
            f"There are {len(others) + 1} pairs in {source.name}, such as @src{first} and "
            f"@src{others[0]} with their targets. Give one at a time."
        )
    src, tgt = module.program(f"src{first}", **inputs), module.program(f"tgt{first}")
    src.name, tgt.name = "src", "tgt"
    return src, tgt


def read_module(source: Source) -> Module | None:
    """The functions of a pair, or None. Those around an arrow are named `src` and `tgt`."""
    if "define" not in source.text or _is_c(source.text):
        return None
    lines = [_CODE.findall(line)[0].strip() for line in source.lines]
    names = _DEFINE.findall("\n".join(lines))
    arrows = [i for i, line in enumerate(lines) if line == "=>"]
    if not (names and arrows) and not _suffixes(names):
        return None
    if len(arrows) > 1:
        message = f"There are {len(arrows)} pairs here, each with its =>. Give one at a time."
        raise source.error(message, arrows[1] + 1)
    lines = _without_prose(lines)
    if not arrows:
        starts = [i for i, line in enumerate(lines) if _DEFINE.match(line)] or [0]
        lines = _between_rule_and_report(lines, starts[0], starts[-1])
        return Module(source, _functions(source, lines))
    (arrow,) = arrows
    lines = _between_rule_and_report(lines, arrow, arrow)
    for number, line in enumerate(lines, 1):
        if line.startswith("Pre: "):
            raise source.error("A precondition (Pre:) is not supported: use assume.", number)
    sides = {"src": range(arrow), "tgt": range(arrow + 1, len(lines))}
    return Module(source, {name: _side(source, lines, name, own) for name, own in sides.items()})


def _is_c(text: str) -> bool:
    """Whether the only IR is in C's comments and raw strings."""
    return not re.search(r"(?m)^[ \t]*define\b", _QUOTED_IN_C.sub("", text))


def _suffixes(names: list[str]) -> list[str]:
    """Alive2 also pairs @src1 with @tgt1, and @src_wide with @tgt_wide."""
    sources = [name[3:] for name in dict.fromkeys(names) if re.fullmatch(r"src([\d_].*)?", name)]
    return [suffix for suffix in sources if f"tgt{suffix}" in names]


def _without_prose(lines: list[str]) -> list[str]:
    """Blank Markdown's fences, and if they hold all the functions, what is outside them."""
    inside, fenced = False, []
    for line in lines:
        inside ^= bool(_FENCE.match(line))
        fenced.append(line if inside else "")
    is_whole = _DEFINE.findall("\n".join(fenced)) == _DEFINE.findall("\n".join(lines))
    return ["" if _FENCE.match(line) else line for line in (fenced if is_whole else lines)]


def _between_rule_and_report(lines: list[str], first: int, last: int) -> list[str]:
    """Blank what Alive2 prints before the line `first` and after `last`, which are in the pair."""
    start = max((i + 1 for i in range(first) if _RULE.match(lines[i])), default=0)
    end = next((i for i in range(last, len(lines)) if _REPORT.match(lines[i])), len(lines))
    return [line if start <= i < end else "" for i, line in enumerate(lines)]


def _functions(source: Source, lines: list[str]) -> dict[str, Callable[[], Program]]:
    text = "\n".join(translate(lines, source))
    module = llvm.read_module(_RewrittenSource(text, source.name, source))

    def read(name: str) -> Program:
        program = module.functions[name]()
        program.source = source.text  # for the listing beside the steps
        return program

    return {name: partial(read, name) for name in module.functions}


def _side(source: Source, lines: list[str], name: str, own: range) -> Callable[[], Program]:
    """One side of the arrow, with whatever globals, types and attributes only the other defines."""
    keys = [(match := _SHARED.match(line)) and match[1] for line in lines]
    borrowed = set(keys) - {keys[i] for i in own} - {None}
    kept = [line if i in own or keys[i] in borrowed else "" for i, line in enumerate(lines)]
    functions = _functions(source, kept)
    if name not in functions and len(functions) != 1:
        where, arrow = ("before", own.stop + 1) if name == "src" else ("after", own.start)
        raise source.error(
            f"There are {len(functions)} functions {where} this =>. Give one, or name one @{name}.",
            arrow,
        )
    return functions.get(name) or next(iter(functions.values()))

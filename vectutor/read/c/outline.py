"""What a look at the text shows, where clang has failed or has dropped something.

`code` has no comments or strings, and has the lines of the source.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

_BRACKETED = r"\((?:[^(){};]|\([^(){};]*\))*\)"
_FUNCTION = re.compile(
    r"\b(?!(?:if|for|while|switch|catch|constexpr|__attribute__)\b)([A-Za-z_]\w*)\s*"
    rf"(?={_BRACKETED}[\w\s]{{0,40}}\{{)"
)
_TYPE = re.compile(r"(?:\btypedef\s[^;{}]{1,200}?|\}\s*)\b(\w+)\s*(?:__attribute__[^;]*)?;")
_DIRECTIVE = re.compile(r"(?m)^[ \t]*#[ \t]*(\w+)((?:\\\n|.)*)")


class IfBranch(NamedTuple):
    """The lines after one #if, #elif or #else."""

    directive: str
    condition: str  # for #else, that of the branch before
    lines: range  # from the directive's own


def functions(code: str) -> dict[int, str]:
    """The name of each function that has a body, by its line."""
    return _by_line(_FUNCTION, code)


def types(code: str) -> dict[int, str]:
    return _by_line(_TYPE, code)


def macros(code: str) -> set[str]:
    return set(re.findall(r"#[ \t]*define[ \t]+(\w+)", code))


def _by_line(pattern: re.Pattern[str], code: str) -> dict[int, str]:
    code = _DIRECTIVE.sub(lambda found: "\n" * found[0].count("\n"), code)
    names, line, counted = dict[int, str](), 1, 0
    for found in pattern.finditer(code):
        line, counted = line + code.count("\n", counted, found.start(1)), found.start(1)
        names.setdefault(line, found[1])
    return names


@lru_cache(maxsize=1)
def branches(code: str) -> list[IfBranch]:
    """In the order of the text, so an outer one comes before those in it."""
    opened: list[IfBranch] = []
    closed, line, counted = [], 1, 0
    for found in _DIRECTIVE.finditer(code):
        line, counted = line + code.count("\n", counted, found.start()), found.start()
        directive, condition = found[1], " ".join(found[2].replace("\\\n", " ").split())
        if directive.startswith(("el", "endif")) and opened:
            before = opened.pop()
            closed.append(before._replace(lines=range(before.lines.start, line)))
            condition = before.condition if directive == "else" else condition
        if directive.startswith(("if", "el")):
            opened.append(IfBranch(directive, condition, range(line, line)))
    return sorted(closed, key=lambda branch: branch.lines.start)


def around(code: str, line: int) -> list[IfBranch]:
    return [branch for branch in branches(code) if line in branch.lines]

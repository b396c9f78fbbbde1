"""Which exercise a cell with points is the mark for."""

import re
from typing import NamedTuple

from vectutor.classroom.answers import answered_in

_CHECK = r"""(?:\w+\.)?exercises\[["']([\w-]+)["']\]\.check\(\w+\)"""
_ASSERTION = re.compile(rf"assert (?:\w+|{_CHECK})(?:\.passed)?(?:, .*)?")
_HARMLESS = re.compile(rf"|#.*|import .*|from .*|\w+ = {_CHECK}")


class MarkedExercise(NamedTuple):
    name: str
    asks_more: bool = False  # a test cell has tests of its own too, which only the kernel can run


def marked_exercise(source: str, is_solution: bool) -> MarkedExercise | None:
    """That of an answer's cell, or of a test cell which asserts that a function passes it."""
    if is_solution:
        return next(map(MarkedExercise, answered_in(source)), None)
    lines, names = [line.rstrip() for line in source.splitlines()], set(re.findall(_CHECK, source))
    if len(names) != 1 or not any(map(_ASSERTION.fullmatch, lines)):
        return None
    rest = [line for line in lines if not _HARMLESS.fullmatch(line)]
    return MarkedExercise(names.pop(), asks_more=len(rest) > 1)

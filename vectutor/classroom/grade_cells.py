"""Which exercises a cell with points is the mark for."""

import re

from vectutor.classroom.answers import QUOTED_NAME, answered_in

_EXERCISE = rf"(?:\w+\.)?exercises\[\s*{QUOTED_NAME}\s*\]"
_CHECK = rf"{_EXERCISE}\.check\(\w+\)"
_PLAIN_LINE = re.compile(
    rf"|#.*|import .*|from .*|_?result = {_CHECK}|assert (_?result|{_CHECK})(\.passed)?(, .*)?"
)


def marked_exercises(source: str, is_solution: bool) -> list[str]:
    """That of an answer's cell, or those that a test cell checks a function against."""
    if is_solution:
        return answered_in(source)[:1]
    wants_a_failure = re.search(r"assert not \S*(\.passed|\.check\()", source)
    if ".check(" not in source or wants_a_failure:
        return []
    return list(dict.fromkeys(re.findall(_EXERCISE, source)))


def has_tests_of_its_own(source: str) -> bool:
    """Whether a test cell does more than assert that its check passes."""
    return not all(_PLAIN_LINE.fullmatch(line.rstrip()) for line in source.splitlines())

"""Which exercises are done. The notebooks are the record, so it goes wherever they go."""

import json
import re
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

from vectutor.support.words import plural

from .status import MARKS, RANKS, badge

_RESULT = re.compile(r"([\w-]+): (passed|failed|not attempted)\. ")


def saved_results(folder: Path) -> dict[str, str]:
    """The best result that each exercise has in the outputs of the notebooks in `folder`."""
    found = [match for path in folder.glob("*.ipynb") for match in _results_in(path)]
    return dict(sorted(found, key=lambda pair: RANKS.index(pair[1])))


def _results_in(path: Path) -> list[tuple[str, str]]:
    try:
        cells = json.loads(path.read_text(encoding="utf-8-sig"))["cells"]
        return [found for cell in cells for found in shown_results(cell)]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return []  # a damaged or half-saved notebook has no results, and spoils no other's


def shown_results(cell: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The name and the status of each result among a cell's outputs."""
    shown = [output.get("data", {}) for output in cell.get("outputs", [])]
    matches = [_RESULT.match("".join(data.get("text/plain", ""))) for data in shown]
    return [(match[1], match[2]) for match in matches if match]


class Progress:
    """`lessons` has, for each lesson, the status of each of its exercises."""

    def __init__(self, homes: Mapping[str, str], statuses: Mapping[str, str]) -> None:
        """`homes` has the lesson of each exercise to show."""
        self.lessons: dict[str, dict[str, str]] = {}
        for name, lesson in homes.items():
            self.lessons.setdefault(lesson, {})[name] = statuses.get(name, "not attempted")

    @property
    def passed(self) -> list[str]:
        every = [pair for lesson in self.lessons.values() for pair in lesson.items()]
        return [name for name, status in every if status == "passed"]

    def _heading(self) -> str:
        total = sum(map(len, self.lessons.values()))
        return f"{len(self.passed)} of {plural(total, 'exercise')} passed"

    def __repr__(self) -> str:
        lines = [
            f"{lesson}: " + ", ".join(f"{MARKS[status]} {name}" for name, status in own.items())
            for lesson, own in self.lessons.items()
        ]
        return "\n".join([self._heading(), *lines])

    def _repr_html_(self) -> str:
        rows = [
            f'<p style="line-height:2"><b>{escape(lesson)}</b><br>'
            f"{' '.join(badge(status, name) for name, status in own.items())}</p>"
            for lesson, own in self.lessons.items()
        ]
        return f"<p>{self._heading()}.</p>{''.join(rows)}"

    def _ipython_display_(self) -> None:
        """nbgrader would try to read a cell's value as its score."""
        from IPython.display import display

        display({"text/plain": repr(self), "text/html": self._repr_html_()}, raw=True)

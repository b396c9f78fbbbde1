"""What the marker found in one notebook. It is kept in the metadata of the autograded copy."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbgrader.coursedir import CourseDirectory

from vectutor.classroom.converters import folder_of
from vectutor.course.status import Status

KEY = "vectutor"


@dataclass
class Mark:
    grade_id: str
    exercise: str
    status: Status
    reason: str
    count: int | None = None
    par: int | None = None  # None for a prediction
    code: str = ""  # the cell that gave the answer
    picture: dict[str, Any] | None = None  # of a counterexample: its png, width and alt
    behaviour: str = ""  # equal for answers that go wrong in the same way
    query: str = ""  # why the lecturer should look at it
    set_as: str = ""  # the name in the assignment, which has braces if each student has their own


@dataclass
class Record:
    digest: str  # of the folder that was handed in; empty, to have it marked again
    problem: str = ""  # why the notebook could not be marked at all
    notes: list[str] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    @property
    def remarks(self) -> list[str]:
        """All that the lecturer should be told."""
        queries = [f"{mark.exercise}: {mark.query}" for mark in self.marks if mark.query]
        problems = [f"Not marked. {self.problem}"] if self.problem else []
        return [*problems, *self.notes, *queries]

    @staticmethod
    def of(metadata: dict[str, Any]) -> Record:
        """It is empty for a notebook that something else graded."""
        try:
            marks = [Mark(**mark) for mark in metadata[KEY]["marks"]]
            return Record(**{**metadata[KEY], "marks": marks})
        except (KeyError, TypeError):
            return Record("")


def records_of(
    course: CourseDirectory, assignment: str, student: str, notebooks: Iterable[str]
) -> list[Record | None]:
    """None for a notebook that has not been marked."""
    folder = folder_of(course, "autograded", assignment, student)
    return [_read(folder / f"{name}.ipynb") for name in notebooks]


def _read(path: Path) -> Record | None:
    try:
        return Record.of(json.loads(path.read_bytes())["metadata"])
    except (OSError, ValueError):
        return None

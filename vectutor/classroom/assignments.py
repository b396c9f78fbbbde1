"""Laying the solved lessons out as an nbgrader course, with one assignment a lesson."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from vectutor.classroom.answers import has_answer
from vectutor.classroom.handout import SOLUTIONS

_EXERCISE = re.compile(r'^@vt\.exercise\("([\w-]+)"\)\ndef (\w+)', re.M)

_TEST = """\
# One mark for {name}. Marking restores this cell, so there is no need to edit it.
import vectutor as vt

_result = vt.exercises["{name}"].check({function})
assert _result.passed, _result"""

_CONFIG = """\
from vectutor.classroom.marking import configure

c = get_config()
configure(c)

c.CourseDirectory.course_id = "vectutor"
c.Execute.timeout = 60  # seconds that a student's cell may run
"""


def course_files() -> dict[Path, bytes]:
    """nbgrader's configuration and source notebooks, by their paths in the course's folder."""
    files = {Path("nbgrader_config.py"): _CONFIG.encode()}
    for path in sorted(SOLUTIONS.glob("*.ipynb")):
        lesson = nbformat.read(path, as_version=4)
        if any(exercise_in(cell) for cell in lesson.cells):
            lesson.cells = [marked for cell in lesson.cells for marked in _with_test(cell)]
            files[Path("source", path.stem, path.name)] = nbformat.writes(lesson).encode()
    return files


def exercise_in(cell: NotebookNode) -> tuple[str, str] | None:
    """The names of the exercise and of the function, if the student is to answer in `cell`."""
    found = _EXERCISE.search(cell.source)
    return (found[1], found[2]) if found and has_answer(cell) else None


def _with_test(cell: NotebookNode) -> list[NotebookNode]:
    exercise = exercise_in(cell)
    if exercise is None:
        return [cell]
    name, function = exercise
    test = nbformat.v4.new_code_cell(_TEST.format(name=name, function=function), id=f"test-{name}")
    common = {"schema_version": 3, "task": False}
    cell.metadata.nbgrader = dict(common, grade_id=name, solution=True, grade=False, locked=False)
    test.metadata.nbgrader = dict(
        common, grade_id=test.id, solution=False, grade=True, locked=True, points=1
    )
    return [cell, test]

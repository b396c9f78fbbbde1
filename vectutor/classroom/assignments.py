"""The source notebooks of an nbgrader course: one for each lesson, or for a lecturer's own file."""

import ast
import inspect
import keyword
import re
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from vectutor.classroom.answers import answered_in, has_answer
from vectutor.classroom.handout import SOLUTIONS
from vectutor.course.cards import body_of
from vectutor.course.exercise import Exercise
from vectutor.course.registry import exercises
from vectutor.support.errors import VectutorError
from vectutor.support.words import listed

_CONFIG = """\
from vectutor.classroom.marking import configure

c = get_config()
configure(c)

c.CourseDirectory.course_id = "vectutor"
c.Execute.timeout = 60  # seconds that a student's cell may run
"""

IMPORTS = "import numpy as np\n\nimport vectutor as vt\nfrom vectutor import neon, vector, x86\n"
_IMPORTED = {"np", "vt", "neon", "vector", "x86"}
_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
_INTRODUCTION = """\
# {title}

Run the cells in order, and put each answer in place of the dots. If you answer an exercise
more than once, the answer furthest down is marked."""


def course_files() -> dict[Path, bytes]:
    """nbgrader's configuration and source notebooks, by their paths in the course's folder."""
    files = {Path("nbgrader_config.py"): _CONFIG.encode()}
    predictions = {name for name, each in exercises.items() if each.kind == "predict"}
    for path in sorted(SOLUTIONS.glob("*.ipynb")):
        lesson = nbformat.read(path, as_version=4)
        answers = [(cell, name) for cell in lesson.cells if (name := exercise_in(cell))]
        for cell, name in answers:
            _give_marks(cell, name, name in predictions)
        if answers:
            [last] = [cell for cell in lesson.cells if "exercises.progress(" in cell.source]
            _have_validated(last, path.stem)
            files[Path("source", path.stem, path.name)] = nbformat.writes(lesson).encode()
    return files


def exercise_in(cell: NotebookNode) -> str | None:
    """The name of the exercise, if the student is to answer one in `cell`."""
    return next(iter(answered_in(cell.source)), None) if has_answer(cell) else None


def notebook_for(title: str, modules: Mapping[str, Iterable[Exercise]]) -> bytes:
    """A source notebook that imports these modules, and sets each of their exercises."""
    for name in modules:
        if not all(map(_is_name, name.split("."))):
            raise VectutorError(f"A notebook cannot import {name}.py. Use letters, digits and _.")
    imports = IMPORTS + "".join(f"\nimport {name}" for name in modules)
    cells = [new_markdown_cell(_INTRODUCTION.format(title=title)), new_code_cell(imports)]
    for exercise in (each for own in modules.values() for each in own):
        cells.append(new_code_cell(f'vt.exercises["{exercise.name}"]'))
        cells.append(new_code_cell(_answer(exercise, taken={*_IMPORTED, *modules})))
        _give_marks(cells[-1], exercise.name, exercise.kind == "predict")
    for lesson in dict.fromkeys(each.lesson for own in modules.values() for each in own):
        cells.append(new_code_cell(f'vt.exercises.progress("{lesson}")'))
        _have_validated(cells[-1], lesson)
    return str(
        nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": _KERNEL}))
    ).encode()


def _answer(exercise: Exercise, taken: set[str]) -> str:
    function = exercise.name.replace("-", "_")
    function = function if _is_name(function) and function not in taken else "answer"
    parameters = "op" if exercise.kind == "rule" else ", ".join(exercise.goals[0].examples)
    lines = ["..."]
    if stub := exercise.stub:
        uses = inspect.getclosurevars(stub)
        if stub.__name__ == "<lambda>":
            raise VectutorError(
                f"Students are shown the stub of {exercise.name}, so use def for it."
            )
        # Those globals can include any that is named like an attribute.
        names = {x.id for x in ast.walk(ast.parse(body_of(stub))) if isinstance(x, ast.Name)}
        if unknown := sorted({*uses.globals, *uses.nonlocals} & names - _IMPORTED):
            raise VectutorError(
                f"The stub of {exercise.name} uses {listed(unknown)}, which students do not get. "
                f"It may use {listed(sorted(_IMPORTED))}, and what it defines itself."
            )
        parameters = ", ".join(inspect.signature(stub).parameters)
        lines = [f"# stub: {line}".rstrip() for line in body_of(stub).splitlines()] + lines
    body = textwrap.indent("\n".join(["### BEGIN SOLUTION", *lines, "### END SOLUTION"]), "    ")
    return f'@vt.exercise("{exercise.name}")\ndef {function}({parameters}):\n{body}'


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def _give_marks(cell: NotebookNode, name: str, is_prediction: bool) -> None:
    """The answer's own cell carries the mark, so there is no test cell to stop at or to edit."""
    points = 0 if is_prediction else 1  # a wrong guess costs nothing
    _grade(cell, re.sub("[{}]", "", name), points, is_solution=True)


def _have_validated(progress: NotebookNode, lesson: str) -> None:
    """nbgrader's Validate heeds only test cells, and would call any edited answer a success."""
    _grade(progress, f"progress-{lesson}", 0, is_solution=False)


def _grade(cell: NotebookNode, name: str, points: int, is_solution: bool) -> None:
    roles = {"grade": True, "solution": is_solution, "locked": not is_solution, "task": False}
    cell.metadata.nbgrader = {"schema_version": 3, "grade_id": name, "points": points, **roles}

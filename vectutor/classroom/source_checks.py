"""Refuses source notebooks whose exercises would be worth nothing, or be given away."""

import ast
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from nbformat import NotebookNode
from nbgrader import utils

from vectutor.classroom import answers
from vectutor.classroom.assignments import IMPORTS
from vectutor.classroom.exercise_files import DECLARATION
from vectutor.classroom.grade_cells import marked_exercises
from vectutor.classroom.secrecy import Secrets
from vectutor.course.exercise import Exercise
from vectutor.course.puzzles.names import OPENING, for_student, parsed
from vectutor.course.registry import exercises
from vectutor.course.tracing import Function
from vectutor.support.errors import VectutorError, did_you_mean

_ANSWER_TO_A_PUZZLE = re.compile(
    rf"""^[ \t]*@(\w+\.)?exercise\(\s*(\w+\.name\b|f["']{OPENING})""", re.M
)


def require_marks(secrets: Secrets) -> None:
    """Each exercise of the lecturer's that is answered has points, and the marker knows it."""
    cells = [(path, cell) for path, cell in secrets.cells if cell.cell_type == "code"]
    marked = {name: path for path, cell in cells for name in _marked_by(path, cell)}
    known = [*exercises, *secrets.files.exercises]
    for name, path in marked.items():
        if name not in known and not _is_a_puzzle(path, name):
            raise VectutorError(
                f"{path} has points for {name}, which no .py file beside it declares."
                f"{did_you_mean(name, known)}"
            )
    for path, cell in cells:
        for name in answers.answered_in(cell.source):
            if exercise := secrets.files.exercises.get(name):
                _require_an_open_question(path, cell, exercise, has_points=name in marked)


def _is_a_puzzle(path: Path, written: str) -> bool:
    try:
        return parsed(for_student(written, "anyone")) is not None
    except VectutorError as error:
        raise VectutorError(f"{path} has points for {written}. {error}") from None


def _require_an_open_question(
    path: Path, cell: NotebookNode, exercise: Exercise, has_points: bool
) -> None:
    name = exercise.name
    if not has_points:
        raise VectutorError(
            f"No cell of {path} has points for {name}. In the Create Assignment panel, make its "
            'cell a "Manually graded answer": it is marked automatically. For no marks, give it 0 '
            "points."
        )
    if exercise.secret and not utils.is_solution(cell):
        raise VectutorError(
            f"{path} answers {name} in a cell that students would get. Delete it, or tag it "
            f'"{answers.SOLUTION}".'
        )
    stub = _function_in(answers.without_answers(cell.source)) if answers.has_answer(cell) else None
    if stub and exercise.result_of(stub, exercise.solution).passed:
        raise VectutorError(
            f"In {path}, the code that students start from passes {name} as it is. Its "
            "`# stub:` lines have to be the exercise's stub."
        )


def _function_in(source: str) -> Function | None:
    """The cell's decorated function, with the usual imports and nothing else of the notebook."""
    scope: dict[str, Any] = {}
    with suppress(Exception):  # then it needs more, and cannot be tried
        tree = ast.parse(IMPORTS + source)
        [found] = [x for x in tree.body if isinstance(x, ast.FunctionDef) and x.decorator_list]
        found.decorator_list = []
        tree.body = [*(x for x in tree.body if isinstance(x, ast.Import | ast.ImportFrom)), found]
        exec(compile(tree, "<stub>", "exec"), scope)
        return cast(Function, scope[found.name])
    return None


def _marked_by(path: Path, cell: NotebookNode) -> list[str]:
    shown, named = answers.without_answers(cell.source), answers.answered_in(cell.source)
    if DECLARATION.search(shown) and "secret=False" not in shown:
        raise VectutorError(
            f"A cell of {path} declares an exercise, which would hand its reference out. "
            "Move it to a .py file beside the notebook."
        )
    if not utils.is_grade(cell):
        return []
    if not named and _ANSWER_TO_A_PUZZLE.search(shown):
        raise VectutorError(
            f"A cell of {path} has points for a puzzle whose name the marker cannot read. Write it "
            'out, with at most one variable, at its end: @vt.exercise(f"secret-neon-3-{student}").'
        )
    is_well_formed = answers.has_answer(cell) and answers.answered_in(shown) == named[:1]
    if utils.is_solution(cell) and named and not is_well_formed:
        raise VectutorError(
            f"In {path}, the cell for {named[0]} needs one @vt.exercise and its def, with "
            "### BEGIN SOLUTION and ### END SOLUTION round the body."
        )
    return marked_exercises(shown, utils.is_solution(cell))

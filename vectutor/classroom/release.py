"""`nbgrader generate_assignment`: what students get, with no solution in it."""

import ast
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions

from vectutor.classroom import answers
from vectutor.classroom.assignments import IMPORTS, notebook_for
from vectutor.classroom.converters import Resources, explaining, folder_of, matching
from vectutor.classroom.exercise_files import DECLARATION, ExerciseFiles
from vectutor.classroom.grade_cells import marked_exercises
from vectutor.classroom.secrecy import Secrets
from vectutor.course.exercise import Exercise, Function
from vectutor.course.registry import exercises
from vectutor.support.errors import VectutorError, did_you_mean
from vectutor.support.files import write_new


class Release(GenerateAssignment):
    def init_notebooks(self) -> None:
        """Whatever can be refused is, before any file is released."""
        pattern = self._format_source("(.*)", ".", escape=True)
        folders = matching(self._format_source(self.coursedir.assignment_id, "."))
        names = [re.findall(pattern, folder)[0] for folder in folders]
        with explaining(self):
            self._secrets = {name: self._checked(name) for name in names}
        super().init_notebooks()

    def _checked(self, assignment: str) -> Secrets:
        folder = folder_of(self.coursedir, "source", assignment)
        files = ExerciseFiles(folder)
        if files.exercises and not any(folder.glob("*.ipynb")):
            path = folder / f"{assignment}.ipynb"
            write_new(path, notebook_for(assignment, files.by_module))
            self.log.info("Wrote %s, which you may edit", path)
        secrets = Secrets(files, self)
        _require_marks(secrets)
        secrets.require_kept()
        for exercise in files.exercises.values():
            if not secrets.is_set(exercise):
                self.log.warning("No notebook in %s sets the exercise %s", folder, exercise.name)
        return secrets

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        secrets = self._secrets[assignment_id]
        with secrets.kept_from(folder_of(self.coursedir, "release", assignment_id)):
            super().init_assignment(assignment_id, student_id)
        if secrets.withheld:
            self.log.info(
                "The release has none of the code in %s", ", ".join(map(str, secrets.withheld))
            )


def _require_marks(secrets: Secrets) -> None:
    """Each exercise of the lecturer's that is answered has points, and the marker knows it."""
    cells = [(path, cell) for path, cell in secrets.cells if cell.cell_type == "code"]
    marked = {name: path for path, cell in cells for name in _marked_by(path, cell)}
    known = [*exercises, *secrets.files.exercises]
    for name, path in marked.items():
        if name not in known:
            raise VectutorError(
                f"{path} has points for {name}, which no .py file beside it declares."
                f"{did_you_mean(name, known)}"
            )
    for path, cell in cells:
        for name in answers.answered_in(cell.source):
            if exercise := secrets.files.exercises.get(name):
                _require_an_open_question(path, cell, exercise, has_points=name in marked)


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
    is_well_formed = answers.has_answer(cell) and answers.answered_in(shown) == named[:1]
    if utils.is_solution(cell) and named and not is_well_formed:
        raise VectutorError(
            f"In {path}, the cell for {named[0]} needs one @vt.exercise and its def, with "
            "### BEGIN SOLUTION and ### END SOLUTION round the body."
        )
    return marked_exercises(shown, utils.is_solution(cell))


class ClearAnswers(ClearSolutions):
    """Leaves the same stubs as the student copies have, where nbgrader has one for all."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        nb.cells = answers.for_students(nb.cells)
        for cell in nb.cells:
            # JupyterLab's Run All then goes on past a test that fails.
            if utils.is_grade(cell) and not utils.is_solution(cell) and cell.cell_type == "code":
                cell.metadata.tags = sorted({*answers.tags(cell), "raises-exception"})
        nb, resources = super().preprocess(nb, resources)
        return nb, resources

    def _replace_solution_region(self, cell: NotebookNode, language: str) -> bool:
        is_ours = answers.answered_in(cell.source) or answers.has_stub(cell.source)
        if cell.cell_type == "code" and is_ours and answers.has_answer(cell):
            cell.source = answers.without_answers(cell.source)
            return True
        return bool(super()._replace_solution_region(cell, language))

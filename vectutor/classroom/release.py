"""`nbgrader generate_assignment`: what students get, with no solution in it."""

import re

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions

from vectutor.classroom import answers
from vectutor.classroom.assignments import notebook_for
from vectutor.classroom.converters import Resources, explaining, folder_of, matching
from vectutor.classroom.exercise_files import ExerciseFiles
from vectutor.classroom.secrecy import Secrets
from vectutor.classroom.source_checks import require_marks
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
        require_marks(secrets)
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

"""`nbgrader generate_assignment`: what students get, with no solution in it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions

from vectutor.classroom import answers
from vectutor.classroom.assignments import notebook_for
from vectutor.classroom.converters import Resources, explaining, folder_of, put
from vectutor.classroom.exercise_files import DECLARATION, ExerciseFiles
from vectutor.classroom.grade_cells import marked_exercise
from vectutor.course.registry import exercises
from vectutor.support.errors import VectutorError, did_you_mean
from vectutor.support.files import write_new


class Release(GenerateAssignment):
    def init_notebooks(self) -> None:
        """Whatever can be refused is, before any file is released."""
        self._handouts: dict[str, Handout] = {}
        with explaining(self):
            for folder in self._source_folders():
                files = ExerciseFiles(folder)
                if files.exercises and not any(folder.glob("*.ipynb")):
                    path = folder / f"{folder.name}.ipynb"
                    write_new(path, notebook_for(folder.name, files.by_module))
                    self.log.info("Wrote %s, which you may edit", path)
                self._handouts[folder.name] = handout = Handout(files)
                handout.check()
                for name in sorted(set(files.exercises) - handout.names):
                    self.log.warning("No notebook in %s sets the exercise %s", folder, name)
        super().init_notebooks()

    def _source_folders(self) -> list[Path]:
        pattern = folder_of(self.coursedir, "source", self.coursedir.assignment_id)
        found = Path(self.coursedir.root).glob(str(pattern.relative_to(self.coursedir.root)))
        return sorted(path for path in found if path.is_dir())

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        handout = self._handouts[assignment_id]
        with handout.standing_in(folder_of(self.coursedir, "release", assignment_id)):
            super().init_assignment(assignment_id, student_id)


class Handout:
    """Which of an assignment's other files students do not get, and what they get instead."""

    def __init__(self, files: ExerciseFiles) -> None:
        self.files = files
        self._cells = [
            (path, cell)
            for path in sorted(files.folder.glob("*.ipynb"))
            for cell in answers.for_students(_read(path).cells)
            if cell.cell_type == "code"
        ]
        self._code = "\n".join(cell.source for _, cell in self._cells)
        self.names = set(re.findall(r"""["']([\w-]+)(?=["'])""", self._code))
        self.withheld = files.withheld(self._code)

    @cached_property
    def sealed(self) -> dict[Path, bytes]:
        return self.files.sealed(self.names)

    @contextmanager
    def standing_in(self, folder: Path, release: Path | None = None) -> Iterator[None]:
        """nbgrader copies the source files to `folder` meanwhile, and we take some back.

        If there is a `release`, then students have that, whichever version of vectutor made it.
        """
        names = [path.relative_to(self.files.folder) for path in self.withheld]
        try:
            yield
        finally:
            for name in names:
                (folder / name).unlink(missing_ok=True)
        if release and release.is_dir():
            given = {x: (release / x).read_bytes() for x in names if (release / x).is_file()}
        else:
            given = self.sealed
        for name, content in given.items():
            put(folder / name, content)

    def check(self) -> None:
        marked = {self._exercise_marked_by(path, cell) for path, cell in self._cells}
        for name in answers.answered_in(self._code):
            if name in self.files.exercises and name not in marked:
                raise VectutorError(
                    f"No cell in {self.files.folder} has points for {name}. In the Create "
                    'Assignment panel, make its cell a "Manually graded answer": it is marked '
                    "automatically. For no marks, give it 0 points."
                )
        for module in self.files.secret_modules().values():
            name = re.escape(module)
            if used := re.search(rf"\b{name}\.(?!py\b)\w+|\bfrom {name} import .*", self._code):
                raise VectutorError(
                    f"A notebook has `{used[0]}`, but students get only the exercises of "
                    f"{module}.py. Move what they need to another file."
                )
        _ = self.sealed

    def _exercise_marked_by(self, path: Path, cell: NotebookNode) -> str | None:
        shown = answers.without_answers(cell.source)
        if DECLARATION.search(shown) and "secret=False" not in shown:
            raise VectutorError(
                f"A cell of {path} declares an exercise, which would hand its reference out. "
                "Move it to a .py file beside the notebook."
            )
        if not utils.is_grade(cell):
            return None
        is_solution, named = utils.is_solution(cell), answers.answered_in(cell.source)
        if (
            is_solution
            and named
            and (not answers.has_answer(cell) or answers.answered_in(shown) != named[:1])
        ):
            raise VectutorError(
                f"In {path}, the cell for {named[0]} needs one @vt.exercise and its def, with "
                "### BEGIN SOLUTION and ### END SOLUTION round the body."
            )
        marked = marked_exercise(shown, is_solution)
        known = [*exercises, *self.files.exercises]
        if marked and marked.name not in known:
            raise VectutorError(
                f"{path} has points for {marked.name}, which no .py file beside it declares."
                f"{did_you_mean(marked.name, known)}"
            )
        return marked.name if marked else None


def _read(path: Path) -> NotebookNode:
    try:
        notebook: NotebookNode = nbformat.read(path, as_version=4)
    except (ValueError, nbformat.ValidationError) as error:
        raise VectutorError(f"{path} is not a notebook: {error}") from None
    return notebook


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

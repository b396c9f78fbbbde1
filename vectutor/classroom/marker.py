"""`nbgrader autograde`: each submission is marked, or is listed with the reason why not."""

import glob
import os
import stat
from dataclasses import asdict
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.api import MissingEntry
from nbgrader.converters import Autograde
from nbgrader.preprocessors import Execute
from traitlets import import_item
from traitlets.config import Application

from vectutor.classroom.converters import (
    Resources,
    explaining,
    folder_of,
    gradebook_of,
    matching,
    put,
)
from vectutor.classroom.exercise_files import ExerciseFiles
from vectutor.classroom.record import KEY, Record, records_of
from vectutor.classroom.report import report
from vectutor.classroom.sandbox import Sandbox
from vectutor.classroom.secrecy import Secrets
from vectutor.classroom.submission import Submission, digest, notebook_in
from vectutor.support.errors import VectutorError
from vectutor.support.marking import MARKING


class Marker(Autograde):
    force: bool

    def init_notebooks(self) -> None:
        """Every folder that was handed in, with the notebooks that it should have."""
        course = self.coursedir
        with gradebook_of(self.coursedir) as book:
            chosen = [x for x in book.assignments if fnmatchcase(x.name, course.assignment_id)]
            self._expected = {each.name: [x.name for x in each.notebooks] for each in chosen}
        self.assignments = {
            folder: self._due_in(Path(folder), names)
            for assignment, names in self._expected.items()
            if any(fnmatchcase(name, course.notebook_id) for name in names)
            for folder in matching(self._format_source(assignment, course.student_id))
        }
        if not self.assignments:
            super().init_notebooks()  # which says what is missing
        with explaining(self), utils.setenv(**{MARKING: "1"}):
            sources = {name: folder_of(course, "source", name) for name in self._expected}
            self._secrets = {x: Secrets(ExerciseFiles(path), self) for x, path in sources.items()}
            self._sandbox = Sandbox(parent=self)
            self._sandbox.say_if_absent(is_command=isinstance(self.parent, Application))

    def _due_in(self, folder: Path, names: list[str]) -> list[str]:
        """nbgrader gives 0 to any that is not there under its own name, even if not asked to."""
        paths, wanted = (folder / f"{x}.ipynb" for x in names), self.coursedir.notebook_id
        return [str(path) for path in paths if fnmatchcase(path.stem, wanted) or not path.exists()]

    def convert_notebooks(self) -> None:
        try:
            super().convert_notebooks()
        finally:
            for assignment, names in self._expected.items():
                report(self.coursedir, assignment, names, self.log)

    def init_destination(self, assignment_id: str, student_id: str) -> bool:
        """nbgrader would mark again only what has a later timestamp."""
        self._digest = digest(folder_of(self.coursedir, "submitted", assignment_id, student_id))
        names, is_forced = [Path(each).stem for each in self.notebooks], self.force
        records = records_of(self.coursedir, assignment_id, student_id, names)
        if not is_forced and all(x and x.digest == self._digest for x in records):
            self.log.info("%s, %s: unchanged since it was marked", assignment_id, student_id)
            return False
        self.force = True
        try:
            is_due = bool(super().init_destination(assignment_id, student_id))
        finally:
            self.force = is_forced
        if is_due:
            self._forget(assignment_id, student_id, names)
        return is_due

    def _forget(self, assignment: str, student: str, names: list[str]) -> None:
        """So that no mark outlasts the notebook that it was for, whatever happens next."""
        with gradebook_of(self.coursedir) as book:
            try:
                notebooks = book.find_submission(assignment, student).notebooks
            except MissingEntry:
                return
            for grade in (x for each in notebooks if each.name in names for x in each.grades):
                grade.auto_score, grade.needs_manual_grade = None, True
            book.db.commit()

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        """The student's kernel gets what the student had, and no file that a link leads to."""
        course, submitted = self.coursedir, self._format_source(assignment_id, student_id)
        names = (os.path.join(x, name) for x, _, own in os.walk(submitted) for name in own)  # noqa: PTH118
        odd = [glob.escape(name) for name in names if not stat.S_ISREG(os.lstat(name).st_mode)]
        folder = folder_of(course, "autograded", assignment_id, student_id)
        folder.mkdir(parents=True, exist_ok=True)
        self._problem = ""
        theirs = folder_of(course, "release", assignment_id), Path(submitted)
        ignored, course.ignore = course.ignore, [*course.ignore, *odd]
        try:
            _require_a_time(Path(submitted, "timestamp.txt"))
            with self._secrets[assignment_id].kept_from(folder, theirs):
                super().init_assignment(assignment_id, student_id)
        except (OSError, ValueError) as error:
            self._problem = f"Its files cannot be taken in: {error}"
            utils.rmtree(str(folder))
            with gradebook_of(self.coursedir) as book:
                book.update_or_create_student(student_id)
                book.update_or_create_submission(assignment_id, student_id)
        finally:
            course.ignore = ignored

    def convert_single_notebook(self, notebook_filename: str) -> None:
        resources = self.init_single_notebook_resources(notebook_filename)
        assignment, student = (resources["nbgrader"][key] for key in ("assignment", "student"))
        expected, record = Path(notebook_filename), Record(self._digest)
        folder = folder_of(self.coursedir, "autograded", assignment, student)
        resources |= {"own": self._secrets[assignment].files.exercises, "answers": []}
        resources |= {"sandbox": self._sandbox, "course": Path(self.coursedir.root)}
        try:
            if self._problem:
                raise VectutorError(self._problem)
            path = notebook_in(expected, self._expected[assignment], record)
            source = folder_of(self.coursedir, "source", assignment).resolve()
            if path and source in path.resolve().parents:
                raise VectutorError(f"{path.name} is a link to your own notebook.")
            beside = folder / (path or expected).parent.relative_to(expected.parent)
            resources["folders"] = [each for each in (beside, folder) if each.is_dir()]
            notebook = self._marked(Submission(path), resources, record)
        except Exception as error:
            record = Record("" if self._problem else self._digest, str(error))
            if not isinstance(error, VectutorError):  # it may be this machine's fault, and pass
                self.log.debug("Marking %s failed", notebook_filename, exc_info=True)
                record = Record("", f"Marking it stopped with {error!r}"[:500])
            notebook = self._marked(Submission(None), resources, record)
        notebook.metadata[KEY] = nbformat.from_dict(asdict(record))
        put(folder / expected.name, f"{nbformat.writes(notebook)}\n".encode(errors="replace"))

    def _marked(self, submission: Submission, resources: Resources, record: Record) -> NotebookNode:
        with gradebook_of(self.coursedir) as book:
            source = book.find_notebook(
                resources["unique_key"], resources["nbgrader"]["assignment"]
            )
            notebook = submission.notebook(source, record)
        resources = resources | {"record": record, "submission": submission}
        # An exporter would run the steps on copies of the resources.
        for step in map(self._made, [*self.sanitize_preprocessors, *self.autograde_preprocessors]):
            if submission.path or not isinstance(step, Execute):
                notebook, resources = step(notebook, resources)
        return notebook

    def _made(self, step: Any) -> Any:
        """A configuration may give a step as a name, a class or a function."""
        step = import_item(step) if isinstance(step, str) else step
        return step(parent=self) if isinstance(step, type) else step


def _require_a_time(timestamp: Path) -> None:
    """nbgrader crashes on its own way to say so."""
    try:
        if timestamp.is_file() and (text := timestamp.read_text().strip()):
            utils.parse_utc(text)
    except (ValueError, OverflowError):
        raise ValueError(f"{timestamp.name} has no time in it.") from None

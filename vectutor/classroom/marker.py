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
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import Autograde
from nbgrader.preprocessors import Execute
from traitlets import import_item

from vectutor.classroom.class_page import write_class_page
from vectutor.classroom.converters import Resources, explaining, folder_of, put
from vectutor.classroom.exercise_files import ExerciseFiles
from vectutor.classroom.record import KEY, Record
from vectutor.classroom.release import Handout
from vectutor.classroom.sandbox import Sandbox
from vectutor.classroom.submission import Submission, digest, notebook_in
from vectutor.support.errors import VectutorError


class Marker(Autograde):
    force: bool

    def _gradebook(self) -> Gradebook:
        return Gradebook(self.coursedir.db_url, self.coursedir.course_id)

    def init_notebooks(self) -> None:
        """Every folder that was handed in, with the notebooks that it should have."""
        course = self.coursedir
        with self._gradebook() as book:
            chosen = [x for x in book.assignments if fnmatchcase(x.name, course.assignment_id)]
            self._expected = {each.name: [x.name for x in each.notebooks] for each in chosen}
        self.assignments = {
            folder: [str(Path(folder, f"{name}.ipynb")) for name in wanted]
            for assignment, names in self._expected.items()
            if (wanted := [name for name in names if fnmatchcase(name, course.notebook_id)])
            for folder in glob.glob(self._format_source(assignment, course.student_id))  # noqa: PTH207
            if Path(folder).is_dir()
        }
        if not self.assignments:
            super().init_notebooks()  # which says what is missing
        with explaining(self):
            sources = {name: folder_of(course, "source", name) for name in self._expected}
            self._handouts = {name: Handout(ExerciseFiles(path)) for name, path in sources.items()}

    def convert_notebooks(self) -> None:
        self._sandbox = Sandbox(parent=self)
        if self._sandbox.absence:
            self.log.warning(
                "Students' code is about to run WITH YOUR FILES AND YOUR NETWORK. There is no "
                "sandbox, because %s. Press Ctrl+C to stop.",
                self._sandbox.absence,
            )
        try:
            super().convert_notebooks()
        finally:
            for assignment, names in self._expected.items():
                self._report(assignment, names)

    def _report(self, assignment: str, names: list[str]) -> None:
        with self._gradebook() as book:
            students = sorted(each.student.id for each in book.assignment_submissions(assignment))
        records = [(x, y) for x in students for y in self._records(assignment, x, names) if y]
        for student, record in records:
            for remark in record.remarks:
                self.log.warning("%s, %s: %s", assignment, student, remark)
        page = Path(self.coursedir.root, "reports", f"{assignment}.html")
        write_class_page(page, assignment, records)
        self.log.info("The page for the class is %s", page)

    def _records(self, assignment: str, student: str, names: list[str]) -> list[Record | None]:
        folder = folder_of(self.coursedir, "autograded", assignment, student)
        return [Record.read(folder / f"{name}.ipynb") for name in names]

    def init_destination(self, assignment_id: str, student_id: str) -> bool:
        """nbgrader would mark again only what has a later timestamp."""
        self._digest = digest(folder_of(self.coursedir, "submitted", assignment_id, student_id))
        names = [Path(each).stem for each in self.notebooks]
        records, is_forced = self._records(assignment_id, student_id, names), self.force
        self.force = is_forced or any(x is None or x.digest != self._digest for x in records)
        try:
            is_due = bool(super().init_destination(assignment_id, student_id))
        finally:
            self.force = is_forced
        if is_due:
            self._forget(assignment_id, student_id, names)
        return is_due

    def _forget(self, assignment: str, student: str, names: list[str]) -> None:
        """So that no mark or page outlasts the notebook that it was for, whatever happens next."""
        feedback = folder_of(self.coursedir, "feedback", assignment, student)
        if feedback.is_dir():
            utils.rmtree(str(feedback))
        with self._gradebook() as book:
            for name in names:
                try:
                    grades = book.find_submission_notebook(name, assignment, student).grades
                except MissingEntry:
                    continue
                for grade in grades:
                    grade.auto_score, grade.needs_manual_grade = None, True
            book.db.commit()

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        """The student's kernel gets what the student got, and no file that a link leads to."""
        course, handout = self.coursedir, self._handouts[assignment_id]
        submitted = self._format_source(assignment_id, student_id)
        names = (os.path.join(x, name) for x, _, own in os.walk(submitted) for name in own)  # noqa: PTH118
        odd = [glob.escape(name) for name in names if not stat.S_ISREG(os.lstat(name).st_mode)]
        folder = folder_of(course, "autograded", assignment_id, student_id)
        folder.mkdir(parents=True, exist_ok=True)
        ignored, course.ignore = course.ignore, [*course.ignore, *odd]
        try:
            with handout.standing_in(folder, folder_of(course, "release", assignment_id)):
                super().init_assignment(assignment_id, student_id)
        finally:
            course.ignore = ignored

    def convert_single_notebook(self, notebook_filename: str) -> None:
        resources = self.init_single_notebook_resources(notebook_filename)
        record = Record(self._digest)
        try:
            notebook = self._marked(
                self._read(Path(notebook_filename), resources, record), resources, record
            )
        except Exception as error:
            record = Record(self._digest, str(error))
            if not isinstance(error, VectutorError):  # it may be this machine's fault, and pass
                self.log.debug("Marking %s failed", notebook_filename, exc_info=True)
                record = Record("", f"Marking it stopped with {error!r}"[:500])
            notebook = self._marked(Submission(None), resources, record)
        notebook.metadata[KEY] = nbformat.from_dict(asdict(record))
        folder = folder_of(self.coursedir, "autograded", *_ids(resources))
        text = nbformat.writes(notebook) + "\n"
        put(folder / Path(notebook_filename).name, text.encode(errors="replace"))

    def _read(self, expected: Path, resources: Resources, record: Record) -> Submission:
        assignment, _ = _ids(resources)
        path, record.note = notebook_in(expected.parent, expected.stem, self._expected[assignment])
        if (
            path
            and folder_of(self.coursedir, "source", assignment).resolve() in path.resolve().parents
        ):
            raise VectutorError(f"{path.name} is a link to your own notebook.")
        return Submission(path)

    def _marked(self, submission: Submission, resources: Resources, record: Record) -> NotebookNode:
        assignment, student = _ids(resources)
        with self._gradebook() as book:
            notebook = submission.notebook(book.find_notebook(resources["unique_key"], assignment))
        resources = resources | {
            "record": record,
            "saved": submission.saved,
            "answers": [],
            "own": self._handouts[assignment].files.exercises,
            "sandbox": self._sandbox,
            "course": Path(self.coursedir.root),
            "folder": folder_of(self.coursedir, "autograded", assignment, student),
        }
        # An exporter would run the steps on copies of the resources.
        for step in [*self.sanitize_preprocessors, *self.autograde_preprocessors]:
            preprocessor = self._made(step)
            if not (record.problem and isinstance(preprocessor, Execute)):
                notebook, resources = preprocessor(notebook, resources)
        return notebook

    def _made(self, step: Any) -> Any:
        """A configuration may give a step as a name, a class or a function."""
        step = import_item(step) if isinstance(step, str) else step
        return step(parent=self) if isinstance(step, type) else step


def _ids(resources: Resources) -> tuple[str, str]:
    return resources["nbgrader"]["assignment"], resources["nbgrader"]["student"]

"""`nbgrader export`: nbgrader's columns and a note, safe to open in a spreadsheet."""

import csv
import io
import itertools
from pathlib import Path

from nbgrader.api import Assignment, Gradebook, MissingEntry, Student
from nbgrader.plugins import ExportPlugin

from vectutor.classroom.converters import folder_of, misplaced
from vectutor.classroom.record import records_of
from vectutor.classroom.submission import digest
from vectutor.support.files import whole_file
from vectutor.support.words import listed

_COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "note"),
)
_NOT_YET = "Not marked. It was handed in: run nbgrader autograde, and read what that says."
_STARTS_A_FORMULA = tuple("=+-@\t\r\n＝＋－＠")


class ExportMarks(ExportPlugin):
    def export(self, gradebook: Gradebook) -> None:
        path, text = Path(self.to or "grades.csv"), io.StringIO()
        self.log.info("Exporting grades to %s", path)
        writer = csv.DictWriter(text, _COLUMNS)
        writer.writeheader()
        assignments = [x for x in gradebook.assignments if _is_among(x.name, self.assignment)]
        students = [x for x in gradebook.students if _is_among(x.id, self.student)]
        for assignment, student in itertools.product(assignments, students):
            row = self._row(gradebook, assignment, student)
            writer.writerow({column: _inert(value) for column, value in row.items()})
            if "score" not in row:
                self.log.warning("%s, %s: %s", assignment.name, student.id, row["note"])
        with whole_file(path) as file:
            file.write(text.getvalue().encode(errors="replace"))

    def _row(self, book: Gradebook, assignment: Assignment, student: Student) -> dict[str, object]:
        """Work that was handed in and has no mark has no score either, which is not a 0."""
        row = {"assignment": assignment.name, "duedate": assignment.duedate}
        row |= {"student_id": student.id, "max_score": assignment.max_score}
        row |= {key: getattr(student, key) for key in ("last_name", "first_name", "email")}
        course, ids = self.parent.coursedir, (assignment.name, student.id)
        submitted = folder_of(course, "submitted", *ids)
        try:
            submission = book.find_submission(*ids)
        except MissingEntry:
            note = misplaced(submitted, [each.name for each in assignment.notebooks])
            if note or submitted.is_dir():
                return row | {"note": note or _NOT_YET}
            return row | _scores(0.0, 0.0) | {"note": "Nothing was handed in."}
        records = records_of(course, *ids, [each.name for each in submission.notebooks])
        notes = [remark for record in records if record for remark in record.remarks]
        if submitted.is_dir() and {x.digest for x in records if x} - {"", digest(submitted)}:
            notes.append("It has changed since it was marked: run nbgrader autograde.")
        row |= {"timestamp": submission.timestamp}
        for notebook, record in zip(submission.notebooks, records, strict=True):
            waiting = [x for x in notebook.grades if x.auto_score is x.manual_score is None]
            if waiting and waiting == notebook.grades and (record is None or record.problem):
                return row | {"note": " ".join(notes) if record else _NOT_YET}
            if waiting:
                notes.append(f"Still to be marked by hand: {listed(x.name for x in waiting)}.")
        scores = _scores(submission.score, submission.late_submission_penalty)
        return row | scores | {"note": " ".join(notes)}


def _is_among(name: str, chosen: list[object]) -> bool:
    return not chosen or name in map(str, chosen)


def _scores(raw: float, penalty: float) -> dict[str, object]:
    return {"raw_score": raw, "late_submission_penalty": penalty, "score": max(0.0, raw - penalty)}


def _inert(value: object) -> object:
    """To a spreadsheet, a leading apostrophe says that the rest is text."""
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(_STARTS_A_FORMULA)
    return f"'{value}" if is_formula else value

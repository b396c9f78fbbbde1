"""`nbgrader generate_feedback`: a page for each student, which opens with a table of marks."""

from html import escape
from pathlib import Path
from typing import Any

from nbconvert import HTMLExporter
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.converters import GenerateFeedback
from nbgrader.preprocessors import GetGrades

from vectutor.classroom.class_page import TEMPLATES
from vectutor.classroom.converters import Resources, folder_of, matching
from vectutor.classroom.record import Mark, Record
from vectutor.course.status import COLOURS, heading
from vectutor.support.markup import GREY, inline


class Feedback(GenerateFeedback):
    def init_notebooks(self) -> None:
        """nbgrader would take brackets in a student's id for a pattern."""
        course = self.coursedir
        folders = matching(self._format_source(course.assignment_id, course.student_id))
        found = {x: [*map(str, Path(x).glob(f"{course.notebook_id}.ipynb"))] for x in folders}
        self.assignments = {folder: own for folder, own in found.items() if own}
        if not self.assignments:
            super().init_notebooks()  # which says what is missing

    def init_destination(self, assignment_id: str, student_id: str) -> bool:
        """nbgrader would keep the page of a notebook that has been marked again."""
        if student_id in self.coursedir.student_id_exclude.split(","):
            return False
        folder = folder_of(self.coursedir, "feedback", assignment_id, student_id)
        pages = {x: folder / x.with_suffix(".html").name for x in map(Path, self.notebooks)}
        is_stale = any(
            _written_at(page) < _written_at(notebook) for notebook, page in pages.items()
        )
        return super().init_destination(assignment_id, student_id) or is_stale


def _written_at(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0


class FeedbackPage(HTMLExporter):
    def __init__(self, **options: Any) -> None:
        template = (TEMPLATES / "feedback.html.j2").read_text(encoding="utf-8")
        super().__init__(raw_template=template, **options)  # type: ignore[no-untyped-call]


class GetMarks(GetGrades):
    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        nb, resources = super().preprocess(nb, resources)
        record = Record.of(nb.metadata)
        rows = []
        for cell in (
            x.metadata.nbgrader for x in nb.cells if utils.is_grade(x) or utils.is_task(x)
        ):
            marks = [mark for mark in record.marks if mark.grade_id == cell.grade_id]
            if marks or cell.points:
                rows += [_row(cell, mark) for mark in marks] or [_row(cell, None)]
        resources["table"] = {"problem": record.problem, "rows": rows}
        return nb, resources


def _row(cell: NotebookNode, mark: Mark | None) -> dict[str, Any]:
    """The score is the gradebook's, which the lecturer may have changed."""
    score = f"{cell.score:g} of {cell.points:g}" if cell.points else "no marks"
    comment = f"<p><b>Comment:</b> {escape(cell.comment)}</p>" if cell.get("comment") else ""
    row = {"anchor": cell.grade_id, "name": cell.grade_id, "score": score, "why": comment}
    if mark is None:
        return row | {"colour": GREY}
    why = f"<b>{heading(mark.status)}</b> {inline(mark.reason)}{comment}"
    count = "" if mark.par is None else f"par {mark.par}"
    count = f"{mark.count}, {count}" if count and mark.count is not None else count
    details = {"name": mark.exercise, "why": why, "count": count, "mark": mark}
    return row | details | {"colour": COLOURS[mark.status]}

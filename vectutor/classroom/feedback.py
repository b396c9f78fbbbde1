"""`nbgrader generate_feedback`: the table that a student's page opens with."""

from html import escape
from typing import Any

from nbconvert import HTMLExporter
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.preprocessors import GetGrades

from vectutor.classroom.class_page import TEMPLATES
from vectutor.classroom.converters import Resources
from vectutor.classroom.record import Mark, Record
from vectutor.course.status import COLOURS, MARKS
from vectutor.support.markup import GREY, inline


class FeedbackPage(HTMLExporter):
    def __init__(self, **options: Any) -> None:
        template = (TEMPLATES / "feedback.html.j2").read_text(encoding="utf-8")
        super().__init__(raw_template=template, **options)  # type: ignore[no-untyped-call]


class GetMarks(GetGrades):
    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        nb, resources = super().preprocess(nb, resources)
        record = Record.of(nb.metadata) or Record("")
        cells = [x.metadata.nbgrader for x in nb.cells if utils.is_grade(x) or utils.is_task(x)]
        marks = {mark.grade_id: mark for mark in record.marks}
        rows = [_row(x, marks.get(x.grade_id)) for x in cells if x.points or x.grade_id in marks]
        resources["table"] = {"problem": record.problem, "rows": rows}
        return nb, resources


def _row(cell: NotebookNode, mark: Mark | None) -> dict[str, Any]:
    """The score is the gradebook's, which the lecturer may have changed."""
    score = f"{cell.score:g} of {cell.points:g}" if cell.points else "no marks"
    comment = f"<p><b>Comment:</b> {escape(cell.comment)}</p>" if cell.get("comment") else ""
    row = {"anchor": cell.grade_id, "name": cell.grade_id, "score": score, "why": comment}
    if mark is None:
        return row | {"colour": GREY}
    why = f"<b>{MARKS[mark.status]} {mark.status.capitalize()}.</b> {inline(mark.reason)}{comment}"
    count = "" if mark.par is None else f"par {mark.par}"
    count = f"{mark.count}, {count}" if count and mark.count is not None else count
    details = {"name": mark.exercise, "why": why, "count": count, "mark": mark}
    return row | details | {"colour": COLOURS[mark.status]}

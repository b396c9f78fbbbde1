"""What the lecturer is told when marking ends: all that needs a look, and the class's page."""

from logging import Logger
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from vectutor.classroom.class_page import write_class_page
from vectutor.classroom.converters import folder_of, gradebook_of, matching, misplaced
from vectutor.classroom.record import records_of


def report(course: CourseDirectory, assignment: str, names: list[str], log: Logger) -> None:
    """`names` are those of the assignment's notebooks."""
    with gradebook_of(course) as book:
        students = sorted(each.student.id for each in book.assignment_submissions(assignment))
    records = [
        (student, record)
        for student in students
        for record in filter(None, records_of(course, assignment, student, names))
    ]
    for student, record in records:
        for remark in record.remarks:
            log.warning("%s, %s: %s", assignment, student, remark)
    for folder in matching(str(folder_of(course, "submitted", assignment, "*").parent)):
        if remark := misplaced(Path(folder, assignment), names):
            log.warning("%s, %s: %s", assignment, Path(folder).name, remark)
    page = Path(course.root, "reports", f"{assignment}.html")
    write_class_page(page, assignment, records)
    log.info("The page for the class is %s", page)

"""The whole way from `vectutor lessons --nbgrader` to the grade CSV."""

import nbformat
import pytest
from nbgrader.api import Gradebook

from tests.classroom.course import Course
from vectutor.classroom.handout import LESSONS
from vectutor.cli import main

LESSON = "01-lanes"

DEAF_LOOP = """
import signal
signal.signal(signal.SIGINT, signal.SIG_IGN)
while True: pass
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return Course(tmp_path_factory.mktemp("course"), LESSON)


@pytest.fixture(scope="module")
def grades(course):
    right = course.solutions
    first, second, third, *_ = right
    submissions = {
        "right": right,
        "blank": {},
        "partly-right": right | {first: course.answer(first, "return 12345"), third: "def ("},
        "crashing": right
        | {
            first: course.answer(first, "import os; os._exit(1)"),
            second: course.answer(second, "1 / 0"),
            third: "exit()",
        },
        "endless": right | {first: course.answer(first, "while True: pass"), second: DEAF_LOOP},
        "edited-test": {f"test-{first}": "pass", f"test-{second}": None, third: right[third]},
    }
    for student, edits in submissions.items():
        course.submit(student, edits)
    return course.mark("--Execute.timeout=20")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("student", "earns"),
    [
        ("right", lambda index: True),
        ("blank", lambda index: False),
        ("partly-right", lambda index: index not in (0, 2)),
        ("crashing", lambda index: index > 2),
        ("endless", lambda index: index > 1),
        ("edited-test", lambda index: index == 2),
    ],
)
def test_a_bad_answer_costs_only_its_own_mark(course, grades, student, earns):
    expected = {f"test-{name}": float(earns(i)) for i, name in enumerate(course.solutions)}
    with Gradebook(f"sqlite:///{course.folder}/gradebook.db", "vectutor") as book:
        marked = book.find_submission_notebook(LESSON, LESSON, student)
        assert {grade.name: grade.score for grade in marked.grades} == expected
    assert float(grades[student]["score"]) == sum(expected.values())
    assert float(grades[student]["max_score"]) == len(expected)


@pytest.mark.slow
def test_feedback_says_why_a_cell_was_stopped(course, grades):
    course.command("nbgrader", "generate_feedback", LESSON, "--student", "endless")
    page = course.path("feedback", "endless").with_suffix(".html").read_text(encoding="utf-8")
    assert "This cell ran for more than 20 seconds." in page


@pytest.mark.slow
def test_the_assignment_is_the_student_copy_with_test_cells(course):
    student = nbformat.read(LESSONS / f"{LESSON}.ipynb", as_version=4)
    released = [cell for cell in course.notebook("release").cells if "test-" not in cell.id]
    assert [cell.source for cell in released] == [cell.source for cell in student.cells]


def test_laying_out_again_keeps_a_lecturers_changes(tmp_path):
    config = tmp_path / "nbgrader_config.py"
    config.write_text("# mine")
    assert main(["lessons", str(tmp_path), "--nbgrader"]) == 0
    assert config.read_text() == "# mine"
    assert (tmp_path / "source" / LESSON / f"{LESSON}.ipynb").exists()

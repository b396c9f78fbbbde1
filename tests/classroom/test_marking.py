"""The whole way from a lesson to the grade CSV, with notebooks as students hand them in."""

import copy
import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from tests.classroom.course import Course, grade_id
from vectutor.classroom.handout import LESSONS
from vectutor.cli import main

LESSON = "01-lanes"
PREDICTIONS = {"set-order", "bytes-as-pairs"}

DEAF_LOOP = """
import signal
signal.signal(signal.SIGINT, signal.SIG_IGN)
while True: pass
"""
NOISY = """\
import logging, numpy
logging.warning("adding")
numpy.float32(1) / 0
sums = neon.vaddq_f32(neon.vld1q_f32(a), neon.vld1q_f32(b))
display(vt.draw(sums))
vt.steps(sums, total).show()
neon.vst1q_f32(total, sums)"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("course"), LESSON)
    course.nbgrader("generate_assignment")
    return course


def untidy(course):
    """Every answer is right, and each is hidden in another way."""
    right = course.solutions
    edits = {
        "add-4-floats": course.answer("add-4-floats", NOISY),
        "invert-32-pixels": "%%capture\n" + right["invert-32-pixels"].replace("def ", "def my_"),
        "double-8-numbers": None,
        "neighbour-differences": course.answer("neighbour-differences", "return x[0]"),
    }
    notebook = course.edited(right | edits)
    cells = {grade_id(cell): cell for cell in notebook.cells}
    cells["invert-23-pixels"].metadata.update(tags=["skip-execution"])
    cells["invert-23-pixels"].metadata.nbgrader.update(points=50, schema_version=1)
    [blank] = [x for x in course.notebook("release").cells if grade_id(x) == "fade-in"]
    blank.id = "copied"
    later = [right["double-8-numbers"], right["neighbour-differences"]]
    notebook.cells += [blank, *map(new_code_cell, later)]
    return notebook


def plain_copy(course):
    notebook = nbformat.read(LESSONS / f"{LESSON}.ipynb", as_version=4)
    for cell in notebook.cells:
        if found := re.search(r'@vt.exercise\("(.*)"\)', cell.source):
            cell.source = course.solutions[found[1]]
    return notebook


@pytest.fixture(scope="module")
def grades(course):
    right = course.solutions
    skipping = course.edited({})
    for cell in skipping.cells:
        cell.metadata.tags = ["skip-execution"] if grade_id(cell) else []
    crashing = {
        "add-4-floats": course.answer("add-4-floats", "import os; os._exit(1)"),
        "invert-32-pixels": "exit()",
        "fade-in": course.answer("fade-in", "return x86._mm_mul_ps(sound, sound)"),
        "double-8-numbers": right["double-8-numbers"].replace("):", ")"),
        "neighbour-differences": DEAF_LOOP + right["neighbour-differences"],
    }
    submissions = {
        "untidy": untidy(course),
        "plain-copy": plain_copy(course),
        "skipping": skipping,
        "crashing": course.edited(right | crashing),
    }
    for student, notebook in copy.deepcopy(submissions).items():
        course.submit(student, notebook)
    return course.mark("--Execute.timeout=20")


@pytest.mark.slow
@pytest.mark.parametrize("student", ["untidy", "plain-copy"])
def test_right_answers_earn_their_marks_however_the_notebook_is_kept(course, grades, student):
    assert course.earned(student) == set(course.solutions) - PREDICTIONS
    assert [grades[student][key] for key in ("score", "max_score", "note")] == ["6.0", "6.0", ""]


@pytest.mark.slow
def test_skipped_cells_earn_nothing(grades):
    assert grades["skipping"]["score"] == "0.0"


@pytest.mark.slow
def test_a_bad_answer_costs_only_its_own_mark(course, grades):
    assert course.earned("crashing") == {"invert-23-pixels"}
    assert grades["crashing"]["score"] == "1.0"


@pytest.mark.slow
def test_feedback_opens_with_each_mark_and_keeps_the_pictures(course, grades):
    page = course.feedback("crashing").read_text(encoding="utf-8")
    opening, _, notebook = page.partition('id="notebook"')
    table = re.sub(r"\s+", " ", re.sub(r"<.*?>", " ", opening.partition("<body>")[2]))
    for words in (
        "01-lanes: 1 of 6",
        "set-order no marks ✓ Passed.",
        "add-4-floats 0 of 1 par 4 ✗ Failed. Its cell stopped before the check. Stopped: This cell",
        "invert-32-pixels 0 of 1 par 6 ○ Not attempted. No cell has an answer",
        "fade-in 0 of 1 par 1 ✗ Failed. In lane 0",
        "SyntaxError",
        "This cell ran for more than 20 seconds.",
        "invert-23-pixels 1 of 1 6, par 6 ✓ Passed. Proved right",
    ):
        assert words in table
    assert opening.count("data:image/png") == 1 and "Test cell" not in page
    solved = course.notebook("source").cells
    pictures = [x for cell in solved for x in cell.get("outputs", []) if "image/png" in str(x)]
    assert notebook.count("data:image/png") >= len(pictures) > 10
    assert "widget-view" not in notebook


@pytest.mark.slow
def test_the_assignment_is_the_student_copy(course):
    student = nbformat.read(LESSONS / f"{LESSON}.ipynb", as_version=4)
    released = course.notebook("release").cells
    assert [cell.source for cell in released] == [cell.source for cell in student.cells]


def test_laying_out_again_keeps_a_lecturers_changes(tmp_path):
    config = tmp_path / "nbgrader_config.py"
    config.write_text("# mine")
    assert main(["lessons", str(tmp_path), "--nbgrader"]) == 0
    assert config.read_text() == "# mine"
    assert (tmp_path / "source" / LESSON / f"{LESSON}.ipynb").exists()

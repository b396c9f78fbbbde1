"""Each student has their own puzzle in the notebook `practice`, and is marked on that one."""

import nbformat
import pytest

import vectutor as vt
from tests.classroom.course import Course, grade_id

pytestmark = pytest.mark.slow

WRITTEN = "practice-neon-3-{student}"
ODD = "Zoë o'neil"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("course"), "practice")
    course.nbgrader("generate_assignment")
    return course


def handed_in(course, claims_to_be, solves):
    """Only the cells that the student's own puzzle needs."""
    answer = course.answer(WRITTEN, vt.practice("neon", 3, solves).source)
    notebook = course.edited({"practice-neon-3-student": answer})
    [imports] = [cell for cell in notebook.cells if cell.source.startswith("import vectutor")]
    [identity] = [cell for cell in notebook.cells if cell.source.startswith("student = ")]
    [own] = [cell for cell in notebook.cells if grade_id(cell) == "practice-neon-3-student"]
    identity.source = f"student = {claims_to_be!r}"
    notebook.cells = [imports, identity, own]
    return notebook


@pytest.fixture(scope="module")
def grades(course):
    course.submit(ODD, handed_in(course, ODD, ODD))
    course.submit("copier", handed_in(course, "copier", ODD))
    course.submit("impostor", handed_in(course, ODD, ODD))
    course.submit("ada", course.notebook("source"))
    return course.mark()


def test_only_an_answer_to_ones_own_puzzle_earns_its_mark(course, grades):
    scores = {student: float(row["score"]) for student, row in grades.items()}
    assert scores == {ODD: 1, "copier": 0, "impostor": 0, "ada": len(course.solutions)}
    assert "this student's is `practice-neon-3-impostor`" in grades["impostor"]["note"]
    assert grades[ODD]["note"] == grades["copier"]["note"] == ""


def test_the_class_has_one_row_for_the_puzzle_and_each_student_sees_their_own(course, grades):
    page = (course.folder / "reports/practice.html").read_text(encoding="utf-8")
    assert f'{WRITTEN}</a>\n<td class="number">50%' in page
    feedback = course.feedback("copier").read_text(encoding="utf-8")
    assert "Where practice-neon-3-copier goes wrong" in feedback


def test_a_puzzle_that_there_cannot_be_is_refused_before_it_is_released(course):
    source = nbformat.writes(course.notebook("source"))
    other = Course(course.folder, "too-long")
    other.path("source").parent.mkdir()
    other.path("source").write_text(source.replace("neon-3-{", "neon-7-{"), encoding="utf-8")
    said = other.nbgrader("generate_assignment", check=False)
    assert "from 1 to 4 instructions, not 7" in said

"""Each student has their own puzzle in the notebook `practice`, and is marked on that one."""

import textwrap

import nbformat
import pytest

import vectutor as vt
from tests.classroom.course import Course, grade_id

pytestmark = pytest.mark.slow

WRITTEN = "secret-neon-3-{student}"
ODD = "Zoë o'neil"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("course"), "practice")
    course.nbgrader("generate_assignment")
    return course


def handed_in(course, claims_to_be, solves):
    """Only the cells that the student's own puzzle needs."""
    found = vt.practice("neon", 3, solves, secret=True).search.solve().program
    body = textwrap.dedent(repr(found).partition("\n")[2]).replace("= v", "= neon.v")
    answer = course.answer(WRITTEN, body)
    notebook = course.edited({"secret-neon-3-student": answer})
    [imports] = [cell for cell in notebook.cells if cell.source.startswith("import vectutor")]
    [identity] = [cell for cell in notebook.cells if cell.source.startswith("student = ")]
    [own] = [cell for cell in notebook.cells if grade_id(cell) == "secret-neon-3-student"]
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
    assert "this student's is `secret-neon-3-impostor`" in grades["impostor"]["note"]
    assert grades[ODD]["note"] == grades["copier"]["note"] == ""


def test_the_class_has_one_row_for_the_puzzle_and_each_student_sees_their_own(course, grades):
    page = (course.folder / "reports/practice.html").read_text(encoding="utf-8")
    assert f'{WRITTEN}</a>\n<td class="number">50%' in page
    feedback = course.feedback("copier").read_text(encoding="utf-8")
    assert "Where secret-neon-3-copier goes wrong" in feedback


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ('f"secret-neon-7-{student}"', "from 1 to 4 instructions, not 7"),
        ('f"secret-neon-{length}-{student}"', "whose name the marker cannot read"),
        ("puzzle.name", "whose name the marker cannot read"),
    ],
)
def test_a_puzzle_that_cannot_be_marked_is_refused_before_it_is_released(course, written, message):
    notebook = course.notebook("source")
    for cell in notebook.cells:
        cell.source = cell.source.replace(f'f"{WRITTEN}"', written)
    other = Course(course.folder, "unmarkable")
    other.path("source").parent.mkdir(exist_ok=True)
    nbformat.write(notebook, other.path("source"))
    assert message in other.nbgrader("generate_assignment", check=False)

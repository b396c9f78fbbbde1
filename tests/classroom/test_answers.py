import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import vectutor as vt
from vectutor.classroom.answers import answered_in, student_copy, without_answers
from vectutor.course.puzzles.names import for_student
from vectutor.support.errors import VectutorError

SOLVED = """\
def f(v):
    ### BEGIN SOLUTION
    return secret(v)
    ### END SOLUTION"""

WITH_A_BUG = """\
def f(v):
    ### BEGIN SOLUTION
    # stub: for lane in v:
    # stub:     bug(lane)
    # stub:
    # stub: return v
    return secret(v)
    ### END SOLUTION"""


def test_an_answer_becomes_a_stub_that_runs():
    assert without_answers(SOLVED) == "def f(v):\n    ...  # your answer"


@pytest.mark.parametrize(
    ("old", "new"), [("SOLUTION", "SOLUTION "), ("###", "#"), ("SOLUTION", "SOLUTION ### ")]
)
def test_markers_are_read_as_nbgrader_reads_them(old, new):
    assert without_answers(SOLVED.replace(old, new)) == without_answers(SOLVED)


def test_stub_lines_replace_the_answer():
    expected = "def f(v):\n    for lane in v:\n        bug(lane)\n\n    return v"
    assert without_answers(WITH_A_BUG) == expected


def test_code_between_two_answers_stays():
    stub = without_answers(SOLVED)
    assert without_answers(f"{SOLVED}\nkept()\n{SOLVED}") == f"{stub}\nkept()\n{stub}"


@pytest.mark.parametrize(
    "source",
    [
        SOLVED.replace("### END SOLUTION", ""),
        SOLVED.replace("### BEGIN SOLUTION", ""),
        SOLVED.replace("END", "BEGIN"),
        SOLVED.replace("### END SOLUTION", "") + SOLVED,
    ],
)
def test_a_stray_marker_is_refused_rather_than_leak_an_answer(source):
    with pytest.raises(VectutorError, match="one ### BEGIN SOLUTION line"):
        without_answers(source)


def ran(source, picture, *tags):
    output = new_output("display_data", {"image/png": picture})
    return new_code_cell(source, outputs=[output], execution_count=1, metadata={"tags": list(tags)})


def test_a_student_keeps_the_pictures_that_give_nothing_away():
    solved = new_notebook(
        cells=[
            ran("show()", "picture"),
            ran("reveal()", "secret", "spoiler"),
            ran(SOLVED, "secret"),
            new_markdown_cell("The secret is this.", metadata={"tags": ["solution"]}),
        ]
    )
    student = student_copy(solved)
    assert "secret" not in str(student)
    assert student.cells[0] == solved.cells[0]
    assert [cell.source[:6] for cell in student.cells] == ["show()", "reveal", "def f("]
    assert solved.cells[2].source == SOLVED


def test_only_a_puzzles_name_may_have_the_student_in_it():
    [written] = answered_in('@vt.exercise(f"practice-avx2-3-week5-{me}")\ndef answer(a, b): ...')
    assert for_student(written, "a.b") == vt.practice("avx2", 3, "week5-a.b").name
    assert for_student("reverse-4", "a.b") == "reverse-4"
    assert answered_in('@vt.exercise(f"shift-{n}")') == []

"""What is committed in notebooks/. `make test` also runs the solutions under strict nbval."""

import copy

import nbformat
import pytest

import vectutor as vt
from tools.lessons import execute, normalise
from vectutor.classroom.answers import has_answer
from vectutor.classroom.assignments import exercise_in
from vectutor.classroom.handout import LESSONS, SOLUTIONS, student_file

NAMES = sorted(path.name for path in SOLUTIONS.glob("*.ipynb"))
every_lesson = pytest.mark.parametrize("name", NAMES)


def read(path):
    return nbformat.read(path, as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_every_lesson_has_a_solution():
    assert sorted(path.name for path in LESSONS.glob("*.ipynb")) == NAMES != []


@every_lesson
def test_the_student_copy_is_not_stale(name):
    fresh = (LESSONS / name).read_bytes() == student_file(SOLUTIONS / name)
    assert fresh, f"run `make lessons ONLY={name.removesuffix('.ipynb')}`"


@every_lesson
def test_the_solution_is_stored_without_widgets_or_timings(name):
    solution = read(SOLUTIONS / name)
    normal = solution == normalise(copy.deepcopy(solution))
    assert normal, f"run `make lessons ONLY={name.removesuffix('.ipynb')}`"


@every_lesson
def test_nbval_has_every_output_to_check(name):
    """nbval passes a cell that was never run or is marked to be ignored, whatever it gives."""
    cells = code_cells(read(SOLUTIONS / name))
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert not [cell.source for cell in cells if "nbval" in f"{cell.source}{cell.metadata}".lower()]


@pytest.mark.slow
@every_lesson
def test_the_student_copy_runs_from_top_to_bottom(name):
    cells = code_cells(execute(read(LESSONS / name)))  # raises on an error
    assert not [out.text for cell in cells for out in cell.outputs if out.get("name") == "stderr"]


def test_every_exercise_is_set_once_where_marking_finds_it():
    answers = [c for name in NAMES for c in read(SOLUTIONS / name).cells if has_answer(c)]
    assert not [cell.source for cell in answers if exercise_in(cell) is None]
    assert sorted(exercise_in(cell) for cell in answers) == sorted(vt.exercises)

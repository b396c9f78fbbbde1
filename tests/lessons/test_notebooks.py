"""What is committed in notebooks/. `make test` also runs the solutions under strict nbval."""

import copy
import re

import nbformat
import numpy as np
import pytest

import vectutor as vt
from tools.lessons import execute, normalise
from vectutor.classroom.answers import SPOILER, has_answer
from vectutor.classroom.assignments import exercise_in
from vectutor.classroom.handout import LESSONS, SOLUTIONS, student_file
from vectutor.widgets.live_widget import WIDGET_VIEW

NAMES = sorted(path.name for path in SOLUTIONS.glob("*.ipynb"))
every_lesson = pytest.mark.parametrize("name", NAMES)
GUARD = re.compile(r'show\.after_guess\((?:"(.*)")?\)\n')


def read(path):
    return nbformat.read(path, as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def is_spoiler(cell):
    """The table of progress has the tag too, since it is the solver's."""
    return SPOILER in cell.metadata.get("tags", []) and "exercises.progress(" not in cell.source


def predictions_in(cells):
    names = re.findall(r'@vt\.exercise\("(.*)"\)', "\n".join(cell.source for cell in cells))
    return [name for name in names if vt.exercises[name].kind == "predict"]


def text_of(cell):
    shown = [out.get("text") or out.get("data", {}).get("text/plain", "") for out in cell.outputs]
    return "\n".join(shown)


def given_away(cells):
    """The predictions whose lanes are written in an output. A lone number could be anything."""
    text = "\n".join(map(text_of, cells))
    # A question may ask for only the first lanes of a register, but exercises have their own data.
    teaching = "\n".join(text_of(c) for c in cells if "vt.exercise" not in c.source)
    answers = [
        (name, repr(result).partition("= ")[2])
        for name in predictions_in(cells)
        for result in vt.exercises[name].goals[0].run().results
        if result.type.shape
    ]
    return [name for name, lanes in answers if lanes in text or f"{lanes[:-1]}," in teaching]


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
def test_the_student_copy_runs_from_top_to_bottom_and_settles_no_prediction(name):
    cells = code_cells(execute(read(LESSONS / name)))  # raises on an error
    assert not [out.text for cell in cells for out in cell.outputs if out.get("name") == "stderr"]
    assert not given_away(cells)
    for cell in filter(is_spoiler, cells):
        [output] = cell.outputs
        assert set(output.data) == {"text/plain", WIDGET_VIEW}
        assert text_of(cell).startswith("The answer is hidden.")


@every_lesson
def test_what_settles_a_prediction_waits_for_the_guess_at_it(name):
    cells = code_cells(read(LESSONS / name))
    assert not given_away(cells)
    assert not [cell.source for cell in cells if "without_guessing" in cell.source]
    for i, cell in enumerate(cells):
        guard = GUARD.match(cell.source)
        assert bool(guard) == is_spoiler(cell), cell.source
        if guard and guard[1]:
            assert guard[1] == predictions_in(cells[:i])[-1]


@every_lesson
def test_the_solution_hides_nothing(name):
    assert "is hidden" not in "".join(map(text_of, code_cells(read(SOLUTIONS / name))))


def test_a_prediction_that_is_given_away_is_noticed():
    assert "set-order" in given_away(code_cells(read(SOLUTIONS / "01-lanes.ipynb")))


@pytest.mark.parametrize(
    "rows", [[[0, 2], [3, 0], [4, 5]], [[0, 0], [0, 0]], [list(range(12)), [0] * 11 + [-1.5]]]
)
def test_the_readers_own_matrix_is_multiplied_beside_numpy(rows, capsys):
    sources = [cell.source for cell in code_cells(read(LESSONS / "07-gathers.ipynb"))]
    at = next(i for i, source in enumerate(sources) if source.startswith("my_rows = "))
    typed = re.sub(r"(?s)\[.*\]", str(rows), sources[at])
    exec("\n".join([sources[0], sources[at - 1], typed, sources[at + 1]]), {})
    product = np.float32(np.dot(rows, range(1, len(rows[0]) + 1)))
    assert capsys.readouterr().out == f"ours:  {product}\nnumpy: {product}\n"


def test_every_exercise_is_set_once_where_marking_finds_it():
    answers = [c for name in NAMES for c in read(SOLUTIONS / name).cells if has_answer(c)]
    assert not [cell.source for cell in answers if exercise_in(cell) is None]
    names = [exercise_in(cell) for cell in answers]
    assert sorted(x for x in names if not x.startswith(("practice-", "secret-"))) == sorted(
        vt.exercises
    )


def test_each_puzzle_is_solved_in_the_fewest_instructions():
    cells = [cell for cell in read(SOLUTIONS / "practice.ipynb").cells if has_answer(cell)]
    assert cells and all(text_of(cell).endswith("No shorter answer exists.") for cell in cells)

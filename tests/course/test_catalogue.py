"""Every exercise, with its solution, other right answers, and plausible wrong ones."""

import importlib
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest

import vectutor as vt
from tests.course.edits import defined
from vectutor import neon, vector, x86
from vectutor.classroom.answers import answered_in
from vectutor.classroom.handout import LESSONS, SOLUTIONS
from vectutor.core.access import AccessError
from vectutor.core.memory import Buffer
from vectutor.course.question import KINDS

MODULES = [
    importlib.import_module(f"tests.course.answers.{path.stem}")
    for path in sorted(Path(__file__).with_name("answers").glob("lesson_*.py"))
]
SCALAR, WRONG, RIGHT = (
    {name: entry for module in MODULES for name, entry in getattr(module, table, {}).items()}
    for table in ("SCALAR", "WRONG", "RIGHT")
)


def each_answer(table, slow=()):
    pairs = [
        pytest.param(name, answer, id=f"{name}-{i}", marks=pytest.mark.slow if name in slow else ())
        for name, answers in table.items()
        for i, answer in enumerate(answers)
    ]
    return pytest.mark.parametrize(("name", "answer"), pairs)


def test_the_course_has_fifty_exercises_of_all_five_kinds():
    assert len(vt.exercises) >= 50
    assert {exercise.kind for exercise in vt.exercises.values()} == set(KINDS)


@pytest.mark.parametrize("name", vt.exercises)
def test_an_exercise_is_complete(name):
    exercise = vt.exercises[name]
    exercise.validate()
    assert exercise.statement and exercise.hints and exercise.reason and WRONG[name]
    assert exercise.kind == "predict" or (exercise.allowed and exercise.par > 0)


@each_answer(WRONG)
def test_a_wrong_answer_fails(name, answer):
    assert vt.exercises[name].check(answer).status == "failed"


@each_answer(RIGHT, slow=["fast-math-energy"])  # on which the prover uses all its time
def test_another_right_answer_passes(name, answer):
    result = vt.exercises[name].check(answer)
    assert result.passed, result


def random_like(example, random, trial):
    """Small numbers, which serve as indices and as exact floats; or any that fit the lanes."""
    element = example.element
    low, high = (element.lowest, element.highest) if trial % 2 else (0, 3)
    low, high = (-99, 99) if element.is_float else (low, high)
    make = vt.buffer if isinstance(example, Buffer) else vt.vec
    return make(random.integers(low, high, example.shape, endpoint=True), element)


@pytest.mark.parametrize("name", SCALAR)
def test_the_solution_does_what_the_statement_says(name):
    exercise, scalar = vt.exercises[name], SCALAR[name]
    if exercise.kind == "predict":
        assert exercise.check(lambda: scalar).passed
        return
    random, compared = np.random.default_rng(1), 0
    for trial in range(40):
        inputs = [random_like(example, random, trial) for example in exercise.examples]
        lists = [each.numpy().tolist() for each in inputs]
        try:
            results = exercise.goals[0].run(*inputs).results
        except AccessError:
            continue
        returned = scalar(*lists)
        expected = returned if isinstance(returned, tuple) else [returned] * (returned is not None)
        for ours, theirs in zip([*results, *inputs], [*expected, *lists], strict=True):
            wrapped = np.array(theirs).astype(ours.element.dtype)
            assert ours.numpy().tolist() == wrapped.tolist()
        compared += 1
    assert compared >= 3


def checked_cells(path):
    """The result of each exercise's cell in a notebook, with nothing else of it run."""
    known = {"vt": vt, "neon": neon, "vector": vector, "x86": x86, "np": np}
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "code" and "@vt.exercise(" in cell.source:
            [name], [function] = (
                answered_in(cell.source),
                re.findall(r"(?m)^def (\w+)", cell.source)[-1:],
            )
            bare = cell.source.replace(f'@vt.exercise("{name}")\n', "")
            yield vt.exercises[name].check(defined(bare, function, known))


LESSON_FILES = sorted({f"{exercise.lesson}.ipynb" for exercise in vt.exercises.values()})


@pytest.mark.parametrize("file", LESSON_FILES)
def test_each_solution_in_a_lesson_passes_at_par(file):
    results = list(checked_cells(SOLUTIONS / file))
    assert results
    for result in results:
        assert result.passed and result.count == result.exercise.par, result
        assert "not proved" not in result.reason, result


@pytest.mark.parametrize("file", LESSON_FILES)
def test_each_stub_that_a_student_gets_is_not_attempted(file):
    assert {result.status for result in checked_cells(LESSONS / file)} == {"not attempted"}

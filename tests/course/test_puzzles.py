"""`vt.practice`."""

import itertools
import json
import os
import subprocess
import sys
import textwrap
import unicodedata
from functools import cache

import numpy as np
import pytest
from IPython.display import display

import vectutor as vt
from tests.course import puzzle_sample
from tests.course.edits import defined
from vectutor import neon, x86
from vectutor.course.puzzles.exhaustive import ExhaustiveSearch
from vectutor.course.puzzles.toolboxes import TOOLBOXES
from vectutor.course.transcript import Traced
from vectutor.isa.catalogue import INTRINSICS

every_target = pytest.mark.parametrize("target", TOOLBOXES)


def revealed(puzzle):
    """The solution as a student would paste it."""
    source = f"def answer(a, b):\n{textwrap.indent(puzzle.source, '    ')}"
    return defined(source, "answer", {"neon": neon, "x86": x86})


def test_a_name_gives_the_puzzle_that_it_always_gave_whatever_the_hash_seed():
    script = "from tests.course.puzzle_sample import *; print(digests() == DIGESTS)"
    environment = os.environ | {"PYTHONHASHSEED": "17"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"True\n"
    assert puzzle_sample.DIGESTS.keys() <= TOOLBOXES.keys()
    statement = vt.exercises["practice-neon-3-ada"].statement
    assert statement == "Return the lanes b3, b5, b7, a0, a1, a3, a5, a7."
    statement = vt.exercises["secret-neon-3-ada"].statement
    assert statement == "Return the lanes b6, b5, b0, b7, b2, a0, b4, a2."


@every_target
@pytest.mark.parametrize("length", [1, 2, 3])
def test_the_solution_that_is_shown_passes_at_par_and_does_what_the_statement_says(target, length):
    puzzle = vt.practice(target, length, seed=3)
    puzzle.validate()
    result = puzzle.check(revealed(puzzle))
    assert result.passed and result.count == puzzle.par == length
    assert result.reason.endswith("No shorter answer exists.")
    inputs = dict(zip("ab", puzzle.examples, strict=True))
    lanes = puzzle.statement.removeprefix("Return the lanes ").rstrip(".").split(", ")
    wanted = [inputs[lane[0]].numpy()[int(lane[1:])] for lane in lanes]
    assert revealed(puzzle)(**inputs).numpy().tolist() == wanted


@cache
def every_move(target):
    """Where each call takes its bytes from, by running it. Bytes count from 1, and 0 is a zero."""
    toolbox, found = TOOLBOXES[target], []
    size = toolbox.examples()[0].type.bits // 8
    inputs = [vt.vec(range(n, n + size), "u8").view(toolbox.element) for n in (1, size + 1)]
    for name in toolbox.immediates:
        ctypes = [ctype for ctype, _ in INTRINSICS[name].prototype.parameters]
        choices = [ctype.allowed or [inputs[i]] for i, ctype in enumerate(ctypes)]
        calls = (INTRINSICS[name].function(*each) for each in itertools.product(*choices))
        found += [result.view("u8").numpy() for result in calls]
    return np.unique(found, axis=0)


def made_by(target, count):
    """Every register that so many instructions can make, by trying each program."""
    moves = every_move(target)

    def made(registers, left):
        pairs = itertools.product(registers, repeat=2)
        results = {row.tobytes() for x, y in pairs for row in np.uint8([0, *x, *y])[moves]}
        further = (made([*registers, each], left - 1) for each in results) if left > 1 else ()
        return results.union(*further)

    size = moves.shape[1]
    return made([bytes(range(n, n + size)) for n in (1, size + 1)], count)


@pytest.mark.parametrize(
    ("target", "length"),
    [
        *((target, 2) for target in TOOLBOXES),
        ("neon", 3),
        *(pytest.param(*each, marks=pytest.mark.slow) for each in [("neon", 4), ("avx2", 3)]),
    ],
)
def test_no_shorter_program_solves_a_puzzle(target, length):
    shorter = made_by(target, length - 1)
    size = every_move(target).shape[1]
    element = TOOLBOXES[target].element
    inputs = [vt.vec(range(n, n + size), "u8").view(element) for n in (1, size + 1)]
    for seed in range(20):
        goal = vt.practice(target, length, seed).solution(*inputs)
        assert goal.view("u8").numpy().tobytes() not in shorter
    search = ExhaustiveSearch(TOOLBOXES[target].routes)
    with_no_zero = sorted(each for each in shorter if 0 not in each)
    for each in with_no_zero[:: len(with_no_zero) // 300 + 1]:
        assert search.within(np.array([*each]) - 1, length - 1), [*each]


def test_seeds_differ_and_a_name_makes_its_puzzle_again():
    puzzles = [vt.practice("neon", 3, f"s{number}") for number in range(30)]
    assert len({each.statement for each in puzzles}) == 30
    assert vt.practice("avx2", 2, np.int64(7)).name == "practice-avx2-2-7"
    assert vt.practice(seed="7") is vt.practice(seed=7) is vt.exercises["practice-neon-2-7"]
    assert vt.practice(seed=-7).name == "practice-neon-2--7"


@pytest.mark.parametrize("seed", ["Zoë", "o'neil, [b]", "a.b@uni.edu", "<i>", "a\nb", "\ud800"])
def test_any_text_is_a_seed(seed):
    puzzle = vt.practice(seed=seed)
    assert puzzle.name.replace("-", "").replace("_", "").isalnum() and puzzle.name.isascii()
    assert vt.exercises[f"practice-neon-2-{seed}"] is vt.exercises[puzzle.name] is puzzle
    assert vt.practice(seed=unicodedata.normalize("NFD", seed)) is puzzle


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "avx"}, "neon, sse4, avx2 and avx512, not 'avx'. Did you mean avx2"),
        ({"target": 2}, "a string for target"),
        ({"length": 0}, "from 1 to 4 instructions, not 0"),
        ({"length": 5}, "from 1 to 4 instructions, not 5"),
        ({"length": 2.5}, "a whole number for length"),
        ({"seed": None}, "a whole number or a string for seed"),
        ({"seed": 0.5}, "a whole number or a string for seed"),
        ({"seed": " "}, "seed is blank"),
        ({"seed": "x" * 201}, "200 characters"),
        ({"seed": 10**5000}, "200 characters"),
    ],
    ids=itertools.count(),
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(vt.VectutorError, match=message):
        vt.practice(**arguments)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("practice-arm-2-1", "not 'arm'"),
        ("practice-neon-9-1", "not 9"),
        ("practice-neon-2-", "seed is blank"),
        ("practice-neon-2-{student}", "put an f before the quote"),
    ],
)
def test_a_bad_name_says_why(name, message):
    assert name not in vt.exercises
    with pytest.raises(vt.VectutorError, match=message):
        vt.exercise(name)


def test_a_puzzle_shows_its_goal_and_hints_and_keeps_to_its_toolbox(shown):
    puzzle = vt.practice("neon", 2, seed=2)
    card, goal, hints = shown(lambda: display(puzzle))
    assert "vextq_u16. Par: 2." in card["text/plain"]
    assert "[11, 0, 13, 2, 15, 4, 17, 6]" in goal["text/plain"]
    assert "c = neon.vrev32q_u16(b)" in hints["text/html"]
    assert shown(puzzle.reveal)[0]["text/plain"].startswith(puzzle.source)
    assert "is not allowed here" in puzzle.check(lambda a, b: a[::-1]).reason
    assert puzzle.check(lambda a, b: neon.vtrn1q_u16(b, a)).verdict.counterexample
    assert "own solution" in puzzle.check(lambda a, b: puzzle.solution(a, b)).reason


@every_target
def test_a_secret_puzzle_can_be_solved_at_par_and_shows_nothing_of_how(target, shown):
    puzzle = vt.practice(target, 2, "ada", secret=True)
    assert puzzle is vt.exercises[f"secret-{target}-2-ada"]
    assert puzzle.statement != vt.practice(target, 2, "ada").statement
    found = puzzle.search.solve().program
    result = puzzle.check(puzzle.replayed(Traced.of(found).transcript()))
    assert result.count == puzzle.par == 2 and result.reason.endswith("No shorter answer exists.")

    card, _goal = shown(lambda: display(puzzle))
    assert "Par: 2." in card["text/plain"]
    assert "comes with no solution" in shown(puzzle.reveal)[0]["text/plain"]
    assert [op.name for op in puzzle.goals[0].ops] == ["vector.shuffle"]
    with pytest.raises(vt.VectutorError, match="gives no instruction away"):
        puzzle.hint()


def test_the_answer_to_a_secret_x86_puzzle_may_have_any_integer_lanes():
    result = vt.practice("sse4", 2, "ada", secret=True).check(lambda a, b: a.view("i32"))
    assert result.verdict.kind == "different"


def test_a_lecturers_exercise_may_have_a_name_like_a_puzzles(scratch_registry):
    vt.exercises.add("practice-neon-1-zip", vt.vec(range(4), "i32"))(lambda v: v + v)
    assert vt.exercises["practice-neon-1-zip"].check(lambda v: v * 2).passed


def test_progress_has_the_puzzles_that_were_answered_here_or_in_a_saved_notebook(shown, tmp_path):
    saved = ["practice-avx2-4-bob: passed. Proved", "practice-arm-4-bob: passed. Proved"]
    cells = [{"outputs": [{"data": {"text/plain": text}} for text in saved]}]
    (tmp_path / "old.ipynb").write_text(json.dumps({"cells": cells}))
    shown(lambda: vt.exercise("practice-neon-1-a.b")(lambda a, b: a))
    wanted = {"practice-avx2-4-bob": "passed", "practice-neon-1-a_2eb": "failed"}
    assert vt.exercises.progress("practice", tmp_path).lessons == {"practice": wanted}
    assert vt.exercises.progress(folder=tmp_path).lessons["practice"] == wanted
    assert not [name for name in vt.exercises if name.startswith("practice")]

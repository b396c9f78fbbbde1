"""The site's wheels under Pyodide in node, against the same code on this machine."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from packaging.utils import canonicalize_name

from tests.course import puzzle_sample
from tests.lite import runtime
from tools.lite import wheels

pytestmark = pytest.mark.lite
ROOT = Path(__file__).parents[2]


def printed(command):
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=1800)
    assert run.returncode == 0, run.stdout[-2000:] + run.stderr[-3000:]
    return json.loads(run.stdout.splitlines()[-1])


@pytest.fixture(scope="module")
def outcomes(pyodide):
    """Under Pyodide, and here."""
    served, names = runtime.site_packages()
    node = ["node", Path(__file__).with_name("run.mjs"), pyodide, "tests.lite.outcomes"]
    commands = [*node, *served, *names], [sys.executable, "-m", "tests.lite.outcomes"]
    with ThreadPoolExecutor() as pool:
        there, here = pool.map(printed, commands)
    assert there["platform"] == ["emscripten", "int32"]
    return there, here


@pytest.mark.parametrize(
    ("answers", "status"), [("solutions", "passed"), ("right", "passed"), ("wrong", "failed")]
)
def test_answers_are_judged_in_the_same_words(outcomes, answers, status):
    there, here = (each[answers] for each in outcomes)
    assert there.keys() == here.keys()
    assert not {name: result for name, result in there.items() if result[0] != status}
    unlike = {name: (there[name], here[name]) for name in here if there[name] != here[name]}
    # Another version of Z3 may find another counterexample, so a few may differ in their numbers.
    assert len(unlike) <= (5 if status == "failed" else 0), unlike
    for pair in unlike.values():
        ours, theirs = (re.sub(r"-?\d+", "N", " ".join(result)) for result in pair)
        assert ours == theirs


def test_recorded_results_are_bit_exact(outcomes):
    mismatches = outcomes[0]["mismatches"]
    assert len(mismatches) > 3800
    assert not [*filter(None, mismatches.values())]


def test_a_count_is_read_past_its_low_32_bits(outcomes):
    """Past the width every bit has gone, which leaves 0, or the sign."""
    assert outcomes[0]["shifted far"] == [[0, 0], [0, -1]]


def test_a_seed_gives_the_same_puzzle(outcomes):
    assert outcomes[0]["puzzles"] == puzzle_sample.DIGESTS


def test_the_wheels_are_for_the_kernels_pyodide(pyodide):
    info = json.loads((pyodide / "full-lock.json").read_bytes())["info"]
    [z3] = (wheel for wheel in runtime.site_packages()[0] if wheels.name_of(wheel) == "z3-solver")
    assert z3.name.endswith(f"-pyemscripten_{info['abi_version']}_{info['arch']}.whl")


def test_pyodides_own_packages_are_new_enough(pyodide):
    """The kernel loads them by name, and checks no version."""
    listed = json.loads((pyodide / "full-lock.json").read_bytes())["packages"]
    served, names = runtime.site_packages()
    needed = [each for wheel in served for each in wheels.requirements(wheel)]
    needed = [each for each in needed if canonicalize_name(each.name) in names]
    assert {canonicalize_name(each.name) for each in needed} == set(names)
    for each in needed:
        assert listed[canonicalize_name(each.name)]["version"] in each.specifier, each

"""Random programs print what lli prints, as written and as opt reprints them.

`python -m tests.read.llvm.test_random_programs` records lli's output for the tests without LLVM.
"""

import hashlib
import json
import os
import subprocess
from pathlib import Path

import pytest

import vectutor as vt
from tests.marks import slow_except
from tests.read.llvm.random_programs import random_program

RECORDED = Path(__file__).parents[2] / "recorded" / "llvm.json"
RECORDED_SEEDS = range(25)
REPRINTS = [[], ["-O2"], ["-passes=instcombine<no-verify-fixpoint>,scalarize-masked-mem-intrin"]]


def tool(*command, text=""):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def digest(output):
    return hashlib.sha256(output.encode()).hexdigest()[:16]


@pytest.mark.parametrize("seed", slow_except(RECORDED_SEEDS[:10], RECORDED_SEEDS))
def test_against_recorded_lli(seed):
    output = vt.read_llvm(random_program(seed)).run().output
    assert digest(output) == json.loads(RECORDED.read_text())["outputs"][seed]


@pytest.mark.differential
@pytest.mark.parametrize("number", range(int(os.environ.get("VECTUTOR_PROGRAMS", 40))))
def test_against_lli(number):
    text = random_program(f"{os.environ.get('VECTUTOR_SEED', 0)} {number}")
    wanted = tool("lli-22", text=text)
    assert wanted
    for form in [text, *(tool("opt-22", "-S", *flags, text=text) for flags in REPRINTS)]:
        assert vt.read_llvm(form).run().output == wanted


if __name__ == "__main__":
    outputs = [digest(tool("lli-22", text=random_program(seed))) for seed in RECORDED_SEEDS]
    version = tool("lli-22", "--version").strip().splitlines()[0]
    RECORDED.write_text(json.dumps({"tool": version, "outputs": outputs}, indent=1) + "\n")

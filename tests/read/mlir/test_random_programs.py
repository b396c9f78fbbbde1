"""Seeded random programs print what mlir-runner prints.

`python -m tests.read.mlir.test_random_programs` records its output again.
"""

import json
import zlib
from pathlib import Path

import pytest

import vectutor as vt
from tests.marks import slow_except
from tests.read.mlir.random_programs import random_program
from tests.read.mlir.tools import SEED, mlir_opt, mlir_runner, version

FILE = Path(__file__).parents[2] / "recorded" / "mlir-programs.json"
RECORDED = range(16)


def output(text):
    return vt.read_mlir(text).run().output


def checksum(text):
    return f"{zlib.crc32(text.encode()):08x}"


@pytest.mark.parametrize("seed", slow_except(RECORDED[:8], RECORDED))
def test_a_program_prints_what_was_recorded(seed):
    expected, program = (
        json.loads(FILE.read_text())["checksums"][seed],
        vt.read_mlir(random_program(seed)),
    )
    assert checksum(program.run().output) == expected
    if seed % 4 == 0:
        assert checksum(output(program.to_mlir())) == expected


@pytest.mark.differential
@pytest.mark.parametrize("number", range(40))
def test_a_fresh_program_prints_what_mlir_runner_does(number):
    text = random_program(f"{SEED} {number}")
    expected, program = mlir_runner(text), vt.read_mlir(text)
    assert program.run().output == expected
    assert output(mlir_opt(text, "-canonicalize")) == expected
    assert output(mlir_opt(text, "-convert-scf-to-cf", "-cse", "-mlir-print-debuginfo")) == expected
    assert mlir_runner(program.to_mlir()) == expected


if __name__ == "__main__":
    checksums = [checksum(mlir_runner(random_program(seed))) for seed in RECORDED]
    FILE.write_text(json.dumps({"mlir-runner": version(), "checksums": checksums}, indent=1) + "\n")

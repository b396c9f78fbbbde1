"""What mlir-runner gave for each op. `python -m tests.write.recorded` records it again."""

import json
import zlib
from pathlib import Path

import numpy as np

from tests.read.mlir.tools import version
from tests.write.driver import model_outcome, runner_outcomes
from tests.write.vector_cases import CASES, make_cases
from vectutor.support import floats

FILE = Path(__file__).parents[1] / "recorded" / "vector.json"
SEED, COUNT = 0, 24


def comparable(case, outcome):
    """The lanes, with only what MLIR leaves open made uniform."""
    lists = []
    for thing, bits in zip(model_outcome(case.program), outcome, strict=True):
        element = thing.element
        if element.is_float and case.computes:
            bits = np.where(floats.is_nan(element, bits), floats.default_nan(element, "any"), bits)
        if element.is_float and case.either_zero:
            bits = np.where(bits == floats.sign_bit(element), 0, bits)
        lists.append(bits.tolist())
    return lists


def checksum(case, outcome):
    return f"{zlib.crc32(str(comparable(case, outcome)).encode()):08x}"


def record():
    checksums = {}
    for name in CASES:
        cases = make_cases(name, SEED, COUNT)
        outcomes = runner_outcomes([case.program for case in cases], inline=True)
        checksums[name] = " ".join(map(checksum, cases, outcomes))
    FILE.write_text(json.dumps({"mlir-runner": version(), "checksums": checksums}, indent=1) + "\n")


if __name__ == "__main__":
    record()

"""Print, as a line of JSON, what the course and the instructions give on this platform."""

import importlib
import json
import sys
from pathlib import Path

import numpy as np

import vectutor as vt
from tests.differential import model
from tests.isa.intrinsics.families import FAMILIES, RECORDS

TESTS = Path(__file__).parents[1]
MODULES = [
    importlib.import_module(f"tests.course.answers.{path.stem}")
    for path in sorted(TESTS.glob("course/answers/lesson_*.py"))
]
SLOW = {"fast-math-energy"}  # on whose other right answer the prover uses all its time


def judged(name, answer):
    result = vt.exercises[name].check(answer)
    return [result.status, result.reason]


def answers(table, skipped=()):
    return {
        f"{name} {number}": judged(name, answer)
        for module in MODULES
        for name, listed in getattr(module, table, {}).items()
        for number, answer in enumerate(listed)
        if name not in skipped
    }


def mismatches():
    """One recorded case of each name. The recordings' bf16 lanes would need ml_dtypes."""
    found = {}
    for members in FAMILIES.values():
        for place, intrinsic in enumerate(members):
            record = RECORDS[intrinsic.name]
            if "bf" not in str(record.prototype) and "bh" not in str(record.prototype):
                mismatch = model.first_mismatch(record, [place % len(record.checksums)])
                found[intrinsic.name] = mismatch
    return found


if __name__ == "__main__":
    outcomes = {
        "platform": [sys.platform, np.dtype(int).name],
        "solutions": {name: judged(name, each.solution) for name, each in vt.exercises.items()},
        "right": answers("RIGHT", SLOW),
        "wrong": answers("WRONG"),
        "mismatches": mismatches(),
    }
    print(json.dumps(outcomes))

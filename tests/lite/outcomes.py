"""Print, as a line of JSON, what the course and the instructions give on this platform."""

import importlib
import json
import re
import sys
from pathlib import Path

import numpy as np

import vectutor as vt
from tests.course import puzzle_sample
from tests.differential import model
from tests.isa.intrinsics.families import FAMILIES, RECORDS
from vectutor.core import arithmetic
from vectutor.core.instruction import instruction
from vectutor.core.parameters import Operand

TESTS = Path(__file__).parents[1]
MODULES = [
    importlib.import_module(f"tests.course.answers.{path.stem}")
    for path in sorted(TESTS.glob("course/answers/lesson_*.py"))
]
SLOW = {"fast-math-energy"}  # on whose other right answer the prover uses all its time


def judged(name, answer):
    result = vt.exercises[name].check(answer)
    return [result.status, result.reason]


def solution(exercise):
    """A prediction is answered with its lanes, and not with its code."""
    if exercise.kind != "predict":
        return exercise.solution
    return lambda: next(x.SCALAR[exercise.name] for x in MODULES if exercise.name in x.SCALAR)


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
            if not re.search(r"bfloat16|bf16|\dbh\b", str(record.prototype)):
                mismatch = model.first_mismatch(record, [place % len(record.checksums)])
                found[intrinsic.name] = mismatch
    return found


def shifted_far():
    lanes, counts = vt.vec([64, -64], "i64"), vt.vec([1 << 32, (1 << 62) + 1], "i64")
    declare = instruction("shifts", Operand("a"), Operand("count"))
    shifts = declare(lambda a, count: (arithmetic.shl(a, count), arithmetic.shr(a, count)))
    return [each.numpy().tolist() for each in shifts(lanes, counts)]


if __name__ == "__main__":
    outcomes = {
        "platform": [sys.platform, np.dtype(int).name],
        "solutions": {name: judged(name, solution(each)) for name, each in vt.exercises.items()},
        "right": answers("RIGHT", SLOW),
        "wrong": answers("WRONG"),
        "mismatches": mismatches(),
        "shifted far": shifted_far(),
        "puzzles": puzzle_sample.digests(),
    }
    print(json.dumps(outcomes))

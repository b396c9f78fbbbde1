"""The corners of the language. The differential test has lli confirm each expected value."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import vectutor as vt

FILE = Path(__file__).with_name("features.ll")
EXPECTED = {
    "field_offsets": [24, 22, 11, -16],
    "pointers_in_globals": [19],
    "count_up": [6],
    "quoted_names": [1, -2, 3, -4],
    "recursion": [120],
    "passed_by_value": [1],
    "small_floats": [0x3E00, 0x4200, 0x40C0, 0xC040 - 0x10000],
    "signalling_nan": [0x7FA00001],
    "hexadecimal": [47],
    "mask_in_memory": [13],
    "wide_integer": [1],
    "transposed": [10, 12, 14, 11, 13, 15],
    "dealt_and_swapped": [11, 10, 13, 12, 15, 14],
    "three_ways": [6, 4, 2, 5, 3, 1],
    "active_lanes": [1, 1, 1, 0],
    "overflows": [1, 1, 0, 0],
    "negative_zero_or_nan": [1, 0, 1, 0, 0, 0],
    "overlapping_move": [10, 10, 11, 12, 13, 14],
}


def lanes(program):
    return np.ravel(program.run().results[0].numpy()).tolist()


@pytest.mark.parametrize("name", EXPECTED)
def test_result(name):
    assert lanes(vt.read_llvm(FILE, name)) == EXPECTED[name]


def test_each_run_has_its_own_globals():
    for name in ("count_up", "pointers_in_globals"):
        program = vt.read_llvm(FILE, name)
        assert lanes(program) == lanes(program) == EXPECTED[name]


@pytest.mark.differential
@pytest.mark.parametrize("name", EXPECTED)
def test_lli_agrees_with_the_expected_value(name):
    type = vt.read_llvm(FILE, name).result_types[0]
    element, vector = type.element.name, f"<{type.lanes} x {type.element}>"
    returned = vector if type.shape else element
    lines = [f"%r = call {returned} @{name}()", f"%v = bitcast {returned} %r to {vector}"]
    widen = {"i1": "zext", "i64": "bitcast"}.get(element, "sext")
    for i in range(type.lanes):
        lines.append(f"%e{i} = extractelement {vector} %v, i32 {i}")
        lines.append(f"%w{i} = {widen} {element} %e{i} to i64")
        lines.append(f"call i32 (ptr, ...) @printf(ptr @format, i64 %w{i})")
    driver = '@format = constant [6 x i8] c"%lld \\00"\ndeclare i32 @printf(ptr, ...)\n'
    driver += "define i32 @main() {\n" + "\n".join(lines) + "\nret i32 0\n}\n"
    lower = ["opt-22", "-passes=lower-matrix-intrinsics,instsimplify"]  # lli knows no matrices
    text = (FILE.read_text() + driver).encode()
    lowered = subprocess.run(lower, input=text, capture_output=True, check=True).stdout
    printed = subprocess.run(["lli-22"], input=lowered, capture_output=True, check=True).stdout
    assert list(map(int, printed.split())) == EXPECTED[name]

"""`arith.truncf` in each mode, against a search among all the narrow floats."""

import bisect
import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

import vectutor as vt

DTYPES = {"f16": np.float16, "bf16": ml_dtypes.bfloat16, "f32": np.float32, "f64": np.float64}
MODES = ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"]


def sizes_of(narrow):
    """Every finite float from +0 up, so that a place in the list is a float's bits."""
    with np.errstate(invalid="ignore"):
        numbers = np.arange(1 << 15, dtype=np.uint16).view(DTYPES[narrow]).astype(float)
    return numbers[np.isfinite(numbers)].tolist()


def rounded_bits(number, sizes, mode):
    is_negative, size = math.copysign(1, number) < 0, abs(number)
    below = bisect.bisect_right(sizes, size) - 1
    if math.isinf(size) or sizes[below] == size:
        goes_out = math.isinf(size)
    elif "nearest" in mode:
        gap = sizes[below + 1] - sizes[below] if size < sizes[-1] else sizes[-1] - sizes[-2]
        part = (Fraction(size) - Fraction(sizes[below])) / Fraction(gap)
        goes_out = part > 0.5 or (part == 0.5 and (mode == "to_nearest_away" or below % 2))
    else:
        goes_out = mode == ("downward" if is_negative else "upward")
    return (is_negative << 15) + below + goes_out


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("wide", "narrow"), [("f32", "bf16"), ("f32", "f16"), ("f64", "bf16")])
def test_each_mode_picks_the_right_neighbour(wide, narrow, mode):
    sizes, dtype = sizes_of(narrow), DTYPES[wide]
    places = [0, 1, 2, 1023, 1024, 15360, 16256, 16257, len(sizes) - 2]
    numbers = [1.0077, math.inf, sizes[-1], sizes[-1] * 1.001, float(np.finfo(dtype).max)]
    for place in places:
        middle = dtype((sizes[place] + sizes[place + 1]) / 2)
        numbers += [sizes[place], middle, *np.nextafter(middle, np.array([0, np.inf], dtype))]
    given = np.array([*numbers, *(-each for each in numbers)], dtype)
    old, new = (f"vector<{len(given)}x{lane}>" for lane in (wide, narrow))
    text = f"""func.func @f(%v: {old}) -> {new} {{
      %r = arith.truncf %v {mode} : {old} to {new}
      return %r : {new}
    }}"""
    expected = [rounded_bits(number, sizes, mode) for number in given.tolist()]
    by_number = text.replace(mode, f"{{roundingmode = {MODES.index(mode)} : i32}}")
    for source in (text, by_number, vt.read_mlir(text).to_mlir()):
        (result,) = vt.read_mlir(source, v=given).run().results
        assert result.data.bits.tolist() == expected

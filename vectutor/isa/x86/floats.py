"""Float arithmetic, lane by lane."""

from typing import Any

import numpy as np

from vectutor.core import arithmetic
from vectutor.core.moves import move, select
from vectutor.core.operators import Binary
from vectutor.core.value import Value, constant
from vectutor.isa.family import table
from vectutor.isa.lane_math import is_nan, larger, smaller

from .forms import AVX, FLOATS, X86, forms
from .masking import KEEPING_FIRST, KEEPING_THIRD, ZEROING, maskable
from .operations import ADD_OR_SUBTRACT, add, describe_rounding, multiply, rounding_mode, subtract

family = X86.family

EVERY_FLOAT = forms(FLOATS)
BASIC = ADD_OR_SUBTRACT + table(
    "op compute symbol Verb",
    ("mul", multiply, "*", "Multiply"),
    ("div", lambda a, b: arithmetic.fdiv(a, b, nan="x86"), "/", "Divide"),
)
EXTREMES = table(
    "op compute symbol more", ("max", larger, ">", "larger"), ("min", smaller, "<", "smaller")
)


@maskable()
@family("{V} {mm}_{op}_{t}({V} a, {V} b)", "{v}{op}{x}", EVERY_FLOAT, BASIC)
def basic(a: Value, b: Value, *, compute: Binary) -> Value:
    """{Verb}, lane by lane.

    r[i] = a[i] {symbol} b[i]
    """
    return compute(a, b)


@maskable()
@family("{V} {mm}_{op}_{t}({V} a, {V} b)", "{v}{op}{x}", EVERY_FLOAT, EXTREMES)
def extreme(a: Value, b: Value, *, compute: Binary) -> Value:
    """Keep the {more} of each pair of lanes; with a NaN or two zeros, keep the second.

    r[i] = a[i] if a[i] {symbol} b[i] else b[i]
    """
    return compute(a, b)


@maskable()
@family("{V} {mm}_sqrt_{t}({V} a)", "{v}sqrt{x}", EVERY_FLOAT)
def square_root(a: Value) -> Value:
    """Take the square root of each lane.

    r[i] = sqrt(a[i])
    """
    return arithmetic.fsqrt(a, nan="x86")


def _signed(a: Value, sign: str) -> Value:
    """A fused instruction's minus leaves the sign of a NaN alone."""
    return select(is_nan(a), a, -a) if sign == "-" else a


def _alternate(even: Value, odd: Value) -> Value:
    return move(lambda even, odd: np.where(even % 2, odd, even), even, odd)


@maskable(KEEPING_FIRST, KEEPING_THIRD, ZEROING)
@family(
    "{V} {mm}_f{n}m{op}_{t}({V} a, {V} b, {V} c)",
    "vf{n}m{op}231{x}",
    EVERY_FLOAT,
    table("n minus negate", ("", "", ""), ("n", "-", ", negate the product")),
    table("op symbol verb", ("add", "+", "add"), ("sub", "-", "subtract")),
)
def fused_multiply_add(a: Value, b: Value, c: Value, *, minus: str, symbol: str) -> Value:
    """Multiply the first two registers{negate}, then {verb} the third, fused: rounded only once.

    r[i] = {minus}a[i] * b[i] {symbol} c[i]
    """
    return arithmetic.fma(_signed(a, minus), b, _signed(c, symbol), nan="x86")


@maskable(KEEPING_FIRST, KEEPING_THIRD, ZEROING)
@family(
    "{V} {mm}_fm{op}_{t}({V} a, {V} b, {V} c)",
    "vfm{op}231{x}",
    EVERY_FLOAT,
    table("op even odd adding", ("addsub", "-", "+", "odd"), ("subadd", "+", "-", "even")),
)
def fused_alternating(a: Value, b: Value, c: Value, *, even: str, odd: str) -> Value:
    """Multiply, then add the third register in {adding} lanes and subtract it in the rest, fused.

    r[i] = a[i] * b[i] {odd} c[i] if i % 2 else a[i] * b[i] {even} c[i]
    """
    return arithmetic.fma(a, b, _alternate(_signed(c, even), _signed(c, odd)), nan="x86")


@family("{V} {mm}_addsub_{t}({V} a, {V} b)", "{v}addsub{x}", forms(FLOATS, *AVX))
def alternating(a: Value, b: Value) -> Value:
    """Subtract in the even lanes and add in the odd ones, as a complex multiply needs.

    r[i] = a[i] + b[i] if i % 2 else a[i] - b[i]
    """
    return _alternate(subtract(a, b), add(a, b))


@family(
    "{V} {mm}_round_{t}({V} a, 0..15 rounding)",
    "{v}round{x}",
    forms(FLOATS, *AVX),
    detail=describe_rounding,
)
def round_(a: Value, rounding: int) -> Value:
    """Round each lane to a whole number that is still a float.

    r[i] = round(a[i])
    rounding & 3 is 0 for nearest (ties to even), 1 down, 2 up, 3 towards zero; 4 means nearest.
    """
    return arithmetic.fround(a, rounding_mode(rounding), nan="x86")


@family(
    "{V} {mm}_{op}_{t}({V} a)",
    "{machine}",
    [{**form, "machine": "{v}round{x}"} for form in forms(FLOATS, *AVX)]
    + [{**form, "machine": "vrndscale{x}"} for form in forms(FLOATS, 512)],
    table("op mode", ("floor", "down"), ("ceil", "up")),
)
def round_one_way(a: Value, *, mode: Any) -> Value:
    """Round each lane {mode}, to a whole number that is still a float.

    r[i] = {op}(a[i])
    """
    return arithmetic.fround(a, mode, nan="x86")


@maskable()
@family(
    "{V} {mm}_roundscale_{t}({V} a, 0..255 imm8)",
    "vrndscale{x}",
    EVERY_FLOAT,
    detail=describe_rounding,
)
def round_to_fraction(a: Value, imm8: int) -> Value:
    """Round each lane, keeping as many bits after the point as the top half of imm8 says.

    r[i] = round(a[i] * 2**m) / 2**m, where m = imm8 >> 4
    The low bits of imm8 give the direction, as for _mm_round_{t}.
    """
    up, down = (constant(2.0 ** (sign * (imm8 >> 4)), a.element) for sign in (1, -1))
    rounded = multiply(arithmetic.fround(multiply(a, up), rounding_mode(imm8), nan="x86"), down)
    return select(abs(a) >= 2.0**a.element.fraction_bits, a, rounded)  # whole, and might overflow

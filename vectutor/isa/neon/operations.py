"""Arm's arithmetic on one pair of lanes, integer or float, for the families to share."""

from typing import Any

from vectutor.core import arithmetic
from vectutor.core.arithmetic import fround
from vectutor.core.moves import select
from vectutor.core.notation import written
from vectutor.core.operators import Binary, unsigned
from vectutor.core.value import Value, constant
from vectutor.isa.family import table
from vectutor.isa.lane_math import (
    is_nan,
    larger,
    on_any_lanes,
    shift_right,
    shift_right_rounding,
    signed,
    smaller,
    top_bit,
)
from vectutor.support import floats

add = on_any_lanes(arithmetic.add, arithmetic.fadd, "arm")
subtract = on_any_lanes(arithmetic.sub, arithmetic.fsub, "arm")
multiply = on_any_lanes(arithmetic.mul, arithmetic.fmul, "arm")


def is_signalling(a: Value) -> Value:
    return is_nan(a) & ((unsigned(a) & floats.quiet_bit(a.element)) == 0)


def is_zero_times_infinity(a: Value, b: Value) -> Value:
    return is_nan(multiply(a, b)) & ~is_nan(a) & ~is_nan(b)


def whole(a: Value, mode: Any) -> Value:
    """Round to a whole number, in one of the DIRECTIONS."""
    if mode != "away":
        return fround(a, mode, nan="arm")
    cut = fround(a, "zero", nan="arm")
    step = select(top_bit(a), constant(-1, a.element), constant(1, a.element))
    return written("round_away", select(abs(subtract(a, cut)) >= 0.5, add(cut, step), cut), a)


def _extreme(of_integers: Binary, sign: int) -> Binary:
    def pick(a: Value, b: Value) -> Value:
        if not a.element.is_float:
            return of_integers(a, b)
        high, low = (a, b)[::sign]
        wins = select(a == b, signed(high) > signed(low), high > low)  # +0 is above -0
        chosen = select(is_nan(a) | is_nan(b), add(a, b), select(wins, a, b))  # add picks the NaN
        return written("max" if sign > 0 else "min", chosen, a, b)

    return pick


def _preferring_numbers(extreme: Binary) -> Binary:
    def unless_missing(a: Value, b: Value) -> Value:
        return select(is_nan(a) & ~is_signalling(a) & ~is_nan(b), b, a)

    return lambda a, b: extreme(unless_missing(a, b), unless_missing(b, a))


maximum, minimum = _extreme(larger, 1), _extreme(smaller, -1)

ADD_OR_SUBTRACT = table(
    "op compute symbol Verb", ("add", add, "+", "Add"), ("sub", subtract, "-", "Subtract")
)
ACCUMULATE = table(
    "op compute symbol verb to",
    ("a", add, "+", "add", "to"),
    ("s", subtract, "-", "subtract", "from"),
)
SIGNS = table("op symbol verb to", ("a", "+", "add", "to"), ("s", "-", "subtract", "from"))
EXTREMES = table(
    "op compute more most",
    ("max", maximum, "larger", "largest"),
    ("min", minimum, "smaller", "smallest"),
)
EXTREME_NUMBERS = [{**row, "compute": _preferring_numbers(row["compute"])} for row in EXTREMES]
ROUNDINGS = table(
    "r shift rounded plus",
    ("", shift_right, "rounded down", ""),
    ("r", shift_right_rounding, "rounded to nearest", " + 1/2"),
)
DIRECTIONS = table(
    "letter mode_letter mode how",
    ("", "z", "zero", "towards zero"),
    ("n", "n", "nearest", "to nearest, ties to even"),
    ("a", "a", "away", "to nearest, ties away from zero"),
    ("m", "m", "down", "down"),
    ("p", "p", "up", "up"),
)

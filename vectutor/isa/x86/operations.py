"""What the x86 families share: arithmetic with x86's choice of NaN, and 128-bit blocks."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vectutor.core import arithmetic
from vectutor.core.moves import bitcast, move, select
from vectutor.core.operators import unsigned
from vectutor.core.origin import ZERO
from vectutor.core.value import Value
from vectutor.isa.family import table
from vectutor.isa.lane_math import add_saturating, on_any_lanes, subtract_saturating
from vectutor.support import floats
from vectutor.support.types import Array

add = on_any_lanes(arithmetic.add, arithmetic.fadd, "x86")
subtract = on_any_lanes(arithmetic.sub, arithmetic.fsub, "x86")
multiply = on_any_lanes(arithmetic.mul, arithmetic.fmul, "x86")

ADD_OR_SUBTRACT = table(
    "op compute symbol Verb", ("add", add, "+", "Add"), ("sub", subtract, "-", "Subtract")
)
SATURATING = table(
    "op compute symbol Verb",
    ("add", add_saturating, "+", "Add"),
    ("sub", subtract_saturating, "-", "Subtract"),
)


def in_blocks(route: Callable[..., Any], *sources: Value) -> Value:
    """A move that treats each 128-bit block as a register of its own, as most of AVX does."""
    per_block = 128 // sources[0].element.bits

    def whole(*ids: Array) -> Array:
        blocks = zip(*(each.reshape(-1, per_block) for each in ids), strict=True)
        return np.concatenate([route(*block) for block in blocks])

    return move(whole, *sources)


def padded(a: Value, lanes: int, marker: int = ZERO) -> Value:
    """The same lanes, and then zeros or undefined lanes to fill a register."""
    if a.shape == (lanes,):
        return a
    return move(lambda ids: np.append(ids, np.full(lanes - ids.size, marker)), a)


def low(a: Value, lanes: int) -> Value:
    """The first lanes. A mask has at least 8, however few the register has."""
    return a if len(a) == lanes else a[:lanes]


def signed_zero(a: Value) -> Value:
    return bitcast(unsigned(a) & floats.sign_bit(a.element), a.element)


def flushed(a: Value) -> Value:
    """With a zero of the same sign for each subnormal."""
    return select((unsigned(a) & floats.infinity(a.element)) == 0, signed_zero(a), a)


def fields(immediate: int, bits: int, count: int) -> list[int]:
    """The selectors packed in an immediate, from its low bits up."""
    return [(immediate >> (bits * k)) & ((1 << bits) - 1) for k in range(count)]


def rounding_mode(rounding: int) -> arithmetic.Rounding:
    """What an _MM_FROUND immediate asks for. Bit 2 asks for the default, which is nearest."""
    modes: list[arithmetic.Rounding] = ["nearest", "down", "up", "zero"]
    return modes[0 if rounding & 4 else rounding & 3]


def describe_rounding(rounding: int) -> str:
    mode = rounding_mode(rounding)
    direction = f"to {mode}" if mode in ("nearest", "zero") else mode
    return f"Here it rounds {direction}."

"""IEEE 754 on raw bits, rounding to nearest even, with each architecture's choice of NaN.

Everything is computed in float64 and rounded once more. For + - × ÷ and √ of narrower floats that
second rounding is harmless; where it is not, the float64 is rounded to odd.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import Literal

import numpy as np

from .types import Array, Element

# Which NaN an operation gives. "x86": the first NaN operand. "arm": the first signalling one, or
# else the first. "any", for IR, which leaves it open: the largest, so that a + b is b + a.
NanRule = Literal["x86", "arm", "any"]
_fresh_nans: ContextVar[NanRule] = ContextVar("fresh_nans", default="any")


@contextmanager
def making_nans_as(rule: NanRule) -> Iterator[None]:
    """Under "any", an invalid operation gives the default NaN of this rule."""
    token = _fresh_nans.set(rule)
    try:
        yield
    finally:
        _fresh_nans.reset(token)


def sign_bit(element: Element) -> int:
    return 1 << (element.bits - 1)


def quiet_bit(element: Element) -> int:
    return 1 << (element.fraction_bits - 1)


def infinity(element: Element) -> int:
    return sign_bit(element) - (1 << element.fraction_bits)


def default_nan(element: Element, rule: NanRule) -> int:
    """The NaN that an invalid operation, such as 0 / 0, makes."""
    return infinity(element) | quiet_bit(element) | (sign_bit(element) if rule == "x86" else 0)


def is_nan(element: Element, bits: Array) -> Array:
    return (bits & (sign_bit(element) - 1)) > infinity(element)


def is_denormal(element: Element, bits: Array) -> Array:
    size = bits & (sign_bit(element) - 1)
    return (size > 0) & (size < 2 * quiet_bit(element))


def to_float64(element: Element, bits: Array) -> Array:
    """Exact, but for the payloads of NaNs."""
    if element.name == "bf16":
        return (bits.astype(np.uint32) << 16).view(np.float32).astype(np.float64)
    return bits.view(element.dtype).astype(np.float64)


def from_float64(element: Element, exact: Array) -> Array:
    if element.name != "bf16":
        return exact.astype(element.dtype).view(element.container)
    single = exact.astype(np.float32)
    bits = round_to_odd(single, exact - single).view(np.uint32)
    rounded = (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16
    return np.where(np.isnan(exact), bits >> 16, rounded).astype(np.uint16)


def round_to_odd(rounded: Array, error: Array) -> Array:
    """Mark an inexact result in its last bit, so that rounding it again is like rounding once."""
    even = (rounded.view(f"u{rounded.itemsize}") & 1) == 0
    towards = np.copysign(np.inf, error).astype(rounded.dtype)
    inexact = (np.abs(error) > 0) & np.isfinite(rounded)
    return np.where(even & inexact, np.nextafter(rounded, towards), rounded)


def sum_to_odd(a: Array, b: Array) -> Array:
    total = a + b
    b_part = total - a
    return round_to_odd(total, (a - (total - b_part)) + (b - b_part))  # Knuth's two-sum


def from_integers(element: Element, integers: Array) -> Array:
    if element.bits == 64 or integers.itemsize < 8:
        return from_float64(element, integers.astype(np.float64))
    low = integers & 0xFFFFFFFF  # each half fits a float64 exactly
    halves = (integers - low).astype(np.float64), low.astype(np.float64)
    return from_float64(element, sum_to_odd(*halves))


def convert(source: Element, target: Element, bits: Array) -> Array:
    """Change width. A NaN turns quiet, and keeps its sign and the top of its payload."""
    wide = bits.astype(np.uint64)
    payload = (wide << (64 - source.fraction_bits)) >> (64 - target.fraction_bits)
    nan = ((wide >> (source.bits - 1)) << (target.bits - 1)) | default_nan(target, "any") | payload
    rounded = from_float64(target, to_float64(source, bits))
    return np.where(is_nan(source, bits), nan.astype(target.container), rounded)


def round_result(element: Element, exact: Array, rule: NanRule, operands: Sequence[Array]) -> Array:
    """The bits of an operation's result, with the NaN that the rule picks where it is one."""
    bits, nan = from_float64(element, exact), np.isnan(exact)
    if not np.count_nonzero(nan):
        return bits
    return np.where(nan, choose_nan(element, rule, operands), bits)


def fma(element: Element, rule: NanRule, a: Array, b: Array, c: Array) -> Array:
    """The bits of a × b + c, rounded once."""
    x, y, z = (to_float64(element, bits) for bits in (a, b, c))
    exact = _unrounded_fma(element, x, y, z)
    if rule != "arm":
        return round_result(element, exact, rule, (a, b, c))
    # Arm looks at the addend first, but a quiet NaN there loses to an invalid 0 × ∞.
    invalid = (np.isinf(x) & (y == 0)) | (np.isinf(y) & (x == 0))
    loses = invalid & ((c & quiet_bit(element)) != 0)
    return round_result(element, exact, rule, (np.where(loses, 0, c), a, b))


def _unrounded_fma(element: Element, a: Array, b: Array, c: Array) -> Array:
    """a × b + c, as a float64 that rounds to `element` as the exact value does."""
    if element.bits < 64:
        return sum_to_odd(a * b, c)  # the product is exact
    return np.array([_exact_fma(*lane) for lane in zip(a, b, c, strict=True)])


def _exact_fma(a: float, b: float, c: float) -> float:
    if not (math.isfinite(a) and math.isfinite(b)) or a == 0 or b == 0:
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def choose_nan(element: Element, rule: NanRule, operands: Sequence[Array]) -> Array:
    """The NaN that each lane gives, if it gives one."""
    quiet = quiet_bit(element)
    if rule == "any":
        largest = np.max([(bits | quiet) * is_nan(element, bits) for bits in operands], axis=0)
        return np.where(largest, largest, default_nan(element, _fresh_nans.get()))
    candidates = [(is_nan(element, bits), bits) for bits in operands]
    if rule == "arm":
        candidates = [(nan & ((bits & quiet) == 0), bits) for nan, bits in candidates] + candidates
    chosen = np.full_like(operands[0], default_nan(element, rule))
    for wins, bits in reversed(candidates):
        chosen = np.where(wins, bits | quiet, chosen)
    return chosen


def ulps_apart(element: Element, a: Array, b: Array) -> Array:
    """How many steps from one float to the next lie between two. A NaN is far from any number."""
    sign = sign_bit(element)
    x, y = ((bits & (sign - 1)).astype(np.uint64) for bits in (a, b))
    steps = np.where((a ^ b) & sign, x + y, np.maximum(x, y) - np.minimum(x, y)).astype(np.float64)
    is_odd = (np.maximum(x, y) >= infinity(element)) & (a != b)
    return np.where(is_odd, np.inf, steps)

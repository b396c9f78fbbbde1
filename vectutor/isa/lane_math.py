"""Small steps that NEON and x86 bodies share, composed from the primitives."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vectutor.core import arithmetic
from vectutor.core.arithmetic import convert
from vectutor.core.floats import NanRule
from vectutor.core.moves import bitcast, move, select
from vectutor.core.origin import ZERO
from vectutor.core.types import Element, Type
from vectutor.core.value import Value, constant, filled

Binary = Callable[[Value, Value], Value]


def on_any_lanes(on_integers: Binary, on_floats: Callable[..., Value], nan: NanRule) -> Binary:
    return lambda a, b: on_floats(a, b, nan=nan) if a.element.is_float else on_integers(a, b)


def zeros(type: Type) -> Value:
    return filled(type, ZERO)


def signed(a: Value) -> Value:
    """The bits of any lanes, as signed integers."""
    return bitcast(a, Element.integer(a.element.bits, signed=True))


def top_bit(a: Value) -> Any:
    return signed(a) < 0


def is_nan(a: Value) -> Any:
    return a != a


def all_ones_where(condition: Value, element: Element) -> Value:
    """What a vector compare gives: every bit of a lane set, or none."""
    minus_one_or_zero = bitcast(condition, Element.integer(1, signed=True))
    return convert(minus_one_or_zero, Element.integer(element.bits, signed=True))


def widen(a: Value) -> Any:
    """The same numbers in lanes of twice the width."""
    return convert(a, Element.integer(2 * a.element.bits, a.element.signed))


def larger(a: Value, b: Value) -> Value:
    return select(a > b, a, b)


def smaller(a: Value, b: Value) -> Value:
    return select(a < b, a, b)


def distance(a: Value, b: Value) -> Value:
    return select(a > b, a - b, b - a)


def saturate(a: Value, element: Element) -> Value:
    """Each number in a narrower lane, or the nearest that fits there."""
    if a.element.signed:
        a = larger(a, constant(element.lowest, a.element))
    return convert(smaller(a, constant(element.highest, a.element)), element)


def _limit(a: Value) -> Value:
    """The end of the range on the side of each lane's sign."""
    lowest, highest = (constant(end, a.element) for end in (a.element.lowest, a.element.highest))
    return select(a < 0, lowest, highest)


def add_saturating(a: Value, b: Value) -> Value:
    total = a + b
    if a.element.signed:
        return select((a ^ total) & (b ^ total) < 0, _limit(a), total)
    return select(total < a, constant(a.element.highest, a.element), total)


def subtract_saturating(a: Value, b: Value) -> Value:
    difference = a - b
    if not a.element.signed:
        return select(a < b, constant(0, a.element), difference)
    return select((a ^ b) & (a ^ difference) < 0, _limit(a), difference)


def _count(a: Value, count: int | Value) -> Value:
    return count if isinstance(count, Value) else constant(min(count, a.element.bits), a.element)


def shift_left(a: Value, count: int | Value) -> Any:
    """Unlike `<<`, this is defined for counts past the width: every bit has gone."""
    return arithmetic.shl(a, _count(a, count))


def shift_right(a: Value, count: int | Value) -> Any:
    return arithmetic.shr(a, _count(a, count))


def shift_right_rounding(a: Value, count: int | Value) -> Any:
    """Adding back the last bit that fell off rounds to nearest, and cannot overflow."""
    return shift_right(a, count) + (shift_right(a, count - 1) & 1)


def with_lane(a: Value, lane: int, value: Value) -> Value:
    return move(lambda a, value: np.where(a == lane, value, a), a, value)


def interleave(a: Any, b: Any) -> Any:
    """A route: a0, b0, a1, b1... along the last axis."""
    return np.stack([a, b], axis=-1).reshape(*a.shape[:-1], -1)


def by_pairs(combine: Binary, a: Value) -> Value:
    """Combine lanes 0 and 1, lanes 2 and 3, and so on."""
    return combine(a[..., 0::2], a[..., 1::2])


def fold_pairs(combine: Binary, a: Value) -> Any:
    """Reduce the last axis by a tree of neighbours."""
    while a.shape[-1] > 1:
        a = by_pairs(combine, a)
    return a[..., 0]


def fold_halves(combine: Binary, a: Value) -> Any:
    """Reduce the last axis by laying its upper half on its lower, again and again."""
    while half := a.shape[-1] // 2:
        a = combine(a[..., :half], a[..., half:])
    return a[..., 0]

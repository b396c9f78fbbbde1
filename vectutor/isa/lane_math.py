"""Small steps that the bodies of instructions share, composed from the primitives."""

from collections.abc import Callable

import numpy as np

from vectutor.core import arithmetic
from vectutor.core.arithmetic import convert
from vectutor.core.moves import bitcast, move, select
from vectutor.core.notation import written
from vectutor.core.operators import Binary
from vectutor.core.origin import ZERO
from vectutor.core.value import Value, constant, filled
from vectutor.support.floats import NanRule
from vectutor.support.types import Array, Element, Type


def on_any_lanes(on_integers: Binary, on_floats: Callable[..., Value], nan: NanRule) -> Binary:
    return lambda a, b: on_floats(a, b, nan=nan) if a.element.is_float else on_integers(a, b)


def zeros(type: Type) -> Value:
    return filled(type, ZERO)


def signed(a: Value) -> Value:
    """The bits of any lanes, as signed integers."""
    return bitcast(a, Element.integer(a.element.bits, signed=True))


def top_bit(a: Value) -> Value:
    return signed(a) < 0


def is_nan(a: Value) -> Value:
    return a != a


def all_ones_where(condition: Value, element: Element) -> Value:
    """What a vector compare gives: every bit of a lane set, or none."""
    minus_one_or_zero = bitcast(condition, Element.integer(1, signed=True))
    return convert(minus_one_or_zero, Element.integer(element.bits, signed=True))


def widen(a: Value) -> Value:
    """The same numbers in lanes of twice the width."""
    return convert(a, Element.integer(2 * a.element.bits, a.element.signed))


def larger(a: Value, b: Value) -> Value:
    return written("max", select(a > b, a, b), a, b)


def smaller(a: Value, b: Value) -> Value:
    return written("min", select(a < b, a, b), a, b)


def distance(a: Value, b: Value) -> Value:
    return written("abs −", select(a > b, a - b, b - a), a, b)


def saturate(a: Value, element: Element) -> Value:
    """Each number in a narrower lane, or the nearest that fits there."""
    raised = larger(a, constant(element.lowest, a.element)) if a.element.signed else a
    return written(
        "sat", convert(smaller(raised, constant(element.highest, a.element)), element), a
    )


def add_with_overflow(a: Value, b: Value) -> tuple[Value, Value]:
    """The wrapped sum, and the lanes in which it did not fit."""
    total = a + b
    return total, (((a ^ total) & (b ^ total)) < 0 if a.element.signed else total < a)


def subtract_with_overflow(a: Value, b: Value) -> tuple[Value, Value]:
    difference = a - b
    return difference, (((a ^ b) & (a ^ difference)) < 0 if a.element.signed else a < b)


def multiply_with_overflow(a: Value, b: Value) -> tuple[Value, Value]:
    product = a * b
    if a.element.bits <= 32:  # which is far easier to prove things about than a division
        exact = widen(a) * widen(b)
        return product, (exact < a.element.lowest) | (exact > a.element.highest)
    overflowed = (a != 0) & (arithmetic.div(product, a) != b)
    if a.element.signed:
        overflowed |= (a == -1) & (b == a.element.lowest)
    return product, overflowed


def _saturated(a: Value, wrapped: Value, overflowed: Value, unsigned_limit: int) -> Value:
    """A signed result overflows only towards the side of its first operand's sign."""
    if not a.element.signed:
        return select(overflowed, constant(unsigned_limit, a.element), wrapped)
    lowest, highest = (constant(end, a.element) for end in (a.element.lowest, a.element.highest))
    return select(overflowed, select(a < 0, lowest, highest), wrapped)


def add_saturating(a: Value, b: Value) -> Value:
    total = _saturated(a, *add_with_overflow(a, b), unsigned_limit=a.element.highest)
    return written("sat +", total, a, b)


def subtract_saturating(a: Value, b: Value) -> Value:
    return written("sat −", _saturated(a, *subtract_with_overflow(a, b), unsigned_limit=0), a, b)


def _count(a: Value, count: int | Value) -> Value:
    return count if isinstance(count, Value) else constant(min(count, a.element.bits), a.element)


def shift_left(a: Value, count: int | Value) -> Value:
    """Unlike `<<`, this is defined for counts past the width: every bit has gone."""
    return arithmetic.shl(a, _count(a, count))


def shift_right(a: Value, count: int | Value) -> Value:
    return arithmetic.shr(a, _count(a, count))


def shift_right_rounding(a: Value, count: int | Value) -> Value:
    """Adding back the last bit that fell off rounds to nearest, and cannot overflow."""
    rounded = shift_right(a, count) + (shift_right(a, count - 1) & 1)
    return written("rshr", rounded, a, _count(a, count))


def rotate_left(a: Value, count: int) -> Value:
    """Of unsigned lanes."""
    return shift_left(a, count) | shift_right(a, a.element.bits - count)


def carryless_multiply(a: Value, b: Value, high: bool = False) -> Value:
    """The low or high half of each product of unsigned lanes, with xor in place of addition."""
    bits = a.element.bits
    places = constant(np.arange(bits), a.element)
    column = reshape(a, *a.shape, 1)
    rows = arithmetic.shr(column, bits - places) if high else arithmetic.shl(column, places)
    is_taken = arithmetic.shr(reshape(b, *b.shape, 1), places) & 1
    product = fold_halves(arithmetic.bit_xor, rows & -is_taken)
    return written(f"clmul{'h' * high}{bits}", product, a, b)


def whole_carryless_product(a: Value, b: Value) -> Value:
    """Of two scalars, as two lanes: the low half and the high."""
    return concatenate(carryless_multiply(a, b), carryless_multiply(a, b, high=True))


def with_lane(a: Value, lane: int, value: Value) -> Value:
    return move(lambda a, value: np.where(a == lane, value, a), a, value)


def interleave(a: Array, b: Array) -> Array:
    """For `move`: a0, b0, a1, b1... along the last axis."""
    return np.stack([a, b], axis=-1).reshape(*a.shape[:-1], -1)


def by_pairs(combine: Binary, a: Value) -> Value:
    """Combine lanes 0 and 1, lanes 2 and 3, and so on."""
    return combine(a[..., 0::2], a[..., 1::2])


def fold_pairs(combine: Binary, a: Value) -> Value:
    """Reduce the last axis by a tree of neighbours."""
    while a.shape[-1] > 1:
        a = by_pairs(combine, a)
    return a[..., 0]


def fold_halves(combine: Binary, a: Value) -> Value:
    """Reduce the last axis by laying its upper half on its lower, again and again."""
    while half := a.shape[-1] // 2:
        a = combine(a[..., :half], a[..., half:])
    return a[..., 0]


def reshape(value: Value, *shape: int) -> Value:
    return bitcast(value, value.element, np.empty(value.shape, bool).reshape(shape).shape)


def concatenate(*values: Value) -> Value:
    """Join along the first dimension; a scalar counts as one lane."""
    return move(lambda *ids: np.concatenate([np.atleast_1d(part) for part in ids]), *values)

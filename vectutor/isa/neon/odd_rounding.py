"""Rounding to odd: cut towards zero, and set the last bit if anything was lost."""

from vectutor.core.arithmetic import convert
from vectutor.core.moves import bitcast, select
from vectutor.core.notation import written
from vectutor.core.operators import unsigned
from vectutor.core.value import Value, constant
from vectutor.isa.lane_math import is_nan, top_bit
from vectutor.support import floats
from vectutor.support.types import F32, F64


def _to_odd(nearest: Value, error: Value) -> Value:
    """From the nearest float, and anything with the sign of the exact value minus that."""
    bits = unsigned(nearest)
    is_too_far = select(top_bit(nearest), error > 0, error < 0)
    odd = (bits - convert(is_too_far, bits.element)) | convert(abs(error) > 0, bits.element)
    return bitcast(odd, nearest.element)


def narrow_to_odd(a: Value) -> Value:
    nearest = convert(a, F32)
    return written("int", _to_odd(nearest, a - convert(nearest, F64)), a)


def _flushed(a: Value) -> Value:
    bits = unsigned(a)
    is_tiny = (bits & floats.infinity(a.element)) == 0
    return bitcast(select(is_tiny, bits & floats.sign_bit(a.element), bits), a.element)


def bf16_multiply(a: Value, b: Value) -> Value:
    """As bfdot multiplies. Two bf16 significands fit an f32's, so nothing is rounded."""
    product = _flushed(convert(a, F32)) * _flushed(convert(b, F32))
    return written("·", _flushed(product), a, b)


def bf16_add(a: Value, b: Value) -> Value:
    """As bfdot adds f32 lanes: to odd, with no subnormals, and with only the default NaN."""
    x, y = (convert(_flushed(each), F64) for each in (a, b))
    nearest = convert(x + y, F32)
    rounded = convert(nearest, F64)
    # The order that starts with the larger operand is exact. The other has its sign, or gives 0.
    error = ((x - rounded) + y) + ((y - rounded) + x)
    total = select(abs(x + y) >= 2.0**128, nearest, _flushed(_to_odd(nearest, error)))
    default = bitcast(constant(floats.default_nan(F32, "arm"), "u32"), F32)
    return written("+", select(is_nan(nearest), default, total), a, b)

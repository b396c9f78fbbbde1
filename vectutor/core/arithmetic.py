"""The primitives that compute, lane by lane. Signedness comes from the lane type."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from . import floats
from .encoding import decode, wrap
from .floats import NanRule
from .moves import broadcast
from .origin import Data
from .recipe import Effects, Node, Primitive
from .types import I1, Array, Element, Type
from .value import Value

Rounding = Literal["nearest", "down", "up", "zero"]


def lanewise(name: str, compute: Callable[..., Array]) -> Primitive:
    """A primitive from `compute(node, *bits)`. An undefined lane in gives an undefined lane out."""

    def run(node: Node, _: Effects, *operands: Data) -> Data:
        result = Data.marked(compute(node, *[operand.bits for operand in operands]))
        return result.undefined_with(*operands)

    return Primitive(name, run, lanewise=True)


def apply(
    primitive: Primitive, *operands: Value, gives: Element | None = None, attribute: Any = None
) -> Value:
    """Emit a lanewise primitive on operands of one lane type, broadcast to one shape."""
    element = operands[0].element
    assert all(operand.element is element for operand in operands), operands
    shape = np.broadcast_shapes(*(operand.shape for operand in operands))
    alike = [broadcast(operand, shape) for operand in operands]
    result: Value = primitive.emit(Type(gives or element, shape), *alike, attribute=attribute)
    return result


def on_numbers(
    name: str, compute: Callable[..., Array], gives: Element | None = None
) -> Callable[..., Value]:
    """An operation from `compute(*numbers)`, whose integer result wraps to fit the lane."""

    def on_bits(node: Node, *bits: Array) -> Array:
        element = node.operands[0].element
        return wrap(gives or element, compute(*[decode(element, part) for part in bits]))

    primitive = lanewise(name, on_bits)
    return lambda *operands: apply(primitive, *operands, gives=gives)


def on_floats(name: str, compute: Callable[..., Array]) -> Callable[..., Value]:
    """An operation from `compute(*float64s)`, rounded to the lane type, under a rule for NaNs."""

    def on_bits(node: Node, *bits: Array) -> Array:
        element = node.type.element
        exact = compute(*[floats.to_float64(element, part) for part in bits])
        return _rounded(element, exact, node.attribute, bits)

    primitive = lanewise(name, on_bits)
    return lambda *operands, nan="any": apply(primitive, *operands, attribute=nan)


def _rounded(element: Element, exact: Array, rule: NanRule, operands: tuple[Array, ...]) -> Array:
    bits, nan = floats.from_float64(element, exact), np.isnan(exact)
    if not np.count_nonzero(nan):
        return bits
    return np.where(nan, floats.choose_nan(element, rule, operands), bits)


def _quotient(a: Array, b: Array) -> Array:
    return np.asarray((a - np.fmod(a, b)) // b)


add = on_numbers("add", np.add)
sub = on_numbers("sub", np.subtract)
mul = on_numbers("mul", np.multiply)
div = on_numbers("div", _quotient)  # towards zero; by zero gives 0, so `require` first
rem = on_numbers("rem", np.fmod)  # with the sign of a; by zero gives 0
bit_and = on_numbers("and", np.bitwise_and)
bit_or = on_numbers("or", np.bitwise_or)
bit_xor = on_numbers("xor", np.bitwise_xor)
# A count is unsigned. Past the width, every bit has gone: the result is 0, or the sign.
shl = on_numbers("shl", np.left_shift)
shr = on_numbers("shr", np.right_shift)
eq = on_numbers("eq", np.equal, gives=I1)  # these two take floats too; a NaN makes them false
lt = on_numbers("lt", np.less, gives=I1)

fadd = on_floats("fadd", np.add)
fsub = on_floats("fsub", np.subtract)
fmul = on_floats("fmul", np.multiply)
fdiv = on_floats("fdiv", np.divide)
fsqrt = on_floats("fsqrt", np.sqrt)
_ROUND = {
    "nearest": on_floats("round_nearest", np.rint),
    "down": on_floats("round_down", np.floor),
    "up": on_floats("round_up", np.ceil),
    "zero": on_floats("round_zero", np.trunc),
}


def _fma(node: Node, a: Array, b: Array, c: Array) -> Array:
    element, rule = node.type.element, node.attribute
    x, y, z = (floats.to_float64(element, bits) for bits in (a, b, c))
    exact = floats.fused_multiply_add(element, x, y, z)
    if rule != "arm":
        return _rounded(element, exact, rule, (a, b, c))
    # Arm looks at the addend first, but a quiet NaN there loses to an invalid 0 × ∞.
    invalid = (np.isinf(x) & (y == 0)) | (np.isinf(y) & (x == 0))
    loses = invalid & (c & floats.quiet_bit(element) != 0)
    return _rounded(element, exact, rule, (c * ~loses, a, b))


def _convert(node: Node, bits: Array) -> Array:
    old, new = node.operands[0].element, node.type.element
    if old.is_float and new.is_float:
        return floats.convert(old, new, bits)
    numbers = decode(old, bits)
    if new.is_float:
        return floats.from_integers(new, numbers)
    if not old.is_float:
        return wrap(new, numbers)
    too_high = numbers >= float(new.highest + 1)
    inside = np.where(too_high | np.isnan(numbers), 0, np.maximum(numbers, float(new.lowest)))
    whole = inside.astype(np.int64 if new.signed else np.uint64)
    return wrap(new, np.where(too_high, whole.dtype.type(new.highest), whole))


FMA = lanewise("fma", _fma)
CONVERT = lanewise("convert", _convert)


def fma(a: Value, b: Value, c: Value, nan: NanRule = "any") -> Value:
    """a × b + c, rounded once."""
    return apply(FMA, a, b, c, attribute=nan)


def fround(a: Value, mode: Rounding, nan: NanRule = "any") -> Value:
    """The whole number next to a, still as a float."""
    return _ROUND[mode](a, nan=nan)


def convert(a: Value, element: str | Element) -> Value:
    """The same number in another lane type.

    Integers extend by their own signedness, or lose their high bits. Floats round to nearest. A
    float becomes an integer towards zero, saturating, with 0 for a NaN.
    """
    element = Element.named(element)
    return a if a.element is element else apply(CONVERT, a, gives=element)

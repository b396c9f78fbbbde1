"""The primitives that compute, lane by lane. Signedness comes from the lane type."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from vectutor.support import encoding, floats
from vectutor.support.floats import NanRule
from vectutor.support.types import I1, Array, Element, Type

from . import undefined
from .moves import broadcast
from .origin import Data
from .primitive import Effects, Node, Primitive, Role
from .value import Value

Rounding = Literal["nearest", "down", "up", "zero"]


@dataclass(frozen=True, eq=False)
class Arithmetic(Primitive):
    """A primitive that computes. Call it on operands of one lane type, which it broadcasts."""

    gives: Element | None = None  # the lane type of the result, if it is not the operands'
    has_nan_rule: bool = False

    def __call__(self, *operands: Value, nan: NanRule = "any") -> Value:
        element = operands[0].element
        assert all(operand.element is element for operand in operands), operands
        shape = np.broadcast_shapes(*(operand.shape for operand in operands))
        alike = [broadcast(operand, shape) for operand in operands]
        attribute = nan if self.has_nan_rule else None
        return self.emit(Type(self.gives or element, shape), *alike, attribute=attribute)


def on_bits(
    name: str,
    operands: str,
    compute: Callable[..., Array],
    unknown: undefined.Rule = undefined.whole_lane,
    **facts: Any,
) -> Arithmetic:
    """From `compute(node, *bits)`, and a rule that says which bits of its result are undefined."""

    def run(node: Node, _: Effects, *data: Data) -> Data:
        result = Data.marked(compute(node, *[each.bits for each in data]))
        if all(each.shadow is None for each in data):
            return result
        shadow = np.stack([unknown(node, *data), np.zeros_like(result.bits)], axis=1)
        return result.shadowed(shadow).poisoned_by(*data).within(node.type.element)

    roles: dict[str, Role] = dict.fromkeys(operands.split(), "data")
    return Arithmetic(name, roles, run, lanewise=True, **facts)


def on_numbers(name: str, operands: str, compute: Callable[..., Array], **facts: Any) -> Arithmetic:
    """From `compute(*numbers)`, whose integer result wraps to fit the lane."""

    def wrapped(node: Node, *bits: Array) -> Array:
        element = node.operands[0].element
        return encoding.wrap(
            node.type.element, compute(*[encoding.decode(element, part) for part in bits])
        )

    return on_bits(name, operands, wrapped, **facts)


def on_floats(
    name: str,
    operands: str,
    compute: Callable[..., Array],
    nan: NanRule | None = None,
    **facts: Any,
) -> Arithmetic:
    """From `compute(*float64s)`, rounded to the lane type, under its own NaN rule or a node's."""

    def rounded(node: Node, *bits: Array) -> Array:
        element = node.type.element
        exact = compute(*[floats.to_float64(element, part) for part in bits])
        return floats.round_result(element, exact, nan or node.attribute, bits)

    return on_bits(name, operands, rounded, has_nan_rule=True, **facts)


def _shifting(shift: np.ufunc) -> Callable[[Array, Array], Array]:
    """The count is cut to 64, because a 32-bit numpy looks only at its low 32 bits."""
    return lambda a, count: shift(a, np.minimum(count.view(f"u{a.itemsize}"), 64).view(a.dtype))


add = on_numbers("add", "a b", np.add, unknown=undefined.of_add, symbol="+")
sub = on_numbers("sub", "a b", np.subtract, unknown=undefined.of_sub, symbol="−")
mul = on_numbers("mul", "a b", np.multiply, unknown=undefined.of_mul, symbol="×")
# Towards zero. Dividing by zero gives 0, so `require` first.
div = on_numbers("div", "a b", lambda a, b: (a - np.fmod(a, b)) // b, symbol="÷")
rem = on_numbers("rem", "a b", np.fmod)  # with the sign of a; by zero gives 0
bit_and = on_numbers("and", "a b", np.bitwise_and, unknown=undefined.of_and, symbol="&")
bit_or = on_numbers("or", "a b", np.bitwise_or, unknown=undefined.of_or, symbol="|")
bit_xor = on_numbers("xor", "a b", np.bitwise_xor, unknown=undefined.of_xor, symbol="^")
# A count is unsigned. Past the width, every bit has gone: the result is 0, or the sign.
shl = on_numbers("shl", "a count", _shifting(np.left_shift), unknown=undefined.of_shift)
shr = on_numbers("shr", "a count", _shifting(np.right_shift), unknown=undefined.of_shift)
# These two take floats too; a NaN makes them false.
eq = on_numbers("eq", "a b", np.equal, unknown=undefined.of_eq, gives=I1)
lt = on_numbers("lt", "a b", np.less, unknown=undefined.of_lt, gives=I1)

fadd = on_floats("fadd", "a b", np.add, symbol="+")
fsub = on_floats("fsub", "a b", np.subtract, symbol="−")
fmul = on_floats("fmul", "a b", np.multiply, symbol="×")
fdiv = on_floats("fdiv", "a b", np.divide, symbol="÷")
fsqrt = on_floats("fsqrt", "a", np.sqrt)
ROUND = {
    "nearest": on_floats("round_nearest", "a", np.rint),
    "down": on_floats("round_down", "a", np.floor),
    "up": on_floats("round_up", "a", np.ceil),
    "zero": on_floats("round_zero", "a", np.trunc),
}


def _fma(node: Node, *bits: Array) -> Array:
    return floats.fma(node.type.element, node.attribute, *bits)


def _convert(node: Node, bits: Array) -> Array:
    return encoding.convert(node.operands[0].element, node.type.element, bits)


fma = on_bits("fma", "a b c", _fma, has_nan_rule=True)  # a × b + c, rounded once
CONVERT = on_bits("convert", "a", _convert, undefined.of_convert)


def fround(a: Value, mode: Rounding, nan: NanRule = "any") -> Value:
    """The whole number next to a, still as a float."""
    return ROUND[mode](a, nan=nan)


def convert(a: Value, element: str | Element) -> Value:
    """The same number in another lane type.

    Integers extend by their own signedness, or lose their high bits. Floats round to nearest. A
    float becomes an integer towards zero, saturating, with 0 for a NaN.
    """
    element = Element.named(element)
    return a if a.element is element else CONVERT.emit(Type(element, a.shape), a)

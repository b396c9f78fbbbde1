"""Arithmetic on one i128, as on its halves. Hashes and random numbers multiply 64 bits by 64."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import NamedTuple

from vectutor.core.value import Value, constant
from vectutor.isa.vector import arith, shapes
from vectutor.isa.vector.signless import CMPI
from vectutor.read.llvm.scope import LlvmValue, ValueScope, viewed, with_element, with_sign
from vectutor.read.llvm.syntax import LlvmOperation, TypedOperand
from vectutor.read.llvm.types import RegisterType
from vectutor.support.types import I64, U64, Type

_I128 = RegisterType("i128")
_LOW_32 = 0xFFFFFFFF
NOTE = "128 bits"  # on each op that works on a half


class _Halves(NamedTuple):
    low: Value
    high: Value


def computes(scope: ValueScope, operation: LlvmOperation) -> bool:
    """Whether `read` is for this instruction."""
    if operation.opcode in ("zext", "sext"):
        source = scope.register(operation.operands[0].type)
        return scope.type(operation.type) == _I128 and source.element[0] == "i" and not source.lanes
    is_known = operation.opcode in _OPERATIONS or operation.opcode == "icmp"
    return is_known and scope.type(operation.operands[0].type) == _I128


def read(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    builder, flags = scope.builder, operation.flags
    marks, builder.marks = builder.marks, {"quiet": True, "note": NOTE}
    try:
        if operation.opcode in ("zext", "sext"):
            is_signed = operation.opcode == "sext"
            result = _extended(scope.value(operation.operands[0]), is_signed)
        else:
            a, b = (_halves(scope, operand) for operand in operation.operands)
            if operation.opcode == "icmp":
                return LlvmValue(RegisterType("i1"), (_compare(str((flags or [""])[-1]), a, b),))
            result = _OPERATIONS[operation.opcode](a, b)
        # A view comes last, so that no flag is taken for a promise about one half.
        return LlvmValue(_I128, (with_element(shapes.from_elements(list(result)), I64),))
    finally:
        builder.marks = marks


def _halves(scope: ValueScope, operand: TypedOperand) -> _Halves:
    pair = viewed(scope.llvm_value(operand).parts[0], Type(U64, (2,)))
    return _Halves(pair[0], pair[1])


def _extended(value: Value, is_signed: bool) -> _Halves:
    if value.element.bits == 1:
        low = arith.select(value, constant(2**64 - 1 if is_signed else 1, U64), constant(0, U64))
    else:
        low = arith.convert(with_sign(value, is_signed), U64)
    return _Halves(low, _sign(low) if is_signed else constant(0, U64))


def _sign(half: Value) -> Value:
    return with_sign(with_sign(half, True) >> 63, False)


def _add(a: _Halves, b: _Halves) -> _Halves:
    low = a.low + b.low
    return _Halves(low, a.high + b.high + arith.convert(low < a.low, U64))


def _subtract(a: _Halves, b: _Halves) -> _Halves:
    return _Halves(a.low - b.low, a.high - b.high - arith.convert(a.low < b.low, U64))


def _multiply(a: _Halves, b: _Halves) -> _Halves:
    """The low halves by long multiplication, in digits of 32 bits."""
    a0, a1, b0, b1 = a.low & _LOW_32, a.low >> 32, b.low & _LOW_32, b.low >> 32
    first = a1 * b0 + ((a0 * b0) >> 32)
    second = a0 * b1 + (first & _LOW_32)
    carried = a1 * b1 + (first >> 32) + (second >> 32)
    return _Halves(a.low * b.low, carried + a.low * b.high + a.high * b.low)


def _shift_left(a: _Halves, count: _Halves) -> _Halves:
    is_far, by = _distance(count)
    low = a.low << by
    high = (a.high << by) | (a.low >> 1 >> (by ^ 63))
    return _Halves(arith.select(is_far, constant(0, U64), low), arith.select(is_far, low, high))


def _shift_right(a: _Halves, count: _Halves, is_signed: bool) -> _Halves:
    is_far, by = _distance(count)
    high = with_sign(with_sign(a.high, is_signed) >> with_sign(by, is_signed), False)
    low = (a.low >> by) | (a.high << 1 << (by ^ 63))
    fill = _sign(a.high) if is_signed else constant(0, U64)
    return _Halves(arith.select(is_far, high, low), arith.select(is_far, fill, high))


def _distance(count: _Halves) -> tuple[Value, Value]:
    """Whether a shift passes a whole half, and the rest: 64 or more, and poison, past 127."""
    is_far = count.low >= 64
    rest = arith.select(is_far, count.low - 64, count.low)
    return is_far, arith.select(count.high == 0, rest, constant(64, U64))


def _compare(predicate: str, a: _Halves, b: _Halves) -> Value:
    by_low = CMPI(predicate.replace("s", "u"), a.low, b.low)
    return arith.select(a.high == b.high, by_low, CMPI(predicate, a.high, b.high))


def _bitwise(compute: Callable[[Value, Value], Value]) -> Callable[[_Halves, _Halves], _Halves]:
    return lambda a, b: _Halves(*map(compute, a, b))


_OPERATIONS: dict[str, Callable[[_Halves, _Halves], _Halves]] = {
    "add": _add,
    "sub": _subtract,
    "mul": _multiply,
    "shl": _shift_left,
    "lshr": lambda a, count: _shift_right(a, count, is_signed=False),
    "ashr": lambda a, count: _shift_right(a, count, is_signed=True),
    "and": _bitwise(operator.and_),
    "or": _bitwise(operator.or_),
    "xor": _bitwise(operator.xor),
}

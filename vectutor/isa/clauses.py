"""The instructions that clauses are made of: LLVM's promises, and what it leaves a compiler."""

from __future__ import annotations

from vectutor.core import access, arithmetic
from vectutor.core.instruction import instruction
from vectutor.core.moves import bitcast, broadcast, poison_where, require, select
from vectutor.core.parameters import Operand, Parameter
from vectutor.core.value import Value, constant
from vectutor.ir.clauses import ALIGNED, EITHER, OUT_OF_RANGE, ROUGHLY, WITHIN, Roughness
from vectutor.isa.lane_math import reshape, signed
from vectutor.isa.llvm.arithmetic import is_fpclass
from vectutor.isa.parameters import Registers
from vectutor.support.types import I1, I64, Element, Type

EITHER_ZERO = "the smaller or larger of 0 and -0 may be either"
_V = Operand("v")
_OPERANDS = Registers("operands", Operand("operand"))
_FARTHEST = 1 << 40  # no index into a buffer is larger, and none up to this wraps round


def _bits(v: Value) -> Value:
    return bitcast(v, Element.integer(v.element.bits, signed=False))


def _within(pointers: Value) -> Value:
    return WITHIN.emit(Type(I1, pointers.shape), pointers)


# Promises. To break one of these is a fault.


@instruction("noundef", _V, kind="check")
def noundef(v: Value) -> None:
    """Stop if any bit is undefined."""
    require(_bits(v) == _bits(v), "faults: noundef forbids that")


@instruction("align", _V, Parameter("bytes"), Operand("mask", default=None), kind="check")
def align(v: Value, bytes: int, mask: Value | None = None) -> None:
    """Stop unless each address that is on is aligned. No CPU does, for a scalar."""
    on = constant(True, I1) if mask is None else mask
    shape = on.shape or v.shape
    ALIGNED.emit_effect(broadcast(v, shape), broadcast(on, shape), attribute=bytes)


@instruction("dereferenceable", _V, Parameter("bytes"), kind="check")
def dereferenceable(v: Value, bytes: int) -> None:
    """Stop unless so many bytes can be read from here."""
    require(_within(access.advance(v, constant(bytes, I64))), f"wants {bytes} bytes, and has fewer")


@instruction("dereferenceable_or_null", _V, Parameter("bytes"), kind="compare")
def dereferenceable_or_null(v: Value, bytes: int) -> Value:
    """Stop unless the pointer is null, or so many bytes can be read from it."""
    has_room = _within(access.advance(v, constant(bytes, I64)))
    require(has_room | (_bits(v) == 0), f"wants {bytes} bytes, and has fewer")
    return v


# To break one of these gives poison.


@instruction("range", _V, Parameter("ends"), kind="clause")
def in_range(v: Value, ends: tuple[int, ...]) -> Value:
    """Give poison in each lane that is in none of some ranges, which may wrap round."""
    bits, count = _bits(v), 1 << v.element.bits
    inside: Value = constant(False, I1, v.shape)
    for low, high in zip(ends[::2], ends[1::2], strict=True):
        inside |= bits - low % count < (high - low) % count
    return poison_where(~inside, v, OUT_OF_RANGE)


@instruction("nofpclass", _V, Parameter("classes"), kind="clause")
def nofpclass(v: Value, classes: int) -> Value:
    """Give poison in each lane that is in one of some classes of floats."""
    return poison_where(is_fpclass(v, classes), v, "nofpclass rules out such a float")


@instruction("nonnull", _V, kind="compare")
def nonnull(v: Value) -> Value:
    """Give poison for a null pointer."""
    return poison_where(_bits(v) == 0, v, "nonnull promises no null pointer")


@instruction("align", _V, Parameter("bytes"), kind="clause")
def aligned_pointer(v: Value, bytes: int) -> Value:
    """Give poison for a pointer that is not aligned."""
    return poison_where(_bits(v) & (bytes - 1) != 0, v, f"align promises a multiple of {bytes}")


@instruction("inbounds", _V, Operand("base"), _OPERANDS, kind="clause")
def inbounds(v: Value, base: Value, indices: tuple[Value, ...]) -> Value:
    """Give poison for a pointer that has moved, and is or was outside its buffer."""
    strays = (_bits(v) != _bits(base)) & ~(_within(v) & _within(base))
    for index in (signed(each) for each in indices if each.element.highest > _FARTHEST):
        strays |= (index > _FARTHEST) | (index < -_FARTHEST)
    return poison_where(strays, v, "inbounds promises a pointer into the same buffer")


@instruction("nuw", _V, Operand("base"), kind="clause")
def forwards(v: Value, base: Value) -> Value:
    """Give poison for a pointer that has moved back."""
    return poison_where(_bits(v) < _bits(base), v, "nuw promises no negative offset")


@instruction("poison", _V, kind="clause")
def whole_lanes(v: Value) -> Value:
    """Give poison in the whole of each lane that has any."""
    return poison_where(_bits(v) & 0 != 0, v, "")


# Liberties. A run gives `v`.


def _either(v: Value, other: Value, why: str) -> Value:
    return EITHER.emit(v.type, v, other, attribute=why)


@instruction("fmuladd", _V, *map(Operand, "abc"), kind="clause")
def fused_or_not(v: Value, a: Value, b: Value, c: Value) -> Value:
    """Round once, or twice."""
    return _either(v, arithmetic.fadd(arithmetic.fmul(a, b), c), "fmuladd may fuse or not")


@instruction("nsz", _V, Operand("divisor", default=None), kind="clause")
def any_zero(v: Value, divisor: Value | None = None) -> Value:
    """Give a zero, or what takes its sign from one, either sign."""
    is_open = v == 0 if divisor is None else (v == 0) | (divisor == 0)
    return _either(v, select(is_open, -v, v), "nsz leaves the sign of a zero open")


@instruction("minnum", _V, _OPERANDS, kind="clause")
def either_zero(v: Value, operands: tuple[Value, ...]) -> Value:
    """Give either zero, where the extreme is 0 and the operands have both."""
    other: Value = constant(False, I1, v.shape)
    for operand in operands:
        lanes = [operand] if operand.shape == v.shape else reshape(operand, -1)
        for lane in lanes:
            other |= _bits(lane) == _bits(-v)
    return _either(v, select((v == 0) & other, -v, v), EITHER_ZERO)


@instruction("roughly", _V, Parameter("roughness"), _OPERANDS, kind="clause")
def roughly(v: Value, roughness: Roughness, operands: tuple[Value, ...]) -> Value:
    """Give a float near this one."""
    alike = [operand for operand in operands if operand.shape == v.shape]
    return ROUGHLY.emit(v.type, v, *alike, attribute=roughness)

"""Calls of NEON and x86 intrinsics, which run the very definitions that Python kernels use."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vectutor.core.recipe import as_tuple
from vectutor.core.value import Value, Vec
from vectutor.isa.c_types import CType, is_integer_register
from vectutor.isa.family import Intrinsic
from vectutor.read.llvm.scope import known_integer, viewed, with_element
from vectutor.support.errors import VectutorError
from vectutor.support.types import Type


def flattened(ctype: CType) -> list[Type]:
    """The registers of a C type: three for uint8x16x3_t, and none for void."""
    if ctype.type is None or len(ctype.type.shape) < 2:
        return [ctype.type] if ctype.type else []
    return [Type(ctype.type.element, ctype.type.shape[1:])] * ctype.type.shape[0]


def operand_count(ctype: CType) -> int:
    return 1 if ctype.is_pointer or ctype.allowed else len(flattened(ctype))


def apply(intrinsic: Intrinsic, operands: Sequence[Value]) -> tuple[Value, ...]:
    """Call an intrinsic on flat operands, in the order of its C prototype."""
    ctypes = [ctype for ctype, _ in intrinsic.prototype.parameters]
    if sum(map(operand_count, ctypes)) != len(operands):
        raise VectutorError(f"{intrinsic.name} is {intrinsic.prototype}.")
    remaining = iter(operands)
    return as_tuple(
        intrinsic.instruction(*(_argument(intrinsic.name, ctype, remaining) for ctype in ctypes))
    )


def _argument(name: str, ctype: CType, remaining: Iterator[Value]) -> object:
    value, type = next(remaining), ctype.type
    if ctype.allowed:
        if isinstance(value, Vec):
            return known_integer(value, signed=value.element.bits > 8)
        if not ctype.marks:
            raise VectutorError("The immediate of this intrinsic must be a constant.")
        return value
    if ctype.is_pointer or type is None:
        return with_element(value, type.element.pointer) if type else value
    if len(type.shape) == 2:
        first, *others = flattened(ctype)
        return (viewed(value, first), *(viewed(next(remaining), each) for each in others))
    if ctype.is_untyped and _has_own_lanes(value, name):
        return value
    is_converted = value.type.bits != type.bits and (ctype.mask_lanes or not value.shape)
    return value if is_converted else viewed(value, type)


def _has_own_lanes(value: Value, name: str) -> bool:
    """False for <2 x i64>, which is just how C spells __m128i: the name gives the lanes."""
    return is_integer_register(value) and (value.element.bits < 64 or "_si" in name)

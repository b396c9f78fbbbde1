"""The C types in the prototypes of intrinsics, and what each accepts.

Families write them as C does, with a few additions:

    uint8x16_t[3]   uint8x16x3_t: a tuple to the user, and the rows of one 2-D value to the body
    __m128i:u16     any integer lanes, which the body reads or gives as u16
    __m128i:u16~    the same, but a result takes its signedness from the operands marked ~ or *
    __m128i:u16*    the same, but a result takes their whole lane type, so u8 pixels stay u8
    __mmask8:4      a mask of which only 4 bits count, so that 4 × i1 will do as well
    0..7, 1|2|4|8   an immediate; with a ? after it, it may also be a run-time integer
"""

from __future__ import annotations

import numbers
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeGuard

import numpy as np

from vectutor.core.arithmetic import convert
from vectutor.core.memory import Buffer
from vectutor.core.moves import bitcast, move
from vectutor.core.parameters import Address, Parameter, literal
from vectutor.core.recipe import Returned
from vectutor.core.value import Value, constant
from vectutor.support.types import I1, Element, Type

from .parameters import Immediate, Register, Registers

CastNamer = Callable[[Type, Type], str | None]

_PLAIN = {
    "char": "i8", "short": "i16", "int": "i32", "long long": "i64", "float": "f32", "double": "f64",
    "unsigned char": "u8", "unsigned short": "u16", "unsigned int": "u32",
    "unsigned long long": "u64",
}  # fmt: skip
_NEON_KINDS = {"int": "i", "uint": "u", "poly": "u", "float": "f", "bfloat": "bf"}
_X86_LANES = {"": "f32", "d": "f64", "bh": "bf16", "i": "i32"}


@dataclass(frozen=True)
class CType:
    spelling: str  # as C has it
    type: Type | None = None  # of the value, or of what a pointer points to; None for void
    allowed: Sequence[int] = ()  # the values of an immediate
    marks: str = ""
    mask_lanes: int = 0  # those that count

    @staticmethod
    @cache
    def parse(text: str) -> CType:
        if text.endswith(" *"):
            pointee = CType.parse(text.removeprefix("const ").removesuffix(" *")).type
            return CType(text, None if pointee and pointee.shape else pointee)
        if match := re.fullmatch(r"(\d+)\.\.(\d+)(\??)", text):
            allowed = range(int(match[1]), int(match[2]) + 1)
            return CType("int" if match[3] else "const int", allowed=allowed, marks=match[3])
        if "|" in text:
            return CType("const int", allowed=tuple(map(int, text.split("|"))))
        if match := re.fullmatch(r"(\w+)_t\[(\d)\]", text):
            one = CType.parse(f"{match[1]}_t")
            assert one.type
            rows = Type(one.type.element, (int(match[2]), one.type.lanes))
            return one if match[2] == "1" else CType(f"{match[1]}x{match[2]}_t", rows)
        if text == "poly128_t":  # a lane has at most 64 bits
            return CType(text, Type.of("u64", 2))
        if match := re.fullmatch(r"([a-z]+)(\d+)(?:x(\d+))?_t", text):
            shape = [int(match[3])] if match[3] else []
            return CType(text, Type.of(_NEON_KINDS[match[1]] + match[2], *shape))
        if match := re.fullmatch(r"(__mmask(\d+))(?::(\d))?", text):
            return CType(match[1], Type.of(I1, int(match[2])), mask_lanes=int(match[3] or match[2]))
        if match := re.fullmatch(r"(__m(\d+)(\w*))(?::(\w+))?([~*]?)", text):
            element = Element.named(match[4] or _X86_LANES[match[3]])
            type = Type.of(element, int(match[2]) // element.bits)
            return CType(match[1], type, marks=match[5] if match[4] or match[3] != "i" else "=")
        return CType(text, None if text == "void" else Type.of(_PLAIN[text]))

    @property
    def is_pointer(self) -> bool:
        return self.spelling.endswith("*")

    @property
    def is_untyped(self) -> bool:
        """Whether it is __m128i, __m256i or __m512i, whose lanes C does not state."""
        return self.spelling.startswith("__m") and self.spelling.endswith("i")

    @property
    def lends_type(self) -> bool:
        """Whether a result marked ~ or * may take its lane type from this operand."""
        is_scalar = self.type is not None and not self.type.shape
        return self.is_pointer or is_scalar or self.marks in ("~", "*")

    def parameter(self, name: str, cast: CastNamer) -> Parameter:
        type, signless = self.type, not self.spelling.removesuffix(" *").endswith("_t")
        if self.allowed:
            return (Count if self.marks else Immediate)(name, self.allowed)
        if self.is_pointer or type is None:
            return (SignlessAddress if signless else Address)(name, type.element if type else None)
        if len(type.shape) == 2:
            each = Vector(name, Type(type.element, type.shape[1:]), cast)
            return Registers(name, each, type.shape[0])
        if type.element is I1:
            return Mask(name, type, used=self.mask_lanes)
        if not type.shape:
            is_integer = type.element.is_integer
            return Integer(name, type, signless=signless) if is_integer else Register(name, type)
        return (IntegerRegister if self.is_untyped else Vector)(name, type, cast)

    def read(self, argument: Any) -> object:
        """An argument as the body sees it."""
        if self.type is None or self.is_pointer or self.marks == "=":
            return argument
        if isinstance(argument, tuple):
            return move(lambda *rows: np.stack(rows), *argument)
        if self.mask_lanes and argument.shape:
            return argument
        if argument.type.bits != self.type.bits:
            argument = resize(argument, self.type.bits)
        return bitcast(argument, *self.type)

    def give(self, result: Any, operands: Sequence[Value]) -> Returned:
        """What the body returned, as the user gets it."""
        if self.type is None or self.marks == "=":
            unchanged: Returned = result
            return unchanged
        typed = bitcast(result, *self.type)
        if self.is_untyped and self.marks:
            return bitcast(typed, self._own_element(typed.element, operands))
        return tuple(typed) if len(self.type.shape) == 2 else typed

    def _own_element(self, usual: Element, operands: Sequence[Value]) -> Element:
        elements = [operand.element.pointee or operand.element for operand in operands]
        offered = [each for each in elements if each.is_integer and each.bits >= 8]
        if self.marks == "~":
            offered = [each for each in offered if each.bits == usual.bits]
        # Constants and masks come out signed, so unsigned lanes are the user's own choice.
        return min(
            offered,
            key=lambda each: (each.signed, each.bits != usual.bits, each.bits),
            default=usual,
        )


def resize(number: Value, bits: int) -> Value:
    """An integer at another width, as C converts it. The bytes that stay keep their origins."""
    element = Element.integer(bits, number.element.signed)
    if bits < number.element.bits and number.element.bits % bits == 0:
        return move(lambda parts: parts[0], bitcast(number, element))
    return convert(number, element)


def is_integer_register(value: object) -> TypeGuard[Value]:
    """Whether it is one row of integer lanes, each of a byte or more."""
    return _is_integer(value) and len(value.shape) == 1 and value.element.bits >= 8


def _is_integer(value: object) -> TypeGuard[Value]:
    return isinstance(value, Value) and value.element.is_integer


@dataclass(frozen=True)
class Integer(Register):
    """A scalar of any integer type, as in C. x86's `char` takes 200 as well as -56."""

    signless: bool = False

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Value:
        element = self.type.element
        if _is_integer(value) and not value.shape:
            return value
        if self.signless and isinstance(value, numbers.Integral) and int(value) > element.highest:
            return literal(value, Element.integer(element.bits, False), None, who, self.name)
        return super().accept(value, who, given)


@dataclass(frozen=True)
class Vector(Register):
    """A vector register. `cast` also names the broadcast, as the cast from a scalar."""

    def advice(self, value: Any) -> str:
        scalar = Type(self.type.element)
        is_scalar = isinstance(value, numbers.Real) or getattr(value, "type", None) == scalar
        if is_scalar and self.cast and (broadcast := self.cast(scalar, self.type)):
            return f"To put one number in every lane, use {broadcast}."
        is_half = isinstance(value, Value) and {value.type.bits, self.type.bits} == {64, 128}
        return super().advice(value) + (" In NEON's names, a q means 128 bits." if is_half else "")


@dataclass(frozen=True)
class IntegerRegister(Vector):
    """__m128i and its kin take any integer lanes. `type` is how the instruction reads them."""

    @property
    def wants(self) -> str:
        return f"{self.type.bits} bits of integer lanes, such as {self.type},"

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Value:
        if is_integer_register(value) and value.type.bits == self.type.bits:
            return value
        return super().accept(value, who, given)


@dataclass(frozen=True)
class Mask(Register):
    """An AVX-512 mask: i1 lanes, or an integer whose bit 0 is lane 0."""

    used: int = 0  # the lanes that the instruction reads

    @property
    def wants(self) -> str:
        return f"{self.type}, or a number of {self.type.lanes} bits,"

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Value:
        lanes = self.type.lanes
        if isinstance(value, numbers.Integral) and (int(value) >> lanes) in (0, -1):
            mask = constant([(int(value) >> lane) & 1 for lane in range(lanes)], I1)
            mask.name = hex(int(value) % 2**lanes)
            return mask
        if _is_integer(value) and (not value.shape or value.type == Type.of(I1, self.used)):
            return value
        return super().accept(value, who, given)


@dataclass(frozen=True)
class Count(Immediate):
    """The count of an x86 shift, which C also takes from a variable."""

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> int | Value:
        if _is_integer(value) and not value.shape:
            return value
        return super().accept(value, who, given)


@dataclass(frozen=True)
class SignlessAddress(Address):
    """x86's `int *` serves for unsigned lanes too."""

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Value:
        pointer = value.pointer if isinstance(value, Buffer) else value
        pointee = pointer.element.pointee if isinstance(pointer, Value) else None
        wanted = self.element
        if wanted and wanted.is_integer and pointee is Element.integer(wanted.bits, False):
            return Address.accept(replace(self, element=pointee), value, who, given)
        return super().accept(value, who, given)

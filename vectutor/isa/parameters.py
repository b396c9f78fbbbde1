"""The kinds of parameter that instruction sets add to the core's: C's, and MLIR's attributes."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vectutor.core import arithmetic
from vectutor.core.parameters import Parameter, is_memory, literal
from vectutor.core.value import Value, constant
from vectutor.support.errors import did_you_mean
from vectutor.support.limits import limits
from vectutor.support.types import I1, I64, Type

Numbers = tuple[Any, ...]  # all ints, or all Values


@dataclass(frozen=True)
class Immediate(Parameter):
    """A whole number that is part of the machine instruction."""

    allowed: Sequence[int]

    @property
    def wants(self) -> str:
        *others, last = self.allowed
        if isinstance(self.allowed, range) and others:
            return f"a constant from {others[0]} to {last}"
        return f"{', '.join(map(str, others))} or {last}" if others else f"the constant {last}"

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> int | Value:
        if not isinstance(value, numbers.Integral | Value):
            raise self.refuse(value, who)
        number = operator.index(value)
        if number not in self.allowed:
            raise self.refuse(number, who)
        return number


@dataclass(frozen=True)
class Register(Parameter):
    """An operand of one type. A Python number serves as a scalar."""

    type: Type
    cast: Callable[[Type, Type], str | None] | None = None  # names the cast from one to the other

    @property
    def wants(self) -> str:
        return str(self.type)

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Value:
        if isinstance(value, Value) and value.type == self.type:
            return value
        if not self.type.shape and isinstance(value, numbers.Real | np.generic):
            return literal(value, self.type.element, None, who, self.name)
        raise self.refuse(value, who, self.advice(value))

    def advice(self, value: Any) -> str:
        if is_memory(value):
            return "That is memory: load it into a register first."
        if isinstance(value, list | range | np.ndarray):
            return f'Make a register of it with vt.vec(..., "{self.type.element}").'
        if isinstance(value, Value) and value.type.bits == self.type.bits:
            cast = self.cast and self.cast(value.type, self.type)
            view = f'.view("{self.type.element}")'
            return f"To reinterpret the bits, use {cast or view}."
        if isinstance(value, Value) and value.shape and self.type.shape:
            return f"That is {value.type.bits} bits, where {self.type.bits} are needed."
        return ""


@dataclass(frozen=True)
class Registers(Parameter):
    """A tuple of operands, such as NEON's uint8x16x3_t. With no `count`, any number will do."""

    each: Parameter
    count: int | None = None
    is_register_list = True

    @property
    def wants(self) -> str:
        return f"a tuple of {self.count or 'some'} values, each {self.each.wants},"

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> tuple[object, ...]:
        if not isinstance(value, tuple | list) or len(value) != (self.count or len(value)):
            raise self.refuse(value, who)
        limits.check("lanes", len(value), f"The {self.name} of {who}")
        return tuple(self.each.accept(item, who, given) for item in value)


@dataclass(frozen=True)
class Integers(Parameter):
    """A list of whole numbers, or just one. If `dynamic`, they may be values of the program."""

    least: int | None = 0
    dynamic: bool = False

    @property
    def wants(self) -> str:
        return "whole numbers" + ("" if self.least is None else f" from {self.least} up")

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Numbers | None:
        if value is None and self.default is None:
            return None
        several = isinstance(value, list | tuple | range) or bool(getattr(value, "shape", ()))
        if several and not isinstance(value, Value):
            limits.check("lanes", len(value), f"The {self.name} of {who}")
        items = list(value) if several and not isinstance(value, Value) else [value]
        if self.dynamic and any(isinstance(item, Value) for item in items):
            values = [item if isinstance(item, Value) else constant(item, I64) for item in items]
            if any(item.shape or not item.element.is_integer for item in values):
                raise self.refuse(value, who)
            return tuple(values)
        if several and isinstance(value, Value):
            items = np.asarray(value).tolist()
        for item in items:
            if not isinstance(item, numbers.Integral | Value):
                raise self.refuse(item, who)
            if self.least is not None and int(item) < self.least:
                raise self.refuse(int(item), who)
        return tuple(map(int, items))


@dataclass(frozen=True)
class Sizes(Integers):
    """The shape of a result."""

    least: int | None = 1

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Numbers | None:
        shape = super().accept(value, who, given)
        if shape:
            limits.check("lanes", Type(I1, shape).lanes, f"The shape {list(shape)} of {who}")
        return shape


@dataclass(frozen=True)
class Choice(Parameter):
    options: Sequence[Any]

    @property
    def wants(self) -> str:
        return f"one of {', '.join(map(repr, self.options))}"

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> str | int:
        if not isinstance(value, str | int) or value not in self.options:
            raise self.refuse(value, who, did_you_mean(str(value), map(str, self.options)).strip())
        return value


def index(number: int | Value) -> Value:
    """A whole number, known or not, as an i64."""
    return arithmetic.convert(number, I64) if isinstance(number, Value) else constant(number, I64)

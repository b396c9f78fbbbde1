"""What an instruction accepts for each argument, and what it says when it gets something else."""

from __future__ import annotations

import inspect
import numbers
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from .errors import VectutorError
from .memory import Buffer
from .types import Element, Type
from .value import Value, constant, vec

REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Parameter:
    """A setting that is fixed when the program is written, such as a shape or a permutation.

    Subclasses accept operands: a Value, or a tuple of them.
    """

    name: str
    _: KW_ONLY
    default: Any = REQUIRED

    @property
    def wants(self) -> str:
        return "a constant"

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Any:
        """`value` as the body needs it. `given` has the other arguments, by name."""
        if isinstance(value, Value | np.ndarray | np.generic):
            value = np.asarray(value).tolist()
        if isinstance(value, list | tuple | range) and not isinstance(value, Type):
            return tuple(self.accept(item, who, given) for item in value)
        if isinstance(value, float | Buffer | dict | set):
            raise self.refuse(value, who)
        return value

    def refuse(self, value: Any, who: str, advice: str = "") -> VectutorError:
        return VectutorError(
            f"{who} wants {self.wants} for {self.name}, and got {_kind(value)}. {advice}".strip()
        )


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

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> int:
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

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Any:
        if isinstance(value, Value) and value.type == self.type:
            return value
        if not self.type.shape and isinstance(value, numbers.Real | np.generic):
            return literal(value, self.type.element, None, who, self.name)
        raise self.refuse(value, who, self.advice(value))

    def advice(self, value: Any) -> str:
        if _is_memory(value):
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

    @property
    def wants(self) -> str:
        return f"a tuple of {self.count or 'some'} values, each {self.each.wants},"

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> tuple[Value, ...]:
        if not isinstance(value, tuple | list) or len(value) != (self.count or len(value)):
            raise self.refuse(value, who)
        return tuple(self.each.accept(item, who, given) for item in value)


@dataclass(frozen=True)
class Address(Parameter):
    """A buffer or one pointer. With no `element`, it is C's `void *`."""

    element: Element | None = None

    @property
    def wants(self) -> str:
        return f"a buffer of {self.element} or a pointer into one" if self.element else "a buffer"

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Any:
        pointer = value.pointer if isinstance(value, Buffer) else value
        if not isinstance(pointer, Value) or not pointer.element.pointee or pointer.shape:
            if any(_is_memory(other) for other in given.values() if other is not value):
                raise self.refuse(value, who, f"The order is ({', '.join(given)}).")
            raise self.refuse(value, who, "Memory is made with vt.buffer(...).")
        if self.element not in (None, pointer.element.pointee):
            raise self.refuse(value, who, f'To reinterpret it, use .view("{self.element}").')
        return pointer


@dataclass(frozen=True)
class Operand(Parameter):
    """An operand of any type, which the body checks.

    Plain numbers and lists become lanes: of `element`, or else of the lane type of the first
    value among the arguments named in `like`. One number fills the shape of the first of `fills`.
    """

    element: Element | None = None
    like: tuple[str, ...] = ()
    fills: tuple[str, ...] = ()

    @property
    def wants(self) -> str:
        return "a vector or a number"

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Any:
        if isinstance(value, Value) or (value is None and self.default is None):
            return value
        if isinstance(value, Buffer):
            return value.pointer
        if value is None or isinstance(value, str):
            raise self.refuse(value, who)
        model, filled = _first_value(self.like, given), _first_value(self.fills, given)
        element = self.element if model is None else model.element.pointee or model.element
        is_number = isinstance(value, numbers.Number | np.generic)
        shape = filled.shape if is_number and filled is not None else None
        return literal(value, element, shape, who, self.name)


def literal(value: Any, element: Element | None, shape: Any, who: str, name: str) -> Value:
    """A plain number or list as an operand."""
    try:
        return constant(value, element, shape) if element else vec(value, name=name)
    except VectutorError as error:
        raise type(error)(f"{who}, for {name}: {error}") from None


def _first_value(names: Sequence[str], given: Mapping[str, Any]) -> Value | None:
    for name in names:
        value = given[name].pointer if isinstance(given[name], Buffer) else given[name]
        if isinstance(value, Value):
            return value
    return None


def _is_memory(value: Any) -> bool:
    return isinstance(value, Buffer | Value) and bool(
        getattr(value, "pointer", value).element.pointee
    )


def _kind(value: Any) -> str:
    if isinstance(value, Buffer):
        return f"a buffer of {value.element}"
    if isinstance(value, Value):
        return str(value.type)
    if isinstance(value, tuple | list):
        return f"a {type(value).__name__} of {len(value)}"
    if isinstance(value, numbers.Number | str | None):
        return repr(value)
    return "a numpy array" if isinstance(value, np.ndarray) else f"a {type(value).__name__}"

"""Square brackets, `.view` and pointer arithmetic, on vectors and on pointers."""

from __future__ import annotations

import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from vectutor.support.errors import VectutorError
from vectutor.support.types import I64, Array, Element, Type

from . import access, arithmetic
from .instruction import instruction
from .moves import bitcast, move
from .origin import UNDEFINED
from .parameters import Address, Operand, Parameter
from .value import Value, constant, filled

_NO_ACCESS = "Make a pointer; memory is not touched."


@dataclass(frozen=True, repr=False)
class Key:
    """What stands between square brackets. Slices are tuples here, so that it can be hashed."""

    parts: tuple[Any, ...]

    def of(self, array: Array) -> Array:
        key = tuple(slice(*part) if type(part) is tuple else part for part in self.parts)
        return np.asarray(array[key])

    def __repr__(self) -> str:
        def spell(part: Any) -> str:
            if type(part) is not tuple:
                return "..." if part is ... else str(part)
            return ":".join("" if end is None else str(end) for end in part).removesuffix(":")

        return ", ".join(map(spell, self.parts))


class _KeyParameter(Parameter):
    @property
    def wants(self) -> str:
        return "whole numbers and slices"

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Key:
        def hashable(part: object) -> object:
            if isinstance(part, slice):
                return tuple(map(hashable, (part.start, part.stop, part.step)))
            if isinstance(part, numbers.Integral | Value):
                return part.__index__()
            if part is None or part is ...:
                return part
            raise self.refuse(part, who, "To pick lanes by a list, use vector.shuffle.")

        if isinstance(value, Key):
            return value
        return Key(tuple(map(hashable, value if isinstance(value, tuple) else (value,))))


def byte_offsets(pointer: Value, elements: Value) -> Value:
    """How far a number of elements is, in bytes."""
    if pointer.element.pointee is None or not elements.element.is_integer:
        raise VectutorError(f"A pointer moves by whole elements, not by {elements.type}.")
    return arithmetic.mul(
        arithmetic.convert(elements, I64), constant(pointer.element.pointee.size, I64)
    )


def _offset(pointer: Value, bytes: Value) -> Value:
    if pointer.shape and bytes.shape and pointer.shape != bytes.shape:
        raise VectutorError(f"{pointer.type} cannot move by {bytes.type.lanes} offsets.")
    return access.advance(pointer, bytes)


@instruction("index", Operand("a"), _KeyParameter("key"), syntax="{}[{}]", kind="shuffle")
def pick_lanes(a: Value, key: Key) -> Value:
    """Pick these lanes."""
    try:
        picked = key.of(np.empty(a.shape, bool)).size
    except (IndexError, ValueError):
        picked = 0
    if not picked:
        raise VectutorError(f"{a.type} has no lanes at [{key}].")
    return move(key.of, a)


@instruction("view", Operand("a"), Parameter("element"), syntax="{}.view({})", kind="cast")
def view(a: Value, name: str | Element) -> Value:
    """Read the same bits as another type; nothing moves."""
    element = Element.named(name)
    bits = (a.shape or (1,))[-1] * a.element.bits
    if bits % element.bits:
        raise VectutorError(f"{a.type} cannot be viewed as {element}: {bits} bits do not divide.")
    return bitcast(a, element)


_POINTER, _ELEMENTS = Operand("pointer"), Operand("elements", I64)
_on_pointer = partial(instruction, meaning=_NO_ACCESS, kind="address", quiet=True)


@_on_pointer("ptr.add", _POINTER, _ELEMENTS, syntax="{} + {}")
def forward(pointer: Value, elements: Value) -> Value:
    return _offset(pointer, byte_offsets(pointer, elements))


@_on_pointer("ptr.sub", _POINTER, _ELEMENTS, syntax="{} - {}")
def back(pointer: Value, elements: Value) -> Value:
    return _offset(pointer, -byte_offsets(pointer, elements))


@_on_pointer("ptr.view", _POINTER, Parameter("element"), syntax="{}.view({})")
def view_pointer(pointer: Value, element: str | Element) -> Value:
    return bitcast(pointer, Element.named(element).pointer)


_PLACE = Address("pointer"), Operand("index", I64)


@instruction("load", *_PLACE, syntax="{}[{}]", kind="load")
def load(pointer: Value, index: Value) -> Value:
    """Load one element from memory."""
    assert pointer.element.pointee
    unknown = filled(Type(pointer.element.pointee, index.shape), UNDEFINED)
    return access.gather(pointer, byte_offsets(pointer, index), True, unknown)


@instruction(
    "store", *_PLACE, Operand("value", like=("pointer",)), syntax="{}[{}] = {}", kind="store"
)
def store(pointer: Value, index: Value, value: Value) -> None:
    """Store one element to memory."""
    if value.type != (wanted := Type(pointer.element.pointee or I64, index.shape)):
        raise VectutorError(f"This store wants {wanted}, and got {value.type}.")
    access.scatter(pointer, byte_offsets(pointer, index), True, value)

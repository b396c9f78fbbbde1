"""Square brackets, `.view` and pointer arithmetic, on vectors and on pointers."""

from __future__ import annotations

import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from types import EllipsisType
from typing import Any

import numpy as np

from vectutor.support.errors import UnknownLanesError, VectutorError
from vectutor.support.given import as_array
from vectutor.support.types import I1, I64, Array, Element, Type

from . import access, arithmetic
from .instruction import instruction
from .memory import Buffer, rest_of_buffer
from .moves import bitcast, broadcast, move
from .origin import UNDEFINED
from .parameters import Address, Operand, Parameter
from .value import Value, Vec, constant, filled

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
            if isinstance(part, bool) or getattr(part, "element", None) is I1:
                raise self.refuse(part, who, "To choose lanes by a mask, use vector.select.")
            if isinstance(part, numbers.Integral | Value) and not getattr(part, "shape", ()):
                return part.__index__()
            if part is None or part is ...:
                return part
            raise self.refuse(part, who, "To pick lanes by a list, use vector.shuffle.")

        if isinstance(value, Key):
            return value
        return Key(tuple(map(hashable, value if isinstance(value, tuple) else (value,))))


def places(pointer: Value, index: Any) -> object:
    """The elements that `pointer[index]` means, or None if none. As in numpy, a mask picks."""
    if isinstance(index, tuple) and len(index) == 1:  # as np.nonzero gives
        (index,) = index
    if isinstance(index, slice | tuple | EllipsisType | None):
        raise VectutorError(
            "Memory takes one index, and cannot be sliced. To load from element i onwards, "
            "use the pointer buffer + i. To look at a part, slice its .numpy()."
        )
    if isinstance(index, Value) and index.element is I1 and index.shape:
        index = _known_mask(index)
    if isinstance(index, Value | Buffer) or type(index) is int:
        return index
    if getattr(index, "size", 1) == 0:
        return None
    array, element = as_array(index, None, "buffer_bytes")
    return _picked_by(array, pointer) if element is I1 and array.shape else array


def _known_mask(mask: Value) -> Array:
    try:
        return np.asarray(mask)
    except UnknownLanesError:
        raise UnknownLanesError(
            "How many elements a mask picks is not known while a function is traced. Use "
            "vector.maskedload, vector.maskedstore or vector.compressstore."
        ) from None


def _picked_by(mask: Array, pointer: Value) -> Array | None:
    if np.ma.is_masked(mask):
        raise VectutorError("A mask has True or False for each element, and this one has gaps.")
    extent = pointer.extent or (isinstance(pointer, Vec) and rest_of_buffer(pointer)[1].shape)
    if extent and mask.shape not in (extent, (math.prod(extent),)):
        raise VectutorError(
            f"A mask has one lane for each element. This one has the shape {list(mask.shape)}, "
            f"and {pointer.name or 'the buffer'} has {list(extent)}."
        )
    return np.flatnonzero(mask) if mask.any() else None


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
    wanted = Type(pointer.element.pointee or I64, index.shape)
    if value.element is not wanted.element or value.shape not in ((), index.shape):
        raise VectutorError(f"This store wants {wanted}, and got {value.type}.")
    access.scatter(pointer, byte_offsets(pointer, index), True, broadcast(value, index.shape))

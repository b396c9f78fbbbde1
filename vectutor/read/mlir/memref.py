"""A memref, as a pointer with an offset, sizes and strides.

The model knows only pointers. So the reader keeps the layout, as plain numbers where it can, and
turns each access into arithmetic on the pointer.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from vectutor.core.value import Value, Vec, constant
from vectutor.isa.vector import memref_checks
from vectutor.support.encoding import as_signed
from vectutor.support.errors import VectutorError
from vectutor.support.types import I64, Type

from .types import DeclaredType, MemrefType, Static, ValueType

Index: TypeAlias = int | Value


def as_index(value: SsaValue) -> Index:
    if not isinstance(value, Value) or value.type != Type(I64):
        raise VectutorError(f"Expected an index, and found {value.type}.")
    return int(value) if isinstance(value, Vec) and not value.data.undefined[0] else value


def as_value(index: Index) -> Value:
    return index if isinstance(index, Value) else constant(as_signed(index), I64)


def _combine(compute: Callable[[Any, Any], Any], neutral: int, a: Index, b: Index) -> Index:
    if isinstance(a, int) and isinstance(b, int):
        return as_signed(compute(a, b))
    for one, other in ((a, b), (b, a)):
        if isinstance(one, int) and one == neutral:
            return other
    result: Value = compute(as_value(a), as_value(b))
    return result


add = functools.partial(_combine, operator.add, 0)
multiply = functools.partial(_combine, operator.mul, 1)


def total(terms: Iterable[Index]) -> Index:
    return functools.reduce(add, [0, *terms])


def product(factors: Iterable[Index]) -> Index:
    return functools.reduce(multiply, [1, *factors])


def dense_strides(sizes: Sequence[Index]) -> tuple[Index, ...]:
    strides: list[Index] = [1]
    for size in sizes[:0:-1]:
        strides.insert(0, multiply(strides[0], size))
    return tuple(strides[: len(sizes)])


@dataclass(frozen=True, eq=False)
class Memref:
    type: MemrefType
    pointer: Value  # to the first element, so the offset is already in it
    sizes: tuple[Index, ...]
    strides: tuple[Index, ...]
    offset: Index = 0
    is_whole: bool = False  # known to be all of its buffer, in order

    def distance(self, indices: Sequence[Index]) -> Index:
        """From the first element to this one, in elements."""
        if len(indices) != len(self.sizes):
            raise VectutorError(f"{self.type} has rank {len(self.sizes)}, not {len(indices)}.")
        return total(map(multiply, indices, self.strides))

    def distance_inside(self, indices: Sequence[Index]) -> Index:
        """The same, and a run stops if an index is outside its own dimension."""
        first = int(self.is_whole)  # the access itself finds the buffer's end, and can draw it
        pairs = list(zip(indices, self.sizes, strict=False))[first:]
        known = (isinstance(i, int) and isinstance(n, int) and 0 <= i < n for i, n in pairs)
        if all(known) or len(indices) != len(self.sizes):
            return self.distance(indices)
        return memref_checks.locate(indices, self.sizes[first:], self.strides, str(self.type))

    def in_lanes(self, elements: Index) -> Index:
        return multiply(elements, math.prod(self.type.padded))

    def moved(self, elements: Index) -> Value:
        lanes = self.in_lanes(elements)
        return self.pointer if isinstance(lanes, int) and not lanes else self.pointer + lanes

    def at(self, indices: Sequence[Index]) -> Value:
        return self.moved(self.distance(indices))


SsaValue: TypeAlias = Value | Memref  # what a name in the source stands for


def matches(ssa_value: SsaValue, declared: DeclaredType) -> bool:
    return ssa_value.type == (declared.type if isinstance(declared, ValueType) else declared)


def _layout(type: MemrefType) -> tuple[Static, ...]:
    if type.shape is None:
        raise VectutorError("A memref with no rank can only be cast or printed, not passed on.")
    return type.offset, *type.shape, *(type.strides or ())


def part_types(declared: Sequence[DeclaredType]) -> list[Type]:
    """Across a jump or a call, a memref travels as its pointer and each "?" of its type."""
    types = []
    for each in declared:
        if isinstance(each, ValueType):
            types.append(each.type)
        else:
            types.append(Type(each.element.type.element.pointer))
            types += [Type(I64)] * _layout(each).count(None)
    return types


def to_parts(ssa_values: Sequence[SsaValue], declared: Sequence[DeclaredType]) -> tuple[Value, ...]:
    if len(ssa_values) != len(declared) or not all(map(matches, ssa_values, declared)):
        wanted = ", ".join(map(str, declared))
        got = ", ".join(str(each.type) for each in ssa_values)
        raise VectutorError(f"Expected values of ({wanted}), and got ({got}).")
    parts = []
    for ssa_value in ssa_values:
        if isinstance(ssa_value, Value):
            parts.append(ssa_value)
        else:
            numbers = ssa_value.offset, *ssa_value.sizes, *ssa_value.strides
            known = zip(numbers, _layout(ssa_value.type), strict=False)
            parts += [ssa_value.pointer, *(as_value(n) for n, static in known if static is None)]
    return tuple(parts)


def from_parts(parts: Sequence[Value], declared: Sequence[DeclaredType]) -> list[SsaValue]:
    remaining = iter(parts)
    return [
        next(remaining) if isinstance(each, ValueType) else _from_parts(each, remaining)
        for each in declared
    ]


def _from_parts(type: MemrefType, parts: Iterator[Value]) -> Memref:
    pointer, rank = next(parts), len(type.shape or ())
    offset, *rest = (next(parts) if static is None else static for static in _layout(type))
    sizes = tuple(rest[:rank])
    return Memref(type, pointer, sizes, tuple(rest[rank:]) or dense_strides(sizes), offset)

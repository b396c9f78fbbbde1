"""Loads and stores. Each is a gather or a scatter with its own offsets and mask."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vectutor.core import access, arithmetic
from vectutor.core.indexing import byte_offsets
from vectutor.core.instruction import instruction
from vectutor.core.origin import ZERO
from vectutor.core.parameters import Address, Operand
from vectutor.core.value import Value, constant, filled
from vectutor.isa.lane_math import concatenate, reshape
from vectutor.isa.parameters import Integers, Numbers, Sizes, index
from vectutor.support.types import I1, I64, Element, Shape, Type

from .checks import want, want_mask, want_type
from .shapes import coordinates


@dataclass(frozen=True)
class Extent(Integers):
    """The sizes of the memory, which a buffer brings by itself and a pointer does not."""

    dynamic: bool = True

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Numbers | None:
        return super().accept(given["base"].extent if value is None else value, who, given)


class RowExtent(Extent):
    """The same, but left out for a single row, which has no use for it."""

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Numbers | None:
        shape = given["shape"] if "shape" in given else given["value"].shape
        return super().accept(value, who, given) if len(shape) > 1 else None


BASE = Address("base")
SIZES, ROW_SIZES = Extent("sizes", default=None), RowExtent("sizes", default=None)
STRIDES = Integers("strides", least=None, dynamic=True, default=None)
MASK = Operand("mask", I1)
PASS_THRU = Operand("pass_thru", like=("base",), fills=("mask",))
VALUE = Operand("value", like=("base",), fills=("mask",))
# The base of a gather may also be a vector of pointers, as in LLVM.
GATHERED = Operand("base"), Operand("indices", I64, fills=("base",))
GATHER_MASK = Operand("mask", I1, fills=("indices",))


def pointee(base: Value) -> Element:
    want(base.element.pointee, "a buffer or pointers for base", base.type)
    assert base.element.pointee
    return base.element.pointee


def dense_strides(sizes: Numbers) -> list[Value]:
    """How far apart neighbours are along each dimension, when there are no gaps."""
    strides: list[Value] = [constant(1, I64)]
    for size in sizes[:0:-1]:
        strides.insert(0, strides[0] * index(size))
    return strides


def block_offsets(
    base: Value, shape: Shape, sizes: Numbers | None, strides: Numbers | None
) -> Value:
    """The byte offsets of a block that starts at base. Its rows are the buffer's, if any."""
    steps = strides or dense_strides(sizes if sizes and len(sizes) >= len(shape) else shape)
    want(len(steps) >= len(shape), f"a stride for each dimension of {list(shape)}", strides)
    elements: Value = constant(0, I64, shape)
    for along, stride in zip(coordinates(shape)[::-1], steps[::-1], strict=False):
        elements += along * index(stride)
    return byte_offsets(base, elements)


@instruction("vector.load", BASE, Sizes("shape"), ROW_SIZES, STRIDES, kind="load")
def load(base: Value, shape: Shape, sizes: Numbers | None, strides: Numbers | None) -> Value:
    """Load lanes that lie side by side in memory.

    result[i] = base[i]. In n-D, rows are `strides` elements apart; by default as in the buffer.
    """
    nothing = filled(Type(pointee(base), shape), ZERO)
    return access.gather(base, block_offsets(base, shape, sizes, strides), True, nothing)


@instruction(
    "vector.store", Operand("value", like=("base",)), BASE, ROW_SIZES, STRIDES, kind="store"
)
def store(value: Value, base: Value, sizes: Numbers | None, strides: Numbers | None) -> None:
    """Store the lanes side by side in memory.

    base[i] = value[i]. In n-D, rows are `strides` elements apart; by default as in the buffer.
    """
    want_type(value, Type(pointee(base), value.shape))
    access.scatter(base, block_offsets(base, value.shape, sizes, strides), True, value)


def _check(base: Value, mask: Value, lanes: Value) -> None:
    want_mask(mask, mask.shape)
    want_type(lanes, Type(pointee(base), mask.shape))


@instruction("vector.maskedload", BASE, MASK, PASS_THRU, kind="load")
def maskedload(base: Value, mask: Value, pass_thru: Value) -> Value:
    """Load the lanes that are on; a lane that is off touches no memory and keeps its fallback.

    result[i] = base[i] if mask[i] else pass_thru[i]
    """
    _check(base, mask, pass_thru)
    return access.gather(base, access.consecutive(pass_thru.type), mask, pass_thru)


@instruction("vector.maskedstore", BASE, MASK, VALUE, kind="store")
def maskedstore(base: Value, mask: Value, value: Value) -> None:
    """Store the lanes that are on; a lane that is off touches no memory.

    if mask[i]: base[i] = value[i]
    """
    _check(base, mask, value)
    access.scatter(base, access.consecutive(value.type), mask, value)


def _indexed(base: Value, indices: Value, mask: Value, lanes: Value) -> Value:
    pointee(base)
    want(indices.element.is_integer, "whole numbers for indices", indices.type)
    want(
        base.shape in ((), indices.shape), f"one base, or one for each of {indices.type}", base.type
    )
    want_mask(mask, indices.shape)
    _check(base, mask, lanes)
    return byte_offsets(base, indices)


@instruction("vector.gather", *GATHERED, GATHER_MASK, PASS_THRU, kind="gather")
def gather(base: Value, indices: Value, mask: Value, pass_thru: Value) -> Value:
    """Each lane that is on loads from its own index; a lane that is off keeps its fallback.

    result[i] = base[indices[i]] if mask[i] else pass_thru[i]

    An off lane touches no memory, whatever its index. Index -1 is the element before base.
    """
    return access.gather(base, _indexed(base, indices, mask, pass_thru), mask, pass_thru)


@instruction("vector.scatter", *GATHERED, GATHER_MASK, VALUE, kind="scatter")
def scatter(base: Value, indices: Value, mask: Value, value: Value) -> None:
    """Each lane that is on stores to its own index; where two collide, the higher lane stays.

    for i in order: if mask[i]: base[indices[i]] = value[i]
    """
    access.scatter(base, _indexed(base, indices, mask, value), mask, value)


def on_before(mask: Value) -> Value:
    """For each lane, how many of the lanes before it are on."""
    own = total = reshape(arithmetic.convert(mask, I64), -1)
    for doubling in range(math.ceil(math.log2(len(own)))):
        distance = 1 << doubling
        total += concatenate(filled(Type(I64, (distance,)), ZERO), total[:-distance])
    return reshape(total - own, *mask.shape)


@instruction("vector.expandload", BASE, MASK, PASS_THRU, kind="load")
def expandload(base: Value, mask: Value, pass_thru: Value) -> Value:
    """Deal consecutive elements of memory out to the lanes that are on.

    k = 0; for i in order: result[i] = base[k++] if mask[i] else pass_thru[i]
    """
    _check(base, mask, pass_thru)
    return access.gather(base, byte_offsets(base, on_before(mask)), mask, pass_thru)


@instruction("vector.compressstore", BASE, MASK, VALUE, kind="store")
def compressstore(base: Value, mask: Value, value: Value) -> None:
    """Store the lanes that are on, packed together with no gaps.

    k = 0; for i in order: if mask[i]: base[k++] = value[i]
    """
    _check(base, mask, value)
    access.scatter(base, byte_offsets(base, on_before(mask)), mask, value)

"""Loads and stores of a block of an n-D buffer, which know where its edges are."""

from typing import Any

import numpy as np

from vectutor.core import access, moves
from vectutor.core.indexing import byte_offsets
from vectutor.core.instruction import instruction
from vectutor.core.operators import unsigned
from vectutor.core.parameters import Operand, Parameter
from vectutor.core.value import Value, Vec, constant
from vectutor.isa.parameters import Integers, Numbers, Sizes, index
from vectutor.support.types import I1, I64, Shape, Type

from .checks import want, want_mask, want_type
from .memory import BASE, SIZES, STRIDES, dense_strides, pointee
from .shapes import coordinates

Permutation = tuple[int | None, ...] | None
INDICES = Integers("indices", least=None, dynamic=True)
TRANSFER = (
    Parameter("permutation", default=None),
    Operand("mask", I1, default=None),
    SIZES,
    STRIDES,
    Integers("in_bounds", default=None),
)


def _transfer(
    base: Value,
    indices: Numbers,
    shape: Shape,
    permutation: Permutation,
    mask: Value | None,
    sizes: Numbers | None,
    strides: Numbers | None,
    in_bounds: Shape | None,
) -> tuple[Value, Value]:
    """The byte offset of each lane, and whether it is both inside the memory and on."""
    want(sizes is not None, "a whole buffer, or sizes to go with a pointer", "neither")
    assert sizes is not None
    rank = len(sizes)
    want(len(indices) == rank, f"an index for each of the {rank} dimensions of base", indices)
    walks = tuple(range(rank - len(shape), rank)) if permutation is None else permutation
    walked = [dimension for dimension in walks if dimension is not None]
    valid = len(walks) == len(shape) and len(set(walked) & set(range(rank))) == len(walked)
    want(valid, f"a different dimension of base, or None, for each of {list(shape)}", walks)
    along = dict(zip(walks, coordinates(shape), strict=True))
    promised = dict(zip(walks, in_bounds or (), strict=False))
    elements: Value = constant(0, I64, shape)
    on: Value = constant(True, I1, shape)
    promises: dict[int, Value] = {}
    for dimension, stride in enumerate(strides or dense_strides(sizes)):
        place = index(indices[dimension]) + along.get(dimension, 0)
        elements += place * index(stride)
        if dimension in along and not promised.get(dimension):
            on &= _inside(place, sizes[dimension])
        elif dimension or strides:  # the access itself finds the buffer's end, and can draw it
            promises[dimension] = _inside(place, sizes[dimension])
    if mask is not None:  # which is laid out as the memory is, not as the vector is
        axes = [walks.index(dimension) for dimension in sorted(walked)]
        want_mask(mask, tuple(shape[axis] for axis in axes))
        on &= moves.move(lambda ids: ids[tuple(np.indices(shape)[axes])], mask)
    for dimension, inside in promises.items():
        if not (isinstance(inside, Vec) and inside.data.bits.all()):
            why = "despite in_bounds" if dimension in along else "which it does not walk or pad"
            moves.require(inside | ~on, f"goes outside dimension {dimension}, {why},")
    return byte_offsets(base, elements), on


def _inside(place: Value, size: int | Value) -> Value:
    return unsigned(place) < unsigned(index(size))


@instruction(
    "vector.transfer_read",
    BASE,
    INDICES,
    Sizes("shape"),
    Operand("padding", like=("base",), default=0),
    *TRANSFER,
    kind="load",
)
def transfer_read(base: Value, indices: Numbers, shape: Shape, padding: Value, *how: Any) -> Value:
    """Load a block of an n-D buffer, with padding in the lanes that fall past its edge.

    result[i, j] = base[indices[0] + i, indices[1] + j], or padding if that is outside or masked off

    `permutation` has, for each dimension of the result, the dimension of base that it walks, or
    None to repeat. `in_bounds` has, for each, True to promise that no padding is needed. A run
    stops if that is false, or if an index is outside a dimension that is not walked.
    """
    want_type(padding, Type(pointee(base)))
    offsets, on = _transfer(base, indices, shape, *how)
    return access.gather(base, offsets, on, moves.broadcast(padding, shape))


@instruction(
    "vector.transfer_write",
    Operand("value", like=("base",)),
    BASE,
    INDICES,
    *TRANSFER,
    kind="store",
)
def transfer_write(value: Value, base: Value, indices: Numbers, *how: Any) -> None:
    """Store a block into an n-D buffer, leaving out the lanes that fall past its edge.

    base[indices[0] + i, indices[1] + j] = value[i, j], unless that is outside or masked off
    """
    want_type(value, Type(pointee(base), value.shape))
    access.scatter(base, *_transfer(base, indices, value.shape, *how), value)

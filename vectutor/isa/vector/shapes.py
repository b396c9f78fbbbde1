"""The ops that rearrange lanes, and those that make vectors and masks from nothing."""

import math
from typing import Any

import numpy as np

from vectutor.core import moves
from vectutor.core.instruction import instruction
from vectutor.core.moves import move
from vectutor.core.operators import BY_NAME, unsigned
from vectutor.core.origin import POISON
from vectutor.core.parameters import Operand, Parameter
from vectutor.core.value import Value, constant, filled
from vectutor.isa.lane_math import reshape
from vectutor.isa.parameters import Integers, Numbers, Registers, Sizes, index
from vectutor.support.types import I1, I64, Array, Element, Shape, Type

from .checks import want, want_room, want_type

V = Operand("v")
PAIR = Operand("a", like=("b",)), Operand("b", like=("a",))
POSITION = Integers("position", dynamic=True)
STRIDES = Integers("strides", least=1, default=None)


@instruction("vector.broadcast", V, Sizes("shape"), kind="shuffle")
def broadcast(v: Value, shape: Shape) -> Value:
    """Repeat a value to fill a larger shape.

    result[..., i] = v[i], as numpy broadcasts.
    """
    ends = zip(reversed(v.shape), reversed(shape), strict=False)
    fits = len(v.shape) <= len(shape) and all(own in (1, size) for own, size in ends)
    want(fits, f"a shape that {v.type} can be repeated to fill", shape)
    return moves.broadcast(v, shape)


def _piece(v: Value, position: Numbers) -> Type:
    """The type of v[position]."""
    want(len(position) <= len(v.shape), f"at most {len(v.shape)} indices for {v.type}", position)
    for size, at in zip(v.shape, position, strict=False):
        want(isinstance(at, Value) or at < size, f"a position inside {v.type}", position)
    return Type(v.element, v.shape[len(position) :])


def _places(v: Value, position: Numbers) -> tuple[Value, Value]:
    """The flat lanes that v[position] covers, and whether the position is inside v."""
    first: Value = constant(0, I64)
    inside: Value = constant(True, I1)
    for size, at in zip(v.shape, position, strict=False):
        first, inside = first * size + index(at), inside & (unsigned(index(at)) < size)
    rest = v.shape[len(position) :]
    return first * math.prod(rest) + constant(np.arange(math.prod(rest)).reshape(rest), I64), inside


def _is_dynamic(position: Numbers) -> bool:
    return any(isinstance(at, Value) for at in position)


def _replaced(ids: Array, where: Any, new: Array) -> Array:
    ids = ids.copy()
    ids[where] = new
    return ids


@instruction("vector.extract", V, POSITION, kind="extract")
def extract(v: Value, position: Numbers) -> Value:
    """Take out one lane, or one row.

    result = v[position]. A position that is computed, and falls outside v, gives poison.
    """
    _piece(v, position)
    if not _is_dynamic(position):
        return move(lambda ids: ids[position].copy(), v)  # a view would keep all the ids
    places, inside = _places(v, position)
    return moves.lookup(v, moves.select(inside, places, constant(-1, I64)))


@instruction(
    "vector.insert", Operand("value", like=("dest",)), Operand("dest"), POSITION, kind="insert"
)
def insert(value: Value, dest: Value, position: Numbers) -> Value:
    """Replace one lane, or one row, and keep the rest.

    result = dest, but result[position] = value.
    """
    want_type(value, _piece(dest, position))
    if not _is_dynamic(position):
        first = np.ravel_multi_index((*position, *[0] * len(value.shape)), dest.shape)
        return moves.replace(dest, value, int(first))
    places, inside = _places(dest, position)
    lanes = np.arange(dest.type.lanes).reshape(dest.shape)
    here = moves.broadcast(places, dest.shape) == constant(lanes, I64)
    return moves.select(inside, moves.select(here, value, dest), filled(dest.type, POISON))


def _window(v: Value, offsets: Shape, sizes: Shape, strides: Shape | None) -> tuple[slice, ...]:
    strides = (1,) * (len(offsets) - len(strides or ())) + (strides or ())
    alike = len(offsets) == len(sizes) == len(strides) <= len(v.shape)
    want(alike, f"an offset and a size for each of the first dimensions of {v.type}", offsets)
    cuts = zip(offsets, sizes, strides, strict=True)
    window = tuple(slice(at, at + (size - 1) * stride + 1, stride) for at, size, stride in cuts)
    inside = all(cut.stop <= size for cut, size in zip(window, v.shape, strict=False))
    want(inside, f"a slice inside {v.type}", f"{list(sizes)} lanes from {list(offsets)}")
    return window


@instruction(
    "vector.extract_strided_slice", V, Integers("offsets"), Sizes("sizes"), STRIDES, kind="shuffle"
)
def extract_strided_slice(v: Value, offsets: Shape, sizes: Shape, strides: Shape | None) -> Value:
    """Cut out a block of lanes.

    result[i, j] = v[offsets[0] + i, offsets[1] + j]
    """
    window = _window(v, offsets, sizes, strides)
    return move(lambda ids: ids[window], v)


@instruction(
    "vector.insert_strided_slice",
    Operand("value", like=("dest",)),
    Operand("dest"),
    Integers("offsets"),
    STRIDES,
    kind="shuffle",
)
def insert_strided_slice(value: Value, dest: Value, offsets: Shape, strides: Shape | None) -> Value:
    """Paste in a block of lanes, and keep the rest.

    result = dest, but result[offsets[0] + i, offsets[1] + j] = value[i, j].
    """
    want_type(value, Type(dest.element, value.shape))
    sizes = (1,) * (len(dest.shape) - len(value.shape)) + value.shape
    window = _window(dest, offsets, sizes, strides)
    return move(lambda new, ids: _replaced(ids, window, new), value, dest)


@instruction("vector.shape_cast", V, Sizes("shape"), kind="cast")
def shape_cast(v: Value, shape: Shape) -> Value:
    """Read the same lanes, in the same order, as another shape.

    result = v.reshape(shape)
    """
    want(math.prod(shape) == v.type.lanes, f"a shape of {v.type.lanes} lanes", shape)
    return reshape(v, *shape)


@instruction("vector.bitcast", V, Parameter("element"), kind="cast")
def bitcast(v: Value, element: str | Element) -> Value:
    """Read the same bits as another type; nothing moves.

    The last dimension grows or shrinks to fit. i1 lanes pack into bits, lane 0 lowest.
    """
    return BY_NAME["view"](v, element)


@instruction("vector.shuffle", *PAIR, Integers("mask", least=-1), kind="shuffle")
def shuffle(a: Value, b: Value, mask: Shape) -> Value:
    """Number the lanes of the two operands in one run, and pick them in the order of the mask.

    result[i] = concatenate(a, b)[mask[i]]; -1 gives poison. In n-D, it picks rows.
    """
    want_type(b, Type(a.element, b.shape[:1] + a.shape[1:]))
    count = sum((v.shape or (1,))[0] for v in (a, b))
    want(mask and max(mask) < count, f"mask entries from 0 to {count - 1}, or -1", mask)
    want_room(Type(a.element, (len(mask), *a.shape[1:])))

    def route(*ids: Array) -> Array:
        rows = np.concatenate([np.atleast_1d(part) for part in ids])
        return np.concatenate([rows, np.full_like(rows[:1], POISON)])[list(mask)]

    return move(route, a, b)


@instruction("vector.interleave", *PAIR, kind="shuffle")
def interleave(a: Value, b: Value) -> Value:
    """Take a lane from each operand in turn.

    result[2i] = a[i]; result[2i + 1] = b[i], along the last dimension.
    """
    want_type(b, a.type)
    return move(lambda *ids: np.stack(ids, axis=-1).reshape(*a.shape[:-1], -1), a, b)


@instruction("vector.deinterleave", V, kind="shuffle")
def deinterleave(v: Value) -> tuple[Value, Value]:
    """Deal the lanes out into the even ones and the odd ones.

    even[i] = v[2i]; odd[i] = v[2i + 1], along the last dimension.
    """
    want(v.shape and v.shape[-1] % 2 == 0, "an even number of lanes", v.type)
    return v[..., 0::2], v[..., 1::2]


@instruction("vector.transpose", V, Integers("permutation"), kind="transpose")
def transpose(v: Value, permutation: Shape) -> Value:
    """Reorder the dimensions; in a matrix, rows become columns.

    Dimension k of the result is dimension permutation[k] of v.
    """
    dimensions = list(range(len(v.shape)))
    want(sorted(permutation) == dimensions, f"{dimensions} in some order for {v.type}", permutation)
    return move(lambda ids: ids.transpose(permutation), v)


@instruction(
    "vector.from_elements",
    Registers("elements", Operand("elements")),
    Sizes("shape", default=None),
    kind="insert",
)
def from_elements(elements: tuple[Value, ...], shape: Shape | None) -> Value:
    """Stack scalars into a vector, or rows into a matrix.

    result[i] = elements[i]
    """
    want(elements, "at least one element", elements)
    for element in elements:
        want_type(element, elements[0].type)
    want_room(Type(elements[0].element, (len(elements), *elements[0].shape)))
    stacked = move(lambda *ids: np.stack(ids), *elements)
    return stacked if shape is None else shape_cast(stacked, shape)


@instruction("vector.to_elements", V, kind="extract")
def to_elements(v: Value) -> tuple[Value, ...]:
    """Take a vector apart into its lanes.

    results[i] = v.ravel()[i]
    """
    return tuple(reshape(v, -1))


@instruction("vector.step", Sizes("lanes"), kind="constant")
def step(lanes: Shape) -> Value:
    """Count from 0: each lane holds its own number.

    result[i] = i, as an i64.
    """
    want(len(lanes) == 1, "one number of lanes", lanes)
    return constant(range(lanes[0]), I64)


def coordinates(shape: Shape) -> list[Value]:
    """For each dimension, a constant that holds every lane's place along it."""
    return [constant(along, I64) for along in np.indices(shape)]


@instruction(
    "vector.create_mask", Integers("sizes", least=None, dynamic=True), Sizes("shape"), kind="mask"
)
def create_mask(sizes: Numbers, shape: Shape) -> Value:
    """Turn on the first so many lanes, and turn off the rest.

    result[i, j] = i < sizes[0] and j < sizes[1]. The sizes may be computed, and may be any number.
    """
    want(len(sizes) == max(len(shape), 1), f"a size for each dimension of {list(shape)}", sizes)
    mask: Value = constant(True, I1, shape)
    for along, size in zip(coordinates(shape) or [constant(0, I64)], sizes, strict=True):
        mask &= along < index(size)
    return mask


@instruction("vector.constant_mask", Integers("sizes"), Sizes("shape"), kind="constant")
def constant_mask(sizes: Shape, shape: Shape) -> Value:
    """Turn on the first so many lanes, and turn off the rest.

    result[i, j] = i < sizes[0] and j < sizes[1]. The sizes are constants that fit the shape.
    """
    fits = all(size <= most for size, most in zip(sizes, shape, strict=False))
    want(fits, f"sizes of at most {list(shape)}", sizes)
    return create_mask(sizes, shape)

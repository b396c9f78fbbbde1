"""What a program takes for granted about the shape of a buffer, or asks about it."""

import math
from enum import Flag, auto

import numpy as np

from vectutor.core.lifetime import owner_of
from vectutor.core.origin import Data
from vectutor.core.primitive import Effects, Node, Primitive
from vectutor.core.value import Value
from vectutor.support.errors import VectutorError
from vectutor.support.types import Shape, Type


class Assumed(Flag):
    LENGTH = auto()  # how many elements there are
    ROWS = auto()  # how far apart the rows are


def check_extent(who: str, slot: Value, assumed: Assumed | None, shape: Shape) -> None:
    """Refuse memory on which the program would do something else than its source says.

    Flat memory has no rows of its own, so it is cut into the program's.
    """
    if assumed is None or (extent := slot.extent) is None:
        return
    has_other_length = Assumed.LENGTH in assumed and math.prod(shape) != math.prod(extent)
    has_other_rows = Assumed.ROWS in assumed and len(shape) > 1 and shape[1:] != extent[1:]
    if has_other_length or has_other_rows:
        raise VectutorError(
            f"{who} has the {'length' if has_other_length else 'rows'} of {slot.name} built in, "
            f"for the shape {list(extent)}, and got {list(shape)}. Make the program again for "
            "that shape."
        )


def dimension(node: Node, name: str | None, memory: Type, start: int) -> int:
    """The size that a DIMENSION asks for, of some memory from a byte on."""
    shape, axis = node.attribute  # None in the shape is MLIR's "?"
    length = memory.lanes - -(-start // memory.element.size)  # from there on, it has no rows
    if len(memory.shape) == len(shape) and not start:
        return int(memory.shape[axis])
    if shape.count(None) == 1:
        return length // math.prod(int(known) for known in shape if known)
    if None not in shape and length == math.prod(shape):
        return int(shape[axis])
    raise VectutorError(f"{name} must have {len(shape)} dimensions; it is {memory}.")


def _dimension(node: Node, effects: Effects, pointer: Data) -> Data:
    owner = owner_of(effects, pointer)
    size = dimension(node, owner.name, owner.type, int(pointer.bits[0]) - owner.address)
    return Data.marked(np.array([size], np.uint64))


DIMENSION = Primitive("dim", {"base": "data"}, _dimension, pure=False)

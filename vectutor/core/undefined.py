"""Which bits of a result are undefined, given those of the operands.

A result's bit is defined if it is the same whatever the undefined bits hold, so `undef & 0` is 0.
A rule may call a defined bit undefined, and never the reverse. Undefined bits read as 0, so `bits`
is the least that a lane can be, and `bits | unknown` the most. Poison needs no rule: it takes the
whole lane.
"""

from collections.abc import Callable

import numpy as np

from vectutor.support.types import Array

from .origin import Data
from .primitive import Node

Rule = Callable[..., Array]  # of a Node and the Data of each operand


def _all_bits(node: Node, lanes: Array) -> Array:
    return np.asarray(-lanes.astype(node.type.element.container))


def whole_lane(node: Node, *operands: Data) -> Array:
    return _all_bits(node, np.any([operand.undefined for operand in operands], axis=0))


def of_and(_: Node, a: Data, b: Data) -> Array:
    return np.asarray((a.unknown & (b.bits | b.unknown)) | (b.unknown & a.bits))


def of_or(_: Node, a: Data, b: Data) -> Array:
    return np.asarray((a.unknown & ~b.bits) | (b.unknown & ~a.bits))


def of_xor(_: Node, a: Data, b: Data) -> Array:
    return np.asarray(a.unknown | b.unknown)


def of_add(_: Node, a: Data, b: Data) -> Array:
    """A carry is undefined where the least sum and the greatest disagree."""
    least = a.bits + b.bits
    return np.asarray(a.unknown | b.unknown | (least ^ (least + a.unknown + b.unknown)))


def of_sub(_: Node, a: Data, b: Data) -> Array:
    difference = a.bits - b.bits
    return np.asarray(a.unknown | b.unknown | ((difference - b.unknown) ^ (difference + a.unknown)))


def of_mul(_: Node, a: Data, b: Data) -> Array:
    """Every bit from the lowest that an undefined one can reach."""
    reached = a.unknown * (b.bits | b.unknown) | b.unknown * (a.bits | a.unknown)
    return np.asarray(reached | -reached)


def of_shift(node: Node, a: Data, count: Data) -> Array:
    shifted = node.compute([Data.marked(a.unknown), Data.marked(count.bits)])
    return np.asarray(shifted.bits | whole_lane(node, count))


def of_convert(node: Node, a: Data) -> Array:
    if node.operands[0].element.is_float or node.type.element.is_float:
        return whole_lane(node, a)
    return node.compute([Data.marked(a.unknown)]).bits


def of_eq(node: Node, a: Data, b: Data) -> Array:
    """One defined bit that differs settles it."""
    if node.operands[0].element.is_float:
        return whole_lane(node, a, b)
    either = a.unknown | b.unknown
    return _all_bits(node, (either != 0) & ((a.bits ^ b.bits) & ~either == 0))


def of_lt(node: Node, a: Data, b: Data) -> Array:
    """It is settled if the ends of the two ranges agree."""
    element = node.operands[0].element
    if element.is_float:
        return whole_lane(node, a, b)
    sign = -element.lowest  # with that bit flipped, signed lanes sort as unsigned ones
    least_a, least_b = ((each.bits ^ sign) & ~each.unknown for each in (a, b))
    return _all_bits(node, (least_a < (least_b | b.unknown)) != ((least_a | a.unknown) < least_b))

"""Which instructions can reverse, rotate and so on, and with what settings, by their routes."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from vectutor.isa.catalogue import INTRINSICS
from vectutor.isa.family import Intrinsic
from vectutor.support.types import Array

from .equivalents import BLOCK, byte_pattern, common_block
from .example import Example
from .intrinsic_examples import draft


def _dealt(lanes: Array, _size: int) -> list[Array]:
    """The even or the odd lanes of two registers; or one run dealt into two, three or four."""
    hands = [count for count in (2, 3, 4) if len(lanes) % count == 0 and len(lanes) > count]
    return [2 * lanes, 2 * lanes + 1, *(lanes.reshape(-1, count).T.ravel() for count in hands)]


# From the numbers of a result's lanes and their size in bytes, to the orders that deserve the name.
MOVEMENTS: dict[str, Callable[[Array, int], list[Array]]] = {
    "reverse": lambda lanes, _: [lanes[::-1]],
    "rotate": lambda lanes, _: [np.roll(lanes, -1)],
    "broadcast": lambda lanes, _: [0 * lanes],
    "swap": lambda lanes, _: [lanes ^ 1, lanes ^ len(lanes) // 2],
    "byteswap": lambda lanes, size: [lanes ^ last for last in (3, 1, 7) if size == 1],
    "deinterleave": _dealt,
}
# All 256 immediates of every shuffle would take many seconds. These give the orders above.
_IMMEDIATES = 0x1B, 0x39, 0x88, 0xD8, 0xB1, 0x4E, 0, 1, 0x55


class MovingCall(NamedTuple):
    example: Example
    by_block: bool  # it does so in each 128-bit block, and not across the register
    directness: float  # 1, or less for each thing that makes it a poorer answer


@cache
def ways(movement: str) -> dict[str, MovingCall]:
    """For each intrinsic that can move lanes so, a call that does."""
    found: dict[str, MovingCall] = {}
    hopeless = set()  # names that differ only in how they read their lanes have the same routes
    for name, each in INTRINSICS.items():
        alike = id(each.family), each.machine, each.element.bits, each.width
        is_one = each.family.kind == "shuffle" or "interleave" in each.family.name
        if is_one and "_mask" not in name and alike not in hopeless:  # a mask moves nothing
            if way := next(_ways(each, movement), None):
                found[name] = way
            else:
                hopeless.add(alike)
    return found


def _ways(intrinsic: Intrinsic, movement: str) -> Iterator[MovingCall]:
    result, size = intrinsic.prototype.result.type, intrinsic.element.size
    if result is None:
        return
    for by_block in [False, True][: 1 + (intrinsic.width > 8 * BLOCK)]:
        count = (BLOCK if by_block else result.bits // 8) // size
        orders = MOVEMENTS[movement](np.arange(count), size) if count > 1 else []
        for order in orders:
            wanted = (order[:, None] * size + np.arange(size)).ravel().tolist()
            for call in _calls(intrinsic, order):
                if doing := _doing(call, wanted, by_block):
                    # Indices can give any order, and two lanes have few orders to give.
                    has_indices = any(each.kind == "indices" for each in call.arguments)
                    yield MovingCall(
                        doing, by_block, 0.85 ** (by_block + has_indices + 2 * (count == 2))
                    )


def _calls(intrinsic: Intrinsic, order: Array) -> list[Example]:
    """With the order for its indices, or with each likely immediate."""
    call = draft(intrinsic)
    for argument in call.arguments:
        if argument.kind == "indices":
            return [call.changed(**{argument.name: np.resize(order, len(argument.value)).tolist()})]
        if argument.kind == "setting":
            tried = [value for value in _IMMEDIATES if value in argument.options]
            return [call.changed(**{argument.name: value}) for value in tried]
    return [call]


def _doing(call: Example, wanted: list[int], by_block: bool) -> Example | None:
    """The call, if it gives these bytes of its operands laid end to end, or of one given twice."""
    pattern, _ = byte_pattern(call) or ((), [])
    ends = [end for end in (common_block(pattern) if by_block else pattern) if end]
    data = [argument for argument in call.arguments if argument.is_data]
    if len({np.shape(argument.value) for argument in data}) > 1:
        return None
    if [source * len(wanted) + offset for source, offset in ends] == wanted:
        return call
    if [offset for _, offset in ends] == wanted:
        return call.changed(**{argument.name: data[0].value for argument in data})
    return None

"""Instructions on the other architecture that move bytes the same way, found by running them."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from vectutor.core import origin
from vectutor.core.errors import VectutorError
from vectutor.core.memory import Buffer
from vectutor.core.types import U8
from vectutor.isa.catalogue import INTRINSICS
from vectutor.isa.family import Intrinsic

from .choosing import MOVING, draft
from .example import Argument, Example

BLOCK = 16  # bytes in a NEON register, and in each part of a wider x86 one
# For each byte that comes out: which source it is from, counted as they appear, and which byte.
Route = tuple[tuple[int, int] | None, ...]


class Twin(NamedTuple):
    example: Example
    swapped: bool  # it takes the same operands in another order


def twins(example: Example) -> tuple[list[Twin], bool]:
    """One twin from each family, and whether they match each 128-bit block, not the whole."""
    own = INTRINSICS.get(example.name)
    if own is None or own.family.kind not in MOVING or (traced := _trace(example)) is None:
        return [], False
    route, order = traced
    by_block = own.width > 8 * BLOCK
    if by_block:
        route = _common_block(route)
    found: dict[str, Twin] = {}
    for other in _candidates(own):
        if route and other.family.name not in found:
            for call, (theirs, their_order) in _calls(other, example):
                if theirs == route:
                    found[other.family.name] = Twin(call, their_order != order)
                    break
    return list(found.values()), by_block


@cache
def _candidates(own: Intrinsic) -> list[Intrinsic]:
    """Of each set of names that differ only in how they read their lanes, the most like `own`."""
    bits = min(_result_bits(own), 8 * BLOCK) if own.width > 8 * BLOCK else _result_bits(own)
    others = [
        other
        for other in INTRINSICS.values()
        if other.isa is not own.isa and other.family.kind == own.family.kind
        if other.width <= 8 * BLOCK and _result_bits(other) == bits
    ]
    best: dict[object, Intrinsic] = {}
    for other in sorted(others, key=lambda other: _unlikeness(own, other)):
        best.setdefault((id(other.family), other.machine, other.element.bits, other.width), other)
    return list(best.values())


def _result_bits(intrinsic: Intrinsic) -> int:
    type = intrinsic.prototype.result.type
    return type.bits if type else 0


def _unlikeness(own: Intrinsic, other: Intrinsic) -> tuple[bool, ...]:
    ours, theirs = own.element, other.element
    return theirs.bits != ours.bits, theirs.is_float != ours.is_float, theirs is not ours


def _controls(example: Example) -> list[Argument]:
    return [argument for argument in example.arguments if argument.role in ("mask", "indices")]


def _calls(other: Intrinsic, like: Example) -> Iterator[tuple[Example, tuple[Route, list[int]]]]:
    """`other` with each of its immediates, and with the masks and indices of `like`."""
    call, ours = _draft(other), _controls(like)
    theirs = _controls(call)
    if [(a.role, len(a.value)) for a in theirs] != [(a.role, len(a.value)) for a in ours]:
        return
    if not ours:
        yield from _every_call(other)
        return
    call = call.changed(**{b.name: _recast(a, b) for a, b in zip(ours, theirs, strict=True)})
    if traced := _trace(call):
        yield call, traced


_draft = cache(draft)


@cache
def _every_call(intrinsic: Intrinsic) -> list[tuple[Example, tuple[Route, list[int]]]]:
    call = _draft(intrinsic)
    calls = [
        call.changed(**{argument.name: value})
        for argument in call.arguments
        if argument.role == "setting"
        for value in argument.options
    ]
    return [(each, traced) for each in calls or [call] if (traced := _trace(each))]


def _recast(ours: Argument, theirs: Argument) -> list[int]:
    """Our mask or indices, in their lane type."""
    if ours.role == "mask":
        return [theirs.options[bool(lane)] for lane in ours.value]
    assert theirs.element
    lanes: list[int] = np.array(ours.value).astype(theirs.element.dtype).tolist()
    return lanes


def _trace(example: Example) -> tuple[Route, list[int]] | None:
    """The route, and which operand each of its sources is. None if bytes are computed."""
    try:
        built, outcome = example.run()
    except VectutorError:
        return None
    data = [b for b, a in zip(built, example.arguments, strict=True) if a.is_data]
    operands = [each for part in data for each in (part if isinstance(part, tuple) else [part])]
    positions = {operand: i for i, operand in enumerate(operands)}
    order: list[int] = []
    route: list[tuple[int, int] | None] = []
    for thing in outcome:
        for tag in _origins(thing):
            source, offset = origin.locate(tag) or (None, 0)
            if source is None or (source is thing and isinstance(thing, Buffer)):
                route.append(None)
            elif source not in positions:
                return None
            else:
                order += [positions[source]] * (positions[source] not in order)
                route.append((order.index(positions[source]), offset))
    while route and isinstance(outcome[0], Buffer) and route[-1] is None:
        route.pop()
    return (tuple(route), order) if order else None


def _origins(thing: Any) -> list[int]:
    data = thing.now.read(np.arange(thing.size), U8) if isinstance(thing, Buffer) else thing.data
    tags: list[int] = data.origin.ravel().tolist()
    return tags


def _common_block(route: Route) -> Route:
    """What happens to every 128-bit block, if that is the same for all; otherwise nothing."""
    blocks = {
        tuple(end and (end[0], end[1] - start) for end in route[start : start + BLOCK])
        for start in range(0, len(route), BLOCK)
    }
    return blocks.pop() if len(blocks) == 1 and len(route) > BLOCK else ()

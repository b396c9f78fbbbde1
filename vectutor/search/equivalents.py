"""Instructions on the other architecture that move bytes the same way, found by their routes."""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from vectutor.core.contents import byte_places
from vectutor.core.value import Vec
from vectutor.isa.catalogue import INTRINSICS
from vectutor.isa.family import Intrinsic
from vectutor.isa.x86.features import needs_avx512

from .example import Argument, Example
from .intrinsic_examples import MOVING, draft

BLOCK = 16  # bytes in a NEON register, and in each part of a wider x86 one
# For each byte that comes out: which source it is from, counted as they appear, and which byte.
BytePattern = tuple[tuple[int, int] | None, ...]


class Equivalent(NamedTuple):
    example: Example
    swapped: bool  # it takes the same operands in another order


def equivalents(example: Example) -> tuple[list[Equivalent], bool]:
    """One equivalent from each family, and whether they match each 128-bit block, not the whole."""
    own = INTRINSICS.get(example.name)
    if own is None or own.family.kind not in MOVING or (ours := byte_pattern(example)) is None:
        return [], False
    pattern, order = ours
    by_block = own.width > 8 * BLOCK
    if by_block:
        pattern = common_block(pattern)
    found: dict[str, Equivalent] = {}
    for other in _candidates(own):
        if pattern and other.family.name not in found:
            for call, (theirs, their_order) in _calls(other, example):
                if theirs == pattern and _is_as_safe(call, example):
                    found[other.family.name] = Equivalent(call, their_order != order)
                    break
    return list(found.values()), by_block


def _is_as_safe(theirs: Example, ours: Example) -> bool:
    """Whether `theirs` runs at every address at which `ours` does."""
    (their_bytes, their_alignment), (our_bytes, our_alignment) = map(_demands, (theirs, ours))
    return their_bytes <= our_bytes and their_alignment <= our_alignment


def _demands(example: Example) -> tuple[set[int], int]:
    """The bytes that must be there, counted from the pointer, and the alignment that it needs."""
    accesses = example.accesses()
    places = [byte_places(each.offsets, each.element.size).ravel().tolist() for each in accesses]
    return set().union(*places), max((each.node.attribute for each in accesses), default=1)


@cache
def _candidates(own: Intrinsic) -> list[Intrinsic]:
    """Of each set of names that differ only in how they read their lanes, the most like `own`."""
    bits = min(_result_bits(own), 8 * BLOCK) if own.width > 8 * BLOCK else _result_bits(own)
    others = [
        other
        for other in INTRINSICS.values()
        if other.isa is not own.isa and other.family.kind == own.family.kind
        if other.width <= 8 * BLOCK and not needs_avx512(other.name)
        if _result_bits(other) == bits
        if _gives_several(other) == _gives_several(own)
    ]
    best: dict[object, Intrinsic] = {}
    for other in sorted(others, key=lambda other: _unlikeness(own, other)):
        best.setdefault((id(other.family), other.machine, other.element.bits, other.width), other)
    return list(best.values())


def _result_bits(intrinsic: Intrinsic) -> int:
    type = intrinsic.prototype.result.type
    return type.bits if type else 0


def _gives_several(intrinsic: Intrinsic) -> bool:
    type = intrinsic.prototype.result.type
    return type is not None and len(type.shape) > 1


def _unlikeness(own: Intrinsic, other: Intrinsic) -> tuple[int, ...]:
    """Other things being equal, a large family is the usual way: loadu, and not lddqu."""
    ours, theirs = own.element, other.element
    differences = theirs.is_float != ours.is_float, theirs.bits != ours.bits, theirs is not ours
    return *differences, -math.prod(map(len, other.family.tables))


def _controls(example: Example) -> list[Argument]:
    return [argument for argument in example.arguments if argument.kind in ("mask", "indices")]


def _calls(
    other: Intrinsic, like: Example
) -> Iterator[tuple[Example, tuple[BytePattern, list[int]]]]:
    """`other` with each of its immediates, and with the masks and indices of `like`."""
    call, ours = _draft(other), _controls(like)
    theirs = _controls(call)
    if [(a.kind, len(a.value)) for a in theirs] != [(a.kind, len(a.value)) for a in ours]:
        return
    if not ours:
        yield from _every_call(other)
        return
    call = call.changed(**{b.name: _recast(a, b) for a, b in zip(ours, theirs, strict=True)})
    if moved := byte_pattern(call):
        yield call, moved


_draft = cache(draft)


@cache
def _every_call(intrinsic: Intrinsic) -> list[tuple[Example, tuple[BytePattern, list[int]]]]:
    call = _draft(intrinsic)
    calls = [
        call.changed(**{argument.name: value})
        for argument in call.arguments
        if argument.kind == "setting"
        for value in argument.options
    ]
    return [(each, moved) for each in calls or [call] if (moved := byte_pattern(each))]


def _recast(ours: Argument, theirs: Argument) -> list[int]:
    """Our mask or indices, in their lane type."""
    if ours.kind == "mask":
        off, on = theirs.options
        return [on if lane else off for lane in ours.value]
    assert theirs.element
    lanes: list[int] = np.array(ours.value).astype(theirs.element.dtype).tolist()
    return lanes


def byte_pattern(example: Example) -> tuple[BytePattern, list[int]] | None:
    """The pattern, and which data operand each of its sources is. None if bytes are computed."""
    recipe, operands = example.recipe()
    pairs = list(zip(recipe.inputs, operands, strict=True))
    controls = {slot: value.data for slot, (argument, value) in pairs if not argument.is_data}
    data = [slot for slot in recipe.inputs if slot not in controls]
    positions = {slot: i for i, slot in enumerate(data)}
    order: list[int] = []
    pattern: list[tuple[int, int] | None] = []
    for route in recipe.route(controls) or ():
        for source, offset in zip(route.source.flat, route.offset.ravel().tolist(), strict=True):
            value = recipe.sources[source] if source >= 0 else None
            if value is None or (isinstance(value, Vec) and not value.data.bits.any()):
                pattern.append(None)
            elif value not in positions:
                return None
            else:
                if positions[value] not in order:
                    order.append(positions[value])
                pattern.append((order.index(positions[value]), offset))
    return (tuple(pattern), order) if order else None


def common_block(pattern: BytePattern) -> BytePattern:
    """What happens to every 128-bit block, if that is the same for all; otherwise nothing."""
    blocks = {
        tuple(end and (end[0], end[1] - start) for end in pattern[start : start + BLOCK])
        for start in range(0, len(pattern), BLOCK)
    }
    return blocks.pop() if len(blocks) == 1 and len(pattern) > BLOCK else ()

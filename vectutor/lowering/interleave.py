"""Finds NEON's ld2 to ld4 in a wide load and strided shuffles, and st2 to st4 in the reverse."""

from typing import Any, NamedTuple

import numpy as np

from vectutor import vector
from vectutor.core.access import GATHER, SCATTER, consecutive
from vectutor.core.origin import UNDEFINED
from vectutor.core.value import Value, Vec, filled
from vectutor.support.types import Element, Type

from .emit import apply, picked, reshaped, viewed
from .lane_sources import LaneOf, earlier_places, lanes_of, moved_lanes, numbers_in
from .match import Match, Outcome

_STRIDES = 4, 3, 2  # the largest first, since two rounds of evens and odds are one ld4


def for_neon(op: Match) -> Outcome:
    recipe = op.op.recipe
    if len(recipe.nodes) != 1 or recipe.nodes[0].primitive not in (GATHER, SCATTER):
        return None
    (node,) = recipe.nodes
    base, offsets, mask, lanes = node.operands
    is_whole = isinstance(mask, Vec) and mask.numpy().all() and isinstance(offsets, Vec)
    if not (is_whole and lanes.shape and np.array_equal(offsets.numpy(), consecutive(lanes.type))):
        return None
    own = dict(zip(recipe.inputs, op.op.operands, strict=True))
    if base.shape or base not in own:
        return None
    if lanes.element.pointee or lanes.element.bits not in (8, 16, 32, 64):
        return f"NEON has no lanes of {lanes.element}"
    if node.primitive is GATHER:
        return _load(op, own[base])
    return _store(op, own[base], own.get(lanes, lanes))


def _load(op: Match, base: Value) -> Outcome:
    found = {stride: fields for stride in _STRIDES if (fields := _fields_taken(op, stride))}
    if not found:
        return "not every use of it picks each 2nd, 3rd or 4th lane"
    if isinstance(plan := _plan("ld", list(found), op.result.type), str):
        return plan
    (intrinsic, stride, pieces), element = plan, op.result.element
    fields = found[stride]
    op.explain(
        f"Every use of the load takes one lane in {stride}, and {intrinsic.__name__} deals the "
        f"same bytes out to {stride} registers as it loads them, so the shuffles go."
    )
    base = viewed(base, element.pointer)
    loaded = [intrinsic(base + lanes[0] * stride if lanes[0] else base) for lanes in pieces]
    wanted = sorted({field.number for field in fields.values()})
    registers = {k: _joined([piece[k] for piece in loaded]) for k in wanted}
    return {old: _in_place_of(old, registers[k], undef) for old, (k, undef) in fields.items()}


class _Field(NamedTuple):
    number: int
    has_undef: bool  # in the lanes that pad it, which may then not become poison


def _in_place_of(old: Value, field: Value, has_undef: bool) -> Value:
    own, spare = range(len(field)), old.type.lanes - len(field)
    padded: Value
    if has_undef:
        padded = vector.shuffle(field, filled(field.type, UNDEFINED), [*own, *[len(own)] * spare])
    else:
        padded = picked(field, [*own, *[-1] * spare])
    return viewed(reshaped(padded, old.shape), old.element)


def _unpadded(lanes: list[LaneOf]) -> list[LaneOf]:
    """Without undefined lanes at the end, which clang adds to match the length of another value."""
    defined = (i for i, (v, lane) in enumerate(lanes) if not _is_undefined(v, lane))
    return lanes[: max(defined, default=0) + 1]


def _is_undefined(value: Value, lane: int) -> bool:
    return isinstance(value, Vec) and value.data.unknown[lane] == (1 << value.element.bits) - 1


def _fields_taken(load: Match, stride: int) -> dict[Value, _Field] | None:
    """The values that are one field each of the loaded records, if nothing else is made of them."""
    whole, count = load.result, load.result.type.lanes
    if count % stride:
        return None
    wanted = [list(range(k, count, stride)) for k in range(stride)]
    places, fields, waiting = {whole: lanes_of(whole)}, {}, [whole]
    for value in waiting:  # which grows as it is walked
        if (numbers := numbers_in(whole, _unpadded(places[value]))) in wanted:
            padding = places[value][len(numbers) :]
            has_undef = any(isinstance(v, Vec) and not v.data.poison[lane] for v, lane in padding)
            fields[value] = _Field(wanted.index(numbers), has_undef)
            continue
        for user in load.users(value):
            routes = moved_lanes(user) if user else None
            if routes is None:
                return None
            for result, lanes in routes.items():
                waiting += [] if result in places else [result]
                places[result] = [
                    places[v][lane] if v in places else (v, lane) for v, lane in lanes
                ]
    return fields


def _store(op: Match, base: Value, value: Value) -> Outcome:
    whole = lanes_of(value)
    strides = [
        stride
        for stride in _STRIDES
        if len(whole) % stride == 0 and len(whole) > stride
        if all(_as_one_run(op, whole[k::stride]) for k in range(stride))
    ]
    if not strides:
        return "what it stores is not 2, 3 or 4 vectors, interleaved"
    if isinstance(plan := _plan("st", strides, value.type), str):
        return plan
    intrinsic, stride, pieces = plan
    fields = [whole[k::stride] for k in range(stride)]
    op.explain(
        f"The store takes a lane from each of {stride} vectors in turn, and {intrinsic.__name__} "
        "does that as it stores them, so the shuffles go."
    )
    base = viewed(base, value.element.pointer)
    for lanes in pieces:
        runs = [_as_one_run(op, field[lanes.start : lanes.stop]) for field in fields]
        registers = [_register(run, value.element) for run in runs]
        intrinsic(base + lanes[0] * stride if lanes[0] else base, registers)
    return ()


def _as_one_run(op: Match, lanes: list[LaneOf]) -> list[LaneOf]:
    """The earliest place in which some lanes lay side by side in one value, if they ever did."""
    run: list[LaneOf] = []
    for places in earlier_places(op, lanes):
        value, first = places[0]
        if numbers_in(value, places) == list(range(first, first + len(places))):
            run = places
    return run


def _register(run: list[LaneOf], element: Element) -> Value:
    value = run[0][0]
    flat = value if len(value.shape) == 1 else apply(vector.shape_cast, value, (value.type.lanes,))
    return viewed(picked(flat, [lane for _, lane in run]), element)


def _joined(pieces: list[Value]) -> Value:
    whole = pieces[0]
    for piece in pieces[1:]:
        whole = vector.shuffle(whole, piece, range(len(whole) + len(piece)))
    return whole


def _plan(verb: str, strides: list[int], whole: Type) -> tuple[Any, int, list[range]] | str:
    """The first stride that NEON has: its intrinsic, and the lanes of a field for each call."""
    from vectutor import neon  # slow to import, and only this rule needs it

    element = whole.element
    for stride in strides:
        count, bits = whole.lanes // stride, whole.bits // stride
        if count > 1 and (bits == 64 or bits % 128 == 0):
            name = f"v{verb}{stride}{'q' if bits > 64 else ''}_{element.name.replace('i', 's')}"
            each = min(bits, 128) // element.bits
            return getattr(neon, name), stride, [range(i, i + each) for i in range(0, count, each)]
    return f"each field is {count} × {element}, and NEON's registers hold 64 or 128 bits"

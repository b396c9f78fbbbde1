"""Follows lanes through the ops that only move them, whatever those ops are called."""

from collections.abc import Iterator

import numpy as np

from vectutor.core.value import Value

from .match import Match

LaneOf = tuple[Value, int]


def lanes_of(value: Value) -> list[LaneOf]:
    return [(value, lane) for lane in range(value.type.lanes)]


def numbers_in(value: Value, lanes: list[LaneOf]) -> list[int]:
    """The number of each lane in `value`, or -1 for one that is elsewhere."""
    return [lane if holder is value else -1 for holder, lane in lanes]


def moved_lanes(op: Match) -> dict[Value, list[LaneOf]] | None:
    """For each result, the lane that each of its lanes is; None unless the op moves whole lanes."""
    recipe = op.op.recipe
    routes = recipe.route() if recipe.is_pure else None
    if routes is None:
        return None
    sources, moved = [*op.op.operands, *recipe.constants], {}
    for result, route in zip(op.op.results, routes, strict=True):
        used = np.unique(route.source).tolist()
        if any(i < 0 or sources[i].element.bits != result.element.bits for i in used):
            return None
        lanes = route.offset // result.element.size
        is_one_lane = (route.source == route.source[:, :1]) & (lanes == lanes[:, :1])
        if not (is_one_lane & route.keeps_place).all():
            return None
        pairs = zip(route.source[:, 0].tolist(), lanes[:, 0].tolist(), strict=True)
        moved[result] = [(sources[i], lane) for i, lane in pairs]
    return moved


def earlier_places(op: Match, lanes: list[LaneOf]) -> Iterator[list[LaneOf]]:
    """Some lanes, then where they were one move before, and so on for as long as any has moved."""
    while True:
        yield lanes
        makers = filter(None, map(op.definition, {value for value, _ in lanes}))
        routes = {
            value: way for maker in makers for value, way in (moved_lanes(maker) or {}).items()
        }
        if not routes:
            return
        lanes = [routes[value][lane] if value in routes else (value, lane) for value, lane in lanes]

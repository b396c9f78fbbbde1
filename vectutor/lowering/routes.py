"""Follows lanes through the ops that only move them, whatever those ops are called."""

from collections.abc import Iterator
from typing import Any

from vectutor.core.moves import BITCAST, MOVE
from vectutor.core.recipe import Node
from vectutor.core.value import Value

from .match import Match

Lane = tuple[Value, int]


def lanes_of(value: Value) -> list[Lane]:
    return [(value, lane) for lane in range(value.type.lanes)]


def numbers_in(value: Value, lanes: list[Lane]) -> list[int]:
    """The number of each lane in `value`, or -1 for one that is elsewhere."""
    return [lane if home is value else -1 for home, lane in lanes]


def _only_moves(node: Node) -> bool:
    keeps_lanes = node.primitive is BITCAST and node.type.lanes == node.operands[0].type.lanes
    return keeps_lanes or node.primitive is MOVE


def route(op: Match) -> dict[Value, list[Lane]] | None:
    """For each result, the operand lane that each of its lanes is; None if the op computes."""
    recipe = op.op.recipe
    if not all(map(_only_moves, recipe.nodes)):
        return None

    def follow(node: Node, operands: list[list[Lane]]) -> Any:
        lanes = [lane for operand in operands for lane in operand]
        return [lanes[i] for i in node.attribute] if node.primitive is MOVE else lanes

    values = recipe.evaluate(list(map(lanes_of, op.op.operands)), lanes_of, follow)
    return {own: values[made] for own, made in zip(op.op.results, recipe.results, strict=True)}


def earlier_homes(op: Match, lanes: list[Lane]) -> Iterator[list[Lane]]:
    """Some lanes, then where they were one move before, and so on for as long as any has moved."""
    while True:
        yield lanes
        makers = filter(None, map(op.definition, {value for value, _ in lanes}))
        routes = {value: way for maker in makers for value, way in (route(maker) or {}).items()}
        if not routes:
            return
        lanes = [routes[value][lane] if value in routes else (value, lane) for value, lane in lanes]

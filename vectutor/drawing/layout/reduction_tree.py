"""A reduction as a tree of partial results, since for floats the order changes the answer."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from vectutor.core.arithmetic import CONVERT
from vectutor.core.moves import BITCAST, MOVE
from vectutor.core.primitive import Node
from vectutor.core.text import lane_texts
from vectutor.support.types import Array

from .label_fitting import LabelFitter
from .rows import LOW, Row
from .scene import SMALLEST, Cell, LaneFace, Scene, Wire, ems
from .step_rows import StepRows
from .wires import junction

_MOST_LEAVES = 33
_DEEPEST = 8
_SHORTEST = 38  # from one level to the next


@dataclass(eq=False)
class Branch:
    """A lane of an operand, or two branches combined."""

    lane: LaneFace
    row: Row | None = None
    children: tuple[Branch, ...] = ()
    depth: int = 0


def tree_of(step_rows: StepRows) -> Branch | None:
    """The tree, if the step combines several lanes into one number by one operation."""
    lane_links, rows = step_rows.lane_links, [row for stack in step_rows.sources for row in stack]
    lanes = [row.part.type.lanes for row in step_rows.targets]
    if (
        not lane_links.roles.sign
        or lanes != [1]
        or lane_links.read
        or lane_links.written
        or step_rows.steering
    ):
        return None
    if not 3 <= sum(len(row.lanes) for row in rows) <= _MOST_LEAVES or len(rows) < len(
        lane_links.operands
    ):
        return None
    result, made = step_rows.targets[0].lanes[0], list[Branch]()

    def apply(node: Node, operands: list[Any]) -> Array | None:
        if node.result is None or any(each is None for each in operands):
            return None
        if node.primitive is MOVE:
            return np.asarray(np.concatenate(operands)[node.attribute])
        if node.primitive in (BITCAST, CONVERT):
            return operands[0] if len(operands[0]) == node.type.lanes else None
        if not node.primitive.lanewise or len(operands) != 2:
            return None
        texts = lane_texts(node.type.element, lane_links.values[node.result])
        return np.array([join(text, *pair) for text, *pair in zip(texts, *operands, strict=True)])

    def join(text: str, first: Branch | None, second: Branch | None) -> Branch | None:
        if first is None or second is None:  # a constant, such as the 0 that a sum starts from
            return first or second
        label = f"{first.lane.text} {lane_links.roles.sign} {second.lane.text} = {text}"
        sources = first.lane.id, second.lane.id
        lane = LaneFace(
            0, text, "", result.tone, "computed", label, id=f"t{len(made)}", sources=sources
        )
        made.append(Branch(lane, None, (first, second), 1 + max(first.depth, second.depth)))
        return made[-1]

    leaves = [
        np.array([Branch(lane, step_rows.rows[part]) for lane in step_rows.rows[part].lanes])
        if part.type == slot.type
        else None
        for part, slot in zip(lane_links.operands, lane_links.recipe.inputs, strict=True)
    ]
    values = lane_links.recipe.evaluate(
        leaves, lambda constant: np.full(constant.type.lanes, None), apply
    )
    top = values[lane_links.recipe.results[0]]
    root: Branch | None = None if top is None else top[0]
    return root if root and 1 < root.depth <= _DEEPEST else None


def partial_results(branch: Branch) -> list[LaneFace]:
    below = [lane for child in branch.children for lane in partial_results(child)]
    return [branch.lane, *below] if branch.children else []


def draw_tree(
    scene: Scene, root: Branch, sign: str, y: float, room: float, height: float
) -> tuple[float, float]:
    """Hang the tree from rows that end at y, with lanes `room` apart. Gives the point under it."""
    pitch = int(min(56 if root.depth <= 4 else 42, height / root.depth))
    is_low, pitch = pitch < _SHORTEST, max(pitch, _SHORTEST)

    def width_of(lane: LaneFace) -> float:
        return min(max(ems(lane.text) * SMALLEST + 8, 24), room - 1.5)

    def place(branch: Branch) -> tuple[float, float]:
        if branch.row:
            return branch.row.centres[branch.lane.index], y
        starts = [place(child) for child in branch.children]
        first, second = branch.children
        # A chain steps sideways under each new lane, and a balanced tree meets in the middle.
        (first_x, _), (second_x, _) = starts
        x = second_x if first.depth > second.depth else first_x
        if first.depth == second.depth:
            x = (first_x + second_x) / 2
        lane, top = branch.lane, max(bottom for _, bottom in starts) + pitch - LOW
        if is_low and second.row and first.children and abs(x - first_x) > 0.9 * room:
            # With little height a chain is a stair: each sum is passed on sideways.
            edge = first_x + math.copysign(width_of(first.lane) / 2, x - first_x)
            starts[0] = edge, starts[0][1] - LOW / 2
            top = starts[0][1] + 7
        for child, start in zip(branch.children, starts, strict=True):
            ends = (child.lane.id,), lane.id
            scene.marks.append(Wire(*start, x, top - 7, child.lane.tone, 1.4, False, False, *ends))
        scene.marks += junction(x, top - 7, 13, lane.tone, sign)
        width = width_of(lane)
        texts = LabelFitter([lane], room, LOW, numeric=True).texts(lane, x, top + LOW / 2)
        scene.marks.append(Cell(x - width / 2, top, width, LOW, lane, texts))
        return x, top + LOW

    return place(root)

"""A reduction as a tree of partial results, since for floats the order changes the answer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from vectutor.core.arithmetic import CONVERT
from vectutor.core.moves import BITCAST, MOVE
from vectutor.core.primitive import Node
from vectutor.core.text import lane_texts
from vectutor.support.types import Array

from .label_fitting import LabelFitter
from .rows import Row
from .scene import Cell, LaneFace, Scene, Wire, ems
from .step_rows import StepRows
from .wires import junction

_MOST_LEAVES = 33
_DEEPEST = 8
_HEIGHT = 18  # of a partial result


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


def widest_label(branch: Branch) -> float:
    """The room that the partial results want."""
    return max([ems(branch.lane.text) * 9.5 + 10, *map(widest_label, branch.children)])


def draw_tree(scene: Scene, root: Branch, sign: str, y: float, room: float) -> tuple[float, float]:
    """Hang the tree from rows that end at y. Gives the point under its root."""
    pitch = 56 if root.depth <= 4 else 42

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
        lane, top = branch.lane, y + pitch * branch.depth - _HEIGHT
        for child, start in zip(branch.children, starts, strict=True):
            ends = (child.lane.id,), lane.id
            scene.marks.append(Wire(*start, x, top - 7, child.lane.tone, 1.4, False, False, *ends))
        scene.marks += junction(x, top - 6, 12, lane.tone, sign)
        width = min(max(ems(lane.text) * 9.5 + 8, 24), room)
        texts = LabelFitter([lane], width, _HEIGHT, numeric=True).texts(lane, x, top + _HEIGHT / 2)
        scene.marks.append(Cell(x - width / 2, top, width, _HEIGHT, lane, texts))
        return x, top + _HEIGHT

    return place(root)

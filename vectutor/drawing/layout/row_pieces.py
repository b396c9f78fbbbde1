"""Cuts a step that is too wide for its room into pieces, each of which can keep its wires."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vectutor.drawing.analysis.lane_links import MemoryPart

from .rows import Row
from .step_rows import StepRows

_SHORT_NAME = 8  # characters; the call over the diagram has the names in full


def cuts(step_rows: StepRows) -> Iterator[list[StepRows]]:
    """Ways to draw a step, from the best: whole, with less round it, then in two and in four."""
    yield [step_rows]
    longest = max((len(row.lanes) for row in step_rows.targets), default=0)
    for count in (1, 2, 4):
        for sparse in (False, True) if count <= longest else ():
            kept = _lanes_of_pieces(step_rows, count, sparse)
            for name in (Row.longest_name, _SHORT_NAME):
                pieces = [step_rows.only(k, is_piece=count > 1, longest_name=name) for k in kept]
                yield [piece for piece in pieces if piece.targets]


def _lanes_of_pieces(step_rows: StepRows, count: int, sparse: bool) -> list[dict[Row, set[int]]]:
    """Each has a share of every target, and what feeds it. If `sparse`, it has little else."""
    kept: list[dict[Row, set[int]]] = [{} for _ in range(count)]
    for target in step_rows.targets:
        for lanes, share in zip(kept, _shares(_span(target, sparse), count), strict=True):
            lanes |= dict.fromkeys(step_rows.column(target), share)
    for stack in step_rows.sources:
        span, parts = _span(stack[0], sparse), {row.part for row in stack}
        links = [link for link in step_rows.links if link.source in parts]
        feeding = [
            {
                link.source_lane
                for link in links
                if link.target_lane in lanes[step_rows.rows[link.target]]
            }
            for lanes in kept
        ]
        shares = _shares(span, count)
        if not all(map(set.issubset, feeding, shares)):  # lanes cross from share to share
            shares = feeding if sparse else [set(span) if used else used for used in feeding]
        for lanes, share in zip(kept, shares, strict=True):
            lanes |= dict.fromkeys(stack, share)
    return kept


def _span(row: Row, sparse: bool) -> list[int]:
    """All of a register. Of memory, what is touched, and unless `sparse` what lies between."""
    indices = list(row.by_index)
    if not isinstance(row.part, MemoryPart) or not (touched := row.part.touched):
        return indices
    first, last = min(touched), max(touched)
    return [i for i in indices if (i in touched if sparse else first <= i <= last)]


def _shares(indices: Sequence[int], count: int) -> list[set[int]]:
    size = -(-len(indices) // count)
    return [set(indices[i * size : (i + 1) * size]) for i in range(count)]

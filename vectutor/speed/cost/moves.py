"""Turns a move of lanes into what is done to registers: nothing, a splat, inserts or shuffles."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vectutor.support.types import Array

from .graph import Graph, Rows, Vertex, constant_lanes

ANY, ZERO = -1, -2  # in a route, in place of a lane's number


class LaneOf(NamedTuple):
    register: Vertex
    position: int


Picked = Sequence[LaneOf | None]  # for each lane of a result; None where any will do


class Mover:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._interleaved: dict[Vertex, tuple[Picked, int]] = {}

    def move(self, sources: Rows, ids: Array, lane: str) -> Rows:
        """A row for each row of `ids`, which number the lanes of the sources laid end to end."""
        counts = np.array([each.lanes for each in sources])
        starts = counts.cumsum() - counts
        owners = starts.searchsorted(ids, side="right") - 1
        positions = ids - starts[owners]
        is_kept = (owners == owners[:, :1]).all(1) & (positions == np.arange(ids.shape[1])).all(1)
        rows: dict[int, Vertex] = {}
        moved: dict[int, Picked] = {}
        for number, (owner, position) in enumerate(zip(owners, positions, strict=True)):
            if is_kept[number] and sources[owner[0]].lanes == len(owner):
                rows[number] = sources[owner[0]]
                continue
            picked = [LaneOf(sources[i], int(j)) for i, j in zip(owner, position, strict=True)]
            if field := self._field_of_load(picked):
                rows[number] = field
            else:
                moved[number] = picked
        rows.update(zip(moved, self._rows([*moved.values()], lane), strict=True))
        return tuple(rows[number] for number in range(len(ids)))

    def row(self, picked: Picked, lane: str) -> Vertex:
        return self._rows([picked], lane)[0]

    def _rows(self, rows: list[Picked], lane: str) -> list[Vertex]:
        size = self.graph.cpu.register_bytes * 8 // int(lane[1:])
        placed = [[x and self._in_register(x, lane) for x in _unwrapped(row)] for row in rows]
        wanted = [row[i : i + size] for row in placed for i in range(0, len(row), size)]
        registers, made = iter(self._registers(wanted, lane)), []
        for picked, lanes in zip(rows, placed, strict=True):
            parts = tuple(itertools.islice(registers, -(-len(lanes) // size)))
            made.append(self.graph.node("join", lane, len(lanes), parts) if parts[1:] else parts[0])
            if count := _interleaves(picked):
                self._interleaved[made[-1]] = lanes, count
        return made

    def _registers(self, wanted: Sequence[Picked], lane: str) -> list[Vertex]:
        """Results that draw on the same three or more registers share stages, as in a transpose.

        For two results, one register can hold all that they need from half of the sources.
        """
        wanted, alike = list(wanted), defaultdict(list)
        for number, lanes in enumerate(wanted):
            sources = sorted({each.register for each in lanes if each}, key=lambda x: x.serial)
            if len(sources) > 2 and all(x.lanes > 1 and x.op != "constant" for x in sources):
                alike[tuple(sources), len(lanes)].append(number)
        for (group, _), numbers in alike.items():
            halves = group[: len(group) // 2], group[len(group) // 2 :]
            pairs = zip(numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :], strict=False)
            shared = {
                (pair, half): _overlaid(*(_only(wanted[i], half) for i in pair))
                for pair in pairs
                for half in halves
            }
            if not all(shared.values()):
                continue
            made = self._registers([*shared.values()], lane)
            for ((pair, _), lanes), register in zip(shared.items(), made, strict=True):
                places = {each: LaneOf(register, i) for i, each in enumerate(lanes) if each}
                for number in pair:
                    wanted[number] = [each and places.get(each, each) for each in wanted[number]]
        return [self._register(lanes, lane) for lanes in wanted]

    def fields(self, row: Vertex) -> Rows:
        """The rows that were interleaved to make it, if it was made so; else just itself."""
        if row not in self._interleaved:
            return (row,)
        lanes, count = self._interleaved[row]
        return tuple(self.row(lanes[i::count], row.lane) for i in range(count))

    def _field_of_load(self, picked: Picked) -> Vertex | None:
        """Every second, third or fourth lane of a load. A compiler takes the fields together."""
        if picked[0] is None or len(picked) == 1:
            return None
        (load, first), lanes = picked[0], len(picked)
        count = load.lanes // lanes
        is_field = list(picked) == [LaneOf(load, i) for i in range(first, load.lanes, count or 1)]
        counts = (2, 3, 4) if self.graph.cpu.isa == "neon" else (3, 4)  # two share nothing on x86
        if load.op != "load" or count not in counts or not is_field:
            return None
        fields = self.graph.node(f"load{count}", load.lane, lanes, load.operands)
        return self.graph.node("view", load.lane, lanes, (fields,), f"field {first}")

    def _in_register(self, picked: LaneOf, lane: str) -> LaneOf | None:
        node, position = picked
        if (lanes := constant_lanes(node)) and lanes[position] is None:
            return None
        if node.lane_bytes != int(lane[1:]) // 8:  # a mask of another width
            node = self.graph.view(node, lane, node.lanes)
        if node.op == "view" and node.detail == 0 and node.operands[0].op == "join":
            node = node.operands[0]
        size = self.graph.cpu.register_bytes
        number, byte = divmod(position * int(lane[1:]) // 8, size)
        if node.op == "join" and number < len(node.operands):
            node, number = node.operands[number], 0
        lanes_left = min(node.bytes - number * size, size) * 8 // int(lane[1:])
        register = self.graph.view(node, lane, max(lanes_left, 1), number * size)
        return LaneOf(node if node.op == "constant" else register, byte * 8 // int(lane[1:]))

    def _register(self, lanes: Picked, lane: str) -> Vertex:
        graph, count = self.graph, len(lanes)
        sources = list({each.register: None for each in lanes if each})
        if all(each.op == "constant" for each in sources):
            zeros = all(_is_zero(each) for each in lanes if each)
            undefined = bytes(each is None for each in lanes)
            bits = bytes([not zeros]) * (count * int(lane[1:]) // 8)
            return graph.node("constant", lane, count, (), (tuple(lanes), bits, undefined))
        if count == 1 and lanes[0]:
            source, position = lanes[0]
            op = "extract" if position else "first"
            return source if source.lanes == 1 else graph.node(op, lane, 1, (source,), position)
        scalars = [each for each in sources if each.lanes == 1 and each.op != "constant"]
        places = {i: x.register for i, x in enumerate(lanes) if x and x.register in scalars}
        if len(sources) == 1 < len(places):
            return graph.node("splat", lane, count, (sources[0],))
        rest = [None if i in places else each for i, each in enumerate(lanes)]
        made = self._shuffled(rest, lane) if any(rest) else None
        for i, scalar in places.items():
            operands = (scalar,) if made is None else (made, scalar)
            made = graph.node("insert" if made else "move_in", lane, count, operands, i)
        assert made
        return made

    def _shuffled(self, lanes: Picked, lane: str) -> Vertex:
        """An instruction takes two registers, so more are first merged in halves."""
        zeros = [bool(each and _is_zero(each)) for each in lanes]
        moved = [None if zero else each for each, zero in zip(lanes, zeros, strict=True)]
        sources = list({each.register: None for each in moved if each})
        if all(each.op == "constant" for each in sources):
            return self._register(lanes, lane)
        # A constant can be laid out in advance.
        if constants := [each for each in sources if each.op == "constant"]:
            is_fixed = [bool(each and each.register in constants) for each in moved]
            fixed = self._register(
                [x if on else None for x, on in zip(moved, is_fixed, strict=True)], lane
            )
            moved = [LaneOf(fixed, i) if is_fixed[i] else x for i, x in enumerate(moved)]
            sources = [*(each for each in sources if each not in constants), fixed]
        if len(sources) > 2:
            halves = sources[: len(sources) // 2], sources[len(sources) // 2 :]
            sources = [self._shuffled(_only(moved, half), lane) for half in halves]
            moved = [x and LaneOf(sources[x.register in halves[1]], i) for i, x in enumerate(moved)]
        size = int(lane[1:]) // 8
        widest = max(16, len(lanes) * size, *(each.bytes for each in sources))
        width = (1 << (widest - 1).bit_length()) // size
        route = [
            ZERO if zero else sources.index(each.register) * width + each.position if each else ANY
            for each, zero in zip(moved, zeros, strict=True)
        ]
        if all(each in (i, ANY) for i, each in enumerate(route)):
            return self.graph.view(sources[0], lane, len(lanes))
        padded = (*route, *[ANY] * (width - len(route)))
        return self.graph.node("shuffle", lane, len(lanes), tuple(sources), padded)


def _unwrapped(picked: Picked) -> Picked:
    """LLVM's IR spells a splat as an insert and a shuffle."""
    if len(set(picked)) > 1 or picked[0] is None:
        return picked
    node, position = picked[0]
    is_inserted = node.op in ("move_in", "insert") and node.detail == position
    return [LaneOf(node.operands[-1], 0)] * len(picked) if is_inserted else picked


def _only(lanes: Picked, sources: Sequence[Vertex]) -> Picked:
    return [each if each and each.register in sources else None for each in lanes]


def _overlaid(first: Picked, second: Picked) -> Picked:
    """The first, with the lanes of the second in its gaps; empty if they do not fit."""
    rest = iter([each for each in second if each])
    both = [each or next(rest, None) for each in first]
    return [] if next(rest, None) else both


def _is_zero(lane: LaneOf) -> bool:
    lanes = constant_lanes(lane.register)
    return bool(lanes) and not any(lanes or ())


def _interleaves(picked: Picked) -> int:
    """Of how many runs of consecutive lanes these are dealt; 0 if they are not."""
    lanes = [each for each in picked if each]
    for count in (2, 3, 4):
        runs = [lanes[i::count] for i in range(count)]
        fits = len(lanes) == len(picked) >= 2 * count and len(lanes) % count == 0
        if fits and all(
            each == (run[0].register, run[0].position + i)
            for run in runs
            for i, each in enumerate(run)
        ):
            return count
    return 0

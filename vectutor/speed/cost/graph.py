"""The work of one trip, as a graph of operations on rows of lanes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

import numpy as np

from vectutor.core.memory import buffer_at
from vectutor.core.value import Value, Vec
from vectutor.support import encoding
from vectutor.support.errors import VectutorError
from vectutor.support.graphs import operands_first
from vectutor.support.types import Element, Type

from . import sums
from .cpus import Cpu
from .sums import Sum

MOST_NODES = 100_000
_MOST_TERMS = 8
# These are no instruction: a value from elsewhere, or registers under another name.
FREE = {
    "constant", "outside", "returned", "input", "carried", "local", "global", "view", "join",
    "address",
}  # fmt: skip


@dataclass(eq=False, repr=False)
class Vertex:
    op: str  # one of FREE, a generic op, or an intrinsic's name
    lane: str  # i8 to i64, or f16 to f64; a mask has the width of what was compared
    lanes: int
    operands: tuple[Vertex, ...]
    detail: Hashable  # whatever else tells it from another, such as an immediate
    serial: int
    name: str  # of the instruction that the user wrote, or of the variable that is carried
    sum: Sum = field(default_factory=dict)
    pointee: Element | None = None
    is_restrict: bool = False

    @property
    def lane_bytes(self) -> int:
        return int(self.lane[1:]) // 8

    @property
    def bytes(self) -> int:
        return self.lanes * self.lane_bytes


Rows = tuple[Vertex, ...]  # a value in n dimensions is its rows, as in LLVM
Held = Rows | Vec  # what a value of the program comes to


def lane_of(element: Element) -> str:
    return f"{'f' if element.is_float and element.name != 'bf16' else 'i'}{8 * element.size}"


def row_lanes(type: Type) -> int:
    return type.shape[-1] if type.shape else 1


class Graph:
    """Makes nodes, and just one for the same work on the same operands."""

    def __init__(self, cpu: Cpu) -> None:
        self.cpu = cpu
        self.nodes: list[Vertex] = []
        self.name = ""  # of the op that is being read
        self.effects: list[Vertex] = []  # what has to be done, though nothing uses it
        self._made: dict[Hashable, Vertex] = {}

    def new(
        self, op: str, lane: str, lanes: int, operands: Rows = (), detail: Hashable = None
    ) -> Vertex:
        if len(self.nodes) >= MOST_NODES:
            raise VectutorError(f"vt.cost takes a trip of at most {MOST_NODES:,} operations.")
        node = Vertex(op, lane, lanes, operands, detail, len(self.nodes), self.name)
        node.sum = {(node,): 1}
        self.nodes.append(node)
        return node

    def node(
        self, op: str, lane: str, lanes: int, operands: Rows = (), detail: Hashable = None
    ) -> Vertex:
        key = op, lane, lanes, operands, detail
        if key not in self._made:
            self._made[key] = made = self.new(*key)
            if (total := _sum_of(made)) is not None and len(total) <= _MOST_TERMS:
                made.sum = total
        return self._made[key]

    def like(self, op: str, *operands: Vertex, detail: Hashable = None) -> Vertex:
        """With the type of its first operand."""
        return self.node(op, operands[0].lane, operands[0].lanes, operands, detail)

    def view(self, node: Vertex, lane: str, lanes: int, start: int = 0) -> Vertex:
        """The same register or registers, from the byte `start` on."""
        is_inside = start + lanes * int(lane[1:]) // 8 <= node.bytes
        if node.op == "view" and isinstance(offset := node.detail, int) and is_inside:
            node, start = node.operands[0], start + offset
        if (node.lane, node.lanes, start) == (lane, lanes, 0):
            return node
        return self.node("view", lane, lanes, (node,), start)

    def unknown(self, op: str, value: Value) -> Rows:
        """A value of which only the type is known."""
        lane, lanes, rows = lane_of(value.element), row_lanes(value.type), []
        bits = lanes * value.element.bits
        for _ in range(value.type.lanes // lanes):
            # Pasted code may show a whole number as a few lanes, and it may yet be a counter.
            is_number = value.element.is_integer and value.element.fills_bytes and bits in (32, 64)
            made = self.new(op, f"i{bits}", 1) if is_number else self.new(op, lane, lanes)
            made.name, made.pointee = value.name or "", value.element.pointee
            rows.append(self.view(made, lane, lanes))
        return tuple(rows)

    def rows(self, held: Held) -> Rows:
        if not isinstance(held, Vec):
            return held
        bits = held.data.bits.reshape(-1, row_lanes(held.type))
        undefined = held.data.undefined.reshape(bits.shape)
        rows = []
        for row, is_undefined in zip(bits, undefined, strict=True):
            detail = held.element.pointee, row.tobytes(), is_undefined.tobytes()
            rows.append(made := self.node("constant", lane_of(held.element), len(row), (), detail))
            if held.element.pointee and len(row) == 1 and (owner := buffer_at(int(row[0]))):
                base = self.node("global", "i64", 1, (), owner)
                base.pointee = owner.element
                made.sum = sums.plus(base.sum, sums.number(int(row[0]) - owner.address))
            elif held.element.is_integer:
                whole = Element.integer(held.element.bits, signed=held.element.bits > 1)
                made.sum = sums.number(encoding.decode(whole, row).astype(np.int64))
        return tuple(rows)


def unviewed(node: Vertex) -> Vertex:
    """What it is another name for."""
    is_alias = node.op == "view" and node.detail == 0 and node.bytes == node.operands[0].bytes
    return node.operands[0] if is_alias else node


def constant_lanes(node: Vertex) -> list[int | None] | None:
    """The bits of each lane of a constant, with None for one that is undefined."""
    if node.op != "constant" or not isinstance(node.detail, tuple):
        return None
    _, bits, undefined = node.detail
    lanes = np.frombuffer(bits, f"u{node.lane_bytes}").tolist()
    return [None if off else lane for lane, off in zip(lanes, undefined, strict=True)]


def reached_from(roots: Iterable[Vertex]) -> list[Vertex]:
    """The roots and all that they use, each after its operands."""
    return operands_first(roots, lambda node: node.operands)


def _sum_of(node: Vertex) -> Sum | None:
    """Indices are taken not to wrap, as a compiler takes them, unless they are narrow."""
    if node.lane not in ("i32", "i64") or not node.operands:
        return None
    first, last = node.operands[0], node.operands[-1]
    if node.op in ("add", "sub") or node.detail == "disjoint":
        return sums.plus(first.sum, last.sum, -1 if node.op == "sub" else 1)
    if node.op == "mul" and max(map(len, (*first.sum, *last.sum, ()))) < 3:
        return sums.times(first.sum, last.sum)
    if node.op == "not":
        return sums.plus(sums.number(-1), first.sum, -1)
    if node.op == "and" and sums.as_number(last.sum) == 2**32 - 1:  # a zext of a trunc
        return first.sum
    if node.op == "shl_k" and isinstance(node.detail, int):
        return sums.times(first.sum, sums.number(1 << node.detail % 64))
    if node.op == "join":  # a splat that is wider than a register
        return first.sum if first.op == "splat" and len({*node.operands}) == 1 else None
    return first.sum if node.op in ("sext", "zext", "trunc", "splat") else None

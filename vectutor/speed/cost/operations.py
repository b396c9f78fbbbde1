"""Reads an op into the graph: an intrinsic as itself, and any other by its recipe's primitives."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from vectutor.core import access, lifetime, moves
from vectutor.core.op import Op
from vectutor.core.primitive import Effects, Node
from vectutor.core.recipe import Recipe
from vectutor.core.value import Value, Vec, constant
from vectutor.read.llvm import wide
from vectutor.support.types import I1, Element, Type

from . import sums
from .arithmetic import Simplifier, generic_op
from .graph import Graph, Held, Rows, Vertex, constant_lanes, lane_of, row_lanes
from .memory import Traffic, Transfer
from .moves import LaneOf, Mover

NO_WORK = ("check", "lifetime", "trap", "clause")  # kinds of op that a compiled program lacks
_HAND_ON = (moves.FREEZE, moves.POISON_WHERE)
_SILENT = (moves.REQUIRE, lifetime.RELEASE, lifetime.RENEW, lifetime.EXPOSE)


class OpReader:
    def __init__(self, graph: Graph, is_final: bool) -> None:
        self.graph, self.mover = graph, Mover(graph)
        self.memory = Traffic(graph, self.mover, is_final)
        self.arithmetic = Simplifier(graph)
        self._reshaped: dict[Held, Rows] = {}  # what each was before a cast

    def read(self, op: Op, operands: Sequence[Held]) -> Sequence[Held]:
        self.graph.name, recipe, instruction = op.name, op.recipe, op.instruction
        if instruction.kind in NO_WORK and not op.results:
            return ()
        if recipe.is_pure and (known := self._known(op, operands)) is not None:
            results = recipe.run([each.data for each in known], Effects(op.name))
            return [Vec(v.type, data) for v, data in zip(op.results, results, strict=True)]
        if op.note == wide.NOTE:  # how it is modelled is not how a CPU does it
            return self.unpriced("128-bit arithmetic", operands, op.results)
        if instruction.isa in ("neon", "x86") and not _is_plain(recipe):
            return self._whole(op, operands)
        if "partial.reduce.add" in op.label and (flat := self._reshaped.get(operands[0])):
            (total,), ratio = self.graph.rows(operands[1]), op.operands[0].shape[-1]
            return [(self.graph.node(f"partial{ratio}", total.lane, total.lanes, (*flat, total)),)]
        if name := generic_op(op):
            rows = [self._spread(each, op.results) for each in operands]
            return [self.arithmetic.of_op(name, op, rows)]
        if instruction.kind == "print" or instruction.name in ("llvm.malloc", "llvm.strnlen"):
            return self.unpriced(op.name, operands, op.results)
        values: dict[Value, Held] = dict(zip(recipe.inputs, operands, strict=True))
        values |= {each: each for each in recipe.constants}
        for node in recipe.nodes:
            made = self._primitive(node, [values[each] for each in node.operands], op)
            if node.result is not None:
                symbols, on = recipe.notations.get(node.result, ((), ()))
                if symbols in (("min",), ("max",)):
                    rows = [self._spread(values.get(each, each), on) for each in on]  # type: ignore[arg-type]
                    made = self.arithmetic.extreme(symbols[0], node.type.element, rows)
                values[node.result] = made
        return [values[each] for each in recipe.results]

    def unpriced(self, name: str, operands: Sequence[Held], results: Sequence[Value]) -> list[Held]:
        """Work that has no figure. It is named, and a chain passes through it in no time."""
        graph, self.graph.name = self.graph, name
        node = graph.new("unpriced", "i64", 1, tuple(graph.rows(each)[0] for each in operands))
        graph.effects.append(node)
        return self._results(node, results)

    def _results(self, node: Vertex, results: Sequence[Value]) -> list[Held]:
        return [
            (self.graph.node("view", lane_of(v.element), v.type.lanes, (node,), f"result {i}"),)
            for i, v in enumerate(results)
        ]

    def _known(self, op: Op, operands: Sequence[Held]) -> list[Vec] | None:
        """Constants that give the same result. `j < i + 4` is decided if j is `i + 1`."""
        known = [each for each in operands if isinstance(each, Vec)]
        if len(known) == len(operands):
            return known
        if op.instruction.kind != "compare" or len(operands) != 2 or op.has_vectors:
            return None
        (a,), (b,) = map(self.graph.rows, operands)
        gap = sums.as_number(sums.plus(a.sum, b.sum, -1))
        if gap is None or a.lane not in ("i32", "i64"):
            return None
        whole = Element.integer(op.operands[0].element.bits, signed=True)
        return [constant(1 + (gap > 0) - (gap < 0), whole), constant(1, whole)]

    def _spread(self, held: Held, others: Sequence[Value]) -> Rows:
        """A scalar stands for every lane."""
        type, rows = max((x.type for x in others), key=lambda x: x.lanes), self.graph.rows(held)
        if rows[0].lanes * len(rows) > 1 or type.lanes == 1:
            return rows
        ids = np.zeros((type.lanes // row_lanes(type), row_lanes(type)), np.int64)
        return self.mover.move(rows, ids, rows[0].lane)

    def _whole(self, op: Op, operands: Sequence[Held]) -> list[Held]:
        """One node, whose figure is looked up by the instruction's name."""
        graph, recipe = self.graph, op.recipe
        inputs = [self.graph.rows(each)[0] for each in operands]
        touches = [x for x in recipe.nodes if x.primitive in (access.GATHER, access.SCATTER)]
        pointers = [i for i, each in enumerate(op.operands) if each.element.pointee and touches]
        for i in pointers:
            inputs[i] = self.memory.address((inputs[i], inputs[i]), inputs[i].sum)
        type = [*op.results, *op.operands, constant(0, I1)][0].type
        immediates = tuple(each for each in op.arguments if isinstance(each, int))
        make = graph.node if recipe.is_pure else graph.new
        name = op.instruction.name
        node = make(
            name, lane_of(type.element), type.lanes, tuple(inputs), (*immediates, op.instruction)
        )
        for touch in touches[: len(pointers)]:
            moved, writes = touch.operand("lanes").type, touch.result is None
            size = moved.lanes * moved.element.size
            self.memory.note(Transfer(node, inputs[pointers[0]], size, writes=writes))
        return self._results(node, op.results)

    def _primitive(self, node: Node, held: list[Held], op: Op) -> Held:
        primitive, graph = node.primitive, self.graph
        known = [each.data for each in held if isinstance(each, Vec)]
        if primitive in _SILENT:
            return ()
        if primitive.pure and len(known) == len(held):
            return Vec(node.type, node.compute(known))
        if primitive in _HAND_ON:
            return held[-1]
        if primitive is lifetime.ALLOCATE:
            return graph.unknown("local", Value(node.type, node.attribute.name))
        rows = [graph.rows(each) for each in held]
        if primitive is moves.MOVE:
            sources = tuple(row for each in rows for row in each)
            ids = np.asarray(node.attribute).reshape(-1, row_lanes(node.type))
            lane = max((x.lane for x in sources), key=lambda lane: int(lane[1:]))
            return self.mover.move(sources, ids, lane)
        if primitive is moves.BITCAST:
            made = self._bitcast(rows[0], node.operands[0].type, node.type)
            self._reshaped[made] = rows[0]
            return made
        if primitive is moves.LOOKUP:
            return tuple(self._lookup(rows[0], index) for index in rows[1])
        if primitive in (access.GATHER, access.SCATTER):
            bases = rows[0] * (len(rows[1]) // len(rows[0]))
            places = zip(bases, *rows[1:], strict=True)
            writes, is_indexed = primitive is access.SCATTER, op.instruction.kind == primitive.name
            return tuple(self._access(writes, is_indexed, *each) for each in places)
        return self.arithmetic.of_primitive(node, rows, op)

    def _bitcast(self, rows: Rows, old: Type, new: Type) -> Rows:
        graph, lane, lanes = self.graph, lane_of(new.element), row_lanes(new)
        if old.element is I1 and old.lanes > 1 and new.element is not I1:
            bits = tuple(graph.node("to_bits", "i64", 1, (row,)) for row in rows)
            return (graph.view(graph.node("join", "i64", 1, bits), lane, lanes),)
        if new.element is I1 and new.lanes > 1 and old.element is not I1:
            width = min(max(8 * graph.cpu.register_bytes // lanes, 8), 64)
            whole = graph.view(rows[0], "i64", 1)
            return (graph.node("from_bits", f"i{width}", lanes, (whole,)),) * (new.lanes // lanes)
        if old.element is I1:
            lane = rows[0].lane
        if len(rows) != new.lanes // lanes:
            unit = lane if old.element.size == new.element.size else "i8"
            per_lane = int(lane[1:]) // int(unit[1:])
            sources = tuple(graph.view(row, unit, row.bytes * 8 // int(unit[1:])) for row in rows)
            ids = np.arange(new.lanes * per_lane).reshape(-1, lanes * per_lane)
            rows = self.mover.move(sources, ids, unit)
        elif lanes == 1 == rows[0].lanes and lane[0] != rows[0].lane[0]:
            return tuple(graph.node("bitcast", lane, 1, (row,)) for row in rows)
        return tuple(graph.view(row, lane, lanes) for row in rows)

    def _lookup(self, table: Rows, index: Vertex) -> Vertex:
        """An index for each lane of the table, of which as many are kept as were asked for."""
        graph, count = self.graph, sum(row.lanes for row in table)
        whole = self.mover.move(table, np.arange(count)[None], table[0].lane)[0]
        if index.lanes == 1 < count:
            index = self.mover.row([LaneOf(index, 0)] * count, index.lane)
            return self.mover.row([LaneOf(self._lookup((whole,), index), 0)], whole.lane)
        lanes = max(count, index.lanes)
        operands = (
            graph.view(whole, whole.lane, lanes),
            graph.view(index, f"i{whole.lane[1:]}", lanes),
        )
        return graph.view(graph.like("lookup", *operands), whole.lane, index.lanes)

    def _access(
        self,
        writes: bool,
        is_indexed: bool,
        base: Vertex,
        offsets: Vertex,
        mask: Vertex,
        data: Vertex,
    ) -> Vertex:
        """One row of a gather or a scatter. Lanes that lie side by side are one access.

        Others at known places are taken one by one, unless the op itself `is_indexed`.
        """
        total, size = sums.plus(base.sum, offsets.sum), data.lane_bytes
        places, on = sums.lane_offsets(total, data.lanes), constant_lanes(mask)
        is_row = places and places == [places[0] + i * size for i in range(data.lanes)]
        if places is None or not (is_row or (on and not is_indexed)):
            return self._uneven(writes, total, offsets, None if on and all(on) else mask, data)

        def address(lane: int) -> Vertex:
            return self.memory.address((base, offsets), {**total, (): places[lane]})

        if on is None:
            return self._masked("store" if writes else "load", address(0), (), mask, data)
        runs: list[list[int]] = []
        for i in (i for i in range(data.lanes) if on[i]):
            if runs and (i - 1, places[i] - size) == (runs[-1][-1], places[i - 1]):
                runs[-1].append(i)
            else:
                runs.append([i])
        picked = [LaneOf(data, i) for i in range(data.lanes)]
        for run in runs:
            is_whole = len(run) == data.lanes
            if writes:
                part = data if is_whole else self.mover.row([picked[i] for i in run], data.lane)
                self.memory.store(address(run[0]), part)
                continue
            loaded = self.memory.load(address(run[0]), data.lane, len(run))
            if is_whole:
                return loaded
            picked[run[0] : run[-1] + 1] = [LaneOf(loaded, i) for i in range(len(run))]
        return data if writes else self.mover.row(picked, data.lane)

    def _uneven(
        self, writes: bool, total: sums.Sum, offsets: Vertex, mask: Vertex | None, data: Vertex
    ) -> Vertex:
        """A real gather or scatter. Its indices are scaled, and added to the base, for nothing."""
        vectors = [each for each in sums.unknowns(total) if each.lanes > 1]
        index = vectors[0] if len(vectors) == 1 else offsets
        if sums.lane_offsets(total, data.lanes):
            index = self.graph.new("constant", "i32", data.lanes)
        if len(vectors) > 1 or index.lane not in ("i32", "i64"):
            terms = self.graph.node("join", "i64", data.lanes, tuple(vectors))
            index = terms if vectors[1:] else self.arithmetic.resized(index, "i32", "zext")
        shared = {p: f for p, f in total.items() if isinstance(f, int) and {*p}.isdisjoint(vectors)}
        scalars = self.graph.node("join", "i64", 1, tuple(sums.unknowns(shared)))
        address = self.memory.address((scalars, scalars), shared)
        return self._masked("scatter" if writes else "gather", address, (index,), mask, data)

    def _masked(
        self, op: str, address: Vertex, index: Rows, mask: Vertex | None, data: Vertex
    ) -> Vertex:
        writes, operands = op in ("store", "scatter"), (address, *index)
        if mask:
            op, operands = f"masked{op}", (*operands, self.arithmetic.as_mask(mask, data))
        node = self.graph.new(op, data.lane, data.lanes, operands + (data,) * bool(mask or writes))
        self.memory.note(Transfer(node, address, data.bytes, writes=writes))
        return node


def _is_plain(recipe: Recipe) -> bool:
    """Whether an intrinsic is just a load, a store, a cast, a low half or scalars put in lanes.

    These are read as generic ops, since they fold into others.
    """
    nodes = [node for node in recipe.nodes if node.primitive is not moves.BITCAST]
    if not nodes:
        return all(x.shape for x in (*recipe.inputs, *recipe.results))
    if all(node.primitive is moves.MOVE for node in nodes):
        ids = np.ravel(nodes[0].attribute)
        is_low_part = len(nodes) == len(recipe.inputs) == 1 and np.array_equal(ids, range(len(ids)))
        if is_low_part and recipe.results[0].shape:
            return not recipe.constants
        return not recipe.constants and not any(each.shape for each in recipe.inputs)
    if len(nodes) > 1 or nodes[0].primitive not in (access.GATHER, access.SCATTER):
        return False
    _, offsets, mask, lanes = nodes[0].operands
    if not (isinstance(offsets, Vec) and isinstance(mask, Vec) and mask.data.bits.all()):
        return False
    is_all = all(
        x.type.bits == lanes.type.bits for x in (*recipe.inputs, *recipe.results) if x.shape
    )
    return is_all and np.array_equal(offsets.data.bits, access.consecutive(lanes.type))

"""What a program uses each of its inputs for, found by following recipes backwards."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from enum import Flag, auto

from vectutor.core import arithmetic
from vectutor.core.access import ADVANCE, GATHER, SCATTER
from vectutor.core.moves import BITCAST, LOOKUP
from vectutor.core.op import Op
from vectutor.core.primitive import Node, Primitive
from vectutor.core.value import Value, Vec
from vectutor.ir.extents import DIMENSION
from vectutor.ir.program import Call, Jump, Program, Return
from vectutor.isa.vector.memref_checks import require_equal
from vectutor.support.types import I1


class Use(Flag):
    """What a value is used for. For a pointer, it is about what that points to."""

    DATA = 0
    INDEX = auto()  # it goes into an address, picks a lane, or is the count of a shift
    COUNT = auto()  # it decides a branch
    MASK = auto()  # its bits become lanes of a mask
    END = auto()  # it is a pointer that is compared, so what was added to it is a count


_INDEX_OPERAND: dict[Primitive, str] = {
    GATHER: "offsets",
    SCATTER: "offsets",
    ADVANCE: "offsets",
    LOOKUP: "index",
    arithmetic.shl: "count",
    arithmetic.shr: "count",
}


class InputUses:
    def __init__(self, program: Program) -> None:
        self.widest_access = 1  # in lanes
        self.shapes: dict[Hashable, tuple[int | None, ...]] = {}  # of buffers whose size is asked
        self._sources: dict[Hashable, list[Hashable]] = defaultdict(list)
        self._linked: set[Hashable] = set()  # values that are just one of their sources
        self._seeds: list[tuple[Hashable, Use]] = []
        self._offsets: dict[Hashable, Hashable] = {}  # what was added to make each pointer
        self._asked: dict[Hashable, tuple[Hashable, int]] = {}  # each size's buffer and axis
        self._promised: dict[Hashable, int] = {}  # the numbers that casts say these are
        self._programs = [program]
        for each in self._programs:  # which grows as calls are found
            self._add_program(each)
        for value, number in self._promised.items():
            self._keep_promise(value, number)
        self._uses: dict[Hashable, Use] = defaultdict(lambda: Use.DATA)
        while self._seeds:
            value, use = self._seeds.pop()
            if use not in self._uses[value]:
                self._uses[value] |= use
                self._seeds += [(source, use) for source in self._sources[value]]
                if use is Use.END and value in self._offsets:
                    self._seeds.append((self._offsets[value], Use.COUNT))

    def of(self, value: Value) -> Use:
        return self._uses[value]

    def _keep_promise(self, value: Hashable, number: int) -> None:
        """If the value is just the size of a buffer, passed along, then that is its size."""
        waiting, seen = [value], set[Hashable]()
        while waiting:
            if (each := waiting.pop()) in self._asked and number > 0:
                base, axis = self._asked[each]
                shape = self.shapes[base]
                self.shapes[base] = (*shape[:axis], number, *shape[axis + 1 :])
            elif each in self._linked and each not in seen:
                seen.add(each)
                waiting += self._sources[each]

    def _link(self, targets: Iterable[Hashable], sources: Iterable[Hashable]) -> None:
        for target, source in zip(targets, sources, strict=False):
            self._sources[target].append(source)
            self._linked.add(target)

    def _add_program(self, program: Program) -> None:
        for block in program.blocks:
            for op in block.ops:
                if isinstance(op, Op):
                    self._add_op(op)
                else:
                    self._add_call(op)
            if isinstance(block.end, Jump):
                self._seeds.append((block.end.selector, Use.COUNT))
                for edge in block.end.edges:
                    self._link(edge.block.inputs, edge.operands)

    def _add_call(self, call: Call) -> None:
        self._link(call.callee.inputs, call.operands)
        for block in call.callee.blocks:
            if isinstance(block.end, Return):
                self._link(call.results, block.end.operands)
        if call.callee not in self._programs:
            self._programs.append(call.callee)

    def _add_op(self, op: Op) -> None:
        if op.instruction is require_equal and isinstance(op.operands[1], Vec):
            self._promised[op.operands[0]] = int(op.operands[1])
        if op.instruction.kind == "check" and not op.results:  # it only stops a run
            return
        # Ops share recipes, so a value inside one is known by its op as well.
        recipe = op.recipe
        outer: dict[Value, Hashable] = dict(zip(recipe.inputs, op.operands, strict=True))

        def key(value: Value) -> Hashable:
            return outer.get(value, (id(op), id(value)))

        self._link(op.results, map(key, recipe.results))
        for node in recipe.nodes:
            self._add_node(node, [*map(key, node.operands)], (id(op), id(node.result)))

    def _add_node(self, node: Node, operands: list[Hashable], result: Hashable) -> None:
        primitive = node.primitive
        named = dict(zip(primitive.operands, operands, strict=False))
        if primitive is ADVANCE:
            self._offsets[result] = named["offsets"]
        elif primitive in (arithmetic.eq, arithmetic.lt, BITCAST) and not node.type.element.pointee:
            pairs = zip(operands, node.operands, strict=True)
            self._seeds += [(key, Use.END) for key, value in pairs if value.element.pointee]
        if primitive in (GATHER, SCATTER):
            self.widest_access = max(self.widest_access, node.operand("lanes").type.lanes)
        if primitive in _INDEX_OPERAND:
            self._seeds.append((named[_INDEX_OPERAND[primitive]], Use.INDEX))
        if primitive is DIMENSION:
            self.shapes[named["base"]] = node.attribute[0]
            self._asked[result] = named["base"], node.attribute[1]
        elif primitive is GATHER:  # a pointer stands for what it points to
            self._sources[result] += [named["base"], named["lanes"]]
        elif primitive is SCATTER:
            self._link([named["base"]], [named["lanes"]])
        elif primitive is BITCAST and node.type.element is I1:
            self._seeds.append((named["source"], Use.MASK))
        else:
            data, _ = node.split(operands)
            self._sources[result] += operands[:1] if primitive in _INDEX_OPERAND else data

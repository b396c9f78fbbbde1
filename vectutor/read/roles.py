"""What a program uses each of its inputs for, found by following recipes backwards."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from enum import Flag, auto

from vectutor.core.program import Call, Jump, Op, Program, Return
from vectutor.core.recipe import Node
from vectutor.core.types import I1
from vectutor.core.value import Value


class Role(Flag):
    """For a pointer, this is the role of what it points to."""

    DATA = 0
    INDEX = auto()  # it goes into an address, picks a lane, or is the count of a shift
    COUNT = auto()  # it decides a branch
    MASK = auto()  # its bits become lanes of a mask
    END = auto()  # it is a pointer that is compared, so what was added to it is a count


_INDEX_OPERAND = {"gather": 1, "scatter": 1, "advance": 1, "lookup": 1, "shl": 1, "shr": 1}


class Roles:
    def __init__(self, program: Program) -> None:
        self.widest_access = 1  # in lanes
        self.shapes: dict[Hashable, tuple[int | None, ...]] = {}  # of buffers whose size is asked
        self._sources: dict[Hashable, list[Hashable]] = defaultdict(list)
        self._seeds: list[tuple[Hashable, Role]] = []
        self._offsets: dict[Hashable, Hashable] = {}  # what was added to make each pointer
        self._programs = [program]
        for each in self._programs:  # which grows as calls are found
            self._add_program(each)
        self._roles: dict[Hashable, Role] = defaultdict(lambda: Role.DATA)
        while self._seeds:
            value, role = self._seeds.pop()
            if role not in self._roles[value]:
                self._roles[value] |= role
                self._seeds += [(source, role) for source in self._sources[value]]
                if role is Role.END and value in self._offsets:
                    self._seeds.append((self._offsets[value], Role.COUNT))

    def of(self, value: Value) -> Role:
        return self._roles[value]

    def _link(self, targets: Iterable[Hashable], sources: Iterable[Hashable]) -> None:
        for target, source in zip(targets, sources, strict=False):
            self._sources[target].append(source)

    def _add_program(self, program: Program) -> None:
        for block in program.blocks:
            for op in block.ops:
                if isinstance(op, Op):
                    self._add_op(op)
                else:
                    self._add_call(op)
            if isinstance(block.end, Jump):
                self._seeds.append((block.end.selector, Role.COUNT))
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
        # Ops share recipes, so a value inside one is known by its op as well.
        recipe = op.recipe
        outer: dict[Value, Hashable] = dict(zip(recipe.inputs, op.operands, strict=True))

        def key(value: Value) -> Hashable:
            return outer.get(value, (id(op), id(value)))

        self._link(op.results, map(key, recipe.results))
        for node in recipe.nodes:
            self._add_node(node, [*map(key, node.operands)], (id(op), id(node.result)))

    def _add_node(self, node: Node, operands: list[Hashable], result: Hashable) -> None:
        name = node.primitive.name
        if name == "advance":
            self._offsets[result] = operands[1]
        elif name in ("eq", "lt", "bitcast") and not node.type.element.pointee:
            pairs = zip(operands, node.operands, strict=True)
            self._seeds += [(key, Role.END) for key, value in pairs if value.element.pointee]
        if name in _INDEX_OPERAND:
            self._seeds.append((operands[_INDEX_OPERAND[name]], Role.INDEX))
            operands = operands[:1] + operands[3:]
        if name in ("gather", "scatter"):
            self.widest_access = max(self.widest_access, node.operands[3].type.lanes)
        if name == "dim":
            self.shapes[operands[0]] = node.attribute[0]
        elif name == "scatter":
            self._link(operands[:1], operands[1:])
        elif name == "bitcast" and node.type.element is I1:
            self._seeds.append((operands[0], Role.MASK))
        else:
            self._sources[result] += operands[1:] if name == "select" else operands

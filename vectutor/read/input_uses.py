"""What a program uses each of its inputs for, found by following recipes backwards."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from enum import Flag, auto
from typing import NamedTuple

import numpy as np

from vectutor.core import arithmetic
from vectutor.core.access import ADVANCE, GATHER, SCATTER
from vectutor.core.copies import owners_of
from vectutor.core.moves import BITCAST, LOOKUP, POISON_WHERE, REQUIRE
from vectutor.core.op import Op
from vectutor.core.origin import Data
from vectutor.core.primitive import Effects, Node, Primitive
from vectutor.core.value import Value, Vec
from vectutor.ir.extents import DIMENSION
from vectutor.ir.program import Call, Jump, Program, Return
from vectutor.isa.vector.memref_checks import require_equal
from vectutor.support.graphs import reached
from vectutor.support.types import I1


class Use(Flag):
    """What a value is used for. For a pointer, it is about what that points to."""

    DATA = 0
    INDEX = auto()  # it goes into an address, picks a lane, or is the count of a shift
    COUNT = auto()  # it decides a branch
    MASK = auto()  # its bits become lanes of a mask
    END = auto()  # it is a pointer that is compared, so what was added to it is a count
    ADDRESS = auto()  # of indices, one that goes into an address
    FACTOR = auto()  # it is multiplied by another variable to make an address
    PACKED = auto()  # a mask takes some of its bits
    HALF = auto()  # its bits are read as an f16
    READ = auto()  # it is loaded from
    WRITTEN = auto()  # it is stored to


STEERS = Use.INDEX | Use.COUNT | Use.MASK | Use.END
_OF_BITS = Use.PACKED | Use.HALF  # these say nothing about what went into a sum
_OF_INDICES = Use.INDEX | Use.ADDRESS | Use.FACTOR
_OF_POINTERS = Use.READ | Use.WRITTEN
_BITWISE = arithmetic.shl, arithmetic.shr, arithmetic.bit_or, arithmetic.bit_and, arithmetic.CONVERT
_DEEPEST_CONSTANT = 4  # ops


class Comparison(NamedTuple):
    """A node of an op's recipe, and what stands for each of its operands in `InputUses`."""

    op: Op
    node: Node
    sides: list[Hashable]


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
        self.comparisons: list[Comparison] = []
        self._sources: dict[Hashable, list[Hashable]] = defaultdict(list)
        self._linked: set[Hashable] = set()  # values that are just one of their sources
        self._seeds: list[tuple[Hashable, Use]] = []
        self._offsets: dict[Hashable, Hashable] = {}  # what was added to make each pointer
        self._asked: dict[Hashable, tuple[Hashable, int]] = {}  # each size's buffer and axis
        self._promised: dict[Hashable, int] = {}  # the numbers that casts say these are
        self._stopped: dict[Hashable, Use] = defaultdict(lambda: Use.DATA)  # these go no further
        self._not_data: set[Hashable] = set()  # pointers as numbers, and what comparisons give
        self._products: dict[Hashable, list[Hashable]] = {}  # of two variables
        self._makers: dict[Value, Op] = {}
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
                if use not in self._stopped[value]:
                    self._seeds += [(source, use) for source in self._sources[value]]
                if use is Use.ADDRESS:
                    self._seeds += [(each, Use.FACTOR) for each in self._products.get(value, ())]
                if use is Use.END and value in self._offsets:
                    self._seeds.append((self._offsets[value], Use.COUNT))

    def of(self, value: Value) -> Use:
        return self._uses[value]

    def has_side(self, inputs: Iterable[Value]) -> bool:
        """Whether one of these is a count and a stride at once, as a matrix's side is."""
        return any(Use.COUNT | Use.FACTOR in self.of(each) for each in inputs if not each.shape)

    def reached_from(self, inputs: Iterable[Value]) -> dict[Hashable, set[Value]]:
        """For each value, which of these inputs go into it as data."""
        users: dict[Hashable, list[Hashable]] = defaultdict(list)
        for target, sources in self._sources.items():
            for source in () if target in self._not_data else sources:
                users[source].append(target)
        found: dict[Hashable, set[Value]] = defaultdict(set)
        for each in inputs:
            for value in reached(list[Hashable]([each]), users.__getitem__):
                found[value].add(each)
        return found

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
            self._sources[target].append(_whole(source))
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
        outer: dict[Value, Hashable] = dict(
            zip(recipe.inputs, map(_whole, op.operands), strict=True)
        )

        def key(value: Value) -> Hashable:
            return outer.get(value, (id(op), id(value)))

        self._link(op.results, map(key, recipe.results))
        for node in recipe.nodes:
            self._add_node(node, [*map(key, node.operands)], (id(op), id(node.result)))
        self._makers |= dict.fromkeys(op.results, op)
        self.comparisons += [
            Comparison(op, node, [*map(key, node.operands)]) for node in _comparisons(op)
        ]
        if not recipe.is_pure or len(op.operands) != 2 or len(op.results) != 1:
            return
        work = [node.primitive for node in recipe.nodes if not node.primitive.moves]
        if work == [arithmetic.bit_and]:
            self._add_mask(op, *op.operands)
            self._add_mask(op, *op.operands[::-1])
        if work == [arithmetic.mul] and not any(map(self._constant, op.operands)):
            self._products[op.results[0]] = [*op.operands]

    def _add_mask(self, op: Op, value: Value, mask: Value) -> None:
        """Bits are packed if a mask takes the same of each byte, or some after a shift."""
        if (known := self._constant(mask)) is None:
            return
        maker, each_byte = self._makers.get(value), set(known.bits.view(np.uint8).tolist())
        is_shifted = maker and any(n.primitive is arithmetic.shr for n in maker.recipe.nodes)
        if (len(each_byte) == 1 and not each_byte & {0, 255}) or (is_shifted and value.shape):
            self._seeds.append((value, Use.PACKED))
            self._stopped[op.results[0]] |= _OF_INDICES  # the mask keeps an index in range

    def _constant(self, value: Value, depth: int = _DEEPEST_CONSTANT) -> Data | None:
        if isinstance(value, Vec):
            return value.data
        op = self._makers.get(value)
        if op is None or not depth or not op.recipe.is_pure or len(op.results) != 1:
            return None
        known = []
        for operand in op.operands:
            if (data := self._constant(operand, depth - 1)) is None:
                return None
            known.append(data)
        return op.recipe.run(known, Effects(op.name))[0]

    def _add_node(self, node: Node, operands: list[Hashable], result: Hashable) -> None:
        primitive = node.primitive
        named = dict(zip(primitive.operands, operands, strict=False))
        if primitive is ADVANCE:
            self._offsets[result] = named["offsets"]
        elif primitive in (arithmetic.eq, arithmetic.lt, BITCAST) and not node.type.element.pointee:
            pairs = zip(operands, node.operands, strict=True)
            self._seeds += [(key, Use.END) for key, value in pairs if value.element.pointee]
            self._not_data.update([result] if node.operands[0].element.pointee else ())
        if primitive in (arithmetic.eq, arithmetic.lt):
            self._stopped[result] |= _OF_INDICES
            self._not_data.add(result)
        if not primitive.moves and primitive not in (*_BITWISE, GATHER, ADVANCE):
            self._stopped[result] |= _OF_BITS
        if primitive is not ADVANCE and not primitive.moves:
            self._stopped[result] |= _OF_POINTERS
        if primitive is BITCAST and node.type.element.name == "f16":
            self._seeds.append((named["source"], Use.HALF))
        if primitive in (GATHER, SCATTER):
            self.widest_access = max(self.widest_access, node.operand("lanes").type.lanes)
            self._seeds.append((named["base"], Use.READ if primitive is GATHER else Use.WRITTEN))
        if primitive in (GATHER, SCATTER, ADVANCE):
            self._seeds.append((named["offsets"], Use.ADDRESS))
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


def _whole(value: Hashable) -> Hashable:
    """Any constant pointer into a global stands for all of it."""
    owners = owners_of(value) if isinstance(value, Vec) else []
    return owners[0].pointer if owners else value


def _comparisons(op: Op) -> list[Node]:
    """Those that the op is there to make, and not its checks for a NaN or a bad operand."""
    nodes = op.recipe.nodes
    found = [node for node in nodes if node.primitive in (arithmetic.eq, arithmetic.lt)]
    if not found or any(node.primitive in (POISON_WHERE, REQUIRE, LOOKUP) for node in nodes):
        return []
    if not any(value.element.is_float for value in op.operands):
        return [node for node in found if not node.operands[0].element.pointee]
    return [
        node
        for node in found
        if node.operands[0].element.is_float
        and node.operands[0] is not node.operands[1]
        and not any(isinstance(value, Vec) for value in node.operands)
    ]

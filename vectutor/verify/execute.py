"""Runs a program on formulas, so that one run stands for every input.

Both sides of a branch are taken, and they become one path again where they meet. Sixteen branches
in a row therefore cost sixteen merges, and not 65,536 paths.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from vectutor.core import access, moves
from vectutor.core.limits import limits
from vectutor.core.loops import in_order, loops
from vectutor.core.memory import WINDOW_BITS, buffer_at
from vectutor.core.origin import Data
from vectutor.core.program import Block, Call, Jump, Op, Program
from vectutor.core.recipe import Node
from vectutor.core.types import Element, Type
from vectutor.core.value import Value, Vec

from . import lanes, terms
from .budget import Deadline, NoProofError
from .lanes import Lane, either
from .memory import Memory, Place, Region, window_of
from .signature import ALLOCATED, Signature, relocated
from .terms import FALSE, TRUE, Term, const

_CALL_DEPTH = 64
_TRIPS = 64  # of a loop that data controls, beyond one for each element of the largest buffer


class SizeNeededError(Exception):
    """A loop or an allocation depends on these scalar inputs, and on nothing else."""

    def __init__(self, slots: list[int]) -> None:
        self.slots = slots


@dataclass
class Path:
    conditions: tuple[Term, ...]  # what must hold for a run to come this way
    values: dict[Value, list[Lane]]
    memory: Memory
    trips: dict[Block, int] = field(default_factory=dict)
    guesses: dict[Block, int] = field(default_factory=dict)  # the trips that data chose to take

    def merge(self, other: Path) -> None:
        shared = 0
        for ours, theirs in zip(self.conditions, other.conditions, strict=False):
            if ours is not theirs:
                break
            shared += 1
        this_way, that_way = (terms.all_of(path.conditions[shared:]) for path in (self, other))
        self.conditions = self.conditions[:shared]
        if (one_way := terms.bit_or(this_way, that_way)) is not TRUE:
            self.conditions += (one_way,)
        self.values = {
            value: _either(this_way, ours, other.values[value])
            for value, ours in self.values.items()
            if value in other.values
        }
        self.memory.merge(this_way, other.memory)


def _either(condition: Term, a: list[Lane], b: list[Lane]) -> list[Lane]:
    return a if a is b else [either(condition, *pair) for pair in zip(a, b, strict=True)]


class Outcome(NamedTuple):
    results: list[list[Lane]]
    memory: Memory
    faults: list[Term]  # if one holds, the run is undefined
    unfinished: Term  # if it holds, a loop goes on for longer than it was followed


def regions_of(signature: Signature) -> list[Region]:
    return [
        Region(slot.address or 0, slot.element, slot.type.lanes, slot, number)
        for number, slot in enumerate(signature.slots)
    ]


def recut(source: list[Lane], type: Type) -> list[Lane]:
    """The same bits, in the lanes of another type."""
    if source[0].value.bits == type.element.bits:
        return source
    parts, each = [part for lane in source for part in lane.cut(8)], type.element.size
    return [lanes.joined(parts[first : first + each]) for first in range(0, len(parts), each)]


class Machine:
    """It runs p if `side` is 0, and q if it is 1."""

    def __init__(self, signature: Signature, any_nan: bool, deadline: Deadline) -> None:
        self.signature, self.any_nan, self.deadline = signature, any_nan, deadline
        self.regions = regions = regions_of(signature)
        self.choices: dict[tuple[Lane, int], int] = {}
        self.most_trips = _TRIPS + max((region.length for region in regions), default=0)
        self._constants: dict[Vec, list[Lane]] = {}

    def run(self, side: int) -> Outcome:
        signature, self.side = self.signature, side
        self.captured = {
            owner: slot.address or 0
            for slot in signature.slots
            if slot.captured and (owner := slot.captured[side]) is not None
        }
        self.faults: dict[Term, None] = {}
        self.unfinished = FALSE
        self._frozen: Counter[Lane] = Counter()
        self._work = 0
        self._doomed = False  # the op being run faults on every run that reaches it
        program = signature.programs[side]
        windows = {window_of(region): region for region in self.regions if region.address}
        self.path = Path((), {}, Memory(windows, self.deadline))
        inputs = map(self._input, self.regions, program.inputs)
        results = self._call(program, list(inputs), 0)
        return Outcome(results or [], self.path.memory, list(self.faults), self.unfinished)

    def _input(self, region: Region, value: Value) -> list[Lane]:
        if region.address:
            return [Lane.of(const(region.address, 64))]
        offsets = (const(offset, 64) for offset in range(0, region.size, region.element.size))
        whole = (region.initial(offset, self.deadline).value for offset in offsets)
        return recut([Lane.of(terms.zext(lane, region.element.bits)) for lane in whole], value.type)

    # Control flow

    def _call(
        self, program: Program, inputs: list[list[Lane]], depth: int
    ) -> list[list[Lane]] | None:
        """Give the results, or None if no path returns."""
        if depth > _CALL_DEPTH:
            raise NoProofError(f"the calls of {program.name} nest more than {_CALL_DEPTH} deep")
        caller, returned = self.path, [Value(type) for type in program.result_types]
        position = {block: i for i, block in enumerate(in_order(program))}
        headers = loops(program)
        start = Path(
            caller.conditions, dict(zip(program.inputs, inputs, strict=True)), caller.memory
        )
        # The earliest path goes first, so all that can meet at a block are there before it runs.
        waiting: dict[tuple[int, ...], tuple[Block, Path]] = {(0,): (program.blocks[0], start)}
        end: Path | None = None
        while waiting:
            block, self.path = waiting.pop(min(waiting))
            if not waiting and end is None:  # every run that is still defined comes this way
                self.path.conditions = caller.conditions
            if not all(self._step(op, depth) for op in block.ops):
                continue
            if not isinstance(block.end, Jump):
                if len(block.end.operands) != len(returned):
                    raise NoProofError(f"{program.name} does not always return its results")
                results = list(map(self._value, block.end.operands))
                self.path.values = dict(zip(returned, results, strict=True))
                if end is not None:
                    self.path.merge(end)
                end = self.path
                continue
            for target, path in self._branch(block.end, headers[block], headers):
                trips = [(position[header], trip) for header, trip in path.trips.items()]
                when = (*(part for pair in trips for part in pair), position[target])
                if when in waiting:
                    path.merge(waiting[when][1])
                waiting[when] = target, path
        self.path = caller
        if end is None:
            return None
        caller.memory = end.memory
        return [end.values[value] for value in returned]

    def _branch(
        self, jump: Jump, around: tuple[Block, ...], headers: dict[Block, tuple[Block, ...]]
    ) -> list[tuple[Block, Path]]:
        self._spend()
        here, conditions = self.path, self._conditions(jump)
        ways = [way for way in zip(jump.edges, conditions, strict=True) if way[1] is not FALSE]
        left = {loop for edge, _ in ways for loop in around if loop not in headers[edge.block]}
        if left and len(ways) > 1:
            self._require_known_size(conditions[0])
            here.guesses = {
                **here.guesses,
                **{loop: here.guesses.get(loop, 0) + 1 for loop in left},
            }
        operands = [list(map(self._value, edge.operands)) for edge, _ in ways]
        paths = []
        for (edge, condition), given in zip(ways, operands, strict=True):
            path = here
            if len(ways) > 1:
                path = Path((*here.conditions, condition), dict(here.values), here.memory.fork())
            path.values.update(zip(edge.block.inputs, given, strict=True))
            inside = headers[edge.block]
            path.trips = {loop: here.trips.get(loop, -1) + (loop is edge.block) for loop in inside}
            path.guesses = {loop: here.guesses.get(loop, 0) for loop in inside}
            if max(path.guesses.values(), default=0) <= self.most_trips:
                paths.append((edge.block, path))
                continue
            defined = terms.invert(terms.any_of(self.faults))
            self.unfinished = terms.bit_or(
                self.unfinished, terms.all_of([defined, *path.conditions])
            )
        return paths

    def _conditions(self, jump: Jump) -> list[Term]:
        """When each edge is taken."""
        if jump.selector is None:
            return [TRUE] + [FALSE] * (len(jump.edges) - 1)
        selector = self._value(jump.selector)[0]
        self._fault(selector.is_undefined)
        bits, tests = selector.value.bits, []
        for i, case in enumerate(jump.cases):
            possible = 0 <= case <= terms.ones(bits) and case not in jump.cases[:i]
            tests.append(terms.equal(selector.value, const(case, bits)) if possible else FALSE)
        return [*tests, terms.invert(terms.any_of(tests))]

    def _require_known_size(self, term: Term) -> None:
        numbers = {part.detail for part in terms.walk([term]) if part.op == "input"}
        slots = [self.signature.slots[number] for number in numbers]
        if slots and all(slot.element.is_integer and not slot.type.shape for slot in slots):
            raise SizeNeededError(sorted(numbers))

    def _step(self, op: Op | Call, depth: int) -> bool:
        """Whether any run gets past this op."""
        self._spend()
        operands = list(map(self._value, op.operands))
        self._doomed = False
        if isinstance(op, Call):
            results = self._call(op.callee, operands, depth + 1)
        else:
            recipe = op.recipe
            values = recipe.evaluate(operands, self._constant, lambda *node: self._apply(op, *node))
            results = None if self._doomed else [values[result] for result in recipe.results]
        if results is not None:
            self.path.values.update(zip(op.results, results, strict=True))
        return results is not None

    def _spend(self) -> None:
        self.deadline.check()
        self._work += 1
        if self._work > limits.steps:
            raise NoProofError(f"a run may take more than {limits.steps:,} steps")

    def _fault(self, condition: Term) -> None:
        if condition is not FALSE:
            self.faults[terms.bit_and(terms.all_of(self.path.conditions), condition)] = None
            self._doomed = condition is TRUE or self._doomed

    # Values

    def _value(self, value: Value) -> list[Lane]:
        if isinstance(value, Vec) and value.element.pointee:
            bits = relocated(value.data.bits, self.captured)
            return lanes.constants(value.element, Data(bits, value.data.origin))
        if isinstance(value, Vec):
            return self._constant(value)
        if value not in self.path.values:
            raise NoProofError(f"{value.name or 'a value'} may be used where it is not defined")
        return self.path.values[value]

    def _constant(self, value: Vec) -> list[Lane]:
        if value not in self._constants:
            if value.element.pointee and any(map(buffer_at, value.data.bits.tolist())):
                raise NoProofError("an instruction has an address built into it")
            self._constants[value] = lanes.constants(value.element, value.data)
        return self._constants[value]

    # The primitives that depend on the path

    def _apply(self, op: Op, node: Node, operands: list[list[Lane]]) -> list[Lane] | None:
        self.deadline.check()
        primitive = node.primitive
        if primitive is access.GATHER:
            return self._gather(node, *operands)
        if primitive is access.SCATTER:
            self._scatter(node, *operands)
        elif primitive is moves.REQUIRE:
            for lane in operands[0]:
                self._fault(
                    terms.bit_or(terms.invert(terms.nonzero(lane.value)), lane.is_undefined)
                )
        elif primitive is access.ALLOCATE:
            return [self._allocate(node.attribute[0], operands[0][0])]
        elif primitive is moves.FREEZE:
            return list(map(self._freeze, operands[0]))
        elif self.any_nan and primitive in lanes.FLOAT_OPERATIONS:
            return lanes.apply(replace(node, attribute="any"), operands)
        elif primitive.pure:
            return lanes.apply(node, operands)
        else:
            raise NoProofError(f"what {op.name} does has no formula")
        return None

    def _locate(self, node: Node, *operands: list[Lane]) -> list[tuple[Term, list[Place]]]:
        """For each lane, whether it is on and where it falls. Bad accesses are noted as faults."""
        bases, offsets, masks = operands
        size, alignment = node.operands[3].element.size, node.attribute
        located = []
        for i, (offset, mask) in enumerate(zip(offsets, masks, strict=True)):
            self.deadline.check()
            base, on = bases[i % len(bases)], mask.value
            self._fault(mask.undefined)
            places = [] if on is FALSE else self.path.memory.locate(base.value, offset.value, size)
            outside = terms.invert(terms.any_of(place.inside for place in places))
            misaligned = _misaligned(lanes.address_of(base.value), alignment)
            for problem in (base.is_undefined, offset.is_undefined, outside, misaligned):
                self._fault(terms.bit_and(on, problem))
            located.append((on, places))
        return located

    def _gather(self, node: Node, *operands: list[Lane]) -> list[Lane]:
        element, gathered = node.type.element, []
        for (on, places), fallback in zip(
            self._locate(node, *operands[:3]), operands[3], strict=True
        ):
            lane = self.path.memory.read(places, element.size)
            if element.size > 1 and element.bits != 8 * element.size and lane.undefined.value != 0:
                raise NoProofError(f"an {element} is loaded from memory that may be undefined")
            narrowed = Lane(*(terms.zext(part, element.bits) for part in lane))
            gathered.append(either(on, narrowed, fallback))
        return gathered

    def _scatter(self, node: Node, *operands: list[Lane]) -> None:
        bits = 8 * node.operands[3].element.size
        for (on, places), lane in zip(self._locate(node, *operands[:3]), operands[3], strict=True):
            if 8 < lane.value.bits < bits and lane.undefined.value != 0:
                raise NoProofError(f"a stored {node.operands[3].element} may be undefined")
            whole = Lane(terms.zext(lane.value, bits), terms.sext(lane.undefined, bits))
            self.path.memory.write(on, places, whole)

    def _allocate(self, element: Element, count: Lane) -> Lane:
        if count.value.value is None:
            self._require_known_size(count.value)
            raise NoProofError("the size of an allocation depends on the data")
        length = terms.as_signed(count.value.value, 64)
        self._fault(TRUE if length < 0 else count.is_undefined)
        if length * element.size > limits.buffer_bytes:
            raise NoProofError("an allocation is past the limit on buffer bytes")
        regions = self.path.memory.regions
        address = (ALLOCATED << self.side) + (len(regions) << WINDOW_BITS)
        region = Region(address, element, max(length, 0))
        regions[window_of(region)] = region
        return Lane.of(const(address, 64))

    def _freeze(self, lane: Lane) -> Lane:
        """q may pick any value. p picks the same for the same lane, which it is free to do."""
        self._frozen[lane] += 1
        choice = self.choices.setdefault((lane, self._frozen[lane]), len(self.choices))
        picked = terms.make("frozen", lane.value.bits, (), choice)
        kept = terms.bit_and(terms.invert(lane.undefined), lane.value)
        return Lane.of(terms.bit_or(kept, terms.bit_and(lane.undefined, picked)))


def _misaligned(address: Term, alignment: int) -> Term:
    if alignment & alignment - 1:
        raise NoProofError(f"an alignment of {alignment} is not a power of two")
    bits = alignment.bit_length() - 1
    return FALSE if address.zeros >= bits else terms.nonzero(terms.extract(address, 0, bits))

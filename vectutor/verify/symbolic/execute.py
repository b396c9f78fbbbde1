"""Symbolic execution: runs a program on formulas, so that one run stands for every input.

Both sides of a branch are taken, and they become one path again where they meet. Sixteen branches
in a row therefore cost sixteen merges, and not 65,536 paths.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from vectutor.core.flags import flag_check
from vectutor.core.memory import buffers_at, relocate
from vectutor.core.op import Op
from vectutor.core.patches import merge_lists, patched, whole
from vectutor.core.recipe import Recipe
from vectutor.core.value import Value, Vec
from vectutor.ir.control_flow import in_order, loops, next_trips
from vectutor.ir.program import Block, Call, Jump, Program
from vectutor.support.limits import limits
from vectutor.support.types import Type
from vectutor.verify.budget import Deadline, NoProofError
from vectutor.verify.signature import Signature

from . import terms
from .effects import Path, PathEffects, ReviseSignatureError
from .formula import FALSE, TRUE, Term, const, ones
from .lanes import SymbolicLane, constants, joined
from .memory import Region, SymbolicMemory

_CALL_DEPTH = 64
_TRIPS = 64  # of a loop that data controls, beyond one for each element of the largest input

SymbolicLanes = list[SymbolicLane]


class SymbolicOutcome(NamedTuple):
    results: list[SymbolicLanes]  # empty if no path returns
    memory: SymbolicMemory
    faults: list[Term]  # if one holds, the run is undefined
    unfinished: Term  # if it holds, a loop goes on for longer than it was followed


def recut(source: SymbolicLanes, type: Type) -> SymbolicLanes:
    """The same bits, in the lanes of another type."""
    if source[0].value.bits == type.element.bits:
        return source
    parts, each = [part for lane in source for part in lane.cut(8)], type.element.size
    return [joined(parts[first : first + each]) for first in range(0, len(parts), each)]


class SymbolicExecutor:
    def __init__(
        self, signature: Signature, any_nan: bool, deadline: Deadline, waived: Collection[str] = ()
    ) -> None:
        """`waived` names flags that are taken never to be broken."""
        self.signature, self.any_nan, self.deadline = signature, any_nan, deadline
        self.waived = waived
        self.regions = [
            Region(slot.address or 0, slot.element, slot.type.lanes, slot, number, slot.storage)
            for number, slot in enumerate(signature.slots)
        ]
        self.most_trips = _TRIPS + max((region.length for region in self.regions), default=0)
        self._choices: dict[tuple[SymbolicLane, int], int] = {}
        self._constants: dict[Vec, SymbolicLanes] = {}

    def run(self, side: int) -> SymbolicOutcome:
        """Run p if `side` is 0, and q if it is 1."""
        program = self.signature.programs[side]
        buffers = {region.window: region for region in self.regions if region.address}
        start = Path((), {}, SymbolicMemory(buffers, self.deadline))
        self.effects = effects = PathEffects(
            self.signature, side, self.any_nan, self.deadline, start, self._choices
        )
        self.captured = {
            owner.address: slot.address or 0
            for slot in self.signature.slots
            if slot.captured and (owner := slot.captured[side]) is not None
        }
        self.unfinished, self.steps = FALSE, 0
        results = self._call(program, list(map(self._input, self.regions, program.inputs)), 0)
        oversized = {
            region.number: size
            for region, size in effects.reach.items()
            if size <= region.size - region.element.size
        }
        if oversized:  # cut to size, so that q cannot read past the end unnoticed
            raise ReviseSignatureError(self.signature.with_sizes(oversized))
        return SymbolicOutcome(results or [], start.memory, list(effects.faults), self.unfinished)

    def _input(self, region: Region, value: Value) -> SymbolicLanes:
        if region.address:
            return [SymbolicLane.of(const(region.address, 64))]
        offsets = (const(offset, 64) for offset in range(0, region.size, region.element.size))
        whole = (region.initial(offset, self.deadline).value for offset in offsets)
        return recut(
            [SymbolicLane.of(terms.zext(lane, region.element.bits)) for lane in whole], value.type
        )

    def _call(
        self, program: Program, inputs: list[SymbolicLanes], depth: int
    ) -> list[SymbolicLanes] | None:
        """Give the results, or None if no path returns."""
        if depth > _CALL_DEPTH:
            raise NoProofError(f"the calls of {program.name} nest more than {_CALL_DEPTH} deep")
        caller, returned = self.effects.path, [Value(type) for type in program.result_types]
        position = {block: i for i, block in enumerate(in_order(program))}
        headers = loops(program)
        start = Path(caller.conditions, {}, caller.memory, {}, caller.chosen_trips)
        start.values.update(zip(program.inputs, inputs, strict=True))
        # The earliest path goes first, so all that can meet at a block are there before it runs.
        waiting: dict[tuple[int, ...], tuple[Block, Path]] = {(0,): (program.blocks[0], start)}
        end: Path | None = None
        older = len(caller.memory.regions)
        while waiting:
            block, here = waiting.pop(min(waiting))
            self.effects.path = here
            if not waiting and end is None:  # every run that is still defined comes this way
                here.conditions = caller.conditions
            if not all(self._step(op, depth) for op in block.ops):
                continue
            if isinstance(block.end, Jump):
                for target, path in self._branch(block.end, headers[block], headers):
                    trips = [(position[header], trip) for header, trip in path.trips.items()]
                    when = (*(part for pair in trips for part in pair), position[target])
                    if when in waiting:
                        path.merge(waiting[when][1])
                    waiting[when] = target, path
                continue
            if len(block.end.operands) != len(returned):
                raise NoProofError(f"{program.name} may end without its results")
            here.values = dict(zip(returned, map(self._value, block.end.operands), strict=True))
            if end is not None:
                here.merge(end)
            end = here
        self.effects.path = caller
        if end is None:
            return None
        caller.memory = end.memory
        if depth:
            end.memory.leave_call(older)
        return [whole(end.values[value]) for value in returned]

    def _branch(
        self, jump: Jump, around: tuple[Block, ...], headers: dict[Block, tuple[Block, ...]]
    ) -> list[tuple[Block, Path]]:
        self._spend()
        here = self.effects.path
        ways = [
            (edge.block, condition, list(map(self._value, edge.operands)))
            for edge, condition in zip(jump.edges, self._conditions(jump), strict=True)
            if condition is not FALSE
        ]
        trips, chosen = here.trips, dict(here.chosen_trips)
        left = {loop for target, *_ in ways for loop in around if loop not in headers[target]}
        if left and len(ways) > 1:
            self.effects.fix_size_inputs(ways[0][1])
            chosen |= {loop: chosen.get(loop, 0) + 1 for loop in left}
        paths = []
        for target, condition, operands in ways:
            path, inside = here, headers[target]
            if len(ways) > 1:
                path = Path((*here.conditions, condition), dict(here.values), here.memory.fork())
            path.values.update(zip(target.inputs, operands, strict=True))
            path.trips = next_trips(trips, target, inside)
            ended = set(around) - set(inside)
            path.chosen_trips = {loop: n for loop, n in chosen.items() if loop not in ended}
            if max(path.chosen_trips.values(), default=0) <= self.most_trips:
                paths.append((target, path))
            else:
                going_on = [terms.invert(terms.any_of(self.effects.faults)), *path.conditions]
                self.unfinished = terms.bit_or(self.unfinished, terms.all_of(going_on))
        return paths

    def _conditions(self, jump: Jump) -> list[Term]:
        """When each edge is taken."""
        if jump.selector is None:
            return [TRUE] + [FALSE] * (len(jump.edges) - 1)
        selector = self._value(jump.selector)[0]
        self.effects.fault(selector.is_undefined)
        bits, tests = selector.value.bits, []
        for i, case in enumerate(jump.cases):
            possible = 0 <= case <= ones(bits) and case not in jump.cases[:i]
            tests.append(terms.equal(selector.value, const(case, bits)) if possible else FALSE)
        return [*tests, terms.invert(terms.any_of(tests))]

    def _step(self, op: Op | Call, depth: int) -> bool:
        """Whether any run gets past this op."""
        self._spend()
        if isinstance(op, Op) and not op.flags and (where := op.recipe.replacement):
            values, (piece, dest) = self.effects.path.values, op.operands
            base = values.get(dest) or self._value(dest)
            values[op.results[0]] = patched(base, self._value(piece), where, merge_lists)
            return True
        effects, operands = self.effects, list(map(self._value, op.operands))
        if isinstance(op, Call):
            results = self._call(op.callee, operands, depth + 1)
        else:
            effects.always_faults = False
            results = self._evaluate(op, op.recipe, operands)
            if flags := tuple(flag for flag in op.flags if flag.name not in self.waived):
                check = flag_check(flags, tuple(each.type for each in (*op.results, *op.operands)))
                results = self._evaluate(op, check, results + operands)
            if effects.always_faults:
                return False
        if results is not None:
            effects.path.values.update(zip(op.results, results, strict=True))
        return results is not None

    def _evaluate(self, op: Op, recipe: Recipe, inputs: list[SymbolicLanes]) -> list[SymbolicLanes]:
        values = recipe.evaluate(inputs, self._constant, partial(self.effects.apply, op))
        return [values[result] for result in recipe.results]

    def _spend(self) -> None:
        self.deadline.check()
        self.steps += 1
        if self.steps > limits.steps:
            raise NoProofError(f"a run may take more than {limits.steps:,} steps")

    def _value(self, value: Value) -> SymbolicLanes:
        if isinstance(value, Vec) and value.element.pointee:
            bits = relocate(value.data.bits, self.captured)
            return constants(value.element, value.data._replace(bits=bits))
        if isinstance(value, Vec):
            return self._constant(value)
        if value not in self.effects.path.values:
            raise NoProofError(f"{value.name or 'a value'} may be used where it is not defined")
        return whole(self.effects.path.values[value])

    def _constant(self, value: Vec) -> SymbolicLanes:
        if value not in self._constants:
            if value.element.pointee and buffers_at(value.data.bits):
                raise NoProofError("an instruction has an address built into it")
            self._constants[value] = constants(value.element, value.data)
        return self._constants[value]

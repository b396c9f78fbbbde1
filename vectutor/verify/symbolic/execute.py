"""Symbolic execution: runs a program on formulas, so that one run stands for every input.

Both sides of a branch are taken, and they become one path again where they meet. Sixteen branches
in a row therefore cost sixteen merges, and not 65,536 paths.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from vectutor.core.op import Op
from vectutor.core.patches import merge_lists, patched, whole
from vectutor.core.value import Value, Vec
from vectutor.ir.control_flow import in_order, loops, next_trips
from vectutor.ir.program import Block, Call, Jump, Program
from vectutor.support.limits import limits
from vectutor.support.types import Type
from vectutor.verify.budget import Budget, NoProofError, Work
from vectutor.verify.precondition import Precondition
from vectutor.verify.rules import Rules
from vectutor.verify.signature import Signature

from . import terms
from .counting import SizeFinder
from .effects import PathEffects
from .formula import FALSE, TRUE, Term, const, ones
from .lanes import Lanes, SymbolicLane, joined
from .liberties import Liberties
from .memory import Region, SymbolicMemory
from .ops import OpRunner
from .path import Path
from .reach import BufferReach

_CALL_DEPTH = 64
_TRIPS = 64  # of a loop that data controls, beyond one for each element of the largest input


@lru_cache(maxsize=32)
def _layout(program: Program) -> tuple[dict[Block, int], dict[Block, tuple[Block, ...]]]:
    """Where each block comes in order, and the loops round it."""
    return {block: i for i, block in enumerate(in_order(program))}, loops(program)


def recut(source: Lanes, type: Type) -> Lanes:
    """The same bits, in the lanes of another type."""
    if source[0].value.bits == type.element.bits:
        return source
    parts, each = [part for lane in source for part in lane.cut(8)], type.element.size
    return [joined(parts[first : first + each]) for first in range(0, len(parts), each)]


class SymbolicRun:
    """One run of p, if `side` is 0, or of q. Call `run`, and then read the attributes."""

    def __init__(
        self,
        signature: Signature,
        side: int,
        rules: Rules,
        work: Work,
        budget: Budget,
        fits: bool = False,
        is_strict: bool = True,
    ) -> None:
        """If it `fits`, buffers that nobody gave grow as it needs.

        Unless it `is_strict`, floats are finite where a flag says so, and no liberty is taken.
        """
        self.signature, self.side, self.budget = signature, side, budget
        poison = {slot.poisons: number for number, slot in enumerate(signature.slots)}
        self.regions = [
            Region(
                slot.address, slot.element, slot.type.lanes, slot, n, slot.storage, poison.get(n)
            )
            for n, slot in enumerate(signature.slots)
        ]
        buffers = {region.window: region for region in self.regions if region.address}
        self._start = Path((), {}, SymbolicMemory(buffers, budget))
        reach, liberties = BufferReach(signature, side, fits, work), Liberties(is_strict)
        sizes = SizeFinder(signature)
        self.effects = PathEffects(side, rules, budget, self._start, reach, sizes, liberties)
        self.ops = OpRunner(signature, self.effects, work)
        self.results: list[Lanes] = []  # empty if no path returns
        self.returns = False
        self.unfinished = FALSE  # if it holds, a loop goes on for longer than it was followed
        self.visits: dict[Block, int] = {}  # the most that each loop's header had in a row
        self.blocks: set[Block] = set()  # those that it came to
        self.steps = 0
        self._operands: dict[Op | Call, Sequence[Value]] = {}

    @property
    def memory(self) -> SymbolicMemory:
        return self._start.memory

    @property
    def faults(self) -> list[Term]:
        """If one holds, the run is undefined."""
        return list(self.effects.faults)

    def run(self) -> SymbolicRun:
        program = self.signature.programs[self.side]
        results = self._enter(program, range(len(program.inputs)))
        self.results, self.returns = results or [], results is not None
        return self

    def unmet(self, precondition: Precondition) -> list[Term]:
        """Run a precondition in place of the program. If one of these holds, it does not."""
        results = self._enter(precondition.program(self.signature.slots), precondition.numbers)
        for lane in (lane for result in results or () for lane in result):
            self.effects.fault(terms.bit_or(terms.invert(lane.value), lane.is_undefined))
        return self.faults

    def _enter(self, program: Program, numbers: Iterable[int]) -> list[Lanes] | None:
        return self._call(program, list(map(self._input, numbers, program.inputs)), 0)

    def _input(self, number: int, value: Value) -> Lanes:
        owner, start = self.signature.pointing_at(number)
        region = self.regions[owner]
        if region.address:
            return [SymbolicLane.of(const(region.address + start, 64))]
        offsets = (const(offset, 64) for offset in range(0, region.size, region.element.size))
        lanes = (region.initial(offset, self.budget) for offset in offsets)
        return recut([lane.resized(region.element.bits) for lane in lanes], value.type)

    def _call(self, program: Program, inputs: list[Lanes], depth: int) -> list[Lanes] | None:
        """Give the results, or None if no path returns."""
        if depth > _CALL_DEPTH:
            raise NoProofError(f"the calls of {program.name} nest more than {_CALL_DEPTH} deep")
        caller, returned = self.effects.path, [Value(type) for type in program.result_types]
        position, headers = _layout(program)
        start = Path(caller.conditions, {}, caller.memory, {}, caller.chosen_trips)
        start.values.update(zip(map(id, program.inputs), inputs, strict=True))
        # The earliest path goes first, so all that can meet at a block are there before it runs.
        waiting: dict[tuple[int, ...], tuple[Block, Path]] = {(0,): (program.blocks[0], start)}
        end: Path | None = None
        older = len(caller.memory.regions)
        while waiting:
            block, here = waiting.pop(min(waiting))
            self.effects.path = here
            self.blocks.add(block)
            if not waiting and end is None:  # every run that is still defined comes this way
                here.conditions = caller.conditions
            if not all(self._step(op, depth) for op in block.ops):
                continue
            if isinstance(block.end, Jump):
                for target, path in self._branch(block.end, headers[block], headers):
                    trips = [(position[header], trip) for header, trip in path.trips.items()]
                    when = (*(part for pair in trips for part in pair), position[target])
                    if when in waiting:
                        self.budget.spend(len(path.values) + 8 * len(path.conditions) + 50)
                        path.merge(waiting[when][1])
                    waiting[when] = target, path
                continue
            if len(block.end.operands) != len(returned):
                raise NoProofError(f"{program.name} may end without its results")
            here.values = dict(
                zip(map(id, returned), map(self._value, block.end.operands), strict=True)
            )
            if end is not None:
                here.merge(end)
            end = here
        self.effects.path = caller
        if end is None:
            return None
        caller.memory = end.memory
        if depth:
            end.memory.leave_call(older)
        return [whole(end.values[id(value)]) for value in returned]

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
            self.effects.sizes.note_exit(around[-1], ways[0][1], self.effects.reach.has_arrays)
            chosen |= {loop: chosen.get(loop, 0) + 1 for loop in left}
        elif jump.selector is not None and len(ways) == 1:
            exits = (
                loop for edge in jump.edges for loop in around if loop not in headers[edge.block]
            )
            self.effects.sizes.counted.update(exits)
        paths = []
        for target, condition, operands in ways:
            path, inside = here, headers[target]
            if len(ways) > 1:
                path = Path((*here.conditions, condition), dict(here.values), here.memory.fork())
            path.values.update(zip(map(id, target.inputs), operands, strict=True))
            path.trips = next_trips(trips, target, inside)
            ended = set(around) - set(inside)
            path.chosen_trips = {loop: n for loop, n in chosen.items() if loop not in ended}
            if target in path.trips:
                self.visits[target] = max(self.visits.get(target, 0), path.trips[target] + 1)
            if max(path.chosen_trips.values(), default=0) <= self._most_trips(path):
                paths.append((target, path))
            else:
                going_on = [terms.invert(terms.any_of(self.effects.faults)), *path.conditions]
                self.unfinished = terms.bit_or(self.unfinished, terms.all_of(going_on))
        return paths

    def _most_trips(self, path: Path) -> int:
        lengths = [region.length for region in self.regions] if path.chosen_trips else []
        return _TRIPS + max(lengths, default=0)

    def _conditions(self, jump: Jump) -> list[Term]:
        """When each edge is taken."""
        if jump.selector is None:
            return [TRUE] + [FALSE] * (len(jump.edges) - 1)
        selector = self._value(jump.selector)[0]
        self.effects.fault(selector.is_undefined)
        self.ops.undef.note_control([selector])
        bits, tests = selector.value.bits, []
        for i, case in enumerate(jump.cases):
            possible = 0 <= case <= ones(bits) and case not in jump.cases[:i]
            tests.append(terms.equal(selector.value, const(case, bits)) if possible else FALSE)
        return [*tests, terms.invert(terms.any_of(tests))]

    def _step(self, op: Op | Call, depth: int) -> bool:
        """Whether any run gets past this op."""
        self._spend()
        effects, values = self.effects, self.effects.path.values
        given = self._operands.get(op) or self._operands.setdefault(op, op.operands)
        if isinstance(op, Call):
            results = self._call(op.callee, list(map(self._value, given)), depth + 1)
        elif not op.flags and (where := op.recipe.replacement):
            piece, dest = given
            base = values.get(id(dest)) or self._value(dest)
            values[id(op.results[0])] = patched(base, self._value(piece), where, merge_lists)
            return True
        else:
            effects.always_faults = False
            results = self.ops.run(op, list(map(self._value, given)))
            if effects.always_faults:
                return False
        if results is not None:
            values.update(zip(map(id, op.results), results, strict=True))
        return results is not None

    def _spend(self) -> None:
        self.budget.spend(15)
        self.steps += 1
        if self.steps > limits.steps:
            raise NoProofError(f"a run may take more than {limits.steps:,} steps")

    def _value(self, value: Value) -> Lanes:
        if (lanes := self.effects.path.values.get(id(value))) is not None:
            return whole(lanes)
        if isinstance(value, Vec):
            return self.ops.constant(value)
        raise NoProofError(f"{value.name or 'a value'} may be used where it is not defined")

"""When a run stops recording, and how it takes the record up again.

A loop or a recursion that has recorded its share of steps goes on with plain numbers. The record
resumes where it ends, at a fault, or at vector code that no step has shown yet.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import takewhile

from vectutor.core.memory import Buffer
from vectutor.core.op import Op
from vectutor.core.printing import Printed
from vectutor.core.trace import Step
from vectutor.core.value import Value, Vec
from vectutor.support.site import Site

from .allowance import Allowance
from .flow_facts import FlowFacts
from .frames import Frame
from .plain.lanes import Lanes, from_data, to_data
from .plain.runner import PlainFrame, PlainRunner, StuckError
from .program import Block, Jump, Program
from .unrecorded import Unrecorded

Changed = list[tuple[Frame, Value, Lanes]]


class FastForward:
    def __init__(
        self,
        stack: list[Frame],
        steps: list[Step],
        facts: Callable[[Program], FlowFacts],
        constant: Callable[[Vec], Vec],
        allowance: Allowance,
        loop_steps: int,
    ) -> None:
        self._stack, self._steps, self._allowance, self._loop_steps = (
            stack,
            steps,
            allowance,
            loop_steps,
        )
        self._seen: set[Block] = set()
        self._recorded: Counter[Block | Program] = Counter()  # steps, in each loop and function
        self._long: set[Block | Program] = set()
        self._read: set[Buffer] = set()  # by a step, since its last checkpoint
        self._primes: Counter[Buffer] = Counter()
        self._last_added: Step | None = None
        self._runner = cache(lambda: PlainRunner(facts, constant, self._is_news, allowance))

    def on_entering(self, site: Site | None) -> None:
        """For each block that the record comes to. It may leave the stack somewhere else."""
        frame = self._stack[-1]
        self._seen.add(frame.block)
        parts: list[Block | Program] = [*frame.headers, *frame.programs]
        for part in parts:
            self._recorded[part] += len(frame.block.ops) + 1
        if frame.trips.get(frame.block) and self._has_had_its_share(frame.block):
            if not frame.facts.is_endless(frame.block):  # recorded, it meets the limit sooner
                self._go(len(self._stack) - 1, frame.block, site)
        elif self._is_recursion(frame) and self._has_had_its_share(frame.facts.program):
            self._go(len(self._stack) - 2, None, site)
        self._seen.add(self._stack[-1].block)

    def _is_recursion(self, frame: Frame) -> bool:
        program = frame.facts.program
        is_start = frame.block is program.blocks[0] and len(self._stack) > 1
        return is_start and program in self._stack[-2].programs

    def _has_had_its_share(self, part: Block | Program) -> bool:
        """Each long one leaves less for the next, so a program may have any number of them."""
        if self._recorded[part] * (1 + len(self._long)) >= self._loop_steps:
            self._long.add(part)
        return part in self._long

    def _is_news(self, block: Block) -> bool:
        ops = (op for op in block.ops if isinstance(op, Op) and not op.quiet)
        return block not in self._seen and any(
            value.shape for op in ops for value in (*op.operands, *op.results)
        )

    def _go(self, base: int, header: Block | None, site: Site | None) -> None:
        """With the frames from `base` up, to the end of the loop, or else of the call."""
        runner, frames = self._runner(), self._stack[base:]
        plain = [self._plain(frame) for frame in frames]
        start, before = _Start(frames, header, self._steps), dict(plain[0].registers)
        runner.frames_below, stuck = base, None
        try:
            runner.run(plain, header)
        except StuckError as error:
            stuck = error
        finally:  # a limit too leaves the output so far, and buffers with true logs
            trips = self._trips_made(plain[0], start)
            changed = self._resume(base, plain, before, header, stuck)
            self._add_steps(start, trips, changed, site)

    def _plain(self, frame: Frame) -> PlainFrame:
        live = frame.facts.live(frame.block, frame.position) & frame.values.keys()
        registers = {id(v): from_data(v.element, frame.values[v].data) for v in live}
        trips = {id(header): trip for header, trip in frame.trips.items()}
        point = self._runner().point(frame.facts, frame.block, frame.position)
        return PlainFrame(point, registers | trips, frame.call, frame.on_stack)

    def _trips_made(self, frame: PlainFrame, start: _Start) -> range:
        """The test that ends a loop is no trip, unless it comes last in one."""
        if start.header is None:
            return range(0)
        exit = self._runner().last_exit
        has_left = start.header not in frame.point.facts.loops[frame.point.block]
        ends_a_trip = has_left and exit is not None and start.header in exit.source.successors
        return range(start.trip, frame.registers[id(start.header)] + ends_a_trip)

    def _resume(
        self,
        base: int,
        plain: Sequence[PlainFrame],
        before: dict[int, Lanes],
        header: Block | None,
        stuck: StuckError | None,
    ) -> Changed:
        """Bring the recorded frames to where the plain ones are, and list the values they lack."""
        changed: Changed = []
        del self._stack[base + 1 :]
        for each, callee in zip(plain, [*plain[1:], None], strict=True):
            point, registers = each.point, each.registers
            if each is not plain[0]:
                self._stack.append(Frame(point.facts, each.call, self._stack[-1]))
            frame = self._stack[-1]
            if stuck and each is plain[-1]:
                block, position, wanted = _place_of(stuck)
            else:
                block, position = point.block, point.position
                awaited = callee.call.results if callee and callee.call else ()
                live = {id(v): v for v in point.facts.live(block, position).difference(awaited)}
                wanted = {live[key]: lanes for key, lanes in registers.items() if key in live}
            frame.on_stack = each.on_stack
            frame.go_to(block, position, {h: registers[id(h)] for h in point.facts.loops[block]})
            carried = set(header.inputs) if header else ()
            for value, lanes in wanted.items():
                is_as_before = id(value) in before and registers[id(value)] is before[id(value)]
                if not is_as_before or value in carried:
                    changed.append((frame, value, lanes))
        return changed

    def _add_steps(self, start: _Start, trips: range, changed: Changed, site: Site | None) -> None:
        """One for the counters and addresses, and then one for the data."""
        runner, parents = self._runner(), start.parents
        for is_data in (False, True):
            own = [each for each in changed if _is_data(each[1]) == is_data]
            results = [(value, to_data(value.element, lanes)) for _, value, lanes in own]
            step = Unrecorded.giving(start.title(len(trips), bool(own)), results, parents)
            step.header, step.trips, step.site, step.stage = start.header, trips, site, start.stage
            step.loops, step.iteration = start.loops, start.iteration
            step.quiet = not (is_data and start.is_shown and (trips or not start.header))
            for (frame, value, _), result in zip(own, step.results, strict=True):
                frame.values[value] = result
            self._steps.append(step)
            parents = [step]
        step.printed, runner.printed = Printed.joined(runner.printed), []
        if runner.first_note:
            (op, note), runner.first_note = runner.first_note, None
            step.note = f"{op.name}{f' at line {op.site.line}' if op.site else ''}: {note}"
        step.allocated, stored_to = runner.memory.finish()
        self._log(stored_to, step)
        self._allowance.keep(sum(owner.size for owner in (*step.allocated, *stored_to)))

    def _log(self, stored_to: Iterable[Buffer], step: Step) -> None:
        """The new contents have a prime on their name, if a picture may show the old ones."""
        since = takewhile(lambda each: each is not self._last_added, reversed(self._steps))
        self._read |= {x.buffer for each in since for x in each.accesses if not x.writes}
        self._last_added = step
        for owner in stored_to:
            self._primes[owner] += owner in self._read
            self._read.discard(owner)
            owner.checkpoint(f"{owner.name or 'buffer'}{'′' * self._primes[owner]}")
            owner.last_store = step


class _Start:
    """How things stood when the record stopped."""

    def __init__(self, frames: Sequence[Frame], header: Block | None, steps: list[Step]) -> None:
        frame, self.header, self.callee = frames[0], header, frames[-1].facts.program.name
        self.trip = frame.trips[header] if header else 0
        depth = len(frame.headers) - bool(header)
        self.loops, self.iteration = frame.headers[:depth], frame.iteration[:depth]
        self.parents, self.stage = steps[-1:], steps[-1].stage if steps else ""
        inside = takewhile(lambda step: not header or header in step.loops, reversed(steps))
        self.is_shown = any(not step.quiet for step in inside)

    def title(self, trips: int, has_results: bool) -> str:
        what = (
            f"{trips:,} more trip{'s' * (trips != 1)}"
            if self.header
            else f"a call of {self.callee}"
        )
        return f"the outcome of {what}" if has_results else what


def _is_data(value: Value) -> bool:
    return bool(value.shape) or value.element.is_float


def _place_of(stuck: StuckError) -> tuple[Block, int, dict[Value, Lanes]]:
    """Where the op is, and the operands that are no constants."""
    op, ops = stuck.op, stuck.block.ops
    position = len(ops) if isinstance(op, Jump) else ops.index(op)
    operands = [op.selector] if isinstance(op, Jump) else op.operands
    given = zip(operands, stuck.operands, strict=True)
    return (
        stuck.block,
        position,
        {v: x for v, x in given if v is not None and not isinstance(v, Vec)},
    )

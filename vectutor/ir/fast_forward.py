"""When a run stops recording, and how it takes the record up again.

A loop or a recursion that has recorded its share of steps goes on with plain numbers. The record
resumes where it ends, at a fault, or at vector code that no step has shown yet.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from vectutor.core.op import Op
from vectutor.core.trace import Step
from vectutor.core.value import Value, Vec
from vectutor.support.site import Site

from .allowance import Allowance
from .flow_facts import FlowFacts
from .frames import Frame
from .gaps import Changed, Gaps
from .plain.lanes import Lanes, from_data
from .plain.runner import PlainFrame, PlainRunner, StuckError
from .program import Block, Jump, Program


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
        self._stack, self._loop_steps, self._gaps = stack, loop_steps, Gaps(steps, allowance)
        self._seen: set[Block] = set()
        self._recorded: Counter[Block | Program] = Counter()  # steps, in each loop and function
        self._long: set[Block | Program] = set()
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
        return block not in self._seen and any(op.has_vectors for op in ops)

    def _go(self, base: int, header: Block | None, site: Site | None) -> None:
        """With the frames from `base` up, to the end of the loop, or else of the call."""
        runner, frames = self._runner(), self._stack[base:]
        plain = [self._plain(frame) for frame in frames]
        gap, before = self._gaps.open(frames, header, site), dict(plain[0].registers)
        runner.frames_below, stuck = base, None
        try:
            runner.run(plain, header)
        except StuckError as error:
            stuck = error
        finally:  # a limit too leaves the output so far, and buffers with true logs
            changed = self._resume(base, plain, before, header, stuck)
            if header:
                gap.trips = range(gap.trips.start, self._trips_made(plain[0], header))
                gap.is_cut_short = header in self._stack[base].trips
            self._gaps.close(gap, changed, runner.finish())

    def _plain(self, frame: Frame) -> PlainFrame:
        live = frame.facts.live(frame.block, frame.position) & frame.values.keys()
        registers = {id(v): from_data(v.element, frame.values[v].data) for v in live}
        trips = {id(header): trip for header, trip in frame.trips.items()}
        point = self._runner().point(frame.facts, frame.block, frame.position)
        return PlainFrame(point, registers | trips, frame.call, frame.on_stack)

    def _trips_made(self, frame: PlainFrame, header: Block) -> int:
        """The test that ends a loop is no trip, unless it does more."""
        facts, exit, trip = frame.point.facts, self._runner().last_exit, frame.registers[id(header)]
        if exit is None or header in facts.loops[frame.point.block]:
            return int(trip)
        body = facts.body(header)
        ops = [op for block in body[: body.index(exit.source) + 1] for op in block.ops]
        did_work = any(isinstance(op, Op) and _works_on_data(op) for op in ops)
        return int(trip + (did_work or header in exit.source.successors))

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
        kept = {key for key, lanes in before.items() if plain[0].registers[key] is lanes}
        kept.difference_update(map(id, header.inputs if header else ()))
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
            changed += [(frame, v, lanes) for v, lanes in wanted.items() if id(v) not in kept]
            kept = set()  # a deeper frame may be of the same function
        return changed


def _works_on_data(op: Op) -> bool:
    return op.instruction.kind in ("load", "store") or op.has_vectors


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

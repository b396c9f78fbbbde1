"""Goes from stretch to stretch, and makes the calls between them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, NoReturn

from vectutor.core.memory import Buffer
from vectutor.core.op import Op
from vectutor.core.primitive import Effects
from vectutor.core.printing import Printed
from vectutor.core.value import Vec
from vectutor.ir.allowance import Allowance
from vectutor.ir.flow_facts import FlowFacts
from vectutor.ir.frames import end_call
from vectutor.ir.program import Block, Call, Jump, Program
from vectutor.support.errors import VectutorError

from .lanes import Lanes, from_data, to_data
from .meanings import helpers
from .memory import PlainMemory
from .python_source import Namespace
from .stretches import LONGEST_WORK, Exit, Point, Registers, RunHooks, StretchWriter

# Work is counted in lines of plain code.
_STRETCH_WORK, _CALL_WORK, _RECIPE_WORK = 15, 50, 1000


@dataclass(slots=True)
class PlainFrame:
    point: Point
    registers: Registers
    call: Call | None
    on_stack: list[Buffer] = field(default_factory=list)


class PlainEffects(NamedTuple):
    """What was done besides giving values."""

    allocated: list[Buffer]
    written: list[Buffer]  # each now needs a checkpoint
    printed: Printed
    note: str  # the first that any op had, such as why it gave poison


class StuckError(Exception):
    """An op or a jump fails. It has changed nothing, so it can be tried again as a step."""

    def __init__(self, block: Block, op: Op | Jump, operands: Sequence[Lanes]) -> None:
        self.block, self.op, self.operands = block, op, operands


class PlainRunner:
    """One serves a whole run, so each stretch is written once."""

    def __init__(
        self,
        facts: Callable[[Program], FlowFacts],
        constant: Callable[[Vec], Vec],
        is_news: Callable[[Block], bool],
        allowance: Allowance,
    ) -> None:
        self._facts, self._is_news, self._allowance = facts, is_news, allowance
        self.point, self._memory = cache(Point), PlainMemory()
        self._printed: list[Printed] = []
        self._note = ""
        self.last_exit: Exit | None = None
        self._stack: list[PlainFrame] = []
        self._work = self.frames_below = 0
        self._hooks = RunHooks(
            Namespace(helpers() | self._memory.methods()),
            self.point,
            lambda value: from_data(value.element, constant(value).data),
            is_news,
            self._by_recipe,
            _stuck,
        )

    def run(self, stack: list[PlainFrame], header: Block | None) -> None:
        """Until the first frame is on top and outside the loop, or until a block that is news."""
        self._stack, frame, loops = stack, stack[-1], stack[0].point.facts.loops
        while len(stack) > 1 or header in loops[frame.point.block]:
            point = frame.point
            if point.code is None:
                if self._is_news(point.block):
                    break
                point.code = StretchWriter(point, self._hooks).code()
            exit, work, operands = point.code(frame.registers)
            self._work += work + _STRETCH_WORK
            if exit.target is None:
                frame = self._return(operands)
            else:
                frame.point, self.last_exit = exit.target, exit
                if exit.call:
                    frame = self._call(exit.call, operands)
            if self._work > LONGEST_WORK:
                self._pay()
        self._pay()

    def finish(self) -> PlainEffects:
        """All since it last finished."""
        effects = PlainEffects(*self._memory.finish(), Printed.joined(self._printed), self._note)
        self._printed, self._note = [], ""
        return effects

    def _pay(self) -> None:
        work, self._work = self._work, 0
        self._allowance.spend_unrecorded(work, self._memory.allocated_bytes)

    def _call(self, call: Call, operands: Sequence[Lanes]) -> PlainFrame:
        self._allowance.check_depth(self.frames_below + len(self._stack), call)
        self._work += _CALL_WORK
        facts = self._facts(call.callee)
        entry = call.callee.blocks[0]
        registers: Registers = dict(zip(map(id, entry.inputs), operands, strict=True))
        registers[id(entry)] = 0  # in case it heads a loop
        self._stack.append(PlainFrame(self.point(facts, entry, 0), registers, call))
        return self._stack[-1]

    def _return(self, results: Sequence[Lanes]) -> PlainFrame:
        done = self._stack.pop()
        assert done.call
        if done.on_stack:
            end_call(done.call, done.on_stack)
            self._memory.close_all()
        self._stack[-1].registers.update(zip(map(id, done.call.results), results, strict=True))
        return self._stack[-1]

    def _by_recipe(self, block: Block, op: Op, *operands: Lanes) -> list[Lanes]:
        recipe, effects = op.recipe, Effects(op.name, site=op.site)
        given = [to_data(v.element, x) for v, x in zip(recipe.inputs, operands, strict=True)]
        try:
            results = op.run_on(given, recipe, effects)
        except VectutorError:
            raise StuckError(block, op, operands) from None
        self._work += int(_RECIPE_WORK * (1 + 3 * recipe.cost_in_steps))
        if not recipe.is_pure:
            self._take_effects(effects)
        if effects.note and not self._note:
            where = f" at line {op.site.line}" if op.site else ""
            self._note = f"{op.name}{where}: {effects.note}"
        return [from_data(v.element, x) for v, x in zip(recipe.results, results, strict=True)]

    def _take_effects(self, effects: Effects) -> None:
        self._memory.close_all()
        for access in effects.accesses:
            if access.writes:
                self._memory.note_write(access.buffer, access.version)
        for made in effects.allocated:
            self._memory.note_allocation(made)
            if made.storage == "stack":
                self._stack[-1].on_stack.append(made)
        if effects.printed:
            self._printed.append(effects.printed)
            self._allowance.keep_text(len(effects.printed))


def _stuck(block: Block, jump: Jump, selector: Lanes) -> NoReturn:
    raise StuckError(block, jump, [selector])

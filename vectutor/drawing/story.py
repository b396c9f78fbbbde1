"""A trace as the pictures tell it: numbered steps, their groups, and what is live at each."""

from __future__ import annotations

import bisect
import numbers
import re
from dataclasses import replace
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Any

from vectutor.core.errors import VectutorError
from vectutor.core.memory import Buffer
from vectutor.core.program import Program
from vectutor.core.trace import Step, Trace, history
from vectutor.core.value import Value, Vec

from .failure import attempt
from .flow import Flow

LOOK_AHEAD = 200  # steps; a fixed window keeps the cost of a picture apart from the trace's length


class Story:
    """Steps are numbered from 1. If there is an `error`, its step is the last."""

    def __init__(self, trace: Trace, error: VectutorError | None = None) -> None:
        self.trace, self.error = trace, error
        self.failed = error.step if error else None
        self.steps = [*trace.shown, self.failed] if self.failed else trace.shown
        self.flow = lru_cache(maxsize=256)(self._flow)

    @staticmethod
    def of(*things: Any) -> Story:
        """From values and buffers, or one Trace, Program or error."""
        match things:
            case [Trace() as trace]:
                return Story(trace)
            case [Program() as program]:
                return Story(program.run())
            case [VectutorError(trace=Trace() as trace) as error]:
                return Story(trace, error)
            case [VectutorError(step=Step() as step) as error]:
                return Story(replace(history(*step.operands), results=(), buffers=()), error)
        return Story(history(*flattened(things)))

    def _flow(self, step: Step) -> Flow:
        if step is self.failed:
            return Flow(step, *attempt(step), failed=True)
        return Flow(step, step.replay(), step.accesses)

    def number(self, step: Any) -> int:
        """Check the number of a step. 0 is before the first, and -1 is the last."""
        count = len(self.steps)
        if not isinstance(step, numbers.Integral) or not -count <= int(step) <= count:
            known = f"The steps here are 1 to {count}" if count else "No instruction made this"
            raise VectutorError(f"There is no step {step!r}. {known}.")
        return int(step) % (count + 1)

    def name_of(self, thing: Value | Buffer) -> str:
        if not isinstance(thing, Vec | Buffer):
            return thing.name or "result"
        # Results that went through one loop variable all have its name.
        names = (
            [each.name for each in thing.step.results]
            if isinstance(thing, Vec) and thing.step
            else []
        )
        if isinstance(thing, Vec) and thing.name and names.count(thing.name) > 1:
            return f"{thing.name}[{_age(thing)[1]}]"
        return self.trace.name_of(thing)

    @cached_property
    def inputs(self) -> list[Vec | Buffer]:
        """What the story starts from, as far as its first steps show."""
        found = dict.fromkeys(self.trace.inputs.values())
        for step in self.steps[:LOOK_AHEAD]:
            accesses = self.flow(step).accesses if step is self.failed else step.accesses
            found |= {access.buffer: None for access in accesses if not access.writes}
            found |= {each: None for each in step.operands if each.step is None and each.name}
            found |= {access.buffer: None for access in accesses}
        found |= {each: None for each in self.outcome if not getattr(each, "step", None)}
        return [each for each in found if isinstance(each, Buffer) or not each.element.pointee]

    @property
    def outcome(self) -> list[Vec | Buffer]:
        return [*self.trace.results, *self.trace.buffers]

    def live(self, number: int) -> list[Vec]:
        """The registers that are still needed after a step, with those of one family together."""
        step, steps = self.steps[number - 1], self.trace.steps
        if step is self.failed:
            return []
        after = bisect.bisect_right(steps, step.serial, key=attrgetter("serial"))
        needed = [each for later in steps[after : after + LOOK_AHEAD] for each in later.operands]
        live = [
            value
            for value in dict.fromkeys([*needed, *self.trace.results[:LOOK_AHEAD], *step.results])
            if _is_register(value) and _age(value)[0] <= step.serial
        ]
        live.sort(key=_age)
        families: dict[str, int] = {}

        def order(value: Vec) -> tuple[int, list[int]]:
            name = self.name_of(value)
            family = families.setdefault(re.sub(r"\d+", "", name), len(families))
            return family, [int(digits) for digits in re.findall(r"\d{1,9}", name)]

        return sorted(live, key=order)

    def groups(self, most: int = 100) -> list[tuple[str, int]]:
        """The name and first step of each stage and iteration; evenly thinned to about `most`."""
        keys = [*map(attrgetter("stage", "iteration"), self.steps)]
        starts = [i for i, key in enumerate(keys) if not i or key != keys[i - 1]]
        return [
            (group_name(self.steps[i]) or ("then" if i else "start"), i + 1)
            for i in starts[:: len(starts) // most + 1]
        ]


def group_name(step: Step) -> str:
    iteration = f"iteration {'.'.join(map(str, step.iteration))}" if step.iteration else ""
    return ", ".join(filter(None, [step.stage, iteration]))


def flattened(things: Any) -> list[Vec | Buffer]:
    """Values and buffers, out of any tuples and lists."""
    if isinstance(things, Vec | Buffer):
        return [things]
    if isinstance(things, tuple | list) and things:
        return [each for thing in things for each in flattened(thing)]
    if isinstance(things, VectutorError):
        raise VectutorError(f"This error came before any step ran, so it has no picture: {things}")
    if isinstance(things, Value):
        things.numpy()  # which says why a traced function has no lanes to draw
    advice = " For a function, use vt.program(function, *examples)." if callable(things) else ""
    got = "nothing" if things is None or isinstance(things, tuple | list) else type(things).__name__
    raise VectutorError(
        f"A picture is of values and buffers, or of one Program or Trace; got {got}.{advice}"
        + (" A store returns None: draw its buffer." if things is None else "")
    )


def _age(value: Vec) -> tuple[int, int]:
    """The step that made a value, and which of its results it is."""
    if value.step is None:
        return -1, 0
    return value.step.serial, [each is value for each in value.step.results].index(True)


def _is_register(value: Vec) -> bool:
    """Not a literal, and not scalar bookkeeping."""
    if value.step is None:
        return bool(value.name and (value.shape or not value.element.pointee))
    return bool(
        value.shape or (value.step.operands and not value.step.quiet and not value.element.pointee)
    )

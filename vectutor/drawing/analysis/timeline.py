"""A trace as the pictures show it: numbered steps, their groups, and what is live at each."""

from __future__ import annotations

import bisect
import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from numbers import Integral
from operator import attrgetter
from typing import Any, TypeVar, cast

from vectutor.core.memory import Buffer
from vectutor.core.trace import Step, Trace, history
from vectutor.core.value import Value, Vec
from vectutor.ir.program import Program
from vectutor.support.errors import LimitError, VectutorError

from .lane_links import LaneLinks
from .lineage import Lineage
from .long_loops import middle_trips
from .set_up import SetUp
from .step_values import attempt, replay

LOOK_AHEAD = 200  # steps; a fixed window keeps the cost of a picture apart from the trace's length
_LONG_PREAMBLE = 20  # steps
T = TypeVar("T")


class Timeline:
    """Steps are numbered from 1. If one `failed`, it is the last."""

    def __init__(self, trace: Trace) -> None:
        self.trace, self.error, self.failed = trace, trace.error, trace.failed
        self.steps = [*trace.shown, self.failed] if self.failed else trace.shown
        self.lane_links = lru_cache(maxsize=256)(self._lane_links)
        self._derived: dict[object, object] = {}

    @staticmethod
    def of(*things: Any) -> Timeline:
        """From values and buffers, or one Trace, Program or error."""
        match things:
            case [Trace() as trace] | [VectutorError(trace=Trace() as trace)]:
                return Timeline(trace)
            case [Program() as program]:
                return Timeline(program.run())
        return Timeline(history(*flattened(things)))

    def derived(self, kind: Callable[[Timeline], T]) -> T:
        """The one `kind(self)`, which is kept as long as this is."""
        if kind not in self._derived:
            self._derived[kind] = kind(self)
        return cast(T, self._derived[kind])

    def _lane_links(self, step: Step) -> LaneLinks:
        if step is self.failed:
            return LaneLinks(step, *attempt(step), failed=True)
        return LaneLinks(step, replay(step), step.accesses)

    @property
    def numbers(self) -> range:
        """Those of the steps; or, if there are none, 0 for the picture of the values."""
        return range(min(len(self.steps), 1), len(self.steps) + 1)

    @cached_property
    def set_up(self) -> SetUp:
        return SetUp(self.trace)

    @cached_property
    def _folded(self) -> set[Step]:
        return self.set_up.folded | middle_trips(self.steps).difference(self.steps[-1:])

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.trace.steps)

    def stops(self, fold: bool) -> Sequence[int]:
        """The numbers that a stepper goes through. The last is always among them."""
        if not (fold and (folded := self._folded)):
            return self.numbers
        return [number for number, step in enumerate(self.steps, 1) if step not in folded]

    def opening(self, fold: bool, earliest: int) -> int:
        """Where a stepper opens: at a fault, or past the preamble of pasted code."""
        stops = self.stops(fold)
        if self.error and not (self.trace.source and isinstance(self.error, LimitError)):
            return stops[-1]
        in_vectors = (i for i, n in enumerate(stops) if n and self.steps[n - 1].has_vectors)
        first = next(in_vectors, 0) if self.trace.source else 0
        is_preamble = self.trace.name == "main" or first > _LONG_PREAMBLE
        return stops[max(first if is_preamble else 0, bisect.bisect_left(stops, earliest))]

    def number(self, step: Any) -> int:
        """Check the number of a step. 0 is before the first, and -1 is the last."""
        count = len(self.steps)
        if not isinstance(step, Integral) or not -count <= int(step) <= count:
            known = f"The steps here are 1 to {count}" if count else "No instruction made this"
            raise VectutorError(f"There is no step {step!r}. {known}.")
        return int(step) % (count + 1)

    def name_of(self, thing: Value | Buffer) -> str:
        """The user's name for a value, or one made from the number of its step."""
        if isinstance(thing, Buffer):
            return thing.name or "buffer"
        if not isinstance(thing, Vec):
            return thing.name or "result"
        if thing.step is None:
            return thing.name or "const"
        if not thing.name and thing.step not in self._numbers and _is_cast(thing.step):
            return self.name_of(thing.step.operands[0])  # since the step has no number
        names = [each.name for each in thing.step.results]
        number = self._numbers.get(thing.step)
        name = thing.name or (f"v{number}" if number else "_")
        # Results that went through one loop variable all have its name.
        is_shared = names.count(thing.name) > 1 if thing.name else len(names) > 1
        return f"{name}[{thing.position}]" if is_shared else name

    @cached_property
    def _numbers(self) -> dict[Step, int]:
        return {step: number for number, step in enumerate(self.trace.shown, 1)}

    @cached_property
    def inputs(self) -> list[Vec | Buffer]:
        """The values and buffers that it starts from, as far as its first steps show."""
        found = dict.fromkeys(self.trace.inputs.values())
        for step in self.steps[:LOOK_AHEAD]:
            accesses = self.lane_links(step).accesses if step is self.failed else step.accesses
            found |= {access.buffer: None for access in accesses if not access.writes}
            found |= {each: None for each in step.operands if each.step is None and each.name}
            found |= {access.buffer: None for access in accesses}
        found |= {each: None for each in self.outcome if not getattr(each, "step", None)}
        return [each for each in found if isinstance(each, Buffer) or not each.element.pointee]

    @property
    def outcome(self) -> list[Vec | Buffer]:
        return [*self.trace.results, *self.trace.buffers]

    def live(self, number: int, fold: bool = False) -> list[Vec]:
        """The registers that are still needed after a step, with those of one family together.

        To `fold` leaves out the constants, other than what the step itself gives.
        """
        step, steps = self.steps[number - 1], self.trace.steps
        if step is self.failed:
            return []
        after = bisect.bisect_right(steps, step.serial, key=attrgetter("serial"))
        needed = [each for later in steps[after : after + LOOK_AHEAD] for each in later.operands]
        # By id, since a value's own hash is slow.
        known = {id(v): v for v in (*needed, *self.trace.results[:LOOK_AHEAD], *step.results)}
        made = [v for v in known.values() if v.step is None or v.step.serial <= step.serial]
        live = list(filter(_is_register, made))
        live = [v for v in live if v.step is step or not (fold and self.set_up.is_constant(v))]
        live.sort(key=_age)
        families: dict[str, int] = {}

        def order(value: Vec) -> tuple[int, list[int]]:
            name = self.name_of(value)
            family = families.setdefault(re.sub(r"\d+", "", name), len(families))
            return family, [int(digits) for digits in re.findall(r"\d{1,9}", name)]

        return sorted(live, key=order)

    def groups(self, fold: bool = False, most: int = 100) -> list[tuple[str, int]]:
        """The name and first step of each stage and iteration, thinned to about `most`.

        Every stage stays, and so does each return to one, unless there are too many of those.
        """
        numbers = self.stops(fold) if self.steps else ()
        steps = [self.steps[number - 1] for number in numbers]
        keys = [*map(attrgetter("stage", "iteration"), steps)]
        starts = [i for i, key in enumerate(keys) if not i or key != keys[i - 1]]
        entered = [i for i in starts if not i or keys[i][0] != keys[i - 1][0]]
        if len(entered) > most:
            entered = list({keys[i][0]: i for i in reversed(entered)}.values())
        return [
            (group_name(steps[i]) or ("then" if i else "start"), numbers[i])
            for i in sorted({*entered, *starts[:: len(starts) // most + 1]})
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
    return value.step.serial if value.step else -1, value.position


def _is_cast(step: Step) -> bool:
    return step.instruction.kind == "cast" and len(step.operands) == 1


def _is_register(value: Vec) -> bool:
    """Not a literal, and not scalar bookkeeping."""
    if value.step is None:
        return bool(value.name and (value.shape or not value.element.pointee))
    return bool(
        value.shape or (value.step.operands and not value.step.quiet and not value.element.pointee)
    )

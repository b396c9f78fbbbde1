"""Fills each gap in the record with two steps: one for counters and addresses, and one for data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

from vectutor.core.memory import Buffer
from vectutor.core.trace import Step
from vectutor.core.value import Value
from vectutor.support.site import Site

from .allowance import Allowance
from .control_flow import functions
from .flow_facts import FlowFacts
from .frames import Frame
from .plain.lanes import Lanes, to_data
from .plain.runner import PlainEffects
from .program import Block, Call
from .unrecorded import Unrecorded

Changed = list[tuple[Frame, Value, Lanes]]


@dataclass
class Gap:
    header: Block | None  # of the loop; with none, it is a call
    function: FlowFacts
    site: Site | None
    loops: tuple[Block, ...]  # round it
    iteration: tuple[int, ...]
    trips: range
    is_cut_short: bool = False  # the record resumes inside the loop

    def title(self, has_results: bool) -> str:
        count = len(self.trips)
        what = f"{count:,} more trip{'s' * (count != 1)}" if count else "part of a trip"
        what = what if self.header else f"a call of {self.function.program.name}"
        return f"the outcome of {what}" if has_results else what


class Gaps:
    def __init__(self, steps: list[Step], allowance: Allowance) -> None:
        self._steps, self._allowance = steps, allowance
        self._read: set[Buffer] = set()  # by a step, since its last checkpoint
        self._primes: dict[Buffer, int] = Counter()
        self._last_added: Step | None = None
        self._is_more_than_bookkeeping = cache(_is_more_than_bookkeeping)

    def open(self, frames: Sequence[Frame], header: Block | None, site: Site | None) -> Gap:
        first = frames[0]
        depth, trip = len(first.headers) - bool(header), first.trips[header] if header else 0
        place = first.headers[:depth], first.iteration[:depth]
        return Gap(header, frames[-1].facts, site, *place, range(trip, trip))

    def close(self, gap: Gap, changed: Changed, effects: PlainEffects) -> None:
        scalars = self._add(gap, [each for each in changed if not _is_data(each[1])])
        data = self._add(gap, [each for each in changed if _is_data(each[1])])
        # A result keeps its buffer alive by way of its step, or of that step's parent.
        scalars.allocated, data.printed, data.note = (
            effects.allocated,
            effects.printed,
            effects.note,
        )
        did_some = gap.trips or gap.is_cut_short or effects.written or not gap.header
        is_work = did_some and self._is_more_than_bookkeeping(gap.function, gap.header)
        data.quiet = not (is_work or data.note)
        self._log(effects.written, data)
        self._allowance.keep(sum(each.size for each in (*effects.allocated, *effects.written)))

    def _add(self, gap: Gap, changed: Changed) -> Unrecorded:
        results = [(value, to_data(value.element, lanes)) for _, value, lanes in changed]
        step = Unrecorded.giving(gap.title(bool(changed)), results, self._steps[-1:])
        step.header, step.trips, step.site, step.quiet = gap.header, gap.trips, gap.site, True
        step.loops, step.iteration = gap.loops, gap.iteration
        step.stage = self._steps[-1].stage if self._steps else ""
        for (frame, value, _), result in zip(changed, step.results, strict=True):
            frame.values[value] = result
        self._steps.append(step)
        return step

    def _log(self, written: Iterable[Buffer], step: Step) -> None:
        """The new contents have a prime on their name, if the plain name could mean older ones."""
        since = takewhile(lambda each: each is not self._last_added, reversed(self._steps))
        self._read |= {x.buffer for each in since for x in each.accesses if not x.writes}
        self._last_added = step
        for owner in written:
            self._primes[owner] += owner in self._read or not (
                owner.began_empty or owner.checkpoints
            )
            self._read.discard(owner)
            owner.checkpoint(f"{owner.name or 'buffer'}{'′' * self._primes[owner]}")
            owner.last_store = step


def _is_data(value: Value) -> bool:
    return bool(value.shape) or value.element.is_float


def _is_more_than_bookkeeping(function: FlowFacts, header: Block | None) -> bool:
    """Whether a record could have shown any step of it. A library's loops are not."""
    blocks = function.body(header) if header else function.program.blocks
    ops = [op for block in blocks for op in block.ops]
    called = {each for op in ops if isinstance(op, Call) for each in functions(op.callee)}
    ops += [op for each in called for op in each.ops]
    return any(not (isinstance(op, Call) or op.quiet) for op in ops)

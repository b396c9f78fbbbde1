"""Finds the loop of a program that is worth an estimate."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from vectutor.core.op import Op
from vectutor.core.trace import Trace
from vectutor.ir.control_flow import functions
from vectutor.ir.program import Block, Jump, Program
from vectutor.ir.unrecorded import Unrecorded
from vectutor.support.site import Site

from .cpus import Cpu
from .flow import Flow
from .trips import Trip
from .walk import MOST_UNROLLED, InnerLoopError


def hottest_trip(
    program: Program, cpu: Cpu, cycles: Callable[[Trip], float], trace: Trace | None = None
) -> Trip:
    """With several loops to choose from, the program runs on its examples, unless it has."""
    trips = _innermost(program, cpu)
    # A short loop, as over four sums, sets up or finishes another, whatever the examples say.
    long = [each for each in trips if each.count is None or each.count > MOST_UNROLLED] or trips
    if len(long) == 1:
        return long[0]
    made = TripCounts(trace or program.try_run())
    # The optimiser makes several loops of one. The widest stands for them all, since few elements
    # or an overlap may keep it from running.
    versions: dict[object, list[Trip]] = defaultdict(list)
    for trip in sorted(long, key=lambda trip: -trip.elements):
        site = site_of(trip) if program.is_optimised else None
        versions[(trip.program, site.line) if site else trip].append(trip)
    groups = sorted(versions.values(), key=lambda group: -group[-1].elements)  # as written
    heat = {group[0]: 0.0 for group in groups}
    for group in groups:
        taken = max(made.longest[each.header] * each.elements for each in group)
        main = next((other for other in groups if _mops_up(group[-1], taken, other)), group)
        ran = [each for each in group if made.total[each.header]]
        heat[main[0]] += sum(made.total[each.header] * cycles(each) for each in ran)
    return max(heat, key=heat.__getitem__)


def _mops_up(tail: Trip, taken: int, main: list[Trip]) -> bool:
    """Whether a loop was written narrower than another, and never has enough for a trip of that."""
    is_near = tail.program in functions(main[0].program)
    return is_near and tail.elements < main[-1].elements and taken < main[0].elements


def _innermost(program: Program, cpu: Cpu) -> list[Trip]:
    """A trip of each loop that has no long one inside it; or else the whole program."""
    flow, trips, unrolled = cache(Flow), [], set[Block]()
    is_final = program.is_optimised or program.language == "llvm"
    for function in (each for each in functions(program) if not each.stands_for):
        for header, around in flow(function).loops.items():
            if header in around and header not in unrolled and header not in flow(function).copies:
                with suppress(InnerLoopError):
                    trips.append(Trip(function, header, cpu, is_final, flow))
                    unrolled.update(trips[-1].walk.unrolled)
    return trips or [Trip(program, None, cpu, is_final, flow)]


def site_of(trip: Trip) -> Site | None:
    """Where the loop is written: at its test, if that has a place."""
    if trip.header is None:
        return None
    blocks = [block for block in trip.program.blocks if trip.header in block.successors]
    ends = [
        block.end.site for block in (*blocks[:0:-1], trip.header) if isinstance(block.end, Jump)
    ]
    ops = [op.site for op in trip.header.ops if isinstance(op, Op)]
    return next(filter(None, [*ends, *ops]), None)


class TripCounts:
    """Of each loop in a run. A trip with no record is taken to be like those that have one."""

    def __init__(self, trace: Trace) -> None:
        self.longest: Counter[object] = Counter()  # the last trip of any one run through the loop
        self._inside: dict[object, dict[object, float]] = defaultdict(lambda: defaultdict(float))
        self.total = self._inside[None]
        current: dict[object, tuple[int, ...]] = {}
        gap = None
        for step in trace.steps:
            for depth, loop in enumerate(step.loops, 1):
                if current.get(loop) != step.iteration[:depth]:
                    current[loop] = step.iteration[:depth]
                    self._add({loop: 1}, step.loops[:depth], step.iteration[depth - 1])
            if isinstance(step, Unrecorded) and step.header and step.trips is not gap:
                gap, seen = step.trips, self._inside[step.header]  # two steps share a gap
                share = len(gap) / max(seen[step.header], 1)
                more = {loop: count * share for loop, count in seen.items()}
                self._add(more | {step.header: len(gap)}, (*step.loops, step.header), gap.stop)

    def _add(self, counts: dict[object, float], loops: tuple[object, ...], trip: int) -> None:
        self.longest[loops[-1]] = max(self.longest[loops[-1]], trip)
        for around in (None, *loops):
            for loop, count in counts.items():
                self._inside[around][loop] += count

"""Finds the loop of a program that is worth an estimate."""

from __future__ import annotations

from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache

from vectutor.core.op import Op
from vectutor.core.trace import Trace
from vectutor.core.value import Vec
from vectutor.ir.control_flow import functions
from vectutor.ir.program import Block, Jump, Program
from vectutor.ir.unrecorded import Unrecorded
from vectutor.support.site import Site

from .cpus import Cpu
from .flow import Flow
from .trips import Trip
from .walk import MOST_UNROLLED, InnerLoopError


def hottest_trip(program: Program, cpu: Cpu, trace: Trace | None = None) -> Trip:
    """With several loops to choose from, the program runs on its examples, unless it has."""
    flow, trips = cache(Flow), {}
    is_final = program.is_optimised or program.language == "llvm"
    unrolled: set[Block] = set()
    for function in functions(program):
        for header, around in flow(function).loops.items():
            if header in around and header not in unrolled:
                with suppress(InnerLoopError):
                    trips[header] = Trip(function, header, cpu, is_final, flow)
                    unrolled |= trips[header].walk.unrolled
    if not trips:
        return Trip(program, None, cpu, is_final, flow)
    widest_first = sorted(trips.values(), key=lambda trip: -trip.elements)
    main = {
        header: next((x for x in widest_first if _mops_up(trip, x, flow(trip.program))), trip)
        for header, trip in trips.items()
    }
    # A short loop, as over four sums, sets up or finishes another, whatever the examples say.
    long = [each for each in main.values() if each.count is None or each.count > MOST_UNROLLED]
    heat = dict.fromkeys(long or main.values(), 0.0)
    if len(heat) > 1:
        for header, steps in _steps_in(set(trips), trace or program.try_run()).items():
            if main[header] in heat:
                heat[main[header]] += steps
    return max(heat, key=lambda trip: (heat[trip], trip.elements))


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


def _mops_up(tail: Trip, main: Trip, flow: Flow) -> bool:
    """Whether a loop takes the elements that a wider one leaves, which few examples would hide."""
    if tail.program is not main.program or not 0 < tail.elements < main.elements:
        return False
    assert tail.header and main.header
    if flow.loops[tail.header][:-1] != flow.loops[main.header][:-1]:
        return False
    sites = site_of(tail), site_of(main)
    if sites[0] and sites[1] and tail.program.is_c and sites[0].line == sites[1].line:
        return True
    given = {id(each) for each in tail.program.inputs}
    starts = [value for edge in flow.entries(tail.header) for value in edge.operands]
    resumes = any(not isinstance(each, Vec) and id(each) not in given for each in starts)
    return resumes and flow.position[main.header] < flow.position[tail.header]


def _steps_in(headers: set[Block], trace: Trace) -> dict[Block, float]:
    """A trip that ran with no record is taken to be like those of its loop that have one."""
    inside: dict[object, dict[Block, float]] = defaultdict(lambda: defaultdict(float))
    trips: Counter[object] = Counter()
    current: dict[object, tuple[int, ...]] = {}
    counted = None
    for step in trace.steps:
        owner = next((each for each in step.loops if each in headers), None)
        added = {owner: 1.0} if isinstance(owner, Block) else {}
        around = [None, *step.loops]
        if isinstance(step, Unrecorded) and step.header and trips[step.header]:
            if step.trips is counted:  # a gap is two steps
                continue
            counted = step.trips
            share = len(step.trips) / trips[step.header]
            added = {header: steps * share for header, steps in inside[step.header].items()}
            trips[step.header] += len(step.trips)
            around.append(step.header)
        for depth, loop in enumerate(step.loops, 1):
            trips[loop] += current.get(loop) != step.iteration[:depth]
            current[loop] = step.iteration[:depth]
        for loop in around:
            for header, steps in added.items():
                inside[loop][header] += steps
    return inside[None]

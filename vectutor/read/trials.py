"""Trial runs on example inputs, which show the memory, counts and strides that a kernel needs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vectutor.core.contents import byte_places
from vectutor.core.memory import Buffer
from vectutor.core.trace import Trace
from vectutor.core.value import Value, Vec
from vectutor.ir import interpreter
from vectutor.read.example_maker import (
    LONG,
    ROUND,
    ROW,
    STRIDE,
    Choices,
    ExampleMaker,
    Wanted,
    parameter_name,
)
from vectutor.read.input_uses import STEERS, Use
from vectutor.support.errors import UndefinedBehaviourError
from vectutor.support.limits import limits

_ROOM = range(-(1 << 12), 1 << 15)  # the elements around a pointer that a trial run may touch
_CAPS = (None, *ROUND, 8, 2, 1, 0, LONG)  # if the usual numbers do not run, each is tried in turn
_FAR = 1 << 10  # a stride that leaves a plain gap between rows
_MOST_STRIDES = 4
_PROBED_STEPS = 1_000


class Trial(NamedTuple):
    trace: Trace
    buffers: Mapping[Buffer, Value]  # those whose size is open

    def reaches(self, known: Mapping[Value, range] = {}) -> dict[Value, range]:
        """The elements that each pointer reaches, here or as is `known` already."""
        reaches = dict(known)
        for access in (access for step in self.trace.steps for access in step.accesses):
            if (slot := self.buffers.get(access.buffer)) is not None:
                size, so_far = access.buffer.element.size, reaches.get(slot, range(ROW))
                first = int(access.offsets.min()) // size + _ROOM.start
                last = (int(access.offsets.max()) + access.element.size - 1) // size + _ROOM.start
                ends = first // ROW * ROW, (last // ROW + 1) * ROW
                reaches[slot] = range(min(so_far.start, ends[0]), max(so_far.stop, ends[1]))
        return reaches


def try_out(wanted: Wanted, choices: Choices, steps: int) -> Trial:
    """A run of at most so many steps, with room to spare in every buffer."""
    sizes = [
        int(v.numpy())
        for v in wanted.fixed.values()
        if isinstance(v, Vec) and v.type.is_whole_number
    ]
    room = range(_ROOM.start, _ROOM.stop + min(8 * max([0, *sizes]), 1 << 20))
    maker = ExampleMaker(wanted, choices._replace(reaches=dict.fromkeys(wanted.parameters, room)))
    maker.fill()
    fresh = {key: each for key, each in wanted.program.examples.items() if key not in wanted.fixed}
    allowed = replace(limits, steps=min(steps, limits.steps))
    return Trial(interpreter.try_run(wanted.program, (), fresh, limits=allowed), maker.buffers)


def choose_sizes(wanted: Wanted) -> tuple[Choices, Trial | None]:
    """The first cap under which the program runs, with its strides and reaches, and that run.

    If there is none, the usual numbers stay, with memory enough to get as far as the failure.
    """
    uses = wanted.uses
    made = [*wanted.parameters, *(each.pointer for each in wanted.globals if each.type.lanes == 1)]
    is_open = any(each.element.pointee and each.extent is None for each in wanted.parameters)
    if not is_open and not any(uses.of(each) & STEERS for each in made):
        # A loop over global arrays may be long, and nothing depends on seeing its end.
        error = try_out(wanted, Choices(), _PROBED_STEPS).trace.error if wanted.globals else None
        if not isinstance(error, UndefinedBehaviourError):
            return Choices(), None
    # Counts that we chose should give a short run; a long one is a reason to choose again.
    has_count, tried = any(Use.COUNT in uses.of(value) for value in made), []
    skipped = () if uses.shapes else (LONG,) if has_count else (LONG, *ROUND)
    for cap in (cap for cap in _CAPS if cap not in skipped):
        is_brief = has_count and cap in (None, *ROUND)
        choices = Choices(cap, scalars=_strides(wanted, cap) if is_open else {})
        trial = try_out(wanted, choices, limits.steps // 5 if is_brief else limits.steps)
        tried.append((choices._replace(reaches=trial.reaches()), trial))
        if error := trial.trace.error:
            if not isinstance(error, UndefinedBehaviourError) and not is_brief:
                break
        elif not is_brief or uses.widest_access == 1 or _uses_vectors(trial.trace):
            return tried[-1]
        # A count may be too small for one block, as in n / 256. If larger ones are no help, stop.
        if cap == ROUND[-1] and any(not each.trace.error for _, each in tried):
            break
    return next((each for each in tried if not each[1].trace.error), tried[0])


def _uses_vectors(trace: Trace) -> bool:
    return any(len(access.lanes) > 1 for step in trace.steps for access in step.accesses)


def _strides(wanted: Wanted, cap: int | None) -> dict[Value, float]:
    """A number is a stride if making it large parts some memory into rows."""
    if cap not in (None, *ROUND):
        return {}
    offsets = [
        slot
        for slot in wanted.parameters
        if slot.type.is_whole_number
        if Use.ADDRESS in (use := wanted.uses.of(slot)) and slot.element.highest >= _FAR
        if Use.COUNT not in use or STRIDE.search(parameter_name(slot))
    ]
    strides: dict[Value, float] = {}
    for slot in offsets[:_MOST_STRIDES]:
        apart = Choices(cap, scalars=dict.fromkeys(offsets, 1) | {slot: _FAR})
        trial = try_out(wanted, apart, _PROBED_STEPS)
        if width := _row_width(trial):
            # A gap shows where a row ends. A run that was cut short may not have seen it whole.
            least = ExampleMaker(wanted, apart).stride if trial.trace.error else 0
            strides[slot] = max(1 << width.bit_length(), least)
    return strides


def _row_width(trial: Trial) -> int:
    """The longest row, in the units of a stride that was _FAR; 0 if there are no rows."""
    touched, widths = defaultdict(list), [0]
    for access in (access for step in trial.trace.steps for access in step.accesses):
        if access.buffer in trial.buffers:
            touched[access.buffer].append(byte_places(access.offsets, access.element.size).ravel())
    for owner, parts in touched.items():
        places = np.unique(np.concatenate(parts))
        rows = np.split(places, np.flatnonzero(np.diff(places) > _FAR // 2) + 1)
        if len(rows) > 1:
            apart = int(np.diff([row[0] for row in rows]).min())
            unit = min(max(round(apart / _FAR), 1), owner.element.size)
            widths += [int(row[-1] - row[0]) // unit + 1 for row in rows]
    return max(widths)

"""The trips that a stepper passes over, in a loop that has many."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vectutor.core.trace import Step

_LONG = 32  # trips
_FIRST, _LAST = 3, 2  # how many stay at each end

Trip = tuple[object, tuple[int, ...], int]  # a loop, the trips of those round it, and its own


def middle_trips(steps: Sequence[Step]) -> set[Step]:
    """Their steps. A trip stays if it is the first to run some op, or to remark on one."""
    looped = [step for step in steps if step.iteration]
    last = {(loop, outer): trip for step in looped for loop, outer, trip in _trips(step)}
    firsts = {(step.op or id(step.site), step.note): step for step in reversed(looped)}
    kept = {trip for step in firsts.values() for trip in _trips(step)}

    def is_passed_over(loop: object, outer: tuple[int, ...], trip: int) -> bool:
        end = last[loop, outer]
        return end >= _LONG and _FIRST <= trip <= end - _LAST and (loop, outer, trip) not in kept

    if max(last.values(), default=0) < _LONG:
        return set()
    return {step for step in looped if any(is_passed_over(*each) for each in _trips(step))}


def _trips(step: Step) -> Iterator[Trip]:
    for depth, loop in enumerate(step.loops):
        yield loop, step.iteration[:depth], step.iteration[depth]

"""The loops of a run, each with the one trip that stands for it."""

from __future__ import annotations

import bisect
from collections import Counter
from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, pairwise
from operator import attrgetter

from vectutor.core.memory import Buffer
from vectutor.core.trace import Step
from vectutor.core.value import Vec
from vectutor.drawing.analysis.last_stores import LastStores
from vectutor.ir.unrecorded import Unrecorded

_MOST_UNROLLED = 16  # trips of a loop that only fills or empties an array of registers
_LONGEST_BODY = 400  # steps; a longer repeat in Python is not looked for
_MOST_TRIES = 16  # lengths of a repeat

Trip = list[Step]
Use = tuple[Step, int]  # an operand of a step, by position


@dataclass(eq=False)
class Loop:
    trips: list[Trip]
    shown: int
    body: list[Step | Loop]  # of the trip that is shown
    count: int  # of its trips, recorded or not
    # The operands there that the trip before gave, each with what this trip gives the next.
    carried: dict[Use, Vec] = field(default_factory=dict)
    rest: Sequence[Step] = ()  # of a long loop, all from the first gap in its record on

    def is_used_once_replaced(self, then: Vec) -> bool:
        """Whether the last trip's value is still read after this trip has made its own."""
        made = then.step.serial if then.step else 0
        return any(step.serial > made for (step, _), each in self.carried.items() if each is then)

    def handed_on(self, stores: LastStores) -> list[Vec | Buffer]:
        """All the data that its first few trips take from earlier ones, by whatever way."""
        found: dict[Vec | Buffer, None] = {}
        earlier = set(self.trips[0])
        for trip in self.trips[1:4]:
            for step in trip[:_LONGEST_BODY]:
                given = (value for value in step.operands if value.step in earlier)
                found |= {value: None for value in given if self.makes_data(value)}
                for access in (each for each in step.accesses if not each.writes):
                    if any(each.step in earlier for each in stores.behind(access)):
                        found[access.buffer] = None
            earlier.update(trip)
        return [*found]

    def makes_data(self, value: Vec) -> bool:
        """Whether it makes a value from vectors or memory, as it does not a counter."""
        waiting, seen = [value], set[Step]()
        while waiting and len(seen) < _LONGEST_BODY:
            step = None if waiting[-1].element.pointee else waiting[-1].step
            waiting.pop()
            if step and step.serial >= self.trips[0][0].serial and step not in seen:
                if step.accesses or (step.has_vectors and not step.quiet):
                    return True
                seen.add(step)
                waiting += step.operands
        return False


def folded(steps: Sequence[Step], depth: int, stores: LastStores) -> list[Step | Loop]:
    """The steps, with a Loop in place of the trips of each loop."""
    parts: list[Step | Loop] = []
    rests = _rests(steps, depth)
    later = {*chain(*rests.values())}
    steps = [step for step in steps if step not in later]
    for trips in _runs(steps, depth, rests) if any(x.loops for x in steps) else _repeats(steps):
        if isinstance(trips, Step):
            parts.append(trips)
        elif rest := rests.get(trips[-1][-1]):
            loop = _loop(trips, depth, stores)
            parts.append(replace(loop, rest=rest, count=_count(rest, depth)))
        elif len(trips) == 1 or _is_side_by_side(trips, steps, stores):
            parts += [part for trip in trips for part in folded(trip, depth + 1, stores)]
        else:
            parts.append(_loop(trips, depth, stores))
    return parts


def works_on_data(step: Step) -> bool:
    return bool(step.accesses) or step.has_vectors


def _rests(steps: Sequence[Step], depth: int) -> dict[Step, list[Step]]:
    """All of each long loop from the first gap in its record on, by the step before that."""
    rests: dict[Step, list[Step]] = {}
    rest: list[Step] = []
    for before, step in pairwise(steps):
        is_gap = isinstance(step, Unrecorded) and step.header and len(step.loops) == depth
        if is_gap and not rest:
            rest = rests[before] = []
        if is_gap or (rest and step.iteration[depth:] and step.iteration[depth] > 0):
            rest.append(step)
        else:
            rest = []
    return rests


def _count(rest: Sequence[Step], depth: int) -> int:
    gaps = [x.trips.stop for x in rest if isinstance(x, Unrecorded) and len(x.loops) == depth]
    recorded = [x.iteration[depth] + 1 for x in rest if x.loops[depth:] and works_on_data(x)]
    return max(gaps + recorded)


def _runs(
    steps: Sequence[Step], depth: int, unfinished: Container[Step]
) -> Iterator[Step | list[Trip]]:
    """Steps that are in no further loop, and the trips of each run of one."""
    for loop, group in groupby(steps, lambda step: step.loops[depth : depth + 1]):
        if not loop:
            yield from group
            continue
        runs: list[list[Trip]] = []
        last = 0
        for number, trip in groupby(group, lambda step: step.iteration[depth]):
            if not runs or number < last or runs[-1][-1][-1] in unfinished:
                runs.append([])
            runs[-1].append([*trip])
            last = number
        for trips in runs:
            # The test that ends a loop is no trip, but what it works out may be needed afterwards.
            is_test = trips[-1][-1] not in unfinished and not any(map(works_on_data, trips[-1]))
            ending = trips.pop() if len(trips) > 1 and is_test else []
            yield trips
            yield from ending


def _repeats(steps: Sequence[Step]) -> Iterator[Step | list[Trip]]:
    """Python's loops leave no mark, but the same lines come round again, and touch memory."""
    groups: list[list[Step]] = [[]]  # each step, after the bookkeeping that leads to it
    for step in steps:
        groups[-1].append(step)
        groups += [] if step.quiet else [[]]
    keys, at = [_key(group[-1]) for group in groups[:-1]], 0
    while at < len(keys):
        length, end = repeat_at(keys, at, _LONGEST_BODY)
        starts = range(at, end, length)
        trips = [[*chain(*groups[start : start + length])] for start in starts]
        if len(trips) > 1 and length > 1 and any(step.accesses for step in trips[0]):
            yield trips
        else:
            yield from chain(*trips)
        at = end
    yield from groups[-1]


def repeat_at(keys: Sequence[Hashable], at: int, longest: int) -> tuple[int, int]:
    """The length of the run that repeats from here and goes furthest, and where it stops."""
    best = 1, at + 1
    lengths = [n for n, key in enumerate(keys[at + 1 : at + 1 + longest], 1) if key == keys[at]]
    for length in lengths[:_MOST_TRIES] if keys[at] else ():
        end = at + length
        while keys[end : end + length] == keys[at : at + length]:
            end += length
        if end - at > length and end > best[1]:
            best = length, end
    return best


def _key(step: Step) -> Hashable:
    """What the same step of another trip shares with this one."""
    site = step.site
    if step.loops or not site or site.pasted:
        return step.op
    return site.file, site.line, site.column, step.instruction, step.quiet or step.recipe


def _is_side_by_side(trips: Sequence[Trip], steps: Sequence[Step], stores: LastStores) -> bool:
    """Whether each trip has registers of its own outside the loop, as the rows of a tile do."""
    if len(trips) > _MOST_UNROLLED or not any(step.has_vectors for step in trips[0]):
        return False
    start, end = trips[0][0].serial, trips[-1][-1].serial
    after = bisect.bisect_right(steps, end, key=attrgetter("serial"))
    if not _givers(steps[after : after + _LONGEST_BODY], stores).isdisjoint(trips[0]):
        return True
    first, last = (_givers(trip, stores) for trip in (trips[0], trips[-1]))
    return any(giver.serial < start for giver in last - first)


def _givers(steps: Sequence[Step], stores: LastStores) -> set[Step]:
    """The steps that gave them vectors, in registers or through a local array."""
    givers = {v.step for step in steps for v in step.operands if v.step and v.shape}
    for access in (access for step in steps for access in step.accesses):
        if not access.writes and access.buffer.storage == "stack":
            givers.update(each.step for each in stores.behind(access) if each.step.has_vectors)
    return givers


def _loop(trips: list[Trip], depth: int, stores: LastStores) -> Loop:
    """The first of the fullest trips is shown."""
    sizes = [len({_key(step) for step in trip if works_on_data(step)}) for trip in trips[:8]]
    shown = sizes.index(max(sizes))
    loop = Loop(trips, shown, folded(trips[shown], depth + 1, stores), len(trips))
    here = dict(_numbered(trips[shown]))
    before, after = [*trips[max(min(shown, len(trips) - 2), 0) :], []][:2]
    places = {step: place for place, step in _numbered(before)}
    for place, step in _numbered(after):
        for position, value in enumerate(step.operands):
            if value.step in places and place in here and places[value.step] in here:
                loop.carried[here[place], position] = here[places[value.step]].results[
                    value.position
                ]
    return loop


def _numbered(trip: Trip) -> Iterator[tuple[tuple[Hashable, int], Step]]:
    seen: Counter[Hashable] = Counter()
    for step in trip:
        seen[key := _key(step)] += 1
        yield (key, seen[key]), step

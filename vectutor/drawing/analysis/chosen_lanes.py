"""The option `highlight`: from lanes as a user names them to their paths."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from vectutor.core.memory import Buffer
from vectutor.core.origin import locate
from vectutor.core.value import Vec
from vectutor.support.errors import VectutorError, did_you_mean
from vectutor.support.types import Array

from .lane_colours import LaneColours
from .lineage import paths_of
from .overview.short_names import short_names
from .timeline import Timeline


class Lane(NamedTuple):
    name: str
    paths: frozenset[int]
    has_kin: bool = False  # among its paths already, as they were found in other steps


Chosen = str | Lane  # a string is the label of an origin


def chosen_lanes(given: Any) -> tuple[Chosen, ...]:
    """From "b6", `(v, 7)`, `(v, [0, 7])`, a whole value such as `v[7]`, or a list of those."""
    match given:
        case None:
            return ()
        case str():
            return (given,)
        case Vec() | Buffer():
            return chosen_lanes((given, range(given.type.lanes)))
        case [Vec() | Buffer() as thing, Integral() as lane]:
            return _lanes(thing, [int(lane)])
        case [Vec() | Buffer() as thing, [*lanes]] if all(isinstance(i, Integral) for i in lanes):
            return _lanes(thing, lanes)
        case [*several]:
            return tuple(lane for each in several for lane in chosen_lanes(each))
    raise VectutorError(
        'highlight takes a label such as "b6", a value and lane numbers such as (v, 7) or '
        f"(v, [0, 7]), or a list of those; got {type(given).__name__}."
    )


def _lanes(thing: Vec | Buffer, lanes: Sequence[int]) -> tuple[Lane, ...]:
    name, count = thing.name or "the value", thing.type.lanes
    for lane in lanes:
        if not -count <= lane < count:
            raise VectutorError(f"highlight: {name} has lanes 0 to {count - 1}, and no {lane}.")
    tags = _origins(thing)
    return tuple(Lane(f"lane {i} of {name}", frozenset(paths_of(tags[i].tolist()))) for i in lanes)


def _origins(thing: Vec | Buffer, first: bool = False) -> Array:
    """Those of each lane; for a buffer, as it was at `first` or as it is now."""
    if isinstance(thing, Vec):
        return thing.data.origin
    contents = thing.at(0) if first else thing.now
    return contents.read(np.arange(len(thing)) * thing.element.size, thing.element).origin


class Following:
    """Finding a label can take a walk through the trace, and a stepper asks at each frame."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.paths = lru_cache(maxsize=4)(self._paths)

    def _paths(self, chosen: tuple[Chosen, ...]) -> set[int]:
        """Those of the chosen lanes, and of all that they came from or go into."""
        match chosen:
            case []:
                return set()
            case [Lane(paths=paths, has_kin=True)]:
                return set(paths)
        if not (starts := frozenset().union(*map(self._starts, chosen))):
            raise VectutorError(
                "highlight: a lane that is filled with zero or undefined has no path."
            )
        before, after = self._timeline.lineage.kin(starts)
        return before | after

    def has(self, lane: Chosen) -> bool:
        try:
            self._starts(lane)
        except VectutorError:
            return False
        return True

    @cached_property
    def _things(self) -> dict[Vec | Buffer, None]:
        return dict.fromkeys(_things(self._timeline))

    def _starts(self, lane: Chosen) -> frozenset[int]:
        """It refuses a lane that is in none of the steps."""
        if isinstance(lane, str):
            names = {short: name for name, short in short_names(self._timeline).items()}
            label = re.sub(r"^[^\d.:]+", lambda stem: names.get(stem[0], stem[0]), lane)
            return _labelled(label, self._things, LaneColours(self._timeline).sketch())
        if not all((found := locate(path)) and found[0] in self._things for path in lane.paths):
            raise VectutorError(
                f"highlight: {lane.name} has no part in these steps. A program runs on copies of "
                'its inputs, so name a lane of one by its label, such as "b6".'
            )
        return lane.paths


def check_lanes(chosen: Sequence[Chosen], timelines: Sequence[Timeline]) -> None:
    """Refuse a lane that is in none of some runs."""
    runs = [timeline.derived(Following) for timeline in timelines]
    runs[0].paths(tuple(lane for lane in chosen if not any(run.has(lane) for run in runs)))


def _things(timeline: Timeline) -> Iterator[Vec | Buffer]:
    """Every value and buffer, the inputs first."""
    yield from timeline.inputs
    for step in timeline.trace.steps:
        for access in step.accesses:
            yield from (access.buffer, *access.buffer.checkpoints.values())
        yield from (*step.operands, *step.results)
    yield from timeline.outcome


def _labelled(label: str, things: Iterable[Vec | Buffer], colours: LaneColours) -> frozenset[int]:
    """The first lane with that label; so an input's, if a later value has taken its name.

    Two runs that are compared each have a copy of an input, and the label is that of both.
    """
    known: list[str] = []
    found: set[int] = set()
    for thing in things:
        record = getattr(thing, "record", None)
        name = (record and record.name) or colours.timeline.name_of(thing).partition("[")[0]
        is_named = label.lstrip("%").startswith(tuple(thing.fields) or name.lstrip("%"))
        if is_named and not (found and getattr(thing, "step", None)):
            for path in sorted(paths_of(_origins(thing, first=True).ravel().tolist())):
                if (its := colours.origin(path).label).lstrip("%") == label.lstrip("%"):
                    found.add(path)
                    break
                known += [its] if len(known) < 1000 else []
    if found:
        return frozenset(found)
    raise VectutorError(
        f"highlight: no lane here is labelled {label!r}.{did_you_mean(label, known)} "
        'To see the labels, draw with labels="origins".'
    )

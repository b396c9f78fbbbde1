"""What a lane came from and what it goes into, through every step of a trace.

A lane that is moved keeps its *path*, the origin of its first byte, in registers and in memory. So
only a computed lane has parents. Masks and indices count among them, and addresses do not.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from vectutor.core.memory import Buffer
from vectutor.core.origin import lane_around, locate
from vectutor.core.trace import Step
from vectutor.core.value import Value
from vectutor.support.graphs import reached

from .lane_links import End, LaneLinks, LinkKind, MemoryPart, Part
from .operand_roles import roles_of
from .step_values import replay


class Kin(NamedTuple):
    """Paths. Both have the lanes that were asked about."""

    before: set[int]
    after: set[int]


class Lineage:
    """It reads the steps when it is first asked.

    A lane that is looked up has the path of the table's entry, which says nothing of the index. So
    it also carries a *choice*, a negative number whose parents are the lanes that chose it.
    """

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps, self._read = steps, 0
        self._parents: dict[int, tuple[int, ...]] = {}
        self._children: dict[int, list[int]] = defaultdict(list)
        self._choices: dict[Value | Buffer, dict[int, int]] = {}  # by byte
        self.kin = lru_cache(maxsize=8)(self._kin)

    def read(self, most: float = math.inf) -> bool:
        """Read some more of the steps, and say whether that was all."""
        end = int(min(self._read + most, len(self._steps)))
        for step in self._steps[self._read : end]:
            if self._matters(step):
                self._add(step)
            self._read += 1
        return end == len(self._steps)

    @property
    def parents(self) -> Mapping[int, Sequence[int]]:
        self.read()
        return self._parents

    def _kin(self, paths: frozenset[int]) -> Kin:
        return Kin(_reached(paths, self.parents), _reached(paths, self._children))

    def _matters(self, step: Step) -> bool:
        """Most shuffles, loads and stores do not, and finding their links is slow."""
        if any(result.element.pointee for result in step.results):
            return False
        roles = zip(step.operands, roles_of(step.recipe).of_operands, strict=True)
        return (
            not all(node.primitive.moves for node in step.recipe.nodes)
            or any(role == "control" and not value.element.pointee for value, role in roles)
            or any(each in self._choices for each in step.operands)
            or any(access.buffer in self._choices for access in step.accesses)
            or any(result.element.bits % 8 for result in step.results)
        )

    def _add(self, step: Step) -> None:
        links = LaneLinks(step, replay(step), step.accesses)
        parts: list[Part] = [*links.operands, *links.results, *links.read.values()]
        paths = {part: _paths(part) for part in parts}
        chosen: dict[End, set[int]] = {
            (part, lane): set() for part in links.written.values() for lane in part.touched
        }
        computed: dict[int, set[int]] = defaultdict(set)
        for (target, lane), into in links.into.items():
            own = [path for path in paths.get(target, {}).get(lane, ()) if _is_new(path, step)]
            behind = chosen.setdefault((target, lane), set()) if not own else set()
            for source, source_lane, _, _, kind in into:
                if kind is not LinkKind.OVERWRITTEN and not source.type.element.pointee:
                    behind.update(self._choices_in(source, source_lane))
                    if own or kind is not LinkKind.MOVED:
                        behind.update(paths[source][source_lane])
            for path in own:
                computed[path] |= behind
        for path, behind in computed.items():
            self._link(path, behind)
        for (target, lane), behind in chosen.items():
            self._choose(target, lane, behind)

    def _link(self, child: int, parents: set[int]) -> None:
        self._parents[child] = tuple(parents)
        for parent in parents:
            self._children[parent].append(child)

    def _choose(self, part: Part, lane: int, behind: set[int]) -> None:
        if behind:
            self._link(choice := -1 - len(self._parents), behind)
            choices = self._choices.setdefault(_holder(part), {})
            choices.update(dict.fromkeys(_bytes(part, lane), choice))
        elif choices := self._choices.get(_holder(part), {}):  # memory that is overwritten
            for byte in _bytes(part, lane):
                choices.pop(byte, None)

    def _choices_in(self, part: Part, lane: int) -> Iterable[int]:
        choices = self._choices.get(_holder(part))
        return filter(None, map(choices.get, _bytes(part, lane))) if choices else ()


def paths_of(tags: Iterable[int]) -> set[int]:
    """The paths of the lanes that some bytes are from."""
    return {tag - lane_around(*found)[1] for tag in tags if (found := locate(tag))}


def _paths(part: Part) -> dict[int, set[int]]:
    lanes = sorted(part.touched) if isinstance(part, MemoryPart) else range(part.type.lanes)
    return dict(zip(lanes, map(paths_of, part.lanes(lanes).origin.tolist()), strict=True))


def _is_new(path: int, step: Step) -> bool:
    found = locate(path)
    return found is not None and getattr(found[0], "step", None) is step


def _holder(part: Part) -> Value | Buffer:
    return part.buffer if isinstance(part, MemoryPart) else part.value


def _bytes(part: Part, lane: int) -> range:
    size = part.type.element.size
    return range(lane * size, (lane + 1) * size)


def _reached(starts: Iterable[int], edges: Mapping[int, Sequence[int]]) -> set[int]:
    return reached(starts, lambda each: edges.get(each, ()))

"""The two bounds on a trip: its longest chain, and its busiest ports."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .cpus import Cpu, Ports
from .graph import Vertex
from .selection import Selection, Task
from .trips import Trip

_LONGEST_ROUND = 20  # trips that a chain may take to come back to where it began


class Wait(NamedTuple):
    task: Task
    cycles: int


class Chain(NamedTuple):
    """Tasks that each wait for the one before. In a loop, the first waits for the last."""

    name: str
    links: tuple[Wait, ...]
    trips: int = 1

    @property
    def cycles(self) -> float:
        return sum(link.cycles for link in self.links) / self.trips


class Pressure(NamedTuple):
    """The work that has to go through some ports; with none, through the issue stage."""

    ports: Ports
    units: int
    shares: list[tuple[Task, int]]

    @property
    def cycles(self) -> float:
        return sum(share for _, share in self.shares) / self.units


class Bounds:
    def __init__(self, trip: Trip) -> None:
        selection = Selection(trip)
        tasks = list(selection.tasks.values())
        chains = (
            carried_chains(selection.tasks, trip.carried) if trip.header else [critical_path(tasks)]
        )
        self.chains = [each for each in chains if each.links]  # the slowest first
        self.pressure = busiest(tasks, trip.graph.cpu)
        self.missing = tuple(dict.fromkeys(selection.missing))
        self.latency = max((chain.cycles for chain in self.chains), default=0.0)
        self.throughput = self.pressure.cycles
        self.cycles = max(self.latency, self.throughput)


def busiest(tasks: Sequence[Task], cpu: Cpu) -> Pressure:
    """A set of ports has to do all the work that no other port can. The fullest set binds."""
    groups = {ports for task in tasks for ports, _ in task.figure.uses}
    while more := {a | b for a in groups for b in groups if a & b} - groups:
        groups |= more
    pressures = []
    for group in sorted(groups, key=lambda ports: (len(ports), sorted(ports))):
        shares = [(x, sum(n for ports, n in x.figure.uses if ports <= group)) for x in tasks]
        pressures.append(Pressure(group, cpu.units(group), [each for each in shares if each[1]]))
    issued = [(task, task.figure.uops) for task in tasks if task.figure.uops]
    pressures.append(Pressure(frozenset(), cpu.issue_width, issued))
    return max(pressures, key=lambda pressure: pressure.cycles)


class _Longest(NamedTuple):
    cycles: int
    link: Wait | None = None
    before: _Longest | None = None

    @property
    def links(self) -> tuple[Wait, ...]:
        links, way = [], self
        while way.link and way.before:
            links.append(way.link)
            way = way.before
        return tuple(link for link in reversed(links) if link.cycles)


def _forwards(task: Task, ends: dict[Vertex, Task]) -> bool:
    """Whether the sequence that made a value can hand it on early."""
    seen = Counter[Task]()
    while not task.figure.uops and not seen[task] and (task.inputs or task.node in ends):
        seen[task] += 1
        task = ends.get(task.node) or task.inputs[0]
    return task.figure.forwarded != task.figure.latencies


def _ways(
    tasks: Iterable[Task], ends: dict[Vertex, Task], is_loop: bool
) -> dict[Task, dict[Vertex | None, _Longest]]:
    """To each task, the longest way from each carried value; or, with no loop, from the start."""
    ways: dict[Task, dict[Vertex | None, _Longest]] = {}
    for task in tasks:
        ways[task] = {task.node: _Longest(0)} if task.node in ends else {}
        own = ways[task]
        figure = task.figure
        for i, source in enumerate(task.inputs):
            is_early = figure.forwarded != figure.latencies and _forwards(source, ends)
            latencies = figure.forwarded if is_early else figure.latencies
            link = Wait(task, latencies[i] if i < len(latencies) else max(latencies, default=0))
            for start, way in ways.get(source, {} if is_loop else {None: _Longest(0)}).items():
                if start not in own or own[start].cycles < way.cycles + link.cycles:
                    own[start] = _Longest(way.cycles + link.cycles, link, way)
        if not is_loop:
            own.setdefault(None, _Longest(0))
    return ways


def critical_path(tasks: Sequence[Task]) -> Chain:
    ways = [each[None] for each in _ways(tasks, {}, is_loop=False).values()]
    return Chain("", max(ways, key=lambda way: way.cycles, default=_Longest(0)).links)


def _variable(node: Vertex) -> str:
    """Without what LLVM adds to a name, as in sum.addr.014.i."""
    return re.sub(r"\.(addr|\d|i\b).*", "", node.name)


def carried_chains(tasks: dict[Vertex, Task], carried: dict[Vertex, Vertex]) -> list[Chain]:
    """The slowest round through each carried value, slowest first, and each round just once."""
    ends = {start: tasks[end] for start, end in carried.items() if end in tasks}
    ways = _ways(tasks.values(), ends, is_loop=True)
    found = []
    for home in ends:
        rounds = []
        back: dict[Vertex | None, tuple[int, tuple[_Longest, ...]]] = {home: (0, ())}
        for trips in range(1, min(len(ends), _LONGEST_ROUND) + 1):
            earlier: dict[Vertex | None, tuple[int, tuple[_Longest, ...]]] = {}
            for node, (cycles, later) in back.items():
                for start, way in ways[ends[node]].items() if node else ():
                    if start not in earlier or earlier[start][0] < cycles + way.cycles:
                        earlier[start] = cycles + way.cycles, (way, *later)
            back = earlier
            if home in back:
                links = tuple(link for way in back[home][1] for link in way.links)
                rounds.append(Chain(_variable(home), links, trips))
        found += [max(rounds, key=lambda chain: chain.cycles)] if rounds else []
    chains, taken = [], set[Task]()
    for chain in sorted(found, key=lambda chain: -chain.cycles):
        if chain.links and taken.isdisjoint(members := {link.task for link in chain.links}):
            chains.append(chain)
            taken |= members
    return chains

"""A generic shuffle costs what the intrinsics cost that the search finds for its route."""

from __future__ import annotations

from collections import Counter
from functools import cache, lru_cache

from vectutor.search.shuffles import moves
from vectutor.search.shuffles.patterns import search
from vectutor.search.shuffles.targets import TARGETS
from vectutor.search.shuffles.terms import ShuffleTerm
from vectutor.support.types import Element

from .cpus import Cpu, Figure, Ports
from .graph import Vertex
from .moves import ANY, ZERO

# The search counts instructions, and a blend is cheaper than a shuffle that does the same. So it is
# first allowed only those that keep a port busy for at most so long, with at most this latency.
_TIERS = (0.5, 1), (1, 1), (99, 99)


def shuffle_figure(node: Vertex, cpu: Cpu) -> Figure | None:
    assert isinstance(node.detail, tuple)
    return _cheapest(node.detail, node.lane, len(node.operands), cpu)


@lru_cache(maxsize=4096)
def _cheapest(route: tuple[int, ...], lane: str, sources: int, cpu: Cpu) -> Figure | None:
    found = []
    for busy, latency in _TIERS[-1:] if cpu.isa == "neon" else _TIERS:
        if figure := _searched(route, Element.named(lane), sources, cpu, (busy, latency)):
            found.append(figure)
            if figure.uops <= 1:
                break
    return min(found, key=lambda each: _price(each, cpu), default=None)


def _price(figure: Figure, cpu: Cpu) -> tuple[float, int]:
    busy = sum(cycles / cpu.units(ports) for ports, cycles in figure.uses)
    return busy, max(figure.latencies, default=0)


@cache
def _is_within(name: str, cpu: Cpu, tier: tuple[float, int]) -> bool:
    figure = cpu.figure(name)
    return bool(figure and all(a <= b for a, b in zip(_price(figure, cpu), tier, strict=True)))


def _searched(
    route: tuple[int, ...], element: Element, sources: int, cpu: Cpu, tier: tuple[float, int]
) -> Figure | None:
    size, register = element.size, moves.RegisterKind(len(route) * element.size)
    markers = {ANY: moves.ANY, ZERO: moves.ZERO}
    wanted = [markers.get(each, each * size + byte) for each in route for byte in range(size)]
    answer = search(
        moves.Pattern.of(register, wanted),
        moves.Pattern.numbered([register] * sources),
        TARGETS[cpu.target],
        element,
        constants_free=True,
        allowed=lambda instruction: _is_within(instruction.name, cpu, tier),
        effort=0,
        quick=tier != _TIERS[-1],
    )
    if answer.term is None:
        return None
    uops, uses, ready = 0, Counter[Ports](), dict[ShuffleTerm, int]()
    for term in answer.calls:
        figure = cpu.figure(term.intrinsic.name) if term.intrinsic else None
        assert figure
        uops += figure.uops
        uses.update(dict(figure.uses))
        start = max((ready.get(each.uncut, 0) for each in term.operands), default=0)
        ready[term] = start + max(figure.latencies, default=0)
    latencies = (ready.get(answer.term.uncut, 0),) * sources
    return Figure(uops, latencies, latencies, tuple(uses.items()))

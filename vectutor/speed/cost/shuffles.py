"""A generic shuffle costs what the intrinsics cost that the search finds for its route."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache

from vectutor.search.shuffles import moves
from vectutor.search.shuffles.patterns import search
from vectutor.search.shuffles.targets import TARGETS
from vectutor.search.shuffles.terms import ShuffleTerm
from vectutor.support.types import Element

from .cpus import Cpu, Figure, Ports
from .graph import Vertex
from .moves import ANY, ZERO


def shuffle_figure(node: Vertex, cpu: Cpu) -> Figure | None:
    assert isinstance(node.detail, tuple)
    return _figure(node.detail, node.lane, len(node.operands), cpu)


@lru_cache(maxsize=4096)
def _figure(route: tuple[int, ...], lane: str, sources: int, cpu: Cpu) -> Figure | None:
    element, markers = Element.named(lane), {ANY: moves.ANY, ZERO: moves.ZERO}
    size, register = element.size, moves.RegisterKind(len(route) * element.size)
    wanted = [markers.get(each, each * size + byte) for each in route for byte in range(size)]
    answer = search(
        moves.Pattern.of(register, wanted),
        moves.Pattern.numbered([register] * sources),
        TARGETS[cpu.target],
        element,
        constants_free=True,
        allowed=lambda instruction: cpu.figure(instruction.name) is not None,
        effort=0,
        quick=True,
    )
    if answer.term is None:
        return None
    uops, uses, ready = 0, Counter[Ports](), dict[ShuffleTerm, int]()
    for term in answer.calls:
        figure = cpu.figure(term.intrinsic.name) if term.intrinsic else None
        assert figure
        uops += figure.uops
        uses.update(dict(figure.uses))
        start = max((ready.get(each, 0) for each in term.operands), default=0)
        ready[term] = start + max(figure.latencies, default=0)
    latencies = (ready.get(answer.term, 0),) * sources
    return Figure(uops, latencies, latencies, tuple(uses.items()))

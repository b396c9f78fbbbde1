"""Lays some trips of each estimate end to end, for the chart."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from vectutor.drawing.layout.cycle_chart import Band, Bar, Track, cycle_chart
from vectutor.drawing.layout.style import Style
from vectutor.drawing.render.figure import Picture
from vectutor.support.errors import VectutorError
from vectutor.support.words import plural

from .bounds import Chain
from .cpus import Ports
from .estimate import Cost
from .wording import ASSUMED, cycles_text, label, number, ports_text, shares

_MOST_CHAINS, _MOST_BARS = 12, 160
_ADDS = ("add", "fadd", "fma", "mla", "madd", "dp", "dot")


def draw_costs(costs: Sequence[Cost], **options: Any) -> Picture:
    if "step" in options:
        raise VectutorError("An estimate is one picture, with no steps.")
    periods = [cost.cycles for cost in costs if cost.is_loop]
    span = max([*(cost.cycles for cost in costs), *(4 * x if x <= 6 else 2 * x for x in periods)])
    cpus = list(dict.fromkeys(cost.cpu for cost in costs))
    bands = [_band(cost, span, with_cpu=len(cpus) > 1) for cost in costs]
    legend = "A coloured row is a chain: each bar waits for the one before. The grey row is the"
    caption = f"{legend} time for which the busiest ports are in use. {ASSUMED}"
    title = f"Estimated cycles on {', '.join(cpus)}"
    scene = cycle_chart(bands, title, caption, Style.of(**options))
    scene.description = "\n".join([*(cost.summary for cost in costs), ASSUMED])
    return Picture(scene)


def _band(cost: Cost, span: float, with_cpu: bool) -> Band:
    count = max(int(span / cost.cycles), 1) if cost.is_loop and cost.cycles else 1
    starts = [trip * cost.cycles for trip in range(min(count, _MOST_BARS))]
    chains = [
        each for each in cost.bounds.chains if not _only_counts(each) or each.cycles >= cost.cycles
    ]
    tracks, taken = [], Counter[Ports]()
    for chain in chains[:_MOST_CHAINS]:
        # Chains that start on the same ports have to take turns.
        uses = chain.links[0].task.figure.uses
        wait = max((taken[ports] // cost.machine.units(ports) for ports, _ in uses), default=0)
        taken.update(dict(uses))
        bars = _laid(_links(chain, cost.is_loop), [wait + x for x in starts[:: chain.trips]])
        tracks.append(Track(bars))
    if more := chains[_MOST_CHAINS:]:
        tracks.append(Track([], note=f"and {plural(len(more), 'more chain')}"))
    if cost.throughput:
        busy = cost.bounds.pressure
        parts = [(cycles / busy.units, text) for text, cycles in shares(busy)]
        if not busy.ports or min(parts)[0] < span / 14:
            what = parts[0][1] if len(parts) == 1 and busy.ports else ports_text(busy)
            parts = [(cost.throughput, what)]
        tracks.append(Track(_laid(parts, starts), is_chain=False))
    return Band(cost.name, tracks, _rate(cost), f"On {cost.cpu}: " * with_cpu + cost.sentence)


def _rate(cost: Cost) -> tuple[str, str]:
    if cost.is_loop and cost.elements and cost.cycles:
        each = number(cost.elements / cost.cycles)
        return f"{each} element{'s' * (each != '1')}", "a cycle" + " at most" * bool(cost.missing)
    words = ["a trip"] * cost.is_loop + ["at least"] * bool(cost.missing)
    return cycles_text(cost.cycles), " ".join(words)


def _only_counts(chain: Chain) -> bool:
    node = chain.links[0].task.node
    is_step = any(each.op in ("constant", "outside") for each in node.operands)
    return len(chain.links) == 1 and node.lanes == 1 and node.op in ("add", "sub") and is_step


def _links(chain: Chain, is_loop: bool) -> list[tuple[float, str]]:
    """A sum's bar says which sum it is."""
    parts = [(float(link.cycles), label(link.task.node)) for link in chain.links]
    op = chain.links[0].task.node.op
    if is_loop and len(parts) == 1 and chain.name and not _only_counts(chain):
        is_sum = any(each in op for each in _ADDS)
        return [(parts[0][0], f"{chain.name} += …" if is_sum else f"{chain.name} = {parts[0][1]}")]
    size = math.ceil(len(parts) / _MOST_BARS)
    merged = [parts[i : i + size] for i in range(0, len(parts), size)]
    return [(sum(cycles for cycles, _ in group), group[0][1]) for group in merged]


def _laid(parts: Sequence[tuple[float, str]], starts: Sequence[float]) -> list[Bar]:
    bars = []
    for start in starts:
        for cycles, text in parts:
            bars.append(Bar(start, cycles, text))
            start += cycles
    return bars

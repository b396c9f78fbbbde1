"""The sentences of an estimate."""

from __future__ import annotations

from collections import Counter

from vectutor.support.words import listed, plural

from .bounds import Chain, Pressure
from .graph import Vertex
from .selection import Task

ASSUMED = "Memory is taken to be in L1, and every branch to be predicted."
_MOST_NAMED = 3


def number(value: float) -> str:
    if 0 < value < 0.1:
        return f"{value:.2g}"
    return f"{value:.0f}" if value >= 100 else f"{value:.2f}".rstrip("0").rstrip(".")


def cycles_text(cycles: float) -> str:
    return f"{number(cycles)} cycle{'s' * (number(cycles) != '1')}"


def label(node: Vertex) -> str:
    """What the user called it, unless it is one of several things that their op takes."""
    if node.op.startswith(("_", "v")) or not node.name:
        return node.op
    if node.op in ("load", "store", "shuffle", "insert", "extract", "splat"):
        return node.op
    if node.op[:-1] in ("load", "store"):  # such as store4, which on x86 is mostly shuffles
        return f"interleaved {node.op[:-1]}"
    name = node.name.rpartition(".")[2]
    return name.upper() if name in ("and", "or", "not") else name  # or it reads as the sentence's


def _work(task: Task) -> str:
    """A sequence that also loads is on the ports of a load."""
    apart = {each.node for each in task.inputs}
    loads = any(each.op == "load" and each not in apart for each in task.node.operands)
    return label(task.node) + " of a load" * loads


def _some(counted: list[str]) -> str:
    return listed([*counted[:_MOST_NAMED], "others"] if len(counted) > _MOST_NAMED else counted)


def _times(count: int, name: str) -> str:
    return name if count == 1 else f"{count} × {name}"


def chain_text(chain: Chain, is_loop: bool) -> str:
    counts = Counter(label(link.task.node) for link in chain.links)
    ops = _some([_times(count, name) for name, count in counts.items()])
    if not is_loop:
        return f"the longest chain ({ops})"
    through = f" through {chain.name}" if chain.name else ""
    over = f", over {chain.trips} trips" if chain.trips > 1 else ""
    return f"the chain{through} ({ops}{over})"


def shares(pressure: Pressure) -> list[tuple[str, int]]:
    """What keeps the ports busy, and for how many cycles of one unit; the most first."""
    counts, cycles = Counter[str](), Counter[str]()
    for task, share in pressure.shares:
        counts[_work(task)] += 1
        cycles[_work(task)] += share
    return [(_times(counts[name], name), total) for name, total in cycles.most_common()]


def ports_text(pressure: Pressure) -> str:
    if not pressure.ports:
        return plural(sum(share for _, share in pressure.shares), "micro-op")
    names = sorted(pressure.ports, key=lambda name: (len(name) * name.isdigit(), name))
    noun = "port" if names[0].isdigit() else "unit"
    return f"{noun}{'s' * (pressure.units > 1)} {listed(names)}"


def pressure_text(pressure: Pressure) -> str:
    if not pressure.ports:
        return f"the issue width ({ports_text(pressure)}, at {pressure.units} a cycle)"
    work = _some([text for text, _ in shares(pressure)])
    return f"the busiest port ({work}, on {ports_text(pressure)})"

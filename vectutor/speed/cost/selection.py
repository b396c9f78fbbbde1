"""Chooses the machine sequences for a trip's graph, and gives each its figure.

A generic op's figure is under a pattern, such as `add(mul(i32,i32),i32)x4`: a tree of ops, whose
leaves are lane types, and then the number of lanes. `p` is an address and `m32` a mask for 32-bit
lanes. An op whose operands do not tell its type has that after a dot. The graph is covered with
the patterns that take the fewest micro-ops. What is wider than any pattern takes several of one.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from . import sums
from .cpus import Cpu, Figure, Ports
from .graph import FREE, Vertex, reached_from
from .shuffles import shuffle_figure
from .trips import Trip

NOTHING = Figure(0, (), (), ())
_DEEPEST = 3
_TYPED = {
    "load", "load2", "load3", "load4", "gather", "ones", "from_bits", "bitcast", "sext", "zext",
    "trunc", "fpext", "fptrunc", "sitofp", "uitofp", "fptosi", "fptoui",
}  # fmt: skip
_MASK_AT = {
    "select": 0, "branch": 0, "ones": 0, "compress": 0, "to_bits": 0, "any": 0,
    "maskedload": 1, "maskedstore": 1, "maskedgather": 2, "maskedscatter": 2,
}  # fmt: skip
_COMMUTING = frozenset(["add", "mul", "and", "or", "xor", "fadd", "fma"])
# These are recorded by the lanes of their operand, which are not the result's.
_OF_OPERAND = "first", "extract", "reduce_", "to_bits", "any", "partial"


@dataclass(eq=False, repr=False)
class Task:
    """A machine sequence, or, with no micro-ops, just a value."""

    node: Vertex
    figure: Figure
    inputs: list[Task] = field(default_factory=list)  # in the order of the figure's latencies


class _Cover(NamedTuple):
    text: str
    leaves: tuple[Vertex, ...]


class Selection:
    def __init__(self, trip: Trip) -> None:
        self.cpu: Cpu = trip.graph.cpu
        self.missing: list[str] = []  # the ops with no figure
        self._varying = trip.varying
        nodes = [each for each in reached_from(trip.roots) if each in trip.varying]
        self._uses = Counter([*trip.roots, *(x for node in nodes for x in set(node.operands))])
        best: dict[Vertex, tuple[int, Figure | None, tuple[Vertex, ...]]] = {}
        for node in nodes:
            choices = [
                (
                    figure.uops + sum(best[x][0] for x in leaves if self._is_private(x)),
                    figure,
                    leaves,
                )
                for figure, leaves in self._choices(node)
            ]
            best[node] = min(choices, key=lambda each: each[0], default=(0, None, node.operands))
        needed = set(trip.roots)
        for node in reversed(nodes):
            if node in needed:
                needed.update(best[node][2])
        self.tasks: dict[Vertex, Task] = {}
        for node in (each for each in nodes if each in needed):
            _, figure, leaves = best[node]
            if figure is None:
                self.missing.append(node.name or node.op)
            inputs = [self.tasks.get(each) or Task(each, NOTHING) for each in leaves]
            self.tasks[node] = Task(node, figure or NOTHING, inputs)
            self._fold_load(self.tasks[node])
        if self.cpu.isa == "neon":
            self._pair([task for task in self.tasks.values() if task.node.op in ("load", "store")])

    def _is_private(self, node: Vertex) -> bool:
        return self._uses[node] == 1 and node in self._varying

    def _choices(self, node: Vertex) -> Iterator[tuple[Figure, tuple[Vertex, ...]]]:
        if node.op in FREE:
            yield NOTHING, node.operands
        elif (
            figure := shuffle_figure(node, self.cpu)
            if node.op == "shuffle"
            else self.cpu.figure(node.op)
        ):
            yield figure, node.operands
        else:
            lanes = (node.operands[0] if node.op.startswith(_OF_OPERAND) else node).lanes
            for text, leaves in self._tiles(node, _DEEPEST):
                if figure := self._figure(text, lanes):
                    yield figure, leaves

    def _tiles(self, node: Vertex, depth: int) -> Iterator[_Cover]:
        """Each pattern that could start here. The smaller come first, and so win a tie."""
        options = []
        for position, operand in enumerate(node.operands):
            is_mask = _MASK_AT.get(node.op) == position
            mask = f"m{(operand if node.op in _OF_OPERAND else node).lane[1:]}"
            leaf = "p" if operand.op == "address" else mask if is_mask else operand.lane
            # What is hoisted costs nothing to do again. A load that is folded keeps its latency.
            is_own = self._is_private(operand) or operand not in self._varying
            is_folded = operand.op == "load" and node.op in ("add", "fadd")
            can_join = depth > 1 and operand.op not in FREE and is_own and not is_folded
            deeper = list(self._tiles(operand, depth - 1)) if can_join else []
            options.append([_Cover(leaf, (operand,)), *deeper])
        orders = [options, [*options[1::-1], *options[2:]]][: 1 + (node.op in _COMMUTING)]
        lane = f"m{node.lane[1:]}" if node.op == "from_bits" else node.lane
        head = f"{node.op}.{lane}" if node.op in _TYPED else node.op
        spelt = 1 if node.op in ("shl_k", "lshr_k", "ashr_k") else None  # not the count
        for parts in (parts for order in orders for parts in itertools.product(*order)):
            leaves = tuple(leaf for part in parts for leaf in part.leaves)
            yield _Cover(f"{head}({','.join(part.text for part in parts[:spelt])})", leaves)

    def _figure(self, pattern: str, lanes: int) -> Figure | None:
        fitting = [each for each in (64, 32, 16, 8, 4, 2) if each < 2 * lanes]
        for recorded in fitting or (1, 2):  # a masked access is of vectors only
            if figure := self.cpu.figure(f"{pattern}x{recorded}"):
                return figure.times(-(-lanes // recorded))
        return None

    def _pair(self, transfers: list[Task]) -> None:
        """Arm loads or stores two neighbouring registers with one instruction."""
        alone: dict[tuple[object, ...], Task] = {}
        for task in transfers:
            node, total = task.node, task.node.operands[0].sum
            pattern = f"load.{node.lane}(p)" if node.op == "load" else f"store(p,{node.lane})"
            if node.bytes != 16 or task.figure != self._figure(pattern, node.lanes):
                continue
            place, offset = (node.op, sums.variable_part(total)), total.get((), 0)
            other = alone.pop((*place, offset - 16), None) or alone.pop((*place, offset + 16), None)
            if other and (both := self._figure(pattern, 2 * node.lanes)):
                other.figure, task.figure = both, both._replace(uops=0, uses=())
            else:
                alone[(*place, offset)] = task

    def _fold_load(self, task: Task) -> None:
        """x86 reads one operand straight from memory, which saves a micro-op on some CPUs."""
        if not task.figure.uops or any(each.node.op == "address" for each in task.inputs):
            return
        for load in task.inputs:
            while load.node.op == "view" and load.inputs and self._is_private(load.node):
                load = load.inputs[0]
            if load.node.op == "load" and self._is_private(load.node):
                lane, add = load.node.lane, "fadd" if load.node.lane[0] == "f" else "add"
                patterns = f"{add}(load.{lane}(p),{lane})", f"{add}({lane},{lane})"
                both, alone = (self._figure(each, load.node.lanes) for each in patterns)
                if both and alone and both.uops - alone.uops < load.figure.uops:
                    uses = Counter[Ports](dict(both.uses)) - Counter(dict(alone.uses))
                    uops = max(both.uops - alone.uops, 0)
                    load.figure = load.figure._replace(uops=uops, uses=tuple(uses.items()))
                return

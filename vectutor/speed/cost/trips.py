"""What has to be done in each trip, once a compiler has hoisted and folded all that it can."""

from __future__ import annotations

from collections.abc import Callable

from vectutor.ir.program import Block, Program

from . import sums
from .cpus import Cpu
from .flow import Flow
from .graph import Graph, Vertex, reached_from, unviewed
from .operations import OpReader
from .sums import Sum
from .walk import TripWalk, Values


class Trip:
    """With no `header`, it is the whole of a kernel. Its work is what `roots` use, if it varies.

    `is_final` is for code that a compiler has been over, whose branches and accesses are meant.
    """

    def __init__(
        self,
        program: Program,
        header: Block | None,
        cpu: Cpu,
        is_final: bool,
        flow: Callable[[Program], Flow],
    ) -> None:
        self.program, self.header, self.graph = program, header, Graph(cpu)
        graph, reader = self.graph, OpReader(self.graph, is_final)
        self.walk, self._memory = TripWalk(reader, header, flow), reader.memory
        values: Values = {}
        for number, each in enumerate(program.inputs):
            values[id(each)] = given = graph.unknown("outside" if header else "input", each)
            given[0].is_restrict = program.contract(number).is_restrict
        inputs = header.inputs if header else []
        values |= {id(each): graph.unknown("carried", each) for each in inputs}
        starts = [unviewed(row) for each in inputs for row in graph.rows(values[id(each)])]
        passed = self.walk.walk(program, header or program.blocks[0], values)
        ends = [unviewed(row) for each in passed for row in graph.rows(each)]
        self.carried = dict(zip(starts, ends, strict=False))  # what each becomes in the next trip
        self._steps = _counters(self.carried)
        self._find_varying()
        self.elements = self._memory.elements(self._steps if header else None)
        counting = self._find_roots([] if header else ends)
        self.count: float | None = None  # of its trips, if that is a constant
        if header and counting and len(entries := flow(program).entries(header)) == 1:
            held = [self.walk.held(flow(program), values, each) for each in entries[0].operands]
            firsts = [unviewed(row) for each in held for row in graph.rows(each)]
            self.count = self._trips_until(counting[0], dict(zip(starts, firsts, strict=True)))

    def _find_varying(self) -> None:
        memory = self._memory
        loads = [each.node for each in memory.loads]
        pinned = memory.carry(self._steps, self.carried) if self.header else loads
        self.varying = {*pinned, *memory.lasting_stores(), *self.graph.effects}
        for node in reached_from(self.graph.nodes):
            is_source = node.op in ("carried", "input") and self._steps.get(node) != {}
            if is_source or not self.varying.isdisjoint(node.operands):
                self.varying.add(node)

    def _from_data(self, total: Sum) -> list[Vertex]:
        """The parts of a sum that vary otherwise than a counter does."""
        varying = [each for each in sums.unknowns(total) if each in self.varying]
        return [each for each in varying if each not in self._steps and each.op != "input"]

    def _find_roots(self, results: list[Vertex]) -> list[Vertex]:
        """Gives the comparisons that only count trips."""
        memory, steps = self._memory, self._steps
        # A compiler keeps what the counters add to an address in a register of its own.
        addresses = [each.address for each in (*memory.loads, *memory.stores)]
        for address in addresses:
            if len(data := self._from_data(address.sum)) < 2:
                address.operands = (*data, *address.operands[2:])
        self.roots, counting = [*memory.lasting_stores(), *self.graph.effects, *results], []
        for branch in (each for each in self.walk.tests if each in self.varying):
            (test,) = branch.operands
            is_plain = test.op in ("eq", "slt", "ult") and self.header
            if is_plain and not any(self._from_data(each.sum) for each in test.operands):
                counting.append(test)
            else:
                self.roots.append(branch)
        self.roots += [end for start, end in self.carried.items() if start not in steps]
        used = set(reached_from(self.roots))
        self.carried = {a: b for a, b in self.carried.items() if a in used or a not in steps}
        counters = [self.carried[each] for each in steps if each in used and steps[each]]
        self.roots += counters
        strides = [sums.growth(each.sum, steps) for each in addresses]
        self._add_counting(max(self._pointers(strides), bool(counting)) - bool(counters), counting)
        return counting

    def _pointers(self, strides: list[Sum]) -> int:
        """How many registers have to move on in each trip, for addresses with these strides."""
        sizes = {abs(size) for each in strides if (size := sums.as_number(each))}
        if self.graph.cpu.isa == "x86":  # an address can scale its index
            sizes -= {size * scale for size in sizes for scale in (2, 4, 8)}
        return len(sizes) + len({frozenset(x.items()) for x in strides if sums.unknowns(x)})

    def _add_counting(self, adds: int, tests: list[Vertex]) -> None:
        graph = self.graph
        fixed = graph.new("constant", "i64", 1)
        for _ in range(adds):
            graph.name = "the counter"
            start = graph.new("carried", "i64", 1)
            graph.name = "add"
            self.carried[start] = end = graph.like("add", start, fixed)
            self.roots.append(end)
            self.varying |= {start, end}
        for each in tests:
            graph.name = "branch"
            test = graph.like("eq", fixed, fixed, detail=each)
            self.roots.append(graph.like("branch", test))
            self.varying |= {test, self.roots[-1]}

    def _trips_until(self, test: Vertex, firsts: dict[Vertex, Vertex]) -> float | None:
        gap = sums.plus(test.operands[0].sum, test.operands[1].sum, -1)
        to_first = {each: sums.plus(first.sum, each.sum, -1) for each, first in firsts.items()}
        distance = sums.as_number(sums.plus(gap, sums.growth(gap, to_first)))
        step = sums.as_number(sums.growth(gap, self._steps))
        return abs(distance / step) if distance is not None and step else None


def _counters(carried: dict[Vertex, Vertex]) -> dict[Vertex, Sum]:
    """The numbers that grow by the same step in every trip, and their steps."""
    steps = {}
    for start, end in carried.items():
        step = sums.plus(end.sum, start.sum, -1)
        used = reached_from(sums.unknowns(step))
        if start.lanes == 1 and not any(each.op in ("carried", "address") for each in used):
            steps[start] = step
    return steps

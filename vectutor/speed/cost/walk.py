"""Walks one trip of a loop, or the whole of a kernel that has none, and reads it into a graph.

Calls are inlined, and short inner loops unrolled. At a branch on data, two short arms become a
select, as a compiler would have it; otherwise the walk takes the longer arm.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from vectutor.core.op import Op
from vectutor.core.value import Value, Vec
from vectutor.ir.program import Block, Call, Edge, Jump, Program
from vectutor.support.errors import VectutorError

from .flow import Flow, short_arms
from .graph import Held, Vertex
from .operations import NO_WORK, OpReader

MOST_UNROLLED = 16  # trips of an inner loop
_MOST_IN_ALL = 320  # enough for 16 rows of 16

Values = dict[int, Held]  # by the id of a Value


class InnerLoopError(VectutorError):
    """The trip has a loop in it that cannot be unrolled."""


class TripWalk:
    def __init__(
        self, reader: OpReader, header: Block | None, flow: Callable[[Program], Flow]
    ) -> None:
        self.graph, self.header, self._reader, self._flow = reader.graph, header, reader, flow
        self.unrolled = Counter[Block]()  # the trips of each inner loop
        self.instructions = 0
        self.has_branches = False  # at which it took the longer arm
        self.tests: list[Vertex] = []
        self._callers: list[Program] = []

    def walk(self, program: Program, block: Block, values: Values) -> list[Held]:
        """As far as the function's return, or the jump that ends the trip; gives their operands."""
        flow, visits = self._flow(program), Counter[Block]()
        header = None if self._callers else self.header
        while True:
            self._read(flow, block, values)
            if not isinstance(block.end, Jump):
                return [self.held(flow, values, each) for each in block.end.operands]
            target, passed = self._jump(flow, block, block.end, values)
            if target is header:
                return passed
            if header and header not in flow.loops[target]:
                raise InnerLoopError("This loop never makes a second trip.")
            if target in flow.loops[target]:
                visits[target] = visits[target] + 1 if target in flow.loops[block] else 0
                self.unrolled[target] += 1
                if visits[target] > MOST_UNROLLED or self.unrolled.total() > _MOST_IN_ALL:
                    raise InnerLoopError("This loop has another inside it.")
            values.update(zip(map(id, target.inputs), passed, strict=True))
            block = target

    def _read(self, flow: Flow, block: Block, values: Values) -> None:
        for op in block.ops:
            operands = [self.held(flow, values, each) for each in op.operands]
            if isinstance(op, Op):
                self.instructions += op.instruction.kind not in ("cast", "constant", *NO_WORK)
                results = self._reader.read(op, operands)
            elif op.callee.stands_for or op.callee in (flow.program, *self._callers):
                self.instructions += 1
                name = op.callee.stands_for or f"the recursion of {op.callee.name}"
                results = self._reader.unpriced(name, operands, op.results)
            else:
                given = dict(zip(map(id, op.callee.inputs), operands, strict=False))
                self._callers.append(flow.program)
                results = self.walk(op.callee, op.callee.blocks[0], given)
                self._callers.pop()
            values.update(zip(map(id, op.results), results, strict=False))

    def held(self, flow: Flow, values: Values, wanted: Value) -> Held:
        """What was made before the loop is worked out too, since addresses may share it."""
        waiting = [] if isinstance(wanted, Vec) else [wanted]
        while waiting:
            value = waiting.pop()
            if id(value) in values:
                continue
            op = flow.makers.get(id(value))
            if not (isinstance(op, Op) and (op.recipe.is_pure or op.instruction.kind == "address")):
                is_returned = isinstance(op, Call) and value.element.pointee
                values[id(value)] = self.graph.unknown(
                    "returned" if is_returned else "outside", value
                )
            elif missing := [
                x for x in op.operands if not isinstance(x, Vec) and id(x) not in values
            ]:
                waiting += [value, *missing]
            else:
                operands = [x if isinstance(x, Vec) else values[id(x)] for x in op.operands]
                effects = len(self.graph.effects)
                values.update(
                    zip(map(id, op.results), self._reader.read(op, operands), strict=True)
                )
                del self.graph.effects[effects:]
        return wanted if isinstance(wanted, Vec) else values[id(wanted)]

    def _jump(
        self, flow: Flow, block: Block, jump: Jump, values: Values
    ) -> tuple[Block, list[Held]]:
        edges = self._edges(flow, jump, values)
        if copy := flow.copies.get(block):
            self._reader.unpriced(copy.name, (), ())
            edges = [x for x in jump.edges if x.block not in flow.staying(block)]
        if len(edges) > 1 and jump.selector is not None:
            if not self._reader.memory.is_final and (arms := short_arms(flow, block)):
                return arms[-1], self._merged(flow, block, arms, values)
            edges = [x for x in edges if x.block in flow.staying(block)] or edges
            self.has_branches |= sum(flow.length[each.block] >= 0 for each in edges) > 1
            self.graph.name = "branch"
            (test,) = self.graph.rows(self.held(flow, values, jump.selector))
            self.tests.append(self.graph.like("branch", test))

        def length(edge: Edge) -> float:
            return (
                flow.length[edge.block] if flow.position[edge.block] > flow.position[block] else 0
            )

        edge = max(edges, key=length)
        return edge.block, [self.held(flow, values, each) for each in edge.operands]

    def _edges(self, flow: Flow, jump: Jump, values: Values) -> Sequence[Edge]:
        """Those that may be taken."""
        selector = None if jump.selector is None else self.held(flow, values, jump.selector)
        if not isinstance(selector, Vec):
            return jump.edges
        bits = int(selector.data.bits[0])
        return [jump.edges[jump.cases.index(bits) if bits in jump.cases else -1]]

    def _merged(self, flow: Flow, start: Block, arms: list[Block], values: Values) -> list[Held]:
        """Read every arm, and select what they pass to the block where they meet."""
        arrivals: dict[Block, list[tuple[Held, list[Held]]]] = {each: [] for each in arms}
        test: Held = ()
        passed: list[Held] = []
        for block in (start, *arms):
            if block is not start:
                if not arrivals[block]:
                    continue
                *others, (test, passed) = arrivals[block]
                for test, given in reversed(others):
                    self.graph.name = "select"
                    passed = [
                        self._selected(test, *pair) for pair in zip(given, passed, strict=True)
                    ]
                if block is arms[-1]:
                    break
                values.update(zip(map(id, block.inputs), passed, strict=True))
                self._read(flow, block, values)
            jump = block.end
            assert isinstance(jump, Jump)
            edges = self._edges(flow, jump, values)
            if len(edges) > 1 and jump.selector is not None:
                test = self.held(flow, values, jump.selector)
            for edge in edges:
                given = [self.held(flow, values, each) for each in edge.operands]
                arrivals[edge.block].append((test, given))
        return passed

    def _selected(self, test: Held, a: Held, b: Held) -> Held:
        if a is b:
            return a
        (mask,), rows = self.graph.rows(test), []
        for x, y in zip(self.graph.rows(a), self.graph.rows(b), strict=True):
            spread = mask if x.lanes == 1 else self.graph.node("splat", mask.lane, x.lanes, (mask,))
            rows.append(self._reader.arithmetic.selected(spread, x, y))
        return tuple(rows)

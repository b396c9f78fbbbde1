"""Writes a stretch of a Program as one Python function.

A stretch starts at some point, and follows the jumps within its loop as nested `if`s. It ends at
a call, a return, another loop, or where it has grown long. Lanes are in local variables inside
it, and in the frame's `Registers` between stretches.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from vectutor.core.flags import flag_check
from vectutor.core.op import Op
from vectutor.core.primitive import Node
from vectutor.core.recipe import Recipe
from vectutor.core.value import Value, Vec
from vectutor.ir.flow_facts import FlowFacts
from vectutor.ir.program import Block, Call, Edge, Jump, Return

from .lanes import Lanes, NotOrdinaryError
from .meanings import MEANINGS, Names
from .python_source import Namespace, OpSource, listed

Registers = dict[int, Any]  # by id: the Lanes of each value, and the trip of each loop's header
Code = Callable[[Registers], tuple["Exit", int, tuple[Lanes, ...]]]  # also its work, and operands
LONGEST_WORK = 200_000  # lines that a loop runs before it comes up for air
_MOST_LANES = 128  # in more, numpy is quicker
_MOST_LINES = 800
_MOST_DEPTH = 30


@dataclass(eq=False)
class Point:
    """A place in a function."""

    facts: FlowFacts
    block: Block
    position: int
    code: Code | None = field(default=None, init=False)


class Exit(NamedTuple):
    """A way out of a stretch. After a call, the run goes on at `target`."""

    source: Block
    target: Point | None
    call: Call | None = None


class RunHooks(NamedTuple):
    """What the code needs of the run."""

    namespace: Namespace
    point: Callable[[FlowFacts, Block, int], Point]
    constant: Callable[[Vec], Lanes]
    is_news: Callable[[Block], bool]  # such a block is never part of another's stretch
    by_recipe: Callable[..., Sequence[Lanes]]  # from the block, the op and its operands
    stuck: Callable[[Block, Jump, Lanes], NoReturn]


class StretchWriter:
    def __init__(self, start: Point, run: RunHooks) -> None:
        self._start, self._run, self._facts = start, run, start.facts
        self._namespace, self._bound = run.namespace, run.namespace.bound
        self._loaded: dict[Value, Names] = {}
        self._lines: list[str] = []

    def code(self) -> Code:
        start = self._start
        live = self._facts.live(start.block, start.position)
        inputs = {v: self._names(v, {}) for v in start.block.inputs if v in live}
        self._block(start.block, start.position, inputs, 0, 0)
        loads = [f" {listed(names)} = r[{id(value)}]" for value, names in self._loaded.items()]
        text = "\n".join(["def stretch(r):", *loads, " work = 0", " while True:", *self._lines])
        exec(compile(text, f"<{self._facts.program.name}>", "exec"), self._namespace)
        code: Code = self._namespace.pop("stretch")
        return code

    def _write(self, depth: int, *lines: str) -> None:
        self._lines += [" " * (2 + depth) + line for line in lines]

    def _names(self, value: Value, made: dict[Value, Names]) -> Names:
        if isinstance(value, Vec):
            return [*map(self._namespace.literal, self._run.constant(value))]
        if value not in made and value not in self._loaded:
            self._loaded[value] = self._namespace.variables(value.type.lanes)
        return made[value] if value in made else self._loaded[value]

    def _tuples(self, values: Iterable[Value], made: dict[Value, Names]) -> str:
        return listed([listed(self._names(value, made)) for value in values])

    def _block(
        self, block: Block, first: int, made: dict[Value, Names], depth: int, work: int
    ) -> None:
        for position, op in enumerate(block.ops[first:], first):
            if isinstance(op, Call):
                after = Exit(block, self._run.point(self._facts, block, position + 1), op)
                return self._leave(after, self._tuples(op.operands, made), made, depth, work)
            work += self._op(block, op, made, depth)
        end = block.end
        if isinstance(end, Return):
            results = self._tuples(end.operands, made)
            return self._leave(Exit(block, None), results, made, depth, work)
        if end.selector is not None:
            (selector,) = self._names(end.selector, made)
            stuck = f"{self._bound(self._run.stuck)}({self._bound(block)}, {self._bound(end)}"
            self._write(depth, f"if type({selector}) is Opaque: {stuck}, ({selector},))")
            for case, edge in zip(end.cases, end.edges, strict=False):
                self._write(depth, f"if {selector} == {case}:")
                self._edge(block, edge, dict(made), depth + 1, work + 2)
        return self._edge(block, end.edges[-1], made, depth, work + 1)

    def _edge(
        self, source: Block, edge: Edge, made: dict[Value, Names], depth: int, work: int
    ) -> None:
        target, loops = edge.block, self._facts.loops
        pairs = zip(target.inputs, edge.operands, strict=True)
        given = {slot: self._names(value, made) for slot, value in pairs}
        is_header = target in loops[target]
        for header in loops[target]:
            if header not in loops[source]:
                self._write(depth, f"r[{id(header)}] = {0 if header is target else -1}")
            elif header is target:
                self._write(depth, f"r[{id(header)}] += 1")
        if (target, 0) == (self._start.block, self._start.position):
            used = [value for value in target.inputs if value in self._loaded]
            old, new = ([x for v in used for x in names[v]] for names in (self._loaded, given))
            again = f"{listed(old)} = {listed(new)}"
            self._write(depth, f"if work < {LONGEST_WORK}: work += {work}; {again}; continue")
        made.update(given)
        is_long = len(self._lines) > _MOST_LINES or depth > _MOST_DEPTH or work > _MOST_LINES
        if is_header or is_long or loops[target] != loops[source] or self._run.is_news(target):
            exit = Exit(source, self._run.point(self._facts, target, 0))
            return self._leave(exit, "()", made, depth, work)
        return self._block(target, 0, made, depth, work)

    def _leave(
        self, exit: Exit, operands: str, made: dict[Value, Names], depth: int, work: int
    ) -> None:
        needed = self._facts.live(exit.target.block, exit.target.position) if exit.target else ()
        self._write(depth, *(f"r[{id(v)}] = {listed(made[v])}" for v in made if v in needed))
        self._write(depth, f"return {self._bound(exit)}, work + {work}, {operands}")

    def _op(self, block: Block, op: Op, made: dict[Value, Names], depth: int) -> int:
        """Write it, and give the work that it is."""
        operands = [self._names(value, made) for value in op.operands]
        given = ", ".join([self._bound(block), self._bound(op), *map(listed, operands)])
        source = OpSource(self._namespace, op.site)
        try:
            results = plain_results(op, operands, source)
        except NotOrdinaryError:
            source.lines = []
            results = [self._namespace.variables(value.type.lanes) for value in op.results]
            self._write(depth, self._by_recipe(results, given))
        if source.lines:
            self._write(depth, "try:", *(f" {line}" for line in source.lines))
            self._write(depth, f"except NOT_ORDINARY: {self._by_recipe(results, given)}")
        made.update(zip(op.results, results, strict=True))
        return source.work

    def _by_recipe(self, results: Sequence[Names], given: str) -> str:
        return f"{listed([*map(listed, results)])} = {self._bound(self._run.by_recipe)}({given})"


def plain_results(op: Op, operands: Sequence[Names], source: OpSource) -> list[Names]:
    """Unless it takes no line at all, each lane is in a variable of the op's own."""
    results = _evaluated(op.recipe, operands, source)
    if op.flags:
        types = tuple(value.type for value in (*op.recipe.results, *op.recipe.inputs))
        results = _evaluated(flag_check(op.flags, types), [*results, *operands], source)
    return [source.owned(lanes) for lanes in results] if source.lines else results


def _evaluated(recipe: Recipe, inputs: Sequence[Names], source: OpSource) -> list[Names]:
    def apply(node: Node, operands: list[Names]) -> Names | None:
        if node.primitive not in MEANINGS:
            raise NotOrdinaryError
        return MEANINGS[node.primitive](source, node, *operands)

    values = [*recipe.sources, *(node.result for node in recipe.nodes if node.result is not None)]
    if any(value.type.lanes > _MOST_LANES for value in values):
        raise NotOrdinaryError
    lanes = recipe.evaluate(inputs, source.constant, apply)
    return [lanes[result] for result in recipe.results]

"""What a run needs to know about one function's blocks."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, cached_property

from vectutor.core.value import Value, Vec

from .control_flow import in_order, loops, operands_at_end
from .program import Block, Call, Jump, Program


class FlowFacts:
    def __init__(self, program: Program) -> None:
        self.program, self.loops = program, loops(program)
        self.is_endless = cache(self._is_endless)

    def live(self, block: Block, position: int) -> set[Value]:
        """The values that are there before an op of a block, and may still be used."""
        return _live_before(block, position, self._live_in)

    def body(self, header: Block) -> list[Block]:
        """The blocks of a loop, each before those that it leads to."""
        return [block for block, headers in self.loops.items() if header in headers]

    def _is_endless(self, header: Block) -> bool:
        """Whether a loop that has made one trip will plainly make the same one for ever."""
        body = self.body(header)
        varying = {value for block in body for value in block.inputs}
        for op in (op for block in body for op in block.ops):
            if isinstance(op, Call):
                return False
            if not (op.recipe.is_pure and varying.isdisjoint(_variables(op.operands))):
                varying.update(op.results)
        selectors = [block.end.selector for block in body if isinstance(block.end, Jump)]
        return varying.isdisjoint(_variables(each for each in selectors if each is not None))

    @cached_property
    def _live_in(self) -> dict[Block, set[Value]]:
        """Apart from the block's own inputs."""
        live_in: dict[Block, set[Value]] = {block: set() for block in self.loops}
        backwards, has_grown = in_order(self.program)[::-1], True
        while has_grown:
            has_grown = False
            for block in backwards:
                live = _live_before(block, 0, live_in).difference(block.inputs)
                has_grown |= len(live) > len(live_in[block])
                live_in[block] = live
        return live_in


def _live_before(block: Block, position: int, live_in: dict[Block, set[Value]]) -> set[Value]:
    live = _variables(operands_at_end(block)).union(*(live_in[each] for each in block.successors))
    for op in reversed(block.ops[position:]):
        live.difference_update(op.results)
        live |= _variables(op.operands)
    return live


def _variables(values: Iterable[Value]) -> set[Value]:
    return {value for value in values if not isinstance(value, Vec)}

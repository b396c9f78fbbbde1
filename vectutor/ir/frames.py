"""The calls of a run that have not yet returned."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from vectutor.core.memory import Buffer
from vectutor.core.value import Value, Vec

from .control_flow import next_trips
from .flow_facts import FlowFacts
from .program import Block, Call, Program


class Frame:
    def __init__(self, facts: FlowFacts, call: Call | None, caller: Frame | None) -> None:
        self.facts, self.call = facts, call
        # The loops round the call, and the trip of each.
        self._outer = (caller.headers, caller.iteration) if caller else ((), ())
        self.programs: frozenset[Program] = frozenset([facts.program]).union(
            caller.programs if caller else ()
        )
        self.values: dict[Value, Vec] = {}
        self.trips: dict[Block, int] = {}
        self.on_stack: list[Buffer] = []

    def enter(self, block: Block, inputs: Sequence[Vec]) -> None:
        self.values.update(zip(block.inputs, inputs, strict=True))
        self.go_to(block, 0, next_trips(self.trips, block, self.facts.loops[block]))

    def go_to(self, block: Block, position: int, trips: dict[Block, int]) -> None:
        self.block, self.position, self.trips = block, position, trips
        self.headers: tuple[Block, ...] = (*self._outer[0], *trips)
        self.iteration: tuple[int, ...] = (*self._outer[1], *trips.values())


def end_call(call: Call, on_stack: Iterable[Buffer]) -> None:
    for local in on_stack:
        local.released = local.released or f"when {call.callee.name} returned"

"""One path through a program, and how two become one where they meet."""

from __future__ import annotations

from dataclasses import dataclass, field

from vectutor.core.patches import Patched, whole
from vectutor.ir.program import Block

from . import terms
from .formula import TRUE, Term
from .lanes import Lanes, choose_lane
from .memory import SymbolicMemory


@dataclass
class Path:
    conditions: tuple[Term, ...]  # what holds for just these runs
    values: dict[int, Lanes | Patched[Lanes]]  # by the id of each Value, which is slow to hash
    memory: SymbolicMemory
    trips: dict[Block, int] = field(default_factory=dict)  # of each loop that it is in
    chosen_trips: dict[Block, int] = field(default_factory=dict)  # those that data decided on

    def merge(self, other: Path) -> None:
        shared = 0
        for ours, theirs in zip(self.conditions, other.conditions, strict=False):
            if ours is not theirs:
                break
            shared += 1
        this_way, that_way = (terms.all_of(path.conditions[shared:]) for path in (self, other))
        self.conditions = self.conditions[:shared]
        if (one_way := terms.bit_or(this_way, that_way)) is not TRUE:
            self.conditions += (one_way,)
        self.values = {
            value: ours
            if ours is other.values[value]
            else _choose_lanes(this_way, whole(ours), whole(other.values[value]))
            for value, ours in self.values.items()
            if value in other.values
        }
        self.memory.merge(this_way, other.memory)


def _choose_lanes(condition: Term, a: Lanes, b: Lanes) -> Lanes:
    return a if a is b else [choose_lane(condition, *pair) for pair in zip(a, b, strict=True)]

"""What `lower` gives: every program on the way down, and the reason for each rewrite."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from vectutor.core.op import Op
from vectutor.ir.control_flow import functions
from vectutor.ir.program import Program
from vectutor.support import services
from vectutor.support.services import Displayed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FREE = ("cast", "constant")  # these cost no instruction


@dataclass(frozen=True, eq=False, repr=False)
class Rewrite:
    """One use of one rule, with a sentence on what changed and why that is legal."""

    rule: str
    sentence: str
    before: Program
    after: Program

    def __repr__(self) -> str:
        return f"{self.rule}: {self.sentence}"


def rules_text(rewrites: Iterable[Rewrite]) -> str:
    """The name of each rule that was used, once."""
    return ", ".join(dict.fromkeys(each.rule for each in rewrites))


@dataclass(eq=False, repr=False)
class Lowering(Displayed):
    """The rewrites in order, and the reasons for which rules left things alone."""

    original: Program
    rewrites: list[Rewrite] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)

    @property
    def programs(self) -> list[Program]:
        """The original, and then the program after each rewrite."""
        return [self.original, *(rewrite.after for rewrite in self.rewrites)]

    @property
    def program(self) -> Program:
        """The last program, which is the original if no rule applied."""
        return self.programs[-1]

    def _draw_(self, *others: Lowering, **options: object) -> Figure:
        return services.draw_lowerings(self, *others, **options)

    def _steps_(self, **options: object) -> object:
        return services.lowering_stepper(self, **options)

    def __repr__(self) -> str:
        steps = [f"{number}. {rewrite}" for number, rewrite in enumerate(self.rewrites, 1)]
        return "\n".join([*steps, *self.reasons, *map(repr, functions(self.program))])


def counts(program: Program) -> Counter[str]:
    """How many ops of each kind a program and its callees have, without those that are free."""
    kinds: Counter[str] = Counter()
    for function in functions(program):
        kinds.update(_kind(op) for op in function.ops if op.instruction.kind not in _FREE)
        kinds.update("branch" for block in function.blocks if len(block.successors) > 1)
    return kinds


def _kind(op: Op) -> str:
    """A shuffle that stands for a blend counts as one, since no value changes its lane."""
    return "blend" if "_blend_" in op.note else op.instruction.kind

"""What `lower` gives: every program on the way down, and the words between them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from vectutor.core.program import Op, Program
from vectutor.core.value import Displayed

from .editor import functions

_FREE = ("cast", "constant")  # these cost no instruction


@dataclass(frozen=True, eq=False, repr=False)
class Rewrite:
    """One use of one rule. `removed` are ops of `before`, and `added` are ops of `after`."""

    rule: str
    sentence: str
    before: Program
    after: Program
    removed: frozenset[Op]
    added: frozenset[Op]

    def __repr__(self) -> str:
        return f"{self.rule}: {self.sentence}"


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

    def __repr__(self) -> str:
        steps = [f"{number}. {rewrite}" for number, rewrite in enumerate(self.rewrites, 1)]
        return "\n".join([*steps, *self.reasons, *map(repr, functions(self.program))])


def counts(program: Program) -> Counter[str]:
    """How many ops of each kind a program and its callees have, without those that are free."""
    kinds: Counter[str] = Counter()
    for function in functions(program):
        kinds.update(op.instruction.kind for op in function.ops if op.instruction.kind not in _FREE)
        kinds.update("branch" for block in function.blocks if len(block.successors) > 1)
    return kinds

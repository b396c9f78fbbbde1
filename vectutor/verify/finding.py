"""What one case of a comparison came to."""

from __future__ import annotations

from enum import IntEnum
from typing import Literal, NamedTuple

from vectutor.verify.symbolic.expression_trees import ExpressionTree
from vectutor.verify.testing.counterexample import Counterexample

# A case is "regrouped" if it differs only as an earlier one was shown to.
Kind = Literal["undefined", "proved", "regrouped", "reordered", "tested", "different"]


class Method(IntEnum):
    """How a case was proved, the simplest first."""

    FORMULAS, REASSOCIATION, EVERY_INPUT, SOLVER = range(4)


class Finding(NamedTuple):
    kind: Kind
    method: Method = Method.FORMULAS
    reason: str = ""  # why there is no proof, in words that can follow "because"
    counterexample: Counterexample | None = None
    trees: tuple[ExpressionTree, ...] = ()
    is_regrouping: bool = False  # the difference goes once floats may be regrouped
    is_always_defined: bool = False

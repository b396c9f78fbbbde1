"""What counts as the same outcome."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from vectutor.core.arithmetic import CONVERT
from vectutor.core.primitive import Node
from vectutor.ir.control_flow import functions
from vectutor.ir.program import Program


class Rules(NamedTuple):
    # "open": where p's arithmetic gives a NaN, q may give any. "any": and q's may stand for p's.
    nans: Literal["exact", "open", "any"] = "exact"
    ulps: float | None = None
    is_llvm: bool = False  # then poison is worse than undef, and an input may be either

    @staticmethod
    def of(p: Program, q: Program, any_nan: bool = False, ulps: float | None = None) -> Rules:
        is_llvm = p.language == q.language == "llvm"
        rules = {rule for program in (p, q) for rule in _nan_rules(program)}
        # C, LLVM and MLIR leave open which NaN comes out, so hardware's is as right as ours. To
        # the optimiser, an intrinsic's arithmetic is C's.
        is_mixed = "any" in rules and len(rules) > 1
        if rules and (any_nan or is_mixed or ulps is not None or p.is_optimised or q.is_optimised):
            return Rules("any", ulps, is_llvm)
        is_open = any(each.language != "python" and "any" in _nan_rules(each) for each in (p, q))
        return Rules("open" if is_open else "exact", ulps, is_llvm)


def picks_a_nan(node: Node) -> bool:
    """Whether it is float arithmetic, and not a move of bits."""
    if node.primitive is CONVERT:
        return node.type.element.is_float and node.operands[0].element.is_float
    return getattr(node.primitive, "has_nan_rule", False)


def _nan_rules(program: Program) -> Iterator[str]:
    ops = (op for function in functions(program) for op in function.ops)
    for recipe, isa in {op.recipe: op.instruction.isa for op in ops}.items():
        own = {"x86": "x86", "neon": "arm"}.get(isa, "any")
        yield from (node.attribute or own for node in recipe.nodes if picks_a_nan(node))

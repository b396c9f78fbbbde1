"""Signs that p may give more than its runs have shown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from vectutor.core.lifetime import EXPOSE
from vectutor.core.moves import FREEZE, SELECT
from vectutor.core.trace import Trace
from vectutor.ir.clauses import EITHER, ROUGHLY
from vectutor.ir.control_flow import nodes
from vectutor.ir.dataflow import ops_fed_by
from vectutor.ir.program import Program
from vectutor.support import floats
from vectutor.support.types import Array, Element

from .counterexample import Counterexample


def may_pick_its_way(p: Program, trace: Trace, found: Counterexample) -> bool:
    """Two picks show too little of all that a freeze may give. But no pick is itself undefined."""
    freezes = {
        step.op
        for step in trace.steps
        if step.op and any(node.primitive is FREEZE for node in step.recipe.nodes)
        if not step.operands[0].data.is_defined
    }
    if not freezes or not (found.is_undefined or found.error):
        return bool(freezes)
    users = [user for op in freezes for user in ops_fed_by(p, op.results[0])]
    is_chosen_by = any(node.primitive is SELECT for op in users for node in op.recipe.nodes)
    return (
        len(p.blocks) > 1 or is_chosen_by or any(op.flags or not op.recipe.is_pure for op in users)
    )


def liberty(program: Program) -> str:
    """What it leaves open."""
    for node in nodes(program):
        if node.primitive in (EITHER, ROUGHLY, FREEZE):
            why = getattr(node.attribute, "why", node.attribute)
            return str(why or "freeze may pick any value")
    return f"{'an address' if sees_addresses(program) else 'which NaN comes out'} is left open"


def sees_addresses(program: Program) -> bool:
    return any(node.primitive is EXPOSE for node in nodes(program))


def is_extreme(element: Element, bits: Array) -> Array:
    """Whether it is not 0, and has an exponent outside the middle quarter."""
    size, top = bits & (floats.sign_bit(element) - 1), floats.infinity(element) // 8
    return np.asarray((size != 0) & ((size < 3 * top) | (size > 5 * top)))


def has_any(trace: Trace, test: Callable[[Element, Array], Array]) -> bool:
    """Whether any float of a run passes a test."""
    by_element = defaultdict(list)
    for value in (each for step in trace.steps for each in (*step.operands, *step.results)):
        if value.element.is_float:
            by_element[value.element].append(value.data.bits)
    return any(test(element, np.concatenate(bits)).any() for element, bits in by_element.items())

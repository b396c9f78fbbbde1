"""What a step that failed was trying to do."""

from __future__ import annotations

import numpy as np

from vectutor.core.access import GATHER, SCATTER, Access, read
from vectutor.core.memory import buffer_at, window
from vectutor.core.origin import UNDEFINED, Data
from vectutor.core.recipe import Effects, Node
from vectutor.core.trace import Step
from vectutor.core.value import Value


def attempt(step: Step) -> tuple[dict[Value, Data], list[Access]]:
    """The step's values and accesses had nothing been checked. Memory is left alone."""
    accesses: list[Access] = []

    def apply(node: Node, operands: list[Data]) -> Data | None:
        if node.primitive in (GATHER, SCATTER):
            wanted = _wanted(node, *operands[:3])
            accesses.extend(wanted)
            unknown = operands[3].undefined_at(operands[2].bits != 0)
            return read([_inside(access) for access in wanted], unknown)
        if node.primitive.pure:
            return node.primitive.run(node, Effects(step.name), *operands)
        return None if node.result is None else Data.filled(node.type, UNDEFINED)

    with np.errstate(all="ignore"):
        inputs = [operand.data for operand in step.operands]
        values = step.recipe.evaluate(inputs, lambda constant: constant.data, apply)
    if not accesses:
        values |= {result: Data.filled(result.type, UNDEFINED) for result in step.recipe.results}
    return values, accesses


def _wanted(node: Node, base: Data, offsets: Data, mask: Data) -> list[Access]:
    starts = np.broadcast_to(base.bits.view(np.int64), mask.bits.shape)
    on = (mask.bits != 0) & ~(base.undefined | offsets.undefined)
    accesses = []
    for start in np.unique(window(starts[on])).tolist():
        lanes = np.flatnonzero(on & (window(starts) == start))
        if (owner := buffer_at(int(starts[lanes[0]]))) is not None:
            places = starts[lanes] - owner.address + offsets.bits.view(np.int64)[lanes]
            accesses.append(Access(node, owner, lanes, places, owner.now.version))
    return accesses


def _inside(access: Access) -> Access:
    inside = (access.offsets >= 0) & (access.offsets <= access.buffer.size - access.element.size)
    return access._replace(lanes=access.lanes[inside], offsets=access.offsets[inside])

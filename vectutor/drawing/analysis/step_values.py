"""Every value inside a step, worked out again from its operands. Memory is left alone."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from vectutor.core.access import GATHER, SCATTER, Access, read
from vectutor.core.memory import buffer_at, window
from vectutor.core.origin import UNDEFINED, Data
from vectutor.core.primitive import Node
from vectutor.core.trace import Step
from vectutor.core.value import Value


def replay(step: Step) -> dict[Value, Data]:
    """The values of the recipe as they were when the step ran."""

    def recall(node: Node, operands: list[Data]) -> Data | None:
        if node.primitive is GATHER:
            return read([each for each in step.accesses if each.node is node], operands[-1])
        given = dict(zip(step.recipe.results, step.results, strict=True))
        return None if node.result is None else given.get(node.result, step.results[0]).data

    return _values(step, recall)


def attempt(step: Step) -> tuple[dict[Value, Data], list[Access]]:
    """The values and accesses that a step which failed would have had, with nothing checked."""
    accesses: list[Access] = []

    def unchecked(node: Node, operands: list[Data]) -> Data | None:
        if node.primitive not in (GATHER, SCATTER):
            return None if node.result is None else Data.filled(node.type, UNDEFINED)
        base, offsets, mask, lanes = operands
        wanted = _wanted(node, base, offsets, mask)
        accesses.extend(wanted)
        return read([_inside(access) for access in wanted], lanes.undefined_at(mask.bits != 0))

    values = _values(step, unchecked)
    if not accesses:
        values |= {result: Data.filled(result.type, UNDEFINED) for result in step.recipe.results}
    return values, accesses


def _values(step: Step, impure: Callable[[Node, list[Data]], Data | None]) -> dict[Value, Data]:
    def apply(node: Node, operands: list[Data]) -> Data | None:
        return node.compute(operands) if node.primitive.pure else impure(node, operands)

    inputs = [operand.data for operand in step.operands]
    return step.recipe.evaluate(inputs, lambda constant: constant.data, apply)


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

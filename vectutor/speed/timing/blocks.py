"""The work for a kernel of one size: a call for block after block, each a copy of its examples."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from vectutor.core.value import Vec
from vectutor.ir.control_flow import functions
from vectutor.ir.program import Program
from vectutor.support.words import listed

from .job import Job, RepeatedMemory


class Blocks:
    power = 1

    def __init__(self, program: Program, examples: Job, given: Mapping[str, Any]) -> None:
        whole = examples.taking(program, given)
        seen = whole.footprint(program, "on its inputs")
        blocks = {k: _block(program, x, seen.regions[k].end) for k, x in whole.regions.items()}
        self._job = whole._replace(regions=blocks)
        registers = [x.type for x in whole.arguments.values() if isinstance(x, Vec) and x.shape]
        results = program.result_types
        self._own_bytes = sum(each.bits // 8 for each in (*registers, *results))
        self._own_bytes += sum(each.met * each.element.size for each in seen.regions.values())
        # Beside other data, a global is a table.
        data = {} if registers or blocks else {k: x for k, x in seen.globals.items() if x.met}
        self._shared_bytes = sum(each.met * each.element.size for each in data.values())
        self._elements = max(
            1,
            sum(each.lanes for each in results),
            *(each.lanes for each in registers),
            *(each.met for each in (*seen.regions.values(), *data.values())),
        )
        self.element_bytes = (self._own_bytes + self._shared_bytes) / self._elements
        self.is_repeatable = whole.is_repeatable(program, "on its own output")
        self.cautions: list[str] = []
        block = f"{self._elements:,} elements" if self._elements > 1 else "one element"
        same = f", always from {listed(sorted(str(each.name) for each in data))}" if data else ""
        self.remark = f"takes {block} in a call{same}."

    def job(self, n: int) -> Job:
        calls = max(1, n // self._elements)
        touched = calls * self._own_bytes + self._shared_bytes
        return self._job._replace(calls=calls, elements=calls * self._elements, touched=touched)


def _block(program: Program, region: RepeatedMemory, end: int) -> RepeatedMemory:
    """It is whole registers, so that every call has the alignment of the first."""
    ops = (op for function in functions(program) for op in function.ops)
    accesses = (op for op in ops if op.instruction.kind in ("load", "store"))
    bits = max((x.type.bits for op in accesses for x in (*op.operands, *op.results)), default=8)
    widest = max(min(bits & -bits, 512) // (8 * region.element.size), 1)
    unit = min(1 << max(end - 1, 0).bit_length(), widest)
    block = region._replace(length=math.ceil(max(end, 1) / unit) * unit)
    return block._replace(pattern=np.resize(region.pattern, block.size))

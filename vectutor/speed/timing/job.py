"""The inputs of a kernel at one size, in a form that both the model and the CPU can run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vectutor.core.copies import owners_of
from vectutor.core.memory import Buffer
from vectutor.core.trace import Trace
from vectutor.core.value import Vec
from vectutor.ir import interpreter
from vectutor.ir.program import Program
from vectutor.support.errors import LimitError
from vectutor.support.limits import limits
from vectutor.support.types import Array, Type

_RECORDED = 100  # steps of a loop, where all that matters is whether it has a fault


class RepeatedMemory(NamedTuple):
    """Memory of `length` elements like those of `example`, in which a pattern of bits repeats."""

    example: Buffer
    pattern: Array
    length: int

    @staticmethod
    def of(example: Buffer) -> RepeatedMemory:
        return RepeatedMemory(
            example, example.now.bytes.view(example.element.container), len(example)
        )

    @property
    def size(self) -> int:
        return self.length * self.example.element.size

    def buffer(self) -> Buffer:
        type = Type(self.example.element, (self.length,))
        return Buffer(type, np.resize(self.pattern, self.length), self.example.name)


class BufferOffset(NamedTuple):
    """Where a pointer points: into the region that stands for a buffer, so many bytes on."""

    owner: Buffer
    offset: int


def argument_of(given: Vec | Buffer) -> Vec | BufferOffset:
    if isinstance(given, Buffer):
        return BufferOffset(given, 0)
    for owner in owners_of(given):
        return BufferOffset(owner, int(given.data.bits[0]) - owner.address)
    return given


class Job(NamedTuple):
    regions: Mapping[Buffer, RepeatedMemory]
    arguments: Mapping[str, Vec | BufferOffset]
    calls: int = 1  # each on the next block of every region
    elements: int = 0
    touched: int = 0  # about how many bytes it reads or writes

    def reaches(self, program: Program, when: str) -> dict[Buffer, int]:
        """How many elements of each region a run of the model gets to."""
        buffers = {owner: region.buffer() for owner, region in self.regions.items()}
        trace = checked_run(program, self._inputs(program, buffers), when, records_all=True)
        ends = dict.fromkeys(buffers.values(), 0)
        for access in (access for step in trace.steps for access in step.accesses):
            end = int(access.offsets.max()) + access.element.size
            ends[access.buffer] = max(end, ends.get(access.buffer, 0))
        return {owner: -(-ends[each] // each.element.size) for owner, each in buffers.items()}

    def check(self, program: Program, when: str) -> None:
        buffers = {owner: region.buffer() for owner, region in self.regions.items()}
        checked_run(program, self._inputs(program, buffers), when)

    def _inputs(self, program: Program, buffers: Mapping[Buffer, Buffer]) -> dict[str, Vec]:
        inputs = {}
        for slot, (key, each) in zip(program.inputs, self.arguments.items(), strict=True):
            if isinstance(each, BufferOffset):
                start = buffers[each.owner].pointer
                moved = start.data._replace(bits=start.data.bits + np.uint64(each.offset))
                each = Vec(slot.type, moved, slot.name)
                each.buffers = start.buffers
            inputs[key] = each
        return inputs


def checked_run(
    program: Program, inputs: Mapping[str, Vec], when: str, records_all: bool = False
) -> Trace:
    """A kernel with a fault never gets to the CPU."""
    allowed = replace(limits, loop_steps=_RECORDED)
    trace = interpreter.try_run(program, (), inputs, limits=allowed, records_all=records_all)
    if error := trace.error:
        is_needless = records_all and isinstance(error, LimitError)
        advice = " Or give each buffer as a function of n, to save this run." * is_needless
        error.args = (
            f"{program.name} is not timed, since the model stops {when}: {error.args[0]}{advice}",
        )
        raise error
    return trace

"""The inputs of a kernel at one size, in a form that both the model and the CPU can run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from vectutor.core.copies import owners_of
from vectutor.core.memory import Buffer
from vectutor.core.trace import Trace
from vectutor.core.value import Vec
from vectutor.ir import interpreter
from vectutor.ir.control_flow import captured_buffers
from vectutor.ir.program import Program
from vectutor.read.given_inputs import conform
from vectutor.support.limits import limits
from vectutor.support.types import Array, Element, Type

_RECORDED = 100  # steps of a loop, where all that matters is whether it has a fault


class RepeatedMemory(NamedTuple):
    """Memory of `length` elements, in which a pattern of bytes repeats."""

    element: Element
    pattern: Array
    length: int
    item_size: int  # in bytes: that of the struct that it holds, or else of an element

    @staticmethod
    def of(owner: Buffer) -> RepeatedMemory:
        item = owner.record or owner.element
        return RepeatedMemory(owner.element, owner.now.bytes, len(owner), item.size)

    @property
    def size(self) -> int:
        return self.length * self.element.size

    def buffer(self, name: str) -> Buffer:
        bits = np.resize(self.pattern, self.size).view(self.element.container)
        return Buffer(Type(self.element, (self.length,)), bits, name)


class BufferOffset(NamedTuple):
    """Where a pointer points: into a region, so many bytes on."""

    region: str
    offset: int


class ElementsMet(NamedTuple):
    """What a run did to one buffer, in its elements."""

    end: int  # how far it reached
    met: int  # how many it read or wrote
    element: Element


class Footprint(NamedTuple):
    """What a run of the model did."""

    regions: Mapping[str, ElementsMet]
    globals: Mapping[Buffer, ElementsMet]  # but not constants
    steps: int

    @property
    def reaches(self) -> dict[str | Buffer, ElementsMet]:
        return {**self.regions, **self.globals}  # type: ignore[dict-item]

    @property
    def bytes(self) -> int:
        return sum(each.met * each.element.size for each in self.reaches.values())


class Job(NamedTuple):
    regions: Mapping[str, RepeatedMemory]  # named after the first argument that points there
    arguments: Mapping[str, Vec | BufferOffset]
    calls: int = 1  # each on the next block of every region
    elements: int = 0
    touched: int = 0  # about how many bytes it reads or writes

    @staticmethod
    def of(inputs: Mapping[str, Vec | Buffer]) -> Job:
        names: dict[Buffer, str] = {}
        arguments: dict[str, Vec | BufferOffset] = {}
        for key, given in inputs.items():
            arguments[key] = value = given.pointer if isinstance(given, Buffer) else given
            for owner in owners_of(value):
                offset = int(value.data.bits[0]) - owner.address
                arguments[key] = BufferOffset(names.setdefault(owner, key), offset)
        return Job({name: RepeatedMemory.of(owner) for owner, name in names.items()}, arguments)

    def taking(self, program: Program, given: Mapping[str, Any]) -> Job:
        """With some inputs replaced, each by what `read_c` would take for it."""
        slots = dict(zip(self.arguments, program.inputs, strict=True))
        new = Job.of({key: conform(slots[key], each) for key, each in given.items()})
        arguments = {**self.arguments, **new.arguments}
        regions = {**self.regions, **new.regions}
        used = (each.region for each in arguments.values() if isinstance(each, BufferOffset))
        return Job({name: regions[name] for name in used}, arguments)

    def check(self, program: Program, when: str) -> None:
        _Model(program, self, when).run(records_all=False)

    def footprint(self, program: Program, when: str) -> Footprint:
        model = _Model(program, self, when)
        trace = model.run()
        met = defaultdict[Buffer, set[int]](set)
        for access in (access for step in trace.steps for access in step.accesses):
            size = access.buffer.element.size
            for within in {*range(0, access.element.size, size), access.element.size - 1}:
                met[access.buffer].update(((access.offsets + within) // size).tolist())

        def reach(owner: Buffer) -> ElementsMet:
            return ElementsMet(max(met[owner], default=-1) + 1, len(met[owner]), owner.element)

        regions = {name: reach(owner) for name, owner in model.buffers.items()}
        variables = {x: reach(copy) for x, copy in model.globals.items() if not x.is_constant}
        return Footprint(regions, variables, len(trace.steps))

    def is_repeatable(self, program: Program, when: str) -> bool:
        """Whether a second call, which meets what the first stored, takes the same path."""
        model = _Model(program, self, when)
        first, second = ([step.op for step in model.run().steps] for _ in range(2))
        return first == second


def _as_in_c(owner: Buffer) -> Buffer:
    """A copy of a global, without the example that runs of the model usually start from."""
    if owner.example is None:
        return owner.copy()
    bits = owner.now.bytes.copy()
    return Buffer(owner.type, bits, owner.name, alignment=owner.alignment, storage=owner.storage)


class _Model:
    """Runs a job. A kernel with a fault never gets to the CPU."""

    def __init__(self, program: Program, job: Job, when: str) -> None:
        self._program, self._when, self._inputs = program, when, {}
        self.buffers = {name: region.buffer(name) for name, region in job.regions.items()}
        self.globals = {owner: _as_in_c(owner) for owner in captured_buffers(program)}
        for slot, (key, each) in zip(program.inputs, job.arguments.items(), strict=True):
            if isinstance(each, BufferOffset):
                start = self.buffers[each.region].pointer
                moved = start.data._replace(bits=start.data.bits + np.uint64(each.offset % 2**64))
                each = Vec(slot.type, moved, slot.name)
                each.buffers = start.buffers
            self._inputs[key] = each

    def run(self, records_all: bool = True) -> Trace:
        allowed = replace(limits, loop_steps=_RECORDED)
        trace = interpreter.try_run(
            self._program, (), self._inputs, self.globals, allowed, records_all=records_all
        )
        if error := trace.error:
            stops = f"{self._program.name} is not timed, since the model stops {self._when}"
            error.args = (f"{stops}: {error.args[0]}",)
            raise error
        return trace

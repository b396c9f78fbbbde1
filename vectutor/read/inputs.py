"""Example inputs for a function that came with none, chosen to show what it does.

Lanes are distinct, masks are mixed, and indices jump about. A trial run shows how much memory
each pointer needs, and whether smaller numbers are called for.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from vectutor.core.copies import Copies
from vectutor.core.memory import Buffer
from vectutor.core.origin import Data
from vectutor.core.trace import Trace
from vectutor.core.value import Value, Vec
from vectutor.ir import interpreter
from vectutor.ir.extents import Assumed, check_extent
from vectutor.ir.program import Program
from vectutor.read.given_inputs import conform
from vectutor.read.input_uses import InputUses, Use
from vectutor.support import encoding
from vectutor.support.errors import UndefinedBehaviourError, VectutorError, did_you_mean
from vectutor.support.limits import limits
from vectutor.support.types import I1, Array, Element, Type

_MASK = np.array([1, 0, 1, 1, 0, 1, 1, 1, 1, 1, 0, 1, 0, 0, 1, 1, 0], bool)
_STRIDE = re.compile(r"stride|pitch|^ld[a-z]$", re.IGNORECASE)
_TRIAL = range(-(1 << 12), 1 << 15)  # the elements around a pointer that a trial run may touch
_PERIOD = 1 << 16  # the numbers in a very large buffer come round again
_ROW = 8  # a buffer's length is a multiple of this
# If the usual numbers do not run, each of these caps on indices, counts and masks is tried in turn.
_ROUND = (64, 256)  # these are counts and sizes too, for a kernel that has no tail
_LONG = 4096  # only a size, for a row that has to hold a large tile
_CAPS = (None, *_ROUND, 8, 2, 1, 0, _LONG)


def parameter_name(value: Value) -> str:
    return str(value.name).removeprefix("%")


def choose_inputs(program: Program, given: Mapping[str, Any]) -> None:
    """Fill in `program.examples`, keeping those that it has, and taking those `given` by name."""
    slots = {parameter_name(value): value for value in program.inputs}
    fixed = dict(program.examples)
    chosen = {}
    for name, values in given.items():
        if (key := name.removeprefix("%")) not in slots:
            advice = did_you_mean(key, slots) or f" It takes ({', '.join(slots)})."
            raise VectutorError(f"{program.name} has no input {name}.{advice}")
        chosen[key] = conform(slots[key], values)
    program.assumed = {slot: Assumed.ROWS for slot in slots.values() if len(slot.extent or ()) > 1}
    copies = Copies()
    for key, example in chosen.items():
        if isinstance(example, Buffer):  # first, so that it is named after this input
            slot = slots[key]
            check_extent(program.name, slot, program.assumed.get(slot), example.shape)
            copies.of_buffer(example, slot.name)
    for key, example in chosen.items():
        fixed[key] = copies.of(example, slots[key].name)
    program.originals = copies.originals
    program.guessed = frozenset(slots.keys() - chosen.keys())
    if fixed.keys() >= slots.keys():
        program.examples = {key: fixed[key] for key in slots}
        return
    uses = InputUses(program)
    cap, reaches = _try_out(program, uses, fixed)
    program.examples = _ExampleMaker(uses, cap, reaches).examples(program, fixed)


def _try_out(
    program: Program, uses: InputUses, fixed: Mapping[str, Vec | Buffer]
) -> tuple[int | None, dict[str, range]]:
    """The first cap under which the program runs, and the elements that each pointer reaches.

    If there is none, the usual numbers stay, with memory enough to get as far as the failure.
    """
    made = [value for value in program.inputs if parameter_name(value) not in fixed]
    if not any(uses.of(v) or (v.element.pointee and v.extent is None) for v in made):
        return None, {}
    sizes = [int(v.numpy()) for v in fixed.values() if isinstance(v, Vec) and _is_count(v)]
    room = range(_TRIAL.start, _TRIAL.stop + min(8 * max([0, *sizes]), 1 << 20))
    # Counts that we chose should give a short run; a long one is a reason to choose again.
    has_count, failed = any(Use.COUNT in uses.of(value) for value in made), []
    skipped = () if uses.shapes else (_LONG,) if has_count else (_LONG, *_ROUND)
    for cap in (cap for cap in _CAPS if cap not in skipped):
        is_brief = has_count and cap in (None, *_ROUND)
        maker = _ExampleMaker(uses, cap, {parameter_name(value): room for value in made})
        program.examples = maker.examples(program, fixed)
        fresh = {key: value for key, value in program.examples.items() if key not in fixed}
        allowed = replace(limits, steps=limits.steps // 5) if is_brief else limits
        trace = interpreter.try_run(program, (), fresh, limits=allowed)
        if trace.error is None:
            return cap, _reaches(trace, maker.buffers)
        failed.append(_reaches(trace, maker.buffers))
        if not isinstance(trace.error, UndefinedBehaviourError) and not is_brief:
            break
    return None, failed[0]


def _is_count(value: Vec) -> bool:
    return value.element.is_integer and not value.shape


def _reaches(trace: Trace, buffers: Mapping[Buffer, str]) -> dict[str, range]:
    reaches: dict[str, range] = {}
    for access in (access for step in trace.steps for access in step.accesses):
        if key := buffers.get(access.buffer):
            size, so_far = access.buffer.element.size, reaches.get(key, range(_ROW))
            first = int(access.offsets.min()) // size + _TRIAL.start
            last = (int(access.offsets.max()) + access.element.size - 1) // size + _TRIAL.start
            ends = first // _ROW * _ROW, (last // _ROW + 1) * _ROW
            reaches[key] = range(min(so_far.start, ends[0]), max(so_far.stop, ends[1]))
    return reaches


class _ExampleMaker:
    """`reaches` has the elements around each pointer that its buffer must hold."""

    def __init__(self, uses: InputUses, cap: int | None, reaches: Mapping[str, range]) -> None:
        self.uses, self.cap, self.reaches = uses, cap, reaches
        self.buffers: dict[Buffer, str] = {}
        self.next_lane, self.size = 1, 0
        self.turns = itertools.count()
        self.memories = itertools.count()
        # Two trips of a vector loop, and a tail.
        self.count = cap if cap and cap in _ROUND else 2 * min(uses.widest_access, 64) + 3
        self.stride = -(-self.count // 16) * 16

    def examples(
        self, program: Program, fixed: Mapping[str, Vec | Buffer]
    ) -> dict[str, Vec | Buffer]:
        slots = {parameter_name(value): value for value in program.inputs}
        if any(v.shape and not self.uses.of(v) and v.element is not I1 for v in program.inputs):
            next(self.memories)  # the first hundred numbers go to those registers
        return {key: fixed[key] if key in fixed else self.make(slot) for key, slot in slots.items()}

    def make(self, slot: Value) -> Vec | Buffer:
        if slot.element.pointee:
            return self.memory(slot, slot.element.pointee)
        numbers = self.lanes(slot) if slot.shape else np.array([self.scalar(slot)])
        return Vec.source(slot.type, Data.marked(_bits(slot.element, numbers)), slot.name)

    def scalar(self, slot: Value) -> int:
        use, turn = self.uses.of(slot), next(self.turns)
        if slot.element is I1:
            return 1
        if slot.element.is_float or not use:
            return 2 + turn
        if Use.MASK in use:
            return int.from_bytes(np.packbits(self.mask(63, 0), bitorder="little"), "little")
        if _STRIDE.search(parameter_name(slot)):
            number = self.stride
        else:
            number = self.count if Use.COUNT in use else 1
        return min(number, slot.element.highest, number if self.cap is None else self.cap)

    def lanes(self, slot: Value) -> Array:
        count, use = slot.type.lanes, self.uses.of(slot)
        if slot.element is I1 or Use.MASK in use:
            return self.mask(count, next(self.turns)) * (1 if slot.element is I1 else -1)
        if Use.INDEX in use and slot.element.is_integer:
            return self.indices(np.arange(count) + next(self.turns), max(count, _ROW))
        self.next_lane += count
        return np.arange(self.next_lane - count, self.next_lane)

    def mask(self, count: int, turn: int) -> Array:
        on = np.resize(np.roll(_MASK, -(turn % 3)), count)
        on[count if self.cap is None or self.cap > 2 else self.cap :] = False
        return on

    def indices(self, places: Array, below: int) -> Array:
        """Numbers that jump about, and do not repeat within `below` places."""
        jump = next(prime for prime in (5, 7, 11, 13, 17, 19) if below % prime)
        most = below if self.cap is None else max(self.cap, 1)
        return np.asarray((places * jump + 3) % below % most)

    def filled(self, slot: Value, type: Type, places: Array, name: str) -> Buffer:
        element, rows, places = type.element, None, places.astype(np.int64)
        if element.pointee:  # as C's `float **rows`: each points at a row of one matrix
            matrix = Type(element.pointee, (_ROW, self.stride))
            rows = self.filled(slot, matrix, np.arange(matrix.lanes), f"*{name}")
            numbers = rows.address + places % _ROW * self.stride * element.pointee.size
        elif Use.INDEX in self.uses.of(slot) and element.is_integer:
            numbers = self.indices(places + places // _ROW, _ROW)
        else:
            numbers = places + 1 + (100 if element.size > 1 else 50) * next(self.memories)
        made = Buffer(type, np.resize(_bits(element, numbers), type.lanes), name)
        made.rows = rows
        return made

    def memory(self, slot: Value, element: Element) -> Vec | Buffer:
        key, spread = parameter_name(slot), max(slot.type.lanes, _ROW)
        extent = slot.extent
        if asked := self.uses.shapes.get(slot):
            side = _ROW if self.cap is None else max(self.cap, 4 * _ROW)
            side = side if side ** asked.count(None) <= _PERIOD else _ROW
            length = _LONG if self.cap == _LONG else self.count
            extent = tuple(size or (length if len(asked) == 1 else side) for size in asked)
        if extent is not None:
            reach = range(Type(element, extent).lanes)
        else:
            reach = self.reaches.get(key, range(2 * spread))
        type = Type(element, extent or (reach.stop - reach.start,))
        self.size += type.lanes * element.size
        limits.check("buffer_bytes", self.size, "The memory for the inputs of this function")
        owner = self.filled(
            slot, type, np.arange(reach.start, min(reach.stop, _PERIOD)), str(slot.name)
        )
        if extent is None:
            self.buffers[owner] = key
        if not slot.shape and reach.start == 0:
            return owner
        apart = self.indices(np.arange(slot.type.lanes), spread) if slot.shape else np.zeros(1, int)
        addresses = owner.address + (apart.astype(np.int64) - reach.start) * element.size
        pointers = Vec(slot.type, Data.marked(addresses.astype(np.uint64)), slot.name)
        pointers.buffers = (owner,)
        return pointers


def _bits(element: Element, numbers: Array) -> Array:
    if element.is_float:
        return encoding.encode(np.fmod(numbers, 60_000), element, "buffer_bytes")[1]
    return encoding.wrap(element, numbers)

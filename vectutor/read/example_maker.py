"""Makes one set of example inputs. Lanes are distinct, masks are mixed, and indices jump about."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vectutor.core.copies import owners_of
from vectutor.core.memory import Buffer, rest_of_buffer
from vectutor.core.origin import Data
from vectutor.core.records import StructLayout
from vectutor.core.value import Value, Vec
from vectutor.ir.program import Program
from vectutor.read import example_numbers
from vectutor.read.example_numbers import Lanes, Spread, bits_of
from vectutor.read.input_uses import STEERS, InputUses, Use
from vectutor.support.limits import limits
from vectutor.support.types import I1, Array, Element, Type

_MASK = np.array([1, 0, 1, 1, 0, 1, 1, 1, 1, 1, 0, 1, 0, 0, 1, 1, 0], bool)
STRIDE = re.compile(r"stride|pitch|^ld[a-z]$", re.IGNORECASE)
_PERIOD = 1 << 16  # the numbers in a very large buffer come round again
ROW = 8  # a buffer's length is a multiple of this
ROUND = (64, 256)  # caps that are counts and sizes too, for a kernel that has no tail
LONG = 4096  # only a size, for a row that has to hold a large tile


def parameter_name(value: Value) -> str:
    return str(value.name).removeprefix("%")


class Wanted(NamedTuple):
    """What is known of a program's inputs before any run."""

    program: Program
    uses: InputUses
    fixed: Mapping[str, Vec | Buffer]
    records: Mapping[str, StructLayout]
    globals: Sequence[Buffer]  # those that get examples
    ends: Mapping[Value, Value]  # pointers that end a range, each with its beginning

    @property
    def parameters(self) -> list[Value]:
        return [each for each in self.program.inputs if parameter_name(each) not in self.fixed]


class Choices(NamedTuple):
    """What trial runs settle. A global goes by its pointer."""

    cap: int | None = None  # on indices, counts and masks
    reaches: Mapping[Value, range] = {}  # the elements around a pointer that its buffer must hold
    scalars: Mapping[Value, float] = {}
    spreads: Mapping[Value, tuple[Spread, Sequence[float]]] = {}  # each with its levels


class ExampleMaker:
    def __init__(self, wanted: Wanted, choices: Choices) -> None:
        self.wanted, self.uses, self.choices, self.cap = wanted, wanted.uses, choices, choices.cap
        self.buffers: dict[Buffer, Value] = {}  # those whose size is open
        self.next_lane, self.size = 1, 0
        self.turns = itertools.count()
        self.memories = itertools.count()
        self.spreads = itertools.count()
        # Two trips of a vector loop, and a tail; a matrix is of whole tiles.
        widest = min(self.uses.widest_access, 64)
        tail = 0 if widest > 1 and self.uses.has_side(wanted.parameters) else 3
        self.count = self.cap if self.cap and self.cap in ROUND else 2 * widest + tail
        self.stride = -(-self.count // 16) * 16

    def fill(self) -> None:
        """Set the examples of the program, and those of its globals."""
        program, fixed = self.wanted.program, self.wanted.fixed
        slots = {parameter_name(value): value for value in program.inputs}
        registers = (v for v in program.inputs if v.shape and v.element is not I1)
        if any(not self.uses.of(v) & STEERS for v in registers):
            next(self.memories)  # the first hundred numbers go to those registers
        program.examples = {}  # one by one, since an end goes by the example of its beginning
        for key, slot in slots.items():
            program.examples[key] = fixed[key] if key in fixed else self.make(slot)
        for owner in self.wanted.globals:
            if owner.type.lanes == 1:
                number = self.scalar(owner.pointer, owner.element)
                owner.example = bits_of(owner.element, np.array([number]))
            else:
                owner.example, owner.record = self.contents(
                    owner.pointer, owner.type, 0, owner.record
                )

    def make(self, slot: Value) -> Vec | Buffer:
        if slot in self.wanted.ends:
            return self.end(slot, self.wanted.ends[slot])
        if slot.element.pointee:
            return self.memory(slot, slot.element.pointee)
        numbers = self.lanes(slot) if slot.shape else np.array([self.scalar(slot, slot.element)])
        return Vec.source(slot.type, Data.marked(bits_of(slot.element, numbers)), slot.name)

    def end(self, slot: Value, begin: Value) -> Vec:
        """A count on from the beginning; or, if the user gave that, the end of its buffer."""
        key = parameter_name(begin)
        example = self.wanted.program.examples[key]
        start = example.pointer if isinstance(example, Buffer) else example
        _, rest, _ = rest_of_buffer(start)
        record = self.wanted.records.get(key)
        size = record.size if record else rest.element.size
        count = self.count if self.cap is None else min(self.count, self.cap)
        distance = rest.lanes * rest.element.size if key in self.wanted.fixed else count * size
        made = Vec(slot.type, Data.marked(start.data.bits + np.uint64(distance)), slot.name)
        made.buffers = tuple(owners_of(start))
        return made

    def scalar(self, slot: Value, element: Element) -> float:
        use, turn = self.uses.of(slot), next(self.turns)
        if element is I1:
            return 1
        if slot in self.choices.scalars and Use.ADDRESS not in use:
            return self.choices.scalars[slot]
        if element.is_float or not use & STEERS:
            return 2 + turn
        if Use.MASK in use:
            return int.from_bytes(np.packbits(self.mask(63, 0), bitorder="little"), "little")
        usual = self.count if Use.COUNT in use else 1
        usual = self.stride if STRIDE.search(parameter_name(slot)) else usual
        number = self.choices.scalars.get(slot, usual)
        is_capped = self.cap is not None and not (
            self.cap in ROUND and slot in self.choices.scalars
        )
        return min(number, element.highest, self.cap or 0 if is_capped else number)

    def lanes(self, slot: Value) -> Array:
        count, use = slot.type.lanes, self.uses.of(slot)
        if slot.element is I1 or Use.MASK in use:
            return self.mask(count, next(self.turns)) * (1 if slot.element is I1 else -1)
        if self.is_indices(use, slot.element):
            return self.indices(np.arange(count) + next(self.turns), max(count, ROW))
        self.next_lane += count
        return self.data(
            slot, slot.element, np.arange(count, dtype=np.int64), self.next_lane - count
        )

    def is_indices(self, use: Use, element: Element) -> bool:
        """Packed bits may be indices too, and keep their nibbles unless that has failed."""
        has_failed = self.cap is not None and self.cap <= ROW
        return element.is_integer and (has_failed if Use.PACKED in use else Use.INDEX in use)

    def data(self, slot: Value, element: Element, places: Array, first: int) -> Array:
        use, numbers = self.uses.of(slot), places + first
        if element.is_integer and element.bits == 16 and Use.HALF in use:
            return bits_of(Element.named("f16"), example_numbers.quarters(numbers - 1))
        if element.is_integer and element.fills_bytes and Use.PACKED in use:
            numbers = example_numbers.nibbles(element, places, first // 7)
        if slot not in self.choices.spreads:
            return numbers
        spread, levels = self.choices.spreads[slot]
        return spread(Lanes(element, places, next(self.spreads), numbers), levels)

    def mask(self, count: int, turn: int) -> Array:
        on = np.resize(np.roll(_MASK, -(turn % 3)), count)
        on[count if self.cap is None or self.cap > 2 else self.cap :] = False
        return on

    def indices(self, places: Array, below: int) -> Array:
        """Numbers that jump about, and do not repeat within `below` places."""
        jump = next(prime for prime in (5, 7, 11, 13, 17, 19) if below % prime)
        most = below if self.cap is None else max(self.cap, 1)
        return np.asarray((places * jump + 3) % below % most)

    def contents(
        self, slot: Value, type: Type, start: int, record: StructLayout | None
    ) -> tuple[Array, StructLayout | None]:
        """The bits of a buffer that begins `start` elements from the pointer, and its record."""
        element, use = type.element, self.uses.of(slot)
        places = np.arange(start, start + min(type.lanes, _PERIOD), dtype=np.int64)
        if record:
            record = example_numbers.as_used(record._replace(start=-start * element.size), use)
        if record and any(field.type.element.name != element.name for field in record.fields):
            size, turn = type.lanes * element.size, next(self.memories)
            made = example_numbers.record_bytes(record, size, use, turn)
            return made.view(element.container), record
        if self.is_indices(use, element):
            numbers = self.indices(places + places // ROW, ROW)
        else:
            first = 1 + (100 if element.size > 1 else 50) * next(self.memories)
            numbers = self.data(slot, element, places, first)
        return np.resize(bits_of(element, numbers), type.lanes), record

    def filled(self, slot: Value, type: Type, start: int, name: str) -> Buffer:
        if pointee := type.element.pointee:  # as C's `float **rows`: each is a row of one matrix
            rows = self.filled(slot, Type(pointee, (ROW, self.stride)), 0, f"*{name}")
            places = np.arange(start, start + type.lanes, dtype=np.int64)
            addresses = rows.address + places % ROW * self.stride * pointee.size
            made = Buffer(type, addresses.astype(np.uint64), name)
            made.rows = rows
            return made
        bits, record = self.contents(
            slot, type, start, self.wanted.records.get(parameter_name(slot))
        )
        made = Buffer(type, bits, name)
        made.record = record
        return made

    def memory(self, slot: Value, element: Element) -> Vec | Buffer:
        spread, extent = max(slot.type.lanes, ROW), slot.extent
        if asked := self.uses.shapes.get(slot):
            side = ROW if self.cap is None else max(self.cap, 4 * ROW)
            side = side if side ** asked.count(None) <= _PERIOD else ROW
            length = LONG if self.cap == LONG else self.count
            extent = tuple(size or (length if len(asked) == 1 else side) for size in asked)
        if extent is not None:
            reach = range(Type(element, extent).lanes)
        else:
            reach = self.choices.reaches.get(slot, range(2 * spread))
        type = Type(element, extent or (reach.stop - reach.start,))
        self.size += type.lanes * element.size
        limits.check("buffer_bytes", self.size, "The memory for the inputs of this function")
        owner = self.filled(slot, type, reach.start, str(slot.name))
        if extent is None:
            self.buffers[owner] = slot
        if not slot.shape and reach.start == 0:
            return owner
        apart = self.indices(np.arange(slot.type.lanes), spread) if slot.shape else np.zeros(1, int)
        addresses = owner.address + (apart.astype(np.int64) - reach.start) * element.size
        pointers = Vec(slot.type, Data.marked(addresses.astype(np.uint64)), slot.name)
        pointers.buffers = (owner,)
        return pointers

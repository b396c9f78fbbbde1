"""Real vectors and buffers for the slots of a signature, and one run on them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from vectutor.core.memory import WINDOW_BITS, Buffer, buffers_at, relocate
from vectutor.core.origin import POISON, Data
from vectutor.core.trace import Trace
from vectutor.core.value import Value, Vec
from vectutor.ir import interpreter
from vectutor.ir.program import Program
from vectutor.support import floats
from vectutor.support.types import Array, Element, Type
from vectutor.verify.signature import Signature
from vectutor.verify.slots import ALLOCATED, Inputs, Slot

from .counterexample import result_name


class ConcreteInputs:
    """Fresh vectors and buffers that hold some inputs, for one run of one program."""

    def __init__(self, signature: Signature, inputs: Inputs, side: int) -> None:
        self.signature, self.side = signature, side
        pairs = list(zip(signature.slots, inputs, strict=True))
        self._poison = {
            signature.slots[slot.poisons]: bits != 0
            for slot, bits in pairs
            if slot.poisons is not None and bits.any()
        }
        self.buffers = {slot: self._buffer(slot, bits) for slot, bits in pairs if slot.window}
        self.things = [self._filled(slot, bits) for slot, bits in pairs]

    def _buffer(self, slot: Slot, bits: Array) -> Buffer:
        shadow = slot.shadow
        if slot in self._poison:
            shadow = np.outer(
                self._poison[slot].repeat(slot.element.size), np.full(2, 255, np.uint8)
            )
            bits = bits * ~self._poison[slot]
        return Buffer(
            slot.type,
            None if slot.blank else bits.copy(),
            slot.buffer_name,
            shadow=shadow,
            alignment=slot.alignment,
            is_constant=slot.is_constant,
            storage=slot.storage,
        )

    def _filled(self, slot: Slot, bits: Array) -> Vec | Buffer:
        pointee = slot.element.pointee
        data = Data.marked(self._real(bits, pointee) if pointee else bits)
        thing: Vec | Buffer
        if slot in self.buffers:
            thing = self.buffers[slot]
            if slot.element.pointee:
                thing.write(8 * np.arange(len(bits)), data)
        else:
            if slot in self._poison:
                data = data.undefined_at(self._poison[slot], POISON).within(slot.element)
            thing = Vec.source(slot.type, data, slot.name)
            thing.buffers = tuple(self.buffers.values()) if slot.element.pointee else ()
        thing.fields = slot.fields
        return thing

    def _real(self, pointers: Array, pointee: Element) -> Array:
        """Pointers at the addresses of a proof, moved to these buffers. Any other is made wild."""
        is_typed = self.signature.programs[0].is_c and pointee.size > 1 and not pointee.pointee
        starts = {
            slot.address: owner.address
            for slot, owner in self.buffers.items()
            if not (is_typed and slot.element.pointee)  # in C, no number is where a pointer is
        }
        moved = relocate(pointers, starts)
        return np.where(moved == pointers, pointers % (1 << (WINDOW_BITS - 1)), moved)

    def argument(self, number: int) -> Vec | Buffer:
        place, start = self.signature.pointing_at(number)
        if (place, start) == (number, 0):
            return self.things[number]
        owner = self.buffers[self.signature.slots[place]]
        address = Data.marked(np.array([owner.address + start], np.uint64))
        pointer = Vec(owner.pointer.type, address, self.signature.slots[number].name)
        pointer.buffers = (owner,)
        return pointer

    def try_run(self, program: Program, numbers: Iterable[int]) -> Trace:
        copies = {
            original: owner
            for slot, owner in self.buffers.items()
            if slot.captured and (original := slot.captured[self.side]) is not None
        }
        given = map(_viewed, map(self.argument, numbers), program.inputs)
        return interpreter.try_run(program, list(given), {}, copies)


class Run:
    """One run of one program, and its outcome in terms that hold for any other run."""

    def __init__(
        self, signature: Signature, inputs: Inputs, side: int, program: Program | None = None
    ) -> None:
        self.signature, self.inputs = signature, ConcreteInputs(signature, inputs, side)
        self._given, program = inputs, program or signature.programs[side]
        self.trace = self.inputs.try_run(program, range(len(program.inputs)))
        self._addresses = {x.address: slot.address for slot, x in self.inputs.buffers.items()}

    @cached_property
    def outcome(self) -> dict[str, Vec]:
        """The results, each buffer that counts, and the memory that those point to, by place."""
        found = dict(self._results())
        for slot, owner in self.inputs.buffers.items():
            if slot.is_outcome:
                found[_unique(slot.buffer_name, found)] = _contents(owner)
        places = list(found)
        for place in places:  # which grows as it is walked
            for owner in buffers_at(found[place].data.bits) if found[place].element.pointee else ():
                if owner.address not in self._addresses:
                    # An allocation is known by the order in which it is reached, not by its name.
                    self._addresses[owner.address] = ALLOCATED + (
                        len(self._addresses) << WINDOW_BITS
                    )
                    if owner.storage == "heap" and not owner.released:
                        places.append(_unique(f"the memory at {place}", found))
                        found[places[-1]] = _contents(owner)
        return found

    def _results(self) -> Iterator[tuple[str, Vec]]:
        types = self.signature.programs[0].result_types
        for number, (type, result) in enumerate(zip(types, self.trace.results, strict=False)):
            yield result_name(number, len(types)), Vec(type, result.data.view(type.element))

    @property
    def freed(self) -> set[str]:
        buffers = self.inputs.buffers.items()
        return {slot.name for slot, owner in buffers if slot.is_outcome and owner.released}

    @property
    def is_undefined(self) -> bool:
        """Whether it has results, or else stores, and not one bit of them is defined."""
        given = [result for _, result in self._results()]
        if not given:
            accesses = (each for step in self.trace.steps for each in step.accesses if each.writes)
            counted = [x for slot, x in self.inputs.buffers.items() if slot.is_outcome]
            given = [
                Vec(Type(x.element, x.offsets.shape), x.buffer.now.read(x.offsets, x.element))
                for x in accesses
                if x.buffer in counted
            ]
        return bool(given) and all(
            (x.data.unknown == (1 << x.element.bits) - 1).all() for x in given
        )

    @property
    def was_given_all_ones(self) -> bool:
        """Whether some float among the inputs looks like a mask, but for its sign."""
        return any(
            (bits | floats.sign_bit(slot.element) == (1 << slot.element.bits) - 1).any()
            for slot, bits in zip(self.signature.slots, self._given, strict=True)
            if slot.element.is_float
        )

    def bits(self, place: str) -> Array:
        """With each pointer as it would be in any run."""
        value = self.outcome[place]
        bits = value.data.bits
        return relocate(bits, self._addresses) if value.element.pointee else bits


def _unique(place: str, taken: dict[str, Vec]) -> str:
    return _unique(f"{place}'", taken) if place in taken else place


def _contents(owner: Buffer) -> Vec:
    offsets = np.arange(len(owner)) * owner.element.size
    return Vec(owner.type, owner.now.read(offsets, owner.element))


def _viewed(thing: Vec | Buffer, parameter: Value) -> Vec | Buffer:
    """The same bits, in the type that a parameter has."""
    value = thing.pointer if isinstance(thing, Buffer) else thing
    if value.type == parameter.type:
        return thing
    viewed = Vec(parameter.type, value.data.view(parameter.element), value.name)
    viewed.buffers = value.buffers
    return viewed

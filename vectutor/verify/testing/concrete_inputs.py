"""Real vectors and buffers for the slots of a signature."""

from __future__ import annotations

import zlib

import numpy as np

from vectutor.core.memory import WINDOW_BITS, Buffer, buffers_at, relocate
from vectutor.core.origin import Data
from vectutor.core.trace import Trace
from vectutor.core.value import Value, Vec
from vectutor.ir import interpreter
from vectutor.support.types import Array
from vectutor.verify.signature import Inputs, Signature, Slot


class ConcreteInputs:
    """Fresh vectors and buffers that hold some inputs, for one run of one program."""

    def __init__(self, signature: Signature, inputs: Inputs, side: int) -> None:
        self.signature, self.side = signature, side
        self.program = signature.programs[side]
        pairs = list(zip(signature.slots, inputs, strict=True))
        self.buffers = {
            slot: Buffer(
                slot.type, None if slot.blank else bits.copy(), slot.name, storage=slot.storage
            )
            for slot, bits in pairs
            if slot.address is not None
        }
        self.things = [self._filled(slot, bits) for slot, bits in pairs]

    def _filled(self, slot: Slot, bits: Array) -> Vec | Buffer:
        data = Data.marked(self._real(bits) if slot.element.pointee else bits)
        thing: Vec | Buffer
        if slot in self.buffers:
            thing = self.buffers[slot]
            if slot.element.pointee:
                thing.write(8 * np.arange(len(bits)), data)
        else:
            thing = Vec.source(slot.type, data, slot.name)
            thing.buffers = tuple(self.buffers.values()) if slot.element.pointee else ()
        thing.fields = slot.fields
        return thing

    def _real(self, pointers: Array) -> Array:
        """Pointers at the addresses of a proof, moved to these buffers. Any other is made wild."""
        starts = {slot.address or 0: owner.address for slot, owner in self.buffers.items()}
        moved = relocate(pointers, starts)
        return np.where(moved == pointers, pointers % (1 << (WINDOW_BITS - 1)), moved)

    def try_run(self) -> Trace:
        copies = {
            original: owner
            for slot, owner in self.buffers.items()
            if slot.captured and (original := slot.captured[self.side]) is not None
        }
        given = map(_viewed, self.things, self.program.inputs)
        return interpreter.try_run(self.program, list(given), {}, copies)

    def contents(self, slot: Slot) -> Vec:
        offsets = np.arange(slot.type.lanes) * slot.element.size
        return Vec(slot.type, self.buffers[slot].now.read(offsets, slot.element))

    def comparable(self, value: Vec) -> Array:
        """The bits of a value, with each pointer as it would be in any run."""
        if not value.element.pointee:
            return value.data.bits
        owners = buffers_at(value.data.bits)
        addresses = {b.address: zlib.crc32(str(b.name).encode()) << 31 for b in owners}
        addresses |= {owner.address: slot.address or 0 for slot, owner in self.buffers.items()}
        return relocate(value.data.bits, addresses)


def _viewed(thing: Vec | Buffer, parameter: Value) -> Vec | Buffer:
    """The same bits, in the type that a parameter has."""
    value = thing.pointer if isinstance(thing, Buffer) else thing
    if value.type == parameter.type:
        return thing
    viewed = Vec(parameter.type, value.data.view(parameter.element), value.name)
    viewed.buffers = value.buffers
    return viewed

"""Real vectors and buffers for the slots of a signature."""

from __future__ import annotations

import zlib

import numpy as np

from vectutor.core import interpreter
from vectutor.core.memory import WINDOW_BITS, Buffer, buffer_at, window
from vectutor.core.origin import Data
from vectutor.core.trace import Trace
from vectutor.core.types import Array, Element
from vectutor.core.value import Value, Vec

from .signature import Inputs, Signature, Slot, relocated


class World:
    """Fresh vectors and buffers that hold some inputs, for one run of one program."""

    def __init__(self, signature: Signature, inputs: Inputs, side: int) -> None:
        self.signature, self.side = signature, side
        self.program = signature.programs[side]
        pairs = list(zip(signature.slots, inputs, strict=True))
        self.buffers = {
            slot: Buffer(slot.type, None if slot.blank else bits.copy(), slot.name)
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
            thing = Vec(slot.type, data, slot.name).claim()
            thing.buffers = tuple(self.buffers.values()) if slot.element.pointee else ()
        thing.fields = slot.fields
        return thing

    def _real(self, pointers: Array) -> Array:
        """Pointers at the addresses of a proof, moved into this world. Any other is wild."""
        starts = {window(slot.address): owner.address for slot, owner in self.buffers.items()}
        moved = [
            pointer - (window(pointer) << WINDOW_BITS) + starts[window(pointer)]
            if window(pointer) in starts
            else pointer % (1 << WINDOW_BITS - 1)
            for pointer in pointers.tolist()
        ]
        return np.array(moved, np.uint64)

    def run(self) -> Trace:
        copies = {
            original: owner
            for slot, owner in self.buffers.items()
            if slot.captured and (original := slot.captured[self.side]) is not None
        }
        given = map(_viewed, self.things, self.program.inputs)
        return interpreter.run(self.program, list(given), {}, copies)

    def contents(self, slot: Slot) -> Vec:
        offsets = np.arange(slot.type.lanes) * slot.element.size
        return Vec(slot.type, self.buffers[slot].now.read(offsets, slot.element))

    def comparable(self, value: Vec) -> Array:
        """The bits of a value, with each pointer as it would be in any world."""
        if not value.element.pointee:
            return value.data.bits
        owners = filter(None, map(buffer_at, value.data.bits.tolist()))
        addresses = {owner: zlib.crc32(str(owner.name).encode()) << 31 for owner in owners}
        addresses |= {owner: slot.address or 0 for slot, owner in self.buffers.items()}
        return relocated(value.data.bits, addresses)


def _viewed(thing: Vec | Buffer, parameter: Value) -> Vec | Buffer:
    """The same bits, in the type that a parameter has."""
    value = thing.pointer if isinstance(thing, Buffer) else thing
    if value.type == parameter.type:
        return thing
    viewed = Vec(parameter.type, recut(value.data, parameter.element), value.name)
    viewed.buffers = value.buffers
    return viewed


def recut(data: Data, element: Element) -> Data:
    return Data(data.bits.view(element.container), data.origin.reshape(-1, element.size))

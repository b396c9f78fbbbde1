"""Runs both programs in the model, on one input, and finds the first thing that differs."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from vectutor.core import floats, interpreter
from vectutor.core.errors import LimitError, VectutorError
from vectutor.core.memory import WINDOW_BITS, Buffer, buffer_at, window
from vectutor.core.origin import UNDEFINED, Data
from vectutor.core.text import lane_name, lane_texts
from vectutor.core.trace import Trace
from vectutor.core.types import Array, Element, Type
from vectutor.core.value import Vec

from .signature import Inputs, Signature, Slot, relocated


@dataclass(frozen=True, repr=False)
class Counterexample:
    """An input on which p is defined and q does something else."""

    inputs: dict[str, Vec | Buffer]  # as they were before the runs
    traces: tuple[Trace, Trace]  # of p and of q; if q failed, its trace stops there
    message: str
    error: VectutorError | None = None  # with which q failed
    place: str = ""  # "the result", "result 1", the name of a buffer, or "the output"
    lane: int | None = None  # the first that is wrong, or whose access is bad
    expected: Vec | None = None  # all the lanes of that place, from p
    actual: Vec | None = None  # and from q
    wrong: tuple[int, ...] = ()  # every lane there that is wrong

    def __repr__(self) -> str:
        return self.message


class World:
    """Fresh vectors and buffers that hold some inputs, in the types that one program wants."""

    def __init__(self, signature: Signature, inputs: Inputs, side: int) -> None:
        self.signature, self.side = signature, side
        self.program = signature.programs[side]
        self.buffers = {
            slot: Buffer(self._type(number), inputs[number].copy(), slot.name)
            for number, slot in enumerate(signature.slots)
            if slot.address is not None
        }
        self.things: list[Vec | Buffer] = []
        for number, (slot, bits) in enumerate(zip(signature.slots, inputs, strict=True)):
            bits = self._real(bits) if slot.element.pointee else bits
            if slot not in self.buffers:
                type = self._type(number)
                thing = Vec(type, Data.marked(bits.view(type.element.container)), slot.name).claim()
                thing.buffers = tuple(self.buffers.values()) if slot.element.pointee else ()
            elif slot.element.pointee:
                self.buffers[slot].write(8 * np.arange(len(bits)), Data.marked(bits))
            self.things.append(self.buffers[slot] if slot in self.buffers else thing)
            self.things[-1].fields = slot.fields

    def _type(self, number: int) -> Type:
        slot = self.signature.slots[number]
        if number >= len(self.program.inputs):
            return slot.type
        wanted = self.program.inputs[number].type
        element = wanted.element.pointee
        if slot.address is None or element is None:
            return wanted
        if slot.size % element.size or (element.bits == 1) != (slot.element.bits == 1):
            raise VectutorError(
                f"{slot.name} holds {slot.type}, which cannot be read as {element}."
            )
        same_size = element.size == slot.element.size
        return Type(element, slot.type.shape if same_size else (slot.size // element.size,))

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
        return interpreter.run(self.program, self.things[: len(self.program.inputs)], {}, copies)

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


class Referee:
    """Judges inputs, and keeps count of those on which p was defined."""

    def __init__(self, signature: Signature, any_nan: bool) -> None:
        self.signature, self.any_nan = signature, any_nan
        self.agreed = 0
        self.objection: VectutorError | None = None  # why p was first undefined

    def judge(self, inputs: Inputs) -> Counterexample | None:
        ours, theirs = (World(self.signature, inputs, side) for side in (0, 1))
        try:
            expected = ours.run()
        except VectutorError as error:
            self.objection = self.objection or error
            return None
        try:
            actual = theirs.run()
        except VectutorError as error:
            verb = "does not end" if isinstance(error, LimitError) else "fails"
            message = f"{self.signature.names[1]} {verb}: {error}"
            traces = expected, error.trace or Trace([])
            lane = getattr(error, "lane", None)
            return Counterexample(self._shown(inputs), traces, message, error, lane=lane)
        for place, wanted, got in self._outcomes(ours, expected, theirs, actual):
            wrong = self._wrong(wanted, got, ours.comparable(wanted) ^ theirs.comparable(got))
            if wrong:
                wanted.name, got.name = self.signature.names
                message = self._message(place, wrong[0], wanted, got)
                found = place, wrong[0], wanted, got, wrong
                return Counterexample(
                    self._shown(inputs), (expected, actual), message, None, *found
                )
        for lines in zip_longest(*(t.output.splitlines(keepends=True) for t in (expected, actual))):
            if lines[0] != lines[1]:
                (p, q), texts = self.signature.names, [repr(x) if x else "nothing" for x in lines]
                message = f"Where {p} prints {texts[0]}, {q} prints {texts[1]}."
                traces = expected, actual
                return Counterexample(self._shown(inputs), traces, message, place="the output")
        self.agreed += 1
        return None

    def _shown(self, inputs: Inputs) -> dict[str, Vec | Buffer]:
        signature = self.signature
        things, keys = World(signature, inputs, 0).things, list(signature.programs[0].examples)
        shown = dict(zip(keys, things, strict=False))
        for slot, thing in list(zip(signature.slots, things, strict=True))[len(keys) :]:
            if not slot.fixed:
                shown[f"*{slot.name}"] = thing
        return shown

    def _outcomes(
        self, ours: World, expected: Trace, theirs: World, actual: Trace
    ) -> Iterator[tuple[str, Vec, Vec]]:
        for number, (wanted, got) in enumerate(zip(expected.results, actual.results, strict=False)):
            size, data = wanted.element.size, got.data
            recut = Data(data.bits.view(wanted.element.container), data.origin.reshape(-1, size))
            place = result_name(number, len(expected.results))
            yield place, Vec(wanted.type, wanted.data), Vec(wanted.type, recut)
        for slot in self.signature.slots:
            if slot.is_outcome and any(world.buffers[slot].now.version for world in (ours, theirs)):
                yield slot.name, ours.contents(slot), theirs.contents(slot)

    def _wrong(self, wanted: Vec, got: Vec, changed: Array) -> tuple[int, ...]:
        if self.any_nan and wanted.element.is_float:
            nans = [floats.is_nan(wanted.element, each.data.bits) for each in (wanted, got)]
            changed = changed * ~(nans[0] & nans[1])
        bad = (changed.view(np.uint8).reshape(len(changed), -1) != 0) | (
            got.data.origin == UNDEFINED
        )
        return tuple(np.flatnonzero((bad & (wanted.data.origin != UNDEFINED)).any(axis=1)).tolist())

    def _message(self, place: str, lane: int, wanted: Vec, got: Vec) -> str:
        p, q = self.signature.names
        ours, theirs = _told_apart(
            wanted.element, *(v.data.take(np.array([lane])) for v in (wanted, got))
        )
        if any(slot.is_outcome and slot.name == place for slot in self.signature.slots):
            index = ", ".join(map(str, np.unravel_index(lane, wanted.shape)))
            return f"In {place}[{index}], {p} leaves {ours} and {q} leaves {theirs}."
        where = f"In {lane_name(lane, wanted.shape)} of {place}" if wanted.shape else f"As {place}"
        return f"{where}, {p} gives {ours} and {q} gives {theirs}."


def result_name(number: int, count: int) -> str:
    return "the result" if count == 1 else f"result {number}"


def _told_apart(element: Element, *lanes: Data) -> list[str]:
    texts = [lane_texts(element, lane)[0].replace("?", "an undefined value") for lane in lanes]
    if texts[0] != texts[1] or element.pointee:
        return texts
    return [f"{texts[0]} ({int(lane.bits[0]):#x})" for lane in lanes]

"""The inputs that two programs share: what may vary, and what is held still."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vectutor.core.copies import Copies, is_one_pointer, owners_of
from vectutor.core.memory import (
    WINDOW_BITS,
    Buffer,
    Storage,
    buffer,
    buffers_at,
    relocate,
    rest_of_buffer,
)
from vectutor.core.value import Vec
from vectutor.ir.control_flow import captured_buffers
from vectutor.ir.extents import check_extent
from vectutor.ir.program import Program
from vectutor.support import encoding
from vectutor.support.errors import VectutorError, did_you_mean
from vectutor.support.types import Array, Element, Type

# Proofs and counterexamples have addresses of their own, which are the same on every run. An input
# pointer has POINTER_BITS bits, so it cannot reach what a program captures or allocates.
POINTER_BITS = 56
_SHARED, _CAPTURED, ALLOCATED = (1 << bits for bits in (POINTER_BITS - 1, POINTER_BITS + 1, 60))

Inputs = tuple[Array, ...]  # the bits of each slot, flat


@dataclass(frozen=True, eq=False)
class Slot:
    """A vector or a buffer that the programs start with."""

    name: str
    type: Type
    example: Array
    address: int | None = None  # of a buffer
    fixed: bool = False  # it always holds the example
    fields: tuple[str, ...] = ()
    resizable: bool = False  # nobody stated the size of this buffer, so it is as large as p needs
    private: bool = False  # scratch memory or a table, which just one traced function has
    blank: bool = False  # it starts undefined
    captured: tuple[Buffer | None, ...] = ()  # as p and as q know it, if it is not an argument
    storage: Storage = "heap"

    @property
    def element(self) -> Element:
        return self.type.element

    @property
    def size(self) -> int:
        return self.type.lanes * self.element.size

    @property
    def is_outcome(self) -> bool:
        """Whether the programs must leave the same contents here."""
        return self.address is not None and not self.private


class Signature:
    """There is a slot for each parameter, in order, and then one for any other memory.

    Once made, it never changes.
    """

    def __init__(self, p: Program, q: Program, fixed: Mapping[str, Any]) -> None:
        self.programs = p, q
        self.names = (p.name, q.name) if p.name != q.name else ("the first", "the second")
        self._check_types()
        self.addresses: dict[Buffer, int] = {}
        self._pointees: list[Buffer] = []
        given = self._by_position(fixed)
        self.slots = [self._parameter(i, given.get(i)) for i in range(len(p.inputs))]
        self._capture()
        for owner in self._pointees:  # which grows as it is walked
            self.slots.append(self._memory(owner, self.addresses[owner]))

    @property
    def examples(self) -> Inputs:
        return tuple(slot.example for slot in self.slots)

    @property
    def is_pasted(self) -> bool:
        return any(program.language != "python" for program in self.programs)

    @property
    def largest_count(self) -> int:
        """The largest of the scalar integers that are held still."""
        held = [slot for slot in self.slots if slot.fixed and slot.element.is_integer]
        return max((int(slot.example[0]) for slot in held if not slot.type.shape), default=0)

    def with_fixed(self, numbers: Iterable[int]) -> Signature:
        """The same, but with these slots held at their examples."""
        return self._with({n: replace(self.slots[n], fixed=True) for n in numbers})

    def with_sizes(self, sizes: Mapping[int, int]) -> Signature:
        """The same, but with room in some buffers for so many bytes, and no more."""
        return self._with({n: _resized(self.slots[n], size) for n, size in sizes.items()})

    def _with(self, new_slots: Mapping[int, Slot]) -> Signature:
        revised = copy.copy(self)
        revised.slots = [new_slots.get(n, slot) for n, slot in enumerate(self.slots)]
        return revised

    def _check_types(self) -> None:
        inputs = [[value.type for value in program.inputs] for program in self.programs]
        self._require_alike("takes", "inputs", inputs, recut=self.is_pasted)
        results = [list(program.result_types) for program in self.programs]
        self._require_alike("returns", "results", results, recut=True)

    def _require_alike(self, verb: str, what: str, types: list[list[Type]], recut: bool) -> None:
        if len(types[0]) == len(types[1]) and all(
            a == b or (recut and _same_bits(a, b)) for a, b in zip(*types, strict=True)
        ):
            return
        p, q = (
            f"{name} {verb} " + (f"({', '.join(map(str, own))})" if own else "nothing")
            for name, own in zip(self.names, types, strict=True)
        )
        raise VectutorError(f"The programs' {what} do not match: {p}, and {q}.")

    def _by_position(self, fixed: Mapping[str, Any]) -> dict[int, Any]:
        positions: dict[str, int] = {}
        for program in reversed(self.programs):
            for i, (key, value) in enumerate(zip(program.examples, program.inputs, strict=True)):
                positions |= {str(value.name): i, key: i}
        for name in fixed.keys() - positions.keys():
            raise VectutorError(
                f"Neither program has an input {name}.{did_you_mean(name, positions)}"
            )
        return {positions[name]: values for name, values in fixed.items()}

    def _parameter(self, number: int, given: Any) -> Slot:
        ours, theirs = (list(program.examples.values())[number] for program in self.programs)
        name = self.programs[0].inputs[number].name or list(self.programs[0].examples)[number]
        guessed = [_is_guessed(program, number) for program in self.programs]
        if not any(guessed):
            self._require_same_room(name, ours, theirs)
        if guessed[0] and not guessed[1] and is_one_pointer(theirs):
            ours = theirs
        if is_one_pointer(ours) and given is not None:
            ours = buffer(ours, name=name)
        if isinstance(ours, Buffer):
            self.addresses[ours] = address = _SHARED + (number << WINDOW_BITS)
            slot = replace(self._memory(ours, address), name=name)
            if isinstance(theirs, Buffer):
                slot = self._sized(slot, theirs, guessed)
        else:
            bits = self._placed(ours.element, self._apart(ours, name).data.bits)
            if (
                guessed[0]
                and not ours.shape
                and ours.element.is_integer
                and isinstance(theirs, Vec)
            ):
                # A count that was chosen for a scalar loop may never get a vector loop started.
                bits = np.maximum(bits, theirs.data.bits) if guessed[1] else theirs.data.bits
            one_pointer = ours.element.pointee is not None and not ours.shape
            slot = Slot(name, ours.type, bits, fixed=one_pointer, fields=ours.fields)
        if given is None:
            return slot
        slot = _pinned(slot, given)
        for program in self.programs:
            value = program.inputs[number]
            check_extent(program.name, value, program.assumed.get(value), slot.type.shape)
        return slot

    def _apart(self, example: Vec, name: str) -> Vec:
        """Arguments do not overlap, so pointers into a shared buffer get a copy of their own."""
        copies = Copies()
        for owner in owners_of(example):
            uses = ([owner in owners_of(x) for x in p.examples.values()] for p in self.programs)
            is_own = owner.name and max(map(sum, uses)) == 1  # a verdict has to name it, too
            copies[owner] = owner if is_own else owner.copy(f"{name}_buffer")
        return copies.of_pointers(example) if copies else example

    def _require_same_room(self, name: str, *examples: Vec | Buffer) -> None:
        types = [room for example in examples if (room := _room(example))]
        if len({type.lanes * type.element.size for type in types}) > 1:
            p, q = self.names
            raise VectutorError(
                f"The programs' inputs do not match: {name} is a buffer of {types[0]} for "
                f"{p}, and of {types[1]} for {q}."
            )

    def _sized(self, ours: Slot, other: Buffer, guessed: list[bool]) -> Slot:
        """A size that someone stated wins over one that a reader made up."""
        if ours.element.pointee or not guessed[0]:
            return ours
        size = max(ours.size, other.size) if guessed[1] else other.size
        if size % ours.element.size or (size == other.size and other.element is ours.element):
            ours = replace(self._memory(other, ours.address or 0), name=ours.name)
        return replace(ours if ours.size == size else _resized(ours, size), resizable=guessed[1])

    def _memory(self, owner: Buffer, address: int) -> Slot:
        bits = self._placed(owner.element, owner.now.bytes.view(owner.element.container))
        name = owner.name or "the buffer"
        return Slot(name, owner.type, bits, address, fields=owner.fields, storage=owner.storage)

    def _placed(self, element: Element, bits: Array) -> Array:
        """The bits, with any pointers moved to the addresses that proofs use."""
        if element.pointee is None:
            return bits.copy()
        for owner in buffers_at(bits):
            if owner not in self.addresses:
                number = len(self.programs[0].inputs) + len(self._pointees)
                self.addresses[owner] = _SHARED + (number << WINDOW_BITS)
                self._pointees.append(owner)
        return relocate(bits, {owner.address: new for owner, new in self.addresses.items()})

    def _capture(self) -> None:
        ours, theirs = map(captured_buffers, self.programs)
        pairs: list[tuple[Buffer | None, Buffer | None]] = []
        for owner in ours:
            match = next((other for other in theirs if self._are_one(owner, other)), None)
            theirs = [other for other in theirs if other is not match]
            pairs.append((owner, match))
        for pair in pairs + [(None, other) for other in theirs]:
            owner = next(each for each in pair if each is not None)
            slot = self._memory(owner, _CAPTURED + (len(self.slots) << WINDOW_BITS))
            # A global with no initialiser is there to be filled in, so it is an input.
            is_input = self.is_pasted and None not in pair and not slot.example.any()
            is_input = is_input and not slot.element.pointee
            blank = not is_input and owner.is_blank
            # A global of pasted code outlives the call, so it counts even if only one side uses it.
            user = self.programs[1 if pair[0] is None else 0]
            private = None in pair and user.language == "python"
            self.slots.append(
                replace(slot, captured=pair, fixed=not is_input, blank=blank, private=private)
            )

    def _are_one(self, a: Buffer, b: Buffer) -> bool:
        alike = a.name == b.name and np.array_equal(a.now.bytes, b.now.bytes)
        return a is b or (self.is_pasted and alike)


def _same_bits(a: Type, b: Type) -> bool:
    """C and LLVM give integers no sign, pointers no type, and `__m128i` no lanes."""
    if a.element.pointee or b.element.pointee:
        return a.shape == b.shape and a.element.kind == b.element.kind
    if not (a.element.is_integer and b.element.is_integer and a.bits == b.bits):
        return False
    whole_bytes = all(each.element.fills_bytes for each in (a, b))
    return a.shape == b.shape or (len(a.shape) == len(b.shape) == 1 and whole_bytes)


def _room(example: Vec | Buffer) -> Type | None:
    """The memory from a pointer on, if it is inside a buffer."""
    if is_one_pointer(example):
        with suppress(VectutorError):
            return rest_of_buffer(example)[1]
    return example.type if isinstance(example, Buffer) else None


def _is_guessed(program: Program, number: int) -> bool:
    """Whether a reader made up an input, and its size too."""
    has_extent = program.inputs[number].extent is not None
    return list(program.examples)[number] in program.guessed and not has_extent


def _resized(slot: Slot, size: int) -> Slot:
    type = Type(slot.element, (-(-size // slot.element.size),))
    return replace(slot, type=type, example=np.resize(slot.example, type.lanes))


def _pinned(slot: Slot, given: Any) -> Slot:
    if slot.element.pointee:
        raise VectutorError(f"{slot.name} holds pointers, and cannot be given a value.")
    try:
        type, bits = encoding.encode(given, slot.element, "buffer_bytes")
    except VectutorError as error:
        raise VectutorError(f"For {slot.name}: {error}") from None
    if slot.address is not None and type.shape:
        return replace(slot, type=type, example=bits, fixed=True, resizable=False)
    if type.shape and type.lanes != slot.type.lanes:
        raise VectutorError(f"{slot.name} is {slot.type}, and got {type.lanes} values.")
    return replace(slot, example=np.resize(bits, slot.type.lanes), fixed=True)

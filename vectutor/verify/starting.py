"""What two programs start with: their arguments, what those point into, and their globals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from vectutor.core.copies import is_one_pointer, owners_of
from vectutor.core.memory import WINDOW_BITS, Buffer, buffer, buffers_at, relocate, rest_of_buffer
from vectutor.core.value import Vec
from vectutor.ir.control_flow import captured_buffers
from vectutor.ir.extents import check_extent
from vectutor.ir.program import Program
from vectutor.support.errors import VectutorError
from vectutor.support.types import Array, Element, Type

from .slots import CAPTURED, SHARED, Slot

Pair = tuple[Buffer | None, Buffer | None]


class StartingState:
    """Makes `slots`. What the user gave keeps its size, its offset and whatever it overlaps."""

    def __init__(
        self,
        programs: Sequence[Program],
        names: Sequence[str],
        held: Mapping[int, Any],
        as_read: Sequence[Program],
    ) -> None:
        self.programs, self.names = programs, names
        self._originals = {**programs[0].originals, **programs[1].originals}
        self._numbers: dict[Buffer, int] = {}  # the slot of each buffer, by the user's own
        self._others: list[Slot] = []
        count = len(programs[0].inputs)
        self.slots = [self._parameter(number, held.get(number)) for number in range(count)]
        self.slots += self._others
        for pair in self._captured():
            self._capture(pair)
        for number in held:
            for program in (each for each in as_read if len(each.inputs) == count):
                value, shape = program.inputs[number], self.slots[number].type.shape
                if self.slots[number].window:
                    check_extent(program.name, value, program.assumed.get(value), shape)

    def _parameter(self, number: int, held: Any) -> Slot:
        p = self.programs[0]
        name = p.inputs[number].name or list(p.examples)[number]
        stated = self._stated(number, name)
        example = stated[0] if stated else self._guess(number)
        is_pointer = isinstance(example, Buffer) or is_one_pointer(example)
        if not is_pointer:
            assert isinstance(example, Vec)
            lanes = example.data.view(p.inputs[number].element).bits
            slot = Slot(name, p.inputs[number].type, self._placed(example.element, lanes))
            slot = replace(slot, fields=example.fields)
        elif _is_memory_like(held, example):
            return self._pointer(number, name, held, fixed=True)
        elif stated and held is None:
            return self._under_contract(number, self._pointer(number, name, example))
        else:
            slot = self._own_buffer(number, name, example, is_made_up=not stated)
        return slot if held is None else slot.holding(held)

    def _stated(self, number: int, name: str) -> list[Vec | Buffer]:
        """The examples that the user gave. Those of a program in which some overlap come first."""
        found = [
            example
            for program in sorted(self.programs, key=lambda program: not _overlaps(program))
            for key, example in [list(program.examples.items())[number]]
            if key not in program.guessed
        ]
        rooms = [_room(list(each.examples.values())[number]) for each in self.programs]
        is_sized = [self._is_sized(program, number) for program in self.programs]
        sizes = {room.lanes * room.element.size for room in rooms if room}
        if all(is_sized) and len(sizes) > 1:
            raise VectutorError(
                f"The programs' inputs do not match: {name} is a buffer of {rooms[0]} for "
                f"{self.names[0]}, and of {rooms[1]} for {self.names[1]}."
            )
        return found

    def _is_sized(self, program: Program, number: int) -> bool:
        is_stated = list(program.examples)[number] not in program.guessed
        return is_stated or program.inputs[number].extent is not None

    def _guess(self, number: int) -> Vec | Buffer:
        """What a reader made up. A size that a type states wins."""
        programs = sorted(self.programs, key=lambda program: not self._is_sized(program, number))
        example = list(programs[0].examples.values())[number]
        is_at_end = is_one_pointer(example) and not rest_of_buffer(example)[1].lanes
        return owners_of(example)[0] if is_at_end else example

    def _own_buffer(self, number: int, name: str, example: Vec | Buffer, is_made_up: bool) -> Slot:
        owner = example if isinstance(example, Buffer) else buffer(example, name=name)
        slot = replace(self._memory(owner, SHARED + (number << WINDOW_BITS)), name=name)
        if is_made_up:
            # AArch64 traps on no alignment.
            is_arm = self.programs[1].target == "neon"
            is_open = not any(self._is_sized(program, number) for program in self.programs)
            alignment = None if is_arm else self.programs[0].contract(number).alignment
            is_resizable = is_open and not slot.element.pointee
            slot = replace(slot, is_made_up=True, resizable=is_resizable, alignment=alignment)
        return self._under_contract(number, slot)

    def _under_contract(self, number: int, slot: Slot) -> Slot:
        contract = self.programs[0].contract(number)
        is_blank = slot.is_made_up and contract.is_blank
        return replace(
            slot, private=contract.is_private, blank=is_blank, fixed=slot.fixed or is_blank
        )

    def _pointer(self, number: int, name: str, given: Vec | Buffer, fixed: bool = False) -> Slot:
        """A buffer has its parameter's slot, unless an earlier parameter points into it."""
        if isinstance(given, Buffer) and self._original(given) not in self._numbers:
            self._numbers[self._original(given)] = number
            slot = self._memory(given, SHARED + (number << WINDOW_BITS))
            return replace(slot, name=name, fixed=fixed)
        pointer = given.pointer if isinstance(given, Buffer) else given
        bits = self._placed(pointer.element, pointer.data.bits, fixed, f"{name}_buffer")
        return Slot(name, pointer.type, bits, fixed=True)

    def _original(self, owner: Buffer) -> Buffer:
        return self._originals.get(owner, owner)

    def _memory(self, owner: Buffer, window: int) -> Slot:
        bits = self._placed(owner.element, owner.now.bytes.view(owner.element.container))
        name = owner.name or "the buffer"
        return Slot(name, owner.type, bits, fields=owner.fields, window=window)

    def _placed(
        self, element: Element, bits: Array, fixed: bool = False, name: str = "the buffer"
    ) -> Array:
        """The bits, with any pointers moved to the addresses that proofs use."""
        if element.pointee is None:
            return bits.copy()
        starts = {}
        for owner in buffers_at(bits):
            if (original := self._original(owner)) not in self._numbers:
                place = len(self._others)
                self._numbers[original] = number = len(self.programs[0].inputs) + place
                self._others.append(Slot("", owner.type, bits))  # it may hold pointers itself
                slot = self._memory(owner, SHARED + (number << WINDOW_BITS))
                self._others[place] = replace(slot, name=owner.name or name, fixed=fixed)
            starts[owner.address] = SHARED + (self._numbers[original] << WINDOW_BITS)
        return relocate(bits, starts)

    def _captured(self) -> list[Pair]:
        ours, theirs = map(captured_buffers, self.programs)
        pairs: list[Pair] = []
        for owner in ours:
            match = next((other for other in theirs if self._are_one(owner, other)), None)
            theirs = [other for other in theirs if other is not match]
            pairs.append((owner, match))
        return pairs + [(None, other) for other in theirs]

    def _are_one(self, a: Buffer, b: Buffer) -> bool:
        if a is b or all(program.language == "python" for program in self.programs):
            return a is b
        names = {(each.name or "").removeprefix("@") for each in (a, b)}  # which C lacks
        is_named_alike = len(names) == 1 or (a.is_constant and b.is_constant)
        same_shadow = np.array_equal(a.now.shadow, b.now.shadow)  # type: ignore[arg-type]
        return is_named_alike and same_shadow and np.array_equal(a.now.bytes, b.now.bytes)

    def _is_folded(self, pair: Pair) -> bool:
        """An optimiser may fold a static variable away, or cut it up."""
        p, q = self.programs
        is_one_function = (p.source, p.name, p.compiler_flags) == (
            q.source,
            q.name,
            q.compiler_flags,
        )
        is_static = None in pair and not (p.statics | q.statics).isdisjoint(pair)
        return is_static and is_one_function and p.is_optimised != q.is_optimised

    def _is_input(self, pair: Pair) -> bool:
        """One that an optimiser has found to be constant is not."""
        owners = [each for each in pair if each is not None]
        changing = self.programs[0].changing | self.programs[1].changing
        is_known = any(owner.is_constant and owner not in changing for owner in owners)
        is_data = not owners[0].element.pointee and not self._is_folded(pair)
        return is_data and not is_known and not changing.isdisjoint(owners)

    def _capture(self, pair: Pair) -> None:
        owner = next(each for each in pair if each is not None)
        if (number := self._numbers.get(owner)) is not None:  # it is an argument too
            self.slots[number] = replace(self.slots[number], captured=pair)
            return
        is_input = self._is_input(pair)
        alignments = [each.alignment for each in pair if each is not None]
        slot = replace(
            self._memory(owner, CAPTURED + (len(self.slots) << WINDOW_BITS)),
            captured=pair,
            fixed=not is_input,
            blank=not is_input and owner.is_blank,
            shadow=None if is_input else owner.now.shadow,
            private=self._is_folded(pair) or (None in pair and owner.storage == "stack"),
            storage=owner.storage,
            is_constant=all(each is None or each.is_constant for each in pair),
            alignment=None if None in alignments else max(filter(None, alignments)),
        )
        self.slots.append(slot)


def _overlaps(program: Program) -> bool:
    owners = [owner for example in program.examples.values() for owner in owners_of(example)]
    return len(set(owners)) < len(owners)


def _is_memory_like(given: Any, example: Vec | Buffer) -> bool:
    """Whether the user gave memory that will do as it is, and not just numbers to copy."""
    if not (isinstance(given, Buffer) or (isinstance(given, Vec) and is_one_pointer(given))):
        return False
    ours, theirs = (
        each.element if isinstance(each, Buffer) else each.element.pointee
        for each in (given, example)
    )
    return bool(ours and theirs and (ours.size, ours.is_float) == (theirs.size, theirs.is_float))


def _room(example: Vec | Buffer) -> Type | None:
    """The memory from a pointer on, if it is inside a buffer."""
    if is_one_pointer(example):
        with suppress(VectutorError):
            return rest_of_buffer(example)[1]
    return example.type if isinstance(example, Buffer) else None

"""One case of a comparison: two programs, and the inputs that they share."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from vectutor.core.value import Vec
from vectutor.ir.clauses import Contract
from vectutor.ir.copying import with_clauses
from vectutor.ir.program import Program
from vectutor.support.encoding import decode
from vectutor.support.errors import VectutorError, did_you_mean
from vectutor.support.types import I1, Type

from .fitting import fit
from .precondition import Precondition
from .slots import Inputs, Slot
from .starting import StartingState


class Signature:
    """There is a slot for each parameter, in order, then for any other memory, then for poison.

    Once made, it never changes.
    """

    def __init__(
        self,
        p: Program,
        q: Program,
        fixed: Mapping[str, Any],
        where: Callable[..., Any] | None = None,
    ) -> None:
        self.names = _names(p, q)
        self.programs = with_clauses(p), with_clauses(q)
        self.assumed = fit(*self.programs, self.names)
        inputs = self.programs[0].inputs
        given = {self.position(name): values for name, values in fixed.items()}
        # A range for one number is a sweep.
        self.ranges = {
            number: values
            for number, values in given.items()
            if isinstance(values, range) and not inputs[number].shape
            if not inputs[number].element.pointee
        }
        held = {number: values for number, values in given.items() if number not in self.ranges}
        self._plain = StartingState(self.programs, self.names, held, (p, q)).slots
        self.slots = self._with_poison()
        self.precondition = where and Precondition(where, self.position)

    @property
    def examples(self) -> Inputs:
        return tuple(slot.example for slot in self.slots)

    @property
    def parameters(self) -> list[Slot]:
        return self.slots[: len(self.programs[0].inputs)]

    def position(self, name: str) -> int:
        positions: dict[str, int] = {}
        for program in reversed(self.programs):
            for i, (key, value) in enumerate(zip(program.examples, program.inputs, strict=True)):
                positions |= {str(value.name): i, key: i}
        if name not in positions:
            raise VectutorError(
                f"Neither program has an input {name}.{did_you_mean(name, positions)}"
            )
        return positions[name]

    def contract(self, side: int, number: int) -> Contract:
        return self.programs[side].contract(number)

    def stated(self, number: int) -> list[int]:
        """The numbers that the user gave a scalar parameter, on making either program."""
        examples = ((each, *list(each.examples.items())[number]) for each in self.programs)
        given = (example for program, key, example in examples if key not in program.guessed)
        element = self.slots[number].element
        return sorted({int(decode(element, x.data.bits)[0]) for x in given if isinstance(x, Vec)})

    def with_slots(self, new: Mapping[int, Slot]) -> Signature:
        revised = copy.copy(self)
        revised._plain = [new.get(number, slot) for number, slot in enumerate(self._plain)]
        revised.slots = revised._with_poison()
        return revised

    def with_changed(self, number: int, **changes: Any) -> Signature:
        return self.with_slots({number: replace(self.slots[number], **changes)})

    def with_pointer(self, number: int, same_as: int | None, distance: int = 0) -> Signature:
        """A parameter has no buffer of its own: it is some bytes on from another, or else null."""
        slot = self.slots[number]
        type, null = Type(slot.element.pointer), np.zeros(1, np.uint64)
        pointer = Slot(slot.name, type, null, True, same_as=same_as, start=distance)
        return self.with_slots({number: pointer})

    def pointing_at(self, number: int) -> tuple[int, int]:
        """The slot that a parameter is, or points into, and how many bytes in."""
        slot = self.slots[number]
        if slot.same_as is None:
            return number, slot.start
        owner, start = self.pointing_at(slot.same_as)
        return owner, start + slot.start

    def with_programs(self, change: Callable[[Program], Program]) -> Signature:
        revised = copy.copy(self)
        revised.programs = change(self.programs[0]), change(self.programs[1])
        return revised

    def _with_poison(self) -> list[Slot]:
        """In LLVM, memory and an argument with no `noundef` may hold poison."""
        if any(program.language != "llvm" for program in self.programs):
            return self._plain
        off = np.zeros(1, np.uint8)
        return self._plain + [
            Slot(f"the poison in {slot.name}", Type(I1, slot.type.shape), off, poisons=number)
            for number, slot in enumerate(self._plain)
            if not (slot.fixed or slot.element.pointee or slot.blank)
            if slot.window or self.contract(0, number).may_be_undefined
        ]


def _names(p: Program, q: Program) -> tuple[str, str]:
    targets = p.target, q.target
    if all(targets) and p.target != q.target:
        return f"{p.name} on {p.target}", f"{q.name} on {q.target}"
    return (p.name, q.name) if p.name != q.name else ("the first", "the second")

"""A vector or a buffer that two programs start with."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vectutor.core.memory import Buffer, Storage
from vectutor.support import encoding
from vectutor.support.errors import VectutorError
from vectutor.support.types import U8, Array, Element, Type

Inputs = tuple[Array, ...]  # the bits of each slot, flat

# Proofs and counterexamples have addresses of their own, which are the same on every run. An input
# pointer has POINTER_BITS bits, so it cannot reach what a program captures or allocates.
POINTER_BITS = 56
SHARED, CAPTURED, ALLOCATED = (1 << bits for bits in (POINTER_BITS - 1, POINTER_BITS + 1, 60))


@dataclass(frozen=True, eq=False)
class Slot:
    name: str
    type: Type
    pattern: Array  # the example, which comes round again if the buffer grows
    fixed: bool = False  # it always holds the example
    fields: tuple[str, ...] = ()
    same_as: int | None = None  # the parameter whose buffer this pointer shares
    start: int = 0  # how many bytes of its buffer, or of that parameter's, lie before a pointer
    poisons: int | None = None  # the slot whose lanes are poison where these are on

    # The rest is for a buffer.
    window: int | None = None  # the middle of the addresses that it has to itself
    alignment: int | None = None  # as in Buffer
    is_made_up: bool = False  # nobody gave it, so its pointer is aligned only as p needs
    resizable: bool = False  # nor its size, which is to be as large as p needs
    is_measured: bool = False  # and now is
    is_cut_short: bool = False  # or else p could use more
    private: bool = False  # nothing looks at it afterwards
    blank: bool = False  # it starts undefined
    shadow: Array | None = None  # if it partly does, as in Contents
    captured: tuple[Buffer | None, ...] = ()  # as p and as q know it, if not just as an argument
    storage: Storage = "heap"
    is_constant: bool = False

    @property
    def element(self) -> Element:
        return self.type.element

    @property
    def size(self) -> int:
        return self.type.lanes * self.element.size

    @property
    def example(self) -> Array:
        lanes = self.type.lanes
        return self.pattern if len(self.pattern) == lanes else np.resize(self.pattern, lanes)

    @property
    def address(self) -> int:
        """Of a buffer's first byte; 0 for a vector."""
        return self.window + (self.alignment or 0) if self.window else 0

    @property
    def buffer_name(self) -> str:
        """Its indices count from its own start, which need not be where its pointer is."""
        return f"{self.name}_buffer" if self.start else self.name

    @property
    def is_outcome(self) -> bool:
        """Whether the programs must leave the same contents here."""
        return bool(self.window) and not self.private

    def resized(self, size: int) -> Slot:
        """With just so many bytes, and so of bytes if its elements do not fit."""
        if size % self.element.size:
            return replace(self, type=Type(U8, (size,)), pattern=self.pattern.view(np.uint8))
        return replace(self, type=Type(self.element, (size // self.element.size,)))

    def holding(self, given: Any) -> Slot:
        """Held still, at some numbers."""
        if self.element.pointee:
            raise VectutorError(f"{self.name} holds pointers, and cannot be given a value.")
        try:
            type, bits = encoding.encode(given, self.element, "buffer_bytes")
        except VectutorError as error:
            raise VectutorError(f"For {self.name}: {error}") from None
        if self.window and type.shape:
            return Slot(self.name, type, bits, True, self.fields, window=self.window)
        if type.shape and type.lanes != self.type.lanes:
            raise VectutorError(f"{self.name} is {self.type}, and got {type.lanes} values.")
        return replace(self, pattern=bits, fixed=True)

"""Copies of buffers and pointers that keep their overlap, offsets and alignment."""

from __future__ import annotations

import copy
from typing import Any, TypeGuard

from .memory import Buffer, buffers_at, relocate
from .value import Vec


def owners_of(thing: Vec | Buffer) -> list[Buffer]:
    """A buffer itself, or the buffers that some pointers point into."""
    if isinstance(thing, Buffer):
        return [thing]
    return buffers_at(thing.data.bits) if thing.element.pointee else []


def is_one_pointer(thing: Vec | Buffer) -> TypeGuard[Vec]:
    return isinstance(thing, Vec) and bool(thing.element.pointee) and not thing.shape


class Copies(dict[Buffer, Buffer]):
    """What stands for each buffer. A buffer is copied once, however many things point into it."""

    def of(self, thing: Vec | Buffer, name: str | None = None) -> Vec | Buffer:
        if isinstance(thing, Buffer):
            return self.of_buffer(thing, name)
        return self.of_pointers(thing, name) if thing.element.pointee else thing

    def of_buffer(self, owner: Buffer, name: str | None = None) -> Buffer:
        if owner not in self:
            self[owner] = owner.copy(name)
        return self[owner]

    def of_pointers(self, pointers: Vec, name: str | None = None) -> Vec:
        """The same places in the copies."""
        copies = {owner: self.of_buffer(owner) for owner in owners_of(pointers)}
        starts = {owner.address: new.address for owner, new in copies.items()}
        data = pointers.data._replace(bits=relocate(pointers.data.bits, starts))
        moved = Vec(pointers.type, data, name or pointers.name)
        moved.buffers = tuple(copies.values())
        return moved

    @property
    def originals(self) -> dict[Buffer, Buffer]:
        return {new: owner for owner, new in self.items()}


def deep_copy(value: Vec, memo: dict[int, Any]) -> Vec:
    """Lanes never change, so only pointers are copied: into the deep copies of their buffers."""
    copies = Copies({owner: copy.deepcopy(owner, memo) for owner in owners_of(value)})
    return copies.of_pointers(value) if copies else value

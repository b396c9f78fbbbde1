"""The primitives that begin and end a buffer's life, or let a program see its address."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from vectutor.support.errors import UndefinedBehaviourError
from vectutor.support.types import I64, Element, Type

from .arithmetic import convert
from .memory import Buffer, Storage, buffer_at, buffers_at
from .origin import Data
from .primitive import Effects, Node, Primitive
from .value import Value


@dataclass(frozen=True)
class Allocation:
    element: Element
    name: str | None
    alignment: int | None  # as in Buffer
    storage: Storage


def _allocate(node: Node, effects: Effects, count: Data) -> Data:
    how: Allocation = node.attribute
    length = int(count.bits.view(np.int64)[0])
    if length < 0 or not count.is_defined:
        raise UndefinedBehaviourError(f"{effects.who} has a negative or undefined size.")
    type = Type(how.element, (length,))
    made = Buffer(type, None, how.name, alignment=how.alignment, storage=how.storage)
    effects.allocated.append(made)
    return made.pointer.data


def owner_of(effects: Effects, pointer: Data) -> Buffer:
    owner = buffer_at(int(pointer.bits[0]))
    if owner is None or not pointer.is_defined:
        which = "a pointer to no buffer" if pointer.bits[0] else "a null pointer"
        which = which if pointer.is_defined else "an undefined pointer"
        raise UndefinedBehaviourError(f"{effects.who} has {which}.")
    return owner


def _release(node: Node, effects: Effects, pointer: Data) -> None:
    owner, ends_scope = owner_of(effects, pointer), node.attribute
    if not ends_scope and owner.storage != "heap":
        raise UndefinedBehaviourError(
            f"{effects.who} frees {owner.name}, which is not on the heap."
        )
    if not owner.released:
        owner.released = f"at line {effects.site.line}" if effects.site else "earlier"
    elif not ends_scope:
        raise UndefinedBehaviourError(
            f"{effects.who} frees {owner.name or 'a buffer'}, whose life ended {owner.released}."
        )


def _renew(_: Node, effects: Effects, pointer: Data) -> None:
    owner_of(effects, pointer).renew()


def _expose(_: Node, __: Effects, pointers: Data) -> None:
    for owner in buffers_at(pointers.bits):
        owner.address_is_seen = True


ALLOCATE = Primitive("allocate", {"count": "data"}, _allocate, pure=False)
RELEASE = Primitive("release", {"pointer": "control"}, _release, pure=False)
RENEW = Primitive("renew", {"pointer": "control"}, _renew, pure=False)
EXPOSE = Primitive("expose", {"pointers": "control"}, _expose, pure=False)


def allocate(allocation: Allocation, count: Value) -> Value:
    """A pointer to a new, uninitialised buffer."""
    type = Type(allocation.element.pointer)
    return ALLOCATE.emit(type, convert(count, I64), attribute=allocation)


def release(pointer: Value, ends_scope: bool = False) -> None:
    """From here on, an access is an error. A scope may end twice; the heap is freed just once."""
    RELEASE.emit_effect(pointer, attribute=ends_scope)


def renew(pointer: Value) -> None:
    """The pointer's buffer is live, and uninitialised, as a variable is on entering its scope."""
    RENEW.emit_effect(pointer)


def expose(pointers: Value) -> None:
    """The program has these addresses as numbers, and so can align a pointer by hand."""
    EXPOSE.emit_effect(pointers)

"""The primitives that begin and end a buffer's life, or let a program see its address."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from vectutor.support.errors import UndefinedBehaviourError
from vectutor.support.types import I64, Element, Type

from .arithmetic import convert
from .memory import Buffer, buffer_at, buffers_at
from .origin import Data
from .primitive import Effects, Node, Primitive
from .value import Value


class Allocation(NamedTuple):
    element: Element
    name: str | None
    alignment: int | None  # as in Buffer


def _allocate(node: Node, effects: Effects, count: Data) -> Data:
    element, name, alignment = node.attribute
    length = int(count.bits.view(np.int64)[0])
    if length < 0 or not count.is_defined:
        raise UndefinedBehaviourError(f"{effects.who} has a negative or undefined size.")
    effects.allocated.append(Buffer(Type(element, (length,)), None, name, alignment=alignment))
    return effects.allocated[-1].pointer.data


def _owner(effects: Effects, pointer: Data) -> Buffer:
    owner = buffer_at(int(pointer.bits[0]))
    if owner is None:
        raise UndefinedBehaviourError(f"{effects.who} has a pointer to no buffer.")
    return owner


def _release(node: Node, effects: Effects, pointer: Data) -> None:
    owner = _owner(effects, pointer)
    if not owner.released:
        owner.released = f"at line {effects.site.line}" if effects.site else "earlier"
    elif not node.attribute:
        raise UndefinedBehaviourError(
            f"{effects.who} frees {owner.name or 'a buffer'}, whose life ended {owner.released}."
        )


def _renew(_: Node, effects: Effects, pointer: Data) -> None:
    _owner(effects, pointer).renew()


def _expose(_: Node, __: Effects, pointers: Data) -> None:
    for owner in buffers_at(pointers.bits):
        owner.address_is_seen = True


ALLOCATE = Primitive("allocate", {"count": "data"}, _allocate, pure=False)
RELEASE = Primitive("release", {"pointer": "control"}, _release, pure=False)
RENEW = Primitive("renew", {"pointer": "control"}, _renew, pure=False)
EXPOSE = Primitive("expose", {"pointers": "control"}, _expose, pure=False)


def allocate(
    element: Element, count: Value, name: str | None = None, alignment: int | None = None
) -> Value:
    """A pointer to a new, uninitialised buffer."""
    attribute = Allocation(element, name, alignment)
    return ALLOCATE.emit(Type(element.pointer), convert(count, I64), attribute=attribute)


def release(pointer: Value, may_repeat: bool = False) -> None:
    """From here on, an access to the pointer's buffer is an error."""
    RELEASE.emit_effect(pointer, attribute=may_repeat)


def renew(pointer: Value) -> None:
    """The pointer's buffer is live, and uninitialised, as a variable is on entering its scope."""
    RENEW.emit_effect(pointer)


def expose(pointers: Value) -> None:
    """The program has these addresses as numbers, and so can align a pointer by hand."""
    EXPOSE.emit_effect(pointers)

"""C's heap. Each block is a buffer of its own, so its bounds are as strict as any."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from vectutor.core.instruction import instruction
from vectutor.core.lifetime import owner_of
from vectutor.core.memory import Buffer, Storage
from vectutor.core.origin import Data
from vectutor.core.parameters import Address, Operand, Parameter
from vectutor.core.primitive import Effects, Node, Primitive
from vectutor.core.text import pointer_text
from vectutor.core.value import Value
from vectutor.support.errors import UndefinedBehaviourError, VectutorError
from vectutor.support.limits import limits
from vectutor.support.types import U8, U64, Element, Type

RELEASED_BY = {"malloc": "free", "new": "delete", "new[]": "delete[]", "fopen": "fclose"}


@dataclass(frozen=True)
class BlockKind:
    name: str
    element: Element
    allocator: str  # a key of RELEASED_BY, or "alloca"
    is_zeroed: bool = False
    minds_alignment: bool = True  # false for a target that traps on none


def _allocate(node: Node, effects: Effects, size: Data, alignment: Data) -> Data:
    kind: BlockKind = node.attribute
    if not (size.is_defined and alignment.is_defined):
        raise UndefinedBehaviourError(f"{effects.who} has an undefined size or alignment.")
    length = int(size.bits[0])
    if length >= 2**63:  # no limit would allow it
        raise VectutorError(
            f"{effects.who} is asked for {length - 2**64:,} bytes: the size is negative, or has "
            "overflowed."
        )
    what = f"The block {kind.name}, of {length:,} bytes,"
    limits.check("buffer_bytes", length, what, "A smaller input shows the same steps sooner.")
    element = U8 if length % kind.element.size else kind.element
    storage: Storage = "heap" if kind.allocator in RELEASED_BY else "stack"
    block = Buffer(
        Type(element, (length // element.size,)),
        np.zeros(length, np.uint8) if kind.is_zeroed else None,
        kind.name,
        alignment=int(alignment.bits[0]) if kind.minds_alignment else None,
        storage=storage,
    )
    block.allocator = kind.allocator
    effects.allocated.append(block)
    return block.pointer.data


def _block_to_free(effects: Effects, pointer: Data, allocator: str) -> Buffer:
    block, address = owner_of(effects, pointer), int(pointer.bits[0])
    if block.storage != "heap":
        problem = f"{block.name}, which is not on the heap"
    elif block.released:
        problem = f"{block.name} a second time: its life ended {block.released}"
    elif block.allocator not in ("", allocator):  # an input may have come from any
        wanted = RELEASED_BY[block.allocator]
        problem = f"{block.name}, which came from {block.allocator} and so needs {wanted}"
    elif address != block.address:
        problem = f"{pointer_text(address)}, which is not the start of its block"
    else:
        return block
    raise UndefinedBehaviourError(f"{effects.who} releases {problem}.")


def _free(node: Node, effects: Effects, pointer: Data) -> None:
    if pointer.bits[0] or not pointer.is_defined:
        where = f" at line {effects.site.line}" if effects.site else ""
        _block_to_free(effects, pointer, node.attribute).released = f"with the {effects.who}{where}"


def _size(_: Node, effects: Effects, pointer: Data) -> Data:
    return Data.marked(np.array([_block_to_free(effects, pointer, "malloc").size], np.uint64))


_ALLOCATE = Primitive("malloc", {"size": "control", "alignment": "control"}, _allocate, pure=False)
_FREE = Primitive("free", {"pointer": "control"}, _free, pure=False)
_SIZE = Primitive("block_size", {"pointer": "control"}, _size, pure=False)


@instruction(
    "llvm.malloc",
    Operand("size", U64),
    Operand("alignment", U64),
    Parameter("kind"),
    isa="llvm",
    kind="address",
    quiet=True,
)
def allocate(size: Value, alignment: Value, kind: BlockKind) -> Value:
    """Make a block of so many bytes."""
    return _ALLOCATE.emit(Type(kind.element.pointer), size, alignment, attribute=kind)


@instruction(
    "llvm.free", Address("pointer"), Parameter("allocator"), isa="llvm", kind="lifetime", quiet=True
)
def free(pointer: Value, allocator: str) -> None:
    """End the life of a block."""
    _FREE.emit_effect(pointer, attribute=allocator)


@instruction("llvm.block_size", Address("pointer"), isa="llvm", kind="lifetime", quiet=True)
def block_size(pointer: Value) -> Value:
    """Give the size of a block that could be freed."""
    return _SIZE.emit(Type(U64), pointer)

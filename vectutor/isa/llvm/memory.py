"""LLVM's addresses and memory. A pointer is opaque here: its lane type is only for display."""

from __future__ import annotations

import numpy as np

from vectutor.core import access, lifetime
from vectutor.core.arithmetic import convert
from vectutor.core.instruction import instruction
from vectutor.core.moves import bitcast, broadcast, move, require
from vectutor.core.operators import unsigned
from vectutor.core.origin import UNDEFINED, ZERO
from vectutor.core.parameters import Address, Operand, Parameter
from vectutor.core.value import Value, constant, filled
from vectutor.isa.parameters import Registers
from vectutor.support.types import I1, I64, U8, U64, Array, Element, Type


@instruction(
    "llvm.getelementptr",
    Operand("base"),
    Registers("indices", Operand("index")),
    Parameter("strides"),
    Parameter("offset", default=0),
    isa="llvm",
    kind="address",
)
def getelementptr(
    base: Value, indices: tuple[Value, ...], strides: tuple[int, ...], offset: int
) -> Value:
    """Work out addresses: base + index × stride, in bytes. Memory is not touched."""
    total: Value = constant(offset, I64)
    for index, stride in zip(indices, strides, strict=True):
        signed = bitcast(index, Element.integer(index.element.bits, signed=True))
        total = total + convert(signed, I64) * stride
    return access.advance(base, total)


_ALIGN = Parameter("align", default=1)


@instruction(
    "llvm.load",
    Address("pointer"),
    Parameter("shape", default=()),
    _ALIGN,
    Parameter("element", default=None),
    isa="llvm",
    kind="load",
)
def load(pointer: Value, shape: tuple[int, ...], align: int, element: Element | None) -> Value:
    """Load from memory."""
    type = Type(element or pointer.element.pointee or U8, shape)
    if type.element.fills_bytes:
        return access.load(pointer, type, align)
    bits = bitcast(access.load(pointer, Type(U8, (-(-type.bits // 8),)), align), I1)
    return bitcast(move(lambda ids: ids[: type.bits], bits), *type)


@instruction("llvm.store", Operand("value"), Address("pointer"), _ALIGN, isa="llvm", kind="store")
def store(value: Value, pointer: Value, align: int) -> None:
    """Store to memory."""
    if not value.element.fills_bytes:
        bits, spare = bitcast(value, I1, (value.type.bits,)), -value.type.bits % 8
        padded = move(lambda ids: np.pad(ids, (0, spare), constant_values=ZERO), bits)
        value = bitcast(padded, U8)
    access.store(pointer, value, align)


@instruction(
    "llvm.alloca",
    Parameter("element"),
    Operand("count", I64),
    Parameter("name", default=None),
    Parameter("align", default=None),
    isa="llvm",
    kind="address",
    quiet=True,
)
def alloca(element: Element, count: Value, name: str | None, align: int | None) -> Value:
    """Make room on the stack; it holds nothing yet."""
    return lifetime.allocate(lifetime.Allocation(element, name, align, "stack"), count)


@instruction("llvm.lifetime.start", Address("pointer"), isa="llvm", kind="lifetime", quiet=True)
def lifetime_start(pointer: Value) -> None:
    """Enter a variable's scope; it holds nothing yet."""
    lifetime.renew(pointer)


@instruction("llvm.lifetime.end", Address("pointer"), isa="llvm", kind="lifetime", quiet=True)
def lifetime_end(pointer: Value) -> None:
    """Leave a variable's scope."""
    lifetime.release(pointer, ends_scope=True)


@instruction("llvm.ptrtoint", Operand("pointer"), isa="llvm", kind="cast", quiet=True)
def ptrtoint(pointer: Value) -> Value:
    """Read an address as a number."""
    lifetime.expose(pointer)
    return bitcast(pointer, U64)


@instruction(
    "llvm.require_apart",
    Address("target"),
    Address("source"),
    Operand("length", U64),
    isa="llvm",
    kind="check",
    quiet=True,
)
def require_apart(target: Value, source: Value, length: Value) -> None:
    """Stop unless two ranges of bytes are the same or do not overlap, as memcpy needs."""
    gap = bitcast(target, U64) - bitcast(source, U64)
    apart = (gap == 0) | ((gap >= length) & (-gap >= length))
    require(apart, "has a source and a target that overlap; memmove allows that")


def _window(element: Element, lanes: int, length: Value | None) -> tuple[Array, Value | bool]:
    """The offsets of some consecutive lanes, and which of them begin within `length` bytes."""
    offsets = access.consecutive(Type(element, (lanes,)))
    return offsets, True if length is None else constant(offsets, U64) < unsigned(length)


SPARE = "memmove"  # names the room that a long copy goes by way of, if its ends may overlap
# A step has a fixed number of lanes, so a reader loops over these when the length is not known.
_EXTENT = Parameter("element"), Parameter("lanes"), Operand("length", I64, default=None)


@instruction(
    "llvm.memcpy", Address("target"), Address("source"), *_EXTENT, isa="llvm", kind="store"
)
def memcpy(
    target: Value, source: Value, element: Element, lanes: int, length: Value | None
) -> None:
    """Copy from one place in memory to another."""
    offsets, on = _window(element, lanes, length)
    copied = access.gather(source, offsets, on, filled(Type(element, (lanes,)), UNDEFINED))
    access.scatter(target, offsets, on, copied)


@instruction(
    "llvm.memset", Address("target"), Operand("byte", U8), *_EXTENT, isa="llvm", kind="store"
)
def memset(target: Value, byte: Value, element: Element, lanes: int, length: Value | None) -> None:
    """Fill memory with one byte."""
    repeated = bitcast(broadcast(byte, (lanes * element.size,)), element, (lanes,))
    access.scatter(target, *_window(element, lanes, length), repeated)

"""LLVM's addresses and memory. A pointer is opaque here: its lane type is only for display."""

from __future__ import annotations

from typing import Any

import numpy as np

from vectutor.core import access
from vectutor.core.arithmetic import convert
from vectutor.core.instruction import Instruction
from vectutor.core.moves import bitcast, broadcast, move
from vectutor.core.operators import unsigned
from vectutor.core.origin import UNDEFINED, ZERO
from vectutor.core.parameters import Address, Operand, Parameter, Registers
from vectutor.core.types import I1, I64, U8, U64, Element, Type
from vectutor.core.value import Value, constant, filled


def _getelementptr(
    base: Value, indices: tuple[Value, ...], strides: tuple[int, ...], offset: int
) -> Value:
    total: Value = constant(offset, I64)
    for index, stride in zip(indices, strides, strict=True):
        signed = bitcast(index, Element.integer(index.element.bits, signed=True))
        total = total + convert(signed, I64) * stride
    return access.advance(base, total)


getelementptr = Instruction(
    "llvm.getelementptr",
    (
        Operand("base"),
        Registers("indices", Operand("index")),
        Parameter("strides"),
        Parameter("offset", default=0),
    ),
    _getelementptr,
    "Work out addresses: base + index × stride, in bytes. Memory is not touched.",
    isa="llvm",
    kind="address",
)


def _fills_its_bytes(type: Type) -> bool:
    return type.element.bits == 8 * type.element.size


def _load(pointer: Value, shape: tuple[int, ...], align: int, element: Element | None) -> Value:
    type = Type(element or pointer.element.pointee or U8, shape)
    if _fills_its_bytes(type):
        return access.load(pointer, type, align)
    bits = bitcast(access.load(pointer, Type(U8, (-(-type.bits // 8),)), align), I1)
    return bitcast(move(lambda ids: ids[: type.bits], bits), *type)


def _store(value: Value, pointer: Value, align: int) -> None:
    if not _fills_its_bytes(value.type):
        bits, spare = bitcast(value, I1, (value.type.bits,)), -value.type.bits % 8
        padded = move(lambda ids: np.pad(ids, (0, spare), constant_values=ZERO), bits)
        value = bitcast(padded, U8)
    access.store(pointer, value, align)


_ALIGN = Parameter("align", default=1)
load = Instruction(
    "llvm.load",
    (
        Address("pointer"),
        Parameter("shape", default=()),
        _ALIGN,
        Parameter("element", default=None),
    ),
    _load,
    "Load from memory.",
    isa="llvm",
    kind="load",
)
store = Instruction(
    "llvm.store",
    (Operand("value"), Address("pointer"), _ALIGN),
    _store,
    "Store to memory.",
    isa="llvm",
    kind="store",
)
alloca = Instruction(
    "llvm.alloca",
    (Parameter("element"), Operand("count", I64), Parameter("name", default=None)),
    access.allocate,
    "Make room on the stack; it holds nothing yet.",
    isa="llvm",
    kind="address",
    quiet=True,
)


def _window(element: Element, lanes: int, length: Value | None) -> tuple[Any, Any]:
    """The offsets of some consecutive lanes, and which of them begin within `length` bytes."""
    offsets = access.consecutive(Type(element, (lanes,)))
    return offsets, True if length is None else constant(offsets, U64) < unsigned(length)


def _memcpy(target: Value, source: Value, element: Element, lanes: int, length: Value) -> None:
    offsets, on = _window(element, lanes, length)
    copied = access.gather(source, offsets, on, filled(Type(element, (lanes,)), UNDEFINED))
    access.scatter(target, offsets, on, copied)


def _memset(target: Value, byte: Value, element: Element, lanes: int, length: Value) -> None:
    repeated = bitcast(broadcast(byte, (lanes * element.size,)), element, (lanes,))
    access.scatter(target, *_window(element, lanes, length), repeated)


# A step has a fixed number of lanes, so a reader loops over these when the length is not known.
_EXTENT = Parameter("element"), Parameter("lanes"), Operand("length", I64, default=None)
memcpy = Instruction(
    "llvm.memcpy",
    (Address("target"), Address("source"), *_EXTENT),
    _memcpy,
    "Copy from one place in memory to another.",
    isa="llvm",
    kind="store",
)
memset = Instruction(
    "llvm.memset",
    (Address("target"), Operand("byte", U8), *_EXTENT),
    _memset,
    "Fill memory with one byte.",
    isa="llvm",
    kind="store",
)

"""printf and its kin. They add to what the trace has printed; nothing is really called."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from vectutor.core.instruction import instruction
from vectutor.core.lifetime import owner_of
from vectutor.core.memory import Buffer, buffer_at
from vectutor.core.origin import Data
from vectutor.core.parameters import Address, Operand, Parameter
from vectutor.core.primitive import Effects, Node, Primitive
from vectutor.core.printing import Printed
from vectutor.core.value import Value, constant
from vectutor.isa.llvm.formatting import PrintfArgument, printf_text
from vectutor.isa.llvm.strings import needed, read_bytes, read_string
from vectutor.isa.parameters import Registers
from vectutor.support.encoding import decode
from vectutor.support.errors import UndefinedBehaviourError, VectutorError
from vectutor.support.types import I32, U8, U64, Type

# A FILE * is one of these small numbers, or a block from fopen, whose bytes are dropped.
STREAMS = {"stdin": 1, "stdout": 2, "stderr": 3}


def _send(effects: Effects, stream: Data, text: bytes) -> None:
    number = needed(effects, stream)
    if number == STREAMS["stdout"]:
        effects.printed += Printed(output=text)
    elif number == STREAMS["stderr"]:
        effects.printed += Printed(errors=text)
    elif (file := buffer_at(number)) is None or file.allocator != "fopen":
        raise UndefinedBehaviourError(f"{effects.who} has no stream that is open for writing.")
    elif file.released:
        raise UndefinedBehaviourError(
            f"{effects.who} writes to {file.name}, whose life ended {file.released}."
        )


def _formatted(node: Node, effects: Effects, operands: tuple[Data, ...]) -> bytes:
    """The node's last operands are the values, after their format unless that is its attribute."""
    arguments = (
        PrintfArgument(
            (decode(value.element, data.bits) if value.element.is_float else data.bits).item(),
            data.unknown.item(),
        )
        for value, data in zip(node.operands[-len(operands) :], operands, strict=True)
    )
    read = partial(read_string, effects.who)
    template = node.attribute or read(next(arguments).needed("The format"))
    return printf_text(template, arguments, read).encode("latin-1")


def _print(node: Node, effects: Effects, stream: Data, *operands: Data) -> Data:
    _send(effects, stream, text := _formatted(node, effects, operands))
    return Data.marked(np.array([len(text)], np.uint32))


def _as_string(effects: Effects, text: bytes) -> Data:
    bits = np.frombuffer(text + b"\0", np.uint8)
    string = Buffer(Type(U8, bits.shape), bits, "the text", storage="stack")
    effects.allocated.append(string)
    return string.pointer.data


def _format(node: Node, effects: Effects, *operands: Data) -> Data:
    return _as_string(effects, _formatted(node, effects, operands))


def _format_list(_: Node, effects: Effects, template: Data, pointer: Data) -> Data:
    owner, read = owner_of(effects, pointer), partial(read_string, effects.who)

    def listed() -> Iterator[PrintfArgument]:
        for offset in range(int(pointer.bits[0]) - owner.address, owner.size - 7, 8):
            slot = owner.now.read(np.array([offset], np.int64), U64)
            yield PrintfArgument(slot.bits.item(), slot.unknown.item(), is_untyped=True)

    text = printf_text(read(needed(effects, template)), listed(), read)
    return _as_string(effects, text.encode("latin-1"))


def _write(_: Node, effects: Effects, stream: Data, start: Data, length: Data) -> None:
    address, count = needed(effects, start), needed(effects, length)
    text, owner = read_bytes(effects.who, address, count), owner_of(effects, start)
    is_unknown = owner.now.undefined(Type(U8, (count,)), address - owner.address).any()
    if is_unknown and int(stream.bits[0]) in STREAMS.values():
        raise UndefinedBehaviourError(f"{effects.who} prints an undefined byte of {owner.name}.")
    _send(effects, stream, text)


def _note(_: Node, effects: Effects, string: Data) -> None:
    text = read_string(effects.who, needed(effects, string)).encode("latin-1")
    effects.printed += Printed(notes=(text.decode(errors="replace"),))


_PRINT = Primitive("write", {"stream": "control", "arguments": "data"}, _print, pure=False)
_FORMAT = Primitive("format", {"arguments": "data"}, _format, pure=False)
_FORMAT_LIST = Primitive("format", {"arguments": "control"}, _format_list, pure=False)
_WRITE = Primitive("write", {"arguments": "control"}, _write, pure=False)
_NOTE = Primitive("note", {"string": "control"}, _note, pure=False)
_VALUES = Registers("values", Operand("value"))
_printing = partial(instruction, isa="llvm", kind="print", quiet=True)


def _scalars(*values: Value) -> tuple[Value, ...]:
    if vectors := [value for value in values if value.shape]:
        raise VectutorError(f"printf prints scalars, and got {vectors[0].type}.")
    return values


def _to_output(template: str | None, *values: Value) -> Value:
    stream = constant(STREAMS["stdout"], U64)
    return _PRINT.emit(Type(I32), stream, *_scalars(*values), attribute=template)


@_printing("printf", Address("format"), _VALUES)
def printf(template: Value, values: tuple[Value, ...]) -> Value:
    """Print as the format says."""
    return _to_output(None, template, *values)


@_printing("puts", Address("string"))
def puts(string: Value) -> Value:
    """Print a string and a newline."""
    return _to_output("%s\n", string)


@_printing("putchar", Operand("character", I32))
def putchar(character: Value) -> Value:
    """Print one character."""
    _to_output("%c", character)
    return character & 255


@_printing("fprintf", Address("stream"), Address("format"), _VALUES)
def fprintf(stream: Value, template: Value, values: tuple[Value, ...]) -> Value:
    """Print to a stream as the format says."""
    return _PRINT.emit(Type(I32), stream, *_scalars(template, *values))


@_printing("llvm.format", Address("format"), _VALUES, Parameter("is_list", default=False))
def format_text(template: Value, values: tuple[Value, ...], is_list: bool) -> Value:
    """Make the string that printf would print, from values or from a list of them in memory."""
    primitive = _FORMAT_LIST if is_list else _FORMAT
    return primitive.emit(Type(U8.pointer), *_scalars(template, *values))


@_printing("llvm.write", Address("stream"), Address("start"), Operand("length", U64))
def write(stream: Value, start: Value, length: Value) -> None:
    """Print some bytes as they are."""
    _WRITE.emit_effect(stream, start, length)


@_printing("llvm.note", Address("string"))
def note(string: Value) -> None:
    """Make a remark that is shown once beside the output."""
    _NOTE.emit_effect(string)

"""printf, puts and putchar. They add to the trace's output; nothing is really called."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from vectutor.core.instruction import instruction
from vectutor.core.memory import buffer_at
from vectutor.core.origin import Data
from vectutor.core.parameters import Address, Operand
from vectutor.core.primitive import Effects, Node, Primitive
from vectutor.core.printing import Printed
from vectutor.core.text import pointer_text
from vectutor.core.value import Value
from vectutor.isa.llvm.formatting import PrintfArgument, printf_text
from vectutor.isa.parameters import Registers
from vectutor.support.encoding import decode
from vectutor.support.errors import UndefinedBehaviourError, VectutorError
from vectutor.support.types import I32, U8, Type


def _read_string(address: int, most: int | None = None) -> str:
    owner = buffer_at(address)
    if owner is None or not 0 <= address - owner.address <= owner.size:
        raise UndefinedBehaviourError("The string to print is in no buffer.")
    if owner.released:
        raise UndefinedBehaviourError(
            f"The string to print is in {owner.name}, whose life ended {owner.released}."
        )
    start = address - owner.address
    text, end, _ = owner.now.bytes[start:][:most].tobytes().partition(b"\0")
    if owner.now.undefined(Type(U8, (len(text) + len(end),)), start).any():
        raise UndefinedBehaviourError(
            f"The string at {pointer_text(address)} has an undefined byte before any closing 0."
        )
    if not end and len(text) != most:
        raise UndefinedBehaviourError(f"The string at {pointer_text(address)} has no closing 0.")
    return text.decode("latin-1")


def _write(node: Node, effects: Effects, *operands: Data) -> Data:
    arguments = [
        PrintfArgument(
            (decode(value.element, data.bits) if value.element.is_float else data.bits).item(),
            data.unknown.item(),
        )
        for value, data in zip(node.operands, operands, strict=True)
    ]
    text, returned = _TEXTS[node.attribute](*arguments)
    effects.printed += Printed(text.encode("latin-1"))
    return Data.marked(np.array([returned], np.uint32))


def _printf(template: PrintfArgument, *arguments: PrintfArgument) -> tuple[str, int]:
    text = printf_text(_read_string(template.needed("The format")), arguments, _read_string)
    return text, len(text)


def _puts(string: PrintfArgument) -> tuple[str, int]:
    text = printf_text("%s\n", [string], _read_string)
    return text, len(text)


def _putchar(code: PrintfArgument) -> tuple[str, int]:
    return printf_text("%c", [code], _read_string), int(code.number) % 256


_TEXTS: dict[str, Callable[..., tuple[str, int]]] = {
    "printf": _printf,
    "puts": _puts,
    "putchar": _putchar,
}
WRITE = Primitive("write", {"arguments": "data"}, _write, pure=False)


def _call(function: str, *arguments: Value) -> Value:
    if vectors := [value for value in arguments if value.shape]:
        raise VectutorError(f"{function} prints scalars, and got {vectors[0].type}.")
    return WRITE.emit(Type(I32), *arguments, attribute=function)


@instruction(
    "printf",
    Address("format"),
    Registers("values", Operand("value")),
    isa="llvm",
    kind="print",
    quiet=True,
)
def printf(template: Value, values: tuple[Value, ...]) -> Value:
    """Print as the format says."""
    return _call("printf", template, *values)


@instruction("puts", Address("string"), isa="llvm", kind="print", quiet=True)
def puts(string: Value) -> Value:
    """Print a string and a newline."""
    return _call("puts", string)


@instruction("putchar", Operand("character", I32), isa="llvm", kind="print", quiet=True)
def putchar(character: Value) -> Value:
    """Print one character."""
    return _call("putchar", character)

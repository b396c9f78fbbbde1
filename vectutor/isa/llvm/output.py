"""printf, puts and putchar. They add to the trace's output; nothing is really called."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from vectutor.core.encoding import decode
from vectutor.core.errors import UndefinedBehaviourError, VectutorError
from vectutor.core.instruction import Instruction
from vectutor.core.memory import buffer_at
from vectutor.core.origin import Data
from vectutor.core.parameters import Address, Operand, Parameter, Registers
from vectutor.core.recipe import Effects, Node, Primitive
from vectutor.core.text import pointer_text
from vectutor.core.types import I32, Type
from vectutor.core.value import Value
from vectutor.isa.llvm.formatting import Argument, printf_text


def _read_string(address: int, most: int | None = None) -> str:
    owner = buffer_at(address)
    if owner is None or not 0 <= address - owner.address <= owner.size:
        raise UndefinedBehaviourError("The string to print is in no buffer.")
    rest = owner.now.bytes[address - owner.address :][:most]
    text, end, _ = rest.tobytes().partition(b"\0")
    if not end and len(text) != most:
        raise UndefinedBehaviourError(f"The string at {pointer_text(address)} has no closing 0.")
    return text.decode("latin-1")


def _write(node: Node, effects: Effects, *operands: Data) -> Data:
    numbers = [
        (decode(value.element, data.bits) if value.element.is_float else data.bits).item()
        for value, data in zip(node.operands, operands, strict=True)
    ]
    text, returned = _TEXTS[node.attribute](*numbers)
    effects.printed += text.encode("latin-1").decode(errors="replace")
    return Data.marked(np.array([returned], np.uint32))


def _printf(template: int, *arguments: Argument) -> tuple[str, int]:
    text = printf_text(_read_string(template), arguments, _read_string)
    return text, len(text)


def _puts(address: int) -> tuple[str, int]:
    text = _read_string(address) + "\n"
    return text, len(text)


_TEXTS: dict[str, Callable[..., tuple[str, int]]] = {
    "printf": _printf,
    "puts": _puts,
    "putchar": lambda code: (chr(code % 256), code % 256),
}
WRITE = Primitive("write", _write, pure=False)


def _output(name: str, meaning: str, *parameters: Parameter) -> Instruction:
    def body(first: Value, others: tuple[Value, ...] = ()) -> Value:
        if vectors := [value for value in (first, *others) if value.shape]:
            raise VectutorError(f"{name} prints scalars, and got {vectors[0].type}.")
        result: Value = WRITE.emit(Type(I32), first, *others, attribute=name)
        return result

    return Instruction(name, parameters, body, meaning, isa="llvm", kind="print", quiet=True)


printf = _output(
    "printf", "Print as the format says.", Address("format"), Registers("values", Operand("value"))
)
puts = _output("puts", "Print a string and a newline.", Address("string"))
putchar = _output("putchar", "Print one character.", Operand("character", I32))

"""C's strings, each read whole in one step."""

from __future__ import annotations

import math
import re
from fractions import Fraction

import numpy as np

from vectutor.core.instruction import instruction
from vectutor.core.lifetime import owner_of
from vectutor.core.memory import Buffer, buffer_at
from vectutor.core.origin import Data
from vectutor.core.parameters import Address, Operand, Parameter
from vectutor.core.primitive import Effects, Node, Primitive
from vectutor.core.text import pointer_text
from vectutor.core.value import Value
from vectutor.support.errors import UndefinedBehaviourError
from vectutor.support.types import F32, U8, U64, Element, Type

_FLOAT = re.compile(
    r"""[ \t-\r]*(?P<number>[-+]?(?:
        0x(?P<hex>[0-9a-f]+\.?[0-9a-f]*|\.[0-9a-f]+)(?:p(?P<power>[-+]?\d+))?
      | (?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)? | inf(?:inity)? | nan
    ))""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


def _live_place(address: int, who: str) -> tuple[Buffer, int]:
    if not address:
        raise UndefinedBehaviourError(
            f"The string for {who} is a null pointer. If it is one of main's arguments, give "
            "those as the input argv."
        )
    owner = buffer_at(address)
    if owner is None or not 0 <= address - owner.address <= owner.size:
        raise UndefinedBehaviourError(f"The string for {who} is in no buffer.")
    if owner.released:
        raise UndefinedBehaviourError(
            f"The string for {who} is in {owner.name}, whose life ended {owner.released}."
        )
    return owner, address - owner.address


def read_string(who: str, address: int, most: int | None = None) -> str:
    """Up to the closing 0, or `most` bytes. A character stands for one byte."""
    owner, start = _live_place(address, who)
    text, end, _ = owner.now.bytes[start:][:most].tobytes().partition(b"\0")
    if owner.now.undefined(Type(U8, (len(text) + len(end),)), start).any():
        raise UndefinedBehaviourError(
            f"The string at {pointer_text(address)} has an undefined byte before any closing 0, "
            f"and {who} reads it."
        )
    if not end and len(text) != most:
        raise UndefinedBehaviourError(
            f"The string at {pointer_text(address)} has no closing 0, so {who} reads past its end."
        )
    return text.decode("latin-1")


def read_bytes(who: str, address: int, count: int) -> bytes:
    owner, start = _live_place(address, who)
    if count > owner.size - start:
        raise UndefinedBehaviourError(
            f"{who} reads {count} bytes, but {pointer_text(address)} has only "
            f"{owner.size - start} left."
        )
    return owner.now.bytes[start : start + count].tobytes()


def needed(effects: Effects, operand: Data) -> int:
    """An address or a size, which has to be defined."""
    if not operand.is_defined:
        raise UndefinedBehaviourError(f"{effects.who} has an undefined argument.")
    return int(operand.bits[0])


def _count(number: int) -> Data:
    return Data.marked(np.array([number], np.uint64))


def _length(_: Node, effects: Effects, string: Data, most: Data) -> Data:
    bytes_read = min(needed(effects, most), 2**31 - 1)
    return _count(bytes_read and len(read_string(effects.who, needed(effects, string), bytes_read)))


def _left(_: Node, effects: Effects, pointer: Data) -> Data:
    owner = owner_of(effects, pointer)
    return _count(owner.address + owner.size - int(pointer.bits[0]))


def _parse(node: Node, effects: Effects, string: Data) -> Data:
    match = _FLOAT.match(read_string(effects.who, needed(effects, string)))
    if (element := node.type.element) is U64:
        return _count(match.end() if match else 0)
    number = _nearest(match, element) if match else 0.0
    return Data.marked(np.array([number]).astype(f"f{element.size}").view(element.container))


def _nearest(match: re.Match[str], element: Element) -> float:
    """For a float, the double is made odd if it is inexact, so that it may be rounded again."""
    text = match["number"]
    try:
        number = float.fromhex(text) if match["hex"] else float(text)
    except OverflowError:
        return -math.inf if text[0] == "-" else math.inf
    if element is not F32 or not math.isfinite(number) or not number:
        return number
    if match["hex"]:
        whole, _, part = match["hex"].partition(".")
        exact = int(whole + part, 16) * Fraction(2) ** (int(match["power"] or 0) - 4 * len(part))
    else:
        exact = abs(Fraction(text))
    if exact == abs(number) or np.float64(number).view(np.uint64) % 2:
        return number
    return math.nextafter(number, 0 if exact < abs(number) else 2 * number)


_LENGTH = Primitive("strlen", {"string": "control", "most": "control"}, _length, pure=False)
_LEFT = Primitive("bytes_left", {"pointer": "control"}, _left, pure=False)
_PARSE = Primitive("strtod", {"string": "control"}, _parse, pure=False)


@instruction("llvm.strnlen", Address("string"), Operand("most", U64), isa="llvm", quiet=True)
def length(string: Value, most: Value) -> Value:
    """Count the bytes before a string's closing 0."""
    return _LENGTH.emit(Type(U64), string, most)


@instruction("llvm.bytes_left", Address("pointer"), isa="llvm", quiet=True)
def bytes_left(pointer: Value) -> Value:
    """Count the bytes from an address to the end of its buffer."""
    return _LEFT.emit(Type(U64), pointer)


@instruction("llvm.strtod", Address("string"), Parameter("element"), isa="llvm", quiet=True)
def parse_float(string: Value, element: Element) -> Value:
    """Read the float that a string begins with; or, as u64, count the bytes that it takes."""
    return _PARSE.emit(Type(element), string)

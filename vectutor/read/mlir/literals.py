"""Constants, as in `dense<[1.0, 2.0]>`."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
from lark import Token

from vectutor.support import encoding, floats
from vectutor.support.errors import VectutorError
from vectutor.support.types import Array, Element, Shape, Type

from .syntax import Aliases, Group, Item, cut, groups, integer, separated, spell


def literal_bits(items: Sequence[Item], type: Type, aliases: Aliases) -> Array:
    """The flat bits of a number, or of a dense constant."""
    match items:
        case [Token("ALIAS", name)] if name in aliases:
            return literal_bits(cut(aliases[name], ":")[0], type, aliases)
        case ["dense", Group("<", [Token("STRING", text)])]:
            return _from_hex(text, type)
        case ["dense", Group("<", [Group("[", _)] as nested)]:
            return _bits(_flatten(nested, type.shape), type.element)
        case ["dense", Group("<", number)]:
            return np.repeat(_bits([spell(number)], type.element), type.lanes)
    if type.shape:
        raise VectutorError(f"A constant of {type} is written dense<…>, not `{spell(items)}`.")
    return _bits([spell(items)], type.element)


def _flatten(items: Sequence[Item], shape: Shape) -> list[str]:
    rows = [list(items)]
    for size in shape:
        lists = [separated(group.items) for row in rows for group in groups(row, "[")]
        if len(lists) != len(rows) or any(len(each) != size for each in lists):
            raise VectutorError(f"This constant does not have the shape {list(shape)}.")
        rows = [row for each in lists for row in each]
    return list(map(spell, rows))


def _from_hex(text: str, type: Type) -> Array:
    """mlir-opt prints a long constant as its bytes."""
    if re.fullmatch(r'"0x([0-9a-fA-F]{2})+"', text):
        raw, element = np.frombuffer(bytes.fromhex(text[3:-1]), np.uint8), type.element
        if len(raw) in (element.size, element.size * type.lanes) and element.bits > 1:
            return encoding.wrap(element, np.resize(raw.view(element.container), type.lanes))
        if element.bits == 1 and len(raw) == -(-type.lanes // 8):
            return np.unpackbits(raw, count=type.lanes, bitorder="little")
    raise VectutorError(f"This string is not the bytes of {type} in hexadecimal.")


def _bits(texts: list[str], element: Element) -> Array:
    if element.pointee:
        raise VectutorError("A pointer cannot be written as a number.")
    known = {text: _number_bits(text, element) for text in dict.fromkeys(texts)}
    return np.array([known[text] for text in texts], element.container)


def _number_bits(text: str, element: Element) -> int:
    if element.is_float and re.fullmatch(r"(- )?[0-9]+(\.[0-9]*([eE][-+]?[0-9]+)?)?", text):
        with np.errstate(all="ignore"):
            return int(floats.from_float64(element, np.array([float(text.replace(" ", ""))]))[0])
    if element.is_float and not text.startswith("0x"):
        raise VectutorError(f"Expected a number, and found `{text}`.")
    truth = {"true": 1, "false": 0} if element.bits == 1 else {}
    number = truth[text] if text in truth else integer(text)
    if not -(1 << (element.bits - 1)) <= number < (1 << element.bits):
        raise VectutorError(f"{number} does not fit {element}.")
    return number % (1 << element.bits)

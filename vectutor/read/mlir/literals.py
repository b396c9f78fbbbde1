"""Constants, as in `dense<[1.0, 2.0]>`, and the attributes of an op."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
from lark import Token

from vectutor.support import encoding, floats
from vectutor.support.errors import VectutorError
from vectutor.support.types import Array, Element, Shape, Type

from .affine import AffineMap, affine_map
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


class Attributes:
    """What stands in an op's braces. Each is read only when it is asked for."""

    def __init__(self, items: Sequence[Item], aliases: Aliases) -> None:
        self._aliases = aliases
        self._entries: dict[str, list[Item]] = {}
        for item in items:
            if isinstance(item, Token) and len(aliases.get(item, ())) == 1:
                item = aliases[item][0]
            for group in groups([item], "{"):
                for name, value in (cut(entry, "=") for entry in separated(group.items)):
                    self._entries[spell(name).strip('"')] = value

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def _get(self, name: str) -> list[Item]:
        if name not in self._entries:
            raise VectutorError(f"The attribute {name} is missing.")
        return self._resolved(self._entries[name])

    def _resolved(self, items: list[Item]) -> list[Item]:
        match items:
            case [Token("ALIAS", name)] if name in self._aliases:
                return self._resolved(self._aliases[name])
            case [Token("ALIAS", name)]:
                raise VectutorError(f"{name} is not defined.")
        return cut(items, ":")[0]

    def _list(self, name: str) -> list[list[Item]]:
        match self._get(name):
            case [Group("[", inner)]:
                return list(map(self._resolved, separated(inner)))
        raise VectutorError(f"The attribute {name} must be a list.")

    def integer(self, name: str) -> int:
        return integer(spell(self._get(name)))

    def integers(self, name: str) -> list[int]:
        return [integer(spell(each)) for each in self._list(name)]

    def truths(self, name: str) -> list[bool]:
        return [each == ["true"] for each in self._list(name)]

    def word(self, name: str) -> str:
        """`true`, or the `add` of `"add"` or of `#vector.kind<add>`."""
        return spell(self._get(name)[-1:]).strip('"<>')

    def map(self, name: str) -> AffineMap:
        return read_map(self._get(name), self._aliases)

    def maps(self, name: str) -> list[AffineMap]:
        return [read_map(each, self._aliases) for each in self._list(name)]


def read_map(items: Sequence[Item], aliases: Aliases) -> AffineMap:
    match aliases.get(spell(items), items):
        case ["affine_map", Group("<", inner)]:
            return affine_map(inner)
    raise VectutorError(f"Expected an affine map, and found `{spell(items)}`.")

"""Lanes as plain numbers: a float for an f32 or f64, and the unsigned bits of any other."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from functools import cache
from typing import Any, NoReturn

import numpy as np

from vectutor.core.origin import UNDEFINED, Data
from vectutor.support.types import Element

Lanes = tuple[Any, ...]
_UNSIGNED = {1: "B", 2: "H", 4: "I", 8: "Q"}


class NotOrdinaryError(Exception):
    """This is a case for the op's own recipe."""


# All that plain code raises where it cannot go on.
NOT_ORDINARY = NotOrdinaryError, TypeError, ValueError, ArithmeticError, IndexError, struct.error


class Opaque:
    """A lane that is no number: a NaN, or one with undefined bits. It can only be moved."""

    __slots__ = ("bits", "poison", "unknown")

    def __init__(self, bits: int, unknown: int = 0, poison: int = 0) -> None:
        self.bits, self.unknown, self.poison = bits, unknown, poison

    def __bool__(self) -> NoReturn:
        raise NotOrdinaryError

    def __eq__(self, _: object) -> NoReturn:
        raise NotOrdinaryError


def is_python_float(element: Element) -> bool:
    return element.name in ("f32", "f64")


class Codec:
    """Between so many lanes and their bytes."""

    def __init__(self, element: Element, count: int) -> None:
        self._has_floats = is_python_float(element)
        self._bits = struct.Struct(f"<{count}{_UNSIGNED[element.size]}")
        floats = struct.Struct(f"<{count}{'f' if element.size == 4 else 'd'}")
        self._numbers = floats if self._has_floats else self._bits
        self._one = codec(element, 1)._numbers if count > 1 else self._numbers
        self.size = self._bits.size

    def decode(self, bytes: Any, at: int = 0) -> Lanes:
        lanes = self._numbers.unpack_from(bytes, at)
        if self._has_floats and (total := sum(lanes)) != total:
            pairs = zip(lanes, self._bits.unpack_from(bytes, at), strict=True)
            return tuple([lane if lane == lane else Opaque(bits) for lane, bits in pairs])
        return lanes

    def encode(self, *lanes: Any) -> bytes:
        try:
            return self._numbers.pack(*lanes)
        except struct.error:
            if any(type(lane) is Opaque and lane.unknown for lane in lanes):
                raise
            return self.encode_known(lanes)

    def encode_known(self, lanes: Sequence[Any]) -> bytes:
        """With 0 for each undefined bit."""
        size, pack = self._one.size, self._one.pack
        return b"".join(
            lane.bits.to_bytes(size, "little") if type(lane) is Opaque else pack(lane)
            for lane in lanes
        )


codec = cache(Codec)


def from_data(element: Element, data: Data) -> Lanes:
    lanes = codec(element, len(data.bits)).decode(data.bits.tobytes())
    if data.shadow is None:
        return lanes
    rows = zip(lanes, data.bits.tolist(), data.shadow.tolist(), strict=True)
    return tuple([Opaque(bits, *shadow) if shadow[0] else lane for lane, bits, shadow in rows])


def to_data(element: Element, lanes: Lanes) -> Data:
    coded = codec(element, len(lanes))
    try:
        return Data.marked(np.frombuffer(coded.encode(*lanes), element.container))
    except struct.error:
        rows = [(x.unknown, x.poison) if type(x) is Opaque else (0, 0) for x in lanes]
    bits = np.frombuffer(coded.encode_known(lanes), element.container)
    shadow = np.array(rows, element.container)
    is_blank = shadow[:, :1] == (1 << element.bits) - 1
    return Data(bits, np.where(is_blank, UNDEFINED, Data.marked(bits).origin), shadow)

"""Every byte knows where it came from.

An origin is one integer: the serial number of a source, and a byte offset in it. A source is a
value or buffer that the user made, or the result of arithmetic. Moves copy origins with the bytes.
"""

from __future__ import annotations

import itertools
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from vectutor.support.types import Array, Element, Type

if TYPE_CHECKING:
    from .memory import Buffer
    from .value import Vec

# Bytes with no source. ZERO and UNDEFINED also mark lanes in a route.
ZERO = -1  # filled with zero
UNDEFINED = -2  # poison, uninitialised, or left open by the vendor; the bits read as 0
COMPUTED = -3  # by the instruction now running, or beforehand as a constant

OFFSET_BITS = 32
_serials = itertools.count(1)
_sources: WeakValueDictionary[int, Vec | Buffer] = WeakValueDictionary()


class Data(NamedTuple):
    """The lanes of a value, flat, lane 0 first. Neither array is ever written to."""

    bits: Array  # (lanes,), unsigned
    origin: Array  # (lanes, bytes in a lane), int64

    @staticmethod
    def marked(bits: Array, marker: int = COMPUTED) -> Data:
        return Data(bits, _markers(len(bits), bits.itemsize, marker))

    @staticmethod
    def filled(type: Type, marker: int) -> Data:
        return Data.marked(np.zeros(type.lanes, type.element.container), marker)

    @staticmethod
    def numbered(bits: Array, first: int) -> Data:
        """With origins that count up, byte by byte, from `first`."""
        return Data(bits, np.arange(first, first + bits.nbytes).reshape(len(bits), bits.itemsize))

    @property
    def is_defined(self) -> bool:
        return not np.count_nonzero(self.origin == UNDEFINED)  # several times faster than any()

    @property
    def undefined(self) -> Array:
        """Which lanes have an undefined byte."""
        return np.asarray((self.origin == UNDEFINED).any(axis=1))

    def view(self, element: Element) -> Data:
        """The same bytes, cut into lanes of another type."""
        return Data(self.bits.view(element.container), self.origin.reshape(-1, element.size))

    def take(self, lanes: Array) -> Data:
        return Data(self.bits.take(lanes), self.origin.take(lanes, axis=0))

    def undefined_at(self, lanes: Array) -> Data:
        """The same, but undefined where `lanes` is true."""
        if not np.count_nonzero(lanes):
            return self
        return Data(self.bits * ~lanes, np.where(lanes[:, None], UNDEFINED, self.origin))

    def undefined_with(self, *others: Data) -> Data:
        """The same, but undefined in each lane in which one of the others is."""
        result = self
        for other in others:
            if not other.is_defined:
                result = result.undefined_at(other.undefined)
        return result


@lru_cache(maxsize=64)
def _markers(lanes: int, size: int, marker: int) -> Array:
    shared = np.full((lanes, size), marker)
    shared.flags.writeable = False
    return shared


def register(source: Vec | Buffer) -> int:
    """Make `source` an origin, and give the tag of its byte 0."""
    serial = next(_serials)
    _sources[serial] = source
    return serial << OFFSET_BITS


def locate(tag: int) -> tuple[Vec | Buffer, int] | None:
    """The source and byte offset that a tag names; None for a marker."""
    source = _sources.get(tag >> OFFSET_BITS)
    return None if source is None else (source, tag & ((1 << OFFSET_BITS) - 1))

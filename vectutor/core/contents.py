"""The bytes of a buffer, with their origins and their undefined bits."""

import numpy as np

from vectutor.support import encoding
from vectutor.support.types import U8, Array, Element, Type

from .origin import COMPUTED, UNDEFINED, Data

_STORED_BIAS = COMPUTED - 1  # below every origin
_BLANK = np.array([255, 0], np.uint8)  # the shadow of an uninitialised byte


def byte_places(offsets: Array, size: int) -> Array:
    """A row for each lane that starts at one of these offsets, with the offsets of its bytes."""
    return offsets[:, None] + np.arange(size, dtype=np.int64)


class Contents:
    """The bytes of a buffer after some number of stores."""

    def __init__(self, initial: Array | int, shadow: Array | None, first_tag: int | None) -> None:
        """`initial` is the bytes or, for memory that is uninitialised, how many there are."""
        # The shadow has a row for each byte, as in Data. It is kept xor the usual row, and a
        # stored byte's origin less _STORED_BIAS, so that untouched pages cost nothing.
        if isinstance(initial, np.ndarray):
            self.bytes, self._usual = initial.copy(), np.array([0, 0], np.uint8)
            self._shadow = None if shadow is None else shadow.copy()
        else:
            self.bytes, self._usual = np.zeros(initial, np.uint8), _BLANK
            self._shadow = np.zeros((initial, 2), np.uint8)
        self._stored = np.zeros(len(self.bytes), np.int64)
        self.version = 0
        self._first_tag = first_tag

    @property
    def shadow(self) -> Array | None:
        return None if self._shadow is None else self._shadow ^ self._usual

    @property
    def is_blank(self) -> bool:
        """Whether every bit is undefined."""
        return self._shadow is not None and bool((self._shadow[:, 0] == ~self._usual[0]).all())

    def read(self, offsets: Array, element: Element) -> Data:
        """One lane from each byte offset."""
        places = byte_places(offsets, element.size).ravel()
        own = UNDEFINED if self._first_tag is None else self._first_tag + places
        stored = self._stored[places]
        data = Data(self.bytes[places], np.where(stored, stored + _STORED_BIAS, own))
        if self._shadow is not None:
            data = data.shadowed(self._shadow[places] ^ self._usual)
        bits, origin, shadow = data.view(element)
        return Data(encoding.wrap(element, bits), origin, shadow).within(element)

    def write(self, offsets: Array, data: Data) -> None:
        """Lanes go in order, so the last of several at one address stays."""
        places = byte_places(offsets, data.bits.itemsize).ravel()
        self.bytes[places], origin, shadow = data.view(U8)
        self._stored[places] = origin.ravel() - _STORED_BIAS
        if self._shadow is None and shadow is not None:
            self._shadow = np.zeros((len(self.bytes), 2), np.uint8)
        if self._shadow is not None:
            self._shadow[places] = self._usual if shadow is None else shadow ^ self._usual
        self.version += 1

    def raw(self) -> tuple[memoryview, memoryview | None, bytes]:
        """Its bytes and its shadow, to be changed in place, and the shadow of a defined byte."""
        shadow = None if self._shadow is None else self._shadow.reshape(-1).data
        return self.bytes.data, shadow, self._usual.tobytes()

    def clear(self) -> None:
        """Make every byte undefined, in place."""
        if self._shadow is None:
            self._shadow = np.zeros((len(self.bytes), 2), np.uint8)
        self.bytes[:], self._shadow[:] = 0, self._usual ^ _BLANK

    def places_in_use(self) -> Array:
        """Those of the bytes that are not as uninitialised memory is."""
        if self._shadow is None:
            return np.arange(len(self.bytes), dtype=np.int64)
        blank = (self._usual ^ _BLANK).view(np.uint16)
        return np.flatnonzero(self._shadow.view(np.uint16) != blank).astype(np.int64)

    def to_numpy(self, type: Type, start: int = 0) -> Array:
        """The lanes that lie side by side from a byte offset, undefined ones as 0."""
        bytes = self.bytes[start : start + type.lanes * type.element.size]
        return encoding.to_numpy(type, bytes.view(type.element.container))

    def undefined(self, type: Type, start: int = 0) -> Array:
        """Which of those lanes have an undefined bit."""
        if self._shadow is None:
            return np.zeros(type.lanes, bool)
        unknown = self._shadow[start : start + type.lanes * type.element.size, 0] ^ self._usual[0]
        lanes = np.ascontiguousarray(unknown).view(type.element.container)
        return np.asarray(encoding.wrap(type.element, lanes) != 0)

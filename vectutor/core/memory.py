"""Buffers, their place in the one address space, and their history."""

from __future__ import annotations

import itertools
import numbers
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from vectutor.support.caller import name_after_target
from vectutor.support.errors import VectutorError
from vectutor.support.given import field_names
from vectutor.support.limits import limits
from vectutor.support.services import Displayed
from vectutor.support.type_checks import accept
from vectutor.support.types import U8, Array, Element, Shape, Type

from . import conversions, origin
from .contents import Contents
from .origin import UNDEFINED, Data
from .recording import current_recorder
from .records import StructLayout
from .value import Vec, not_known

if TYPE_CHECKING:
    from .trace import Step

# Each buffer starts in the middle of a window of its own, wide enough for any 32-bit index times
# any scale. So an address, even one out of bounds, tells which buffer the pointer came from.
WINDOW_BITS = 36
HALF_WINDOW = 1 << (WINDOW_BITS - 1)
_ALIGNMENTS = {1 << power for power in range(33)}
_windows = itertools.count(1)
_buffers: WeakValueDictionary[int, Buffer] = WeakValueDictionary()
_not_lanes = conversions.refusal(
    "A buffer is memory, and has no operators on its elements. Load them into a vector with "
    "vector.load, or use its .numpy()."
)

Addresses = TypeVar("Addresses", int, Array)
Storage = Literal["heap", "stack", "static"]  # it lives until it is freed; for one call; for good


def window(addresses: Addresses) -> Addresses:
    number: Addresses = (addresses + HALF_WINDOW) >> WINDOW_BITS
    return number


def buffer_at(address: int) -> Buffer | None:
    return _buffers.get(window(address))


def buffers_at(pointers: Array) -> list[Buffer]:
    """The buffers that some pointers point into, each once."""
    owners = dict.fromkeys(map(buffer_at, pointers.tolist()))
    return [owner for owner in owners if owner is not None]


def relocate(pointers: Array, new_starts: Mapping[int, int]) -> Array:
    """The same pointers after some buffers have moved, each from one address to another."""
    shifts = {window(old): new - old for old, new in new_starts.items()}
    return np.array([each + shifts.get(window(each), 0) for each in pointers.tolist()], np.uint64)


class Buffer(Displayed):
    """Memory. It starts 64-byte aligned, and `buffer + 3` is a pointer to its element 3."""

    __array_priority__ = 1

    def __init__(
        self,
        type: Type,
        bits: Array | None = None,
        name: str | None = None,
        *,
        shadow: Array | None = None,
        alignment: int | None = None,
        is_constant: bool = False,
        storage: Storage = "heap",
    ) -> None:
        """With no `bits`, the buffer is uninitialised; `shadow` is for one that partly is.

        A variable of pasted code has the `alignment` that it is promised, and no more.
        """
        self.type, self.name = type, name
        self.size = type.lanes * type.element.size
        limits.check("buffer_bytes", self.size, f"A buffer of {type}")
        if alignment is not None and alignment not in _ALIGNMENTS:
            raise VectutorError(f"An alignment is a power of two up to 2³², not {alignment}.")
        self.alignment, self.is_constant, self.storage = alignment, is_constant, storage
        self.address_is_seen = False  # then the program may have found an aligned place in it
        self.released = ""  # once it is freed or out of scope, words that say where
        self.allocator = ""  # for a block of C's heap, the function that made it
        self.fields: tuple[str, ...] = ()
        self.record: StructLayout | None = None  # for pasted code, the struct that it holds
        # A global that its source gives no contents has example bits. Runs start from those, since
        # they work on a copy; verdicts and writers read the buffer itself.
        self.is_unset = False
        self.example: Array | None = None
        self.rows: Buffer | None = None  # for a buffer of pointers, the buffer that they point into
        self.address = (next(_windows) << WINDOW_BITS) + (alignment or 0)
        _buffers[window(self.address)] = self
        if bits is None:
            self._first_contents = partial(Contents, self.size, None, None)
        else:
            tag = origin.register(self)
            self._first_contents = partial(Contents, bits.view(np.uint8), shadow, tag)
        self._stores: list[tuple[Array, Data] | None] = []  # None is a checkpoint
        self.checkpoints: dict[int, Buffer] = {}  # by the version that each begins
        self.began_empty = bits is None or (storage == "static" and not bits.any())
        self._past: Contents | None = None
        self.now = self._first_contents()
        self.last_store: Step | None = None
        address = Data.marked(np.array([self.address], np.uint64))
        self.pointer = Vec(Type(type.element.pointer), address, name)
        self.pointer.extent, self.pointer.buffers = type.shape, (self,)

    @property
    def element(self) -> Element:
        return self.type.element

    @property
    def shape(self) -> Shape:
        return self.type.shape

    @property
    def extent(self) -> Shape:
        return self.type.shape

    def write(self, offsets: Array, data: Data) -> None:
        self._stores.append((offsets, data))
        self.now.write(offsets, data)

    def renew(self) -> None:
        """Make it live and uninitialised, as a variable is each time that its scope is entered."""
        self.released = ""
        if len(places := self.now.places_in_use()):
            self.write(places, Data.filled(Type(U8, places.shape), UNDEFINED))

    def forget_stores(self, version: int) -> None:
        """Drop the log of those after a version. A checkpoint has to follow."""
        del self._stores[version:]
        self.now.version = version

    def checkpoint(self, name: str) -> None:
        """Log all its contents as one store. Their origin is a copy with this name."""
        shadow = self.now.shadow
        shadow = shadow if shadow is not None and shadow.any() else None
        copy = Buffer(self.type, self.now.bytes, name, shadow=shadow)
        copy.fields, copy.record = self.fields, self.record
        self._stores.append(None)
        self.checkpoints[len(self._stores)] = copy
        self.now = self._started_at(len(self._stores))

    def checkpoint_before(self, version: int) -> int:
        """The version that the last checkpoint up to this one begins, or 0."""
        return max((each for each in self.checkpoints if each <= version), default=0)

    def _started_at(self, version: int) -> Contents:
        contents = self.checkpoints.get(version, self)._first_contents()
        contents.version = version
        return contents

    def at(self, version: int) -> Contents:
        """The contents after `version` stores; good until the next call."""
        if version == self.now.version:
            return self.now
        start = self.checkpoint_before(version)
        if self._past is None or not start <= self._past.version <= version:
            self._past = self._started_at(start)
        for store in filter(None, self._stores[self._past.version : version]):
            self._past.write(*store)
        return self._past

    @property
    def is_blank(self) -> bool:
        return self.now.is_blank

    def copy(self, name: str | None = None) -> Buffer:
        """A new buffer with the same contents, undefined bits included, and no history."""
        _require_up_to_date(self)
        name = accept(name, str | None, "copy", "name")
        now, rows = self.now, None if self.rows is None else self.rows.copy()
        bits, shadow = (None, None) if now.is_blank else (now.bytes.copy(), now.shadow)
        if self.example is not None:
            bits, shadow = self.example, None
        if bits is not None and self.rows is not None and rows is not None:
            # It points into a copy of its own.
            bits = relocate(bits.view(np.uint64), {self.rows.address: rows.address})
        duplicate = Buffer(
            self.type,
            bits,
            name or self.name,
            shadow=shadow,
            alignment=self.alignment,
            is_constant=self.is_constant,
            storage=self.storage,
        )
        duplicate.fields, duplicate.record, duplicate.rows = self.fields, self.record, rows
        return duplicate

    def numpy(self) -> Array:
        """The contents as a new numpy array."""
        _require_up_to_date(self)
        return self.now.to_numpy(self.type)

    def undefined_lanes(self) -> Array:
        """Which elements of `.numpy()`, laid flat, are 0 for want of a value."""
        return self.now.undefined(self.type)

    def view(self, element: str | Element) -> Vec:
        """A pointer to the same bytes, as another type."""
        return self.pointer.view(element)

    def __copy__(self) -> Buffer:
        return self.copy()

    def __deepcopy__(self, _: object) -> Buffer:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return conversions.pickled(self, buffer)

    def __eq__(self, other: object) -> bool:
        """Python would answer False to `buffer == 0`, whatever the elements are."""
        if isinstance(other, numbers.Number | list | tuple | range | np.ndarray | np.generic):
            _not_lanes()
        return NotImplemented

    __hash__ = object.__hash__
    __array__, __bytes__ = conversions.to_array, conversions.to_bytes
    __lt__ = __le__ = __gt__ = __ge__ = __neg__ = __mul__ = __rmul__ = __truediv__ = _not_lanes

    def __len__(self) -> int:
        return self.type.lanes

    def __iter__(self) -> Iterator[Vec]:
        return iter(self.pointer)

    def __add__(self, elements: object) -> Vec:
        return self.pointer + elements

    __radd__ = __add__

    def __sub__(self, elements: object) -> Vec:
        return self.pointer - elements

    def __getitem__(self, index: object) -> Vec:
        return self.pointer[index]

    def __setitem__(self, index: object, value: object) -> None:
        self.pointer[index] = value

    def __repr__(self) -> str:
        from .text import describe_buffer

        return describe_buffer(self)


def buffer(
    values: Any,
    element: str | Element | None = None,
    name: str | None = None,
    *,
    fields: Sequence[str] = (),
) -> Buffer:
    """Memory that holds a copy of `values`. The arguments are those of `vec`."""
    type, bits, undefined = conversions.lanes_from(values, element, "buffer_bytes")
    shadow = None
    if undefined is not None:
        shadow = np.outer(undefined.repeat(type.element.size), np.array([255, 0], np.uint8))
    type = Type(type.element, type.shape or (1,))
    # One that a traced function makes is its own variable.
    storage: Storage = "stack" if current_recorder.get() else "heap"
    memory = Buffer(type, bits, name_after_target(name), shadow=shadow, storage=storage)
    memory.fields = field_names(fields)
    return memory


def _require_up_to_date(owner: Buffer) -> None:
    """A store that is only being traced has not changed the buffer."""
    if (recorder := current_recorder.get()) and recorder.may_have_stored_to(owner):
        raise not_known(owner.name or "this buffer")


def rest_of_buffer(pointer: Vec) -> tuple[Contents, Type, int]:
    """The contents that a pointer is in, the elements from it to their end, and its offset."""
    address, element = int(pointer.data.bits[0]), pointer.element.pointee
    owner = buffer_at(address)
    if owner is None or element is None or not 0 <= address - owner.address <= owner.size:
        raise VectutorError(f"{pointer!r} is outside every buffer, so it has no contents.")
    _require_up_to_date(owner)
    start = address - owner.address
    return owner.now, Type(element, ((owner.size - start) // element.size,)), start

"""Whatever a user gives as numbers, as an array. Too many are refused before they are read."""

import itertools
import math
import numbers
import reprlib
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sized
from typing import Any

import numpy as np

from .errors import VectutorError
from .limits import limits
from .type_checks import accept
from .types import F32, I1, I32, Array, Element, Shape
from .words import plural

_MOST_DIMENSIONS = 32
_I8 = Element.named("i8")
_END = object()
_EMPTY = "There are no values here; at least one lane is needed."
_RAGGED = "The rows have different lengths; a vector is rectangular."
_TOO_DEEP = f"A vector has at most {_MOST_DIMENSIONS} dimensions."
_ROW_TEXT = reprlib.Repr()
_ROW_TEXT.maxlist = _ROW_TEXT.maxtuple = 16


class _RaggedError(Exception):
    """The reader does not know which row is the odd one, since it stops at the first to differ."""


def as_array(values: Any, element: Element | None, limit: str) -> tuple[Array, Element]:
    """The numbers, exactly, and the lane type that they are to have. The array may be masked."""
    reader = _NumberReader(element, limit)
    if _is_raw(values):
        _require_byte_lanes(element)
        reader.check(memoryview(values).nbytes)
        values = np.frombuffer(bytes(values), np.int8 if element is _I8 else np.uint8)
    elif isinstance(values, list | tuple) and values and _is_numpy(values[0]):
        reader.check(len(values) * values[0].size)
        values = _joined(values)
    elif isinstance(values, range) and max(abs(values.start), abs(values.stop)) < (1 << 31):
        reader.element = element or I32
        reader.check(len(values[: sys.maxsize]))
        values = np.arange(values.start, values.stop, values.step, dtype=np.int32)
    if hasattr(type(values), "__array__"):
        values = np.asanyarray(values)
        values = values if _is_masked(values) else np.asarray(values)
    if isinstance(values, np.ndarray) and values.dtype != object:
        own = Element.of_dtype(values.dtype)
        array, reader.element = values, element or own
    else:
        try:
            shape = reader.read(values)
            array = reader.array().reshape(shape)
        except _RaggedError:
            _table_shape(values, "")  # which names the row, if the rows can be read again
            raise VectutorError(_RAGGED) from None
    reader.check(array.size)
    assert reader.element
    return array, reader.element


def as_floats(values: object, who: str, name: str) -> Array:
    """`who`'s argument `name`, to plot or lay out. A slip in a typed table is named by its row."""
    if isinstance(values, list | tuple):
        _table_shape(values, f" of {name}")
    try:
        array: Array = accept(values, Array, who, name)
    except OverflowError:
        raise VectutorError(f"A number in {name} is too large for a float.") from None
    return array


def _table_shape(values: Any, owner: str, place: tuple[int, ...] = ()) -> Shape:
    """The shape of nested lists, or an error that names the first row that is unlike most."""
    if values is None or isinstance(values, str):  # numpy would take None and "1" for numbers
        row = f" in {_row_name(place[:-1])}" if place[1:] else ""
        raise VectutorError(f"Entry {place[-1]}{row}{owner} is {values!r}, which is not a number.")
    if not isinstance(values, list | tuple):
        if hasattr(values, "shape"):
            return tuple(values.shape)
        return (len(values),) if isinstance(values, Sized) else ()
    if len(place) == _MOST_DIMENSIONS:
        raise VectutorError(_TOO_DEEP)
    shapes = [_table_shape(item, owner, (*place, i)) for i, item in enumerate(values)]
    usual = max(counts := Counter(shapes), key=counts.__getitem__, default=())
    if len(counts) > 1:
        odd = next(i for i, shape in enumerate(shapes) if shape != usual)
        raise VectutorError(
            f"The rows{owner} have different lengths: {_row_name((*place, odd))}, which is "
            f"{_ROW_TEXT.repr(values[odd])}, {_length(shapes[odd])}, and "
            f"{_row_name((*place, shapes.index(usual)))} {_length(usual)}."
        )
    return (len(values), *usual)


def _row_name(place: tuple[int, ...]) -> str:
    return f"row {place if place[1:] else place[0]}"


def _length(shape: Shape) -> str:
    if len(shape) > 1:
        return f"has {' × '.join(map(str, shape))} numbers"
    return f"has {plural(shape[0], 'number')}" if shape else "is not a list"


def field_names(fields: Any) -> tuple[str, ...]:
    if fields is None:
        return ()
    if not (isinstance(fields, str) or _is_row(fields)) or isinstance(fields, set | frozenset):
        raise VectutorError(f'fields wants names in order, such as "RGB", and got {fields!r}.')
    names = tuple(map(str, itertools.islice(fields, limits.lanes + 1)))
    limits.check("lanes", len(names), "This many fields")
    return names


class _NumberReader:
    """Reads nested iterables into one flat list, a whole row at a time."""

    def __init__(self, element: Element | None, limit: str) -> None:
        self.element, self.limit = element, limit
        self.least_size = 1  # of a lane, while its type is not known
        self.flat: list[Any] = []

    def cost(self, count: int) -> int:
        size = self.element.size if self.element else self.least_size
        return count * size if self.limit == "buffer_bytes" else count

    def check(self, count: int) -> None:
        if not count:
            raise VectutorError(_EMPTY)
        limits.check(self.limit, self.cost(count), "This many values")

    def read(self, values: Any, depth: int = 0) -> Shape:
        if not _is_row(values):
            self.flat.append(values)
            return ()
        if depth == _MOST_DIMENSIONS:
            raise VectutorError(_TOO_DEEP)
        row = values if type(values) in (list, tuple) else self.as_row(values)
        items = iter(row)
        if (first := next(items, _END)) is _END:
            raise VectutorError(_EMPTY)
        if type(first) in (int, float):
            self.least_size = I32.size
        start, inner = len(self.flat), self.read(first, depth + 1)
        if not start and isinstance(row, Sized):  # the first row of each level foretells the size
            self.check(
                len(row[: sys.maxsize] if isinstance(row, range) else row) * math.prod(inner)
            )
        if not inner:  # an endless iterable is cut off just past the limit
            room = int(getattr(limits, self.limit) // self.cost(1)) - start
            self.flat.extend(itertools.islice(items, room))
        elif any(self.read(item, depth + 1) != inner for item in items):
            raise _RaggedError
        self.check(len(self.flat))
        return ((len(self.flat) - start) // math.prod(inner), *inner)

    def as_row(self, values: Any) -> Any:
        _refuse_value(values)
        if isinstance(values, set | frozenset):
            raise VectutorError("A set has no order, and lanes do. Give a list, or sorted(...).")
        if hasattr(values, "__array__"):
            return values if _is_masked(values) else np.asarray(values)
        if isinstance(values, Mapping):
            raise VectutorError("A dict is not a row of numbers. Give its .values() or .keys().")
        if _is_raw(values):
            _require_byte_lanes(self.element)
            return bytes(values)
        return np.asarray(values) if isinstance(values, memoryview) else values

    def array(self) -> Array:
        """What has been read. If there is no lane type yet, the numbers choose it."""
        flat, kinds, masked = self.flat, set(map(type, self.flat)), []
        if not kinds <= {bool, int, float}:
            masked = [_is_masked(item) and bool(item.mask) for item in flat]
            flat = [
                False if masked[lane] else _number(item, lane) for lane, item in enumerate(flat)
            ]
            kinds = set(map(type, flat))
        is_whole = all(issubclass(kind, numbers.Integral) for kind in kinds)
        self.element = self.element or (I1 if kinds == {bool} else I32 if is_whole else F32)
        # Objects are slow, but numpy would round [2**63, -1] or [2**60 + 1, 0.0] to floats.
        fits_floats = kinds == {float} or (kinds <= {bool, int, float} and self.element.is_float)
        try:
            array = np.array(flat, np.int64 if is_whole else np.float64 if fits_floats else object)
        except OverflowError:
            array = np.array(flat, object)
        return np.ma.array(array, mask=masked) if any(masked) else array


def _number(item: Any, lane: int) -> Any:
    _refuse_value(item)
    if _is_row(item):
        raise _RaggedError
    number = item.item() if _is_numpy(item) else item
    if not isinstance(number, numbers.Real):
        raise VectutorError(f"Lane {lane} is {number!r}, which is not a number.")
    return number


def _refuse_value(item: Any) -> None:
    if hasattr(type(item), "extent"):
        raise VectutorError("To join values into one vector, use vector.from_elements.")


def _is_row(item: Any) -> bool:
    if type(item) in (list, tuple, int, float):
        return type(item) in (list, tuple)
    return isinstance(item, Iterable) and not isinstance(item, str) and getattr(item, "ndim", 1) > 0


def _is_numpy(item: Any) -> bool:
    return isinstance(item, np.ndarray | np.generic)


def _is_masked(item: Any) -> bool:
    """Plain arrays are told first, because np.ma is slow to import."""
    return isinstance(item, np.ndarray) and type(item) is not np.ndarray and np.ma.isMA(item)


def _joined(items: Any) -> Any:
    """Scalars or rows of one dtype and shape make one array, with their bits as they are."""
    if not all(map(_is_numpy, items)) or len({(item.dtype, item.shape) for item in items}) > 1:
        return items
    return np.ma.stack(items) if any(map(_is_masked, items)) else np.array(items)


def _is_raw(values: Any) -> bool:
    is_flat_view = isinstance(values, memoryview) and values.ndim == 1 and values.format in "Bc"
    return is_flat_view or isinstance(values, bytes | bytearray)


def _require_byte_lanes(element: Element | None) -> None:
    if element and element.size > 1:
        raise VectutorError(
            f"Bytes can make {element} lanes in two ways. If they are the lanes' memory, give "
            f'np.frombuffer(data, "{element.dtype}"); for one lane from each byte, list(data).'
        )

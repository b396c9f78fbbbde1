"""Between the numbers that users write or read, and the bits in lanes."""

import itertools
import numbers
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from . import floats
from .errors import VectutorError
from .limits import limits
from .types import F32, I1, I32, Array, Element, Type


def wrap(element: Element, integers: Array) -> Array:
    """The low bits of each integer."""
    bits = integers.astype(element.container, copy=False)
    return bits if element.fills_bytes else bits & ((1 << element.bits) - 1)


def as_signed(number: int, bits: int = 64) -> int:
    """The low bits of a number, read in two's complement."""
    half = 1 << (bits - 1)
    return (number + half) % (2 * half) - half


def decode(element: Element, bits: Array) -> Array:
    """What the bits mean: signed or unsigned integers, or float64."""
    if element.is_float:
        return floats.to_float64(element, bits)
    if not element.signed:
        return bits
    spare = 8 * element.size - element.bits
    return (bits << spare).view(element.dtype) >> spare if spare else bits.view(element.dtype)


def convert(old: Element, new: Element, bits: Array) -> Array:
    """The same numbers in another lane type. A float that does not fit an integer saturates."""
    if old.is_float and new.is_float:
        return floats.convert(old, new, bits)
    exact = decode(old, bits)
    if new.is_float:
        return floats.from_integers(new, exact)
    if not old.is_float:
        return wrap(new, exact)
    too_high = exact >= float(new.highest + 1)
    inside = np.where(too_high | np.isnan(exact), 0, np.maximum(exact, float(new.lowest)))
    whole = inside.astype(np.int64 if new.signed else np.uint64)
    return wrap(new, np.where(too_high, whole.dtype.type(new.highest), whole))


def to_numpy(type: Type, bits: Array) -> Array:
    exact = decode(type.element, bits) if type.element.signed else bits
    return exact.view(type.element.dtype).reshape(type.shape).copy()


def encode(values: Any, element: str | Element | None, limit: str = "lanes") -> tuple[Type, Array]:
    """The type and flat bits of a number, an iterable, a nested list or a numpy array."""
    element = None if element is None else Element.named(element)
    per_lane = element.size if element and limit == "buffer_bytes" else 1
    array = _as_array(values, limit, per_lane)
    if array.size == 0:
        raise VectutorError("There are no values here; at least one lane is needed.")
    own = None if array.dtype == object else Element.of_dtype(array.dtype)
    element = element or own or _usual_element(array)
    size = array.size * (element.size if limit == "buffer_bytes" else 1)
    limits.check(limit, size, "This many values")
    flat = array.astype(array.dtype.newbyteorder("="), order="C").ravel()
    if own is element:  # as bits, which keeps signalling NaNs
        return Type(element, array.shape), wrap(element, flat.view(element.container))
    if own and own.is_float:
        with np.errstate(invalid="ignore"):
            flat = floats.to_float64(own, flat.view(own.container))
    elif not own:
        _require_numbers(flat)
    convert = _encode_floats if element.is_float else _encode_integers
    return Type(element, array.shape), convert(element, flat)


def _as_array(values: Any, limit: str, per_lane: int) -> Array:
    if hasattr(values, "__array__"):
        return np.asarray(values)
    if isinstance(values, bytes | bytearray):
        return np.frombuffer(values, np.uint8)
    if isinstance(values, range):
        limits.check(limit, len(values[: 1 << 62]) * per_lane, "This many values")
    if isinstance(values, range) and max(abs(values.start), abs(values.stop)) < (1 << 31):
        return np.arange(values.start, values.stop, values.step, dtype=np.int32)
    if isinstance(values, list | tuple) and _are_alike_numpy(values):
        return np.array(values)
    # As objects, because numpy would turn [2**63, -1] into floats.
    return np.array(_nested(values, itertools.count(1), limit, per_lane), dtype=object)


def _are_alike_numpy(items: Sequence[Any]) -> bool:
    """Such scalars or rows can be joined with their bits as they are."""
    is_numpy = all(isinstance(item, np.ndarray | np.generic) for item in items)
    return is_numpy and len({(item.dtype, item.shape) for item in items}) == 1


def _nested(values: Any, seen: Iterator[int], limit: str, per_lane: int) -> object:
    """Nested lists, counted as they are read, so that an endless iterable is refused."""
    if isinstance(values, np.ndarray | np.generic):
        values = values.tolist()
    if hasattr(values, "extent"):
        raise VectutorError("To join values into one vector, use vector.from_elements.")
    if isinstance(values, str) or not isinstance(values, Iterable):
        limits.check(limit, next(seen) * per_lane, "This many values")
        return values
    return [_nested(row, seen, limit, per_lane) for row in values]


def _require_numbers(flat: Array) -> None:
    for lane, value in enumerate(flat):
        if isinstance(value, list):
            raise VectutorError("The rows have different lengths; a vector is rectangular.")
        if not isinstance(value, numbers.Real):
            raise VectutorError(f"Lane {lane} is {value!r}, which is not a number.")


def _usual_element(array: Array) -> Element:
    if all(isinstance(value, bool) for value in array.flat):
        return I1
    return I32 if all(isinstance(value, numbers.Integral) for value in array.flat) else F32


def _encode_integers(element: Element, flat: Array) -> Array:
    with np.errstate(invalid="ignore"):
        flat = flat.astype(np.uint8) if flat.dtype == bool else flat
        fits = (flat >= element.lowest) & (flat < element.highest + 1)
        if flat.dtype.kind in "fO":
            fits &= flat % 1 == 0
    holds = f"whole numbers from {element.lowest} to {element.highest}"
    _require_fit(element, flat, fits, holds)
    return wrap(element, flat.astype(np.int64 if element.signed else np.uint64))


def _encode_floats(element: Element, flat: Array) -> Array:
    with np.errstate(all="ignore"):
        largest = np.array([floats.infinity(element) - 1], element.container)
        holds = f"numbers up to {floats.to_float64(element, largest)[0]:.5g}, and inf"
        if flat.dtype.kind in "iu":
            bits, finite = floats.from_integers(element, flat), np.asarray(True)
        else:
            if flat.dtype == object:
                huge = (abs(flat) >= (1 << 1024)) & (abs(flat) != np.inf)
                _require_fit(element, flat, ~huge, holds)
            exact = flat.astype(np.float64)
            bits, finite = floats.from_float64(element, exact), np.isfinite(exact)
        _require_fit(element, flat, np.isfinite(floats.to_float64(element, bits)) | ~finite, holds)
    return bits


def _require_fit(element: Element, flat: Array, fits: Array, holds: str) -> None:
    if not fits.all():
        lane = int(np.argmin(fits))
        where = f" (lane {lane})" if len(flat) > 1 else ""
        raise VectutorError(f"{flat[lane]}{where} does not fit {element}, which holds {holds}.")


def float_texts(element: Element, bits: Array) -> list[str]:
    """Each float in the fewest digits that tell it from its neighbours."""
    with np.errstate(all="ignore"):
        exact = floats.to_float64(element, bits)
        texts = [_float_text(element, *lane) for lane in zip(exact.tolist(), bits, strict=True)]
    return [text.removesuffix(".0").replace("e+", "e").replace("e-0", "e-") for text in texts]


def _float_text(element: Element, exact: float, bits: int) -> str:
    if np.isnan(exact):
        return "-nan" if bits & floats.sign_bit(element) else "nan"
    if abs(exact) >= 1e7 or not exact.is_integer():
        for digits in range(1, 18):
            shorter = float(f"{exact:.{digits}g}")
            if floats.from_float64(element, np.array([shorter]))[0] == bits:
                text = f"{shorter:.{digits}g}".replace("e+0", "e")
                return min(repr(shorter).removesuffix(".0"), text, key=len)
    return repr(exact)

"""Between the numbers that users write or read, and the bits in lanes."""

from typing import Any, NamedTuple

import numpy as np

from . import floats
from .errors import VectutorError
from .given import as_array
from .types import Array, Element, Type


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


class Encoded(NamedTuple):
    type: Type
    bits: Array  # flat
    undefined: Array | None  # which lanes were masked, if any were; their bits are 0


def encode(values: Any, element: str | Element | None, limit: str = "lanes") -> tuple[Type, Array]:
    """The type and flat bits of a number, an iterable, a nested list or a numpy array."""
    type, bits, undefined = encode_masked(values, element, limit)
    if undefined is not None:
        raise VectutorError(f"Lane {undefined.argmax()} is masked, and here each needs a number.")
    return type, bits


def encode_masked(values: Any, element: str | Element | None, limit: str) -> Encoded:
    """The same, where the values may be a masked array."""
    array, element = as_array(values, None if element is None else Element.named(element), limit)
    undefined = None
    if type(array) is not np.ndarray:
        undefined = np.ma.getmaskarray(array).ravel() if np.ma.is_masked(array) else None
        array = np.ma.filled(array, 0)
    return Encoded(Type(element, array.shape), _flat_bits(array, element), undefined)


def _flat_bits(array: Array, element: Element) -> Array:
    own = None if array.dtype == object else Element.of_dtype(array.dtype)
    flat = array.astype(array.dtype.newbyteorder("="), order="C", copy=own is element).ravel()
    if own is element:  # as bits, which keeps signalling NaNs
        return flat.astype(np.uint8) if flat.dtype == bool else flat.view(element.container)
    if own and own.is_float:
        with np.errstate(invalid="ignore"):
            flat = floats.to_float64(own, flat.view(own.container))
    return (_encode_floats if element.is_float else _encode_integers)(element, flat)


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

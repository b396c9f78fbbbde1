"""Numbers, as C spells them."""

from __future__ import annotations

import numpy as np

from vectutor.support import floats
from vectutor.support.encoding import as_signed, decode, encode
from vectutor.support.types import I1, Element

from .expressions import Expr, word
from .types import container, scalar

_SUFFIXES = {"u32": "u", "i64": "ll", "u64": "ull"}
_FLOAT_SUFFIXES = {"f16": "f16", "f32": "f", "f64": ""}


def literal(element: Element, bits: int, in_hex: bool = False) -> Expr:
    """Of just this type. Its `bare` has no suffix, and so is often an int."""
    element, bits = container(element), bits % (1 << element.bits)
    type = scalar(element)
    if element is I1:
        return word(type, "true" if bits else "false", bits=bits)
    if element.is_float:
        return word(type, _float(element, bits), bits=bits)
    number = as_signed(bits, element.bits) if element.signed else bits
    if element.bits >= 32 and number == element.lowest < 0:
        return word(type, f"INT{element.bits}_MIN", bits=bits)
    is_hex = number > 9 and (in_hex or number >= 1 << 24)
    text, suffix = f"0x{number:X}" if is_hex else str(number), _SUFFIXES.get(element.name, "")
    bare = word(type, text, bits=bits) if suffix and abs(number) < 1 << 31 else None
    return word(type, text + suffix, bits=bits, bare=bare)


def of_number(element: Element, number: int) -> Expr:
    bits = encode(float(number), element)[1].item() if element.is_float else number
    return literal(element, bits)


def number_in(expr: Expr) -> int | None:
    """The value of an integer literal."""
    element = expr.type.element
    if expr.bits is None or not element.is_integer:
        return None
    return as_signed(expr.bits, element.bits) if element.signed else expr.bits


def _float(element: Element, bits: int) -> str:
    suffix, sign = _FLOAT_SUFFIXES[element.name], "-" * (bits >> (element.bits - 1))
    size, quiet = bits & (floats.sign_bit(element) - 1), floats.quiet_bit(element)
    if size == floats.infinity(element):
        return f"{sign}__builtin_inf{suffix}()"
    if size > floats.infinity(element):
        payload = hex(size % quiet) if size % quiet else ""
        return f'{sign}__builtin_nan{"" if size & quiet else "s"}{suffix}("{payload}")'
    number = decode(element, np.array([bits], element.container))[0]
    if element.name == "f16":
        return f"(_Float16){np.float32(number)!s}f"
    return f"{element.dtype.type(number)!s}{suffix}"

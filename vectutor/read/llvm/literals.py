"""From LLVM's types and literals to the model's."""

from __future__ import annotations

import re
import struct
from functools import cache, lru_cache

import numpy as np

from vectutor.core.origin import COMPUTED, POISON, UNDEFINED, ZERO, Data
from vectutor.core.value import Vec
from vectutor.read.llvm.types import RegisterType
from vectutor.support import floats
from vectutor.support.errors import VectutorError
from vectutor.support.types import I64, U8, Element, Type

_ELEMENTS = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64"}
_INTEGER = re.compile(r"[-+]?[0-9]{1,40}|[us]0x[0-9A-Fa-f]+")
_DECIMAL = re.compile(r"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?")
_DOUBLE_BITS = re.compile(r"0x[0-9A-Fa-f]{1,16}")
_OWN_BITS = {"f16": re.compile(r"0xH[0-9A-Fa-f]{1,4}"), "bf16": re.compile(r"0xR[0-9A-Fa-f]{1,4}")}
_ESCAPE = re.compile(rb"\\(\\|[0-9A-Fa-f]{2})")
UNKNOWN = {"undef": UNDEFINED, "poison": POISON}


@cache
def model_type(register: RegisterType) -> Type:
    """An integer past 64 bits is held as a row of smaller ones."""
    shape = () if register.lanes is None else (register.lanes,)
    if register.element == "ptr":
        return Type(U8.pointer, shape)
    if register.element_bits <= 64:
        return Type(Element.named(_ELEMENTS.get(register.element, register.element)), shape)
    if register.element_bits % 64:
        raise VectutorError(f"{register.element} is not supported: a lane has at most 64 bits.")
    return Type(I64, (*shape, register.element_bits // 64))


def literal_bits(text: str, element: Element) -> int:
    """The bits of one lane. An undefined lane reads as 0."""
    if text in ("zeroinitializer", *UNKNOWN) or (text == "null" and element.pointee):
        return 0
    if text in ("true", "false") and element.bits == 1:
        return int(text == "true")
    if element.is_integer and _INTEGER.fullmatch(text):
        return (int(text[1:], 16) if "x" in text else int(text)) % (1 << element.bits)
    if element.name in _OWN_BITS and _OWN_BITS[element.name].fullmatch(text):
        return int(text[3:], 16)
    if element.is_float and _DECIMAL.fullmatch(text):
        return _narrowed(int.from_bytes(struct.pack(">d", float(text))), element)
    if element.is_float and _DOUBLE_BITS.fullmatch(text):
        return _narrowed(int(text, 16), element)
    raise VectutorError(f"{text[:40]} is not a constant of type {element}.")


@lru_cache(maxsize=4096)
def _narrowed(double: int, element: Element) -> int:
    """LLVM spells every float as the double of the same value, signalling NaNs too."""
    number = np.array([double], np.uint64).view(np.float64)
    if np.isnan(number[0]):
        payload = (double % (1 << 52)) >> (52 - element.fraction_bits) or floats.quiet_bit(element)
        return ((double >> 63) << (element.bits - 1)) | floats.infinity(element) | payload
    with np.errstate(all="ignore"):
        return int(floats.from_float64(element, number)[0])


def literal_lanes(texts: tuple[str, ...], type: Type) -> Vec:
    """A constant from the text of each lane, or from one text for all of them."""
    bits = np.array([literal_bits(text, type.element) for text in texts], type.element.container)
    data = Data.marked(bits, COMPUTED if bits.any() else ZERO)
    for text, marker in UNKNOWN.items():
        data = data.undefined_at(np.array(texts) == text, marker)
    return Vec(type, data.within(type.element).take(np.arange(type.lanes) % len(texts)))


def in_limbs(texts: tuple[str, ...], register: RegisterType) -> tuple[str, ...]:
    """Integers past 64 bits, each as its row of smaller ones."""
    if not all(re.fullmatch(r"-?[0-9]{1,400}", text) for text in texts):
        raise VectutorError(f"A constant of type {register.element} must be in decimal.")
    places = range(0, register.element_bits, 64)
    return tuple(str((int(text) >> place) % 2**64) for text in texts for place in places)


def string_bytes(text: str) -> bytes:
    """The bytes of c"...", in which \\0A is a newline."""
    return _ESCAPE.sub(
        lambda match: match[1] if match[1] == b"\\" else bytes.fromhex(match[1].decode()),
        text[2:-1].encode(errors="replace"),
    )

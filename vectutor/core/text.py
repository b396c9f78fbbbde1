"""Lanes as text. It is the same on every run, so that nbval can compare it."""

import zlib

import numpy as np

from . import floats
from .encoding import decode
from .memory import Buffer, buffer_at
from .origin import Data
from .types import Array, Element, Shape, Type
from .value import Vec

_SHOWN = 256  # lanes; a checksum stands for the rest
_ORDINALS = ("first", "second", "third", "fourth")


def lane_texts(element: Element, data: Data) -> list[str]:
    """Each lane in the fewest digits that tell it from its neighbours; "?" if undefined."""
    if element.pointee:
        texts = [pointer_text(address) for address in data.bits.tolist()]
    elif element.is_float:
        texts = _float_texts(element, data.bits)
    else:
        texts = [str(number) for number in decode(element, data.bits).tolist()]
    return ["?" if unknown else text for text, unknown in zip(texts, data.undefined, strict=True)]


def _float_texts(element: Element, bits: Array) -> list[str]:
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


def pointer_text(address: int) -> str:
    """`px + 3`, and never the address, which differs from run to run."""
    owner = buffer_at(address)
    if owner is None:
        return "null" if address == 0 else "wild"
    name, offset = owner.name or "buffer", address - owner.address
    if offset == 0:
        return name
    elements, spare = divmod(abs(offset), owner.element.size)
    distance = f"{abs(offset)} bytes" if spare else elements
    return f"{name} {'-' if offset < 0 else '+'} {distance}"


def lane_name(lane: int, shape: Shape, several_registers: bool = False) -> str:
    """`lane 5`, `lane (1, 2)`, or `lane 2 of the second register`."""
    place = tuple(map(int, np.unravel_index(lane, shape)))
    if several_registers and len(shape) == 2 and place[0] < len(_ORDINALS):
        return f"lane {place[1]} of the {_ORDINALS[place[0]]} register"
    return f"lane {place}" if len(place) > 1 else f"lane {lane}" if place else "the value"


def lanes_text(type: Type, first: Data, everything: Array) -> str:
    texts = lane_texts(type.element, first)
    if len(texts) < type.lanes:
        checksum = "" if type.element.pointee else f" (CRC {zlib.crc32(everything.data):08x})"
        return f"[{', '.join(texts[:64])}, …]{checksum}"
    for depth, length in enumerate(reversed(type.shape)):
        separator = ",\n" + " " * (len(type.shape) - depth) if depth else ", "
        texts = [f"[{separator.join(texts[i : i + length])}]" for i in range(0, len(texts), length)]
    return texts[0]


def _titled(name: str | None, kind: str, lanes: str) -> str:
    separator = "\n" if "\n" in lanes else " "
    return f"{name + ': ' if name else ''}{kind} ={separator}{lanes}"


def vec_text(value: Vec) -> str:
    first = value.data.take(np.arange(min(value.type.lanes, _SHOWN)))
    return lanes_text(value.type, first, value.data.bits)


def describe(value: Vec) -> str:
    return _titled(value.name, str(value.type), vec_text(value))


def describe_buffer(owner: Buffer) -> str:
    first = owner.now.read(np.arange(min(len(owner), _SHOWN)) * owner.element.size, owner.element)
    lanes = lanes_text(owner.type, first, owner.now.bytes) if len(owner) else "[]"
    return _titled(owner.name, f"buffer of {owner.type}", lanes)

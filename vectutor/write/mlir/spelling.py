"""How MLIR spells types, numbers and names."""

import re
from collections.abc import Iterable

import numpy as np

from vectutor.support.encoding import decode
from vectutor.support.types import Array, Element, Shape, Type


def element_text(element: Element) -> str:
    if element.pointee:
        return "!llvm.ptr"
    return element.name if element.is_float else f"i{element.bits}"


def dimensions_text(shape: Iterable[int | str]) -> str:
    return "".join(f"{size}x" for size in shape)


def type_text(type: Type) -> str:
    element = element_text(type.element)
    return f"vector<{dimensions_text(type.shape)}{element}>" if type.shape else element


def memref_text(element: Element, shape: Shape | None) -> str:
    return f"memref<{dimensions_text('?' if shape is None else shape)}{element_text(element)}>"


def aligned(alignment: int | None) -> str:
    """The attribute. A buffer that states no alignment has 64."""
    return f"{{alignment = {alignment or 64}}}"


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def literal_text(element: Element, shape: Shape, bits: Array) -> str:
    """One number, or nested lists; a shape that holds one number throughout needs no lists."""
    if (bits == bits[0]).all():
        shape, bits = (), bits[:1]
    with np.errstate(invalid="ignore"):
        numbers = decode(element, bits).tolist()
    texts = [_number_text(element, *lane) for lane in zip(numbers, bits.tolist(), strict=True)]
    for length in reversed(shape):
        texts = [f"[{listed(texts[at : at + length])}]" for at in range(0, len(texts), length)]
    return texts[0]


def _number_text(element: Element, number: float, bits: int) -> str:
    if element.bits == 1:
        return "true" if bits else "false"
    if not element.is_float:
        return str(number)
    if not np.isfinite(number):
        return f"0x{bits:X}"
    text = str(np.float32(number)) if element.bits <= 32 else repr(number)
    return text if "." in text else text.replace("e", ".0e")


def string_text(text: str) -> str:
    """In quotes, with anything unusual written as its bytes."""
    kept = (
        chr(b) if 32 <= b < 127 and chr(b) not in '"\\%' else f"\\{b:02X}" for b in text.encode()
    )
    return f'"{"".join(kept)}"'


class Names:
    """Gives out identifiers, each only once and as near as it can to the one wished for."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def claim(self, wish: str) -> str:
        name = stem = re.sub(r"^(?=[\d.]|$)", "v", re.sub(r"[^\w.]+", "_", wish, flags=re.ASCII))
        while name in self._counts:
            self._counts[stem] += 1
            name = f"{stem}_{self._counts[stem]}"
        self._counts[name] = 0
        return name

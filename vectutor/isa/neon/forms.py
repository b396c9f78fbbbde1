"""The lane types and widths of NEON, and the blanks that its families may use."""

from functools import cache
from typing import Any

from vectutor.isa.family import InstructionSet, Table
from vectutor.support.types import Element, Type

SIGNED = "i8 i16 i32 i64"
UP_TO_32 = "i8 i16 i32 u8 u16 u32"
FROM_16 = "i16 i32 i64 u16 u32 u64"
INTEGERS = f"{UP_TO_32} i64 u64"
FLOATS = "f16 f32 f64"
NUMBERS = f"{INTEGERS} {FLOATS}"
POLYNOMIALS = "p8 p16 p64"  # whose lanes are plain unsigned ones here
EVERY_TYPE = f"{NUMBERS} bf16 {POLYNOMIALS}"

_C_KINDS = {"i": "int", "u": "uint", "f": "float", "bf": "bfloat", "p": "poly"}
_SCALAR_REGISTERS = {8: "b", 16: "h", 32: "s", 64: "d"}


def suffix(element: Element) -> str:
    return element.name.replace("i", "s")


def _cast(have: Type, want: Type) -> str | None:
    q = "q" if want.bits == 128 else ""
    target, source = suffix(want.element), suffix(have.element)
    name = f"vreinterpret{q}_{target}_{source}" if have.shape else f"vdup{q}_n_{target}"
    return name if name in NEON.intrinsics else None


NEON = InstructionSet("neon", _cast)


def forms(elements: str, *widths: int) -> Table:
    """Each lane type at each width; by default, both 64 and 128 bits."""
    return [_blanks(name, width) for name in elements.split() for width in widths or (64, 128)]


def with_several_lanes(elements: str) -> Table:
    return [form for form in forms(elements) if form["lanes"] > 1]


@cache
def _blanks(name: str, width: int) -> dict[str, Any]:
    element = Element.named(name.replace("p", "u"))
    kind, bits = _C_KINDS[name.rstrip("0123456789")], element.bits

    def vector(kind: str, bits: int, width: int) -> str:
        return f"{kind}{bits}x{width // bits}_t"

    return {
        "element": element,
        "width": width,
        "q": "q" if width == 128 else "",
        "t": name.replace("i", "s"),
        "reg": _SCALAR_REGISTERS[bits],
        # C types, shown for int16_t lanes in a 64-bit register
        "T": f"{kind}{bits}_t",  # int16_t
        "V": vector(kind, bits, width),  # int16x4_t
        "D": vector(kind, bits, 64),  # int16x4_t at either width
        "Q": vector(kind, bits, 128),  # int16x8_t at either width
        "U": vector("uint", bits, width),  # uint16x4_t
        "S": vector("int", bits, width),  # int16x4_t, even for unsigned or float lanes
        "F": vector("float", bits, width),  # float16x4_t
        "W": vector(kind, 2 * bits, 128),  # int32x4_t: wide lanes
        "WT": f"{kind}{2 * bits}_t",  # int32_t
        "WV": vector(kind, 2 * bits, width),  # int32x2_t
        "N": vector(kind, bits // 2, 64),  # int8x8_t: narrow lanes
        "NQ": vector(kind, bits // 2, 128),  # int8x16_t
        # Numbers
        "bits": bits,
        "top": bits - 1,
        "half_bits": bits // 2,
        "wide_bits": 2 * bits,
        "lanes": width // bits,
        "last": width // bits - 1,
        "half": width // bits // 2,
        "last_d": 64 // bits - 1,
        "last_q": 128 // bits - 1,
        # Words
        "s": "f" if element.is_float else suffix(element)[0],  # as in fmax, smax and umax
        "f": "f" if element.is_float else "",
        "wraps": "" if element.is_float else "; a result that does not fit wraps around",
        "range": f"{element.lowest} to {element.highest}" if bits < 32 else f"the range of {name}",
        "narrow": f"{name[0]}{bits // 2}",
        "fill": "copies of the sign bit" if element.signed else "zeros",
    }


P128 = {**_blanks("p64", 128), "t": "p128", "T": "poly128_t", "V": "poly128_t"}

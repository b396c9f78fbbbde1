"""The lane types and widths of x86, and the blanks that its families may use."""

from functools import cache
from typing import Any

from vectutor.isa.family import InstructionSet, Table
from vectutor.support.types import Element, Type

INTEGERS = "i8 i16 i32 i64"
UNSIGNED = "u8 u16 u32 u64"
FLOATS = "f32 f64"
WHOLE = "i32 f32 f64"  # for names that end in si128, ps and pd: one form for each C type
WORDS = "i32 i64 f32 f64"
AVX = (128, 256)

_SCALARS = {"f32": "float", "f64": "double", 8: "char", 16: "short", 32: "int", 64: "long long"}
_LETTERS = {8: "b", 16: "w", 32: "d", 64: "q"}


def _cast(have: Type, want: Type) -> str | None:
    target = blanks(want.element.name, want.bits)
    if not have.shape:
        name = "{mm}_set1_{t}".format_map(target).replace("epu", "epi")
        return name if name in X86.intrinsics else f"{name}x"
    if have.element.name in f"{INTEGERS} {UNSIGNED} {FLOATS}".split():
        source = blanks(have.element.name, have.bits)
        name = f"{source['mm']}_cast{source['whole']}_{target['whole']}"
        return name if name in X86.intrinsics else None
    return None


X86 = InstructionSet("x86", _cast)


def forms(elements: str, *widths: int) -> Table:
    """Each lane type at each width; by default 128, 256 and 512 bits."""
    return [blanks(name, width) for name in elements.split() for width in widths or (*AVX, 512)]


def register(name: str, width: int, mark: str = "") -> str:
    """A C register type, with what c_types needs to know about integer lanes."""
    width = max(width, 128)
    return {"f32": f"__m{width}", "f64": f"__m{width}d"}.get(name, f"__m{width}i:{name}{mark}")


def mask_type(lanes: int) -> str:
    return f"__mmask{lanes}" if lanes >= 8 else f"__mmask8:{lanes}"


@cache
def blanks(name: str, width: int) -> dict[str, Any]:
    element = Element.named(name)
    bits, is_float = element.bits, element.is_float
    precision = "s" if bits == 32 else "d"
    block = {256: "128-bit half", 512: "128-bit block"}.get(width)
    splat = f"vbroadcasts{precision}" if is_float else f"vpbroadcast{_LETTERS[bits]}"
    splat = "movddup" if (name, width) == ("f64", 128) else splat
    return {
        "element": element,
        "width": width,
        # Parts of names
        "mm": "_mm" if width == 128 else f"_mm{width}",
        "t": f"p{precision}" if is_float else f"ep{name}",  # ps, pd, epi16, epu8
        "whole": f"p{precision}" if is_float else f"si{width}",
        "single": f"s{precision}",  # ss, sd
        # C types
        "T": _SCALARS.get(name) or "unsigned " * (element.kind == "unsigned") + _SCALARS[bits],
        "V": register(name, width),
        "S": register(name, width, "~"),  # for arithmetic that is the same for either sign
        "M": register(name, width, "*"),  # for moves, which do not care what the lanes are
        "X": register(name, 128, "*"),  # the same, at 128 bits
        "H": register(name, width // 2, "*"),  # and at half the width
        "I": register(f"i{bits}", width),  # indices and masks
        "U": register(f"u{bits}", width),
        "W": register(f"{name[0]}{2 * bits}", width),  # lanes twice as wide
        "Q": register("u64", width),
        "K": mask_type(width // bits),
        # Parts of machine instructions, as in {v}{p}add{x}: vpaddw, addps
        "v": "v" if width > 128 else "",
        "vq": "v" if width > 128 or bits == 64 else "",  # where SSE has no form for 64-bit lanes
        "p": "" if is_float else "p",
        "x": f"p{precision}" if is_float else _LETTERS.get(bits),
        "s": "s" if element.signed else "u",
        "u": "u" if element.kind == "unsigned" else "",
        "splat": splat,
        "ending": f"p{precision}" if is_float else "d" if width == 512 else "",
        "unaligned": f"vmovup{precision}" if is_float else f"vmovdqu{bits}",
        "fi": "f" if is_float else "i",
        # Numbers
        "bits": bits,
        "half_bits": bits // 2,
        "half_width": width // 2,
        "bytes": width // 8,
        "lanes": width // bits,
        "last": width // bits - 1,
        "half": width // bits // 2,
        "per_block": 128 // bits,
        "every_lane": (1 << (width // bits)) - 1,
        # Words
        "in_blocks": f", within each {block}" if block else "",
        "by_block": f"\nEach {block} works alone, with its lanes numbered from 0." if block else "",
        "spare_bits": f" if i < {width // bits} else 0" if width // bits < 8 else "",
        "wraps": "" if is_float else "; a result that does not fit wraps around",
        "range": f"{element.lowest} to {element.highest}",
        "reading": "" if is_float else f", read as {element.kind}",
        "fill": "copies of the sign bit" if element.signed else "zeros",
    }

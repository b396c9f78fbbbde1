"""Widening, narrowing and conversion."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from vectutor.core.arithmetic import convert, fround
from vectutor.core.moves import bitcast, select
from vectutor.core.operators import unsigned
from vectutor.core.value import Value, constant
from vectutor.isa.family import Table, table
from vectutor.isa.lane_math import concatenate, saturate
from vectutor.support.types import F32, I32, Element, Type

from .forms import FLOATS, INTEGERS, UNSIGNED, X86, forms, register
from .masking import maskable
from .operations import describe_rounding, flushed, in_blocks, low, padded, rounding_mode

family = partial(X86.family, kind="convert")
by_lane = maskable(lanes="n")


def _conversions(sources: str, targets: str, *widths: int) -> Table:
    """The wider lanes fill the named width; the narrower take less of a register."""
    rows = []
    for source in forms(sources, *widths):
        for target in forms(targets, source["width"]):
            n = min(source["lanes"], target["lanes"])
            have, want = source["element"], target["element"]
            is_in_sse = all(each.is_float or each is I32 for each in (have, want))
            rows.append(
                {
                    **source,
                    "vcvt": "{v}cvt" if is_in_sse else "vcvt",
                    "n": n,
                    "to": target["t"],
                    "to_x": target["x"],
                    "to_u": target["u"],
                    "into": want,
                    "V": register(have.name, n * have.bits),
                    "R": register(want.name, n * want.bits),
                    "which": f"the low {n}" if n * have.bits < 128 else "the",
                }
            )
    return rows


EXTENSIONS = [
    {**form, "how": "sx" if form["s"] == "s" else "zx"}
    for form in _conversions("i8 i16 i32 u8 u16 u32", "i16 i32 i64")
    if form["bits"] < form["into"].bits
]


@by_lane
@family("{R} {mm}_cvt{t}_{to}({V} a)", "{v}pmov{how}{x}{to_x}", EXTENSIONS)
def widen(a: Value, *, n: int, result: Type) -> Value:
    """Widen {which} {element} lanes to {into}; {fill} fill the new top bits.

    r[i] = a[i]
    """
    return convert(a[:n], result.element)


@by_lane
@family(
    "{R} {mm}_pack{u}s_{t}({V} a, {V} b)",
    "{v}pack{sign}s{x}{narrow}",
    [
        {
            **form,
            "n": 2 * form["lanes"],
            "u": "u" if sign == "u" else "",
            "sign": sign,
            "narrow": "b" if form["bits"] == 16 else "w",
            "R": register(into, form["width"]),
            "lowest": Element.named(into).lowest,
            "highest": Element.named(into).highest,
        }
        for form in forms("i16 i32")
        for sign, into in [("s", f"i{form['half_bits']}"), ("u", f"u{form['half_bits']}")]
    ],
)
def pack(a: Value, b: Value, *, result: Type) -> Value:
    """Narrow the first register and then the second{in_blocks}, and saturate: the
    limits are {lowest} and {highest}.

    r[i] = saturate(a[i]),  r[{per_block} + i] = saturate(b[i]){by_block}
    """
    return saturate(in_blocks(np.append, a, b), result.element)


Narrow = Callable[[Value, Element], Value]
_KEEPING_LOW_BITS = {"how": "", "narrow": convert, "effect": " by keeping its low bits"}
_SATURATING = {"narrow": saturate, "effect": " and saturate", "written": "saturate(a[i])"}
NARROWINGS = [
    form | how | {"to": f"epi{form['into'].bits}"}
    for types, how in [
        (INTEGERS, _KEEPING_LOW_BITS | {"written": "the low bits of a[i]"}),
        (INTEGERS, _SATURATING | {"how": "s"}),
        (UNSIGNED, _SATURATING | {"how": "us"}),
    ]
    for form in _conversions(types, types)
    if form["bits"] > form["into"].bits
]


@by_lane
@family("{R} {mm}_cvt{how}epi{bits}_{to}({V} a)", "vpmov{how}{x}{to_x}", NARROWINGS)
def narrow_in_order(a: Value, *, narrow: Narrow, result: Type) -> Value:
    """Narrow each {element} lane to {into}{effect}; the lanes stay in order.

    r[i] = {written} if i < {n} else 0
    """
    return padded(narrow(a, result.element), result.lanes)


@by_lane
@family(
    "{R} {mm}_cvt{t}_{to}({V} a)", "{vcvt}{u}{x}q2{to}", _conversions("i32 u32 i64 u64", FLOATS)
)
@by_lane
@family(
    "{R} {mm}_cvt{t}_{to}({V} a)",
    "{v}cvt{t}2{to}",
    _conversions("f32", "f64") + _conversions("f64", "f32"),
)
def to_float(a: Value, *, n: int, result: Type) -> Value:
    """Convert {which} {element} lanes to the nearest {into}.

    r[i] = {into}(a[i]) if i < {n} else 0
    """
    return padded(convert(a[:n], result.element), result.lanes)


ROUNDINGS = table(
    "truncating mode how",
    ("", "nearest", "to nearest, ties to even"),
    ("t", "zero", "towards zero"),
)


def _indefinite(element: Element) -> int:
    """What x86 gives for a float that does not fit."""
    return element.lowest if element.signed else element.highest


def whole_number(a: Value, mode: Any, element: Element) -> Value:
    whole = fround(a, mode)
    fits = whole < float(element.highest + 1)
    if not element.signed:  # a signed number that is too low saturates to the right answer
        fits &= whole >= 0
    return select(fits, convert(whole, element), constant(_indefinite(element), element))


@by_lane
@family(
    "{R} {mm}_cvt{truncating}{t}_{to}({V} a)",
    "{vcvt}{truncating}{t}2{to_u}{to_x}q",
    [
        form | {"unfit": _indefinite(form["into"])}
        for form in _conversions(FLOATS, "i32 u32 i64 u64")
    ],
    ROUNDINGS,
)
def to_integer(a: Value, *, mode: Any, n: int, result: Type) -> Value:
    """Convert {which} floats to {into}, rounding {how}; out of range, or NaN, gives {unfit}.

    r[i] = (round(a[i]) if that fits, else {unfit}) if i < {n} else 0
    """
    return padded(whole_number(low(a, n), mode, result.element), result.lanes)


@maskable()
@family(
    "{R} {mm}_cvtneps_pbh({V} a)",
    "vcvtneps2bf16",
    [{**form, "R": f"__m{max(128, form['half_width'])}bh"} for form in forms("f32")],
)
def to_bf16(a: Value, *, result: Type) -> Value:
    """Convert each f32 to the nearest bf16, with ties to even; a subnormal becomes zero.

    r[i] = bf16(a[i]) if i < {lanes} else 0
    """
    return padded(convert(flushed(a), result.element), result.lanes)


@by_lane
@family(
    "{V}bh {mm}_cvtne2ps_pbh({V} a, {V} b)",
    "vcvtne2ps2bf16",
    [form | {"n": 2 * form["lanes"]} for form in forms("f32")],
)
def two_to_bf16(a: Value, b: Value, *, result: Type) -> Value:
    """Convert the second register and then the first to the nearest bf16; a subnormal becomes zero.

    r[i] = bf16(b[i]),  r[{lanes} + i] = bf16(a[i])
    """
    return convert(flushed(concatenate(b, a)), result.element)


HALVES = [{**form, "H": register("u16", form["half_width"])} for form in forms("f32")]


@maskable()
@family("{V} {mm}_cvtph_ps({H} a)", "vcvtph2ps", HALVES)
def from_f16(a: Value, *, lanes: int) -> Value:
    """Read {lanes} lanes of 16 bits as f16, and widen each to f32, exactly.

    r[i] = f32(the f16 whose bits are a[i])
    """
    return convert(bitcast(a, "f16")[:lanes], F32)


@maskable()
@family("{H} {mm}_cvtps_ph({V} a, 0..255 rounding)", "vcvtps2ph", HALVES, detail=describe_rounding)
def to_f16(a: Value, rounding: int, *, result: Type) -> Value:
    """Narrow each f32 to an f16, whose bits go in a 16-bit lane.

    r[i] = the bits of f16(a[i]) if i < {lanes} else 0
    """
    nearest, mode = convert(a, "f16"), rounding_mode(rounding)
    bits, exact = unsigned(nearest), convert(nearest, F32)
    if mode != "nearest":  # where the nearest lies on the wrong side, take its neighbour
        wrong = {"down": exact > a, "up": exact < a, "zero": abs(exact) > abs(a)}[mode]
        bits = select(wrong, select(abs(exact) > abs(a), bits - 1, bits + 1), bits)
    return padded(bits, result.lanes)

"""Shuffles with a fixed route. Most stay within 128-bit blocks; those that cross say so."""

from functools import partial
from typing import Any

import numpy as np

from vectutor.core.moves import move
from vectutor.core.origin import ZERO
from vectutor.core.value import Value
from vectutor.isa.family import table
from vectutor.isa.lane_math import concatenate, interleave
from vectutor.support.types import Array

from .forms import AVX, FLOATS, INTEGERS, WHOLE, WORDS, X86, blanks, forms
from .masking import maskable
from .operations import fields, in_blocks

family = partial(X86.family, kind="shuffle")

SELECTORS = "s[k] is bits 2*k and 2*k + 1 of imm8: _MM_SHUFFLE(s[3], s[2], s[1], s[0])."


def _selectors(imm8: int) -> str:
    return f"From lane 0 up, the selectors are {', '.join(map(str, fields(imm8, 2, 4)))}."


def _halves(imm8: int) -> str:
    sources = ["the first's low", "the first's high", "the second's low", "the second's high"]
    low, high = ("zeros" if field & 8 else sources[field & 3] for field in fields(imm8, 4, 2))
    return f"Here: {low}, then {high}."


with_selectors = partial(family, detail=_selectors)
FOURS = table("selectors", SELECTORS)


@maskable()
@family(
    "{M} {mm}_unpack{side}_{t}({M} a, {M} b)",
    "{v}{p}unpck{letter}{pair}",
    [
        {
            **form,
            "pair": {"b": "bw", "w": "wd", "d": "dq", "q": "qdq"}.get(form["x"], "{x}"),
            "taken": {8: "eight ", 16: "four ", 32: "two ", 64: ""}[form["bits"]],
            "n": 64 // form["bits"],
        }
        for form in forms(f"{INTEGERS} {FLOATS}")
    ],
    table("side letter k which start", ("lo", "l", 0, "low", ""), ("hi", "h", 1, "high", "{n} + ")),
)
def unpack(a: Value, b: Value, *, k: int) -> Value:
    """Interleave the {which} {taken}{bits}-bit lanes of the two registers{in_blocks}.

    r[2*i] = a[{start}i],  r[2*i + 1] = b[{start}i]{by_block}
    """
    return in_blocks(lambda a, b: interleave(a, b).reshape(2, -1)[k], a, b)


@maskable()
@with_selectors("{V} {mm}_shuffle_ps({V} a, {V} b, 0..255 imm8)", "{v}shufps", forms("f32"), FOURS)
def shuffle_two(a: Value, b: Value, imm8: int) -> Value:
    """Pick two lanes of the first register, then two of the second{in_blocks}.

    r = a[s[0]], a[s[1]], b[s[2]], b[s[3]]
    {selectors}{by_block}
    """
    picks = fields(imm8, 2, 4)
    return in_blocks(lambda a, b: [*a[picks[:2]], *b[picks[2:]]], a, b)


@maskable()
@family("{V} {mm}_shuffle_pd({V} a, {V} b, 0..{every_lane} imm8)", "{v}shufpd", forms("f64"))
def shuffle_doubles(a: Value, b: Value, imm8: int, *, lanes: int) -> Value:
    """Pick one lane of the first register, then one of the second{in_blocks}.

    r[i] = (b if i % 2 else a)[(i & ~1) + bit i of imm8]
    """
    lane = np.arange(lanes)
    picks = (lane & ~1) + fields(imm8, 1, lanes)
    return move(lambda a, b: np.where(lane % 2, b[picks], a[picks]), a, b)


@maskable()
@with_selectors("{M} {mm}_shuffle_epi32({M} a, 0..255 imm8)", "{v}pshufd", forms("i32"), FOURS)
@maskable()
@with_selectors("{V} {mm}_permute_ps({V} a, 0..255 imm8)", "vpermilps", forms("f32"), FOURS)
def permute_four(a: Value, imm8: int) -> Value:
    """Permute the four 32-bit lanes{in_blocks}.

    r[i] = a[s[i]]
    {selectors}{by_block}
    """
    return in_blocks(lambda a: a[fields(imm8, 2, 4)], a)


@maskable()
@family("{V} {mm}_permute_pd({V} a, 0..{every_lane} imm8)", "vpermilpd", forms("f64"))
def permute_doubles(a: Value, imm8: int, *, lanes: int) -> Value:
    """Permute the two lanes by one bit each{in_blocks}.

    r[i] = a[(i & ~1) + bit i of imm8]
    """
    return move(lambda ids: (ids & ~1) + fields(imm8, 1, lanes), a)


@maskable()
@with_selectors(
    "{M} {mm}_shuffle{side}_epi16({M} a, 0..255 imm8)",
    "{v}pshuf{letter}w",
    forms("i16"),
    table("side letter first which", ("lo", "l", 0, "low"), ("hi", "h", 4, "high")),
    FOURS,
)
def permute_four_words(a: Value, imm8: int, *, first: int) -> Value:
    """Permute the four {which} 16-bit lanes and keep the other four{in_blocks}.

    r = a, and then r[{first} + i] = a[{first} + s[i]]
    {selectors}{by_block}
    """
    picks = np.arange(8)
    picks[first : first + 4] = first + np.array(fields(imm8, 2, 4))
    return in_blocks(lambda a: a[picks], a)


QUADS = [form | {"span": "the whole register"} for form in forms("i64 f64", 256)]
WIDE_QUADS = [form | {"span": "each 256-bit half"} for form in forms("i64 f64", 512)]


@maskable()
@with_selectors("{M} {mm}_permutex_{t}({M} a, 0..255 imm8)", "vperm{x}", QUADS + WIDE_QUADS, FOURS)
@with_selectors("{M} _mm256_permute4x64_{t}({M} a, 0..255 imm8)", "vperm{x}", QUADS, FOURS)
def permute_across(a: Value, imm8: int) -> Value:
    """Permute the four 64-bit lanes, across {span}.

    r[i] = a[(i & ~3) + s[i % 4]]
    {selectors}
    """
    return move(lambda a: a.reshape(-1, 4)[:, fields(imm8, 2, 4)].ravel(), a)


@family(
    "{M} _mm256_permute2{letter}128_{whole}({M} a, {M} b, 0..255 imm8)",
    "vperm2{unit}128",
    [{**form, "letter": "f", "unit": "f"} for form in forms(WHOLE, 256)]
    + [{**blanks("i32", 256), "letter": "x", "unit": "i"}],
    detail=_halves,
)
def permute_halves(a: Value, b: Value, imm8: int) -> Value:
    """Pick two whole 128-bit halves from two registers.

    half k of r = 0 if s[k] & 8 else (a.low, a.high, b.low, b.high)[s[k] & 3]
    s[0] is the low hex digit of imm8, and s[1] the high one.
    """

    def route(a: Array, b: Array) -> Array:
        halves = np.concatenate([a, b]).reshape(4, -1)
        return np.ravel([np.where(s & 8, ZERO, halves[s & 3]) for s in fields(imm8, 4, 2)])

    return move(route, a, b)


@maskable()
@with_selectors(
    "{M} _mm512_shuffle_{fi}{bits}x{per_block}({M} a, {M} b, 0..255 imm8)",
    "vshuf{fi}{bits}x{per_block}",
    forms(WORDS, 512),
    FOURS,
)
def shuffle_blocks(a: Value, b: Value, imm8: int) -> Value:
    """Pick two whole 128-bit blocks of the first register, then two of the second.

    the blocks of r = block s[0] of a, block s[1] of a, block s[2] of b, block s[3] of b
    {selectors}
    """
    picks = fields(imm8, 2, 4)
    return move(
        lambda a, b: np.append(a.reshape(4, -1)[picks[:2]], b.reshape(4, -1)[picks[2:]]), a, b
    )


@maskable()
@family(
    "{V} {mm}_move{name}({V} a)",
    "{v}mov{machine}dup",
    [
        {**form, "name": name, "machine": machine, "k": k, "parity": ("even", "odd")[k]}
        for element, name, machine, k in [
            ("f32", "ldup_ps", "sl", 0),
            ("f32", "hdup_ps", "sh", 1),
            ("f64", "dup_pd", "d", 0),
        ]
        for form in forms(element)
    ],
)
def duplicate(a: Value, *, k: int) -> Value:
    """Duplicate each {parity} lane over its neighbour.

    r[2*i] = r[2*i + 1] = a[2*i + {k}]
    """
    return move(lambda a: a[k::2].repeat(2), a)


@family("{V} _mm_move_{single}({V} a, {V} b)", "mov{single}", forms(FLOATS, 128))
def replace_lane_zero(a: Value, b: Value) -> Value:
    """Take lane 0 from the second register, and the other lanes from the first.

    r[i] = b[0] if i == 0 else a[i]
    """
    return concatenate(b[0], a[1:])


@family("{V} _mm_movelh_ps({V} a, {V} b)", "movlhps", forms("f32", 128))
def join_low_halves(a: Value, b: Value) -> Value:
    """Join the low halves: the first register's, then the second's.

    r = a[0], a[1], b[0], b[1]
    """
    return concatenate(a[:2], b[:2])


@family("{V} _mm_movehl_ps({V} a, {V} b)", "movhlps", forms("f32", 128))
def join_high_halves(a: Value, b: Value) -> Value:
    """Join the high halves: the second register's, then the first's.

    r = b[2], b[3], a[2], a[3]
    """
    return concatenate(b[2:], a[2:])


def _window(low: Any, high: Any, start: int) -> Array:
    """Sixteen bytes of low then high, from `start` on; zeros past the end."""
    return np.concatenate([low, high, np.full(256, ZERO)])[start : start + 16]


@maskable()
@family("{M} {mm}_alignr_epi8({M} a, {M} b, 0..255 imm8)", "{v}palignr", forms("i8"))
def extract_window(a: Value, b: Value, imm8: int) -> Value:
    """Slide a window: skip imm8 bytes of the second register, fill up from the first{in_blocks}.

    r[i] = (b, then a, then zeros)[imm8 + i]{by_block}
    """
    return in_blocks(lambda a, b: _window(b, a, imm8), a, b)


@maskable()
@family("{M} {mm}_alignr_{t}({M} a, {M} b, 0..255 imm8)", "valign{x}", forms("i32 i64"))
def extract_window_across(a: Value, b: Value, imm8: int, *, lanes: int) -> Value:
    """Slide a window across the whole registers: skip imm8 lanes of the second, fill up from the
    first.

    r[i] = (b, then a)[imm8 % {lanes} + i]
    """
    return move(lambda a, b: np.append(b, a)[imm8 % lanes :][:lanes], a, b)


DIRECTIONS = table("d step way sign", ("l", -1, "up", "-"), ("r", 1, "down", "+"))


@family("{M} {mm}_s{d}li_{whole}({M} a, 0..255 imm8)", "{v}ps{d}ldq", forms("i8", *AVX), DIRECTIONS)
@family("{M} _mm_bs{d}li_si128({M} a, 0..255 imm8)", "ps{d}ldq", forms("i8", 128), DIRECTIONS)
@family(
    "{M} {mm}_bs{d}li_epi128({M} a, 0..255 imm8)", "vps{d}ldq", forms("i8", 256, 512), DIRECTIONS
)
def shift_bytes(a: Value, imm8: int, *, step: int) -> Value:
    """Shift whole bytes {way} by imm8 places, and fill with zeros{in_blocks}.

    r[i] = a[i {sign} imm8] if there is such a byte, else 0{by_block}
    """
    return in_blocks(lambda a: _window(a[::step], np.full(16, ZERO), imm8)[::step], a)


@family(
    "{M} {mm}_blend_{t}({M} a, {M} b, 0..{limit} imm8)",
    "{v}{p}blend{x}",
    [{**form, "limit": min(form["every_lane"], 255)} for form in forms(f"i16 {FLOATS}", *AVX)],
)
@family("{M} {mm}_blend_epi32({M} a, {M} b, 0..{every_lane} imm8)", "vpblendd", forms("i32", *AVX))
def blend(a: Value, b: Value, imm8: int, *, lanes: int) -> Value:
    """Blend: take a lane from the second register where its bit of imm8 is 1, else from the first.

    r[i] = b[i] if bit (i % 8) of imm8 else a[i]
    """
    return move(lambda a, b: np.where(np.resize(fields(imm8, 1, 8), lanes), b, a), a, b)

"""Arithmetic across lanes: by neighbouring pairs, or all the way down."""

import operator
from functools import partial

import numpy as np

from vectutor.core.arithmetic import convert, eq
from vectutor.core.moves import move, select
from vectutor.core.operators import Binary
from vectutor.core.origin import ZERO
from vectutor.core.value import Value, constant
from vectutor.isa.family import table
from vectutor.isa.lane_math import (
    add_saturating,
    by_pairs,
    concatenate,
    distance,
    fold_halves,
    fold_pairs,
    larger,
    reshape,
    shift_left,
    smaller,
    widen,
    zeros,
)
from vectutor.support.types import I1, Type

from .forms import AVX, FLOATS, WORDS, X86, forms
from .masking import maskable
from .operations import ADD_OR_SUBTRACT, SATURATING, add, fields, in_blocks, multiply, padded

family = partial(X86.family, kind="reduce")


@family(
    "{S} {mm}_h{op}_{t}({S} a, {S} b)",
    "{v}{p}h{op}{x}",
    forms(f"i16 i32 {FLOATS}", *AVX),
    ADD_OR_SUBTRACT,
)
def horizontal(a: Value, b: Value, *, compute: Binary) -> Value:
    """{Verb} neighbouring lanes, pairwise: the first register's, then the second's{in_blocks}.

    r = a[0] {symbol} a[1], ..., then b[0] {symbol} b[1], ...{by_block}
    """
    return by_pairs(compute, in_blocks(np.append, a, b))


@family("{V} {mm}_h{op}s_epi16({V} a, {V} b)", "{v}ph{op}sw", forms("i16", *AVX), SATURATING)
def horizontal_saturating(a: Value, b: Value, *, compute: Binary) -> Value:
    """{Verb} neighbouring lanes and saturate: the first register's, then the second's{in_blocks}.

    r = saturate(a[0] {symbol} a[1]), ..., then saturate(b[0] {symbol} b[1]), ...{by_block}
    """
    return by_pairs(compute, in_blocks(np.append, a, b))


@maskable(lanes="half")
@family("{W} {mm}_madd_epi16({V} a, {V} b)", "{v}pmaddwd", forms("i16"))
def multiply_and_add_pairs(a: Value, b: Value) -> Value:
    """Multiply the signed 16-bit lanes, and add neighbouring products into 32-bit lanes.

    r[i] = a[2*i] * b[2*i] + a[2*i + 1] * b[2*i + 1]
    """
    return by_pairs(add, widen(a) * widen(b))


@maskable(lanes="half")
@family("{W} {mm}_maddubs_epi16({U} a, {V} b)", "{v}pmaddubsw", forms("i8"))
def multiply_bytes_and_add_pairs(a: Value, b: Value) -> Value:
    """Multiply unsigned bytes by signed bytes, add neighbouring products, and saturate to i16.

    r[i] = saturate(a[2*i] * b[2*i] + a[2*i + 1] * b[2*i + 1])
    """
    return by_pairs(add_saturating, convert(a, "i16") * widen(b))


@family("{Q} {mm}_sad_epu8({V} a, {V} b)", "{v}psadbw", forms("u8"))
def sum_of_differences(a: Value, b: Value, *, result: Type) -> Value:
    """Sum the absolute differences of each group of eight bytes, into a 64-bit lane.

    r[i] = sum(abs(a[8*i + k] - b[8*i + k]) for k in range(8))
    """
    return fold_pairs(add, reshape(convert(distance(a, b), result.element), -1, 8))


@family("{W} {mm}_mpsadbw_epu8({V} a, {V} b, 0..255 imm8)", "{v}mpsadbw", forms("u8", *AVX))
def sliding_sums_of_differences(a: Value, b: Value, imm8: int) -> Value:
    """Slide four bytes of the second register along the first, and sum the absolute differences
    at each of eight places{in_blocks}.

    r[i] = sum(abs(a[4*s + i + j] - b[4*t + j]) for j in range(4))
    t is bits 0 and 1 of imm8, and s is bit 2. A high half takes the next three bits.{by_block}
    """
    picks = np.array(fields(imm8, 3, len(a) // 16))[:, None, None]
    quads = 16 * np.arange(len(picks))[:, None, None] + np.arange(4)
    places = np.arange(8)[:, None]
    windows = move(lambda _: quads + (picks & 4) + places, a)
    fixed = move(lambda _: quads + 4 * (picks & 3) + 0 * places, b)
    return fold_pairs(add, widen(distance(windows, fixed)))


@family("{V} _mm_minpos_epu16({V} a)", "phminposuw", forms("u16", 128))
def smallest_and_its_place(a: Value) -> Value:
    """Find the smallest of all the unsigned lanes, and the first lane that holds it.

    r = min(a), its lane, then zeros
    """
    least = fold_halves(smaller, a)
    place: Value = constant(7, a.element)
    for lane in reversed(range(7)):
        place = select(a[lane] == least, constant(lane, a.element), place)
    return padded(concatenate(least, place), len(a))


@maskable()
@X86.family("{S} {mm}_conflict_{t}({S} a)", "vpconflict{x}", forms("i32 i64"), kind="compare")
def find_conflicts(a: Value) -> Value:
    """Detect duplicates: give each lane a bit for every lower lane that is equal to it.

    bit j of r[i] = 1 if j < i and a[j] == a[i] else 0
    """
    bits = shift_left(convert(eq(a[:, None], a), a.element), constant(range(len(a)), a.element))
    lower = move(lambda pairs: np.where(np.tri(len(a), k=-1), pairs, ZERO), bits)
    return fold_halves(operator.or_, lower)


@family(
    "{V} _mm_dp_pd({V} a, {V} b, 0..255 imm8)",
    "dppd",
    forms("f64", 128),
    table("sum", "p[0] + p[1]"),
)
@family(
    "{V} {mm}_dp_ps({V} a, {V} b, 0..255 imm8)",
    "{v}dpps",
    forms("f32", *AVX),
    table("sum", "(p[0] + p[1]) + (p[2] + p[3])"),
)
def dot_product(a: Value, b: Value, imm8: int, *, per_block: int) -> Value:
    """Take a dot product{in_blocks}: imm8's top half picks the lanes, its low half where it goes.

    p[i] = a[i] * b[i] if bit 4 + i of imm8 else 0
    r[i] = {sum} if bit i of imm8 else 0{by_block}
    CPUs differ in which of several NaNs they give.
    """
    places, picks = (constant(fields(half, 1, per_block), I1) for half in fields(imm8, 4, 2))
    zero = zeros(Type(a.element))
    totals = fold_pairs(add, select(picks, reshape(multiply(a, b), -1, per_block), zero))
    return select(places, totals[:, None], zero)


@family("{T} _mm512_reduce_add_{t}({V} a)", "several", forms(WORDS, 512))
def sum_across(a: Value) -> Value:
    """Sum all the lanes, by adding the upper half to the lower until one lane is left.

    s[i] = a[i] + a[{half} + i], then the same again on s, until r is one lane
    """
    return fold_halves(add, a)


@family(
    "{T} _mm512_reduce_{op}_{t}({V} a)",
    "several",
    forms("i32 i64 u32 u64", 512),
    table("op compute most", ("max", larger, "largest"), ("min", smaller, "smallest")),
)
def extreme_across(a: Value, *, compute: Binary) -> Value:
    """Find the {most} of all the lanes.

    r = {op}(a[0], a[1], ...)
    """
    return fold_halves(compute, a)

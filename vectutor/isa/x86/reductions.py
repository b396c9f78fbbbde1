"""Arithmetic across lanes: by neighbouring pairs, or all the way down."""

from functools import partial

import numpy as np

from vectutor.core.arithmetic import convert
from vectutor.core.moves import select
from vectutor.core.operators import Binary
from vectutor.core.value import Value, constant
from vectutor.isa.family import table
from vectutor.isa.lane_math import (
    add_saturating,
    by_pairs,
    distance,
    fold_halves,
    fold_pairs,
    larger,
    reshape,
    smaller,
    widen,
    zeros,
)
from vectutor.support.types import I1, Type

from .forms import AVX, FLOATS, WORDS, X86, forms, register
from .operations import ADD_OR_SUBTRACT, add, fields, in_blocks, multiply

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


@family("{W} {mm}_madd_epi16({V} a, {V} b)", "{v}pmaddwd", forms("i16"))
def multiply_and_add_pairs(a: Value, b: Value) -> Value:
    """Multiply the signed 16-bit lanes, and add neighbouring products into 32-bit lanes.

    r[i] = a[2*i] * b[2*i] + a[2*i + 1] * b[2*i + 1]
    """
    return by_pairs(add, widen(a) * widen(b))


@family("{W} {mm}_maddubs_epi16({U} a, {V} b)", "{v}pmaddubsw", forms("i8"))
def multiply_bytes_and_add_pairs(a: Value, b: Value) -> Value:
    """Multiply unsigned bytes by signed bytes, add neighbouring products, and saturate to i16.

    r[i] = saturate(a[2*i] * b[2*i] + a[2*i + 1] * b[2*i + 1])
    """
    return by_pairs(add_saturating, convert(a, "i16") * widen(b))


@family(
    "{R} {mm}_sad_epu8({V} a, {V} b)",
    "{v}psadbw",
    [{**form, "R": register("u64", form["width"])} for form in forms("u8")],
)
def sum_of_differences(a: Value, b: Value, *, result: Type) -> Value:
    """Sum the absolute differences of each group of eight bytes, into a 64-bit lane.

    r[i] = sum(abs(a[8*i + k] - b[8*i + k]) for k in range(8))
    """
    return fold_pairs(add, reshape(convert(distance(a, b), result.element), -1, 8))


@family("{V} {mm}_dp_ps({V} a, {V} b, 0..255 imm8)", "{v}dpps", forms("f32", *AVX))
def dot_product(a: Value, b: Value, imm8: int) -> Value:
    """Take a dot product{in_blocks}: imm8's top half picks the lanes, its low half where it goes.

    p[i] = a[i] * b[i] if bit 4 + i of imm8 else 0
    r[i] = (p[0] + p[1]) + (p[2] + p[3]) if bit i of imm8 else 0{by_block}
    CPUs differ in which of several NaNs they give.
    """
    places, picks = (constant(bits, I1) for bits in np.reshape(fields(imm8, 1, 8), (2, 4)))
    zero = zeros(Type(a.element))
    totals = fold_pairs(add, select(picks, reshape(multiply(a, b), -1, 4), zero))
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
    forms("i32 i64", 512),
    table("op compute most", ("max", larger, "largest"), ("min", smaller, "smallest")),
)
def extreme_across(a: Value, *, compute: Binary) -> Value:
    """Find the {most} of all the lanes.

    r = {op}(a[0], a[1], ...)
    """
    return fold_halves(compute, a)

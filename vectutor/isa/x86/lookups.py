"""Shuffles that a register of indices controls."""

from functools import partial

import numpy as np

from vectutor.core.moves import lookup, select
from vectutor.core.value import Value, constant
from vectutor.isa.lane_math import concatenate, top_bit, zeros

from .forms import WORDS, X86, forms
from .masking import KEEPING_FIRST, ZEROING, maskable

family = partial(X86.family, kind="shuffle")


def _within_blocks(a: Value, places: Value) -> Value:
    per_block = 128 // a.element.bits
    starts = constant(np.arange(len(a)) // per_block * per_block, places.element)
    return lookup(a, starts | (places & (per_block - 1)))


@maskable()
@family("{M} {mm}_shuffle_epi8({M} a, {V} idx)", "{v}pshufb", forms("i8"))
def shuffle_bytes(a: Value, idx: Value) -> Value:
    """Look bytes up in a table by the low 4 bits of each index{in_blocks}; a set top bit gives 0.

    r[i] = 0 if idx[i] & 0x80 else a[idx[i] & 15]{by_block}
    """
    return select(top_bit(idx), zeros(a.type), _within_blocks(a, idx))


@maskable()
@family(
    "{V} {mm}_permutevar_{t}({V} a, {I} idx)",
    "vpermil{x}",
    [{**form, "skip": 0, "by": "the low 2 bits", "place": "idx[i] & 3"} for form in forms("f32")]
    + [
        {**form, "skip": 1, "by": "bit 1 (not bit 0)", "place": "idx[i] >> 1 & 1"}
        for form in forms("f64")
    ],
)
def permute_by_index(a: Value, idx: Value, *, skip: int) -> Value:
    """Permute the lanes by {by} of each index{in_blocks}.

    r[i] = a[{place}]{by_block}
    """
    return _within_blocks(a, idx >> skip)


@family("{M} _mm256_permutevar8x32_{t}({M} a, {I} idx)", "vperm{x}", forms("i32 f32", 256))
def permute_across_by_index(a: Value, idx: Value) -> Value:
    """Permute across the whole register: each index picks any lane, by its low bits.

    r[i] = a[idx[i] & {last}]
    """
    return lookup(a, idx & (len(a) - 1))


@maskable()
@family(
    "{M} {mm}_permutexvar_{t}({I} idx, {M} a)", "vperm{x}", forms("i8 i16") + forms(WORDS, 256, 512)
)
def permute_across_index_first(idx: Value, a: Value) -> Value:
    """Permute across the whole register: each index picks any lane, by its low bits.

    r[i] = a[idx[i] & {last}]
    """
    return lookup(a, idx & (len(a) - 1))


@maskable(KEEPING_FIRST, ZEROING)
@family("{M} {mm}_permutex2var_{t}({M} a, {I} idx, {M} b)", "vpermt2{x}", forms(f"i8 i16 {WORDS}"))
def permute_two_by_index(a: Value, idx: Value, b: Value) -> Value:
    """Permute across two registers: each index picks any lane of either, by its low bits.

    r[i] = (b if idx[i] & {lanes} else a)[idx[i] & {last}]
    """
    return lookup(concatenate(a, b), idx & (2 * len(a) - 1))

"""The recorded results can fail: each of these plausible mistakes in a family is caught."""

from dataclasses import replace

import numpy as np
import pytest

import vectutor as vt
from tests.differential import model
from tests.isa.intrinsics.families import RECORDS
from vectutor.core import access, arithmetic
from vectutor.core.arithmetic import convert, fadd, fmul
from vectutor.core.moves import bitcast, lookup, move, select
from vectutor.core.operators import unsigned
from vectutor.isa.catalogue import INTRINSICS
from vectutor.isa.lane_math import (
    add_saturating,
    by_pairs,
    concatenate,
    fold_halves,
    interleave,
    larger,
    top_bit,
    widen,
    zeros,
)
from vectutor.isa.neon import operations as arm
from vectutor.isa.x86.dot_products import _fused_and_flushed
from vectutor.isa.x86.operations import flushed, padded


def fma_through_float64(a, b, c):
    wide = [convert(each, "f64") for each in (a, b, c)]
    twice = convert(wide[0] * wide[1] + wide[2], "f32")
    return select(twice == twice, twice, arithmetic.fma(a, b, c, nan="x86"))


def scatter_from_the_top(base, index, a, scale):
    access.scatter(base, convert(index[::-1], "i64") * scale, True, a[::-1])


def gather_then_select(src, base, index, mask, scale):
    loaded = access.gather(base, convert(index, "i64") * scale, True, src)
    return select(top_bit(mask), loaded, src)


def bf16_dot(step, first, second):
    def body(total, a, b):
        for lane in (first, second):
            x, y = (flushed(convert(each, "f32")[lane::2]) for each in (a, b))
            total = step(x, y, flushed(total))
        return total

    return body


def flushed_after_rounding(a, b, c):
    return flushed(arithmetic.fma(a, b, c, nan="x86"))


def dot_that_wraps_first(src, a, b):
    return add_saturating(src, by_pairs(arithmetic.add, widen(a) * widen(b)))


BREAKS = {
    "x86's bf16 dot starts with the even lane": (
        "_mm512_dpbf16_ps",
        bf16_dot(_fused_and_flushed, 0, 1),
    ),
    "a sum that rounds up to a normal number stays": (
        "_mm512_dpbf16_ps",
        bf16_dot(flushed_after_rounding, 1, 0),
    ),
    "two products wrap before they saturate": ("_mm512_dpwssds_epi32", dot_that_wraps_first),
    "vpdpbusds wraps": (
        "_mm_dpbusds_epi32",
        lambda src, a, b: INTRINSICS["_mm_dpbusd_epi32"].function(src, a, b),
    ),
    "the lanes past a narrowing's are merged too": (
        "_mm_mask_cvtepi32_epi16",
        lambda src, k, a: select(k, padded(convert(a, "i16"), 8), src),
    ),
    "a mask's spare bits pass through": (
        "_mm_mask_cmpeq_epi32_mask",
        lambda k, a, b: concatenate(k[:4] & (a == b), k[4:]),
    ),
    "unpack crosses the halves": ("_mm256_unpacklo_ps", lambda a, b: move(interleave, a, b)[:8]),
    "pshufb reaches all 32 bytes": (
        "_mm256_shuffle_epi8",
        lambda a, i: select(top_bit(i), zeros(a.type), lookup(a, i & 31)),
    ),
    "tbl wraps its index": ("vqtbl1q_u8", lambda table, i: lookup(table, i & 15)),
    "the second NaN wins": ("_mm_add_ps", lambda a, b: fadd(b, a, nan="x86")),
    "NEON picks NaNs as x86 does": ("vmulq_f32", lambda a, b: fmul(a, b, nan="x86")),
    "max ignores the sign of zero": (
        "vmaxq_f32",
        lambda a, b: select(a == b, b, arm.maximum(a, b)),
    ),
    "max swaps its operands": ("_mm_max_ps", lambda a, b: larger(b, a)),
    "fma rounds twice, through f64": ("_mm_fmadd_ps", fma_through_float64),
    "vmla is fused": ("vmlaq_f32", lambda a, b, c: arithmetic.fma(b, c, a, nan="arm")),
    "bfdot rounds to nearest": (
        "vbfdotq_f32",
        lambda a, b, c: a + by_pairs(fadd, convert(b, "f32") * convert(c, "f32")),
    ),
    "a polynomial product carries": ("vmul_p8", lambda a, b: a * b),
    "a saturating shift wraps": ("vqshl_n_u8", lambda a, n: a << n),
    "vcvtx rounds to nearest": ("vcvtx_f32_f64", lambda a: convert(a, "f32")),
    "a sum goes by halves": ("vaddvq_f32", lambda a: fold_halves(arm.add, a)),
    "a saturating add wraps": ("vqaddq_s64", lambda a, b: a + b),
    "a shift count wraps": ("_mm_slli_epi32", lambda a, n: a << (n % 32)),
    "x86 conversion saturates": ("_mm_cvttps_epi32", lambda a: convert(a, "i32")),
    "bf16 is truncated": ("vcvt_bf16_f32", lambda a: bitcast(a, "u16")[1::2]),
    "bf16 keeps subnormals": ("_mm_cvtneps_pbh", lambda a: padded(convert(a, "bf16"), 8)),
    "any non-zero mask lane is on": (
        "_mm_blendv_ps",
        lambda a, b, mask: select(unsigned(mask) != 0, b, a),
    ),
    "a lane load clears the rest": (
        "vld1q_lane_u8",
        lambda p, src, lane: access.gather(p, 0, np.arange(16) == lane, zeros(src.type)),
    ),
    "the lower lane wins a collision": ("_mm512_i32scatter_ps", scatter_from_the_top),
}


def install(monkeypatch, name, body):
    right = INTRINSICS[name]
    broken = replace(right, family=replace(right.family, body=body, settings=()))
    monkeypatch.setattr(getattr(vt, right.isa.name), name, broken.function)


@pytest.mark.parametrize("mistake", BREAKS)
def test_a_break_is_caught(mistake, monkeypatch):
    name, body = BREAKS[mistake]
    assert model.first_mismatch(RECORDS[name]) is None
    install(monkeypatch, name, body)
    assert model.first_mismatch(RECORDS[name]) is not None


def test_an_off_lane_that_loads_is_caught(monkeypatch):
    install(monkeypatch, "_mm_mask_i32gather_ps", gather_then_select)
    with pytest.raises(vt.VectutorError, match="outside"):
        model.first_mismatch(RECORDS["_mm_mask_i32gather_ps"])

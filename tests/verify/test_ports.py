"""One kernel on two targets."""

import re

import numpy as np
import pytest

import vectutor as vt
from tests.verify.pasting import c, kind
from vectutor import neon

SSE, NEON = "__m128 f(%s) { return %s; }", "float32x4_t f(%s) { return %s; }"


def port(sse, on_neon, names="ab"):
    return (
        c(SSE % (", ".join(f"__m128 {name}" for name in names), sse)),
        c(NEON % (", ".join(f"float32x4_t {name}" for name in names), on_neon)),
    )


def test_plain_c_is_compiled_for_its_partners_target():
    plain = "int f(const char *s) { return s[0] < 0; }"
    signed = c("int f(const char *s) { return vget_lane_s8(vld1_dup_s8((int8_t *)s), 0) < 0; }")
    assert kind(c(plain), signed) == kind(signed, c(plain)) == "different"
    verdict = vt.compare(c(plain, "--target=avx2"), signed)
    assert verdict.kind == "proved" and verdict.names == ("f on avx2", "f on neon")
    traced = vt.program(lambda s: neon.vget_lane_s32(neon.vdup_n_s32(0), 0), vt.buffer([1], "u8"))
    assert kind(c(plain), traced) == "proved"


def test_results_and_inputs_with_the_same_bits():
    mask = c(SSE % ("__m128 a, __m128 b", "_mm_cmplt_ps(a, b)"))
    text = "uint32x4_t f(float32x4_t a, float32x4_t b) { return %s(a, b); }"
    assert (kind(mask, c(text % "vcltq_f32")), kind(mask, c(text % "vcleq_f32"))) == (
        "proved",
        "different",
    )
    wide = c("__m256i f(__m256i a) { return _mm256_abs_epi32(a); }")
    text = """int32x4x2_t f(int32x4x2_t a) {
      return (int32x4x2_t){vabsq_s32(a.val[%d]), vabsq_s32(a.val[1])};
    }"""
    for pair in (wide, c(text % 0)), (c(text % 0), wide):
        assert kind(*pair) == "proved"
    assert vt.compare(wide, c(text % 1)).counterexample.wrong == (0, 1, 2, 3)


def test_a_difference_in_nans_alone_says_so():
    pair = port("_mm_sub_ps(a, b)", "vsubq_f32(a, b)")
    verdict = vt.compare(*pair)
    assert verdict.kind == "different" and "only difference is which NaN" in verdict.summary
    assert kind(*pair, any_nan=True) == "proved"


def test_a_difference_in_fusing_alone_says_so_with_ordinary_numbers():
    verdict = vt.compare(*port("_mm_add_ps(_mm_mul_ps(a, b), c)", "vfmaq_f32(c, a, b)", "abc"))
    assert "only difference is that f on neon fuses a multiply and an add" in verdict.summary
    sizes = np.abs([each.numpy() for each in verdict.counterexample.inputs.values()])
    assert ((sizes == 0) | ((sizes > 0.01) & (sizes < 100))).all()
    wrong = vt.compare(*port("_mm_add_ps(_mm_mul_ps(a, b), c)", "vfmaq_f32(a, b, c)", "abc"))
    assert wrong.kind == "different" and "only" not in wrong.summary


def test_ulps_gives_the_largest_error_found():
    """Each of Newton's steps doubles the 8 bits of NEON's estimate."""
    exact, once = "_mm_div_ps(_mm_set1_ps(1), a)", "vmulq_f32(%s, vrecpsq_f32(a, %s))"
    one = once % (("vrecpeq_f32(a)",) * 2)
    options = {"where": lambda a: (a > 1e-6) & (a < 1e6)}
    verdict = vt.compare(*port(exact, once % (one, one), "a"), ulps=4, **options)
    assert verdict.kind == "tested" and verdict.tests > 50
    assert 1 <= float(re.search(r"largest error found is (\S+) ulp", verdict.summary)[1]) <= 2
    assert "ulp away" in vt.compare(*port(exact, one, "a"), ulps=4, **options).summary
    assert kind(*port("a", "a", "a"), ulps=0) == "tested"
    with pytest.raises(vt.VectutorError, match="number of ulps"):
        vt.compare(*port("a", "a", "a"), ulps=-1)

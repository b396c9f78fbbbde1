"""Where C cannot be read, the message names the cause and what to do."""

import re

import pytest

import vectutor as vt
from vectutor.magic import lanes


def message(text, function=None, options=""):
    with pytest.raises(vt.VectutorError) as caught:
        vt.read_c(text, function, options=options).run()
    return str(caught.value)


ADD = "void f(float *p) { _mm512_storeu_ps(p, _mm512_sqrt_ps(_mm512_loadu_ps(p))); }"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "options", "advice"),
    [
        (ADD, "--target=avx2", "needs avx512f, which the target avx2 lacks. Use --target=avx512."),
        (ADD, "-mavx2", "which the -m options leave out. Add -mavx512f."),
        (ADD, "--target=avx2 -O2", "Use --target=avx512."),
        ("__m512 f(__m512 a) { return a + a; }", "--target=avx2", "__m512 needs avx512f"),
        ("__m256 f(__m256 a) { return _mm256_fmadd_ps(a, a, a); }", "-mavx2 -O1", "Add -mfma."),
        (
            "int32x2_t f(int32x2_t s, int8x8_t a) { return vdot_s32(s, a, a); }",
            "-march=armv8-a -O1",
            "+dotprod",
        ),
        (ADD, "--target=neon", "This is x86 code, and the target is neon."),
        ("#include <arm_neon.h>\nvoid f(void) {}", "-mavx2", "Use --target=neon."),
    ],
)
def test_a_missing_feature(text, options, advice):
    assert advice in message(text, options=options)


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        ("_mm_sqrt_pz(a)", "Did you mean _mm_sqrt_p"),
        ("_mm_horizontal_sum_ps(a)", "There is no _mm_horizontal_sum_ps in clang's headers."),
        ("_mm_sin_ps(a)", "SVML"),
    ],
)
def test_only_a_near_miss_gets_a_hint(call, advice):
    text = message(f"__m128 f(__m128 a) {{ return {call}; }}")
    assert advice in text
    assert ("Did you mean" in text) == ("Did you mean" in advice)


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("_MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON)", "denormals are kept"),
        ("_mm_setcsr(0)", "always round to nearest"),
        ("*p = _mm_aesdec_si128(*p, *p)", "it is real, but it is not modelled"),
    ],
)
def test_a_real_intrinsic_gets_no_guess(statement, advice):
    text = message(f"void f(__m128i *p) {{ {statement}; }}")
    assert advice in text
    assert "Did you mean" not in text


def test_the_errors_are_those_of_the_language_that_fits_better():
    cpp = message("void f(int &x, int y = 1) {\n  x = y +;\n}")
    c = message("void f(void *p) {\n  int *q = p, class = 1;\n  *q = class +;\n}")
    assert re.findall(r":(\d):\d+: error", cpp + c) == ["2", "3"]


def test_all_that_is_missing_is_listed_at_once():
    text = """#include "config.h"
    #include "common/pixel.h"
    #define TWICE(x) (2 * (x))
    int SAD(int);
    void f(pixel *p, stride_t stride) {
      sum_t total = START, *other;
      #ifdef DEBUG
      LOG(total);
      #endif
      total += TWICE(SAD(total));
      for (index_t i = 0; i < WIDTH * HEIGHT; i++) total += CLIP(p[i * stride]);
      p[0] = total + BIAS + *other;
    }"""
    said = message(text)
    assert "Cannot find config.h, common/pixel.h." in said
    names = re.search(r"Nothing here defines (.*?)\.", said)[1].split(", ")
    assert {"pixel", "stride_t", "sum_t", "index_t", "WIDTH", "HEIGHT", "BIAS"} <= set(names)
    assert "CLIP" in names
    assert not {"total", "other", "i", "p", "TWICE", "SAD", "LOG"} & set(names)


@pytest.mark.parametrize(
    ("before", "option"),
    [
        ("#ifdef USE_SIMD", "-DUSE_SIMD"),
        ("#if defined(A) || defined(B)", "-DA"),
        ("#if HAVE_A && \\\n  DEPTH > 8", "-DHAVE_A and use -DDEPTH=9"),
        ("#ifndef FAST\n#else", "-DFAST"),
        ("#if 1\n#ifdef __aarch64__", "--target=neon"),
    ],
)
def test_an_if_that_hides_the_function(before, option):
    text = f"{before}\nint f(void) {{ return 7; }}\n" + "#endif\n" * before.count("#if")
    assert f"To show it, use {option}." in message(text)
    assert "f is hidden by `#" in message(f"{text}void g(void) {{}}", "f")
    assert vt.read_c(text, options=option.replace("and use ", "")).name == "f"


def test_a_helper_does_not_stand_in_silently_for_a_hidden_kernel(capsys):
    text = "int one(void) { return 1; }\n#if FAST\nint f(void) { return one(); }\n#endif"
    assert vt.read_c(text).name == "one"
    assert "Chose one, but f is hidden by `#if FAST`" in capsys.readouterr().err


def test_a_hidden_function_that_main_calls():
    text = "#ifdef FAST\nint f(void) { return 7; }\n#endif\nint main() { return f(); }"
    assert "f is hidden by `#ifdef FAST`, on line 1. To show it, use -DFAST." in message(text)


OTHERS = {
    "SVE": "#include <arm_sve.h>\nvoid f(float *p) { svst1(svptrue_b32(), p, svdup_f32(1)); }",
    "Arm's SVE": "#ifdef __ARM_FEATURE_SVE\nint f(void) { return svcntw(); }\n#endif",
    "RISC-V": "void f(float *p, size_t n) { vfloat32m1_t v = __riscv_vle32_v_f32m1(p, n); }",
    "WebAssembly": "#include <wasm_simd128.h>\nv128_t f(v128_t a) { return wasm_f32x4_add(a, a); }",
    "Rust": "use std::arch::x86_64::*;\npub unsafe fn f(a: __m128) -> __m128 { _mm_add_ps(a, a) }",
    "Assembly": "f(float*):\n  vmovups ymm0, YMMWORD PTR [rdi]\n  vaddps ymm0, ymm0, ymm0\n  ret",
    "Assembly is": "  .globl f\nf:\n  movaps (%rdi), %xmm0  # load\n  addps %xmm0, %xmm0\n  ret",
    "Assembly is not": "  40: 4cdf7800  ld1 {v0.4s}, [x0]\n  44: 6ea1f800  fsqrt v0.4s, v0.4s",
}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "text"), OTHERS.items(), ids=OTHERS)
def test_other_languages_and_vectors_get_one_sentence(name, text):
    with pytest.raises(vt.VectutorError, match=f"{name}.* supported") as caught:
        lanes("", text, {})
    assert "\n" not in str(caught.value)
    assert name in message(text)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("for (int i = 0; i < n; i++) { a[i] = 0; }", "Statements need a function"),
        ("f:\n  vaddps ymm0, ymm0, ymm1\n  ret", "Assembly is not supported"),
        ("#include <fenv.h>\nint main() { fesetround(FE_UPWARD); }", "always round to nearest"),
        ("#define let int\nint f(void) {\n  let x = 1;\n  return y; }", "Nothing here defines y"),
        ("int f(\n  int x0,\n  int x1,\n  int x2) { return y; }", "Nothing here defines y"),
    ],
)
def test_one_cause_is_not_taken_for_another(text, advice):
    assert advice in message(text)

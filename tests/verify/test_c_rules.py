"""C's own rules: what it leaves open, and what its functions may be given."""

import pytest

import vectutor as vt
from tests.marks import slow_except
from tests.verify.pasting import c, kind

EACH = "void f(%s *a, int n) { for (int i = 0; i < n; i++) a[i] = %s; }"
OWN_BUILDS = [
    EACH % ("int", "a[i] * 10 / 5"),
    EACH % ("float", "-1.0f * a[i]"),
    EACH % ("_Bool", "!a[i]"),
    EACH % ("float", "fminf(a[i], 0) + expf(1)"),
    "int f(float x, int n) { x *= -1.0f; int bits; memcpy(&bits, &x, 4); return bits >> n % 32u; }",
    "__m128 f(__m128 x, int n) { return _mm_mul_ps(x, _mm_set1_ps(-1)); }",
    "typedef struct { int v[9]; } B; int f(B b, int n) { b.v[0] += n; return b.v[0]; }",
    "typedef struct { char c; long v[3]; } B; B f(int n) { B b = {1, {n, 2, 3}}; return b; }",
    "static int seen, t[2] = {4, 5}; int f(int n) { seen = n; return t[n & 1]; }",
]


@pytest.mark.parametrize("source", slow_except(OWN_BUILDS[1:3], OWN_BUILDS))
def test_a_function_is_never_different_from_its_own_build(source):
    assert kind(c(source), c(source, "-O2"), n=5) in ("proved", "tested")


def test_which_nan_is_open_only_after_arithmetic():
    negated = "float f(float x) { return -x; }"
    multiplied = "float f(float x) { return x * -1.0f; }"
    assert kind(c(multiplied), c(negated)) == "proved"
    assert kind(c(negated), c(multiplied)) == "different"
    assert kind(c(negated), c(multiplied), any_nan=True) == "proved"


@pytest.mark.parametrize("pointee", ["_Bool", "struct { _Bool on; }"])
def test_a_bool_that_holds_neither_0_nor_1_is_no_counterexample(pointee):
    def giving(value):
        on = "*p" if pointee == "_Bool" else "p->on"
        return c(f"typedef {pointee} T; int f(T *p, int k) {{ return {value.format(on)}; }}")

    p = giving("k ? {} : 0")
    assert kind(p, giving("(k != 0) & {}")) in ("proved", "tested")
    assert kind(p, giving("{}")) == "different"


def test_a_mask_is_no_nan():
    text = (
        "__m128 f(__m128 a, __m128 b) { __m128 m = _mm_cmpgt_ps(_mm_mul_ps(a, b), b); return %s; }"
    )
    cleared = "_mm_andnot_ps(_mm_set1_ps(-0.0f), m)"
    assert kind(c(text % "m"), c(text % cleared), any_nan=True) == "different"


def test_a_struct_is_built_in_undefined_bits():
    text = "typedef struct { short x, y; } S; S f(short a, short b) { return (S){%s}; }"
    assert kind(c(text % "a, b"), c(text % "b, a")) == "different"


def test_an_undefined_half_that_is_masked_is_zero():
    masked = """__m256 f(__m128 a) {
      return _mm256_and_ps(_mm256_castps128_ps256(a), _mm256_castsi256_ps(_mm256_setr_epi64x(-1, -1, 0, 0)));
    }"""  # noqa: E501
    assert (
        kind(c(masked), c("__m256 f(__m128 a) { return _mm256_zextps128_ps256(a); }")) == "proved"
    )
    assert kind(c(masked), c("__m256 f(__m128 a) { return _mm256_set_m128(a, a); }")) == "different"


@pytest.mark.parametrize(
    "source",
    [
        "int f(int *a, int n) { int s; for (int i = 0; i < n; i++) s ^= a[i]; return s; }",
        "int f(int *a, int n) { int s; *a = 1; return s; }",
        "void f(int *a, int n) { int s; for (int i = 0; i < n; i++) a[i] = s; }",
    ],
)
def test_a_p_that_gives_nothing_defined_is_an_error(source):
    other = source.replace("int s;", "int s = 0;")
    with pytest.raises(vt.VectutorError, match=r"first is not defined on any input.*undefined"):
        vt.compare(c(source), c(other))


def test_an_overflow_in_q_passes_only_if_no_number_there_matters():
    text = "static const int t[2] = {%s}; int f(int i) { return t[%s & 1]; }"
    verdict = vt.compare(c(text % ("3, 3", "i")), c(text % ("3, 3", "(i + 2)")))
    assert verdict.kind == "proved" and "signed overflow" in verdict.assumptions[-1]
    assert kind(c(text % ("3, 4", "i")), c(text % ("3, 4", "(i + 2)"))) == "different"


def test_an_estimate_equals_only_itself():
    estimate = c("__m128 f(__m128 x) { return _mm_rsqrt_ps(_mm_set1_ps(4)); }")
    half = c("__m128 f(__m128 x) { return _mm_set1_ps(0.5f); }")
    assert (kind(half, estimate), kind(estimate, half)) == ("different", "tested")
    assert kind(estimate, estimate) == "proved"


def test_a_type_pun_is_not_proved():
    text = "void f(float *y) { *y *= 2; %s }"
    punned = c(text % "*(unsigned *)y &= 0x7fffffff;")
    verdict = vt.compare(c(text % "*y = fabsf(*y);"), punned)
    assert verdict.kind == "tested" and "!tbaa" in verdict.summary


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ("const int k = 3;", "proved"),
        ("static int k = 3;", "proved"),
        ("static int k = 3; void set(int n) { k = n; }", "different"),
        ("static int k = 3; void load(int *); void g(void) { load(&k); }", "different"),
        ("int k = 3;", "proved"),
        ("extern const int k;", "different"),
        ("int k;", "different"),
    ],
)
def test_a_global_is_an_input_if_it_can_change(declared, expected):
    value = 0 if declared == "int k;" else 3
    p = c(f"{declared} int f(int x) {{ return x ^ k; }}", function="f")
    assert kind(p, c(f"int f(int x) {{ return x ^ {value}; }}")) == expected


def test_globals_that_start_otherwise_are_not_one():
    text = "static unsigned seed = %d; unsigned f(void) { return seed = seed * 5 + 1; }"
    assert (kind(c(text % 1), c(text % 1)), kind(c(text % 1), c(text % 2))) == (
        "proved",
        "different",
    )


@pytest.mark.parametrize("storage", ["", "static"])
def test_a_store_that_a_macro_leaves_out_is_not_one_that_was_optimised_away(storage):
    text = f"{storage} int total;\nvoid f(int x) {{\n#ifndef FAST\ntotal = x;\n#endif\n}}"
    assert kind(c(text), c(text, "-O2 -DFAST")) == "different"

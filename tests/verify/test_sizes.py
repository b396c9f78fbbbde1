"""Sizes that are swept, preconditions, and buffers that are as large as p needs."""

import pytest

import vectutor as vt
from tests.verify.pasting import c, headline, kind
from vectutor import vector
from vectutor.verify import budget

SCALAR = "void f(unsigned *y, int n) { for (int i = 0; i < n; i++) y[i] += 5; }"
VECTOR = """void f(unsigned *y, int n) {
  int i = 0;
  for (; %s; i += 16)
    _mm512_storeu_si512(y + i, _mm512_add_epi32(_mm512_loadu_si512(y + i), _mm512_set1_epi32(5)));
  for (%s; i < n; i++) y[i] += 5;
}"""
RIGHT = VECTOR % ("i + 16 <= n", "")


def test_a_size_is_swept_past_two_trips_of_the_widest_loop():
    assert headline(vt.compare(c(SCALAR), c(RIGHT))) == "proved for n = 0 to 33"
    assert headline(vt.compare(c(RIGHT), c(SCALAR))) == "proved for n = 0 to 33"


@pytest.mark.parametrize(
    ("loops", "size"),
    [
        (("i + 16 < n", "i = n & ~15"), 16),
        (("i < n", ""), 1),
        (("i + 16 <= n", "i = n < 16 ? 0 : 16"), 32),
    ],
)
def test_a_failure_names_the_smallest_size(loops, size):
    verdict = vt.compare(c(SCALAR), c(VECTOR % loops))
    assert headline(verdict) == f"different for n = {size}" and f"n = {size}" in verdict.summary
    assert int(verdict.counterexample.inputs["n"]) == size


def test_a_range_states_a_sweep_and_a_number_one_size():
    p, q = c(SCALAR), c(VECTOR % ("i < n", ""))
    assert headline(vt.compare(p, q, n=range(0, 80, 16))) == "proved for n = 0 to 64 in steps of 16"
    assert headline(vt.compare(p, q, n=range(16, 20))) == "different for n = 17"
    assert headline(vt.compare(c(SCALAR, n=48), q)) == "proved for n = 48"
    assert headline(vt.compare(p, q, where=lambda n: n % 16 == 0)) == "proved for n = 0, 16 and 32"
    with pytest.raises(vt.VectutorError, match="range for n is empty"):
        vt.compare(p, q, n=range(0))
    with pytest.raises(vt.VectutorError, match="limit"):
        vt.compare(p, q, n=range(10**30))


def test_two_sizes_are_swept_together():
    text = """void f(unsigned *a, int w, int h) {
      for (int y = 0; y < h; y++) for (int x = 0; x < w; x++) a[%s] ^= 1;
    }"""
    p = c(text % "y * w + x")
    assert headline(vt.compare(p, c(text % "x * h + y"))) == "proved for w = 0 to 3, h = 0 to 3"
    assert headline(vt.compare(p, c(text % "y * h + x"))) == "different for w = 1, h = 2"


def test_a_kernel_that_insists_on_a_round_size():
    p = c(SCALAR.replace("{ for", "{ assert(n % 16 == 0); for"))
    assert headline(vt.compare(p, c(VECTOR % ("i < n", "")))) == "proved for n = 0, 16 and 32"


@pytest.mark.parametrize(
    "loop", ["while (x) { c += x & 1; x >>= 1; }", "for (; x; x &= x - 1) c++;"]
)
def test_data_is_never_held_as_a_size(loop):
    text = "int f(unsigned %s x) { int c = 0; %s return c; }"
    low = "c = __builtin_popcount(x & 0xfff);"
    assert headline(vt.compare(c(text % ("int", loop)), c(text % ("int", low)))) == "different"
    assert headline(vt.compare(c(text % ("char", loop)), c(text % ("char", low)))) == "proved"


def test_the_open_sizes_of_memrefs_are_swept():
    def doubled(end):
        return vt.read_mlir(f"""func.func @f(%a: memref<?xi32>) {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %c6 = arith.constant 6 : index
          %n = memref.dim %a, %c0 : memref<?xi32>
          %few = arith.minsi %n, %c6 : index
          scf.for %i = %c0 to {end} step %c1 {{
            %x = memref.load %a[%i] : memref<?xi32>
            %y = arith.addi %x, %x : i32
            memref.store %y, %a[%i] : memref<?xi32>
          }}
          return
        }}""")

    p = doubled("%n")
    assert headline(vt.compare(p, doubled("%n"))) == "proved for dim(%a, 0) = 0 to 9"
    assert headline(vt.compare(p, doubled("%few"))) == "different for dim(%a, 0) = 7"


@pytest.mark.parametrize(
    ("index", "length"),
    [
        ("k & 3", 4),
        ("(unsigned char)k", 256),
        ("(signed char)k", 256),
        ("k < 0 || k > 9 ? 0 : k", 10),
    ],
)
def test_a_table_is_just_as_large_as_p_can_reach(index, length):
    p = c(f"int f(const int *t, int k) {{ return t[{index}]; }}")
    assert f"t holds {length} × i32" in vt.compare(p, p).assumptions


def test_q_may_not_go_before_or_past_what_p_needs():
    text = "int f(const int *a) { int s = 0; %s return s; }"
    p = c(text % "s = a[-1] ^ a[1];")
    assert kind(p, c(text % "s = a[1] ^ a[-1] ^ a[0] ^ a[0];")) == "proved"
    for outside in (-2, 2):
        assert kind(p, c(text % f"volatile int x = a[{outside}]; s = a[-1] ^ a[1];")) == "different"


def test_a_loop_with_an_early_exit_is_followed_to_its_count():
    text = "int f(const int *a) { for (int i = 0; i < 70; i++) if (a[i]) return i; return %d; }"
    assert kind(c(text % 0), c(text % -1)) == "different"


def test_a_buffer_that_p_could_run_past_is_in_the_headline():
    p = c("int f(const char *s) { int n = 0; while (s[n]) n++; return n; }")
    assert headline(vt.compare(p, p)) == "proved for s of 64 × i8"


def test_a_long_sum_is_never_different_for_want_of_work():
    text = (
        "float f(float *a, int n) { float s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }"
    )
    p, q = c(text), c(text, "-O2 -ffast-math")
    assert (kind(p, q, n=100), kind(p, q, n=100, seconds=0)) == ("reordered", "tested")


A, B = vt.vec([1, 2], "u8"), vt.vec([3, 4], "u8")
SMALLER, FIRST = (vt.program(each, A, B) for each in (vector.minimum, lambda a, b: a))


def test_a_precondition():
    assert kind(SMALLER, FIRST) == "different"
    verdict = vt.compare(SMALLER, FIRST, where=lambda b, a: a < b)
    assert verdict.kind == "proved" and "meets the precondition" in verdict.summary
    found = vt.compare(SMALLER, FIRST, where=lambda a, b: (a[0] < b[0], a[1] == 201)).counterexample
    assert found.wrong == (1,) and int(found.inputs["a"][1]) == 201


@pytest.mark.parametrize(
    ("where", "message"),
    [
        (lambda a, b: (a < b) & (b < a), "No input meets the precondition"),
        (lambda: False, "No input meets the precondition"),
        (lambda a: a, "must give a comparison"),
        (lambda a: None, "must give a comparison"),
        (lambda aa: aa > 0, "no program|has an input aa"),
        ("a < b", "wants a function"),
    ],
)
def test_bad_preconditions(where, message):
    with pytest.raises(vt.VectutorError, match=message):
        vt.compare(SMALLER, FIRST, where=where)


ZEROS = "_mm_storeu_si128((__m128i *)(y + i), _mm_setzero_si128());"
REST = "for (; i < n; i++) y[i] += 5; }"


@pytest.mark.parametrize(
    ("start", "size"),
    [
        (f"if (n >= 40) for (; i + 4 <= n; i += 4) {ZEROS}", 40),
        ("if (n == 500) i++;", 500),
        ("i = (n >= 16) * 16;", 16),
        ("if (n / 16 >= 3) i++;", 62),
    ],
)
def test_the_sweep_goes_on_to_code_that_only_larger_sizes_run(start, size):
    q = c(f"void f(unsigned *y, int n) {{ int i = 0; {start} {REST}")
    assert headline(vt.compare(c(SCALAR), q)) == f"different for n = {size}"


def test_the_sweep_goes_on_to_where_p_is_defined():
    no_tail = c(SCALAR.replace("i < n", "i < (n & ~3)"))
    asserting = c(SCALAR.replace("{ for", "{ assert(n >= 64); for"))
    assert headline(vt.compare(asserting, no_tail)) == "different for n = 65"
    assert (
        headline(vt.compare(c(SCALAR), no_tail, where=lambda n: n > 19)) == "different for n = 21"
    )
    each_is_small = {"where": lambda y: vector.load(y, len(y)) < 100}
    assert headline(vt.compare(c(SCALAR), c(SCALAR), **each_is_small)) == "proved for n = 1 to 9"


def test_a_mask_that_stands_in_for_a_loop_sets_the_sweep():
    q = c("""void f(unsigned *y, int n) {
      __mmask16 on = (1 << n % 16) - 1;
      __m512i v = _mm512_maskz_loadu_epi32(on, y);
      _mm512_mask_storeu_epi32(y, on, _mm512_add_epi32(v, _mm512_set1_epi32(5)));
    }""")
    assert headline(vt.compare(c(SCALAR), q)) == "different for n = 16"


@pytest.mark.slow
def test_an_inner_loop_that_needs_two_sizes_to_be_large_is_reached():
    text = """void f(unsigned *a, int w, int h) {
      for (int r = 0; r + 4 <= h; r += 4) for (int x = 0; x + 4 <= w; x += 4) a[r * w + x] = %d;
    }"""
    assert headline(vt.compare(c(text % 0), c(text % 1))) == "different for w = 4, h = 4"


@pytest.mark.parametrize(
    "loop",
    [
        "while (i < 4 && x >= 100 * (i + 1)) i++;",
        "for (unsigned long p = 100; p <= x; p *= 10) i++;",
    ],
)
def test_a_number_that_a_loop_only_classifies_is_data(loop):
    p, q = (c(f"int f(unsigned x) {{ int i = 0; {each} return i; }}") for each in (loop, ""))
    assert headline(vt.compare(p, q)) == "different"


@pytest.mark.slow
def test_the_distance_to_an_end_pointer_is_a_size():
    text = "void f(int *end, int *a) { for (; a + %d < end; a++) *a = 1; }"
    assert headline(vt.compare(c(text % 0), c(text % 0))) == "proved for end - a = 0 to 9"
    assert headline(vt.compare(c(text % 0), c(text % 1))) == "different for end - a = 1"


@pytest.mark.slow
def test_either_end_may_be_the_one_that_is_read_through(monkeypatch):
    monkeypatch.setattr(vt.limits, "steps", 5000)  # the reader tries them as separate buffers
    text = "void f(int *b, int *e) { while (b < e) { %s } }"
    for body in "*--e = 1;", "int t = *b; *b++ = *--e; *e = t;":
        assert headline(vt.compare(c(text % body), c(text % "b++;"))).startswith(
            "different for e - b"
        )


def test_a_sweep_in_which_no_loop_goes_round_is_no_proof():
    p, q = (c(f"int f(int x) {{ {x} return x; }}") for x in ("while (x < 0) x += 360;", ""))
    assert kind(p, q) == "tested"


def test_memrefs_need_not_be_of_one_size():
    def copy(bound):
        return vt.read_mlir(f"""func.func @f(%a: memref<?xi8>, %b: memref<?xi8>) {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %n = memref.dim {bound}, %c0 : memref<?xi8>
          scf.for %i = %c0 to %n step %c1 {{
            %v = memref.load %a[%i] : memref<?xi8>
            memref.store %v, %b[%i] : memref<?xi8>
          }}
          return
        }}""")

    assert "it holds too" in repr(vt.compare(copy("%a"), copy("%a")))
    assert kind(copy("%a"), copy("%b")) == "different"


def test_an_index_with_no_bounds_is_tried_large_and_negative():
    text = "int f(const int *t, int k) { return t[%s]; }"
    for index in ("k & 255", "(unsigned)k"):
        assert kind(c(text % "k"), c(text % index)) == "different"


def test_a_run_that_was_cut_short_leaves_room_for_its_counts(monkeypatch):
    monkeypatch.setattr(budget, "_PER_SECOND", 300)
    verdict = vt.compare(c(SCALAR), c(SCALAR), n=100)
    assert verdict.kind == "tested" and verdict.tests

"""Pointers that overlap, are offset or may be null; and memory that is captured or returned."""

import pytest

import vectutor as vt
from tests.verify.pasting import c, headline, kind
from vectutor import vector, x86

MIRROR = "void f(short *%s d, const short *s) { for (int i = 0; i < 4; i++) d[i] = s[3 - i]; }"
AT_ONCE = """void f(short *%s d, const short *s) {
  _mm_storeu_si64(d, _mm_shufflelo_epi16(_mm_loadu_si64(s), 27));
}"""
COPY = "void f(%s *y, const float *x) { _mm_store%s_ps((float *)y, _mm_loadu_ps(x)); }"


def test_a_proof_for_separate_buffers_says_whether_it_holds_in_place():
    verdict = vt.compare(c(MIRROR % ""), c(AT_ONCE % ""))
    assert headline(verdict) == "proved for separate buffers"
    (in_place,) = verdict.in_place
    assert in_place.pointers == "d = s" and in_place.counterexample.place == "d"
    assert "In place, with d = s, it does not hold" in repr(verdict)
    assert "image/png" in verdict._repr_mimebundle_()[0]
    assert "In place, with d = s, it holds too." in repr(vt.compare(c(MIRROR % ""), c(MIRROR % "")))


def test_restrict_rules_out_working_in_place():
    assert headline(vt.compare(c(MIRROR % "restrict"), c(AT_ONCE % ""))) == "proved"
    assert "rules that out" in repr(vt.compare(c(MIRROR % ""), c(MIRROR % "restrict")))


@pytest.mark.parametrize(
    ("offset", "expected"), [(0, "different"), (2, "different"), (4, "proved")]
)
def test_the_overlap_that_the_user_gave_is_kept(offset, expected):
    memory = vt.buffer(range(8), "i16")
    given = {"d": memory + offset, "s": memory}
    assert kind(c(MIRROR % "", **given), c(AT_ONCE % "")) == expected
    assert kind(c(MIRROR % ""), c(AT_ONCE % "", **given)) == expected
    assert kind(c(MIRROR % ""), c(AT_ONCE % ""), **given) == expected


def test_a_pointer_is_aligned_as_it_was_given_or_as_its_type_or_p_says():
    row = vt.buffer(range(8), "f32")
    anywhere, aligned = c(COPY % ("float", "u")), c(COPY % ("float", ""))
    assert kind(anywhere, aligned) == kind(anywhere, aligned, y=row + 1) == "different"
    assert kind(anywhere, aligned, y=row + 4) == "proved"
    assert kind(c(COPY % ("__m128", "u")), aligned) == "proved"
    assert (
        "y is aligned to 16 bytes, as the first needs" in vt.compare(aligned, aligned).assumptions
    )


def test_a_program_that_looks_at_an_address_is_only_tested_and_at_two_alignments():
    text = "int f(const int *a) { return (uintptr_t)a %% 32 ? a[0] : a[0] %s; }"
    plain = c("int f(const int *a) { return a[0]; }")
    assert "reads an address" in vt.compare(plain, c(text % "")).summary
    assert headline(vt.compare(plain, c(text % "| 1"))) == "different for a aligned to 64 bytes"


def test_an_address_is_no_counterexample():
    p = c("uintptr_t f(const int *a) { return (uintptr_t)a; }")
    assert kind(p, p) == "tested"


def test_a_pointer_that_is_tested_may_be_null():
    careful, careless = (c(f"void f(int *out) {{ {x} *out = 1; }}") for x in ("if (out)", ""))
    assert headline(vt.compare(careful, careless)) == "different for out = null"
    assert kind(careless, careful) == "proved"


def test_a_store_to_a_captured_buffer_counts_whichever_program_makes_it():
    v, out = vt.vec([1, 2, 3, 4]), vt.buffer([0] * 4)
    stores, idle = vt.program(lambda v: vector.store(v, out), v), vt.program(lambda v: None, v)
    assert kind(stores, idle) == kind(idle, stores) == "different"


def test_a_buffer_that_a_function_makes_is_its_own():
    def through_memory(v):
        scratch = vt.buffer([0] * 4, "f32")
        x86._mm_store_ps(scratch, v)
        return vector.load(scratch, 4)

    v = vt.vec([1, 2, 3, 4], "f32")
    assert kind(vt.program(lambda v: v, v), vt.program(through_memory, v)) == "proved"


def test_a_captured_buffer_may_be_an_argument_too():
    memory = vt.buffer([1, 2])

    def store_then(load):
        return vt.program(lambda x: (x.__setitem__(0, 7), load(x))[1], memory)

    assert kind(store_then(lambda x: x[0]), store_then(lambda x: memory[0])) == "proved"


def returning(name, stored, length=2):
    type = f"memref<{length}xi8>"
    return vt.read_mlir(f"""func.func @f(%x: i8) -> memref<?xi8> {{
      {name} = memref.alloc() : {type}
      %c = arith.constant 0 : index
      %twice = arith.addi %x, %x : i8
      %two = arith.constant 2 : i8
      %product = arith.muli %x, %two : i8
      memref.store {stored}, {name}[%c] : {type}
      %any = memref.cast {name} : {type} to memref<?xi8>
      return %any : memref<?xi8>
    }}""")


def test_memory_that_is_returned_has_contents_and_a_size_and_no_name():
    p = returning("%m", "%twice")
    assert kind(p, returning("%other", "%product")) == "proved"
    assert "memory at result 0" in vt.compare(p, returning("%m", "%x")).summary
    assert kind(p, returning("%m", "%twice", 3)) == "different"


@pytest.mark.parametrize(
    ("careful", "careless", "scope"),
    [
        ("return on > 0 ? a[0] : 0;", "float x = a[0]; return on > 0 ? x : 0;", "a of 0 × f32"),
        ("return (on ? _mm_load_ps(a) : _mm_loadu_ps(a))[0];", "return _mm_load_ps(a)[0];",
         "a aligned to 8 bytes"),
    ],
)  # fmt: skip
def test_what_an_argument_lets_p_skip_is_not_promised(careful, careless, scope):
    p, q = (c(f"float f(const float *a, int on) {{ {each} }}") for each in (careful, careless))
    assert headline(vt.compare(p, q)) == f"different for {scope}"


def test_other_memory_that_a_pointer_may_share_is_in_the_headline():
    text = "int g; void f(int *p) { %s }"
    verdict = vt.compare(c(text % "*p = 1; g = 2;"), c(text % "g = 2; *p = 1;"))
    assert headline(verdict) == "proved for separate buffers"
    text = "int f(const int *a, const int *b) { return %s a[0] ^ b[0]; }"
    assert "does not hold" in repr(vt.compare(c(text % ""), c(text % "a == b ? 1 :")))
    apart = "void f(long *a, long long *b) { *a = 1; *b = 2; *a += 1; }"
    assert "their types" in repr(vt.compare(c(apart), c(apart, "-O2")))


def test_a_mask_or_a_shortcut_leaves_the_whole_buffer_promised():
    text = "void f(int *y, const int *a, int m) { for (int i = 0; i < 4; i++) { %s } }"
    bodies = "y[i] = m >> i & 1 ? a[i] : 0;", "int x = a[i]; y[i] = m >> i & 1 ? x : 0;"
    assert kind(*(c(text % body) for body in bodies)) == "proved"
    text = "void f(int *d, const int *s, int n) { %s for (int i = 0; i < n; i++) d[i] = s[i]; }"
    assert "it holds too" in repr(vt.compare(c(text % "if (d != s)"), c(text % "")))

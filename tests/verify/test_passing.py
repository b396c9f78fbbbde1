"""A C function against a program whose values its parameters and its result hold."""

import pytest

import vectutor as vt
from vectutor import vector, x86

TYPES = """
typedef unsigned u32x4 __attribute__((vector_size(16)));
typedef unsigned char u8x4 __attribute__((vector_size(4)));
"""
ONE, THREE, FOUR = (vt.vec(lanes, "u32", name="v") for lanes in (1, [1, 2, 3], [1, 2, 3, 4]))


def verdicts(program, text, **options):
    c = vt.read_c(TYPES + text)
    return vt.compare(program, c, **options), vt.compare(c, program, **options)


def kinds(program, text):
    return [verdict.kind for verdict in verdicts(program, text)]


def test_the_padding_of_an_argument_may_hold_anything():
    total = vt.program(lambda v: vector.reduction("add", v), THREE)
    text = "unsigned f(u32x4 v) { return v[0] + v[1] + v[2]; }"
    assert kinds(total, text) == ["proved"] * 2
    assert kinds(total, text.replace("v[2]", "v[2] + v[3]")) == ["different"] * 2


def test_three_lanes_do_not_stand_in_for_four():
    forwards, backwards = verdicts(
        vt.program(lambda v: v[:3], FOUR), "u32x4 f(u32x4 v) {return v;}"
    )
    assert (forwards.kind, backwards.kind) == ("proved", "different")
    assert any("padding" in each for each in forwards.assumptions)


def test_every_bit_of_a_masks_bytes_counts():
    mask = vt.program(lambda v: v > 2, FOUR)
    text = "u8x4 f(u32x4 v) { return __builtin_convertvector(v > 2, u8x4) & 1; }"
    assert kinds(mask, text) == ["proved"] * 2
    assert kinds(mask, text.replace("& 1", "& 3")) == ["different"] * 2


def test_the_verdict_says_that_c_gets_a_mask_as_zeros_and_ones():
    program = vt.program(lambda m: vector.convert(m, "u8"), FOUR > 2)
    for verdict in verdicts(program, "u8x4 f(u8x4 m) { return m & 1; }"):
        assert "C gets each i1 of m zero-extended to u8" in verdict.assumptions


@pytest.mark.parametrize(
    "record", ["struct { unsigned a : 4, b : 28; }", "union { unsigned a; float b; }"]
)
def test_members_that_share_bytes_are_not_two_results(record):
    text = f"typedef {record} both; both f(unsigned v) {{ return *(both *)&v; }}"
    with pytest.raises(vt.VectutorError, match="results do not match"):
        verdicts(vt.program(lambda v: (v, v), ONE), text)


def test_a_copy_has_only_the_alignment_of_its_type():
    text = """#include <immintrin.h>
        typedef struct { float a[8]; } rows;
        __m128 f(rows m) { return _mm_load_ps(m.a); }"""
    first = vt.program(lambda m: m[0], vt.vec([[1] * 4] * 2, "f32"))
    assert vt.compare(first, vt.read_c(text)).kind == "different"
    assert vt.compare(first, vt.read_c(text.replace("load", "loadu"))).kind == "proved"


def test_a_sweep_finds_its_input_past_the_pointer_to_the_result():
    text = """typedef struct { u32x4 row[2]; } rows;
        rows f(rows m, unsigned n) { return (rows){{m.row[0] + n % 3, m.row[1] + n}}; }"""
    program = vt.program(lambda m, n: m + n, vt.vec([[1] * 4] * 2, "u32"), ONE)
    assert [each.kind for each in verdicts(program, text, n=range(3))] == ["proved"] * 2
    assert [each.kind for each in verdicts(program, text, n=range(4))] == ["different"] * 2


def test_in_python_a_mask_is_not_a_number():
    bytes = vt.vec(range(16), "i8")
    packed = vt.program(lambda v: vector.convert(x86._mm_movemask_epi8(v), "u16"), bytes)
    with pytest.raises(vt.VectutorError, match="results do not match"):
        vt.compare(packed, vt.program(lambda v: v < 0, bytes))

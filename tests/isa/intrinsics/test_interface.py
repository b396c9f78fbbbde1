"""How the intrinsics look from Python: names, help, lane types, and the generated files."""

import inspect
import subprocess
import sys

import numpy as np
import pytest

import vectutor as vt
from tools import intrinsics as generated
from vectutor import neon, x86
from vectutor.isa.catalogue import INTRINSICS
from vectutor.isa.x86.features import needs_avx512


def test_importing_builds_no_intrinsic():
    script = """
import sys
import vectutor.neon
from vectutor.x86 import _mm_add_ps
from vectutor.isa.catalogue import INTRINSICS
print([name for name, each in INTRINSICS.items() if "instruction" in vars(each)])
print([name for name in ("matplotlib", "ml_dtypes", "z3") if name in sys.modules])
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert printed.stdout.splitlines() == ["['_mm_add_ps']", "[]"], printed.stderr


def test_every_name_completes_and_has_help():
    listed = {*dir(neon), *dir(x86)}
    for name, each in INTRINSICS.items():
        function = getattr(getattr(vt, each.isa.name), name)
        assert name in listed and function.__name__ == name
        assert [*inspect.signature(function).parameters] == [
            n for _, n in each.prototype.parameters
        ]
        assert each.meaning.endswith(".") and each.formula and each.machine, name
        for part in (each.meaning, each.formula.splitlines()[0], each.machine, f"{name}("):
            assert part in function.__doc__, name


def test_no_avx512_name_is_given_an_sse_instruction():
    machines = {each.machine for name, each in INTRINSICS.items() if needs_avx512(name)}
    assert {each for each in machines if not each.startswith(("v", "several"))} == {"none"}


@pytest.mark.parametrize(
    ("name", "emitted"),
    [
        ("_mm_abs_epi32", "pabsd"),
        ("_mm_abs_epi64", "vpabsq"),
        ("_mm_srli_epi64", "psrlq"),
        ("_mm_srai_epi64", "vpsraq"),
        ("_mm_cvtpd_epi32", "cvtpd2dq"),
        ("_mm_cvtpd_epu32", "vcvtpd2udq"),
        ("_mm_cmp_ss", "vcmpss"),
        ("vaddlv_s32", "saddlp"),
    ],
)
def test_the_machine_instruction_is_the_one_that_gcc_emits(name, emitted):
    assert emitted in INTRINSICS[name].machine.split()


def test_the_formula_of_a_conversion_has_the_lanes_that_it_zeroes():
    assert INTRINSICS["_mm_cvtpd_epi32"].formula.endswith("if i < 2 else 0")


def test_a_star_import_brings_the_names_with_underscores():
    names = {}
    exec("from vectutor.x86 import *", names)
    assert {"_mm_add_ps", "_MM_SHUFFLE", "_MM_TRANSPOSE4_PS", "_CMP_LT_OQ"} <= set(names)


@pytest.mark.parametrize("path", generated.FILES, ids=lambda path: path.name)
def test_the_generated_files_are_fresh(path):
    fresh = path.read_text(encoding="utf-8") == generated.FILES[path]()
    assert fresh, "run `python -m tools.intrinsics`"


def test_the_sentence_of_a_step_decodes_its_immediate():
    a = vt.vec(range(8), "f32")
    assert "selectors are 2, 3, 0, 1." in x86._mm256_shuffle_ps(a, a, 0x4E).step.meaning
    assert "zeros, then the second's high" in x86._mm256_permute2f128_ps(a, a, 0x38).step.meaning
    assert "_CMP_GE_OQ means equal or greater." in x86._mm256_cmp_ps(a, a, 29).step.meaning


px, words = vt.vec(range(16), "u8"), vt.vec(range(8), "u16")
LANE_TYPES = [
    ("16 × u8", lambda: x86._mm_loadu_si128(vt.buffer(range(16), "u8"))),
    ("4 × i32", lambda: x86._mm_loadu_si128(vt.buffer(range(4), "f32"))),
    ("16 × u8", lambda: x86._mm_add_epi8(x86._mm_set1_epi8(10), px)),
    ("16 × u8", lambda: x86._mm_unpacklo_epi8(x86._mm_setzero_si128(), px)),
    ("16 × u8", lambda: x86._mm_shuffle_epi32(px, 27)),
    ("16 × u8", lambda: x86._mm_and_si128(x86._mm_cmpgt_epi8(px, px), px)),
    ("8 × u16", lambda: x86._mm_shuffle_epi8(words, px)),
    ("8 × u16", lambda: x86._mm_slli_si128(words, 2)),
    ("8 × i16", lambda: x86._mm_add_epi16(px, px)),
    ("8 × i16", lambda: x86._mm_srai_epi16(words, 1)),
    ("16 × i8", lambda: x86._mm_adds_epi8(px, px)),
    ("16 × u8", lambda: x86._mm_packus_epi16(words, words)),
    ("16 × i8", lambda: x86._mm_set1_epi8(-56)),
    ("16 × u8", lambda: x86._mm_set1_epi8(200)),
    ("16 × i1", lambda: x86._mm512_cmpeq_epi32_mask(*[x86._mm512_setzero_si512()] * 2)),
    ("i32", lambda: x86._mm_movemask_epi8(px)),
    ("u16", lambda: neon.vaddlvq_u8(px)),
    ("16 × u8", lambda: neon.vceqq_s8(px.view("i8"), px.view("i8"))),
]


@pytest.mark.parametrize(("wanted", "call"), LANE_TYPES)
def test_the_lane_type_of_a_result(wanted, call):
    assert str(call().type) == wanted


def test_a_mask_is_lanes_or_a_number():
    a = vt.vec(range(1, 17), "i32")
    for mask in (
        0b101,
        ~0xFFFA,
        np.uint16(5),
        vt.vec(5, "u16"),
        vt.vec([1, 0, 1] + [0] * 13, "i1"),
    ):
        assert x86._mm512_maskz_mov_epi32(mask, a).numpy().tolist() == [1, 0, 3] + [0] * 13


def test_a_mask_for_fewer_than_eight_lanes_may_have_just_those():
    a = vt.vec([1, 2, 3, 4], "i32")
    assert x86._mm_maskz_mov_epi32(a > 2, a).numpy().tolist() == [0, 0, 3, 4]
    with pytest.raises(vt.VectutorError, match="wants 8 × i1"):
        x86._mm256_maskz_mov_epi32(a > 2, vt.vec(range(8), "i32"))


def test_a_shift_count_may_be_an_input_of_a_program():
    shift = vt.program(lambda a, n: x86._mm_srli_epi16(a, n), words, vt.vec(0, "i32"))
    for count, wanted in [(1, [0, 0, 1, 1, 2, 2, 3, 3]), (256, [0] * 8), (-1, [0] * 8)]:
        assert shift.run(words, vt.vec(count, "i32")).results[0].numpy().tolist() == wanted


def test_integer_scalars_convert_as_in_c():
    extracted = x86._mm_extract_epi16(vt.vec([0x1234] * 8, "u16"), 0)
    assert x86._mm_set1_epi8(extracted).numpy().tolist() == [0x34] * 16
    assert neon.vdup_n_s32(vt.vec(-3, "i8")).numpy().tolist() == [-3, -3]

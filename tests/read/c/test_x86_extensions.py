"""Pasted C that uses what came after AVX2, or beside it."""

import subprocess

import pytest

import vectutor as vt

SCANNER = r"""
#include <immintrin.h>
#include <stdio.h>

char text[17] = "say \"a, b\", then";

int main(void) {
  __m128i v = _mm_loadu_si128((__m128i *)text);
  unsigned quotes = _mm_movemask_epi8(_mm_cmpeq_epi8(v, _mm_set1_epi8('"')));
  __m128i inside = _mm_clmulepi64_si128(_mm_cvtsi32_si128(quotes), _mm_set1_epi8(-1), 0);
  __m128i marks = _mm_setr_epi8(',', ';', 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  unsigned crc = ~0u;
  for (int i = 0; i < 16; i++) crc = _mm_crc32_u8(crc, text[i]);
  printf("%x %x %x ", _mm_cvtsi128_si32(inside), _pext_u32(crc, 0xFF0), _bextr_u32(crc, 4, 12));
  printf("%d ", _mm_cmpistri(marks, v, _SIDD_CMP_EQUAL_ANY | _SIDD_MOST_SIGNIFICANT));
  printf("%x\n", _mm_cvtsi128_si32(_mm_minpos_epu16(v)));
}
"""
PRINTED = "1f0 81 b81 10 3202c\n"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_scanner_prints_what_it_does_on_a_cpu(level):
    assert vt.read_c(SCANNER, options=level).run().output == PRINTED


@pytest.mark.differential
def test_gcc_prints_that_text(tmp_path):
    command = ["gcc", "-march=haswell", "-xc", "-", "-o", tmp_path / "scanner"]
    subprocess.run(command, input=SCANNER, text=True, check=True)
    assert subprocess.check_output([tmp_path / "scanner"], text=True) == PRINTED


@pytest.mark.parametrize(
    "call",
    ["_mm256_dpbusd_epi32(a, a, a)", "_mm256_maskz_add_epi32(5, a, a)", "_mm256_abs_epi64(a)"],
)
def test_a_narrow_name_of_avx512_chooses_that_target(call):
    source = f"__m256i f(__m256i a) {{ return {call}; }}"
    assert vt.read_c(source).options.target == "avx512"
    with pytest.raises(vt.VectutorError, match="--target=avx512"):
        vt.read_c(source, options="--target=avx2")

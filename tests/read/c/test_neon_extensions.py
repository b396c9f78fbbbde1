"""NEON's later extensions in a whole program, with the C types that they bring."""

import pytest

import vectutor as vt
from tests.differential.compilers import GCC, run

PROGRAM = r"""
#include <arm_neon.h>
#include <stdio.h>
int main(void) {
  volatile float seed = 1;
  float cells[8];
  for (int i = 0; i < 8; i++) cells[i] = seed + i;
  bfloat16x8_t m = vcvtq_high_bf16_f32(vcvtq_low_bf16_f32(vld1q_f32(cells)), vld1q_f32(cells + 4));
  float32x4_t gram = vbfmmlaq_f32(vdupq_n_f32(0), m, m);
  printf("%g %g %g %g\n", gram[0], gram[1], gram[2], gram[3]);

  float32x4_t z = vld1q_f32(cells), w = vld1q_f32(cells + 4);
  float32x4_t product = vcmlaq_rot90_f32(vcmlaq_f32(vdupq_n_f32(0), z, w), z, w);
  printf("%g %g %g %g\n", product[0], product[1], product[2], product[3]);

  volatile uint64_t bits = 0x8000000000000005;
  poly128_t wide = vmull_p64(bits, 7);
  printf("%x %llx\n", (unsigned)(wide >> 64), (unsigned long long)wide);
  printf("%d %g\n", vqaddb_s8(100 * seed, 100), (double)vsqrth_f16(9 * seed));
  return 0;
}
"""
PRINTED = "30 70 70 174\n-7 16 -11 52\n3 800000000000001b\n127 3\n"


@pytest.mark.parametrize(("language", "level"), [("c", "-O0"), ("c", "-O2"), ("c++", "-O0")])
def test_it_prints_what_gcc_does(language, level):
    pytest.importorskip("ziglang")
    assert vt.read_c(PROGRAM, options=[level, f"-x{language}"]).run().output == PRINTED


@pytest.mark.differential
def test_that_is_what_gcc_prints(tmp_path):
    run([*GCC["neon"], "-static", "-xc", "-o", tmp_path / "a", "-"], input=PROGRAM.encode())
    assert run(["qemu-aarch64", "-cpu", "max", tmp_path / "a"]).decode() == PRINTED

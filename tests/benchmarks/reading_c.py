"""From pasted C to the first picture, beside clang's own time on the same source."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import ziglang

import vectutor as vt
from vectutor.read.c.options import TARGETS

SOURCES = {
    ("neon", "-O0"): """#include <arm_neon.h>
void swap(uint8_t *to, const uint8_t *from, int n) {
  for (int i = 0; i + 48 <= n; i += 48) {
    uint8x16x3_t px = vld3q_u8(from + i), out = {{px.val[2], px.val[1], px.val[0]}};
    vst3q_u8(to + i, out);
  }
}""",
    ("avx2", "-O0"): """#include <immintrin.h>
float dot(const float *a, const float *b, int n) {
  __m256 sum = _mm256_setzero_ps();
  for (int i = 0; i + 8 <= n; i += 8)
    sum = _mm256_fmadd_ps(_mm256_loadu_ps(a + i), _mm256_loadu_ps(b + i), sum);
  __m128 half = _mm_add_ps(_mm256_castps256_ps128(sum), _mm256_extractf128_ps(sum, 1));
  half = _mm_hadd_ps(half, half);
  return _mm_cvtss_f32(_mm_hadd_ps(half, half));
}""",
    ("avx2", "-O2"): """
void saxpy(float *y, const float *x, float a, int n) {
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}""",
}


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def clang(source, target, level):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.c").write_text(source)
        zig = Path(ziglang.__file__).with_name("zig")
        command = [zig, "cc", *TARGETS[target], level, "-g", "-S", "-emit-llvm", "k.c"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)


def first_picture(source, target, level):
    return vt.steps(vt.read_c(source, options=[level, f"--target={target}"])).frame


if __name__ == "__main__":
    for (target, level), source in SOURCES.items():
        edits = [f"{source} // {time.time()} {i}" for i in range(8)]  # which no cache has seen
        pairs = [[timed(way, e, target, level) for way in (clang, first_picture)] for e in edits]
        own, whole = map(statistics.median, zip(*pairs[1:], strict=True))
        again = timed(first_picture, edits[-1], target, level)
        print(
            f"{target} {level}: clang {own:.2f} s, first picture {whole:.2f} s "
            f"({whole / own:.1f}×); first paste {pairs[0][1]:.2f} s; unchanged {again:.2f} s"
        )

"""With -ffp-contract=fast, a run fuses what the assembly beside it fuses."""

from fractions import Fraction

import numpy as np
import pytest

import vectutor as vt
from tests.differential.compilers import ZIG, run
from vectutor.read.c.options import TARGETS

OPTIONS = "-O2 -ffp-contract=fast"
EXPRESSIONS = [
    "a * b + c",
    "c + a * b",
    "a * b - c",
    "c - a * b",
    "-(a * b) - c",
    "a * b + c * d",
    "a * b - c * d",
    "a * b + c * d + a * d",
    "(a * b + c) * d + a",
    "(a * b + c) / (a * b + d)",
    "(a * b + c) / (a * b)",
    "({ Four x = {a, b, c, d}, y = x * x.wzyx, z = {d, a, a, b};"
    " Four r = __builtin_shufflevector(y - z, y + z, 0, 5, 2, 7); keep = r; r.x - r.y; })",
    "d > 1.5f ? a * b + c : a * b - d",
]


def test_a_product_is_not_rounded_before_the_sum():
    text = "float32x4_t f(float32x4_t a, float32x4_t c) { return vaddq_f32(vmulq_f32(a, a), c); }"
    a, c = 1 + Fraction(1, 2**12), -1 - Fraction(1, 2**11)
    program = vt.read_c(text, options=OPTIONS, a=float(a), c=float(c))
    assert any("fmla" in line.text for line in program.assembly)
    assert program.run().results[0].numpy().tolist() == [a * a + c] * 4
    assert vt.read_c(text, a=float(a), c=float(c)).run().results[0].numpy().tolist() == [0] * 4


@pytest.mark.differential
@pytest.mark.parametrize("level", ["-O2", "-O3"])
@pytest.mark.parametrize(
    ("target", "gcc", "runner"),
    [("avx2", "gcc", []), ("neon", "aarch64-linux-gnu-gcc", ["qemu-aarch64"])],
)
def test_against_clang_s_own_build(target, gcc, runner, level, tmp_path):
    rows = np.random.default_rng(0).uniform(1, 2, (40, 4)).astype(np.float32).tolist()
    table = str(rows).translate(str.maketrans("[]", "{}"))
    lines = ["int printf(const char *, ...);", f"volatile float x[][4] = {table};"]
    lines.append("typedef float Four __attribute__((ext_vector_type(4))); volatile Four keep;")
    for i, expression in enumerate(EXPRESSIONS):
        heading = f"__attribute__((noinline)) float f{i}(float a, float b, float c, float d)"
        lines.append(f"{heading} {{ return {expression}; }}")
    calls = (
        f'printf("{i} %.9g\\n", f{i}(x[i][0], x[i][1], x[i][2], x[i][3]));'
        for i in range(len(EXPRESSIONS))
    )
    lines.append(f"int main(void) {{ for (int i = 0; i < 40; i++) {{ {' '.join(calls)} }} }}")
    source, flags = tmp_path / "a.c", [level, "-ffp-contract=fast"]
    source.write_text("\n".join(lines))
    run([*ZIG, *TARGETS[target], *flags, "-Xclang", level, "-c", source, "-o", tmp_path / "a.o"])
    run([gcc, "-static", tmp_path / "a.o", "-o", tmp_path / "a"])
    printed = vt.read_c(source, options=[*flags, f"--target={target}"]).run().output
    assert printed.splitlines() == run([*runner, tmp_path / "a"]).decode().splitlines()

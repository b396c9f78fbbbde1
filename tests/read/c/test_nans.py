"""The sign of a NaN that C makes at run time is the target's."""

import subprocess

import pytest

import vectutor as vt

SOURCE = r"""#include <math.h>
#include <stdio.h>
volatile double zero = 0, low = -2;
int main(void) {
  double z = zero, m = low;
  for (int i = 0; i < 3000; i++) zero = i < 2999 ? z : z / z;
  printf("%g %g %g %g %g ", zero, sqrt(m), sqrtf(m), log(m), pow(m, 0.25));
  printf("%g %g %g %g %g", asin(m), acosf(m), log10(m), tgamma(m), NAN + z);
}"""
ON_X86 = "-nan " * 5 + "nan nan nan nan nan"


@pytest.mark.parametrize("options", ["", "-O2"])
def test_x86_makes_negative_nans(options):
    assert vt.read_c(SOURCE, options=options).run().output == ON_X86


def test_arm_makes_positive_nans():
    assert vt.read_c(SOURCE, options="--target=neon").run().output.split() == ["nan"] * 10


@pytest.mark.differential
def test_gcc_agrees(tmp_path):
    build = ["gcc", "-x", "c", "-", "-lm", "-o", tmp_path / "out"]
    subprocess.run(build, input=SOURCE, text=True, check=True)
    assert subprocess.check_output([tmp_path / "out"], text=True) == ON_X86


def test_sums_that_are_proved_the_same_give_the_same_nan():
    add = vt.read_c("int f(float a, float b) { return __builtin_signbit(a + b); }")
    nan = float("nan")
    assert int(add.run(nan, -nan).results[0]) == int(add.run(-nan, nan).results[0])

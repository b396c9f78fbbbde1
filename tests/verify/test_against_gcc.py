"""No C kernel differs from its -O2 build, and no mutant that gcc tells apart is proved."""

from collections import Counter
from types import SimpleNamespace

import pytest

from tests.marks import slow_except
from tests.verify.c_kernels import Kernel
from tests.verify.gcc_judge import SIZES, can_judge, checks, told_apart

pytestmark = pytest.mark.skipif(not can_judge(), reason="needs gcc and AVX2")
SAMPLES = {"few": range(3), "stated": range(3, 15), "swept": range(30, 36)}


@pytest.mark.parametrize("sample", slow_except(["few"], SAMPLES))
def test_kernels_and_their_mutants(sample):
    seeds = SAMPLES[sample]
    done = [check for seed in seeds for check in checks(Kernel(seed), sample == "swept")]
    wrong = [check.report for check in done if check.is_wrong or check.kind == "refused"]
    assert not wrong, "\n\n".join(wrong)
    kinds = Counter((check.subject, check.kind) for check in done)
    assert kinds["-O2", "proved"] >= len(seeds) / 3
    assert kinds["told apart", "different"] >= 1.5 * len(seeds)


def test_the_judge_tells_rounding_from_other_differences():
    source = """float kernel(const float *a, int32_t k, int n) {
      float acc = k / 2;
      for (int i = 0; i < n; i++) acc += a[i];
      return acc;
    }"""
    types = {"a": "float", "k": "int32_t", "m": "int32_t", "n": "int"}
    kernel = SimpleNamespace(seed=0, source=source, types=types, result="float", has_total=False)
    kernel.parameters, kernel.lengths, kernel.total_start = ["a", "k", "n"], {"a": "n"}, None
    changes = [
        ("i < n", "i != n"),
        ("a[i]", "a[n - 1 - i]"),
        ("k / 2", "k >> 1"),
        ("k / 2", "k / 2; k++"),  # which overflows
        ("return", "k = a[0] > 0; return"),  # out of bounds only if n is 0
    ]
    same, *found = told_apart(kernel, [source.replace(*each) for each in changes], SIZES)
    assert same is None
    assert [each.is_rounding for each in found] == [True, False, False, False]

"""Whole programs on formulas, against the interpreter."""

import itertools

import pytest

from tests.marks import slow_except
from tests.verify.random_programs import Maker
from tests.verify.symbolic.formulas import check_formulas
from vectutor.verify.testing.samples import Sampler


def samples(signature):
    return itertools.islice(Sampler(signature), 4, 16)


@pytest.mark.parametrize("reassociated", slow_except([True], [False, True]))
def test_formulas_agree_with_runs_of_random_programs(reassociated):
    seeds = range(reassociated, 40, 2)
    counts = [check_formulas(Maker(seed).program(), samples, reassociated) for seed in seeds]
    defined, undefined = map(sum, zip(*counts, strict=True))
    assert defined > 100 and undefined > 0

"""Whole programs on formulas, against the interpreter."""

import itertools

import pytest

from tests.verify.formulas import check_formulas
from tests.verify.random_programs import Maker
from vectutor.verify.samples import Sampler


def samples(signature):
    return itertools.islice(Sampler(signature), 4, 16)


@pytest.mark.parametrize("regrouped", [False, True])
def test_formulas_agree_with_runs_of_random_programs(regrouped):
    seeds = range(regrouped, 40, 2)
    counts = [check_formulas(Maker(seed).program(), samples, regrouped) for seed in seeds]
    defined, undefined = map(sum, zip(*counts, strict=True))
    assert defined > 100 and undefined > 0

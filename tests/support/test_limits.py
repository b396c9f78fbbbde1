import math

import numpy as np
import pytest

import vectutor as vt
from vectutor.support.limits import Limits


@pytest.mark.parametrize("value", [None, "5", [5], -1, math.nan, 1j])
def test_a_limit_that_is_no_amount_is_refused_where_it_is_set(value):
    limits = Limits()
    with pytest.raises(vt.VectutorError, match="wants a number from 0 up for steps, and got"):
        limits.steps = value
    assert limits == Limits()


def test_a_misspelt_limit():
    with pytest.raises(vt.VectutorError, match=r"no limit step\. Did you mean steps"):
        Limits().step = 5


def test_counts_become_whole_numbers_and_seconds_need_not():
    limits = Limits(steps=1e6, lanes=np.int64(8), compile_seconds=0.5)
    assert repr((limits.steps, limits.lanes, limits.compile_seconds)) == "(1000000, 8, 0.5)"


def test_infinity_lifts_any_limit(monkeypatch):
    for name in Limits.__slots__:
        monkeypatch.setattr(vt.limits, name, math.inf)
    assert vt.exercises["reverse-4"].check(vt.exercises["reverse-4"].solution).passed
    program = vt.read_mlir("func.func @f(%a: i32) -> i32 { return %a : i32 }", a=7)
    assert int(program.run().results[0]) == 7

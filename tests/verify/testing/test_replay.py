import numpy as np
import pytest

import vectutor as vt
from vectutor.verify.signature import Signature
from vectutor.verify.testing import replay

ONE, NAN, OTHER_NAN = 0x3F800000, 0x7FC00000, 0xFFC00001


@pytest.mark.parametrize(
    ("first", "second", "any_nan", "differ"),
    [
        (NAN, OTHER_NAN, False, True),
        (NAN, OTHER_NAN, True, False),
        (NAN, ONE, True, True),
        (ONE, NAN, True, True),
    ],
)
def test_any_nan_stands_only_for_another_nan(first, second, any_nan, differ):
    x = vt.vec([0], "f32")
    p, q = vt.program(lambda a, b: a, x, x), vt.program(lambda a, b: b, x, x)
    inputs = np.array([first], np.uint32), np.array([second], np.uint32)
    found = replay.Tester(Signature(p, q, {}), any_nan).counterexample(inputs)
    assert (found is not None) == differ

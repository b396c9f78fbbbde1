import numpy as np
import pytest

import vectutor as vt
from vectutor import x86
from vectutor.verify.budget import Budget
from vectutor.verify.rules import Rules
from vectutor.verify.signature import Signature
from vectutor.verify.testing import replay

ONE, NAN, OTHER_NAN, MASK = 0x3F800000, 0x7FC00000, 0xFFC00001, 0xFFFFFFFF
FIRST, SECOND = lambda a, b: a, lambda a, b: b
FIRST_COMPUTED, SECOND_COMPUTED = lambda a, b: a * 1, lambda a, b: b * 1


@pytest.mark.parametrize(
    ("f", "g", "first", "second", "nans", "differ"),
    [
        (FIRST_COMPUTED, SECOND, NAN, OTHER_NAN, "exact", True),
        (FIRST_COMPUTED, SECOND, NAN, OTHER_NAN, "open", False),
        (FIRST_COMPUTED, SECOND, NAN, ONE, "any", True),
        (FIRST_COMPUTED, SECOND, ONE, NAN, "any", True),
        (FIRST, SECOND, NAN, OTHER_NAN, "any", True),
        (FIRST, SECOND_COMPUTED, NAN, OTHER_NAN, "open", True),
        (FIRST, SECOND_COMPUTED, NAN, OTHER_NAN, "any", False),
        (FIRST, SECOND_COMPUTED, MASK, OTHER_NAN, "any", False),
        (x86._mm_cmplt_ps, lambda a, b: (a - a) / (b - b), 0, ONE, "any", True),
    ],
)
def test_only_a_nan_from_arithmetic_stands_for_another(f, g, first, second, nans, differ):
    x = vt.vec([0] * 4, "f32")
    signature = Signature(vt.program(f, x, x), vt.program(g, x, x), {})
    tester = replay.Tester(signature, Rules(nans), Budget(1e6))
    found = tester.counterexample((np.full(4, first, np.uint32), np.full(4, second, np.uint32)))
    assert (found is not None, tester.agreed) == (differ, not differ)

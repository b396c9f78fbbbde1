"""The prover by itself, since the inputs that `compare` runs could cover up for it."""

import vectutor as vt
from vectutor import vector
from vectutor.verify.budget import Deadline
from vectutor.verify.signature import Signature
from vectutor.verify.symbolic.proof import SymbolicRuns

NEVER = Deadline(1e6)


def finds_a_difference(f, g, example, any_nan=False):
    signature = Signature(vt.program(f, example), vt.program(g, example), {})
    query = SymbolicRuns(signature, any_nan, NEVER).query(NEVER)
    return not query.is_settled and query.solve(True, NEVER) is not None


def test_any_nan_stands_only_for_another_nan():
    def negate_nans(a):
        return vector.select(a != a, -a, a)

    def clear_nans(a):
        return vector.select(a != a, 0, a)

    x = vt.vec([1], "f32")
    assert finds_a_difference(lambda a: a, negate_nans, x)
    assert not finds_a_difference(lambda a: a, negate_nans, x, any_nan=True)
    assert finds_a_difference(lambda a: a, clear_nans, x, any_nan=True)


def test_an_undefined_lane_does_not_stand_for_the_zero_that_it_reads_as():
    x = vt.vec([1], "u8")
    assert finds_a_difference(lambda a: a & 0, lambda a: (a & 0) << 8, x)
    assert not finds_a_difference(lambda a: (a & 0) << 8, lambda a: a & 0, x)

import numpy as np

import vectutor as vt
from vectutor import vector
from vectutor.verify.budget import Budget
from vectutor.verify.rules import Rules
from vectutor.verify.signature import Signature
from vectutor.verify.testing import replay
from vectutor.verify.testing.shrinking import shrink


def test_only_the_lane_that_matters_leaves_the_example_and_it_is_small():
    example = vt.vec([5, 6, 7, 8], "i32")
    p = vt.program(lambda v: v[2], example)
    q = vt.program(lambda v: vector.maximum(v[2], 0), example)
    tester = replay.Tester(Signature(p, q, {}), Rules(), Budget(1e6))
    inputs = (np.array([-91, 4242, -77777, 31337], np.int32).view(np.uint32),)
    found = shrink(tester, inputs, tester.counterexample(inputs))
    assert found.inputs["v"].numpy().tolist() == [5, 6, -1, 8]

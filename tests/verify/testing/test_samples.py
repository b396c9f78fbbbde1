import itertools

import vectutor as vt
from vectutor.verify.signature import Signature
from vectutor.verify.testing.samples import every_input


def test_every_input_leaves_none_out():
    program = vt.program(lambda a, b: (a, b), vt.vec([0, 1], "i1"), vt.vec(0, "u4"))
    signature = Signature(program, program, {})
    found = [(*a.tolist(), *b.tolist()) for a, b in every_input(signature, 6)]
    assert sorted(found) == list(itertools.product(range(2), range(2), range(16)))
    assert every_input(signature, 5) is None

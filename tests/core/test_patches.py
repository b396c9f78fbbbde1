import numpy as np

import vectutor as vt
from vectutor import vector
from vectutor.core.origin import locate
from vectutor.core.patches import Patched


def test_every_version_of_a_large_vector_keeps_its_own_lanes():
    random = np.random.default_rng(0)
    expected = [np.arange(1200).reshape(30, 40)]
    versions = [vt.vec(expected[0], "i32")]
    for number in range(200):
        old = random.integers(max(number - 2, 0), number + 1)
        place = tuple(random.integers(30, size=random.integers(1, 3)).tolist())
        expected.append(expected[old].copy())
        expected[-1][place] = -number
        versions.append(vector.insert(vt.vec(expected[-1][place], "i32"), versions[old], place))
    assert 100 < sum(isinstance(getattr(each, "kept", None), Patched) for each in versions) < 200
    assert [each.numpy().tolist() for each in versions] == [each.tolist() for each in expected]


def test_an_inserted_constant_is_named_after_its_step():
    first = vector.insert(1, vt.vec(range(1000), "i32"), 0)
    second = vector.insert(7, first, 5)
    source, offset = locate(int(second.data.origin[5, 0]))
    assert isinstance(second.kept, Patched) and source is second and offset == 20


def test_a_wrong_place_in_a_long_chain_is_found():
    def filled(last):
        def kernel(v, x):
            for lane in (*range(20), last):
                v = vector.insert(x, v, lane)
            return v

        return vt.program(kernel, vt.vec(range(400), "i32"), vt.vec(5, "i32"))

    assert vt.compare(filled(3), filled(4)).kind == "proved"
    assert vt.compare(filled(3), filled(30)).counterexample.lane == 30

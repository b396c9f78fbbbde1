"""`vt.find` gives a proved program of the target's intrinsics, and counts it truly."""

import numpy as np
import pytest

import vectutor as vt
from tests.search.shuffles import Shuffle, U, Z, random_shuffles
from vectutor import neon
from vectutor.isa.catalogue import INTRINSICS
from vectutor.search.shuffles.moves import ANY, ZERO
from vectutor.search.shuffles.patterns import calls_for
from vectutor.search.shuffles.programs import solve
from vectutor.support.types import F32

A, B = vt.vec([1, 2, 3, 4], "f32", "a"), vt.vec([5, 6, 7, 8], "f32", "b")


def names(program):
    return [op.name for op in program.ops if op.instruction.kind != "cast"]


def check(shuffle, target):
    """Against plain indexing, on random bits."""
    found = vt.find(shuffle.program(), target=target)
    size = int(shuffle.element[1:]) // 8
    bits = np.random.default_rng(0).bytes(shuffle.inputs * shuffle.lanes * size)
    lanes = np.frombuffer(bits, f"u{size}")
    given = [vt.vec(row).view(shuffle.element) for row in lanes.reshape(shuffle.inputs, -1)]
    (result,) = found.program.run(*given).results
    assert result.element.name == shuffle.element
    got = result.view(f"u{8 * size}").numpy().tolist()
    for lane, pick in zip(got, shuffle.picks, strict=True):
        assert pick == U or lane == (0 if pick == Z else lanes[pick])
    assert found.count == len(names(found.program)) + len(found.constants)
    assert all(op.name in INTRINSICS or op.name == "view" for op in found.program.ops)
    assert found.verdict.kind == "proved"
    return found


@pytest.mark.parametrize("target", ["neon", "sse4", "avx2", "avx512"])
def test_random_shuffles_of_four_lanes_are_right_and_shortest(target):
    assert all(check(each, target).shortest for each in random_shuffles("f32", 4, 8, seed=1))


def test_par_leaves_constants_free():
    goal = Shuffle("u8", 16, 1, (3, 1, 4, 1, 5, 9, 2, 6) * 2).program()
    for constants_free, count in ((False, 2), (True, 1)):
        found = solve(goal, "sse4", constants_free=constants_free)
        assert found.count == count and found.shortest


def test_a_ban_makes_it_search_further():
    goal = Shuffle("f32", 4, 1, (3, 2, 1, 0)).program()
    found = solve(goal, "neon", constants_free=True, allowed=lambda each: "tb" not in each.name)
    assert sorted(names(found.program)) == ["vextq_f32", "vrev64q_f32"] and found.shortest
    assert solve(goal, "neon", allowed=lambda each: "rev" in each.name).program is None


def test_it_goes_on_from_values_at_hand():
    goal = Shuffle("f32", 4, 1, (3, 2, 1, 0)).program()
    start = vt.program(lambda a: neon.vrev64q_f32(a) + a, A)
    found = solve(goal, "neon", start=start)
    assert [op.name for op in found.added] == ["vextq_f32"] and found.count == 1


def test_calls_for_a_pattern_need_no_program():
    def called(pattern, sizes, target):
        return [each.name for each in calls_for(pattern, sizes, target, F32)]

    assert called([*range(4), *range(16, 20), *[ANY] * 8], [16, 16], "neon") == ["vzip1q_f32"]
    assert called([*range(4, 8), *range(4)], [8], "sse4") == ["_mm_shuffle_ps"]
    assert called([5, ZERO, 3] * 5, [16], "sse4") == ["_mm_shuffle_epi8"]

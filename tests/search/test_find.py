"""`vt.find` gives a proved program of the target's intrinsics, and counts it truly."""

import re
from pathlib import Path

import numpy as np
import pytest

import vectutor as vt
from tests.search.shuffles import Shuffle, U, Z, patterned_shuffles, random_shuffles
from tests.write.c_driver import assert_runs_as_the_model
from vectutor import neon, vector, x86
from vectutor.isa.catalogue import INTRINSICS
from vectutor.search.shuffles.programs import solve

A, B = vt.vec([1, 2, 3, 4], "f32", "a"), vt.vec([5, 6, 7, 8], "f32", "b")


def names(program):
    return [op.name for op in program.ops if op.instruction.kind != "cast"]


def check(shuffle, target):
    """Against plain indexing, on random bits."""
    found = vt.find(shuffle.program(), target=target)
    size = shuffle.examples()[0].element.size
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


@pytest.mark.parametrize(
    ("target", "shuffle", "expected"),
    [
        ("neon", Shuffle("f32", 4, 2, (0, 4, 1, 5)), "vzip1q_f32"),
        ("neon", Shuffle("f64", 2, 2, (0, 2)), "vzip1q_f64"),
        ("neon", Shuffle("i16", 4, 2, (1, 3, 5, 7)), "vuzp2_s16"),
        ("neon", Shuffle("f32", 4, 1, (3, 2, 1, 0)), "vextq_f32 vrev64q_f32"),
        ("neon", Shuffle("u32", 4, 1, (0, Z, 2, 3)), "vsetq_lane_u32"),
        ("neon", Shuffle("bf16", 4, 2, (0, 4, 1, 5)), "vzip1_u16"),
        ("neon", Shuffle("u8", 16, 1, tuple(range(8))), ""),
        ("neon", Shuffle("u16", 4, 2, tuple(range(8))), "vcombine_u16"),
        ("sse4", Shuffle("f32", 4, 1, (3, 2, 1, 0)), "_mm_shuffle_ps"),
        ("sse4", Shuffle("u32", 4, 1, (3, 2, 1, 0)), "_mm_shuffle_epi32"),
        ("sse4", Shuffle("i32", 4, 1, (Z, U, U, 0)), "_mm_slli_si128"),
        ("sse4", Shuffle("f16", 8, 2, (0, 8, 1, 9, 2, 10, 3, 11)), "_mm_unpacklo_epi16"),
        ("avx2", Shuffle("f32", 8, 1, (7, 6, 5, 4, 3, 2, 0, 1)), "_mm256_permutevar8x32_ps"),
        ("avx2", Shuffle("f64", 4, 1, (1, 0, Z, Z)), "_mm_permute_pd"),
        ("avx2", Shuffle("f32", 8, 1, (0, 1, 2, 3, Z, Z, Z, Z)), ""),
        ("avx2", Shuffle("i64", 4, 1, (3, 0, Z, Z)), "_mm256_permute4x64_epi64"),
        ("avx2", Shuffle("i64", 4, 1, (2, 3, Z, Z)), "_mm256_extracti128_si256"),
        ("avx2", Shuffle("i64", 4, 1, (2, 3)), "_mm256_extracti128_si256"),
        ("avx2", Shuffle("bf16", 8, 1, (0,) * 16), "_mm256_broadcastw_epi16"),
        (
            "avx512",
            Shuffle("i32", 16, 1, (1, 2, 7, 11, 12, *[Z] * 11)),
            "_mm512_maskz_compress_epi32",
        ),
        ("avx512", Shuffle("f64", 8, 1, (Z, 0, Z, Z, 1, 2, Z, 3)), "_mm512_maskz_expand_pd"),
    ],
)
def test_it_takes_the_names_that_a_person_would(target, shuffle, expected):
    found = check(shuffle, target)
    assert sorted(names(found.program)) == expected.split() and found.shortest


@pytest.mark.parametrize(
    ("target", "element", "lanes"),
    [
        ("sse4", "u8", 16),
        ("avx2", "u8", 32),
        pytest.param("avx512", "u8", 64, marks=pytest.mark.slow),
    ],
)
def test_it_answers_the_hardest_goals_and_says_what_is_open(target, element, lanes):
    found = check(random_shuffles(element, lanes, 2, seed=2)[1], target)
    assert not found.shortest and found.at_least == 3 < found.count
    assert "shorter is not ruled out" in repr(found) and "fewer than 3" in repr(found)


def test_a_constant_that_serves_twice_counts_once():
    found = check(Shuffle("f32", 8, 2, (5, 14, 0, 11, 9, 7, 15, 1)), "avx2")
    assert (len(names(found.program)), len(found.constants)) in ((3, 1), (4, 0))


def test_zeros_alone_are_one_constant():
    found = check(Shuffle("f32", 4, 1, (Z,) * 4), "sse4")
    assert (found.count, found.shortest, found.program.ops) == (1, True, [])


def test_a_goal_may_be_written_with_arithmetic_or_for_another_target():
    words = vt.vec(range(8), "u16", "v")
    found = vt.find(lambda v: (v << 8) | (v >> 8), words, target="neon")
    assert names(found.program) == ["vrev16q_u8"]
    found = vt.find(lambda a, b: x86._mm_unpackhi_ps(a, b), A, B, target="neon")
    assert names(found.program) == ["vzip2q_f32"]
    found = vt.find(lambda v: vector.convert(v, "u32"), words, target="avx2")
    assert names(found.program) == ["_mm256_cvtepu16_epi32"]


def test_examples_given_with_a_program_become_its_own():
    goal = vt.program(lambda a: neon.vrev64q_f32(a), A)
    assert vt.find(goal, B, target="sse4").program.run().results[0].numpy().tolist() == [6, 5, 8, 7]


def test_it_shows_itself_with_its_constants():
    found = vt.find(lambda a, b: vector.shuffle(a, b, [7, 0, 5, 3]), A, B, target="neon")
    assert repr(found).splitlines()[:3] == [
        "2 instructions on neon, counting 1 constant: the shortest.",
        "Proved for every input, with casts free. No neon intrinsics that only move bytes do it in "
        "fewer than 2.",
        "idx = [28, 29, 30, 31, 0, 1, 2, 3, 20, 21, 22, 23, 12, 13, 14, 15]: 16 × u8",
    ]
    data, _ = found._repr_mimebundle_()
    assert data["text/plain"] == repr(found) and data["image/png"]
    assert "vqtbl2q_u8" in repr(vt.draw(found)) and vt.steps(found).slider.max > 0


def sometimes(v):
    return vector.select(v == 0x12345678, v + 1, v)


WORDS, OUT = vt.vec(range(4), "u32", "v"), vt.buffer([0] * 4, "f32")


@pytest.mark.parametrize(
    ("goal", "examples", "message"),
    [
        (lambda a, b: a + b, (A, B), "computes or depends on its data: lane 0"),
        (lambda v: v >> 4, (WORDS,), "computes"),
        (lambda v: v | 1, (WORDS,), "computes"),
        (lambda a, b: vector.maximum(a, b), (A, B), "computes"),
        (lambda v, i: x86._mm_permutevar_ps(v, i), (A, WORDS), "computes"),
        (lambda v: v // v, (WORDS,), "fails on some inputs|computes"),
        (sometimes, (WORDS,), "depends on its data: on samples it gives a shuffle"),
        (lambda a: vector.store(a, OUT) or a, (A,), "touches memory"),
        (lambda p: vector.load(p, 4), (vt.buffer(range(4), "f32"),), "touches memory, through p"),
        (lambda a, b, c: a, (A, B, A), "takes 3 inputs"),
        (lambda a, b: (b, a), (A, B), "gives 2 results"),
        (lambda a: a[0], (A,), "The result of lambda is f32, and vt.find wants a register"),
        (lambda a, b: vector.interleave(a, b), (A, B), 'too large: 256 bits.*target="avx2"'),
        (lambda v: v, (vt.vec(range(4096), "i32"),), "too large"),
        (lambda v: v, (vt.vec(range(3), "i32"),), "96 bits, and a register of sse4 has 128"),
        (lambda a: vector.shuffle(a, a, [-1] * 4), (A,), "undefined: anything will do"),
        (lambda a: a, (), "vt.find needs an example for each argument"),
        ([3, 2, 1, 0], (A,), "a function or a Program"),
        ("__m128 f(__m128 a) { return a; }", (), "use vt.read_c"),
    ],
)
def test_what_is_no_shuffle_is_refused(goal, examples, message):
    with pytest.raises(vt.VectutorError, match=message):
        vt.find(goal, *examples, target="sse4")


@pytest.mark.parametrize("target", [None, "sse", "NEON", 3, ["neon"]])
def test_a_target_is_one_of_four(target):
    with pytest.raises(
        vt.VectutorError, match="one of 'neon', 'sse4', 'avx2', 'avx512' for target"
    ):
        vt.find(lambda a: a, A, target=target)


@pytest.mark.differential
@pytest.mark.parametrize("target", ["neon", "sse4", "avx2"])
def test_what_it_finds_runs_as_c(target):
    width = 32 if target == "avx2" else 16
    forms = ("f64", width // 8), ("f32", width // 4), ("i16", 8)
    goals = [each for form in forms for each in patterned_shuffles(*form, 6, seed=3)]
    programs = [vt.find(each.program(), target=target).program for each in goals]
    assert_runs_as_the_model(programs, "neon" if target == "neon" else "x86", "gcc")


def test_the_example_in_the_manual_runs(capsys):
    page = (Path(__file__).parents[2] / "docs/finding.md").read_text(encoding="utf-8")
    exec(re.search(r"(?s)```python\n(.*?)```", page)[1], {})
    assert "_mm_shuffle_epi32" in capsys.readouterr().out

"""Par against the search, what a pass says of shorter answers, and the next instruction."""

import json

import pytest
from IPython.display import display

import vectutor as vt
from tests.course.test_secret import as_handed_out
from vectutor import neon, x86
from vectutor.course.instructions import counted
from vectutor.course.secret import seal, unseal
from vectutor.course.shortest import ShuffleSearch

CLAIM = "No shorter answer exists"
WORDS = vt.vec(range(8), "u16")
# The others give several registers, of which the search makes one at a time.
WITH_ONE_RESULT = {
    "widen-bf16": f"{CLAIM}.",
    "reverse-4": f"{CLAIM}.",
    "swap-byte-order": f"{CLAIM}.",
    "reverse-32-bytes": f"{CLAIM} without AVX-512.",
}
QUICK = ["zip-8-floats", "transpose-2x2", "rotate-4x4"]
SLOW = ["transpose-4x4", "transpose-4x4-doubles", "transpose-by-blends"]


def own(solution, *examples, **options):
    vt.exercises.add("own", *examples, **options)(solution)
    return vt.exercises["own"]


def test_the_search_meets_the_par_of_every_shuffle_of_one_register():
    kernels = {name: each for name, each in vt.exercises.items() if each.is_kernel}
    reached = {name: found for name, each in kernels.items() if (found := each.search.solve())}
    assert reached.keys() == WITH_ONE_RESULT.keys()
    for name, found in reached.items():
        exercise = kernels[name]
        assert found.shortest and found.count == exercise.par, name
        assert exercise.check(exercise.solution).reason.endswith(WITH_ONE_RESULT[name])


@pytest.mark.parametrize("name", [*QUICK, *(pytest.param(x, marks=pytest.mark.slow) for x in SLOW)])
def test_making_one_result_after_another_does_not_beat_par(name):
    exercise, program = vt.exercises[name], None
    for i in range(len(exercise.goals[0].result_types)):
        goal = vt.program(lambda *rows: exercise.solution(*rows)[i], *exercise.examples)  # noqa: B023
        program = ShuffleSearch(goal, exercise.allowed).solve(start=program).program
    assert len(counted(program)) >= exercise.par
    assert CLAIM not in exercise.check(exercise.solution).reason


@pytest.mark.parametrize("target", ["neon", "sse4", "avx2", "avx512"])
def test_the_search_agrees_with_the_par_of_a_puzzle(target):
    for seed in range(3):
        assert vt.practice(target, 2, seed).search.solve(quick=True).count == 2
        assert vt.practice(target, 3, seed).search.solve(quick=True).at_least == 3


def backwards(v):
    halves = neon.vrev64q_u16(v)
    return neon.vextq_u16(halves, halves, 4)


@pytest.mark.parametrize(
    ("options", "is_claimed"),
    [
        ({"allowed": ["vrev*_u16", "vextq_u16"]}, True),
        ({"allowed": ["neon shuffle"]}, False),  # a lookup does it in one
        ({"allowed": ["vrev*_u16", "vextq_u16", "operators"]}, False),  # and so does v[::-1]
        ({}, False),
        # These the search does not try.
        ({"allowed": ["vrev*_u16", "vextq_u16", "vzipq_u16"]}, False),
        ({"allowed": ["vrev*_u16", "vextq_u16", "vqaddq_u16"]}, False),
        ({"allowed": ["vrev*_u16", "vextq_u16"], "where": lambda v: v[0] == v[1]}, False),
    ],
)
def test_a_lecturers_par_is_called_the_shortest_only_if_it_is(
    scratch_registry, options, is_claimed
):
    result = own(backwards, WORDS, **options).check(backwards)
    assert result.count == 2 and (CLAIM in result.reason) == is_claimed


def test_nothing_is_claimed_of_an_instruction_that_the_search_knows_only_in_part(scratch_registry):
    evens, odds = vt.vec([-1, 0, -1, 0], "i32"), vt.vec([0, -1, 0, -1], "i32")

    def blend(a, b):
        return x86._mm_ternarylogic_epi32(a, x86._mm_and_si128(b, evens), odds, 0xEC)

    allowed = ["_mm_and_si128", "_mm_ternarylogic_epi32"]
    exercise = own(blend, vt.vec(range(4), "i32"), vt.vec(range(4, 8), "i32"), allowed=allowed)
    assert exercise.check(lambda a, b: x86._mm_ternarylogic_epi32(evens, b, a, 0xCA)).count == 1
    assert exercise.check(blend).reason.endswith("2 instructions, which is par.")


def test_a_par_that_is_too_high_is_not_called_the_shortest(scratch_registry):
    def twice(v):
        return x86._mm_shufflehi_epi16(x86._mm_shufflelo_epi16(v, 0x4E), 0x4E)

    exercise = own(twice, WORDS, allowed=["x86 shuffle"])
    assert exercise.check(twice).reason.endswith("which is par.")
    assert exercise.check(lambda v: x86._mm_shuffle_epi32(v, 0xB1)).reason.endswith(f"{CLAIM}.")


def test_an_instruction_that_does_nothing_is_not_the_shortest(scratch_registry):
    exercise = own(lambda v: x86._mm_shuffle_epi32(v, 0xE4), WORDS, allowed=["x86 shuffle"])
    assert CLAIM not in exercise.check(exercise.solution).reason


def roundabout(a, b):
    odds = neon.vuzp2q_u16(b, b)
    return neon.vtrn1q_u16(neon.vzip1q_u16(a, a), neon.vzip1q_u16(odds, odds))


def test_over_par_the_card_says_how_to_ask_and_the_hint_goes_on_from_the_answer(shown):
    puzzle = vt.practice("neon", 2, 7)
    [card] = shown(lambda: vt.exercise(puzzle.name)(roundabout))
    assert 'vt.exercises["practice-neon-2-7"].hint(roundabout)' in card["text/html"]
    assert CLAIM not in card["text/plain"]
    words, picture = shown(lambda: display(puzzle.hint(roundabout)))
    assert words["text/plain"].startswith("Keep your first instruction. Next comes vzip1q_u16")
    assert "vzip1q_u16(a, odds)" in picture["text/plain"]

    def following(a, b):
        return neon.vzip1q_u16(a, neon.vuzp2q_u16(b, b))

    [card] = shown(lambda: vt.exercise(puzzle.name)(following))
    assert CLAIM in card["text/plain"] and ".hint(" not in card["text/html"]
    assert "needs none" in repr(puzzle.hint(following))


@pytest.mark.parametrize("target", ["neon", "sse4", "avx2", "avx512"])
def test_hints_alone_lead_to_par(target):
    puzzle, steps = vt.practice(target, 3, seed=5), []

    def answer(a, b):
        """Each operand in a picture is known by its lanes."""
        values = {x.numpy().tobytes(): y for x, y in zip(puzzle.examples, (a, b), strict=True)}
        last = a
        for step in steps:
            given = [
                values[x.numpy().tobytes()] if isinstance(x, vt.Vec) else x for x in step.arguments
            ]
            last = values[step.results[0].numpy().tobytes()] = step.instruction(*given)
        return last

    for _ in range(3):
        steps.append(puzzle.hint(answer).step)
    assert puzzle.check(answer).count == 3


def test_a_hint_names_an_operand_that_the_answer_does_not():
    def nested(a, b):
        return neon.vtrn1q_u16(neon.vrev32q_u16(b), neon.vtrn1q_u16(a, a))

    assert repr(vt.practice("neon", 2, 2).hint(nested)).endswith("vtrn1q_u16(v1, a)")
    assert vt.practice("neon", 2, 2).hint().step.name == "vrev32q_u16"


def test_what_comes_after_the_goal_is_to_be_left_out():
    def and_back(v):
        swapped = x86._mm_permute_ps(x86._mm_permute_ps(v, 0x1B), 0xB1)
        return x86._mm_permute_ps(swapped, 0xB1)

    assert "already there after your first" in repr(vt.exercises["reverse-4"].hint(and_back))


def test_beyond_the_search_a_hint_follows_the_solution():
    def begun(a, b, c, d):
        return x86._mm_unpacklo_ps(a, c), x86._mm_unpackhi_ps(a, c), c, d

    hint = vt.exercises["transpose-4x4"].hint(begun)
    assert repr(hint).startswith("You have our first 2 instructions. Next comes _mm_unpacklo_ps")
    assert hint.step.results[0].numpy().tolist() == [4, 12, 5, 13]
    assert "ZeroDivisionError" in repr(vt.exercises["reverse-4"].hint(lambda v: 1 / 0))


@pytest.mark.parametrize(("place", "stored"), [(0, 2), (2, 0)])
def test_a_store_to_the_wrong_place_or_of_the_wrong_value_is_not_the_solutions(place, stored):
    def slip(*buffers):
        x, y = neon.vld1q_f32(buffers[0]), neon.vld1q_f32(buffers[1])
        neon.vst1q_f32(buffers[place], [x, y, neon.vaddq_f32(x, y)][stored])

    hint = vt.exercises["add-4-floats"].hint(slip)
    assert repr(hint).startswith("You have our first 3 instructions. Next comes vst1q_f32")


@pytest.mark.slow
def test_every_kernel_has_a_first_instruction_to_give():
    for name, exercise in vt.exercises.items():
        if exercise.is_kernel:
            assert exercise.hint(lambda *inputs: ...).step, name


def test_with_no_reason_a_hint_comes_from_the_search_or_not_at_all(scratch_registry):
    exercise = own(lambda v: v[::-1], WORDS, allowed=["vrev*_u16", "vextq_u16"], par=2)
    assert exercise.hint(lambda v: ...).text.endswith("After it, par takes 1 more.")
    with pytest.raises(vt.VectutorError, match="gives no instruction away"):
        own(lambda v: v * 3, WORDS).hint(lambda v: v + v + v)


def test_a_secret_exercise_gives_its_bound_and_the_students_c_and_no_instruction(shown):
    allowed = ["vrev*_u16", "vext*_u16"]
    exercise = own(backwards, WORDS, allowed=allowed, reason="Hush.")
    sealed = seal(exercise)
    assert "vrev64q" not in json.dumps(sealed)
    unseal(exercise.module, [json.loads(json.dumps(sealed))])

    def long(v):
        turned = neon.vextq_u16(v, v, 2)
        return neon.vrev64q_u16(neon.vextq_u16(turned, turned, 2))

    [card] = shown(lambda: vt.exercise("own")(long))
    assert "over the par" in card["text/plain"] and "turned = vextq_u16" in card["text/html"]
    assert not [word for word in (".hint(", "halves", "Hush") if word in card["text/html"]]
    with pytest.raises(vt.VectutorError, match="gives no instruction away"):
        vt.exercises["own"].hint(long)
    assert CLAIM in as_handed_out(exercise).check(backwards).reason

    del sealed["bound"]  # as in an assignment that an earlier version released
    unseal(exercise.module, [sealed])
    assert vt.exercises["own"].check(backwards).reason.endswith("which is par.")

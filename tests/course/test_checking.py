"""Each way in which an answer can pass or fail, and what the student is told."""

import functools
import sys
import time

import numpy as np
import pytest

import vectutor as vt
from tests.course.edits import defined, edited
from vectutor import neon, vector, x86


def reason(name, answer, status="failed"):
    result = vt.exercises[name].check(answer)
    assert (result.status, result.passed, bool(result)) == (status, *[status == "passed"] * 2)
    assert repr(result) == f"{name}: {status}. {result.reason}"
    return result.reason


def reverse(v):
    return x86._mm_shuffle_ps(v, v, 0x1B)


def test_a_right_answer_is_proved():
    assert "Proved right for every input" in reason("reverse-4", reverse, "passed")


def test_over_par_passes_and_shows_the_count():
    result = vt.exercises["reverse-4"].check(lambda v: reverse(reverse(reverse(v))))
    assert result.passed and result.count == 3
    assert "3 instructions, 2 over the par of 1" in result.reason


def test_under_par_is_noticed():
    assert "1 under the par of 2" in reason("average-pixels", neon.vhadd_u8, "passed")


def test_casts_and_constants_are_free():
    def by_bytes(v):
        order = x86._mm_setr_epi8(*[i ^ 12 for i in range(16)])
        return x86._mm_castsi128_ps(x86._mm_shuffle_epi8(x86._mm_castps_si128(v), order))

    assert "1 instruction, which is par" in reason("reverse-4", by_bytes, "passed")


def not_implemented(v):
    raise NotImplementedError


@pytest.mark.parametrize("blank", [lambda v: None, lambda v: ..., not_implemented])
def test_a_blank_is_not_attempted(blank):
    reason("reverse-4", blank, "not attempted")


def test_a_blank_that_should_return_nothing_is_not_attempted():
    reason("rgb-to-bgr", lambda source, target: None, "not attempted")


def test_a_given_stub_earns_nothing_even_if_it_is_right():
    stub = vt.exercises["count-spaces"].stub
    assert "1 over the par of 2" in reason("count-spaces", stub, "not attempted")


def test_a_given_bug_comes_with_its_counterexample():
    exercise = vt.exercises["fade-in"]
    assert exercise.check(exercise.stub).verdict.counterexample.lane == 0


@pytest.mark.parametrize(
    "answer", [lambda v: vt.vec([4, 3, 2, 1], "f32"), lambda v: x86._mm_set_ps(1, 2, 3, 4)]
)
def test_hard_coded_lanes_fail(answer):
    assert "never uses `v`, and hard-coded" in reason("reverse-4", answer)


def test_hard_coded_memory_fails():
    def answer(source, target):
        planes = [vt.vec(range(first, 48, 3), "u8") for first in (2, 1, 0)]
        neon.vst3q_u8(target, planes)

    assert "never uses `source`" in reason("rgb-to-bgr", answer)


def test_storing_to_the_wrong_buffer_is_not_called_hard_coding():
    answer = edited("rgb-to-bgr", "(target", "(source")
    assert reason("rgb-to-bgr", answer).startswith("Your answer never stores to `target`. In")


def test_an_answer_that_is_wrong_on_one_rare_input_fails():
    def lucky(n):
        right = vector.select(n % 2 == 0, n // 2, 3 * n + 1)
        return vector.select(n == 0x12345679, 0, right)

    result = vt.exercises["collatz-step"].check(lucky)
    assert 0x12345679 in result.verdict.counterexample.inputs["n"].numpy()


def through_numpy(v):
    return vt.vec(v.numpy()[::-1])


def through_flip(v):
    return vt.vec(np.flip(v))


def through_if(v):
    return v if v[0] > v[3] else reverse(v)


@pytest.mark.parametrize(
    ("answer", "line"),
    [(through_numpy, "v.numpy()"), (through_flip, "np.flip(v)"), (through_if, "v if v[0]")],
)
def test_a_detour_through_numpy_fails(answer, line):
    assert "as Python or numpy numbers" in reason("reverse-4", answer)
    assert line in reason("reverse-4", answer)


@pytest.mark.parametrize(
    ("answer", "named"),
    [
        (lambda v: vector.shuffle(v, v, [3, 2, 1, 0]), "`vector.shuffle`"),
        (lambda v: v[::-1], "Indexing with `[ ]`, at `(lambda v: v[::-1]"),
        (lambda v: v + v, "The operator `+`"),
        (lambda v: neon.vextq_f32(*[neon.vrev64q_f32(v)] * 2, 2), "`vrev64q_f32`"),
        (lambda v: x86._mm_max_ps(*[reverse(v)] * 2), "`_mm_max_ps`"),
    ],
)
def test_an_instruction_that_is_not_allowed_fails(answer, named):
    assert reason("reverse-4", answer).startswith(named)
    assert reason("reverse-4", answer).endswith("is not allowed here. Allowed: x86 shuffle.")


def test_a_load_out_of_bounds_fails_even_if_it_is_not_used():
    stray = edited("rgb-to-bgr", "    r, g, b", "    neon.vld1q_u8(source + 40)\n    r, g, b")
    assert "source[48]" in reason("rgb-to-bgr", stray)


@pytest.mark.parametrize(
    ("name", "answer", "words"),
    [
        ("reverse-4", lambda v: reverse(v).view("i32"), "return 4 × f32, and returns 4 × i32"),
        ("reverse-4", lambda v: (reverse(v), v), "returns 2 values, each 4 × f32"),
        ("reverse-4", lambda v: print(reverse(v)), "and returns nothing"),
        ("reverse-4", lambda v: [4, 3, 2, 1], "not be typed in"),
        ("reverse-4", lambda v: np.ones(4), "returns Python's ndarray"),
        ("rgb-to-bgr", lambda source, target: neon.vld1q_u8(source), "in `target`"),
        ("reverse-4", lambda v: reverse(v).view("u8"), 'add `.view("f32")`'),
        ("reverse-4", lambda a, b: a, "should take (v)"),
        ("reverse-4", 42, "An answer is a function"),
    ],
)
def test_the_wrong_signature_fails(name, answer, words):
    assert words in reason(name, answer)


def misspelt(v):
    return x86._mm_shufle_ps(v, v, 0x1B)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda v: 1 / 0, "raised ZeroDivisionError"),
        (lambda v: sys.exit(), "raised SystemExit"),
        (lambda v: x86._mm_shuffle_ps(v, v, 256), "from 0 to 255"),
        (misspelt, "at `return x86._mm_shufle_ps(v, v, 0x1B)`"),
        (misspelt, "Did you mean _mm_shuffle_ps?"),
    ],
)
def test_an_exception_fails(answer, words):
    assert words in reason("reverse-4", answer)


def idle_loop(v):
    while True:
        pass


def busy_loop(v):
    while True:
        v = reverse(v)


def stubborn_loop(v):
    while True:
        try:
            v = reverse(v)
        except Exception:
            continue


one_line_loop = defined("def loop(v):\n    while True: pass", "loop", {})


def sleepy_loop(v):
    while True:
        time.sleep(0.01)


def recursion(v):
    return recursion(v)


@pytest.mark.parametrize(
    "answer", [idle_loop, one_line_loop, sleepy_loop, busy_loop, stubborn_loop]
)
def test_an_endless_loop_fails_and_leaves_nothing_behind(answer, monkeypatch):
    tracer = sys.gettrace()
    monkeypatch.setattr(vt.limits, "answer_seconds", 0.1)
    assert "endless loop" in reason("reverse-4", answer)
    assert sys.gettrace() is tracer
    assert reverse(vt.vec([1, 2, 3, 4], "f32")).numpy().tolist() == [4, 3, 2, 1]


def test_endless_recursion_fails():
    assert "calls itself without end" in reason("reverse-4", recursion)


def test_where_it_could_only_test_it_says_so(scratch_registry, monkeypatch):
    @vt.exercises.add("remainder", vt.vec([7, 9], "u64"), vt.vec([2, 5], "u64"))
    def remainder(a, b):
        return a * b % 1_000_003

    def reduced_twice(a, b):
        return ((a | b) * (a & b) + (a & ~b) * (~a & b)) % 1_000_003  # the same product

    monkeypatch.setattr(vt.limits, "answer_seconds", 1)
    assert "Tested, not proved: right on" in reason("remainder", reduced_twice, "passed")


@pytest.mark.parametrize(("reorder", "status"), [(True, "passed"), (False, "failed")])
def test_another_order_of_floats_passes_only_where_it_is_accepted(
    scratch_registry, reorder, status
):
    vt.exercises.add("sum", vt.vec([1, 2, 3, 4], "f32"), reorder=reorder)(
        lambda v: vector.reduction("add", v)
    )
    assert "order" in reason("sum", neon.vaddvq_f32, status)


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        (lambda: range(4, 0, -1), "passed", "as you predicted"),
        (lambda: (4, 3, 2, 1), "passed", "as you predicted"),
        (lambda: [4, 3, 1, 2], "failed", "lane 2"),
        (lambda: [4, 3, 2], "failed", "you gave 3 numbers"),
        (lambda: [4, 3, 2, 2**40], "failed", "does not fit i32"),
        (lambda: "4321", "failed", "not a number"),
        (lambda: x86._mm_set_epi32(1, 2, 3, 4), "failed", "That runs the code"),
        (lambda: None, "not attempted", "Return the lanes"),
    ],
)
def test_a_prediction(answer, status, words):
    assert words in reason("set-order", answer, status)


def double_by_adding(op):
    if op.name == "arith.mul" and (factor := op.constant(op.b)) is not None and (factor == 2).all():
        return op.a + op.a


def twice(v):
    return v * 2


def thrice(v):
    return v * 3


@pytest.mark.parametrize(
    ("rule", "status", "words"),
    [
        (double_by_adding, "passed", "On these 2 programs: proved"),
        (lambda op: None, "not attempted", "changes none"),
        (lambda op: op.a * op.b, "not attempted", "changes none"),
        (lambda op: op.a + op.a, "failed", "On the program `thrice`"),
        (lambda op: op.a * 2 + 0 if op.constant(op.b)[0] == 2 else None, "failed", "not allowed"),
        (lambda op: op.a + op.a + op.a if op.constant(op.b)[0] == 3 else None, "failed", "alone"),
        (lambda op: op.nothing, "failed", "On the program `twice`: Your function stopped"),
    ],
)
def test_a_rule(scratch_registry, rule, status, words):
    programs = [vt.program(function, vt.vec([1, 2], "i32")) for function in (twice, thrice)]
    vt.exercises.add_rule("double", *programs, allowed="not arith.mul")(double_by_adding)
    assert words in reason("double", rule, status)


def reference(v):
    return v[::-1]


def stubborn_caller(v):
    try:
        reference(v)
    except BaseException:
        return reference(v)


@pytest.mark.parametrize(
    "answer",
    [lambda v: reference(v), functools.partial(reference), stubborn_caller],
)
def test_calling_the_reference_fails(scratch_registry, answer):
    vt.exercises.add("mirror", vt.vec([1, 2]))(reference)
    assert "calls the exercise's own solution" in reason("mirror", answer)
    reason("mirror", reference, "passed")  # as its author checks it


@pytest.mark.parametrize("name", ["reverse-4", "fold-maxima"])
def test_the_courses_own_reference_is_no_answer(scratch_registry, name, capsys):
    vt.exercise(name)(vt.exercises[name].solution)
    assert "calls the exercise's own solution" in capsys.readouterr().out


def test_a_reference_that_is_one_instruction_bars_no_other(scratch_registry):
    vt.exercises.add("add", vt.vec(range(4)), vt.vec(range(4)))(neon.vaddq_s32)
    reason("add", lambda a, b: neon.vsubq_s32(a, neon.vnegq_s32(b)), "passed")


def test_a_picture_left_in_an_answer_changes_nothing():
    def drawing(v):
        vt.draw([v, result := reverse(v)], labels="hex").savefig("never.png")
        vt.steps(result).show()
        vt.draw(vt.vec([1, 2]))
        return result

    assert "1 instruction, which is par" in reason("reverse-4", drawing, "passed")
    assert reason("reverse-4", lambda v: vt.draw(v)).endswith("and returns Python's Drawing.")


def test_one_number_is_not_called_numbers():
    assert "you gave 1 number for it" in reason("set-order", lambda: [4])


def test_a_stub_with_a_buffer_of_its_own_earns_nothing(scratch_registry):
    def given(v):
        scratch = vt.buffer([0, 0])
        vector.store(v, scratch)
        return scratch[0] + scratch[1]

    vt.exercises.add("sum", vt.vec([1, 2]), kind="par", stub=given)(lambda v: v[0] + v[1])
    reason("sum", lambda v: given(v), "not attempted")

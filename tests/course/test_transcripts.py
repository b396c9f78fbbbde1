"""An answer is judged alike where it is written, and from its transcript."""

import json

import numpy as np
import pytest

import vectutor as vt
from tests.course.test_catalogue import RIGHT, WRONG
from vectutor import neon, vector, x86
from vectutor.course.transcript import replay


def handed_over(result):
    return json.loads(json.dumps(result.traced.transcript(), allow_nan=False))


def judged_again(name, answer):
    exercise = vt.exercises[name]
    seen = exercise.check(answer)
    return seen, seen.traced and exercise.check(exercise.replayed(handed_over(seen)))


@pytest.mark.slow
@pytest.mark.parametrize("name", vt.exercises)
def test_every_known_answer_gets_the_same_result(name):
    others = [] if name == "fast-math-energy" else RIGHT.get(name, [])  # which take the longest
    own = [] if vt.exercises[name].kind == "predict" else [vt.exercises[name].solution]
    pairs = [judged_again(name, answer) for answer in [*own, *others, *WRONG[name]]]
    assert any(again is not None for _, again in pairs)
    for seen, again in pairs:
        assert again is None or (repr(again), again.count) == (repr(seen), seen.count)


ORDER = vt.buffer([9, 3, 2, 1, 0], "i32")


def through_memory(v):
    scratch = vt.buffer([0] * 4, "f32")
    vector.store(v, scratch)
    return vector.gather(scratch, vector.load(ORDER + 1, 4), True, np.nan)


def by_keys(v):
    return vector.shape_cast(v[None, ..., ::-1].view(np.uint32), [4]).view(np.dtype("f4"))


def half_undefined(v):
    scratch = vt.buffer(np.ma.array([0, 0, 0, 0], "f4", mask=[0, 0, 0, 1]))
    vector.store(v[::-1][:3], scratch)
    return vector.load(scratch, 4)


def masked_constant(v):
    return v[::-1] + vt.vec(np.ma.array([0, 0, 0, 0], "f4", mask=[0, 0, 1, 0]))


def in_pairs(v):
    low, high = neon.vzipq_f32(v, v)
    return neon.vrev64q_f32(neon.vuzp1q_f32(neon.vextq_f32(high, high, 0), low))


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (through_memory, "passed"),
        (by_keys, "passed"),
        (in_pairs, "passed"),
        (half_undefined, "failed"),
        (masked_constant, "failed"),
    ],
)
def test_every_kind_of_argument_survives(scratch_registry, answer, status):
    vt.exercises.add("mirror", vt.vec([1, 2, 3, 4], "f32"))(lambda v: v[::-1])
    seen, again = judged_again("mirror", answer)
    assert (seen.status, repr(again)) == (status, repr(seen))


def test_a_rule_may_return_a_number(scratch_registry):
    program = vt.program(lambda v: v - v, vt.vec([1, 2]))
    vt.exercises.add_rule("to-zero", program)(lambda op: vt.vec([0, 0]))
    assert [each.status for each in judged_again("to-zero", lambda op: 0)] == ["passed"] * 2


def test_a_rule_may_delete_an_op(scratch_registry):
    def delete(op):
        return () if op.name == "vector.store" else None

    program = vt.program(lambda p: vector.store(vector.load(p, 2), p), vt.buffer([1, 2]))
    vt.exercises.add_rule("drop", program)(lambda op: delete(op))
    assert [each.status for each in judged_again("drop", delete)] == ["passed"] * 2


def test_a_replayed_answers_inputs_have_the_goals_names():
    _, again = judged_again("reverse-4", lambda v: x86._mm_permute_ps(v, 0x4B))
    assert list(again.verdict.counterexample.traces[1].inputs) == ["v"]


def call(**changes):
    arguments = [{"value": 0}, {"value": 0}, 0x1B]
    return {
        "name": "_mm_shuffle_ps",
        "arguments": arguments,
        "results": ["r"],
        "line": "",
    } | changes


def transcript(**changes):
    return {"buffers": [], "vectors": [], "calls": [call()], "outcome": [{"value": 1}]} | changes


def vector_entry(**changes):
    entry = {"name": None, "element": "u8", "shape": [1], "fields": [], "bits": "AA=="}
    return entry | {"shadow": None} | changes


def test_a_transcript_written_out_in_full_is_replayed():
    program = vt.program(lambda v: replay(transcript(), [v]), vt.vec([1, 2, 3, 4], "f32"))
    assert program.run().results[0].numpy().tolist() == [4, 3, 2, 1]


@pytest.mark.parametrize(
    "broken",
    [
        None,
        "passed",
        [],
        transcript(calls=[call(name="os.system")]),
        transcript(calls=[call(name=["_mm_shuffle_ps"])]),
        transcript(calls=[call(arguments=[{"value": 7}, {"value": 0}, 27])]),
        transcript(calls=[call(arguments=[{"value": 0}, {"value": 0}, 4096])]),
        transcript(calls=[call(results=[])]),
        transcript(outcome=[{"buffer": 0}]),
        transcript(outcome=5),
        transcript(vectors=[vector_entry(shape=[10**12])]),
        transcript(vectors=[vector_entry(shape=[-1])]),
        transcript(vectors=[vector_entry(element="object")]),
        transcript(buffers=[vector_entry(storage="disk")]),
    ],
)
def test_a_broken_transcript_fails_and_raises_nothing(broken):
    exercise = vt.exercises["reverse-4"]
    assert exercise.check(exercise.replayed(broken)).status == "failed"


def test_an_instruction_cannot_be_passed_off_as_free():
    exercise = vt.exercises["reverse-4"]
    quiet = call(name="index", arguments=[{"value": 0}, {"key": [[None, None, -1]]}], quiet=True)
    assert "not allowed" in exercise.check(exercise.replayed(transcript(calls=[quiet]))).reason

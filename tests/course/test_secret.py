"""The check that a student has when the reference is withheld."""

import itertools
import json

import pytest

import vectutor as vt
from tests.course.test_catalogue import RIGHT, WRONG
from vectutor import vector
from vectutor.course.secret import seal, unseal


def as_handed_out(exercise):
    sealed = json.loads(json.dumps(seal(exercise)))
    with vt.exercises.set_aside() as added:
        unseal(exercise.module, [sealed])
    return added[exercise.name]


@pytest.mark.slow
@pytest.mark.parametrize("name", vt.exercises)
def test_no_right_answer_fails_on_the_samples_and_a_wrong_one_does(name):
    exercise = vt.exercises[name]
    sealed = as_handed_out(exercise)
    own = [] if exercise.kind == "predict" else [exercise.solution]
    for answer in [*own, *RIGHT.get(name, [])]:
        assert sealed.check(answer).passed, sealed.check(answer)
    is_caught = any(sealed.check(answer).status == "failed" for answer in WRONG[name])
    assert is_caught or name in ("threshold-pixels", "largest-of-4")  # wrong only on rare inputs
    assert (sealed.par, sealed.statement) == (exercise.par, exercise.statement)
    assert not exercise.stub or sealed.check(exercise.stub).status == "not attempted"


def test_an_answer_that_suits_only_the_example_fails_with_a_picture(scratch_registry):
    result = as_handed_out(vt.exercises["reverse-4"]).check(lambda v: vt.vec([4, 3, 2, 1], "f32"))
    assert result.status == "failed" and "image/png" in result.verdict._repr_mimebundle_()[0]


def test_a_pointer_into_a_buffer_is_stored_through(scratch_registry):
    vt.exercises.add("back", vt.buffer([1, 2, 3]) + 1)(lambda p: vector.store(p[[1]], p - 1))
    sealed = as_handed_out(vt.exercises["back"])
    assert sealed.check(lambda p: p.__setitem__(-1, p[1])).passed
    assert sealed.check(lambda p: p.__setitem__(0, p[1])).status == "failed"


def test_what_cannot_be_sealed_is_refused_by_name(scratch_registry):
    pasted = vt.read_llvm("define i32 @f(i32 %a) {\n %b = mul i32 %a, 2\n ret i32 %b\n}")
    vt.exercises.add_rule("pasted", pasted)(lambda op: op.a + op.a)
    with pytest.raises(vt.VectutorError, match=r"not traced from Python.*secret=False"):
        seal(vt.exercises["pasted"])


@pytest.mark.parametrize("element", ["f16", "f32"])
@pytest.mark.parametrize("weights", [[0.1, -0.2, 0.1, 0], [0.1, -0.3, 0.3, -0.1], [1, 1, 1, 1]])
def test_another_order_passes_where_terms_cancel_and_a_lost_term_does_not(
    scratch_registry, element, weights
):
    def total(v, *order):
        terms = v * vt.vec(weights, element)
        return sum((terms[i] for i in order[1:]), terms[order[0]])

    add = vt.exercises.add("filter", vt.vec([1, 2, 3, 4], element), reorder=True)
    add(lambda v: total(v, 0, 1, 2, 3))
    sealed = as_handed_out(vt.exercises["filter"])
    for order in itertools.permutations(range(4)):
        assert sealed.check(lambda v: total(v, *order)).passed  # noqa: B023
    assert sealed.check(lambda v: total(v, 1, 2, 3)).status == "failed"

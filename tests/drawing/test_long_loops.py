"""Pictures of a run with long loops."""

import pytest

import vectutor as vt
from tests.ir.test_long_runs import FILL_AND_SUM, program, unrecorded
from vectutor.drawing.layout.scene import Text


def texts(scene):
    marks = [mark for _, _, mark in scene.walk()]
    inner = [text for mark in marks for text in getattr(mark, "texts", ())]
    return " ".join(mark.text for mark in [*marks, *inner] if isinstance(mark, Text))


@pytest.fixture(scope="module")
def stepper():
    return vt.steps(program(FILL_AND_SUM, "-DN=32768"))


def test_the_stepper_opens_on_the_first_vector_step(stepper):
    assert stepper.timeline.steps[stepper.slider.value - 1].name == "_mm256_loadu_ps"


def test_it_passes_over_the_middle_trips(stepper):
    steps = [stepper.timeline.steps[number - 1] for number in stepper.pages.stops]
    trips = [step.iteration[0] for step in steps if step.name == "_mm256_add_ps"]
    rest = unrecorded(stepper.timeline.trace)[1]
    assert trips == [0, 1, 2, rest.trips.start - 2, rest.trips.start - 1]
    assert rest in steps


def test_a_trip_that_differs_stays():
    text = "void f(float *x) { for (int i = 0; i < 50; i++) x[i] = i == 20 ? x[0] / 3 : x[i] * 2; }"
    stepper = vt.steps(program(text))
    steps = [stepper.timeline.steps[number - 1] for number in stepper.pages.stops]
    assert {step.iteration[0] for step in steps} == {0, 1, 2, 20, 48, 49}


def test_the_overview_counts_every_trip(stepper):
    assert "A loop of 4,096 trips" in texts(stepper.pages.overview)


def test_no_formula_reaches_across_trips_that_were_not_recorded(monkeypatch):
    monkeypatch.setattr(vt.limits, "loop_steps", 40)
    text = """__m128 f(float *x) {
      for (int i = 0; i < 50; i++) _mm_storeu_ps(x, _mm_add_ps(_mm_loadu_ps(x), _mm_set1_ps(1)));
      return _mm_sqrt_ps(_mm_loadu_ps(x));
    }"""
    stepper = vt.steps(program(text), labels="formulas")
    shown = texts(stepper.pages.alone(len(stepper.timeline.steps)))
    assert "√x′0" in shown and "+" not in shown.split("√x′0")[1]

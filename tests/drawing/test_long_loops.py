"""Pictures of a run with long loops."""

import re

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


@pytest.fixture
def short(monkeypatch):
    monkeypatch.setattr(vt.limits, "loop_steps", 40)


@pytest.mark.parametrize(
    "loops",
    [
        "for (int i = 0; i < 50; i++) { ADD; if (i == 30) s = _mm_sqrt_ps(s); }",
        "for (int i = 0; i < 50; i++) { ADD; if (i == 49) s = _mm_sqrt_ps(s); }",
        "for (int i = 0;; i++) { ADD; if (i == 49) break; s = _mm_mul_ps(s, s); }",
        "for (int i = 0; i < 50; i++) for (int j = 0; j < 60; j++) ADD;",
    ],
)
def test_the_overview_has_the_loops_that_a_whole_record_gives(monkeypatch, loops):
    add = "-DADD=s=_mm_add_ps(s,_mm_loadu_ps(x))"
    read = program(f"__m128 f(float *x, __m128 s) {{ {loops} return s; }}", add)
    monkeypatch.setattr(vt.limits, "loop_steps", 40)
    stepper = vt.steps(read)
    counts = re.findall(r"A loop of (\d+) trips", texts(stepper.pages.overview))
    assert counts == ["50", "60"][: loops.count("for")]
    assert all(map(stepper.pages.page, stepper.pages.stops))


def test_work_that_begins_after_the_record_ends_has_a_step(short):
    text = "void f(float *x) { for (int i = 0; i < 99; i++) if (i > 90) x[0] += 1; x[1] = x[0]; }"
    assert len(unrecorded(program(text).run())) == 1


def test_an_input_that_was_overwritten_is_told_from_the_old_one_and_can_be_followed(short):
    text = """__m128 f(float *x) {
      for (int i = 0; i < 64; i++) x[i] = 7;
      return _mm_sqrt_ps(_mm_loadu_ps(x + 60));
    }"""
    stepper = vt.steps(program(text), labels="formulas", highlight="x′61")
    assert "√x′60" in texts(stepper.pages.alone(len(stepper.timeline.steps)))


def test_a_program_that_meets_the_limit_still_opens_on_its_vectors(short, monkeypatch):
    monkeypatch.setattr(vt.limits, "steps", 300)
    text = """int main(void) { __m128 s = _mm_set1_ps(1);
      for (int i = 0; i < 1e9; i++) s = _mm_add_ps(s, _mm_sqrt_ps(s)); }"""
    stepper = vt.steps(program(text))
    assert stepper.timeline.steps[stepper.slider.value - 1].name.startswith("_mm_")
    assert "past the limit" in stepper.panels[0].message.value

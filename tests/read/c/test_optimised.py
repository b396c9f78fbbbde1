"""What clang makes of a plain loop: its stages, remarks and assembly, and the controls."""

import numpy as np
import pytest

import vectutor as vt
from vectutor.drawing.analysis.timeline import Timeline

SAXPY = """\
void saxpy(float *y, const float *x, float a, int n) {
  for (int i = 0; i < n; i++)
    y[i] += a * x[i];
}
"""
TWO_LOOPS = """\
void scale(float *y, const float *x, int n) {
  float s = 0;
  for (int i = 0; i < n && s >= 0; i++) s += x[i];
  for (int i = 0; i < n / 7; i++) y[i] = x[i] * s;
}
"""
SUM = """\
float sum(const float *x, int n) {
  float total = 0;
  for (int i = 0; i < n; i++) total += x[i]; // <b>not markup</b>
  return total;
}
"""


def stages(trace):
    return {step.stage for step in trace.shown}


@pytest.mark.parametrize(("target", "lanes"), [("neon", 4), ("avx2", 8), ("avx512", 16)])
def test_the_default_size_reaches_the_checks_the_body_and_the_tail(target, lanes):
    program = vt.read_c(SAXPY, options=f"-O2 --target={target}")
    trace = program.run()
    assert stages(trace) >= {"alias checks", "vector body", "scalar loop"}
    products = [step for step in trace.shown if (step.stage, step.name) == ("vector body", "fmul")]
    assert {(step.site.line, step.results[0].shape) for step in products} == {(3, (lanes,))}
    y, x, a, n = (example.numpy() for example in program.examples.values())
    assert trace.buffers[0].numpy()[:n].tolist() == (y + a * x)[:n].tolist()


def menu(program):
    return {name.partition(", ")[0] for name, _ in Timeline.of(program).groups()}


@pytest.mark.parametrize("n", [253, 254, 255])
def test_the_menu_of_a_long_run_has_every_stage(n):
    program = vt.read_c(TWO_LOOPS, options="-O2", n=n)
    assert menu(program) >= {"alias checks", "vector body", "vector tail", "scalar loop"}


@pytest.mark.parametrize(
    ("loop", "stage"),
    [
        ("for (int i = 0; i < n; i += 2) y[i / 2] = x[i] + x[i + 1];", "vector body"),
        ("for (int i = 0; i < n / 4; i++) y[i] = x[i] + 1;", "vector body"),
        ("for (int i = 0; i < n; i++) y[i] += x[i]; // as _mm256_add_epi32 does", "vector body"),
        ("for (int i = 0; i < 64; i++) y[i] += x[i];", "unrolled vector body"),
        ("int i = 0; while (i < 64) { y[i++] = n; }", "unrolled vector body"),
        ("while (n--) for (int i = 0; i < 64; i++) y[n * 64 + i] += x[i];", "unrolled vector body"),
    ],
)
def test_a_loop_that_clang_vectorises_shows_its_body(loop, stage):
    program = vt.read_c(
        f"void f(int *restrict y, const int *x, int n) {{\n{loop}\n}}", options="-O2"
    )
    assert any(text.startswith("vectorized loop") for _, text in program.remarks)
    stores = [step for step in program.run().shown if step.name == "store"]
    assert stores[0].stage == stage and stage in menu(program)


def test_a_function_from_the_chooser_reaches_its_body_too():
    quarter = "void quarter(int *y, int n) { for (int i = 0; i < n / 4; i++) y[i]++; }"
    assert "vector body" in menu(vt.read_c(SAXPY + quarter, options="-O2").functions["quarter"]())


def test_a_trip_count_stays_within_the_arrays_given():
    text = "void f(int *restrict y, int n) { for (int i = 0; i < n / 4; i++) y[i]++; }"
    assert vt.read_c(text, options="-O2", y=[0] * 12).run().buffers[0].numpy().tolist() == [1] * 12
    assert "vector body" not in menu(vt.read_c(text, options="-O2", n=8))


def test_vectors_that_are_not_the_loop_vectorisers_are_in_none_of_its_stages():
    text = """void f(float *restrict y, float *z, int n) {
      z[0] += 1; z[1] += 1; z[2] += 1; z[3] += 1;
      int i = 0;
      for (; i + 8 <= n; i += 8) _mm256_storeu_ps(y + i, _mm256_sqrt_ps(_mm256_loadu_ps(y + i)));
      for (; i < n; i++) y[i] *= 2;
    }"""
    steps = vt.read_c(text, options="-O2", n=19).run().shown
    wide = {(step.site.line, step.stage) for step in steps if any(v.shape for v in step.operands)}
    assert wide == {(2, ""), (4, "")} and steps[-1].stage == "scalar loop"


def test_scalar_code_between_two_unrolled_loops_is_in_neither():
    source = """void f(float *restrict a, float *restrict b, float *restrict c) {
      for (int i = 0; i < 64; i++) a[i] += b[i];
      c[0] += c[9];
      for (int i = 0; i < 64; i++) b[i] *= 2;
    }"""
    stages = {(step.site.line, step.stage) for step in vt.read_c(source, options="-O2").run().shown}
    assert stages == {(2, "unrolled vector body"), (3, ""), (4, "unrolled vector body")}


def test_buffers_that_overlap_take_the_scalar_loop():
    memory = vt.buffer(np.ones(65, np.float32))
    trace = vt.read_c(SAXPY, options="-O2").run(memory + 1, memory, 1, 64)
    assert stages(trace) - {""} == {"alias checks", "scalar loop"}
    assert memory.numpy().tolist() == list(range(1, 66))


def test_remarks_stand_on_their_lines_and_assembly_has_no_directives():
    program = vt.read_c(SUM, options="-O2")
    assert any(line == 3 and "reorder floating-point" in text for line, text in program.remarks)
    assert any(line == 3 and "vaddss" in text for line, text in program.assembly)
    assert not any(text.startswith(("  .", ".Ltmp")) for _, text in program.assembly)


def test_the_controls_compile_again():
    stepper = vt.steps(vt.read_c(SUM, options="-O2"))
    _, compiler = stepper.panels
    assert "not vectorized" in repr(stepper)
    assert "&lt;b&gt;not markup" in compiler.listings.value
    compiler.fast_math.value = True
    assert "vectorization width: 8" in compiler.listings.value and "ymm" in compiler.listings.value
    compiler.trips.value = 20
    compiler.target.value = "neon"
    assert "vectorization width: 4" in repr(stepper) and ".4s" in compiler.listings.value
    assert float(stepper.timeline.trace.results[0]) == sum(range(1, 21))
    compiler.level.value = "-O0"
    assert not compiler.listings.value
    assert [step.name for step in stepper.timeline.steps] == ["load", "fadd"] * 20


def test_given_inputs_outlast_a_compile_and_a_body_that_they_miss_is_named():
    stepper = vt.steps(vt.read_c(SUM, options="-O2 -ffast-math --target=neon", n=9))
    _, compiler = stepper.panels
    assert not compiler.note.value
    compiler.target.value = "avx512"
    assert float(stepper.timeline.trace.results[0]) == sum(range(1, 10))
    assert "vector body does not run" in compiler.note.value


def test_a_stepper_that_shows_only_an_error_saves_no_earlier_build(tmp_path):
    stepper = vt.steps(vt.read_c(f"{SUM}\n#ifdef __aarch64__\n#error no\n#endif", options="-O2"))
    stepper.panels[1].target.value = "neon"
    with pytest.raises(vt.VectutorError, match="shows an error"):
        stepper.save(tmp_path / "sum.html")


def test_a_scalar_loop_against_its_intrinsic_version():
    by_hand = """
    void saxpy(float *y, const float *x, float a, int n) {
      int i = 0;
      for (; i + 4 <= n; i += 4)
        vst1q_f32(y + i, vaddq_f32(vld1q_f32(y + i), vmulq_n_f32(vld1q_f32(x + i), a)));
      for (; i < n; i++) y[i] += a * x[i];
    }"""
    verdict = vt.compare(vt.read_c(SAXPY), vt.read_c(by_hand), n=19)
    assert verdict.kind == "proved" and "n = 19" in repr(verdict) and "overlap" in repr(verdict)
    no_tail = vt.read_c(by_hand.replace("i + 4 <= n", "i < n"))
    assert vt.compare(vt.read_c(SAXPY), no_tail, n=19).kind == "different"


def test_fast_math_reorders_a_sum_and_promises_finite_floats():
    text = """float energy(const float *x, int n) {
      float sum = 0;
      for (int i = 0; i < n; i++) sum += x[i] * x[i];
      return sum;
    }
    float twice(float x) { return x + x; }"""
    plain, fast = (
        {name: vt.read_c(text, name, options=options) for name in ("energy", "twice")}
        for options in ("", "-O2 --target=neon -ffast-math")
    )
    verdict = vt.compare(plain["energy"], fast["energy"], n=8)
    assert verdict.kind == "reordered" and "no NaN or infinity" in repr(verdict)
    assert "undefined" not in repr(verdict)
    assert "gives an undefined value" in vt.compare(plain["twice"], fast["twice"]).summary

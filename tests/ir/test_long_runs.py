"""A long loop or recursion runs with no record, and gives what it would give with one."""

import gc
import tracemalloc

import numpy as np
import pytest

import vectutor as vt
from vectutor.ir.unrecorded import Unrecorded
from vectutor.support import progress
from vectutor.support.errors import LimitError, UndefinedBehaviourError

HEADERS = "#include <immintrin.h>\n#include <stdio.h>\n"
FILL_AND_SUM = """static float a[N];
int main(void) {
  for (int i = 0; i < N; i++) a[i] = i % 7;
  __m256 s = _mm256_setzero_ps();
  for (int i = 0; i < N; i += 8) s = _mm256_add_ps(s, _mm256_loadu_ps(a + i));
  printf("%g\\n", s[0]);
}"""


def program(text, options=""):
    return vt.read_c(HEADERS + text, options=options)


def unrecorded(trace):
    return [step for step in trace.shown if isinstance(step, Unrecorded)]


@pytest.fixture
def short(monkeypatch):
    monkeypatch.setattr(vt.limits, "loop_steps", 40)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_long_set_up_runs_within_the_default_limits(level):
    trace = program(FILL_AND_SUM, f"-DN=32768 {level}").run()
    assert trace.output == f"{sum(i % 7 for i in range(0, 32768, 8))}\n"
    assert len(trace.steps) < 2 * vt.limits.loop_steps


def test_the_trips_add_up():
    trace = program(FILL_AND_SUM, "-DN=32768").run()
    assert [step.trips.stop for step in unrecorded(trace)] == [32768, 4096]
    stores = [step for step in trace.steps if any(each.writes for each in step.accesses)]
    assert len(stores) == unrecorded(trace)[0].trips.start


@pytest.mark.parametrize(
    "loop",
    ["while (i < 300 && x < 1e9) x += i++;", "do x += i; while (++i < 300);"],
)
def test_the_test_that_ends_a_loop_is_no_trip(short, loop):
    trace = program(f"float f(float x) {{ int i = 0; {loop} return x; }}").run(0)
    assert float(trace.results[0]) == sum(range(300))
    assert unrecorded(trace)[0].trips.stop == 300


def test_memory_does_not_grow_with_the_trips(short):
    text = """int main(void) {
      static float a[64];
      for (int i = 0; i < N; i++) {
        float t[4];
        _mm_storeu_ps(t, _mm_set1_ps(i));
        a[i % 64] += t[i % 4] / (i % 3);
      }
    }"""

    def peak(trips):
        read = program(text, f"-DN={trips}")
        tracemalloc.start()
        read.run()
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    few = peak(200)
    assert peak(4000) < few + 50_000


def test_a_buffer_that_was_passed_in_is_stored_to_and_keeps_its_past(short):
    x = vt.buffer(range(100), "f32")
    text = "void f(float *x) { for (int i = 1; i < 100; i++) x[i] += x[i - 1]; x[0] = x[99]; }"
    trace = program(text).run(x)
    sums = np.cumsum(range(100))
    assert x.numpy().tolist() == [sums[-1], *sums[1:]]
    assert trace.buffers == (x,)
    stores = [each for step in trace.steps for each in step.accesses if each.writes]
    first, last = (x.at(each.version).to_numpy(x.type) for each in (stores[0], stores[-1]))
    assert (first.tolist(), last.tolist()) == ([*range(100)], sums.tolist())


def test_vector_code_that_no_step_has_shown_is_recorded(short):
    text = """__attribute__((noinline)) int rare(int i) {
      return _mm_cvtsi128_si32(_mm_abs_epi32(_mm_set1_epi32(-i)));
    }
    int main(void) {
      int total = 0;
      for (int i = 0; i < 1000; i++) total += i % 400 == 399 ? rare(i) : 1;
      printf("%d\\n", total);
    }"""
    trace = program(text).run()
    assert trace.output == f"{998 + 399 + 799}\n"
    (step,) = (step for step in trace.steps if step.name == "_mm_abs_epi32")
    assert (step.iteration, step.results[0].numpy().tolist()) == ((399,), [399] * 4)


def test_recursion(short):
    text = """int fib(int n) { int pair[2] = {n - 1, n - 2};
      return n < 2 ? n : fib(pair[n & 1]) + fib(pair[~n & 1]); }
    int main(void) { printf("%d\\n", fib(15)); }"""
    trace = program(text).run()
    assert trace.output == "610\n"
    assert len(trace.steps) < 1000


def test_what_is_printed_keeps_its_order(short):
    text = 'int main(void) { for (int i = 0; i < 99; i++) printf("%d ", i); puts("end"); }'
    assert program(text).run().output == " ".join([*map(str, range(99)), "end\n"])


def test_many_long_loops_share_the_record():
    loops = "for (int i = 0; i < 2000; i++) x += i;" * 40
    trace = program(f"double f(double x) {{ {loops} return x; }}").run(0)
    assert float(trace.results[0]) == 40 * sum(range(2000))
    assert len(trace.steps) < 5 * vt.limits.loop_steps


FAULTS = {
    "past the end": "for (int i = 0; i < 999; i += 4) _mm_storeu_ps(a + i, _mm_set1_ps(i));",
    "before the start": "for (int i = 200; i > -9; i--) a[i] = i;",
    "misaligned": "for (int i = 0; i < 800; i += 4 + (i == 400)) _mm_store_ps(a + i, v);",
    "aligned by luck": "for (int i = 0; i < 99; i++) _mm_store_ps(i < 98 ? a : b, v);",
    "constant": "for (int i = 0; i < 99; i++) *(i < 98 ? a : (float *)c) = i;",
    "out of scope": "for (int i = 0; i < 99; i++) { float *p; { float t[2]; p = i < 98 ? a : t; }"
    " p[i & 1] = i; }",
    "returned": "for (int i = 0; i < 99; i++) *local(i < 98 ? a : 0) = i;",
    "by zero": "for (int i = 99; i >= 0; i--) a[i] = 5 / i;",
    "gathered": "for (int i = 0; i < 999; i++)"
    " v = _mm_i32gather_ps(a, _mm_set_epi32(0, i, 2, 3), 4);",
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_as_it_is_with_a_record(monkeypatch, name):
    read = program(
        f"""__attribute__((noinline)) float *local(float *p) {{ float t[2]; return p ? p : t; }}
        const float c[4] = {{1}};
        int main(void) {{ _Alignas(16) float a[802]; float b[3]; __m128 v = _mm_set1_ps(1);
        {FAULTS[name]} }}"""
    )
    whole = read.try_run()
    monkeypatch.setattr(vt.limits, "loop_steps", 40)
    short = read.try_run()
    assert isinstance(short.error, UndefinedBehaviourError)
    assert len(short.steps) < len(whole.steps) / 3
    assert (str(short.error), short.failed.iteration) == (str(whole.error), whole.failed.iteration)
    assert vt.steps(short).frame


@pytest.mark.parametrize(
    "body",
    [
        "int t[2]; if (i < 90) t[i & 1] = i; if (t[i & 1] == 5000) break;",
        "x *= i < 90 ? 1 : 1000; if (x == 5) break;",
    ],
)
def test_a_branch_on_something_undefined_stops_the_run(short, body):
    trace = program(f"int main(void) {{ int x = 1; for (int i = 0; i < 99; i++) {{ {body} }} }}")
    with pytest.raises(
        UndefinedBehaviourError, match=r"undefined value.*raise vt.limits.loop_steps"
    ):
        trace.run()


def test_an_overflow_is_remarked_on(short):
    trace = program("int f(int x) { for (int i = 0; i < 99; i++)\n x += x; return x; }").run(1)
    assert not trace.results[0].data.is_defined
    assert trace.steps[-1].note == "add at line 4: signed overflow is undefined"


def test_the_limit_says_what_to_do_and_keeps_the_output(short, monkeypatch):
    monkeypatch.setattr(vt.limits, "steps", 500)
    text = 'int main(void) {\n for (unsigned i = 0; i < -1u; i++) if (i == 99) puts("so far"); }'
    trace = program(text).try_run()
    assert isinstance(trace.error, LimitError)
    assert "vt.limits.steps" in str(trace.error) and "smaller" in str(trace.error)
    assert (trace.error.site.line, trace.output) == (4, "so far\n")


def test_a_loop_that_plainly_never_ends_meets_the_limit_at_once(short, monkeypatch):
    monkeypatch.setattr(vt.limits, "steps", 500)
    trace = program("void f(float *x, int n) { for (int i = 0; i < n;) x[i] += 1; }").try_run()
    assert isinstance(trace.error, LimitError) and not unrecorded(trace)


def test_a_slow_run_shows_progress_on_a_terminal(monkeypatch, capsys):
    read = program(FILL_AND_SUM, "-DN=32768")
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    read.run()
    shown = capsys.readouterr().err
    assert "main is running: 0% of the step limit" in shown and shown.endswith("\r\x1b[K")


def test_an_input_that_nothing_uses(short):
    text = """int calls; void f(int n, int unused) { if (n) { f(n - 1, 0); calls++; f(n - 1, 0); } }
    int main(void) { int t = 0; for (int i = 0; i < 99; i++) { int before = t; t = i; }
      f(8, 0); printf("%d", calls); }"""
    assert program(text).run().output == "255"


def test_a_fault_deep_in_a_recursion(short):
    text = "int a[90]; int f(int n) { int *p = a + n; *p = n; return f(n + 1) + *p; }"
    with pytest.raises(UndefinedBehaviourError, match=r"would go to a\[90\]"):
        program(text).run(0)


def test_endless_recursion_is_blamed_on_its_call(short):
    text = """int f(int n) { return n > 5 ? 1 + f(n + 1) : 0; }
    int main(void) { int s = 0; for (int i = 0; i < 99; i++) s += f(i == 90 ? 6 : 0); return s; }"""
    assert program(text).try_run().error.site.line == 3


def test_a_result_keeps_a_buffer_that_was_made_with_no_record(short):
    text = """func.func @f() -> memref<1xindex> {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = arith.constant 99 : index
      %first = memref.alloc() : memref<1xindex>
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %first) -> (memref<1xindex>) {
        %b = memref.alloc() : memref<1xindex>
        memref.store %i, %b[%c0] : memref<1xindex>
        scf.yield %b : memref<1xindex> }
      return %r : memref<1xindex> }"""
    (result,) = vt.read_mlir(text).run().results
    gc.collect()
    assert result.numpy().tolist() == [98]

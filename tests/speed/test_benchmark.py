"""Native runs. No test here depends on how long anything takes."""

import ctypes
import platform
import re
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest

import vectutor as vt
from vectutor import neon, vector, x86
from vectutor.course.registry import Exercises
from vectutor.read.c import installation
from vectutor.read.c.process import zig_bytes
from vectutor.speed.timing import growth, native
from vectutor.speed.timing.harness import Harness
from vectutor.speed.timing.workload import workload_of

X = vt.buffer(range(64), "f32")
V = vt.vec(range(4), "f32")
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it is for an x86 CPU")


def scalar(x, n):
    return vt.loop(n, 1, lambda i, total: total + x[i], 0.0)


def in_lanes(x, n):
    return vt.loop(n, 4, lambda i, total: total + vector.load(x + i, 4), [0.0] * 4)


SCALAR, IN_LANES = vt.program(scalar, X, 64), vt.program(in_lanes, X, 64)


def after(trouble):
    return vt.read_c(f"""
        void kernel(volatile int *x, long n) {{
            for (long i = 0; i < n; i++) x[i] = 1;
            if (n > 5000) {trouble};
        }}""")


@pytest.fixture(autouse=True)
def few_steps(monkeypatch):
    monkeypatch.setattr(growth, "_ENOUGH_STEPS", 200)


@pytest.fixture
def clock(monkeypatch):
    """Set `.seconds` to a function of n, which stands in for each child's answer."""

    def timed(runs):
        clock.runs += runs
        n = int(runs[0].what.rpartition(" ")[2].replace(",", ""))
        return [[clock.seconds(n)] * native.BATCHES for _ in runs]

    clock = SimpleNamespace(seconds=lambda n: n * 1e-9, runs=[])
    monkeypatch.setattr(native, "timed", timed)
    return clock


@pytest.fixture
def no_child(monkeypatch):
    monkeypatch.setattr(native, "timed", lambda *_: pytest.fail("code was run natively"))


def test_it_gives_seconds_by_program_and_size_and_its_text_has_none():
    result = vt.benchmark(SCALAR, IN_LANES, SCALAR, n=[4000, 64])
    assert result.seconds.shape == (3, 2) and (result.seconds > 0).all()
    assert result.sizes == (4000, 64) and result.speed_ups[0].tolist() == [1, 1]
    data, metadata = result._repr_mimebundle_()
    text = "A benchmark of scalar (1), in_lanes and scalar (3) at n = 4000 and 64."
    assert data["text/plain"] == repr(result) == text
    assert data["image/png"].startswith(b"\x89PNG") and " ns, " in metadata["image/png"]["alt"]


def test_one_program_at_one_size_is_drawn_with_its_name_as_it_is():
    program = vt.program(lambda v: v + v, V)
    program.name = r"_$\frac$"
    figure = vt.draw(vt.benchmark(program, n=100))
    figure.draw_without_rendering()
    assert [text.get_text() for text in figure.legends[0].get_texts()] == [program.name]


def called(program, n, tmp_path):
    """The memory after one pass of the harness, in this process."""
    harness, job = Harness(program), workload_of(program, {}).job(n)
    (path := tmp_path / "kernel.so").write_bytes(native.build("kernel", harness.source(job)))
    memory = harness.memory(job)
    regions = [
        np.resize(np.frombuffer(pattern or b"\0", np.uint8), size)
        for pattern, size in zip(memory.patterns, memory.sizes, strict=True)
    ]
    places = [regions[region].ctypes.data + offset for region, offset in memory.places]
    counts = ctypes.c_int64(job.calls), ctypes.c_int64(1)
    ctypes.CDLL(str(path)).vectutor_repeat((ctypes.c_void_p * len(places))(*places), *counts)
    return regions


def test_the_harness_works_on_all_n_elements(tmp_path):
    x, *_, result = called(SCALAR, 5000, tmp_path)
    assert result.view(np.float32)[0] == x.view(np.float32)[:5000].sum(dtype=np.float64)


def test_the_harness_calls_a_kernel_of_registers_on_every_block(tmp_path):
    rows, mask = vt.vec([[1, 2, 3], [4, 5, 6]], "i32"), vt.vec([True, False, True])
    program = vt.program(lambda m, on, k: vector.select(on, m[1], m[0]) * k, rows, mask, 10)
    results = called(program, 60, tmp_path)[-1].view(np.int32)
    assert results[:40].reshape(10, 4)[:, :3].tolist() == [[40, 20, 60]] * 10


@on_x86
def test_a_store_that_nothing_reads_is_still_made():
    kept = vt.buffer([0.0] * 4, "f32")
    program = vt.program(lambda v: vector.store(v * 12345.678, kept), V)
    source = Harness(program).source(workload_of(program, {}).job(4))
    assert np.float32(12345.678).tobytes() in native.build("kernel", source)


def test_a_time_that_stops_growing_is_doubted_wherever_it_is_shown(clock):
    assert vt.benchmark(SCALAR, n=[10**6]).cautions == ()
    clock.seconds = lambda n: min(n, 9000) * 1e-9
    result = vt.benchmark(SCALAR, n=[10**6])
    [caution] = result.cautions
    assert "scalar takes little longer at n = 1,000,000" in caution and caution in result.table
    assert any("takes little longer" in text.get_text() for text in vt.draw(result).texts)
    with pytest.warns(UserWarning, match="takes little longer"):
        _ = result.speed_ups


def test_programs_with_different_notions_of_an_element_are_doubted(clock):
    every_float = vt.program(lambda x, n: scalar(x, 3 * n), X, 8)
    [caution] = vt.benchmark(SCALAR, every_float, n=64).cautions
    assert "4 in scalar and 12 in lambda" in caution


def test_a_random_input_is_the_same_for_all_programs(clock):
    random = np.random.default_rng(0)
    vt.benchmark(SCALAR, IN_LANES, n=16, x=lambda n: random.random(n))
    assert clock.runs[0].memory.patterns[0] == clock.runs[1].memory.patterns[0]


def test_a_tile_gets_as_many_elements_as_a_matrix(clock):
    matrix = vt.program(lambda x, n: in_lanes(x, n * n), X, 8)
    vt.benchmark(matrix, vt.program(lambda x: vector.load(x, 4), X), n=32)
    assert clock.runs[1].calls == 32 * 32 // 4


def test_the_usual_sizes_end_where_they_get_slow_or_do_not_fit(clock):
    assert vt.benchmark(IN_LANES).sizes[-1] == 16_000_000
    result = vt.benchmark(vt.program(in_lanes, X, vt.vec(8, "u16")))
    assert result.sizes[-1] == 64_000 and "cannot hold 256,000" in result.table
    clock.seconds = lambda n: n * n * 1e-9
    assert vt.benchmark(IN_LANES).sizes == (1024, 4096)


def test_a_crash_is_an_error_that_names_the_size():
    with pytest.raises(vt.VectutorError, match="kernel at n = 6,000 crashed: Segmentation fault"):
        vt.benchmark(SCALAR, after("x[n << 30] = 1"), n=[100, 6000])


def test_an_endless_loop_meets_the_limit(monkeypatch):
    monkeypatch.setattr(vt.limits, "benchmark_seconds", 0.3)
    with pytest.raises(vt.VectutorError, match=re.escape("past the limit of 0.3 seconds")):
        vt.benchmark(after("for (;;) x[0] = 1"), n=[100, 6000])


def test_too_much_memory_is_refused():
    with pytest.raises(vt.VectutorError, match="benchmark_bytes"):
        vt.benchmark(SCALAR, n=[10, 2 * 10**9])


def test_a_fault_in_any_program_stops_them_all_from_running(no_child):
    with pytest.raises(vt.VectutorError, match="the model stops"):
        vt.benchmark(SCALAR, vt.program(lambda x: x[64], X), n=100)


@on_x86
@pytest.mark.parametrize(
    "program",
    [
        lambda: vt.program(neon.vrev64q_f32, V),
        lambda: vt.read_c("void f(int *x) { x[0] *= 3; }", options="-O2 --target=neon"),
    ],
)
def test_another_architecture_gets_the_estimate(program, no_child):
    with pytest.raises(vt.VectutorError, match=r"(?s)for Arm, and this CPU is x86.*on neoverse-n1"):
        vt.benchmark(program())


def test_plain_c_is_optimised_again_for_an_arm_computer(monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    program = vt.read_c("void f(int *x) { x[0] *= 3; }", options="-O2")
    assert (program.target, native.for_this_computer(program).target) == ("avx2", "neon")


@on_x86
@pytest.mark.parametrize(
    "program",
    [
        lambda: vt.program(lambda v: x86._mm512_add_ps(v, v), vt.vec(range(16), "f32")),
        lambda: vt.read_c("void f(int *x) { x[0] *= 3; }", options="-O2 --target=avx512"),
    ],
)
def test_a_feature_that_the_cpu_lacks_is_named(program, no_child, monkeypatch):
    monkeypatch.setattr(native, "_CPU", "-mcpu=skylake")
    monkeypatch.setattr(native, "build", native.build.__wrapped__)
    with pytest.raises(vt.VectutorError, match=r"(?s)needs avx512f, which .*on sapphirerapids"):
        vt.benchmark(program())


def test_with_no_clang_the_estimates_are_drawn_under_the_same_text(monkeypatch):
    monkeypatch.setattr(installation, "find_zig", lambda: None)
    result = vt.benchmark(SCALAR, IN_LANES, n=[64], or_estimate=True)
    data, metadata = result._repr_mimebundle_()
    assert data["text/plain"] == "A benchmark of scalar and in_lanes at n = 64."
    assert re.match("(?s)Not timed. Timing needs clang.*cycles", metadata["image/png"]["alt"])
    assert not result.was_timed
    with pytest.raises(vt.VectutorError, match="needs clang"):
        _ = result.seconds


def test_nothing_runs_natively_in_marking_or_checking(no_child, monkeypatch):
    exercises = Exercises()
    exercises.add("twice", V)(lambda v: v + v)
    result = exercises["twice"].check(lambda v: vt.benchmark(SCALAR) and v + v)
    assert "Nothing is timed while a function is traced" in result.reason
    monkeypatch.setenv("VECTUTOR_MARKING", "1")
    assert not vt.benchmark(SCALAR).was_timed


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: vt.benchmark(), "from 1 to 8 Programs"),
        (lambda: vt.benchmark(scalar), "wants a Program"),
        (lambda: vt.benchmark(SCALAR, n=[]), "from 1 to 100 sizes"),
        (lambda: vt.benchmark(SCALAR, n=range(1, 10**12)), "from 1 to 100 sizes"),
        (lambda: vt.benchmark(SCALAR, n=[0]), "from 1 up"),
        (lambda: vt.benchmark(SCALAR, n=[2.5]), "whole number"),
        (lambda: vt.benchmark(SCALAR, n=[2**40]), "i32, which cannot hold"),
        (lambda: vt.benchmark(SCALAR, x=lambda: 1), r"takes \(\)"),
        (lambda: vt.benchmark(SCALAR, xx=1), "has an input xx. Did you mean x"),
    ],
)
def test_bad_arguments_are_named(call, message, no_child):
    with pytest.raises(vt.VectutorError, match=message):
        call()


def test_sizes_may_be_written_as_floats():
    assert vt.benchmark(SCALAR, n=np.array([1e2, 1e3])).sizes == (100, 1000)


def built_for(target, tmp_path):
    job = workload_of(IN_LANES, {}).job(64)
    files = {"kernel.c": Harness(IN_LANES).source(job)}
    library, messages = zig_bytes(
        installation.find_zig(), [*native.BUILD, "-target", target], files
    )
    assert library, messages
    (path := tmp_path / "libkernel.so").write_bytes(library)
    return path


@pytest.mark.parametrize(
    "target", ["aarch64-macos", "x86_64-macos", "x86_64-windows", "aarch64-windows"]
)
def test_the_library_builds_for_other_systems(target, tmp_path):
    assert b"vectutor_repeat" in built_for(target, tmp_path).read_bytes()


@pytest.mark.differential
def test_the_harness_runs_on_arm(tmp_path):
    driver = """#include <stdio.h>
        void vectutor_repeat(void **, long long, long long);
        int main(void) {
            float x[] = {1, 2, 3, 4, 10, 20, 30, 40}, sums[4];
            int n = 8;
            vectutor_repeat((void *[]){x, &n, sums}, 1, 3);
            printf("%g %g", sums[0], sums[3]);
        }"""
    library, program = built_for("aarch64-linux-gnu", tmp_path), tmp_path / "driver"
    build = ["aarch64-linux-gnu-gcc", "-x", "c", "-", "-x", "none", library, "-o", program]
    subprocess.run(build, input=driver, text=True, check=True)
    run = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-E", f"LD_LIBRARY_PATH={tmp_path}"]
    assert subprocess.check_output([*run, program], text=True) == "11 44"

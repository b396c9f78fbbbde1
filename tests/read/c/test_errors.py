"""Bad C gets clang's own message, or ours with the C line."""

import sys

import psutil
import pytest

import vectutor as vt
from vectutor.read.c import process
from vectutor.support.errors import LimitError


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("p[0] = missing;", r"3:10: error: use of undeclared identifier 'missing'\n +3 \| +p\[0\]"),
        ("_mm_loadu_ps(p, p);", r"(?s)3:\d+: error: too many arguments.*'_mm_loadu_ps'"),
        ("_mm_loadu_pz(p);", r"3:3: error: .*Did you mean _mm_loadu_p[sd]"),
        ('asm("nop");', r"3:3: Inline assembly"),
        ('int system(const char *); system("true");', r"3:29: system is an external function"),
        ("*(__m128i *)p = _mm_aesimc_si128(*(__m128i *)p);", r"3:19: .*_mm_aesimc_si128"),
        ("_mm256_storeu_ps(p, _mm256_setzero_ps());", r"3:3: .*lane 6 would go to p\[6\]"),
        ("*(__m128 *)(p + 1) = _mm_setzero_ps();", r"3:\d+: .*aligned to 16"),
        ("assert(p[0] < 0);", r"3:3: assert fails"),
    ],
)
def test_an_error_has_the_line_as_pasted(line, message):
    source = f"static inline void helper(void) {{}}\nstatic void f(float *p) {{\n  {line}\n}}"
    with pytest.raises(vt.VectutorError, match=f"(?s)^<text>:{message.removeprefix('(?s)')}"):
        vt.read_c(source, p=range(6)).run()


@pytest.mark.parametrize(
    ("source", "cause"),
    [("", "no function"), ("template <int N> int f() { return N; }", "instantiate")],
)
def test_no_function(source, cause):
    with pytest.raises(vt.VectutorError, match=cause):
        vt.read_c(source)


@pytest.mark.parametrize("option", ["-fplugin=x.so", "-o", "@file", "-Xclang", "--target=sve", "'"])
def test_only_known_options_reach_the_compiler(option):
    with pytest.raises(vt.VectutorError, match=r"option|target"):
        vt.read_c("void f(void) {}", options=option)


def test_a_slow_compile_says_that_it_is_working_and_is_stopped(monkeypatch, capsys):
    monkeypatch.setattr(vt.limits, "compile_seconds", 0.2)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with pytest.raises(vt.VectutorError, match=r"limit of 0\.2 seconds"):
        process.run_zig(sys.executable, ["-c", "import time; time.sleep(60)"], {})
    assert "compiling" in capsys.readouterr().err


def test_a_time_out_ends_clang_as_well_as_zig(monkeypatch):
    doubling = "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(40))
    started = []

    def time_out(zig):
        while not started:
            assert zig.poll() is None
            started.extend(psutil.Process(zig.pid).children(recursive=True))
        raise LimitError("past the limit")

    monkeypatch.setattr(process, "_messages", time_out)
    with pytest.raises(LimitError):
        vt.read_c(f"#define M0\n{doubling}M40")
    alive = [each for each in psutil.wait_procs(started, timeout=2)[1] if each.status() != "zombie"]
    for each in alive:
        each.kill()
    assert not alive

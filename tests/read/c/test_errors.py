"""Bad C gets clang's own message, or ours with the C line."""

import sys

import pytest

import vectutor as vt
from vectutor.read.c import clang, process


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("p[0] = missing;", r"3:10: error: use of undeclared identifier 'missing'\n +3 \| +p\[0\]"),
        ("_mm_loadu_ps(p, p);", r"(?s)3:\d+: error: too many arguments.*'_mm_loadu_ps'"),
        ("_mm_loadu_pz(p);", r"3:3: error: .*Did you mean _mm_loadu_p[sd]"),
        ('asm("nop");', r"3:3: Inline assembly"),
        ('int system(const char *); system("true");', r"3:29: system is an external function"),
        ("*(__m128 *)p = _mm_rsqrt_ss(_mm_loadu_ps(p));", r"3:18: .*_mm_rsqrt_ss"),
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


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "ziglang", None)
    with pytest.raises(vt.VectutorError, match="pip install"):
        vt.read_c("void never_compiled(void) {}")


def test_a_slow_compile_says_that_it_is_working_and_is_stopped(monkeypatch, capsys):
    monkeypatch.setattr(process, "_zig", lambda: sys.executable)
    endless = ["-c", "import time; time.sleep(60)"]
    monkeypatch.setattr(clang, "run_zig", lambda _, folder: process.run_zig(endless, folder))
    monkeypatch.setattr(vt.limits, "compile_seconds", 0.2)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with pytest.raises(vt.VectutorError, match=r"limit of 0\.2 seconds"):
        vt.read_c("void slow(void) {}")
    assert "compiling" in capsys.readouterr().err

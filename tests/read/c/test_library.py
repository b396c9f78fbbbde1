"""The C library. Beside each program in programs/ is what gcc's build of it prints."""

import subprocess
from pathlib import Path

import pytest

import vectutor as vt
from tests.marks import slow_except
from vectutor.support.errors import UndefinedBehaviourError

PROGRAMS = {path.stem: path for path in sorted(Path(__file__).with_name("programs").glob("*.c"))}
ARGV, STDIN = ["-vn5", "-x", "-n", "two words", "file"], "12 1.5,-2e3\n lanes 9 qrst\nlast line"
STATUS = {"printing": 3}


@pytest.mark.parametrize("options", slow_except([""], ["", "-O2", "--target=neon"]))
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_prints_what_gccs_does(name, options):
    trace = vt.read_c(PROGRAMS[name], options=options, argv=ARGV, stdin=STDIN).run()
    assert trace.output == PROGRAMS[name].with_suffix(".out").read_text("utf-8")
    assert int(trace.results[0]) == STATUS.get(name, 0)
    assert trace.error_output == "apart\n" * (name == "printing") and not trace.notes


@pytest.mark.differential
@pytest.mark.parametrize("name", PROGRAMS)
def test_the_output_is_gccs(name, tmp_path):
    subprocess.run(["gcc", "-w", PROGRAMS[name], "-lm", "-o", tmp_path / "out"], check=True)
    command = [tmp_path / "out", *ARGV]
    ran = subprocess.run(command, input=STDIN.encode(), capture_output=True, check=False)
    assert ran.stdout == PROGRAMS[name].with_suffix(".out").read_bytes()
    assert ran.returncode == STATUS.get(name, 0)


def test_the_librarys_steps_are_quiet_and_its_faults_are_at_the_call():
    source = "#include <string.h>\nint main(void) {\n  char s[2] = {'a', 'b'};\n"
    source += "  return !strchr(s, 'c');\n}"
    trace = vt.read_c(source).try_run()
    assert isinstance(trace.error, UndefinedBehaviourError)
    assert str(trace.error).startswith("<text>:4:11: strchr reads outside s")
    inside = [step for step in trace.steps if step.name == "strchr"]
    assert inside and all(step.quiet and step.site.line == 4 for step in inside)


def test_a_vector_may_be_among_the_arguments_for_an_ellipsis():
    source = """#include <immintrin.h>
    #include <stdarg.h>
    int third(int n, ...) {
      va_list list; va_start(list, n); va_arg(list, int); return va_arg(list, __m128)[2];
    }
    int main(void) { return third(1, 9, _mm_setr_ps(4, 5, 6, 7)); }"""
    assert int(vt.read_c(source).run().results[0]) == 6


def test_a_programs_own_function_comes_before_the_librarys():
    source = "int rand(void) { return 4; }\nint main(void) { return rand(); }"
    assert int(vt.read_c(source).run().results[0]) == 4


CLOCKS = r"""
#include <stdio.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>
static double by_day(void) {
  struct timeval t; gettimeofday(&t, 0); return t.tv_sec + t.tv_usec / 1e6;
}
static double by_id(void) {
  struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9;
}
static double by_clock(void) { return (double)clock() / CLOCKS_PER_SEC; }
static double by_time(void) { return time(0); }
static double by_cycles(void) { unsigned core; _mm_lfence(); return __rdtscp(&core) / 1e9; }
static double by_halves(void) {
  unsigned low, high;
  asm volatile("CPUID\n\tRDTSC\n\tmov %%edx, %0\n\tmov %%eax, %1" : "=r"(high), "=r"(low)
               : : "%rax", "%rbx", "%rcx", "%rdx");
  return ((unsigned long)high << 32 | low) / 1e9;
}
static double by_shift(void) {
  unsigned long n;
  asm volatile("lfence; rdtsc; shl $32, %%rdx; or %%rdx, %0" : "=a"(n) : : "rdx");
  return n / 1e9;
}
int main(void) {
  double (*clocks[])(void) = {by_day, by_id, by_clock, by_time, by_cycles, by_halves, by_shift};
  for (int i = 0; i < 7; i++) {
    double start = clocks[i](), next = clocks[i]();
    sleep(5);
    printf("%.1f %.1f, ", next - start, clocks[i]() - next);
  }
  for (double start = by_id(); by_id() - start < 1;) _mm_pause();
}"""


def test_clocks_tick_and_say_so_once():
    trace = vt.read_c(CLOCKS).run()
    assert trace.output == "0.1 5.1, " * 3 + "1.0 6.0, " + "0.1 5.1, " * 3
    assert repr(trace).count("The times mean nothing") == len(trace.notes) == 1


FEATURES = {
    "sse4.2": "__SSE4_2__", "avx2": "__AVX2__", "fma": "__FMA__", "bmi2": "__BMI2__",
    "f16c": "__F16C__", "lzcnt": "__LZCNT__", "sse4a": "__SSE4A__", "gfni": "__GFNI__",
    **{f"avx512{x}": f"__AVX512{x.upper()}__" for x in ("f", "bw", "vbmi2", "vnni", "bf16")},
}  # fmt: skip


@pytest.mark.parametrize("target", slow_except(["avx2"], ["avx2", "avx512"]))
def test_the_cpu_has_what_the_compiler_says_that_the_target_has(target):
    asked = [f'!__builtin_cpu_supports("{name}")' for name in FEATURES]
    asked += ["!(b & bit_AVX2)", "!(b & bit_AVX512F)"]
    macros = [*FEATURES.values(), "__AVX2__", "__AVX512F__"]
    lines = [
        f'if (\n#ifndef {macro}\n!\n#endif\n{test}) printf("not {macro} ");'
        for test, macro in zip(asked, macros, strict=True)
    ]
    start = "int main(void) { unsigned a, b, c, d; __get_cpuid_count(7, 0, &a, &b, &c, &d);"
    source = "\n".join(["#include <cpuid.h>", start, "__builtin_cpu_init();", *lines, "}"])
    assert vt.read_c(source, options=f"--target={target}").run().output == ""


def test_a_file_is_never_written(tmp_path):
    path = (tmp_path / "times.csv").as_posix()
    body = f'FILE *f = fopen("{path}", "w"); fprintf(f, "1,2"); fclose(f); return getchar();'
    trace = vt.read_c(f"#include <stdio.h>\nint main(void) {{ {body} }}").run()
    assert not trace.output and not list(tmp_path.iterdir()) and int(trace.results[0]) == -1
    assert "times.csv is not written" in trace.notes[0] and "stdin" in trace.notes[1]


def test_arguments_may_be_one_text():
    source = "int main(int n, char **words) { while (*++words) puts(*words); return n; }"
    trace = vt.read_c(source, argv="8 'é b'").run()
    assert (trace.output, int(trace.results[0])) == ("8\né b\n", 3)
    for inputs in ({"argv": "'open"}, {"argv": [None]}, {"stdin": 5}):
        with pytest.raises(vt.VectutorError, match=next(iter(inputs))):
            vt.read_c(source, **inputs)


def test_a_sign_with_no_number_is_taken():
    source = 'int main(void) { int n; return scanf("%d", &n) + getchar(); }'
    assert int(vt.read_c(source, stdin=" -y").run().results[0]) == ord("y")


HEADERS = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
OPEN = 'FILE *f = fopen("times.csv", "w"); fclose(f);\n'


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (OPEN + 'fputs("1", f);', "fputs writes to f, whose life ended with the fclose at line 5"),
        (OPEN + "fclose(f);", "fclose releases f a second time"),
        ("FILE *f = NULL; fclose(f);", "fclose has a null pointer"),
        ("char *s = malloc(10); memset(s, 0, 40);", r"\d: memset writes 40 bytes"),
        ("return atoi(argv[1]);", "atoi is a null pointer.* the input argv"),
        ('scanf("%d", argc);', "scanf has an undefined pointer"),
        ("float *a = malloc((argc - 5) * sizeof *a);", "malloc is asked for -16 bytes"),
        ('printf("%ls", L"wide");', "'%ls' is not supported"),
        ('int wide[9]; scanf("%ls", wide);', "scanf is not supported with this argument"),
    ],
)
def test_a_wrong_call_is_told_by_its_cause(body, message):
    with pytest.raises(vt.VectutorError, match=message):
        vt.read_c(f"{HEADERS}int main(int argc, char **argv) {{\n{body}\n}}", stdin="1").run()

"""What is not modelled is refused when a run reaches it, and keeps a verdict from being sure."""

import pytest

import vectutor as vt
from tests.marks import slow_except
from vectutor.support.errors import UndefinedBehaviourError, UnsupportedError

UNKNOWN = """#include <immintrin.h>
#include <stdio.h>
int elsewhere(int); extern int outside; int (*pointer)(int) = elsewhere;
__attribute__((noinline)) long double wide(long double x) { return x * 2; }
int main(int argc, char **argv) {
  puts("before");
  switch (argc) {
    case 2: while (elsewhere(argc)); break;
    case 3: asm("int3"); break;
    case 4: { volatile long double x[2] = {argc}; return wide(x[0]); }
    case 5: return outside;
    case 6: return _mm_aesimc_si128(_mm_set1_epi32(argc))[0];
    case 7: return pointer(1);
    case 8: return !fopen("data.txt", "r");
  }
}"""
REFUSALS = [
    "elsewhere is an external function",
    "Inline assembly",
    "long double is not supported",
    "outside is an external variable",
    "The intrinsic _mm_aesimc_si128",
    "elsewhere is an external function",
    "fopen is not modelled for reading",
]


@pytest.mark.parametrize("level", slow_except(["-O0"], ["-O0", "-O2"]))
def test_only_the_run_that_reaches_it_is_refused(level):
    program = vt.read_c(UNKNOWN, options=level)
    assert program.run().output == "before\n"
    for argc, message in enumerate(REFUSALS, 2):
        trace = program.try_run(argc=argc)
        assert isinstance(trace.error, UnsupportedError) and message in str(trace.error)
        assert trace.output == "before\n"
        assert level != "-O0" or trace.error.site.line == argc + 6


def test_a_function_that_can_never_return_is_refused_as_it_is_read():
    source = "namespace lab { int rate(float); }\nint f(float x) { return lab::rate(x); }"
    with pytest.raises(UnsupportedError, match=r"2:\d+: lab::rate is an external function"):
        vt.read_c(source)


def test_no_verdict_is_sure_of_a_program_that_can_be_refused():
    plain = vt.read_c("int f(int x) { return x; }")
    for result in ("x", "x + (x == 5)"):
        odd = vt.read_c(f"int g(int); int f(int x) {{ return x == 7 ? g(x) : {result}; }}")
        for pair in ((plain, odd), (odd, plain), (odd, odd)):
            verdict = vt.compare(*pair)
            assert verdict.kind == "tested" and " g " in verdict.summary


def test_programs_that_are_always_refused_are_not_compared():
    main = vt.read_c("int g(void); int main(void) { return g(); }")
    for pair in ((main, main), (vt.read_c("int main(void) { return 0; }"), main)):
        with pytest.raises(UnsupportedError, match="g is an external function"):
            vt.compare(*pair)


def test_a_call_through_a_null_pointer_is_a_fault():
    source = "int one(void) { return 1; }\nint (*table[2])(void) = {one};\n"
    source += "int main(int argc, char **argv) { return table[argc](); }"
    with pytest.raises(UndefinedBehaviourError, match=r"3:\d+: This call goes through a pointer"):
        vt.read_c(source).run()


def test_a_kernel_that_is_given_a_function_is_refused():
    with pytest.raises(UnsupportedError, match="function pointer"):
        vt.read_c("float f(float (*g)(float), float x) { return g(x); }")


def test_a_kernel_that_exits_or_has_the_librarys_state_is_only_tested():
    exits = vt.read_c("int f(int x) { if (x == 7) exit(1); return x; }")
    assert "exit ends the program before" in str(exits.try_run(7).error)
    assert vt.compare(vt.read_c("int f(int x) { return x; }"), exits).kind == "tested"
    first = vt.read_c("int f(void) { return 1804289383; }")
    assert (
        "state of the C library"
        in vt.compare(first, vt.read_c("int f(void) { return rand(); }")).summary
    )


@pytest.mark.parametrize(
    ("call", "shown"),
    [
        ("putchar(x == 9 ? {} : 65)", r"prints b'\xc8'"),
        ('fprintf(stderr, "%d", x == 9 ? {} : 65)', "Standard error differs"),
    ],
)
def test_a_verdict_compares_every_byte_of_both_streams(call, shown):
    pair = (vt.read_c(f"void f(unsigned char x) {{ {call.format(n)}; }}") for n in (200, 201))
    verdict = vt.compare(*pair)
    assert verdict.kind == "different" and shown in str(verdict)


@pytest.mark.parametrize("asked", ['getenv("FAST")', '__builtin_cpu_supports("avx512f")'])
def test_nothing_is_proved_from_what_the_machine_answers(asked):
    asking = vt.read_c(f"#include <stdlib.h>\nint f(int x) {{ return {asked} ? 0 : x; }}")
    verdict = vt.compare(vt.read_c("int f(int x) { return x; }"), asking)
    assert verdict.kind == "tested" and "the machine" in verdict.summary

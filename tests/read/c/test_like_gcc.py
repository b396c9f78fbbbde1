"""What gcc 12 accepts runs as gcc runs it, though clang 22 would not take it as it stands."""

import subprocess

import pytest

import vectutor as vt

LANE = "_mm_cvtsi128_si32"
# Each returns 7: its compiler and flags, and its text.
PROGRAMS = {
    "C89": (
        "gcc",
        """static n = 3;
        main() { char s[4]; long p = s; memset(s, 2, 4); bump(); return twice(s[3]) + n - 1; }
        twice(x) { return 2 * x; }
        void bump() { n++; return 0; }""",
    ),
    "pragmas": (
        "gcc -msse2",
        """#pragma GCC optimize("O3,unroll-loops")
        #pragma GCC target("avx2,fma")
        #include <x86intrin.h>
        #include <malloc.h>
        int main() { return _mm256_extract_epi32(_mm256_abs_epi32(_mm256_set1_epi32(-7)), 5); }""",
    ),
    "attribute": (
        "gcc -msse2",
        """#include <immintrin.h>
        __attribute__((target("avx2"))) int f() { return _mm256_set1_epi64x(7)[3]; }
        int main() { return f(); }""",
    ),
    "own intrinsics": (
        "gcc",
        f"""#include <emmintrin.h>
        typedef struct {{ __m128i low, high; }} __m256i;
        static __m128i _mm_mullo_epi32(__m128i a, __m128i b) {{ return _mm_add_epi32(a, b); }}
        static int _mm_extract_epi32(__m128i a, int i) {{ return {LANE}(a) + i; }}
        #define _mm_abs_epi32(a) (a)
        int main() {{
          __m256i v = {{_mm_set1_epi32(-3), _mm_set1_epi32(8)}};
          return _mm_extract_epi32(_mm_mullo_epi32(_mm_abs_epi32(v.low), v.high), 2);
        }}""",
    ),
    "an imitation": (
        "gcc",
        """typedef struct { int x[4]; } __m128i;
        __m128i _mm_set1_epi32(int x) { return (__m128i){{x + 1}}; }
        int main() { return _mm_set1_epi32(6).x[0]; }""",
    ),
    "own library names": (
        "gcc -fno-builtin",
        """typedef enum { false, true } bool;
        int y1 = 3, NAN = 1;
        static int round(int x) { return x + 2; }
        int main() { bool b = true; return round(y1) + NAN + b; }""",
    ),
    "macros before headers": (
        "gcc -std=c99",
        f"""#define _POSIX_C_SOURCE 199309L
        #define a 7
        #include <time.h>
        #include <emmintrin.h>
        int main() {{ struct timespec t = {{a}}; return {LANE}(_mm_set1_epi32(t.tv_sec)); }}""",
    ),
    "C that looks like C++": (
        "gcc",
        """#ifdef __cplusplus
        namespace mine {}
        #endif
        int main() { int new = 7, *p = (void *)&new; return *p; }""",
    ),
    "a reference": ("g++", "void f(int &x) { x = 7; } int main() { int x; f(x); return x; }"),
    "a default": ("g++", "int f(int x = 7) { return x; } int main() { return f(); }"),
    "auto": ("g++", "int main() { const auto x = 3.5; return 2 * x; }"),
    "C++17": (
        "g++",
        """int main() {
          register int concept = 300;
          char bytes[] = {concept};
          const char *text = u8"%";
          return bytes[0] - text[0];
        }""",
    ),
    "a header of std": (
        "g++",
        "#include <iostream>\nint main() { return std::max<uint8_t>(7, std::abs(-2)); }",
    ),
    "shuffles": (
        "gcc",
        """typedef float v4sf __attribute__((vector_size(16)));
        typedef unsigned v4su __attribute__((vector_size(16)));
        int main() {
          v4sf a = __builtin_shuffle((v4sf){1, 2, 3, 4}, (v4su){3, 2, 5, 0});
          v4sf b = __builtin_shuffle(a, a * 10, (v4su){0, 6, 11, 7});
          return b[1] - b[0] + b[2] - b[3];
        }""",
    ),
    "gcc's builtins": (
        "gcc",
        """typedef float v4sf __attribute__((vector_size(16)));
        typedef short v8hi __attribute__((vector_size(16)));
        int main() {
          v4sf a = {1, 10, 3, 4}, b = __builtin_ia32_subps(a, (v4sf){0, 2});
          v8hi c = {0, 5}, d = {0, 4};
          return b[1] + __builtin_ia32_pcmpgtw128(c, d)[1];
        }""",
    ),
    "gcc's second names": (
        "gcc",
        """#include <emmintrin.h>
        int main() {
          __m128d d = _mm_cvtsi64x_sd(_mm_setzero_pd(), 3);
          return _mm_cvtsi128_si64x(_mm_cvtsi64x_si128(4)) + _mm_cvttsd_si64x(d);
        }""",
    ),
    "zeroed": (
        "g++",
        "int main() { int n = 3; int a[n] = {0}; float b[n][n]{}; return 7 + a[2] + b[2][2]; }",
    ),
    "zeroed beside a static": (
        "g++",
        """int f(int n) { int a[n] = {0}; static int calls[1] = {0}; return a[1] + ++calls[0]; }
        int main() { f(2); return 5 + f(2); }""",
    ),
    "C that may be C++": (
        "gcc",
        "#ifdef __cplusplus\n#include <cstdlib>\n#endif\nint main() { return 3 + sizeof 'a'; }",
    ),
    "the last level": (
        "gcc -Ofast -O2",
        "#ifndef __FAST_MATH__\nint main() { return 7; }\n#endif",
    ),
    "scalar intrinsics": (
        "gcc -mpopcnt",
        "#include <immintrin.h>\nint main() { return _popcnt32(7) + _bit_scan_forward(16); }",
    ),
    "OpenMP": (
        "gcc -fopenmp",
        """#include <omp.h>
        int main() {
          int sum = 0;
          omp_set_num_threads(4);
          #pragma omp parallel for simd reduction(+ : sum)
          for (int i = 0; i < 4; i++) sum += i;
          #pragma omp parallel
          if (omp_get_thread_num() == omp_get_num_threads() - 1) sum++;
          return sum;
        }""",
    ),
    "branches for others": (
        "gcc",
        f"""#if defined __ARM_FEATURE_SVE
        #include <arm_sve.h>
        int main() {{ return svcntw(); }}
        #elif defined __wasm_simd128__
        #include <wasm_simd128.h>
        #elif defined __ARM_NEON
        #include <arm_neon.h>
        int main() {{ return vaddvq_s32(vdupq_n_s32(1)); }}
        #else
        #include <emmintrin.h>
        int main() {{ return {LANE}(_mm_set1_epi32(7)); }}
        #endif""",
    ),
}


SLOW = ("own intrinsics", "a header of std", "attribute", "pragmas", "gcc's builtins")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in PROGRAMS]
)
def test_it_runs(name):
    command, text = PROGRAMS[name]
    assert int(vt.read_c(text, options=command.split()[1:]).run().results[0]) == 7


@pytest.mark.differential
@pytest.mark.parametrize(("command", "text"), PROGRAMS.values(), ids=PROGRAMS)
def test_gcc_agrees(command, text, tmp_path):
    (tmp_path / "a.c").write_text(text)
    subprocess.run([*command.split(), "-w", "a.c"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"], check=False).returncode == 7


@pytest.mark.parametrize(
    ("header", "kernel", "step"),
    [
        ("intrin.h", f"{LANE}(_mm_set1_epi32(7))", LANE),
        ("arm_neon.h", "vaddv_s32(vcreate_s32(7))", "vaddv_s32"),
    ],
)
def test_main_and_the_intrinsics_may_be_in_a_header(tmp_path, header, kernel, step):
    (tmp_path / "harness.h").write_text(
        f"#include <{header}>\n#define SEVEN {kernel}\nint f(void);\nint main() {{ return f(); }}"
    )
    (tmp_path / "a.c").write_text('#include "harness.h"\nint f(void) { return SEVEN; }')
    program = vt.read_c(tmp_path / "a.c")
    trace = program.run()
    assert (program.name, int(trace.results[0]), trace.shown[-1].name) == ("main", 7, step)


@pytest.mark.parametrize(
    "start",
    [
        "#define INLINE static inline\nINLINE int",
        "#define FORCE(type) static __inline__ type\nFORCE(int)",
        "#define av_always_inline inline\nav_always_inline\nint",
        "  GIVEN unsigned int",
    ],
)
@pytest.mark.parametrize("language", ["-xc", "-xc++"])
def test_a_function_that_a_macro_makes_inline_is_found(start, language):
    text = f"{start} f(int x) {{ return x + 1; }}"
    assert int(vt.read_c(text, options=["-DGIVEN=static", language], x=6).run().results[0]) == 7


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("typedef int32x4_t __m128i;\n__m128i f(__m128i a) { return vaddq_s32(a, a); }", "neon"),
        (
            "#include <arm_neon.h>\n#define _mm_add_ps vaddq_f32\n#ifdef X86\n__m128 g();\n#endif\n"
            "float32x4_t f(float32x4_t a) { return _mm_add_ps(a, a); }",
            "neon",
        ),
        ('int f(void) { return sizeof "_mm512_add_ps, vaddq_f32()"; }', "avx2"),
        ("__m512 f(__m512 a) { return a + a; }", "avx512"),
    ],
)
def test_the_target_is_plain_from_the_code(text, target):
    assert vt.read_c(text).target == target


def test_an_array_of_variable_length_is_not_zeroed_in_place_of_its_constructors():
    text = "struct P { int x = 5; };\nint main() { int n = 2; P a[n] = {}; return a[1].x; }"
    with pytest.raises(vt.VectutorError, match="give this array a constant length"):
        vt.read_c(text, options="g++")

"""Blocks of the heap: their names, and the faults that gcc's sanitizers confirm."""

import subprocess

import pytest

import vectutor as vt
from tests.marks import slow_except
from vectutor.support.errors import LimitError, UndefinedBehaviourError

HEADERS = "#include <immintrin.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
MALLOC = "float *a = (float *)malloc(32);\n"
# Each body starts at line 6. With each are our message and the sanitizer's.
FAULTS = {
    "past the end": (
        MALLOC + "a[8] = 1; free(a);",
        r"7:\d+: store writes outside a: .*a\[8\]",
        "overflow",
    ),
    "before the start": (MALLOC + "a[-1] = 1; free(a);", r"7:\d+: .*a\[-1\]", "overflow"),
    "bytes for floats": (
        "float *a = (float *)malloc(10);\n_mm_storeu_ps(a, _mm_set1_ps(1)); free(a);",
        r"7:\d+: .* writes 16 bytes, but a.* has only 10 left",
        "AddressSanitizer",
    ),
    "after free": (
        MALLOC + "a[0] = 1;\nfree(a);\nreturn a[0];",
        r"9:\d+: load reads a, whose life ended with the free at line 8",
        "use-after-free",
    ),
    "after realloc": (
        MALLOC + "float *b = (float *)realloc(a, 64);\na[0] = 1;",
        r"8:\d+: store writes a, whose life ended with the realloc at line 7",
        "use-after-free",
    ),
    "after delete": (
        "float *a = new float[4]();\ndelete[] a;\nreturn a[0];",
        r"8:\d+: load reads a, whose life ended with the delete\[\] at line 7",
        "use-after-free",
    ),
    "twice": (
        MALLOC + "free(a);\nfree(a);",
        r"8:1: free releases a a second time: its life ended with the free at line 7",
        "double-free",
    ),
    "inside": (
        MALLOC + "free(a + 1);",
        r"7:1: free releases a \+ 1, which is not the start",
        "bad-free",
    ),
    "of the stack": (
        "float t[4];\nfree(t);",
        "7:1: free releases t, which is not on the heap",
        "bad-free",
    ),
    "new and free": (
        "int *a = new int;\nfree(a);",
        "7:1: .* came from new and so needs delete",
        "mismatch",
    ),
    "new[] and delete": (
        "int *a = new int[2];\ndelete a;",
        r"7:1: .* needs delete\[\]",
        "mismatch",
    ),
    "malloc and delete": (MALLOC + "delete a;", "7:1: delete .* needs free", "mismatch"),
    "in the library": (
        'char *s = (char *)malloc(4), *volatile t = (char *)"lanes";\nstrcpy(s, t);',
        "7:1: strcpy writes 6 bytes, but s has only 4 left",
        "overflow",
    ),
}


def program(body):
    return f"{HEADERS}int main() {{\n{body}\n}}"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("fault", slow_except(["after free", "twice", "new and free"], FAULTS))
def test_a_fault_stops_the_run(fault, level):
    body, message, _ = FAULTS[fault]
    with pytest.raises(UndefinedBehaviourError, match=f"^<text>:{message}"):
        vt.read_c(program(body), options=[level, "-std=c++20"]).run()


@pytest.mark.differential
@pytest.mark.parametrize("fault", FAULTS)
def test_the_sanitizer_agrees(fault, tmp_path):
    body, _, kind = FAULTS[fault]
    build = ["g++", "-w", "-fsanitize=address", "-x", "c++", "-", "-o", tmp_path / "out"]
    subprocess.run(build, input=program(body), text=True, check=True)
    ran = subprocess.run([tmp_path / "out"], capture_output=True, text=True, check=False)
    assert ran.returncode and kind in ran.stderr


@pytest.mark.parametrize("level", slow_except(["-O0"], ["-O0", "-O2"]))
def test_a_block_is_aligned_only_as_promised(level):
    def run(allocation):
        body = f"float *a = {allocation};\n_mm256_store_ps(a, _mm256_set1_ps(1)); free(a);"
        return vt.read_c(program(body), options=level).try_run().error

    assert run("aligned_alloc(32, 64)") is None and run("_mm_malloc(64, 64)") is None
    for allocation in ("malloc(64)", "_mm_malloc(64, 16)"):
        assert "only promised 16. Get it from aligned_alloc(32, size)" in str(run(allocation))


def test_a_fault_in_a_late_trip_of_a_long_loop_has_both_lines():
    body = "for (int i = 0;; i++) {\nint *a = malloc(4); *a = i;\nfree(a);\n"
    with pytest.raises(UndefinedBehaviourError, match=r"9:\d+: .* with the free at line 8"):
        vt.read_c(program(body + "if (i == 3000) return *a;\n}")).run()


def test_a_block_past_the_limit():
    with pytest.raises(
        LimitError, match=r"6:\d+: The block a, of 1,073,741,824 bytes, .*buffer_bytes"
    ):
        vt.read_c(program("char *a = malloc(1 << 30);")).run()


NAMED = """
#include <alloca.h>
#define APART __attribute__((noinline))
struct matrix { int n; double *data; };
short *everywhere;
APART void *checked(size_t n) { void *p = malloc(n); if (!p) abort(); return p; }
APART void make(int **out) { *out = malloc(16); }
APART void fill(struct matrix *m) { m->data = calloc(2, 8); }
static struct matrix matrix(void) { struct matrix m = {1, malloc(16)}; return m; }
int main(void) {
  float *a = _mm_malloc(16, 32), *rows[2];
  void *p;
  posix_memalign(&p, 64, 16);
  for (int y = 0; y < 2; y++) rows[y] = malloc(16);
  unsigned *wrapped = checked(16);
  int *given;
  make(&given);
  struct matrix b, c = matrix();
  fill(&b);
  everywhere = valloc(16);
  float *scratch = alloca(16);
  _mm_free(a);
}"""


def test_a_block_has_the_name_and_the_lanes_of_its_variable():
    steps = vt.read_c(HEADERS + NAMED).run().steps
    blocks = [f"{x.name} {x.element}" for step in steps for x in step.allocated if x.allocator]
    assert blocks == [
        *("a f32", "p u8", "rows[y] f32", "rows[y] f32", "wrapped u32", "given i32"),
        *("c.data f64", "m->data f64", "everywhere i16", "scratch f32"),
    ]

"""A run says so where gcc's order of a call's arguments could give another output."""

import subprocess

import pytest

import vectutor as vt

HEAD = """#include <emmintrin.h>
#include <stdio.h>
#include <stdlib.h>
typedef struct { long x[4]; } Wide;
static int count, table[2] = {3, 4};
static int next(void) { return ++count; }
static int step(int *state) { return ++*state; }
static int twice(const int *p) { return 2 * *p; }
static Wide wide(int x) { Wide w = {{x}}; return w; }
static double low(__m128d v) { double t[2]; _mm_storeu_pd(t, v); return t[0]; }
int main() { int s = 0; __m128d v = _mm_set1_pd(count);
"""
DEPENDING = [
    'printf("é %d %d", next(), 1 + abs(next()));',
    'printf("%f", low(_mm_set_pd(rand(), rand() % 100)));',
    'printf("%d %d", step(&s),\nstep(&s));',
]
INDEPENDENT = """printf("%d %d %f %f", twice(table), twice(table + 1), low(v), low(v + v));
printf("%ld %ld %d", wide(1).x[0], wide(2).x[0], next());
int both[] = {next(), next()};
printf("%d %d next(), next()", (next(), next()), both[0]);"""


@pytest.mark.parametrize("line", DEPENDING)
def test_the_note_names_the_line(line):
    (note,) = vt.read_c(f"{HEAD}{line} }}").run().notes
    assert note.startswith("On line 12, two arguments")


def test_optimised_code_has_the_note_too():
    assert vt.read_c(f"{HEAD}{DEPENDING[0]} }}", options="-O2").run().notes


def test_calls_that_change_nothing_and_orders_that_are_fixed_get_none():
    assert not vt.read_c(f"{HEAD}{INDEPENDENT} }}").run().notes


@pytest.mark.slow
def test_a_generator_of_cpp_counts_and_its_streams_do_not():
    text = """#include <iostream>
    #include <random>
    int main() { std::mt19937 g(1); std::uniform_int_distribution<int> d(0, 9);
      std::cout << d(g) << d(g) << std::max(d.a(), d.b());
      std::cout << std::max(d(g), d(g)); }"""
    (note,) = vt.read_c(text).run().notes
    assert note.startswith("On line 5,")


@pytest.mark.differential
@pytest.mark.parametrize("line", [*DEPENDING, INDEPENDENT])
def test_gcc_differs_just_where_there_is_a_note(line, tmp_path):
    (tmp_path / "a.c").write_text(text := f"{HEAD}{line} }}", encoding="utf-8")
    subprocess.run(["gcc", "a.c"], cwd=tmp_path, check=True)
    printed = subprocess.run([tmp_path / "a.out"], capture_output=True, check=True).stdout
    trace = vt.read_c(text).run()
    assert (trace.output != printed.decode()) == bool(trace.notes)

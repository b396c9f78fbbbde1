"""C++ programs print what g++ prints, and show their own steps and not the library's."""

import re
import subprocess
from pathlib import Path

import pytest

import vectutor as vt
from tests.differential.compilers import run
from tests.marks import slow_except
from vectutor.core.memory import buffer_at
from vectutor.support.errors import UndefinedBehaviourError, UnsupportedError

FOLDER = Path(__file__).with_name("cpp")
PROGRAMS = sorted(path.stem for path in FOLDER.glob("*.cpp"))


def printed_by_gcc(name):
    return (FOLDER / f"{name}.txt").read_text("utf-8")


@pytest.mark.differential
@pytest.mark.parametrize("name", PROGRAMS)
def test_the_expected_output_is_gccs(name, tmp_path):
    run(["g++", "-w", "-std=gnu++20", FOLDER / f"{name}.cpp", "-o", tmp_path / "a"])
    done = subprocess.run([tmp_path / "a"], capture_output=True, encoding="utf-8", check=True)
    assert done.stdout == printed_by_gcc(name)


@pytest.mark.parametrize("name", slow_except(["output", "random", "vectors"], PROGRAMS))
def test_it_prints_what_gcc_prints(name):
    assert vt.read_c(FOLDER / f"{name}.cpp").run().output == printed_by_gcc(name)


@pytest.mark.slow
@pytest.mark.parametrize("options", ["-O2", "--target=neon"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_so_it_does_with_other_options(name, options):
    assert vt.read_c(FOLDER / f"{name}.cpp", options=options).run().output == printed_by_gcc(name)


@pytest.mark.slow
@pytest.mark.parametrize("standard", ["c++11", "c++14", "c++17", "c++23"])
def test_the_headers_suit_each_standard(standard):
    source = """#include <bits/stdc++.h>
    int main() {
      std::vector<int> v = {3, 1, 2};
      std::sort(v.begin(), v.end());
      std::mt19937 engine;
      std::cout << std::setw(3) << v[0] << std::uniform_int_distribution<>(7, 7)(engine);
    }"""
    assert vt.read_c(source, options=f"-std={standard}").run().output == "  17"


@pytest.mark.slow
def test_cin_and_cerr():
    source = """#include <iostream>
    int main() {
      int n, sum = 0;
      std::string rest;
      while (std::cin >> n) sum += n;
      std::cin.clear();
      std::getline(std::cin, rest);
      std::cout << sum << rest;
      std::cerr << "apart";
    }"""
    assert vt.read_c(source, stdin="1 2\n-7 and so\non").run().output == "-4and so"


@pytest.mark.parametrize("header", slow_except(["math.h"], ["math.h", "stdlib.h", "immintrin.h"]))
def test_cs_headers_make_abs_take_a_float(header):
    source = f"""#include <cstdio>
    #include <cstdlib>
    #include <{header}>
    int main() {{ printf("%g", double(abs(-2.5f))); }}"""
    assert vt.read_c(source).run().output == "2.5"  # as with g++


def test_only_the_programs_own_steps_are_shown():
    trace = vt.read_c("""#include <immintrin.h>
    #include <iostream>
    #include <vector>
    struct Image { std::vector<short> pixels; Image() { pixels.resize(8); } };
    int main() {
      std::vector<float> a(4, 1), grown;
      std::vector<std::vector<double>> rows(2, std::vector<double>(2));
      Image image;
      grown.assign(a.begin(), a.end());
      _mm_storeu_ps(grown.data(), _mm_loadu_ps(&a[0]));
      _mm_storeu_si128((__m128i *)&image.pixels[0], _mm_castpd_si128(_mm_loadu_pd(&rows[1][0])));
      std::cout << "done " << 1.5 << std::endl;
    }""").run()
    assert trace.output == "done 1.5\n"
    assert {step.site.line for step in trace.shown} == {10, 11}
    assert {step.site.line for step in trace.steps if step.printed} == {12}
    pointers = [each for step in trace.shown for each in step.operands if each.element.pointee]
    blocks = [buffer_at(int(each.data.bits[0])) for each in pointers]
    assert [(block.name, str(block.type)) for block in blocks] == [
        ("a", "4 × f32"),
        ("grown", "4 × f32"),
        ("rows[i]", "2 × f64"),
        ("image.pixels", "8 × i16"),
    ]
    names = [x for step in trace.steps for x in (step.label, *(r.name for r in step.results))]
    assert not [name for name in names if name and re.search(r"_Z[A-Z]", name)]


@pytest.mark.slow
def test_an_algorithm_that_is_vectorised_is_shown():
    source = """#include <numeric>
    int sum(const int *a, int n) { return std::accumulate(a, a + n, 0); }"""
    trace = vt.read_c(source, options="-O2", a=range(100), n=100).run()
    assert int(trace.results[0]) == 4950
    assert any(step.label == "add" and step.results[0].shape for step in trace.shown)


@pytest.mark.slow
def test_the_functions_to_choose_from_have_their_own_names():
    program = vt.read_c("""#include <vector>
    std::vector<int> table(3);
    struct Sum { int of(int a) const; };
    int Sum::of(int a) const { return a + table[0]; }
    int main() { return Sum().of(1); }""")
    assert list(program.functions) == ["main", "of"]


@pytest.mark.parametrize("parameter", slow_except(["&a"], ["&a", "a", "*a"]))
def test_no_example_of_a_vector_is_made(parameter):
    source = f"#include <vector>\nvoid f(std::vector<float> {parameter}) {{}}"
    with pytest.raises(UnsupportedError, match="a is a std::vector, and no example"):
        vt.read_c(source)


VECTOR = "std::vector<float> v(8);\n"
# The headers, the body of main, the kind of error, and the message.
STOPS = {
    "at": (
        "vector",
        VECTOR + "// no catch (...) here\nreturn v.at(9);",
        UndefinedBehaviourError,
        "std::vector::at throws std::out_of_range: there is no element 9 in a vector of 8",
    ),
    "at, caught": (
        "vector",
        VECTOR + "try { v.at(8); } catch (...) {}",
        UnsupportedError,
        "throws std::out_of_range.* Exceptions are not supported",
    ),
    "past the end": (
        "immintrin.h vector",
        VECTOR + "_mm256_loadu_ps(&v[1]);",
        UndefinedBehaviourError,
        r"lane 7 would come from v\[8\], and v has 8 elements",
    ),
    "aligned": (
        "immintrin.h vector",
        VECTOR + "_mm256_load_ps(v.data());",
        UndefinedBehaviourError,
        "v is on the heap, where it is only promised 16",
    ),
    "moved": (
        "vector",
        VECTOR + "float *p = v.data();\nv.push_back(1);\nreturn *p;",
        UndefinedBehaviourError,
        "reads v, whose life ended with the std::vector::push_back at line 5",
    ),
    "in an algorithm": (
        "algorithm",
        "int a[3] = {3, 2, 1};\nstd::sort(a, a + 4);",
        UndefinedBehaviourError,
        r"reads outside a: the value would come from a\[3\]",
    ),
    "in a lambda": (
        "algorithm",
        "int a[2] = {3, 2};\n"
        "std::sort(a, a + 2, [](int x, int y) { int t[2] = {}; t[2] = x; return x < y; });",
        UndefinedBehaviourError,
        r"writes outside t",
    ),
    "stoi": ("string", 'return std::stoi("x");', UndefinedBehaviourError, '"x" is not a number'),
    "throw": ("stdexcept", 'throw std::runtime_error("no");', UnsupportedError, "throw is not"),
    "thread": ("thread", "std::thread([] {}).join();", UnsupportedError, "std::thread is not"),
    "file": ("fstream", 'std::ifstream in("data");', UnsupportedError, "std::ifstream is not"),
    "the rest": ("mutex", "std::mutex m;\nm.lock();", UnsupportedError, "std::mutex::lock is an"),
}


@pytest.mark.parametrize("name", slow_except(["at", "moved", "throw"], list(STOPS)))
def test_a_run_stops_at_the_programs_line(name):
    headers, body, kind, message = STOPS[name]
    includes = "".join(f"#include <{each}>\n" for each in headers.split())
    with pytest.raises(kind, match=message) as caught:
        vt.read_c(f"{includes}int main() {{\n{body}\n}}").run()
    assert caught.value.site.text == body.split("\n")[-1]

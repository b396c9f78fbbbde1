"""Flags from a Makefile have their meaning, are dropped, or are refused by name."""

import re
import subprocess

import pytest

import vectutor as vt
from vectutor.cli import main
from vectutor.magic import lanes
from vectutor.read.c.options import Options

MACROS = (
    "__SSE4_2__ __POPCNT__ __AVX__ __AVX2__ __FMA__ __AVX512F__ __AVX512VL__ __FAST_MATH__ _OPENMP"
)
MACROS += " __aarch64__ __ARM_FEATURE_DOTPROD __ARM_FEATURE_BF16_VECTOR_ARITHMETIC"
PROBE = "".join(f'#ifdef {name}\nputs("{name}");\n#endif\n' for name in MACROS.split())
SSE4 = "__SSE4_2__ __POPCNT__"
DEFINED_BY_GCC = {
    "-msse4.2 -mno-popcnt": "__SSE4_2__",
    "-msse2": "",
    "-msse4 -Os": SSE4,
    "-mavx2 -fopenmp": f"{SSE4} __AVX__ __AVX2__ _OPENMP",
    "-mfma -Ofast": f"{SSE4} __AVX__ __FMA__ __FAST_MATH__",
    "-mno-fma -march=core-avx2": f"{SSE4} __AVX__ __AVX2__",
    "-march=haswell -mno-avx": SSE4,
    "-mavx512f -mfma": f"{SSE4} __AVX__ __AVX2__ __FMA__ __AVX512F__",
    "-march=x86-64-v4": f"{SSE4} __AVX__ __AVX2__ __FMA__ __AVX512F__ __AVX512VL__",
    "-march=armv8-a+simd": "__aarch64__",
    "-mcpu=cortex-a76": "__aarch64__ __ARM_FEATURE_DOTPROD",
    "-march=armv8.2-a+bf16": "__aarch64__ __ARM_FEATURE_BF16_VECTOR_ARITHMETIC",
}


@pytest.mark.parametrize(("flags", "defined"), DEFINED_BY_GCC.items())
def test_a_flag_chooses_the_branches_that_it_does_with_gcc(flags, defined):
    program = vt.read_c(f"int main() {{\n{PROBE}}}", options=flags)
    assert program.run().output.split() == defined.split()


@pytest.mark.differential
@pytest.mark.parametrize(("flags", "defined"), DEFINED_BY_GCC.items())
def test_gcc_defines_those_macros(flags, defined):
    gcc = "aarch64-linux-gnu-gcc" if "aarch64" in defined else "gcc"
    command = [gcc, *flags.split(), "-E", "-xc", "-"]
    text = subprocess.run(command, input=PROBE, capture_output=True, text=True, check=True).stdout
    assert re.findall(r'puts\("(\w+)', text) == defined.split()


@pytest.mark.parametrize(
    ("flags", "same"),
    [
        ("gcc -Wall -Wno-unused -Werror=vla -pedantic -g3 -pthread a.c -o a -lm -L lib", ""),
        ("-mtune=native -fPIC -flto -fsanitize=address,undefined -c", ""),
        ("g++ -O", "-x c++ -O1"),
        ("-Ofast -fno-tree-vectorize", "-O3 -ffast-math -fno-vectorize -fno-slp-vectorize"),
        ("cl /O2 /EHsc /arch:AVX2 /std:c++17", "-O2 -march=haswell -std=c++17"),
    ],
)
def test_other_spellings(flags, same):
    assert Options.parse(flags.split()) == Options.parse(same.split())


@pytest.mark.parametrize(
    "flag",
    [
        *("-Wl,-Map=x", "-Wp,-MD,x", "-Wa,-al=x", "-MFx", "-fprofile-generate", "-Bfolder", "-E"),
        *(
            "-m32",
            "-march=rv64gcv",
            "-march=armv8-a+sve",
            "-mllvm",
            "-mfpmath=387",
            "-fshort-enums",
        ),
        *("-mavx2 -mfpu=neon", "a.c b.c"),
    ],
)
def test_any_other_is_refused_by_name(flag):
    with pytest.raises(vt.VectutorError, match=re.escape(flag.split()[-1])):
        Options.parse(flag.split())


@pytest.mark.parametrize(
    ("flags", "register"),
    [
        ("-msse4.2", "xmm"),
        ("-march=native", "ymm"),
        ("-mavx512f", "zmm"),
        ("-mfpu=neon", ".4s"),
        ("-march=armv9-a", ".4s"),
        ("-mavx2 --target=neon", ".4s"),
    ],
)
def test_the_optimiser_uses_the_registers_that_the_flags_allow(flags, register):
    loop = "void twice(float *y, int n) { for (int i = 0; i < n; i++) y[i] *= 2; }"
    text = " ".join(line.text for line in vt.read_c(loop, options=f"-O2 {flags}").assembly)
    assert max(re.findall(r"[xyz]mm|\.4s|\bz\d", text)) == register


@pytest.mark.parametrize(("flags", "result"), [("-mavx2", 0), ("-mavx2 -mfma", 2**-24)])
def test_nothing_is_fused_where_the_cpu_cannot(flags, result):
    text = "float f(float a, float c) { return a * a + c; }"
    program = vt.read_c(text, options=f"-Ofast {flags}", a=1 + 2**-12, c=-1 - 2**-11)
    assert float(program.run().results[0]) == result


def test_the_commands_and_the_magic_take_them(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, flags = f"int main() {{\n{PROBE}return N; }}", "-O -Wall -D N=3 -U M -o out -msse4.2 -lm"
    (tmp_path / "a.c").write_text(text)
    assert main(["run", *flags.split(), "a.c", "/arch:AVX"]) == 3
    assert capsys.readouterr().out.split() == [*SSE4.split(), "__AVX__"]
    assert [each.name for each in tmp_path.iterdir()] == ["a.c"]
    lanes(f"{flags} c --as p", text, variables := {})
    assert variables["p"].run().output.split() == SSE4.split()


def test_native_has_avx512_though_another_flag_names_less():
    text = "__m512 f(__m512 a) { return _mm512_add_ps(a, a); }"
    assert vt.read_c(text, options="-march=native -mfma").target == "avx512"


def test_two_dashes_may_stand_between_the_options_and_the_file(tmp_path):
    (path := tmp_path / "a.c").write_text("int main(int argc, char **argv) { return argc; }")
    assert main(["run", "--function", "main", "--", str(path)]) == 1
    assert main(["run", "--function", "main", str(path), "--", "a", "b"]) == 3

"""What `to_c` writes builds with no warning, and gives the model's bits on the CPU and in QEMU."""

import re

import numpy as np
import pytest

import vectutor as vt
from tests.differential.compilers import ZIG, run
from tests.differential.references import cpu_has
from tests.read.mlir.tools import SEED
from tests.write import c_programs
from tests.write.c_driver import (
    BUILDS,
    assert_gives_the_models_bits,
    assert_runs_as_the_model,
    build,
    driven,
    native_outcomes,
    written,
)
from tests.write.test_recipes import intrinsic_program, prototypes, unusual_programs
from tests.write.vector_cases import CASES, make_cases
from vectutor import neon, vector, x86
from vectutor.isa.x86 import features

pytestmark = pytest.mark.differential
on_each_build = pytest.mark.parametrize(("isa", "compiler"), BUILDS)
on_three_builds = pytest.mark.parametrize(
    ("isa", "compiler"),
    [("x86", "ubsan"), ("x86", "clang"), ("neon", "clang" if SEED % 2 else "gcc")],
)


def extensions(program):
    """What an x86 CPU needs beyond Haswell."""
    return {flag for op in program.ops for flag in features.needed(op.instruction.name)}


def without_avx512(programs):
    return [each for each in programs if not extensions(each)]


@pytest.fixture(scope="module")
def kernels():
    return without_avx512(
        [
            *c_programs.references(),
            *c_programs.lowered(),
            *c_programs.c_kernels(""),
            *c_programs.c_kernels("-O2"),
            *c_programs.llvm_features(),
            *unusual_programs(),
            c_programs.traced_dot(),
            *c_programs.integer_ops(),
            *c_programs.awkward_for_gcc(),
            *(c_programs.random_jumps(f"{SEED} {k}", 3 + k % 6) for k in range(24)),
        ]
    )


@on_each_build
def test_kernels_of_each_origin(kernels, isa, compiler):
    assert_runs_as_the_model(kernels, isa, compiler)


@on_three_builds
def test_each_vector_op(isa, compiler):
    cases = (case for name in CASES for case in make_cases(name, f"{SEED} {isa} {compiler}", 1))
    programs = [case.program for case in cases if not case.either_zero]
    assert_runs_as_the_model([x for x in programs if "bf16" not in repr(x)], isa, compiler)


@on_three_builds
def test_intrinsics(isa, compiler):
    names = [each for each in prototypes() if each.isa == isa and not features.needed(each.name)]
    programs = [intrinsic_program(each, SEED) for each in names[SEED % 25 :: 25]]
    assert_runs_as_the_model(programs, isa, compiler)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_avx512_is_run_where_the_cpu_has_it_and_else_built(compiler, tmp_path):
    names = [each for each in prototypes() if features.needed(each.name) == features.AVX512]
    programs = [each for each in c_programs.references() if extensions(each) == features.AVX512]
    programs += [intrinsic_program(each, SEED) for each in names[SEED % 50 :: 50]]
    programs.append(c_programs.packed_masks())
    if cpu_has(features.AVX512):
        assert_runs_as_the_model(programs, "x86", compiler)
    else:
        build(driven(programs), "x86", compiler, tmp_path)


@on_each_build
def test_a_product_is_rounded_before_it_is_added(isa, compiler):
    """Fused, (1 + 2⁻¹²)² − (1 + 2⁻¹¹) would be 2⁻²⁴."""
    multiply, add = {
        "x86": (x86._mm_mul_ps, x86._mm_add_ps),
        "neon": (neon.vmulq_f32, neon.vaddq_f32),
    }[isa]
    kernels = [
        lambda a, c: a * a + c,
        lambda a, c: vector.broadcast(-(a[0] * a[0]) - c[0], 4),
        lambda a, c: add(multiply(a, a), c),
    ]
    inputs = vt.vec([1 + 2**-12] * 4, "f32"), vt.vec([-1 - 2**-11] * 4, "f32")
    outcomes = native_outcomes([vt.program(each, *inputs) for each in kernels], isa, compiler)
    if isa == "neon":  # apart, since it asks for a flag
        with_a_flag = vt.program(lambda a, c: neon.vmlaq_f32(c, a, a), *inputs)
        outcomes += native_outcomes([with_a_flag], isa, compiler)
    for (result,) in outcomes:
        assert np.frombuffer(result, np.float32).tolist() == [0] * 4


def test_twice_a_number_overflows_before_it_is_added_to():
    """gcc takes a + a for 2 × a, and fused with the next sum that would give 3e38."""
    program = vt.program(lambda a, b: a + a + b, vt.vec(3e38, "f32"), vt.vec(-3e38, "f32"))
    [(result,)] = native_outcomes([program], "x86", "gcc")
    assert np.frombuffer(result, np.float32) == np.inf


def test_a_store_of_another_type_is_seen(tmp_path):
    """Each stores an int, then a float in the same place, and loads the int."""

    def by_an_intrinsic(p, i):
        p[0] = 7
        x86._mm_store_ss((p + i).view("f32"), x86._mm_set1_ps(2))
        return p[0]

    def by_a_view(p, floats):
        p[0] = 7
        floats[0] = 2
        return p[0]

    memory = vt.buffer([0], "i32")
    text = vt.program(by_an_intrinsic, memory, vt.vec(0, "i32")).to_c()
    text += vt.program(by_a_view, memory, memory.view("f32")).to_c()
    (main := tmp_path / "main.c").write_text("""
        int by_an_intrinsic(void *, int), by_a_view(void *, void *), printf(const char *, ...), p;
        int main() { printf("%x %x", by_an_intrinsic(&p, 0), by_a_view(&p, &p)); }""")
    run(["gcc", main, build(text, "x86", "gcc", tmp_path), "-o", tmp_path / "run"])
    assert run([tmp_path / "run"]) == b"40000000 40000000"


def test_wrong_bits_are_caught():
    program = c_programs.traced_dot()
    [(result, *buffers)] = native_outcomes([program], "x86", "gcc")
    assert np.frombuffer(result, np.float32) == sum(i * (i + 5) for i in range(16))
    with pytest.raises(AssertionError):
        assert_gives_the_models_bits(program, [bytes(4), *buffers])


def test_the_flags_in_the_first_line_are_enough(tmp_path):
    programs = [each for each in c_programs.references() if "-mavx512" in written(each).text]
    programs.append(
        vt.program(neon.vdotq_u32, vt.vec([0] * 4, "u32"), *[vt.vec([1] * 16, "u8")] * 2)
    )
    assert len(programs) > 1
    for text in (each.to_c() for each in programs[-3:]):
        gcc = "aarch64-linux-gnu-gcc" if "AArch64" in text else "gcc"
        flags = re.findall(r" (-\S+)", text.splitlines()[0])
        command = [gcc, *flags, "-Wall", "-Werror", "-c", "-xc", "-", "-o", tmp_path / "kernel.o"]
        run(command, input=text.encode())


def test_a_generic_loop_is_one_load_and_one_fma(tmp_path):
    (source := tmp_path / "dot.c").write_text(c_programs.traced_dot().to_c())
    flags = "-target x86_64-linux-gnu -mcpu=haswell -O2 -ffreestanding -fno-unroll-loops -g0 -S"
    run([*ZIG, *flags.split(), source, "-o", tmp_path / "dot.s"])
    mnemonics = re.findall(r"(?m)^\t(v\w+)\t.*ymm", (tmp_path / "dot.s").read_text())
    assert [each for each in mnemonics if "extract" not in each] == ["vmovups", "vfmadd231ps"]


@pytest.mark.parametrize(
    "name", ["sadd.sat", "ctpop", "cttz", "bitreverse", "bswap", "vector.reduce.smax"]
)
def test_clang_makes_as_little_of_an_integer_op_as_llc_does(name, tmp_path):
    program = c_programs.integer_op(name, 16, 8)
    source, listing = tmp_path / "f.c", tmp_path / "f.s"
    source.write_text(program.to_c())
    lean = "-O2", "-g0", "-fno-slp-vectorize", "-fomit-frame-pointer"
    run([*BUILDS["x86", "clang"], *lean, "-S", "-o", listing, source])
    theirs = run(["llc-22", "-mcpu=haswell", "-o", "-"], input=program.source.encode()).decode()
    ours, theirs = (len(re.findall(r"(?m)^\t[a-z]", x)) for x in (listing.read_text(), theirs))
    assert ours <= theirs + 1

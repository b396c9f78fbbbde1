"""The text of `Program.to_mlir` as a whole: names, comments, signatures and refusals."""

import pytest

import vectutor as vt
from tests.read.mlir.tools import mlir_opt
from tests.write.driver import read_back
from vectutor import neon, vector, x86


def split_channels():
    def split(px, gain):
        with vt.stage("deal"):
            r, _, b = neon.vld3_u8(px + 3)
        brighter = r + gain
        return brighter, b

    return vt.program(split, vt.buffer(range(32), "u8", name="px"), vt.vec(2, "u8", name="gain"))


def awkward_names():
    def kernel(a, b):
        with vt.stage('-----\n%0 "}'):
            return x86._mm_add_ps(a, b) * vt.vec([1e-45, 1e30, float("nan"), -0.0], name="%0")

    program = vt.program(
        kernel, vt.vec(range(4), "f32", name="é x"), vt.vec(range(4), "f32", name="3")
    )
    program.name = "7 <up>"
    return program


def test_the_text_has_the_users_names_stages_and_intrinsics():
    lines = split_channels().to_mlir().splitlines()
    assert lines[0].startswith(
        'func.func @split(%px: memref<32xi8> {vectutor.element = "u8"}, %gain'
    )
    assert "  // deal" in lines
    assert any(line.endswith("// vld3_u8") for line in lines)
    assert any(line.startswith("  %brighter = arith.addi %r, ") for line in lines)
    assert any("vector.load %px[%c3] : memref<32xi8>, vector<24xi8>" in line for line in lines)


@pytest.mark.parametrize("make", [split_channels, awkward_names])
def test_what_is_read_back_is_proved_the_same(make):
    assert vt.compare(make(), vt.read_mlir(make().to_mlir()), any_nan=True).kind == "proved"


def test_a_captured_buffer_becomes_a_global():
    table = vt.buffer([5, 6, 7], "i16", name="table")
    text = vt.program(lambda: vector.load(table + 1, 2)).to_mlir()
    assert text.startswith('memref.global "private" @table : memref<3xi16> = dense<[5, 6, 7]>')
    assert vt.read_mlir(text).run().results[0].numpy().tolist() == [6, 7]


def test_a_gather_of_pointers_with_no_base_round_trips():
    program = vt.read_llvm("""define <4 x float> @f(<4 x float**> %table, <4 x i1> %on) {
      %at = call <4 x float*> @llvm.masked.gather.v4p0f32(
          <4 x float**> %table, i32 8, <4 x i1> %on, <4 x float*> zeroinitializer)
      %r = call <4 x float> @llvm.masked.gather.v4f32(
          <4 x float*> %at, i32 4, <4 x i1> %on, <4 x float> zeroinitializer)
      ret <4 x float> %r
    }""")
    lowered = vt.lower(program, "gather-avx2").program
    assert lowered is not program
    expected = program.run().results[0].numpy().tolist()
    assert read_back(lowered).run().results[0].numpy().tolist() == expected != [0] * 4


def test_what_mlir_cannot_say_is_refused_with_its_line():
    program = vt.read_llvm("define void @main() {\n  call i32 @putchar(i32 65)\n  ret void\n}")
    with pytest.raises(
        vt.VectutorError, match=r"<text>:2:\d+: .*putchar.* cannot be written as MLIR"
    ):
        program.to_mlir()


@pytest.mark.differential
@pytest.mark.parametrize("make", [split_channels, awkward_names])
def test_mlir_opt_accepts_it_and_its_reprint_reads(make):
    reprinted = vt.read_mlir(mlir_opt(make().to_mlir(), "-split-input-file", "-canonicalize"))
    assert vt.compare(make(), reprinted, any_nan=True).kind == "proved"

"""Whatever LLVM IR says is modelled, refused by name, or remembered by the Program."""

import pytest

import vectutor as vt

ARM32 = 'target datalayout = "e-m:e-p:32:32-i64:64-v128:64:128-a:0:32-n32-S64"\n'
I386 = 'target datalayout = "e-m:e-p:32:32-f64:32:64-f80:32-n8:16:32-S128"\n'


def function(body, parameters="ptr %p", before=""):
    return vt.read_llvm(f"{before}\ndefine void @f({parameters}) {{\n{body}\nret void\n}}", "f")


def test_what_could_matter_is_remembered_with_its_line():
    program = vt.read_llvm("""
@weak = weak global i8 1
@outside = external global i8
define dso_local noundef i8 @f(ptr noalias dereferenceable(4) %p, float %x) local_unnamed_addr #0 {
  %q = getelementptr inbounds i8, ptr %p, i64 1
  %v = load volatile i8, ptr %q, align 1, !range !{i8 0, i8 9}, !dbg !1
  %y = tail call nsz float @llvm.fmuladd.f32(float %x, float %x, float %x) #1
  %w = load i8, ptr @weak
  %o = load i8, ptr @outside
  %s = add nsw i8 %v, 1
  ret i8 %s
}
attributes #0 = { nounwind memory(argmem: read) "target-cpu"="x86-64" "no-nans-fp-math"="false" }
attributes #1 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
""")
    assert {word: site and site.line for word, site in program.dropped.items()} == {
        "volatile": 6,
        '"denormal-fp-math"': 7,
    }


def test_a_plain_function_drops_nothing_and_a_lowering_keeps_what_was():
    body = "%v = load <4 x i32>, ptr %p, align 16\n%w = add nsw <4 x i32> %v, %v"
    assert function(body).dropped == {}
    lowered = vt.lower(function(body, "ptr returned %p"), "gather-avx512").program
    assert list(lowered.dropped) == ["returned"]
    assert [flag.name for flag in lowered.ops[-1].flags] == ["nsw"]


MASK = "<4 x i1> <i1 1, i1 0, i1 0, i1 0>"
ZEROS = "<4 x i32> zeroinitializer"


@pytest.mark.parametrize(
    "access",
    [
        "%v = load <4 x i32>, ptr %q, align 16",
        "%v = load <4 x i32>, ptr %q",
        f"store {ZEROS}, ptr %q",
        f"%v = call <4 x i32> @llvm.masked.load(ptr align 16 %q, {MASK}, {ZEROS})",
        f"%v = call <4 x i32> @llvm.masked.load(ptr %q, i32 16, {MASK}, {ZEROS})",
        f"call void @llvm.masked.store({ZEROS}, ptr align 16 %q, {MASK})",
    ],
)
def test_a_vector_access_needs_its_alignment(access):
    program = function(f"%q = getelementptr i32, ptr %p, i32 %i\n{access}", "ptr %p, i32 %i")
    program.run(range(8), 4)
    with pytest.raises(vt.VectutorError, match=r"aligned to 16 bytes, and %p \+ 1 is 4 past"):
        program.run(range(8), 1)


@pytest.mark.parametrize(
    ("before", "body", "message"),
    [
        ("", f"%t = alloca [8 x i32]\nstore {ZEROS}, ptr %t, align 16", "%t is only promised 4"),
        ("@t = global [4 x i32] zeroinitializer, align 8", f"store {ZEROS}, ptr @t, align 16",
         "@t is only promised 8"),
        ("@t = constant <2 x i8> <i8 1, i8 2>", "store i8 0, ptr @t", "@t, which is constant"),
        ("define ptr @g() {\n%t = alloca i8\nret ptr %t\n}",
         "%t = call ptr @g()\nstore i8 0, ptr %t", "writes %t, whose life ended when g returned"),
        ("", "call void @llvm.assume(i1 false)", "states a condition that is false"),
        ("", "%t = alloca i8, align 3", "power of two, not 3"),
        (ARM32, "%q = load ptr, ptr %p", "32-bit pointers"),
        (ARM32, "%t = alloca { i32, <4 x i32> }", "pads a struct of 2 fields"),
        (I386, "%t = getelementptr { double, i32 }, ptr %p, i32 1", "pads a struct of 2 fields"),
    ],
)  # fmt: skip
def test_faults_and_refusals(before, body, message):
    with pytest.raises(vt.VectutorError, match=message):
        function(body, before=before).run()


def test_another_datalayout_is_read_where_it_lays_things_out_alike():
    body = "%q = getelementptr { i32, double }, ptr %p, i32 0, i32 1\n%v = load <4 x i32>, ptr %q"
    program = function(body, before=ARM32)
    assert program.run(range(8)).steps[-1].results[0].numpy().tolist() == [2, 3, 4, 5]
    assert "datalayout" in program.dropped


def test_a_global_that_starts_undefined_is_not_zero():
    text = """@g = global { i8, i8, i8 } { i8 undef, i8 poison, i8 7 }
define <3 x i8> @f() {
  %v = load <3 x i8>, ptr @g, align 1
  ret <3 x i8> %v
}"""
    (result,) = vt.read_llvm(text).run().results
    assert repr(result).endswith("[?, ?, 7]")
    assert result.data.poison.tolist() == [False, True, False]


def test_a_constant_may_be_a_lane_of_another():
    """clang writes these when it stores a vector into part of an array that it has folded."""
    program = vt.read_llvm("""define <2 x i32> @f() {
      ret <2 x i32> <i32 extractelement (<2 x i32> bitcast (i64 u0x200000001 to <2 x i32>), i32 1),
                     i32 7>
    }""")
    assert program.run().results[0].numpy().tolist() == [2, 7]

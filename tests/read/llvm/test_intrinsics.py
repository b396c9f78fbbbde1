"""Masked memory in its three spellings, reductions, and the targets' own intrinsics."""

import numpy as np
import pytest

import vectutor as vt

SPELLINGS = {
    "typed pointers": ("i32*", "v4i32", "<4 x i32*> %at, i32 4"),
    "opaque pointers": ("ptr", "v4i32.v4p0", "<4 x ptr> %at, i32 4"),
    "alignment as an attribute": ("ptr", "v4i32.v4p0", "<4 x ptr> align 4 %at"),
}


def gather_then_scatter(pointer, suffix, address):
    return f"""
    define <4 x i32> @f({pointer} %base, <4 x i8> %ind, i4 %bits, <4 x i32> %other) {{
      %at = getelementptr i32, {pointer} %base, <4 x i8> %ind
      %mask = bitcast i4 %bits to <4 x i1>
      %r = call <4 x i32> @llvm.masked.gather.{suffix}({address}, <4 x i1> %mask, <4 x i32> %other)
      call void @llvm.masked.scatter.{suffix}(<4 x i32> %other, {address}, <4 x i1> %mask)
      ret <4 x i32> %r
    }}"""


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_off_lane_touches_nothing_and_the_last_of_a_collision_stays(spelling):
    program = vt.read_llvm(gather_then_scatter(*SPELLINGS[spelling]))
    base = vt.buffer(range(10, 16), "i32")
    trace = program.run(base + 2, [-2, 100, 3, 3], -3, [1, 2, 3, 4])
    assert trace.results[0].numpy().tolist() == [10, 2, 15, 15]
    assert base.numpy().tolist() == [1, 11, 12, 13, 14, 4]


@pytest.mark.parametrize("rule", ["gather-uniform-base", "gather-scalarize", "gather-avx2"])
def test_a_gather_lowers_as_any_other(rule):
    program = vt.read_llvm(gather_then_scatter(*SPELLINGS["opaque pointers"]))
    lowered = vt.lower(program, rule).program
    assert lowered is not program
    assert repr(lowered.run().results[0].numpy()) == repr(program.run().results[0].numpy())


def test_a_mask_written_as_undef_is_off():
    text = """define <2 x i8> @f(<2 x ptr> %p) {
      %r = call <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr> %p, i32 1, <2 x i1> undef, <2 x i8> splat (i8 9))
      ret <2 x i8> %r
    }"""  # noqa: E501
    assert vt.read_llvm(text).run().results[0].numpy().tolist() == [9, 9]


@pytest.mark.parametrize(("flags", "total"), [("", 1), ("reassoc", 2), ("fast", 2)])
def test_a_reassoc_sum_goes_by_halves_and_says_so(flags, total):
    text = f"""define float @f(<4 x float> %v) {{
      %r = call {flags} float @llvm.vector.reduce.fadd.v4f32(float -0.0, <4 x float> %v)
      ret float %r
    }}"""
    trace = vt.read_llvm(text).run([1e8, 1, -1e8, 1])
    assert float(trace.results[0]) == total
    assert ("one legal order" in trace.steps[-1].note) == bool(flags)


def test_neon_registers_pass_through_aggregates_with_no_steps():
    text = """
    %pair = type { [2 x <4 x bfloat>] }
    define %pair @f(ptr %p, [2 x <4 x bfloat>] %src) {
      %a = extractvalue [2 x <4 x bfloat>] %src, 0
      %b = extractvalue [2 x <4 x bfloat>] %src, 1
      %r = call { <4 x bfloat>, <4 x bfloat> } @llvm.aarch64.neon.ld2lane.v4bf16.p0(
          <4 x bfloat> %a, <4 x bfloat> %b, i64 1, ptr %p)
      %x = extractvalue { <4 x bfloat>, <4 x bfloat> } %r, 0
      %y = extractvalue { <4 x bfloat>, <4 x bfloat> } %r, 1
      call void @llvm.aarch64.neon.st2.v4bf16.p0(<4 x bfloat> %x, <4 x bfloat> %y, ptr %p)
      %1 = insertvalue %pair undef, <4 x bfloat> %y, 0, 0
      %2 = insertvalue %pair %1, <4 x bfloat> %x, 0, 1
      ret %pair %2
    }"""
    trace = vt.read_llvm(text).run([100, 200, *[0] * 6], [0, 1, 2, 3], [4, 5, 6, 7])
    assert [step.name for step in trace.steps] == ["vld2_lane_bf16", "vst2_bf16"]
    assert [result.numpy().tolist() for result in trace.results] == [[4, 200, 6, 7], [0, 100, 2, 3]]
    assert trace.buffers[0].numpy().tolist() == [0, 4, 100, 200, 2, 6, 3, 7]


def test_a_conversion_to_a_wider_integer_is_not_taken_for_one_that_saturates_sooner():
    text = """define i64 @f(float %x) {
      %r = call i64 @llvm.aarch64.neon.fcvtzs.i64.f32(float %x)
      ret i64 %r
    }"""
    with pytest.raises(vt.VectutorError, match="fcvtzs is not supported"):
        vt.read_llvm(text).run(1e12)


def test_an_x86_intrinsic_runs_under_its_c_name():
    text = """define <16 x i8> @f(<16 x i8> %table, <16 x i8> %ind) {
      %r = call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> %table, <16 x i8> %ind)
      ret <16 x i8> %r
    }"""
    trace = vt.read_llvm(text).run(range(10, 26), np.resize([0, 15, 16, 127, -128], 16))
    assert [step.name for step in trace.shown] == ["_mm_shuffle_epi8"]
    assert trace.results[0].numpy()[:5].tolist() == [10, 25, 10, 25, 0]


def test_a_rounding_mode_that_is_not_modelled_is_refused_and_not_ignored():
    text = """define <16 x i32> @f(<16 x float> %v) {
      %r = call <16 x i32> @llvm.x86.avx512.mask.cvtps2dq.512(<16 x float> %v, <16 x i32> undef, i16 -1, i32 MODE)
      ret <16 x i32> %r
    }"""  # noqa: E501
    assert vt.read_llvm(text.replace("MODE", "4")).run(np.full(16, 2.7)).results[0].numpy()[0] == 3
    with pytest.raises(vt.VectutorError, match="cvtps2dq"):
        vt.read_llvm(text.replace("MODE", "9"))

import numpy as np
import pytest

import vectutor as vt
from tests.lowering.programs import lanes, names, rotate_fields
from vectutor import vector


def lowered(function, size=32, element="u8"):
    program = vt.program(function, vt.buffer(range(size), element))
    return vt.lower(program, "interleave-neon")


@pytest.mark.parametrize("stride", [2, 3, 4])
@pytest.mark.parametrize(
    ("count", "element", "suffix", "calls"),
    [(8, "u8", "_u8", 1), (8, "bf16", "q_bf16", 1), (2, "i64", "q_s64", 1), (8, "f32", "q_f32", 2)],
)
def test_loads_and_stores_lose_their_shuffles(stride, count, element, suffix, calls):
    program = rotate_fields(stride, count, element)
    after = vt.lower(program, "interleave-neon").program
    work = [name for name in names(after) if name != "ptr.add"]
    assert work == [f"vld{stride}{suffix}"] * calls + [f"vst{stride}{suffix}"] * calls
    rotated = np.roll(lanes((count, stride), element), -1, axis=1).ravel()
    assert np.array_equal(after.run().inputs["target"].numpy(), rotated)
    assert vt.compare(program, after).kind == "proved"


def test_two_rounds_of_evens_and_odds_are_one_ld4():
    def quarters(x):
        even, odd = vector.deinterleave(vector.load(x, 32))
        return *vector.deinterleave(even), *vector.deinterleave(odd)

    after = lowered(quarters).program
    assert names(after) == ["vld4_u8"]
    assert [result.numpy()[1] for result in after.run().results] == [4, 6, 5, 7]


def test_a_smaller_stride_serves_where_the_largest_has_no_register():
    after = lowered(lambda x: vector.deinterleave(vector.load(x, 16)[::2])).program
    assert names(after) == ["vld2_u8", "vector.deinterleave"]


RGB_TO_BGR = """
define void @swap(ptr %source, ptr %target) {
  %wide = load <12 x float>, ptr %source
  %r = shufflevector <12 x float> %wide, <12 x float> poison, <4 x i32> <i32 0, i32 3, i32 6, i32 9>
  %g = shufflevector <12 x float> %wide, <12 x float> undef, <4 x i32> <i32 1, i32 4, i32 7, i32 10>
  %b = shufflevector <12 x float> %wide, <12 x float> undef, <4 x i32> <i32 2, i32 5, i32 8, i32 11>
  %bg = shufflevector <4 x float> %b, <4 x float> %g,
        <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %r_ = shufflevector <4 x float> %r, <4 x float> poison,
        <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison>
  %out = shufflevector <8 x float> %bg, <8 x float> %r_, <12 x i32>
         <i32 0, i32 4, i32 8, i32 1, i32 5, i32 9, i32 2, i32 6, i32 10, i32 3, i32 7, i32 11>
  store <12 x float> %out, ptr %target
  ret void
}"""


def test_llvms_form_of_an_interleaved_access():
    program = vt.read_llvm(RGB_TO_BGR)
    after = vt.lower(program, "interleave-neon").program
    assert names(after) == ["vld3q_f32", "vst3q_f32"]
    assert vt.compare(program, after).kind == "proved"


def test_a_field_may_be_padded_with_undefined_lanes():
    def padded(x):
        wide = vector.load(x, 16)
        return vector.shuffle(wide, wide, [*range(1, 16, 2), -1, -1])

    after = lowered(padded).program
    assert names(after) == ["vld2_u8", "vector.shuffle"]
    assert after.run().results[0].numpy().tolist() == [*range(1, 16, 2), 0, 0]


def test_a_field_may_go_unused():
    after = lowered(lambda x: vector.load(x, 24)[1::3]).program
    assert names(after) == ["vld3_u8"]
    assert after.run().results[0].numpy().tolist() == list(range(1, 24, 3))


def test_the_load_stays_before_a_store_that_follows_it():
    def kernel(x):
        wide = vector.load(x, 16)
        x[0] = 99
        return wide[0::2]

    after = lowered(kernel).program
    assert names(after) == ["vld2_u8", "store"]
    assert after.run().results[0].numpy()[0] == 0


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x: vector.load(x, 30)[::5], "not every use"),
        (lambda x: ((wide := vector.load(x, 32))[::2], wide + 1), "not every use"),
        (lambda x: vector.load(x, 12)[::2], "64 or 128 bits"),
        (lambda x: vector.store(vector.load(x, 32)[::-1], x), "not 2, 3 or 4 vectors"),
        (lambda x: vector.maskedload(x, [1, 0] * 8, 0)[::2], "no load or store"),
    ],
)
def test_other_patterns_stay(function, reason):
    lowering = lowered(function)
    assert not lowering.rewrites
    assert reason in " ".join(lowering.reasons)


@pytest.mark.parametrize("padding", ["undef", "poison"])
def test_a_field_keeps_the_kind_of_lane_that_pads_it(padding):
    program = vt.read_llvm(f"""define <6 x i32> @f(ptr %p) {{
      %v = load <8 x i32>, ptr %p, align 4
      %odd = shufflevector <8 x i32> %v, <8 x i32> {padding},
        <6 x i32> <i32 1, i32 3, i32 5, i32 7, i32 8, i32 9>
      ret <6 x i32> %odd
    }}""")
    lowered = vt.lower(program, "interleave-neon").program
    assert "vld2q_s32" in repr(lowered)
    (result,) = lowered.run(range(8)).results
    assert repr(result).endswith("[1, 3, 5, 7, ?, ?]")
    assert result.data.poison.tolist() == [False] * 4 + [padding == "poison"] * 2

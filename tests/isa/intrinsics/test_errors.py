"""A mistake gets an error that names it, and changes nothing."""

import pytest

import vectutor as vt
from vectutor import neon, x86

f4, f8 = vt.vec(range(4), "f32"), vt.vec(range(8), "f32")
i8, bytes16 = vt.vec(range(8), "i32"), vt.vec(range(16), "u8")
px, floats = vt.buffer(range(48), "u8"), vt.buffer(range(16), "f32")

MISTAKES = {
    "vld3q_u8 reads 48 bytes, but px + 8 has only 40 left: lane 13 of the second register would "
    "come from px[48], and px has 48 elements.": lambda: neon.vld3q_u8(px + 8),
    "_mm256_unpacklo_ps wants 8 × f32 for b, and got 8 × i32. To reinterpret the bits, use "
    "_mm256_castsi256_ps.": lambda: x86._mm256_unpacklo_ps(f8, i8),
    "use _mm256_castps_si256": lambda: x86._mm256_add_epi32(f8, i8),
    "use vreinterpretq_u16_u8": lambda: neon.vaddq_u16(bytes16, bytes16),
    "128 bits, where 64 are needed": lambda: neon.vadd_u8(bytes16, bytes16),
    "256 bits, where 128 are needed": lambda: x86._mm_add_epi32(i8, i8),
    "in every lane, use vdupq_n_u8": lambda: neon.vaddq_u8(bytes16, 3),
    "in every lane, use _mm_set1_epi8": lambda: x86._mm_adds_epu8(bytes16, 3),
    "in every lane, use _mm_set1_epi64x": lambda: x86._mm_add_epi64(bytes16, 3),
    "load it into a register first": lambda: x86._mm_add_ps(floats, f4),
    "a buffer of u16 or a pointer into one": lambda: neon.vld1q_u16(px),
    "a tuple of 2 values": lambda: neon.vst2q_u8(px, bytes16),
    "lane 3 of the second register": lambda: neon.vst2q_lane_u8(px + 47, (bytes16, bytes16), 3),
    "from 1 to 8 for n, and got 0": lambda: neon.vshrq_n_u8(bytes16, 0),
    "from 0 to 255 for imm8, and got 256": lambda: x86._mm_shuffle_ps(f4, f4, 256),
    "1, 2, 4 or 8 for scale": lambda: x86._mm256_i32gather_ps(floats, i8, 3),
    "lane 4 would come from floats[16]": lambda: x86._mm256_i32gather_ps(floats + 12, i8, 4),
    "aligned to 16 bytes": lambda: x86._mm_load_ps(floats + 1),
    "aligned to 32 bytes": lambda: x86._mm256_stream_ps(floats + 4, f8),
    "300 does not fit u8": lambda: neon.vdupq_n_u8(300),
    "-200 does not fit i8": lambda: x86._mm_set1_epi8(-200),
    "a number of 16 bits": lambda: x86._mm512_maskz_loadu_ps(0x1FFFF, floats),
    "takes (e3, e2, e1, e0)": lambda: x86._mm_set_epi32(1, 2, 3),
    "_MM_SHUFFLE wants a constant from 0 to 3": lambda: x86._MM_SHUFFLE(4, 0, 0, 0),
    "NEON writes s for signed lanes: vld1q_s32.": lambda: neon.vld1q_i32,
    "_mm_add_epi8 serves for both signs.": lambda: x86._mm_add_epu8,
    "_mm_cmpgt_epi8 is signed only.": lambda: x86._mm_cmpgt_epu8,
    "_mm_srli comes only for ": lambda: x86._mm_srli_epi8,
    "a q means 128 bits": lambda: neon.vqsub_u8(bytes16, bytes16),
    "The order is (ptr, val).": lambda: neon.vst1q_u8(bytes16, vt.buffer(range(16), "u8")),
    "Did you mean vld3q_u8?": lambda: neon.vld3q_u9,
    "Did you mean _mm_add_ps?": lambda: x86.mm_add_ps,
    "are in vectutor.x86": lambda: neon._mm_add_ps,
    "are in vectutor.neon": lambda: x86.vaddq_u8,
}


@pytest.mark.parametrize("message", MISTAKES)
def test_the_message_names_the_cause(message):
    with pytest.raises(vt.VectutorError) as error:
        MISTAKES[message]()
    assert message in str(error.value)


def test_a_failed_store_changes_nothing():
    target = vt.buffer([7] * 40, "u8")
    with pytest.raises(vt.VectutorError):
        neon.vst3q_u8(target, (bytes16, bytes16, bytes16))
    with pytest.raises(vt.VectutorError, match="lane 10"):
        indices = vt.vec(range(16), "i32")
        x86._mm512_i32scatter_epi32(target, indices, indices, 4)
    assert target.numpy().tolist() == [7] * 40


def test_compress_and_expand_touch_one_element_for_each_lane_that_is_on():
    packed, lanes = vt.buffer([-1] * 3, "f32"), vt.vec(range(16), "f32")
    x86._mm512_mask_compressstoreu_ps(packed, 0x8102, lanes)
    assert packed.numpy().tolist() == [1, 8, 15]
    spread = x86._mm512_maskz_expandloadu_ps(0xC001, packed)
    assert spread.numpy().tolist() == [1] + [0] * 13 + [8, 15]
    with pytest.raises(vt.VectutorError, match=r"lane 15 would go to packed\[3\]"):
        x86._mm512_mask_compressstoreu_ps(packed, 0x8103, lanes)
    with pytest.raises(vt.VectutorError, match=r"lane 15 would come from packed\[3\]"):
        x86._mm512_maskz_expandloadu_ps(0x8103, packed)


def test_lanes_that_are_off_may_lie_past_the_end():
    tail, mask = vt.buffer([1, 2, 3], "f32"), vt.vec([-1, -1, -1, 0], "i32")
    assert x86._mm512_maskz_loadu_ps(0b111, tail).numpy().tolist() == [1, 2, 3] + [0] * 13
    x86._mm_maskstore_ps(tail, mask, f4)
    assert tail.numpy().tolist() == [0, 1, 2]
    with pytest.raises(vt.VectutorError, match="lane 3"):
        x86._mm512_maskz_loadu_ps(0b1111, tail)

"""Mistakes that people have really made. Each answer was run on a CPU or under QEMU."""

import vectutor as vt
from vectutor import neon, vector, x86

INT_MIN = -(2**31)


def lanes(value):
    return value.numpy().tolist()


def test_the_first_argument_of_set_is_the_last_lane():
    assert lanes(x86._mm_set_epi32(1, 2, 3, 4)) == [4, 3, 2, 1]


def test_a_256_bit_register_is_two_halves():
    a, b = vt.vec(range(8), "i32"), vt.vec(range(8, 16), "i32")
    assert lanes(x86._mm256_unpacklo_epi32(a, b)) == [0, 8, 1, 9, 4, 12, 5, 13]


def test_pshufb_stays_in_its_half():
    table, indices = vt.vec(range(32), "u8"), vt.vec([0] * 32, "u8")
    assert lanes(x86._mm256_shuffle_epi8(table, indices)) == [0] * 16 + [16] * 16


def test_selectors_read_right_to_left():
    a, b = vt.vec(range(4), "f32"), vt.vec(range(4, 8), "f32")
    assert lanes(x86._mm_shuffle_ps(a, b, x86._MM_SHUFFLE(1, 0, 3, 2))) == [2, 3, 4, 5]


def test_pshufb_is_not_tbl():
    table, indices = vt.vec(range(10, 26), "u8"), vt.vec([0, 15, 16, 127, 128] + [0] * 11, "u8")
    assert lanes(x86._mm_shuffle_epi8(table, indices))[:5] == [10, 25, 10, 25, 0]
    assert lanes(neon.vqtbl1q_u8(table, indices))[:5] == [10, 25, 0, 0, 0]


def test_gather_indices_are_signed():
    memory = vt.buffer(range(10, 18), "i32")
    indices = x86._mm_setr_epi32(0xFFFFFFFF, 0, 1, -4)
    assert lanes(x86._mm_i32gather_epi32(memory + 4, indices, 4)) == [13, 14, 15, 10]


def test_only_the_top_bit_turns_a_lane_on_and_an_off_lane_does_not_load():
    memory, fallback = vt.buffer(range(10, 18), "i32"), x86._mm_set1_epi32(99)
    indices, mask = vt.vec([0, 1, 2, 2**28], "i32"), vt.vec([1, -1, INT_MIN, 0], "i32")
    gathered = x86._mm_mask_i32gather_epi32(fallback, memory, indices, mask, 4)
    assert lanes(gathered) == [99, 11, 12, 99]


def test_vld2_is_not_two_loads():
    evens, odds = neon.vld2q_u8(vt.buffer(range(32), "u8"))
    assert (lanes(evens), lanes(odds)) == ([*range(0, 32, 2)], [*range(1, 32, 2)])


def test_a_lane_load_keeps_the_rest():
    registers = vt.vec(range(4), "u32"), vt.vec(range(4, 8), "u32")
    first, second = neon.vld2q_lane_u32(vt.buffer([100, 200], "u32"), registers, 1)
    assert (lanes(first), lanes(second)) == ([0, 100, 2, 3], [4, 200, 6, 7])


def test_zip_is_not_trn():
    a, b = vt.vec(range(4), "u32"), vt.vec(range(4, 8), "u32")
    assert lanes(neon.vzip1q_u32(a, b)) == [0, 4, 1, 5]
    assert lanes(neon.vuzp1q_u32(a, b)) == [0, 2, 4, 6]
    assert lanes(neon.vtrn1q_u32(a, b)) == [0, 4, 2, 6]


def test_the_order_of_a_sum_matters():
    v = vt.vec([1e8, 1, -1e8, 1], "f32")
    halves = x86._mm_add_ps(v, x86._mm_movehl_ps(v, v))
    by_halves = x86._mm_cvtss_f32(x86._mm_add_ss(halves, x86._mm_movehdup_ps(halves)))
    assert lanes(vector.reduction("add", v)) == 1
    assert lanes(by_halves) == 2
    assert lanes(neon.vaddvq_f32(v)) == 0


def test_zero_padding_is_not_harmless():
    live = vt.vec([-1, -1, -1, 0], "i32")
    padded = x86._mm_maskload_epi32(vt.buffer([5, 7, 9], "i32"), live)
    masked = neon.vbslq_s32(live.view("u32"), padded, neon.vdupq_n_s32(2**31 - 1))
    assert lanes(neon.vminvq_s32(masked)) == 5
    assert lanes(neon.vminvq_s32(padded)) == 0

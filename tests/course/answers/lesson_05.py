from itertools import accumulate

from tests.course.edits import slips
from vectutor import neon


def pairwise_all_the_way(x):
    a, b, c, d = neon.vld1q_f32_x4(x)
    return neon.vaddvq_f32(neon.vpaddq_f32(neon.vpaddq_f32(a, b), neon.vpaddq_f32(c, d)))


def one_at_a_time(*rows):
    sums = neon.vdupq_n_s32(0)
    for lane, row in enumerate(rows):
        sums = neon.vsetq_lane_s32(neon.vaddvq_s32(row), sums, lane)
    return sums


SCALAR = {
    "three-sums": (1, 2, 0),
    "largest-of-4": lambda v: [max(v)] * 4,
    "sum-16-pixels": sum,
    "sum-16-floats": sum,
    "four-sums": lambda *rows: list(map(sum, rows)),
    "running-maximum": lambda v: list(accumulate(v, max)),
    "position-of-minimum": lambda v: v.index(min(v)),
    "running-sum-avx2": lambda v: list(accumulate(v)),
}
WRONG = slips(
    three_sums=[lambda: (2, 2, 2)],
    largest_of_4=[("2, 3, 0, 1", "1, 1, 1, 1"), ("max_epi32", "max_epu32")],
    sum_16_pixels=[neon.vaddvq_u8],
    sum_16_floats=[("range(4, 16", "range(0, 16"), ("16, 4)", "12, 4)")],
    four_sums=[("vpaddq_s32(a, b)", "vaddq_s32(a, b)")],
    running_maximum=[("2 * lanes", "lanes"), ("(1, 2, 4)", "(1, 2, 3)"), ("epu16", "epi16")],
    position_of_minimum=[("(255)", "(0)"), ("(255)", "(14)")],
    running_sum_avx2=[("0x08", "0x00")],
)
RIGHT = slips(
    sum_16_pixels=[lambda pixels: neon.vaddvq_u16(neon.vpaddlq_u8(pixels))],
    sum_16_floats=[pairwise_all_the_way],
    four_sums=[one_at_a_time],
    running_maximum=[("(1, 2, 4)", "(4, 2, 1)")],
    position_of_minimum=[("(255)", "(15)")],
)

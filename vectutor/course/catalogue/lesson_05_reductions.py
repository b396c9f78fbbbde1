"""Trees, pairwise adds and scans."""

import vectutor as vt
from vectutor import neon, vector, x86
from vectutor.core.value import Value
from vectutor.course.registry import exercises

_DIGITS = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3]


@exercises.add_prediction(
    "three-sums",
    hints=[
        "Near 100,000,000, neighbouring f32 numbers are 8 apart. What is 1e8 + 1 rounded to?",
        "With lanes a, b, c, d, they are ((a + b) + c) + d, (a + c) + (b + d), (a + b) + (c + d).",
    ],
    reason="A 1 that is added to ±1e8 is rounded away. In order, one of the 1s meets that fate; by "
    "halves, the big numbers cancel first and both survive; by pairs, neither does.",
)
def three_sums() -> tuple[Value, Value, Value]:
    """The same four numbers are added up in three orders. What are the three sums?"""
    v = vt.vec([1e8, 1, -1e8, 1], "f32")
    in_order = vector.reduction("add", v, order="sequential")
    by_halves = vector.reduction("add", v, order="halves")
    by_pairs = vector.reduction("add", v, order="pairs")
    return in_order, by_halves, by_pairs


@exercises.add(
    "largest-of-4",
    vt.vec([3, 9, 4, 7], "i32"),
    allowed=["x86"],
    hints=[
        "It is the tree by halves, with `_mm_max_epi32` in place of the add.",
        "`_mm_shuffle_epi32(v, _MM_SHUFFLE(...))` picks any four lanes of v. If you exchange lanes "
        "with it, where the tree only slid them down, every lane does the whole reduction.",
    ],
    reason="Each round exchanges lanes with a partner, so both get the larger. After two rounds "
    "every lane has met all the others. The shape is called a butterfly.",
)
def largest_of_4(v: Value) -> Value:
    """Return a register that has the largest of the four numbers in every lane."""
    v = x86._mm_max_epi32(v, x86._mm_shuffle_epi32(v, x86._MM_SHUFFLE(1, 0, 3, 2)))
    return x86._mm_max_epi32(v, x86._mm_shuffle_epi32(v, x86._MM_SHUFFLE(2, 3, 0, 1)))


def _widen_too_late(pixels: Value) -> Value:
    # vget_low and vget_high give the two 64-bit halves of a register.
    halves = neon.vadd_u8(neon.vget_low_u8(pixels), neon.vget_high_u8(pixels))
    return neon.vaddlv_u8(halves)


@exercises.add(
    "sum-16-pixels",
    vt.vec(range(10, 256, 16), "u8"),
    kind="bug",
    stub=_widen_too_late,
    allowed=["neon"],
    hints=[
        "The `l` in `vaddlv` means long: it widens. Does anything overflow before it widens?",
        "`vaddlv_u8` has a twin for a whole 128-bit register.",
    ],
    reason="The first level of the tree already needs nine bits. A reduction has to widen before "
    "its first add, not before its last.",
)
def sum_pixels(pixels: Value) -> Value:
    """This should return the sum of 16 pixels as a `u16`. It is right only for dark ones."""
    return neon.vaddlvq_u8(pixels)


def _reduce_every_trip(x: Value) -> Value:
    total = neon.vaddvq_f32(neon.vld1q_f32(x))
    for i in range(4, 16, 4):
        total = total + neon.vaddvq_f32(neon.vld1q_f32(x + i))
    return total


@exercises.add(
    "sum-16-floats",
    vt.buffer(_DIGITS, "f32"),
    kind="par",
    stub=_reduce_every_trip,
    reorder=True,
    allowed=["neon", "operators"],
    hints=[
        "Keep four totals in one register, and go across the lanes only once.",
        "For par, start the totals from the first load, and not from zeros.",
    ],
    reason="The loop now adds lane by lane, and the slow sum across the lanes happens once, "
    "however long the array is.",
)
def sum_floats(x: Value) -> Value:
    """This sums 16 floats, with a reduction on every trip. Do better. Any order is accepted."""
    totals = neon.vld1q_f32(x)
    for i in range(4, 16, 4):
        totals = neon.vaddq_f32(totals, neon.vld1q_f32(x + i))
    return neon.vaddvq_f32(totals)


@exercises.add(
    "four-sums",
    *(vt.vec(_DIGITS[i : i + 4], "i32") for i in range(0, 16, 4)),
    allowed=["neon"],
    hints=["`vpaddq_s32(a, b)` has room for the pairs of two registers. Waste none of it."],
    reason="One reduction leaves more lanes idle at each level. Four share a tree, and keep every "
    "lane busy. A matrix times a vector ends in this way.",
)
def four_sums(a: Value, b: Value, c: Value, d: Value) -> Value:
    """Return one register that holds the sum of `a`, the sum of `b`, of `c`, and of `d`."""
    return neon.vpaddq_s32(neon.vpaddq_s32(a, b), neon.vpaddq_s32(c, d))


@exercises.add(
    "running-maximum",
    vt.vec(_DIGITS[:8], "u16"),
    allowed=["x86"],
    hints=[
        "It is the scan, with `_mm_max_epu16` in place of the add. Eight lanes take three rounds.",
        "`_mm_slli_si128` counts in bytes, and these lanes are two bytes each.",
    ],
    reason="Shifts by one, two and four lanes let each lane see all those before it. The zeros "
    "that are shifted in do no harm, since 0 is the identity of an unsigned `max`.",
)
def running_maximum(v: Value) -> Value:
    """Return a register whose lane i is the largest of lanes 0 to i."""
    for lanes in (1, 2, 4):
        v = x86._mm_max_epu16(v, x86._mm_slli_si128(v, 2 * lanes))
    return v


@exercises.add(
    "position-of-minimum",
    vt.vec(_DIGITS[::-1], "u8"),
    allowed=["neon"],
    hints=[
        "`vminvq_u8` finds the smallest, and `vdupq_n_u8` and `vceqq_u8` find where it is.",
        "Select each lane's own number where it matches, and something harmless where it does "
        "not. Then reduce again.",
    ],
    reason="A reduction gives a value and forgets where it was. So the second one reduces the lane "
    "numbers, with 255, the identity of `min`, in the lanes that lost.",
)
def position_of_minimum(v: Value) -> Value:
    """Return, as a `u8`, the number of the first lane that holds the smallest value."""
    is_smallest = neon.vceqq_u8(v, neon.vdupq_n_u8(neon.vminvq_u8(v)))
    places = neon.vbslq_u8(is_smallest, vt.vec(range(16), "u8"), neon.vdupq_n_u8(255))
    return neon.vminvq_u8(places)


@exercises.add(
    "running-sum-avx2",
    vt.vec(_DIGITS[:8], "i32"),
    allowed=["x86"],
    hints=[
        "`_mm256_slli_si256` stops at the wall, so two rounds scan each half by itself.",
        "Then every lane of the high half needs lane 3 added, and the low half needs nothing.",
        "In `_mm256_permute2x128_si256`, a selector of 8 gives a half full of zeros.",
    ],
    reason="Scan the blocks, then add to each the total of those before it. The same plan scans a "
    "long array across the cores of a CPU, or of a GPU.",
)
def running_sum_8(v: Value) -> Value:
    """Return the running sum of eight lanes in a 256-bit register. Mind the wall."""
    v = x86._mm256_add_epi32(v, x86._mm256_slli_si256(v, 4))
    v = x86._mm256_add_epi32(v, x86._mm256_slli_si256(v, 8))
    totals = x86._mm256_shuffle_epi32(v, x86._MM_SHUFFLE(3, 3, 3, 3))
    return x86._mm256_add_epi32(v, x86._mm256_permute2x128_si256(totals, totals, 0x08))

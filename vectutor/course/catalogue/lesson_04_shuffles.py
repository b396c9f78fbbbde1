"""Shuffles by immediate and by table, and the wall in a 256-bit register."""

import vectutor as vt
from vectutor import neon, x86
from vectutor.core.value import Value
from vectutor.course.registry import exercises


@exercises.add_prediction(
    "shuffle-selectors",
    hints=["`_MM_SHUFFLE` is written in the same order as `_mm_set_epi32`."],
    reason="The last selector is for lane 0. So lanes 0 and 1 are `a[2]` and `a[3]`, and lanes 2 "
    "and 3 are `b[0]` and `b[1]`.",
)
def shuffle_selectors() -> Value:
    """Lanes 0 and 1 of the result come from `a`, and lanes 2 and 3 from `b`. What are they?"""
    a, b = vt.vec([0, 1, 2, 3], "f32"), vt.vec([4, 5, 6, 7], "f32")
    return x86._mm_shuffle_ps(a, b, x86._MM_SHUFFLE(1, 0, 3, 2))


@exercises.add_prediction(
    "unpack-256",
    hints=["Suppose that you had to build this chip cheaply, out of two 128-bit ones."],
    reason="Each 128-bit half does the 128-bit unpack by itself: 0, 8, 1, 9 in the low half, and "
    "4, 12, 5, 13 in the high one.",
)
def unpack_256() -> Value:
    """With four lanes, `unpacklo` gives a0, b0, a1, b1. What does it give with eight?"""
    a, b = vt.vec(range(8), "i32"), vt.vec(range(8, 16), "i32")
    return x86._mm256_unpacklo_epi32(a, b)


@exercises.add_prediction(
    "pshufb-and-tbl",
    hints=[
        "`tbl` gives 0 for any index past the end of its table.",
        "`pshufb` gives 0 if the index is 128 or more, and otherwise uses only its low four bits.",
    ],
    reason="They agree from 0 to 15, and from 128 up. Between those, `pshufb` wraps round and "
    "`tbl` gives 0, which has broken many a port from one to the other.",
)
def pshufb_and_tbl() -> tuple[Value, Value]:
    """The table has 16 entries. What are the first five lanes on x86, and on NEON?"""
    table = vt.vec(range(10, 26), "u8")
    index = vt.vec([0, 15, 16, 127, 128] + [0] * 11, "u8")
    on_x86 = x86._mm_shuffle_epi8(table, index).view("u8")
    on_neon = neon.vqtbl1q_u8(table, index)
    return on_x86[:5], on_neon[:5]


@exercises.add(
    "reverse-4",
    vt.vec([1, 2, 3, 4], "f32"),
    allowed=["x86 shuffle"],
    hints=[
        "`_mm_shuffle_ps` takes two registers, and nothing says that they must differ.",
        "Lane 0 of the result wants lane 3, and lane 0's selector is written last.",
    ],
    reason="With `v` as both operands, any lane can go anywhere. The selectors are written highest "
    "lane first, so the reversal is the one that looks as if it did nothing.",
)
def reverse(v: Value) -> Value:
    """Return the four lanes in reverse order."""
    return x86._mm_shuffle_ps(v, v, x86._MM_SHUFFLE(0, 1, 2, 3))


@exercises.add(
    "swap-byte-order",
    vt.vec(range(16), "u8"),
    allowed=["x86 shuffle"],
    hints=[
        "Use `_mm_shuffle_epi8` the other way round: the data is the table, and the indices are "
        "a constant.",
        'The indices start 3, 2, 1, 0, 7. Make them with `vt.vec([...], "u8")`.',
    ],
    reason="With constant indices, `pshufb` is any rearrangement of 16 bytes that you care to "
    "write down. This one turns numbers from a network into the machine's own byte order.",
)
def swap_bytes(v: Value) -> Value:
    """Reverse the bytes within each group of four."""
    order = vt.vec([3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12], "u8")
    return x86._mm_shuffle_epi8(v, order).view("u8")


def _reverse_halves(v: Value) -> Value:
    backwards = vt.vec(range(31, -1, -1), "u8")
    return x86._mm256_shuffle_epi8(v, backwards)


@exercises.add(
    "reverse-32-bytes",
    vt.vec(range(32), "u8"),
    kind="bug",
    stub=_reverse_halves,
    allowed=["x86 shuffle"],
    hints=[
        "No choice of indices can mend it: no byte crosses the wall.",
        "Each half is now reversed. `_mm256_permute2x128_si256` can exchange the halves.",
    ],
    reason="`pshufb` uses the low four bits of each index, so it reverses each half in place. A "
    "second, cross-block shuffle exchanges the halves.",
)
def reverse_32(v: Value) -> Value:
    """This should reverse all 32 bytes. Its indices look perfect."""
    backwards = vt.vec(range(31, -1, -1), "u8")
    halves = x86._mm256_shuffle_epi8(v, backwards)
    return x86._mm256_permute2x128_si256(halves, halves, 0x01).view("u8")


@exercises.add(
    "zip-8-floats",
    vt.vec(range(8), "f32"),
    vt.vec(range(10, 18), "f32"),
    allowed=["x86 shuffle"],
    hints=[
        "Start with `_mm256_unpacklo_ps` and `_mm256_unpackhi_ps`, and look at the four halves.",
        "All four are right, and two are in the wrong place. Use `_mm256_permute2f128_ps`.",
    ],
    reason="The unpacks do the fine work within each half. Then 0x20 gathers the two low halves, "
    "and 0x31 the two high ones. AVX-512 has no wall for `_mm256_permutex2var_ps`, and needs two.",
)
def zip_8(a: Value, b: Value) -> tuple[Value, Value]:
    """Return the true zip, in two registers: a0, b0, ... a3, b3, and then a4, b4, ... a7, b7."""
    low, high = x86._mm256_unpacklo_ps(a, b), x86._mm256_unpackhi_ps(a, b)
    first = x86._mm256_permute2f128_ps(low, high, 0x20)
    second = x86._mm256_permute2f128_ps(low, high, 0x31)
    return first, second


@exercises.add(
    "count-bits",
    vt.vec([0, 1, 2, 3, 7, 15, 16, 17, 85, 128, 170, 200, 240, 254, 255, 99], "u8"),
    allowed=["neon", "not vcnt*"],
    hints=[
        "It is the hex printer with another table.",
        "Look up the count for each nibble with `vqtbl1q_u8`, and add the two.",
    ],
    reason="Any function of a nibble is one lookup, and a byte's count is the sum of its nibbles'.",
)
def count_bits(v: Value) -> Value:
    """Return, for each byte, how many of its bits are 1."""
    table = vt.vec([bin(nibble).count("1") for nibble in range(16)], "u8")
    high, low = neon.vshrq_n_u8(v, 4), neon.vandq_u8(v, neon.vdupq_n_u8(15))
    return neon.vaddq_u8(neon.vqtbl1q_u8(table, high), neon.vqtbl1q_u8(table, low))


@exercises.add(
    "sort-4-lanes",
    vt.vec([30, 10, 40, 20], "i32"),
    allowed=["x86"],
    hints=[
        "To order pairs of lanes: bring each lane's partner beside it with "
        "`_mm_shuffle_epi32(v, _MM_SHUFFLE(...))`, take `_mm_min_epi32` and `_mm_max_epi32`, and "
        "blend the two. `_mm_blend_epi32(a, b, bits)` takes lane i from b if bit i is set.",
        "Three rounds do it: the pairs (0, 1) and (2, 3); then (0, 2) and (1, 3); and then...",
    ],
    reason="This is a sorting network: a fixed list of comparisons that sorts every input. After "
    "two rounds the ends are right, and the third orders the middle.",
)
def sort_4(v: Value) -> Value:
    """Sort the four lanes, smallest first. There is no `if` to be had."""
    partners = [(2, 3, 0, 1), (1, 0, 3, 2), (3, 1, 2, 0)]  # highest lane first
    gets_larger = [0b1010, 0b1100, 0b0100]
    for i in range(3):
        other = x86._mm_shuffle_epi32(v, x86._MM_SHUFFLE(*partners[i]))
        low, high = x86._mm_min_epi32(v, other), x86._mm_max_epi32(v, other)
        v = x86._mm_blend_epi32(low, high, gets_larger[i])
    return v

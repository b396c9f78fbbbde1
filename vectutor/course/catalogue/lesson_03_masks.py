"""Comparing, selecting, tails and compressing."""

import vectutor as vt
from vectutor import neon, vector, x86
from vectutor.core.value import Value
from vectutor.course.registry import exercises

_RISING = vt.vec(range(10, 256, 16), "u8")


@exercises.add_prediction(
    "padded-minimum",
    hints=["How many lanes does `v` have, and does the reduction know about the mask?"],
    reason="The mask kept the load inside the buffer, and there its job ended. The fourth lane "
    "holds the 0 that it was padded with, and the reduction takes that as one more number.",
)
def padded_minimum() -> Value:
    """Three numbers are loaded into four lanes. What is their minimum, by this code?"""
    data = vt.buffer([5, 7, 9], "i32")
    v = vector.maskedload(data, vector.create_mask(3, 4), 0)
    return vector.reduction("min", v)


@exercises.add(
    "threshold-pixels",
    _RISING,
    allowed=["neon"],
    hints=["`vcgtq_u8(a, b)` compares for a > b. What does an on lane of its result hold?"],
    reason="On NEON an on lane is all ones, which in a byte is 255. The mask is the picture.",
)
def threshold(pixels: Value) -> Value:
    """Return 255 for each pixel that is above 100, and 0 for the others."""
    return neon.vcgtq_u8(pixels, neon.vdupq_n_u8(100))


@exercises.add(
    "collatz-step",
    vt.vec(range(1, 9), "u32"),
    allowed=["vector"],
    hints=[
        "Work out both branches in every lane, and then choose.",
        "`n % 2 == 0` is a mask, and `vector.select(mask, if_on, if_off)` chooses.",
    ],
    reason="No lane skips anything: all eight are halved, all eight are tripled, and the select "
    "throws half of that work away.",
)
def collatz(n: Value) -> Value:
    """In each lane, return `n // 2` if n is even, and `3 * n + 1` if it is odd."""
    return vector.select(n % 2 == 0, n // 2, 3 * n + 1)


def _padded_with_zero(data: Value, n: Value) -> Value:
    v = vector.maskedload(data, vector.create_mask(n, 8), 0)
    return vector.reduction("max", v)


@exercises.add(
    "tail-maximum",
    vt.buffer([-7, -3, -9, -4, -8, -1, -6], "i32"),
    vt.vec(5, "i32"),
    kind="bug",
    stub=_padded_with_zero,
    where=lambda n: n >= 0,
    allowed=["vector"],
    hints=["Try it in your head on a winter's temperatures.", "Which i32 can never win a `max`?"],
    reason="Padding must be the identity of the operation that follows. For `max` that is the "
    "lowest number that the lane can hold.",
)
def largest(data: Value, n: Value) -> Value:
    """This should return the largest of the first `n` elements, or `-2**31` if `n` is 0."""
    v = vector.maskedload(data, vector.create_mask(n, 8), -(2**31))
    return vector.reduction("max", v)


@exercises.add(
    "keep-positives",
    vt.vec([3, -1, 4, 0, -5, 9, 2, -6], "i32"),
    vt.buffer([0] * 8, "i32"),
    allowed=["vector"],
    hints=["One comparison, and one of this lesson's stores."],
    reason="`compressstore` writes only as many elements as there are on lanes, so the rest of "
    "`kept` is untouched.",
)
def keep_positives(v: Value, kept: Value) -> None:
    """Store the lanes that are above 0 at the start of `kept`, in order. Leave the rest of it."""
    vector.compressstore(kept, v > 0, v)


@exercises.add(
    "double-13-numbers",
    vt.buffer(range(1, 14), "i32"),
    allowed=["_mm512_*"],
    hints=[
        "An AVX-512 mask can be a plain number, in which bit i is lane i.",
        "You need `_mm512_maskz_loadu_epi32(mask, pointer)`, `_mm512_add_epi32(a, b)` and "
        "`_mm512_mask_storeu_epi32(pointer, mask, v)`.",
    ],
    reason="The load and the store need the mask, because they touch memory. The add does not: "
    "its three spare lanes are never stored.",
)
def double_13(numbers: Value) -> None:
    """Double 13 numbers where they are, with one 16-lane register."""
    mask = (1 << 13) - 1
    v = x86._mm512_maskz_loadu_epi32(mask, numbers)
    x86._mm512_mask_storeu_epi32(numbers, mask, x86._mm512_add_epi32(v, v))


def _select_then_add(counts: Value, text: Value) -> Value:
    is_space = neon.vceqq_u8(text, neon.vdupq_n_u8(32))
    ones = neon.vbslq_u8(is_space, neon.vdupq_n_u8(1), neon.vdupq_n_u8(0))
    return neon.vaddq_u8(counts, ones)


@exercises.add(
    "count-spaces",
    vt.vec([5] * 16, "u8"),
    vt.vec(b"to be or not to ", "u8"),
    kind="par",
    stub=_select_then_add,
    allowed=["neon"],
    hints=["In a byte that wraps, adding 255 is the same as adding which small number?"],
    reason="All ones is −1, so subtracting the mask adds 1 in exactly the lanes that are on.",
)
def count_spaces(counts: Value, text: Value) -> Value:
    """This adds 1 to `counts` in each lane where `text` has a space (32). Lose an instruction."""
    is_space = neon.vceqq_u8(text, neon.vdupq_n_u8(32))
    return neon.vsubq_u8(counts, is_space)


@exercises.add(
    "to-upper-case",
    vt.vec(b"Lanes @ 4 {a-z}!", "u8"),
    allowed=["x86"],
    hints=[
        "SSE has `_mm_cmpgt_epi8`, `_mm_and_si128`, `_mm_add_epi8` and `_mm_sub_epi8`. Its "
        "comparison reads the bytes as signed. Constants come from `_mm_set1_epi8`.",
        "Two comparisons test a range. So does one, if you first slide the range to the very end "
        "of what a signed byte holds.",
    ],
    reason="Adding 5 puts a to z at 102 to 127, and wraps everything above z round to a negative "
    "number. One signed comparison then finds the letters, and the mask picks 32 or 0 to subtract.",
)
def to_upper(text: Value) -> Value:
    """Subtract 32 from the bytes from 97 (a) to 122 (z), and leave every other byte alone."""
    slid = x86._mm_add_epi8(text, x86._mm_set1_epi8(5))
    is_lower = x86._mm_cmpgt_epi8(slid, x86._mm_set1_epi8(101))
    return x86._mm_sub_epi8(text, x86._mm_and_si128(is_lower, x86._mm_set1_epi8(32)))

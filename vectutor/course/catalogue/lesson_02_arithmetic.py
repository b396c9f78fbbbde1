"""Wrapping, saturating, widening and narrowing, and the two 16-bit floats."""

import vectutor as vt
from vectutor import neon, vector, x86
from vectutor.core.value import Value
from vectutor.course.registry import exercises

_RISING = vt.vec(range(10, 256, 16), "u8")
_EIGHT = vt.vec([0, 10, 51, 100, 170, 171, 200, 255], "u8")


@exercises.add_prediction(
    "pack-to-bytes",
    hints=["The `us` in `packus` stands for two words that you have met in this lesson."],
    reason="`packus` narrows with unsigned saturation: what is above 255 becomes 255, and what is "
    "below 0 becomes 0. Dropping the high byte would have made 256 into 0, and −1 into 255.",
)
def pack_to_bytes() -> Value:
    """Eight 16-bit lanes are packed into unsigned bytes. What are those eight bytes?"""
    wide = vt.vec([0, 100, 255, 256, 300, 1000, -1, -200], "i16")
    return x86._mm_packus_epi16(wide, wide).view("u8")[:8]


@exercises.add_prediction(
    "round-to-bf16",
    hints=[
        "bf16 keeps 8 significant bits. From 256 to 512, it has only the even numbers.",
        "A tie goes to the neighbour whose last kept bit is 0: here, a multiple of 4.",
    ],
    reason="255 fits in 8 bits. 257 and 259 are ties, and go to 256 and 260. 301.5 is nearest to "
    "302. Dropping the low bits would have given 255, 256, 258 and 300.",
)
def round_to_bf16() -> Value:
    """Four numbers make the trip to bf16 and back. What comes home?"""
    exact = vt.vec([255, 257, 259, 301.5], "f32")
    return vector.convert(vector.convert(exact, "bf16"), "f32")


@exercises.add(
    "darken-safely",
    _RISING,
    allowed=["neon"],
    hints=["The saturating add was `vqaddq_u8`. What would the saturating subtract be called?"],
    reason="`vqsubq_u8` stops at 0, where `vsubq_u8` would wrap round to white.",
)
def darken(pixels: Value) -> Value:
    """Subtract 50 from each pixel. One that would go below 0 becomes 0."""
    return neon.vqsubq_u8(pixels, neon.vdupq_n_u8(50))


def _wrapping_average(a: Value, b: Value) -> Value:
    total = neon.vadd_u8(a, b)
    return neon.vshr_n_u8(total, 1)


@exercises.add(
    "average-pixels",
    _EIGHT,
    vt.vec([2, 21, 50, 200, 100, 171, 250, 255], "u8"),
    kind="bug",
    stub=_wrapping_average,
    allowed=["neon"],
    hints=[
        "The average always fits in a byte. Does the total? Would saturating it help?",
        "`vaddl_u8` adds into 16-bit lanes, and `vshrn_n_u16(v, 1)` shifts and then narrows.",
    ],
    reason="The total needs nine bits, so it is made in wide lanes, and narrowed only after the "
    "halving. The need is so common that ARM also has a halving add, `vhadd_u8`, which beats par.",
)
def average(a: Value, b: Value) -> Value:
    """This should give `(a + b) // 2`, but two bright pixels average to a dark one."""
    total = neon.vaddl_u8(a, b)
    return neon.vshrn_n_u16(total, 1)


@exercises.add(
    "raise-contrast",
    _EIGHT,
    allowed=["neon"],
    hints=[
        "`vmull_u8(pixels, vdup_n_u8(3))` multiplies into 16-bit lanes.",
        "Halve with `vshrq_n_u16`, then choose the narrowing that saturates.",
    ],
    reason="Widen, compute, narrow. The product is at most 765, which 16 bits hold, and "
    "`vqmovn_u16` turns whatever is still above 255 into 255. For this one factor there is a "
    "short cut under par: a saturating add of `p` and `p >> 1`.",
)
def raise_contrast(pixels: Value) -> Value:
    """Make each pixel `p` 50% brighter: return `min(p * 3 // 2, 255)`."""
    tripled = neon.vmull_u8(pixels, neon.vdup_n_u8(3))
    return neon.vqmovn_u16(neon.vshrq_n_u16(tripled, 1))


@exercises.add(
    "absolute-difference",
    _RISING,
    vt.vec([128] * 16, "u8"),
    allowed=["x86"],
    hints=[
        "x86's saturating subtract of unsigned bytes is `_mm_subs_epu8`. What if b is the larger?",
        "Subtract both ways. In each lane, at least one of the two results is 0.",
    ],
    reason="Saturation turns the difference that would be negative into 0, so adding the two, or "
    "or-ing them, leaves the other. Video encoders compare frames with this.",
)
def distance(a: Value, b: Value) -> Value:
    """Return how far apart the unsigned bytes are, `abs(a - b)`, with no wrapping."""
    return x86._mm_or_si128(x86._mm_subs_epu8(a, b), x86._mm_subs_epu8(b, a))


@exercises.add(
    "widen-bf16",
    vt.vec([1, -2.5, 0.125, 1000], "bf16"),
    allowed=["neon", "not vcvt*"],
    hints=[
        'A bf16 is the top half of an f32. Start from `v.view("u16")`, and end with a view too.',
        "`vshll_n_u16(bits, n)` widens each lane and shifts it up by n bits.",
    ],
    reason="Sixteen zero bits underneath make a bf16 into the f32 of the same value. That is all "
    "that `vcvt_f32_bf16` does, and it is the reason that bf16 was invented.",
)
def widen(v: Value) -> Value:
    """Turn four bf16 lanes into f32, with no conversion instruction."""
    return neon.vshll_n_u16(v.view("u16"), 16).view("f32")


@exercises.add(
    "scale-by-alpha",
    _EIGHT,
    vt.vec([255, 128, 5, 64, 3, 200, 254, 255], "u8"),
    allowed=["neon"],
    hints=[
        "Dividing by 256 is nearly right. In fact t / 255 is t / 256 + t / 256² + ...",
        "So add t / 256 to the product t, and then divide by 256. Round both times.",
        "`vrshrn_n_u16(t, 8)` is `(t + 128) >> 8`, narrowed; `vaddw_u8` adds narrow to wide.",
    ],
    reason="1/255 is (1 + 1/256 + ...) / 256, and for products of two bytes the first two terms, "
    "rounded, are exact. Software that lays one image over another does this for every pixel.",
)
def scale(pixels: Value, alpha: Value) -> Value:
    """Return `round(pixel * alpha / 255)`, exactly. NEON cannot divide whole numbers."""
    product = neon.vmull_u8(pixels, alpha)
    corrected = neon.vaddw_u8(product, neon.vrshrn_n_u16(product, 8))
    return neon.vrshrn_n_u16(corrected, 8)

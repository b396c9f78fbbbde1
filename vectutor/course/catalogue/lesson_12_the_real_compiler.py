"""What a compiler's vectoriser does, and what it may not."""

import vectutor as vt
from vectutor import neon, vector
from vectutor.core.value import Value
from vectutor.course.registry import exercises


@exercises.add_prediction(
    "overlapping-buffers",
    hints=["All four lanes are loaded before any is stored. What is in memory at that moment?"],
    reason="The load takes 1, 0, 0, 0 all at once. The scalar loop would have read back each "
    "number that it had just written, and made 1, 2, 4, 8, 16.",
)
def overlapping_buffers() -> Value:
    """This is that loop, four at a time. Which five numbers are left in `x`?"""
    x = vt.buffer([1, 0, 0, 0, 0], "i32")
    neon.vst1q_s32(x + 1, neon.vmulq_n_s32(neon.vld1q_s32(x), 2))
    return vector.load(x, 5)


@exercises.add(
    "body-and-tail",
    vt.buffer([0] * 7, "f32"),
    vt.buffer(range(1, 8), "f32"),
    allowed=["neon", "operators"],
    hints=[
        "A body of four leaves three. clang would do two with a 64-bit register, and one alone.",
        "`out` and `x` do not overlap, so it does no harm to work out an element twice.",
    ],
    reason="The second vector starts at element 3, and does that one again. It is safe only "
    "because the buffers are apart, which is what `restrict` promises.",
)
def body_and_tail(out: Value, x: Value) -> None:
    """Be the compiler for `for (i = 0; i < 7; i++) out[i] = x[i] * x[i];`, on floats."""
    for i in (0, 3):
        v = neon.vld1q_f32(x + i)
        neon.vst1q_f32(out + i, neon.vmulq_f32(v, v))


def _four_at_a_time(x: Value) -> None:
    for i in (2, 6):
        earlier, now = neon.vld1q_s32(x + i - 2), neon.vld1q_s32(x + i)
        neon.vst1q_s32(x + i, neon.vaddq_s32(now, earlier))


@exercises.add(
    "echo-two-behind",
    vt.buffer([1, 2, 0, 0, 0, 0, 0, 0, 0, 0], "i32"),
    kind="bug",
    stub=_four_at_a_time,
    allowed=["neon"],
    hints=[
        "Lanes 2 and 3 need the sums that lanes 0 and 1 are still working out.",
        "The distance is 2, so two lanes are safe. Leave out the `q`.",
        "For par: what one trip stores is what the next one loads. Keep it in a register.",
    ],
    reason="A vector may be as long as the distance of the dependence, and no longer.",
)
def echo(x: Value) -> None:
    """Do what `for (i = 2; i < 10; i++) x[i] += x[i - 2];` does, on `i32`."""
    earlier = neon.vld1_s32(x)
    for i in range(2, 10, 2):
        earlier = neon.vadd_s32(neon.vld1_s32(x + i), earlier)
        neon.vst1_s32(x + i, earlier)


def _as_c_says(a: Value, b: Value) -> Value:
    low = neon.vaddl_s16(neon.vget_low_s16(a), neon.vget_low_s16(b))
    high = neon.vaddl_s16(neon.vget_high_s16(a), neon.vget_high_s16(b))
    return neon.vcombine_s16(neon.vshrn_n_s32(low, 1), neon.vshrn_n_s32(high, 1))


@exercises.add(
    "mix-two-sounds",
    vt.vec([30000, -30000, 5, -5, 100, 7, 0, 1], "i16"),
    vt.vec([20000, -20000, 2, -2, 200, 7, -1, 0], "i16"),
    kind="par",
    stub=_as_c_says,
    allowed=["neon"],
    hints=[
        "Adding in 16 bits and then shifting is wrong: try 30000 + 20000.",
        'Search with `vt.explore("halve")`.',
    ],
    reason="A halving add keeps the 17th bit inside the adder. clang knows this one too: look "
    "for `shadd` in the assembly of `mono`.",
)
def mix(a: Value, b: Value) -> Value:
    """Return C's `(a[i] + b[i]) >> 1` for `i16` lanes. C adds them as `int`, so nothing wraps."""
    return neon.vhaddq_s16(a, b)


@exercises.add(
    "fast-math-energy",
    vt.buffer(range(1, 13), "f32"),
    allowed=["neon"],
    reorder=True,
    hints=[
        "Square three registers, and add them lane by lane.",
        "Only at the very end go across the lanes, with `vaddvq_f32`.",
        "For par: `vld1q_f32_x3` loads all three, and `vfmaq_f32` multiplies and adds in one.",
    ],
    reason="Each lane keeps a partial sum of its own. That is a different order of additions, "
    "which is just what `-ffast-math` lets the compiler choose.",
)
def energy(x: Value) -> Value:
    """Return the sum of the squares of 12 floats. You may add them in any order."""
    a, b, c = neon.vld1q_f32_x3(x)
    total = neon.vfmaq_f32(neon.vmulq_f32(a, a), b, b)
    return neon.vaddvq_f32(neon.vfmaq_f32(total, c, c))


@exercises.add(
    "horner-in-lanes",
    vt.vec([2, 0, 2, 6], "u32"),
    allowed=["neon"],
    hints=[
        "Write out lane 3: it is x3 + 10 x2 + 100 x1 + 1000 x0.",
        "It is the running sum of lesson 5, with a multiplier. `vextq_u32(zero, v, 3)` moves every "
        "lane up by one, and `vmlaq_n_u32(a, b, n)` is a + b × n.",
        "After one round each lane has two digits. The next round moves up by two, times 100.",
    ],
    reason="A compiler rearranges the operations that you wrote. This takes different operations, "
    "and more of them, so it is left to you.",
)
def horner(x: Value) -> Value:
    """Return what `for (i = 1; i < 4; i++) x[i] += 10 * x[i - 1];` leaves in four `u32` lanes."""
    zero = neon.vdupq_n_u32(0)
    x = neon.vmlaq_n_u32(x, neon.vextq_u32(zero, x, 3), 10)
    return neon.vmlaq_n_u32(x, neon.vextq_u32(zero, x, 2), 100)

"""Registers, lanes, loads and stores."""

import vectutor as vt
from vectutor import neon, x86
from vectutor.core.value import Value
from vectutor.course.registry import exercises


@exercises.add_prediction(
    "set-order",
    hints=["Intel writes a register as we write a number, with the most significant part first."],
    reason="`set` takes the highest lane first, so its last argument is lane 0. `setr` (r for "
    "reversed) takes lane 0 first.",
)
def set_order() -> Value:
    """What are the four lanes of this register?"""
    return x86._mm_set_epi32(1, 2, 3, 4)


@exercises.add_prediction(
    "bytes-as-pairs",
    hints=[
        "Each new lane is made of two neighbouring bytes.",
        "The first byte of a pair counts ones, and the second counts 256s.",
    ],
    reason="Lane i of the result is `small[2i] + 256 * small[2i + 1]`. No bit has moved: only the "
    "walls between the lanes have.",
)
def bytes_as_pairs() -> Value:
    """Eight bytes are read as four 16-bit lanes. Which numbers do those hold?"""
    small = vt.vec([1, 0, 0, 1, 1, 1, 255, 0], "u8")
    return small.view("u16")


@exercises.add(
    "add-4-floats",
    vt.buffer([1, 2, 3, 4], "f32"),
    vt.buffer([10, 20, 30, 40], "f32"),
    vt.buffer([0] * 4, "f32"),
    allowed=["neon"],
    hints=[
        "It is `brighten` again: load, add, store. This time there are two things to load.",
        "For floats, the names end in `_f32`: `vld1q_f32`, `vaddq_f32` and `vst1q_f32`.",
    ],
    reason="Arithmetic happens in registers, so both arrays are loaded first, and nothing reaches "
    "`total` until the store.",
)
def add_floats(a: Value, b: Value, total: Value) -> None:
    """Set `total[i]` to `a[i] + b[i]`, for all four elements."""
    sums = neon.vaddq_f32(neon.vld1q_f32(a), neon.vld1q_f32(b))
    neon.vst1q_f32(total, sums)


@exercises.add(
    "invert-32-pixels",
    vt.buffer(range(0, 256, 8), "u8"),
    allowed=["neon"],
    hints=[
        "A register holds 16 pixels, so you need two trips: at `pixels` and at `pixels + 16`.",
        "`vdupq_n_u8(255)` makes sixteen 255s, and `vsubq_u8(a, b)` is a − b.",
    ],
    reason="Each trip loads, subtracts and stores. The register of 255s is made once, outside the "
    "loop, which is why constants do not count towards par.",
)
def invert(pixels: Value) -> None:
    """Make a negative: replace each of the 32 pixels `p` by `255 - p`."""
    white = neon.vdupq_n_u8(255)
    for i in range(0, 32, 16):
        old = neon.vld1q_u8(pixels + i)
        neon.vst1q_u8(pixels + i, neon.vsubq_u8(white, old))


def _fade_out(sound: Value) -> Value:
    volume = x86._mm_set_ps(0.25, 0.5, 0.75, 1)
    return x86._mm_mul_ps(sound, volume)


@exercises.add(
    "fade-in",
    vt.vec([8, 8, 8, 8], "f32"),
    kind="bug",
    stub=_fade_out,
    allowed=["x86"],
    hints=["Which lane does the 0.25 land in?"],
    reason="`_mm_set_ps` takes the highest lane first, so the sound faded out. `_mm_setr_ps` takes "
    "the lanes in the order that memory has them.",
)
def fade_in(sound: Value) -> Value:
    """This should fade a sound in: lane 0 times 0.25, then 0.5, 0.75, and lane 3 times 1."""
    volume = x86._mm_setr_ps(0.25, 0.5, 0.75, 1)
    return x86._mm_mul_ps(sound, volume)


def _step_in_bytes(numbers: Value) -> None:
    for i in (0, 16):  # a register is 16 bytes
        v = neon.vld1q_s32(numbers + i)
        neon.vst1q_s32(numbers + i, neon.vaddq_s32(v, v))


@exercises.add(
    "double-8-numbers",
    vt.buffer(range(1, 9), "i32"),
    kind="bug",
    stub=_step_in_bytes,
    allowed=["neon"],
    hints=["`numbers + 1` points to the next element, not to the next byte."],
    reason="A pointer moves in elements. A register holds four 32-bit elements, so the second one "
    "starts at `numbers + 4`.",
)
def double(numbers: Value) -> None:
    """This should double all eight numbers where they are, but it runs off the end."""
    for i in (0, 4):
        v = neon.vld1q_s32(numbers + i)
        neon.vst1q_s32(numbers + i, neon.vaddq_s32(v, v))


@exercises.add(
    "neighbour-differences",
    vt.buffer([1, 4, 9, 16, 25], "i32"),
    allowed=["vld1q_s32", "vsubq_s32"],
    hints=[
        "A lane can only be subtracted from the same lane of another register.",
        "A load may start at any element, and two loads may overlap.",
    ],
    reason="The second load starts one element later, which lines every element up with its "
    "neighbour. Blurs and edge detectors are built this way.",
)
def differences(x: Value) -> Value:
    """Return a register whose lane i is `x[i + 1] - x[i]`."""
    return neon.vsubq_s32(neon.vld1q_s32(x + 1), neon.vld1q_s32(x))


def _one_at_a_time(pixels: Value) -> None:
    white = neon.vdupq_n_u8(255)
    neon.vst1q_u8(pixels, neon.vsubq_u8(white, neon.vld1q_u8(pixels)))
    for i in range(16, 23):
        pixels[i] = 255 - pixels[i]


@exercises.add(
    "invert-23-pixels",
    vt.buffer(range(0, 230, 10), "u8"),
    kind="par",
    stub=_one_at_a_time,
    allowed=["neon", "operators"],
    hints=[
        "A second register that starts at pixel 16 would run off the end. Where else can it start?",
        "If the two overlap, some pixels are inverted twice, unless you choose well when to load.",
    ],
    reason="The second register ends exactly where the buffer does. Both loads come before either "
    "store, so the nine shared pixels are written twice with the same value. Fast versions of "
    "`memmove` finish in this way.",
)
def invert_23(pixels: Value) -> None:
    """This inverts 23 pixels correctly, but it does the last seven one at a time. Do better."""
    white = neon.vdupq_n_u8(255)
    first, last = neon.vld1q_u8(pixels), neon.vld1q_u8(pixels + 7)
    neon.vst1q_u8(pixels, neon.vsubq_u8(white, first))
    neon.vst1q_u8(pixels + 7, neon.vsubq_u8(white, last))

"""NEON's structure loads and stores."""

import vectutor as vt
from vectutor import neon
from vectutor.core.value import Value
from vectutor.course.registry import exercises

_PIXELS = vt.buffer(range(48), "u8", fields="RGB")


@exercises.add_prediction(
    "vld2-lanes",
    hints=["Think of dealing cards to two players."],
    reason="`vld2` reads the 32 bytes in order, and deals them out in turn: the even ones to the "
    "first register, and the odd ones to the second.",
)
def vld2_lanes() -> tuple[Value, Value]:
    """32 bytes go into two registers. What are the first four lanes of each?"""
    data = vt.buffer(range(32), "u8")
    first, second = neon.vld2q_u8(data)
    return first[:4], second[:4]


@exercises.add_prediction(
    "lane-load",
    hints=["Why would a load need to be handed the registers that it is about to fill?"],
    reason="One structure goes into lane 1, a field to each register. Every other lane is copied "
    "from the registers that were passed in; nothing is cleared.",
)
def lane_load() -> tuple[Value, ...]:
    """One pair is loaded into lane 1. What do the two registers hold afterwards?"""
    pair = vt.buffer([100, 200], "u32")
    a, b = vt.vec([0, 1, 2, 3], "u32"), vt.vec([4, 5, 6, 7], "u32")
    return neon.vld2q_lane_u32(pair, (a, b), 1)


@exercises.add(
    "green-channel",
    _PIXELS,
    allowed=["neon"],
    hints=["One load gives three registers. You need not use them all."],
    reason="`vld3q_u8` deals the bytes out to red, green and blue, and the kernel keeps one.",
)
def green(pixels: Value) -> Value:
    """Return the green bytes of 16 RGB pixels."""
    _red, green, _blue = neon.vld3q_u8(pixels)
    return green


@exercises.add(
    "rgb-to-bgr",
    _PIXELS,
    vt.buffer([0] * 48, "u8", fields="BGR"),
    allowed=["neon"],
    hints=[
        "Once the channels are in separate registers, no lane needs to move.",
        "`vst3q_u8(pointer, (x, y, z))` interleaves three registers, in the order given.",
    ],
    reason="The load separates the channels and the store weaves them together again. The swap "
    "itself is only the order in which the registers are named.",
)
def swap(source: Value, target: Value) -> None:
    """Copy 16 pixels from `source` to `target`, exchanging the red and blue of each."""
    r, g, b = neon.vld3q_u8(source)
    neon.vst3q_u8(target, (b, g, r))


@exercises.add(
    "add-alpha",
    vt.buffer(range(24), "u8", fields="RGB"),
    vt.buffer([0] * 32, "u8"),
    allowed=["neon"],
    hints=[
        "Eight pixels fill 64-bit registers, whose instructions have no `q`.",
        "Load three registers, and store four. The fourth comes from `vdup_n_u8`.",
    ],
    reason="The load and the store need not agree on the size of a structure.",
)
def add_alpha(rgb: Value, rgba: Value) -> None:
    """Copy eight RGB pixels to `rgba`, giving each a fourth byte of 255."""
    r, g, b = neon.vld3_u8(rgb)
    neon.vst4_u8(rgba, (r, g, b, neon.vdup_n_u8(255)))


def _two_plain_loads(sound: Value) -> Value:
    left, right = neon.vld1q_f32_x2(sound)
    return neon.vaddq_f32(left, right)


@exercises.add(
    "stereo-to-mono",
    vt.buffer([1, 10, 2, 20, 3, 30, 4, 40], "f32", fields="LR"),
    kind="bug",
    stub=_two_plain_loads,
    allowed=["neon"],
    hints=["The variable is called `left`. What is really in it?"],
    reason="`vld1q_f32_x2` is two plain loads, so it added the first half of the sound to the "
    "second. `vld2q_f32` is the one that deals.",
)
def to_mono(sound: Value) -> Value:
    """Stereo sound is stored left, right, left, right. This should add each left to its right."""
    left, right = neon.vld2q_f32(sound)
    return neon.vaddq_f32(left, right)


@exercises.add(
    "tint-pixels",
    vt.buffer(range(10, 250, 10), "u8", fields="RGB"),
    vt.buffer([40, 5, 0], "u8", fields="RGB"),
    allowed=["neon"],
    hints=[
        "`colour` has only three bytes, so `vld3_u8` would run off its end.",
        "`vld3_dup_u8` copies one structure to every lane, and `vqadd_u8` saturates.",
    ],
    reason="The `_dup` load gives the one colour the same layout as the pixels, a register for "
    "each channel, so that the rest is lane by lane.",
)
def tint(pixels: Value, colour: Value) -> None:
    """Add one RGB `colour` to each of eight pixels where they are, stopping at 255."""
    r, g, b = neon.vld3_u8(pixels)
    dr, dg, db = neon.vld3_dup_u8(colour)
    neon.vst3_u8(pixels, (neon.vqadd_u8(r, dr), neon.vqadd_u8(g, dg), neon.vqadd_u8(b, db)))


@exercises.add(
    "multiply-by-i",
    vt.buffer(range(1, 9), "bf16", fields=["re", "im"]),
    allowed=["neon", "not vcvt*"],
    hints=[
        "(re, im) becomes (−im, re). The load and the store can do the exchange.",
        'There is no negate for bf16, but the sign is the top bit. View the lanes as "u16", and '
        "flip that bit with `veor_u16`, the exclusive or.",
    ],
    reason="Exchanging the parts is free, and a float is negated by flipping one bit, so nothing "
    "has to be widened. Fourier transforms make this quarter turn all the time.",
)
def times_i(z: Value) -> None:
    """Multiply four bf16 complex numbers by i, where they are, without converting them to f32."""
    re, im = neon.vld2_bf16(z)
    negated = neon.veor_u16(im.view("u16"), neon.vdup_n_u16(0x8000))
    neon.vst2_bf16(z, (negated.view("bf16"), re))


@exercises.add(
    "split-six-channels",
    vt.buffer(range(24), "f32", fields="ABCDEF"),
    allowed=["neon"],
    hints=[
        "There is no `vld6`, but 6 is 3 × 2. What is in the first register after a `vld3q_f32`?",
        "It has channels 0 and 3, alternating. Two such registers are ready for `vuzp1q_f32` and "
        "`vuzp2q_f32`.",
    ],
    reason="Dealing into three piles, and then each pile into two, is dealing into six. Any stride "
    "that is a product of 2s and 3s can be split in stages like these.",
)
def split_six(sound: Value) -> tuple[Value, ...]:
    """Surround sound has six channels, interleaved. Return a register for each, in order."""
    early, late = neon.vld3q_f32(sound), neon.vld3q_f32(sound + 12)
    first_three = [neon.vuzp1q_f32(early[k], late[k]) for k in range(3)]
    last_three = [neon.vuzp2q_f32(early[k], late[k]) for k in range(3)]
    return (*first_three, *last_three)

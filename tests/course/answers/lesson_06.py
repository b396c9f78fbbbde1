from tests.course.edits import slips
from vectutor import neon, vector


def swap(source, target):
    target[0::3], target[1::3], target[2::3] = source[2::3], source[1::3], source[0::3]


def add_alpha(rgb, rgba):
    rgba[:] = [byte for i in range(0, 24, 3) for byte in (*rgb[i : i + 3], 255)]


def tint(pixels, colour):
    pixels[:] = [min(byte + colour[i % 3], 255) for i, byte in enumerate(pixels)]


def times_i(z):
    z[0::2], z[1::2] = [-im for im in z[1::2]], z[0::2]


def at_half_width(source, target):
    for i in (0, 24):
        neon.vst3_u8(target + i, neon.vld3_u8(source + i)[::-1])


def by_gather(source, target):
    places = [i + 2 - 2 * (i % 3) for i in range(48)]
    vector.store(vector.gather(source, places, True, 0), target)


SCALAR = {
    "vld2-lanes": ([0, 2, 4, 6], [1, 3, 5, 7]),
    "lane-load": ([0, 100, 2, 3], [4, 200, 6, 7]),
    "green-channel": lambda pixels: pixels[1::3],
    "rgb-to-bgr": swap,
    "add-alpha": add_alpha,
    "stereo-to-mono": lambda sound: [sound[i] + sound[i + 1] for i in range(0, 8, 2)],
    "tint-pixels": tint,
    "multiply-by-i": times_i,
    "split-six-channels": lambda sound: tuple(sound[k::6] for k in range(6)),
}
WRONG = slips(
    vld2_lanes=[lambda: ([0, 1, 2, 3], [16, 17, 18, 19])],
    lane_load=[lambda: ([0, 100, 0, 0], [0, 200, 0, 0])],
    green_channel=[("vld3q_u8", "vld1q_u8_x3"), ("(pixels)", "(pixels + 1)")],
    rgb_to_bgr=[
        ("(b, g, r)", "(r, g, b)"),
        ("3q_u8", "3_u8"),
        ("(target", "(source"),
        ("vst3q_u8", "vst1q_u8_x3"),
        by_gather,
    ],
    add_alpha=[("(255)", "(0)"), ("vld3_u8", "vld3q_u8")],
    stereo_to_mono=[("vld2q_f32", "vld2q_dup_f32")],
    tint_pixels=[("vld3_dup_u8", "vld3_u8"), ("vqadd", "vadd")],
    multiply_by_i=[("0x8000", "0"), ("veor", "vorr")],
    split_six_channels=[("vuzp", "vzip"), ("+ 12", "+ 6")],
)
RIGHT = slips(
    rgb_to_bgr=[at_half_width],
    stereo_to_mono=[lambda sound: neon.vpaddq_f32(*neon.vld1q_f32_x2(sound))],
    multiply_by_i=[("veor_u16", "vadd_u16")],
)

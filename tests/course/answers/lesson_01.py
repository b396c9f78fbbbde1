"""SCALAR has each statement in plain Python, on lists; for a prediction, it has the lanes."""

from tests.course.edits import slips
from vectutor import neon


def add_floats(a, b, total):
    total[:] = [x + y for x, y in zip(a, b, strict=True)]


def invert(pixels):
    pixels[:] = [255 - p for p in pixels]


def double(numbers):
    numbers[:] = [2 * n for n in numbers]


def store_before_second_load(pixels):
    for i in (0, 7):
        neon.vst1q_u8(pixels + i, neon.vmvnq_u8(neon.vld1q_u8(pixels + i)))


SCALAR = {
    "set-order": [4, 3, 2, 1],
    "bytes-as-pairs": [1, 256, 257, 255],
    "add-4-floats": add_floats,
    "invert-32-pixels": invert,
    "fade-in": lambda sound: [s * (i + 1) / 4 for i, s in enumerate(sound)],
    "double-8-numbers": double,
    "neighbour-differences": lambda x: [x[i + 1] - x[i] for i in range(4)],
    "invert-23-pixels": invert,
}
WRONG = slips(
    set_order=[lambda: [1, 2, 3, 4]],
    bytes_as_pairs=[lambda: [256, 1, 257, 65280], lambda: [1, 0, 0, 1]],
    add_4_floats=[("vst1q_f32(total", "vst1q_f32(a"), ("vld1q_f32(b)", "b")],
    invert_32_pixels=[("32, 16", "16, 16"), ("32, 16", "32, 8"), ("white, old", "old, white")],
    fade_in=[("0.25, 0.5, 0.75, 1", "1, 0.75, 0.5, 0.25")],
    double_8_numbers=[("(0, 4)", "(0, 1)"), ("(0, 4)", "(0, 8)")],
    neighbour_differences=[("x + 1", "x + 4"), lambda x: neon.vld1q_s32(x + 1) - neon.vld1q_s32(x)],
    invert_23_pixels=[("+ 7", "+ 8"), store_before_second_load],
)
RIGHT = slips(
    add_4_floats=[("vld1q_f32(a), neon.vld1q_f32(b)", "vld1q_f32(b), neon.vld1q_f32(a)")],
    invert_32_pixels=[("vsubq_u8(white, old)", "vmvnq_u8(old)")],
    fade_in=[("setr_ps(0.25, 0.5, 0.75, 1", "set_ps(1, 0.75, 0.5, 0.25")],
    double_8_numbers=[("vaddq_s32(v, v)", "vshlq_n_s32(v, 1)")],
)

from tests.course.edits import slips
from vectutor import neon, vector, x86


def columns(*rows):
    return tuple(map(list, zip(*rows, strict=True)))


def transpose_in_memory(source, target):
    target[:] = [source[4 * row + column] for column in range(4) for row in range(4)]


def transpose_bytes(*registers):
    tile = [byte for register in registers for byte in register]
    turned = [tile[8 * row + column] for column in range(8) for row in range(8)]
    return tuple(turned[i : i + 16] for i in range(0, 64, 16))


def flipped_and_zipped(a, b, c, d):
    rows = [d, c, b, a]
    for _ in range(2):
        pairs = [(rows[0], rows[2]), (rows[1], rows[3])]
        rows = [half(x, y) for x, y in pairs for half in (neon.vzip1q_f32, neon.vzip2q_f32)]
    return rows


def as_in_the_lesson(a, b, c, d):
    t0, t1 = x86._mm_unpacklo_ps(a, b), x86._mm_unpackhi_ps(a, b)
    t2, t3 = x86._mm_unpacklo_ps(c, d), x86._mm_unpackhi_ps(c, d)
    low, high = x86._mm_movelh_ps, x86._mm_movehl_ps
    return low(t0, t2), high(t2, t0), low(t1, t3), high(t3, t1)


def by_the_generic_op(*rows):
    return tuple(vector.transpose(vector.from_elements(rows), [1, 0]))


SCALAR = {
    "zip-twice": [0, 8, 4, 12],
    "transpose-2x2": columns,
    "transpose-4x4": columns,
    "transpose-by-loading": transpose_in_memory,
    "transpose-4x4-doubles": columns,
    "rotate-4x4": lambda *rows: tuple([rows[3 - j][i] for j in range(4)] for i in range(4)),
    "transpose-8x8-bytes": transpose_bytes,
}
WRONG = slips(
    zip_twice=[lambda: [0, 4, 8, 12]],
    transpose_2x2=[("vtrn2q_f64(a, b)", "vtrn2q_f64(b, a)")],
    transpose_4x4=[
        lambda a, b, c, d: as_in_the_lesson(a, c, b, d),
        lambda *rows: as_in_the_lesson(*rows)[:3],
        lambda *rows: rows,
        by_the_generic_op,
    ],
    transpose_by_loading=[("vst1q_f32_x4", "vst4q_f32")],
    transpose_4x4_doubles=[("0x31", "0x13")],
    rotate_4x4=[("(d, c, b, a)", "(a, b, c, d)"), ("return rows", "return rows[::-1]")],
    transpose_8x8_bytes=[("range(3)", "range(2)")],
)
RIGHT = slips(
    transpose_2x2=[lambda a, b: (neon.vzip1q_f64(a, b), neon.vzip2q_f64(a, b))],
    transpose_4x4=[as_in_the_lesson],
    rotate_4x4=[flipped_and_zipped],
    transpose_by_loading=[lambda source, target: neon.vst4q_f32(target, neon.vld1q_f32_x4(source))],
)

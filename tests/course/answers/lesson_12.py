from tests.course.edits import slips
from vectutor import neon


def squares(out, x):
    out[:] = [number * number for number in x]


def echo(x):
    for i in range(2, 10):
        x[i] += x[i - 2]


def horner(x):
    x = list(x)
    for i in range(1, 4):
        x[i] += 10 * x[i - 1]
    return x


def with_a_narrow_tail(out, x):
    v, pair, last = neon.vld1q_f32(x), neon.vld1_f32(x + 4), neon.vld1_dup_f32(x + 6)
    neon.vst1q_f32(out, neon.vmulq_f32(v, v))
    neon.vst1_f32(out + 4, neon.vmul_f32(pair, pair))
    neon.vst1_lane_f32(out + 6, neon.vmul_f32(last, last), 0)


def with_a_scalar_tail(out, x):
    v = neon.vld1q_f32(x)
    neon.vst1q_f32(out, neon.vmulq_f32(v, v))
    for i in range(4, 7):
        out[i] = x[i] * x[i]


def fused_from_zero(x):
    total = neon.vdupq_n_f32(0)
    for i in range(0, 12, 4):
        v = neon.vld1q_f32(x + i)
        total = neon.vfmaq_f32(total, v, v)
    return neon.vaddvq_f32(total)


def reloading(x):
    for i in range(2, 10, 2):
        neon.vst1_s32(x + i, neon.vadd_s32(neon.vld1_s32(x + i), neon.vld1_s32(x + i - 2)))


def lane_by_lane(x):
    for i in range(1, 4):
        sums = neon.vmlaq_n_u32(x, neon.vdupq_laneq_u32(x, i - 1), 10)
        x = neon.vsetq_lane_u32(neon.vgetq_lane_u32(sums, i), x, i)
    return x


SCALAR = {
    "overlapping-buffers": [1, 2, 0, 0, 0],
    "body-and-tail": squares,
    "echo-two-behind": echo,
    "mix-two-sounds": lambda a, b: [(x + y) >> 1 for x, y in zip(a, b, strict=True)],
    "fast-math-energy": lambda x: sum(number * number for number in x),
    "horner-in-lanes": horner,
}
WRONG = slips(
    overlapping_buffers=[lambda: [1, 2, 4, 8, 16]],
    body_and_tail=[("(0, 3)", "(0, 4)"), ("(0, 3)", "(0,)")],
    echo_two_behind=[("range(2, 10, 2)", "range(2, 8, 2)"), ("x + i), earlier", "x), earlier")],
    mix_two_sounds=[
        ("vhaddq", "vrhaddq"),
        lambda a, b: neon.vshrq_n_s16(neon.vaddq_s16(a, b), 1),
    ],
    fast_math_energy=[("c, c)", "b, b)"), ("vaddvq", "vmaxvq")],
    horner_in_lanes=[("100)", "10)"), ("x, 3)", "x, 1)")],
)
RIGHT = slips(
    body_and_tail=[with_a_narrow_tail, with_a_scalar_tail],
    fast_math_energy=[fused_from_zero],
    echo_two_behind=[reloading],
    horner_in_lanes=[lane_by_lane],
)

import numpy as np

from tests.course.edits import slips
from vectutor import neon, vector, x86


def two_chains(x, s0, s1):
    return (
        [s + number * number for s, number in zip(s0, x[:8], strict=True)],
        [s + number * number for s, number in zip(s1, x[8:], strict=True)],
    )


def transpose(out, tile):
    out[:] = np.reshape(tile, (4, 4)).T.ravel().tolist()


def through_the_total(x, total):
    return sum((vector.load(x + i, 8) for i in (0, 8, 16, 24)), total)


def copied(out, tile):
    vector.store(vector.shuffle(vector.load(tile, 16), vector.load(tile, 16), range(16)), out)


def on_sse(out, tile):
    rows = x86._MM_TRANSPOSE4_PS(*(x86._mm_loadu_ps(tile + i) for i in (0, 4, 8, 12)))
    for i, column in enumerate(rows):
        x86._mm_storeu_ps(out + 4 * i, column)


SCALAR = {
    "second-sum": [16, 18, 20, 22],
    "two-chains": two_chains,
    "off-the-chain": lambda x, total: [total[i] + sum(x[i::8]) for i in range(8)],
    "cubic-in-two-steps": lambda x: [7 * v**3 + 5 * v**2 + 3 * v + 2 for v in x],
    "small-weights": lambda w, x, total: [total[i] + w[i] * x[i] for i in range(8)],
    "transpose-to-time": transpose,
}
WRONG = slips(
    second_sum=[lambda: [20, 22, 24, 26], lambda: [8, 10, 12, 14]],
    two_chains=[("x + 8", "x + 1"), ("high, s1", "low, s1")],
    off_the_chain=[through_the_total, ("(c + d)", "c")],
    cubic_in_two_steps=[
        lambda x: vector.fma(vector.fma(vector.fma(x, 7, 5), x, 3), x, 2),
        ("x * x", "x"),
    ],
    small_weights=[("load(weights, 8)", 'load(weights.view("u8"), 8)')],
    transpose_to_time=[("range(2)", "range(1)"), copied],
)
RIGHT = slips(
    off_the_chain=[("total + ((a + b) + (c + d))", "(d + c) + (a + b) + total")],
    cubic_in_two_steps=[("fma(x, 3, 2)", "fma([3.0] * 8, x, 2)")],
    transpose_to_time=[on_sse, lambda out, tile: neon.vst1q_f32_x4(out, neon.vld4q_f32(tile))],
)

"""Shorter chains, and fewer bytes. These use no intrinsics, so that any CPU can time them."""

import vectutor as vt
from vectutor import vector
from vectutor.core.value import Value
from vectutor.course.registry import exercises

_PORTABLE = ["vector", "operators"]


def _floats(first: int = 0) -> vt.Vec:
    return vt.vec(range(first, first + 8), "f32")


@exercises.add_prediction(
    "second-sum",
    hints=["There are two trips, with `i` = 0 and `i` = 8. Which elements does `s1` get in each?"],
    reason="Each trip gives its first four elements to `s0` and the next four to `s1`. So `s1` "
    "gets 4 to 7, and then 12 to 15, and never has to wait for `s0`.",
)
def second_sum() -> Value:
    """This loop keeps two sums. What is in the second at the end?"""
    x = vt.buffer(range(16), "i32")
    s0 = s1 = vt.vec([0, 0, 0, 0], "i32")
    for i in range(0, 16, 8):
        s0 = s0 + vector.load(x + i, 4)
        s1 = s1 + vector.load(x + i + 4, 4)
    return s1


def _both_from_one(x: Value, s0: Value, s1: Value) -> tuple[Value, Value]:
    low, high = vector.load(x, 8), vector.load(x + 8, 8)
    s0 = vector.fma(low, low, s0)
    s1 = vector.fma(high, high, s0)
    return s0, s1


@exercises.add(
    "two-chains",
    vt.buffer(range(16), "f32"),
    _floats(100),
    _floats(200),
    kind="bug",
    stub=_both_from_one,
    allowed=_PORTABLE,
    hints=["Follow the wires into the second sum. Which value does it wait for?"],
    reason="Two sums are two chains only if neither reads the other. The line that was copied "
    "made the second wait for the first, and lost all that it held.",
)
def two_chains(x: Value, s0: Value, s1: Value) -> tuple[Value, Value]:
    """Make one trip of a sum of squares, with fmas: 8 floats go to `s0`, and the next 8 to `s1`."""
    low, high = vector.load(x, 8), vector.load(x + 8, 8)
    return vector.fma(low, low, s0), vector.fma(high, high, s1)


@exercises.add(
    "off-the-chain",
    vt.buffer(range(32), "f32"),
    _floats(100),
    allowed=_PORTABLE,
    hints=[
        "`total + a + b + c + d` is worked out from the left, so `total` goes through four adds.",
        "Add `a` to `b` and `c` to `d`. Brackets say what is added first.",
    ],
    reason="There are still four additions, but three of them need nothing from the trip before, "
    "so the CPU does them early. The chain is one addition long, with only one sum to keep.",
)
def off_the_chain(x: Value, total: Value) -> Value:
    """Add four vectors of 8 floats, from `x` on, to `total`, with `total` in just one addition.

    Add the first two vectors, then the last two, and then those sums.
    """
    a, b, c, d = (vector.load(x + i, 8) for i in (0, 8, 16, 24))
    return total + ((a + b) + (c + d))


@exercises.add(
    "cubic-in-two-steps",
    _floats(),
    allowed=_PORTABLE,
    hints=[
        "`vector.fma(x, 3, 2)` is 3x + 2.",
        "The two brackets and `x * x` can all start at once. One more fma joins them.",
    ],
    reason="Horner's rule, ((7x + 5)x + 3)x + 2, is three fmas, each of which waits for the last. "
    "This is Estrin's scheme: four instructions, but only two steps.",
)
def cubic(x: Value) -> Value:
    """Return (7x + 5) × x² + (3x + 2). Fuse each addition with the multiplication before it."""
    return vector.fma(vector.fma(x, 7, 5), x * x, vector.fma(x, 3, 2))


@exercises.add(
    "small-weights",
    vt.buffer([3, -1, 4, -1, 5, -9, 2, 6], "i8"),
    vt.buffer(range(1, 9), "f32"),
    _floats(100),
    allowed=_PORTABLE,
    hints=['Load 8 lanes from each buffer. `vector.convert(v, "f32")` makes floats of bytes.'],
    reason="The trip has one more instruction, and reads 40 bytes in place of 64. Behind the "
    "memory wall, only the second of those counts.",
)
def small_weights(weights: Value, x: Value, total: Value) -> Value:
    """Make one trip of a dot product whose weights are bytes: add 8 products to `total`, fused."""
    as_floats = vector.convert(vector.load(weights, 8), "f32")
    return vector.fma(as_floats, vector.load(x, 8), total)


def _one_by_one(out: Value, tile: Value) -> None:
    for row in range(4):
        for column in range(4):
            out[4 * column + row] = tile[4 * row + column]


@exercises.add(
    "transpose-to-time",
    vt.buffer([0] * 16, "f32"),
    vt.buffer(range(16), "f32"),
    kind="par",
    stub=_one_by_one,
    allowed=["vector.load", "vector.store", "vector.shuffle", "neon", "x86", "operators"],
    hints=[
        "Load four rows, do the two rounds of zips from lesson 10, and store four columns.",
        "On any CPU, zip1 is `vector.shuffle(a, b, [0, 4, 1, 5])`, and zip2 has `[2, 6, 3, 7]`.",
    ],
    reason="A CPU starts only one or two stores in a cycle, and four floats take no longer than "
    "one. This has four stores where the scalar code has sixteen, and pays eight shuffles for it.",
)
def transpose_to_time(out: Value, tile: Value) -> None:
    """`tile` is a 4 × 4 matrix, row after row. Store its transpose in `out`.

    Par is for four lanes at a time. Wider shuffles and `vld4q_f32` go under it, and only the clock
    can say whether they are faster.
    """
    rows = [vector.load(tile + i, 4) for i in (0, 4, 8, 12)]
    for _ in range(2):
        pairs = (rows[0], rows[2]), (rows[1], rows[3])
        rows = [vector.shuffle(a, b, z) for a, b in pairs for z in ([0, 4, 1, 5], [2, 6, 3, 7])]
    for i, column in enumerate(rows):
        vector.store(column, out + 4 * i)

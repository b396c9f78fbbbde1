"""One op, five ways down."""

from collections.abc import Sequence

import numpy as np

import vectutor as vt
from vectutor import vector, x86
from vectutor.core.value import Value, Vec
from vectutor.course.registry import exercises
from vectutor.ir.program import Program
from vectutor.lowering.match import Match, Outcome


def _rows(lanes: int) -> list[Vec]:
    return [vt.vec(range(lanes * i, lanes * (i + 1)), "f32", name) for i, name in enumerate("abcd")]


def mask_to_transpose(rows: int, columns: int) -> Value:
    lanes = vt.vec(np.arange(rows * columns).reshape(rows, columns), "i32")
    return vector.shape_cast(vector.transpose(lanes, [1, 0]), [rows * columns])


@exercises.add_prediction(
    "transpose-mask",
    hints=[
        "Write the matrix out as two rows of four. The result reads it column by column.",
        "A mask says where each lane of the result comes from, not where each lane goes.",
    ],
    reason="The result starts with column 0, which is lanes 0 and 4. The tempting answer, "
    "0, 2, 4, 6, 1, 3, 5, 7, is where each lane goes to: the inverse of the mask.",
)
def transpose_mask() -> Value:
    """A matrix of 2 rows and 4 columns lies in the eight lanes of `flat`, row after row. We want
    `vector.shuffle(flat, flat, mask)` to give its transpose, also row after row. What is `mask`?"""
    return mask_to_transpose(rows=2, columns=4)


def _in_the_wrong_order(a: Value, b: Value, c: Value, d: Value) -> list[Value]:
    t0, t1 = x86._mm256_unpacklo_ps(a, b), x86._mm256_unpackhi_ps(a, b)
    t2, t3 = x86._mm256_unpacklo_ps(c, d), x86._mm256_unpackhi_ps(c, d)
    s0, s1 = x86._mm256_shuffle_ps(t0, t2, 0x44), x86._mm256_shuffle_ps(t0, t2, 0xEE)
    s2, s3 = x86._mm256_shuffle_ps(t1, t3, 0x44), x86._mm256_shuffle_ps(t1, t3, 0xEE)
    halves = [(s0, s2, 0x20), (s1, s3, 0x20), (s0, s2, 0x31), (s1, s3, 0x31)]
    return [x86._mm256_permute2f128_ps(x, y, which) for x, y, which in halves]


@exercises.add(
    "transpose-4x8",
    *_rows(8),
    kind="bug",
    stub=_in_the_wrong_order,
    allowed=["x86 shuffle"],
    hints=[
        "Two stages are right: `s0` holds columns 0 and 4, `s1` columns 1 and 5, and so on.",
        "0x20 joins the low halves of two registers, and 0x31 the high halves. The first result is "
        "to be columns 0 and 1.",
    ],
    reason="The stub paired the registers two apart, and so joined column 0 with column 2. "
    "Neighbouring columns are in neighbouring registers.",
)
def transpose_4x8(a: Value, b: Value, c: Value, d: Value) -> list[Value]:
    """This should transpose four rows of eight, and return the eight columns in order, two to a
    register. One stage has the wrong operands."""
    t0, t1 = x86._mm256_unpacklo_ps(a, b), x86._mm256_unpackhi_ps(a, b)
    t2, t3 = x86._mm256_unpacklo_ps(c, d), x86._mm256_unpackhi_ps(c, d)
    s0, s1 = x86._mm256_shuffle_ps(t0, t2, 0x44), x86._mm256_shuffle_ps(t0, t2, 0xEE)
    s2, s3 = x86._mm256_shuffle_ps(t1, t3, 0x44), x86._mm256_shuffle_ps(t1, t3, 0xEE)
    halves = [(s0, s1, 0x20), (s2, s3, 0x20), (s0, s1, 0x31), (s2, s3, 0x31)]
    return [x86._mm256_permute2f128_ps(x, y, which) for x, y, which in halves]


def _transposed(
    name: str, shape: Sequence[int], *permutations: Sequence[int], plus: int = 0
) -> Program:
    def kernel(m: Value) -> Value:
        m = m + plus if plus else m
        for permutation in permutations:
            m = vector.transpose(m, permutation)
        return m

    kernel.__name__ = name
    return vt.program(kernel, vt.vec(np.arange(np.prod(shape)).reshape(shape), "i32"))


@exercises.add_rule(
    "any-transpose",
    _transposed("matrix", (2, 3), (1, 0)),
    _transposed("rotate_axes", (2, 3, 2), (2, 0, 1)),
    _transposed("four_axes", (2, 1, 3, 2), (3, 0, 2, 1), plus=1),
    allowed=["vector.shuffle", "arith.add"],
    hints=[
        "Let numpy find the mask: put the lane numbers in an array shaped like `op.v`, and do "
        "to it what the op does to the lanes.",
        "That is `np.arange(count).reshape(op.v.shape).transpose(op.permutation).ravel()`.",
    ],
    reason="Any rearrangement of lanes is one shuffle, and to find its mask you rearrange the lane "
    "numbers. This library defines each of its own moves in just that way.",
)
def any_transpose(op: Match) -> Outcome:
    """`transpose-shuffle` declines a vector with three dimensions above 1. Write a rule that turns
    every `vector.transpose`, of any shape, into one shuffle between two `shape_cast`s. The op's
    arguments are `op.v` and `op.permutation`."""
    if op.name != "vector.transpose":
        return None
    count = int(np.prod(op.v.shape))
    mask = np.arange(count).reshape(op.v.shape).transpose(op.permutation).ravel()
    flat = vector.shape_cast(op.v, [count])
    return vector.shape_cast(vector.shuffle(flat, flat, mask), op.result.shape)


@exercises.add_rule(
    "merge-transposes",
    _transposed("two_swaps", (2, 2, 2), (1, 0, 2), (0, 2, 1)),
    _transposed("three_turns", (2, 2, 2), (1, 2, 0), (2, 1, 0), (1, 0, 2)),
    _transposed("oblong", (2, 3, 4), (1, 0, 2), (0, 2, 1)),
    _transposed("just_one", (2, 3), (1, 0), plus=1),
    allowed=["vector.transpose", "arith.add"],
    hints=[
        "`op.definition(op.v)` is the op that made the operand. Is it a transpose too?",
        "Dimension k of the result is dimension `op.permutation[k]` of the middle value. Which "
        "dimension of the first value is that?",
    ],
    reason="Follow each dimension back through the second permutation and then the first. The "
    "other order gives the same for 2-D matrices, so tests on those would miss the mistake.",
)
def merge_transposes(op: Match) -> Outcome:
    """The cheapest transpose is one that never happens. Write a rule that turns a transpose of a
    transpose into a single one."""
    if op.name != "vector.transpose":
        return None
    first = op.definition(op.v)
    if first is None or first.name != "vector.transpose":
        return None
    return vector.transpose(first.v, [first.permutation[k] for k in op.permutation])


@exercises.add(
    "transpose-by-blends",
    *_rows(4),
    allowed=["_mm_blend_ps", "_mm_permute_ps"],
    hints=[
        "A blend keeps every lane in its place. So first permute the rows, until the four elements "
        "of each column are in four different lanes.",
        "Move lane j of row i to lane j ^ i. Two rounds of four blends then collect each column in "
        "one register, and a last permute puts it in order. Row 0 and column 0 need none.",
    ],
    reason="Only six of the fourteen instructions move a lane sideways, against eight in the usual "
    "method. On a processor with one shuffle port, the longer program is the quicker.",
)
def transpose_by_blends(a: Value, b: Value, c: Value, d: Value) -> list[Value]:
    """Transpose 4 × 4 with no two-register shuffle. `_mm_permute_ps(v, _MM_SHUFFLE(...))` reorders
    one register, and `_mm_blend_ps(x, y, bits)` takes lane i from `y` if bit i is set, and else
    from `x`. Return the four columns."""
    skews = {i: x86._MM_SHUFFLE(3 ^ i, 2 ^ i, 1 ^ i, i) for i in (1, 2, 3)}
    r = [x86._mm_permute_ps(v, skews[i]) if i else v for i, v in enumerate([a, b, c, d])]
    r = [x86._mm_blend_ps(r[i], r[i ^ 1], 0b1010) for i in range(4)]
    r = [x86._mm_blend_ps(r[i], r[i ^ 2], 0b1100) for i in range(4)]
    return [x86._mm_permute_ps(v, skews[i]) if i else v for i, v in enumerate(r)]

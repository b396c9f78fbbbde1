"""Transposes by hand, on NEON, SSE and AVX."""

from collections.abc import Sequence

import vectutor as vt
from vectutor import neon, x86
from vectutor.core.value import Value, Vec
from vectutor.course.registry import exercises


def _rows(count: int, lanes: int, element: str) -> list[Vec]:
    return [vt.vec(range(i * lanes, (i + 1) * lanes), element) for i in range(count)]


@exercises.add_prediction(
    "zip-twice",
    hints=["Write down the two inner zips first. `zip1(x, y)` is x0, y0, x1, y1."],
    reason="The inner zips give 0, 4, 1, 5 and 8, 12, 9, 13. The outer one takes a lane from each "
    "in turn, so it parts the 0 from the 4 again: the right column, in the wrong order.",
)
def zip_twice() -> Value:
    """Zip the top two rows, zip the bottom two, and zip the results. What comes out?"""
    a, b = vt.vec([0, 1, 2, 3], "f32"), vt.vec([4, 5, 6, 7], "f32")
    c, d = vt.vec([8, 9, 10, 11], "f32"), vt.vec([12, 13, 14, 15], "f32")
    return neon.vzip1q_f32(neon.vzip1q_f32(a, b), neon.vzip1q_f32(c, d))


@exercises.add(
    "transpose-2x2",
    *_rows(2, 2, "f64"),
    allowed=["neon shuffle"],
    hints=["One round is enough. The names end in `_f64`."],
    reason="With two lanes, zip, uzp and trn are all the same shuffle, and it is the transpose.",
)
def transpose_2x2(a: Value, b: Value) -> tuple[Value, Value]:
    """`a` and `b` are the rows of a 2 × 2 matrix. Return its two columns."""
    return neon.vtrn1q_f64(a, b), neon.vtrn2q_f64(a, b)


@exercises.add(
    "transpose-4x4",
    *_rows(4, 4, "f32"),
    allowed=["x86 shuffle"],
    hints=[
        "`_mm_unpacklo_ps` and `_mm_unpackhi_ps` are x86's names for zip1 and zip2.",
        "Two rounds of four. In the first, pair `a` with `c`, and `b` with `d`.",
    ],
    reason="Each round of zips moves one bit of the row number into the lane number, and a row "
    "number has two bits. Pairing rows that are two apart moves the high bit first.",
)
def transpose_4x4(a: Value, b: Value, c: Value, d: Value) -> tuple[Value, ...]:
    """`a` to `d` are the rows of a matrix. Return a tuple of its four columns."""
    ac_low, ac_high = x86._mm_unpacklo_ps(a, c), x86._mm_unpackhi_ps(a, c)
    bd_low, bd_high = x86._mm_unpacklo_ps(b, d), x86._mm_unpackhi_ps(b, d)
    return (
        x86._mm_unpacklo_ps(ac_low, bd_low),
        x86._mm_unpackhi_ps(ac_low, bd_low),
        x86._mm_unpacklo_ps(ac_high, bd_high),
        x86._mm_unpackhi_ps(ac_high, bd_high),
    )


@exercises.add(
    "transpose-by-loading",
    vt.buffer(range(16), "f32"),
    vt.buffer([0] * 16, "f32"),
    allowed=["neon", "not neon shuffle"],
    hints=[
        "Think of each row as a structure with four fields.",
        "Load with `vld4q_f32`, and store with something that does not undo its work.",
    ],
    reason="`vld4` deals element k of every row to register k, which is a transpose. The store has "
    "to be a plain one, since `vst4` would transpose it back.",
)
def transpose_in_memory(source: Value, target: Value) -> None:
    """`source` is a 4 × 4 matrix, row after row. Store its transpose, with no shuffles at all."""
    neon.vst1q_f32_x4(target, neon.vld4q_f32(source))


def _halves_backwards(a: Value, b: Value, c: Value, d: Value) -> tuple[Value, ...]:
    ab_even, ab_odd = x86._mm256_unpacklo_pd(a, b), x86._mm256_unpackhi_pd(a, b)
    cd_even, cd_odd = x86._mm256_unpacklo_pd(c, d), x86._mm256_unpackhi_pd(c, d)
    return (
        x86._mm256_permute2f128_pd(ab_even, cd_even, 0x20),
        x86._mm256_permute2f128_pd(ab_even, cd_even, 0x31),
        x86._mm256_permute2f128_pd(ab_odd, cd_odd, 0x20),
        x86._mm256_permute2f128_pd(ab_odd, cd_odd, 0x31),
    )


@exercises.add(
    "transpose-4x4-doubles",
    *_rows(4, 4, "f64"),
    kind="bug",
    stub=_halves_backwards,
    allowed=["x86 shuffle"],
    hints=["Every result is a whole column. Which columns does `ab_even` have parts of?"],
    reason="Across the wall, `unpacklo` takes lanes 0 and 2, not 0 and 1. So its high halves make "
    "column 2, and the two middle results were in each other's places.",
)
def transpose_doubles(a: Value, b: Value, c: Value, d: Value) -> tuple[Value, ...]:
    """This should return the four columns. Its author forgot that the register has a wall."""
    ab_even, ab_odd = x86._mm256_unpacklo_pd(a, b), x86._mm256_unpackhi_pd(a, b)
    cd_even, cd_odd = x86._mm256_unpacklo_pd(c, d), x86._mm256_unpackhi_pd(c, d)
    return (
        x86._mm256_permute2f128_pd(ab_even, cd_even, 0x20),
        x86._mm256_permute2f128_pd(ab_odd, cd_odd, 0x20),
        x86._mm256_permute2f128_pd(ab_even, cd_even, 0x31),
        x86._mm256_permute2f128_pd(ab_odd, cd_odd, 0x31),
    )


def _transpose_then_mirror(a: Value, b: Value, c: Value, d: Value) -> list[Value]:
    rows = [a, b, c, d]
    for _ in range(2):
        pairs = [(rows[0], rows[2]), (rows[1], rows[3])]
        rows = [half(x, y) for x, y in pairs for half in (neon.vzip1q_f32, neon.vzip2q_f32)]
    # These two shuffles together reverse a row.
    swapped = [neon.vrev64q_f32(row) for row in rows]
    return [neon.vextq_f32(row, row, 2) for row in swapped]


@exercises.add(
    "rotate-4x4",
    *_rows(4, 4, "f32"),
    kind="par",
    stub=_transpose_then_mirror,
    allowed=["neon shuffle"],
    hints=[
        "Reversing the lanes of a register costs instructions. What does it cost to reverse the "
        "order of the registers?",
        "Mirroring after a transpose is the same as turning upside down before it. That makes 8.",
        "For 4, look each row up. `vqtbl4q_u8` takes a tuple of four registers as a table of 64 "
        'bytes, so give it `row.view("u8")` for each.',
    ],
    reason="A flip from top to bottom only renames registers, so it is free. Do that first, and "
    "the turn costs no more than the transpose: 8 zips. A table of all four registers makes each "
    "row in one lookup. That is shorter, which need not mean faster: it keeps four registers of "
    "indices, and a lookup in so large a table is more work than a zip.",
)
def rotate(a: Value, b: Value, c: Value, d: Value) -> Sequence[Value]:
    """This turns a tile a quarter turn clockwise, by a transpose and then a mirror. Halve it.

    With another kind of shuffle, you can halve it again.
    """
    table = tuple(row.view("u8") for row in (d, c, b, a))
    rows = []
    for column in range(4):
        index = [16 * row + 4 * column + byte for row in range(4) for byte in range(4)]
        rows.append(neon.vqtbl4q_u8(table, vt.vec(index, "u8")).view("f32"))
    return rows


@exercises.add(
    "transpose-8x8-bytes",
    *_rows(4, 16, "u8"),
    allowed=["vzip*", "vuzp*", "vtrn*"],
    hints=[
        "Forget the rows. Number the 64 bytes from 0 to 63: six bits, three of row and three of "
        "column.",
        "A round of zips rotates those six bits by one place, however they are divided between "
        "registers and lanes.",
    ],
    reason="The transpose rotates a six-bit position by three places, so it is three rounds of "
    "zips. With four registers, each round is four instructions. `vzipq_u8` is counted as one "
    "call, and so goes under par, but the CPU still runs a zip1 and a zip2 for it.",
)
def transpose_bytes(a: Value, b: Value, c: Value, d: Value) -> list[Value]:
    """An 8 × 8 tile of bytes is packed two rows to a register. Return its transpose, so packed."""
    rows = [a, b, c, d]
    for _ in range(3):
        pairs = [(rows[0], rows[2]), (rows[1], rows[3])]
        rows = [half(x, y) for x, y in pairs for half in (neon.vzip1q_u8, neon.vzip2q_u8)]
    return rows

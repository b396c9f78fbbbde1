"""Gathers, scatters, and their masks."""

import vectutor as vt
from vectutor import vector, x86
from vectutor.core.value import Value
from vectutor.course.registry import exercises


@exercises.add_prediction(
    "gather-mask-bits",
    hints=[
        "It does not crash.",
        "AVX2 looks at one bit of each lane of the mask, and it is not the lowest.",
    ],
    reason="Only the top bit of a mask lane counts, so the negative lanes are on, and 1 is off. An "
    "off lane keeps its fallback and touches no memory, however wild its index is.",
)
def gather_mask_bits() -> Value:
    """The last index is a gigabyte past the end of the table. What are the four lanes?"""
    table = vt.buffer(range(10, 18), "i32")
    fallback = vt.vec([99, 99, 99, 99], "i32")
    index = vt.vec([0, 1, 2, 2**28], "i32")
    mask = vt.vec([1, -1, -(2**31), 0], "i32")
    return x86._mm_mask_i32gather_epi32(fallback, table, index, mask, 4)


@exercises.add_prediction(
    "gather-signed-indices",
    hints=["The hardware sees bits, and not the type that we gave them. It reads them as signed."],
    reason="As signed numbers the indices are −1, 0, 1 and −4, and they count from the base, which "
    "is element 4. A negative index goes backwards from there; it is not numpy's last element.",
)
def gather_signed_indices() -> Value:
    """The base points into the middle of the table. What are the four lanes?"""
    table = vt.buffer(range(10, 18), "i32")
    index = vt.vec([0xFFFFFFFF, 0, 1, 0xFFFFFFFC], "u32")
    return x86._mm_i32gather_epi32(table + 4, index, 4)


@exercises.add_prediction(
    "scatter-collision",
    hints=["All four lanes load before any of them stores."],
    reason="The three lanes that voted for 2 each read 0, each made it 1, and each stored 1. Two "
    "votes are lost.",
)
def scatter_collision() -> Value:
    """Four votes are counted at once. What is in `counts` afterwards?"""
    counts = vt.buffer([0, 0, 0, 0], "i32")
    votes = vt.vec([2, 0, 2, 2], "i32")
    so_far = vector.gather(counts, votes, True, 0)
    vector.scatter(counts, votes, True, so_far + 1)
    return vector.load(counts, 4)


@exercises.add(
    "matrix-diagonal",
    vt.buffer(range(16), "f32"),
    allowed=["vector.gather"],
    hints=["The element in row r and column c is at index `4 * r + c`. A list serves as indices."],
    reason="Each step down the diagonal is one row and one column, or five elements.",
)
def diagonal(matrix: Value) -> Value:
    """A 4 × 4 matrix is stored row after row. Return its diagonal, from the top left."""
    return vector.gather(matrix, [0, 5, 10, 15], True, 0)


def _scale_of_one(table: Value, index: Value) -> Value:
    return x86._mm_i32gather_ps(table, index, 1)


@exercises.add(
    "gather-scale",
    vt.buffer([0, 1, 4, 9, 16, 25, 36, 49], "f32"),
    vt.vec([7, 0, 4, 2], "i32"),
    kind="bug",
    stub=_scale_of_one,
    allowed=["x86"],
    hints=["x86 finds each address as base + index × scale, in bytes."],
    reason="With a scale of 1 the indices count bytes, and most lanes straddle two floats. The "
    "scale should be the size of an element.",
)
def look_up(table: Value, index: Value) -> Value:
    """This should return `table[index[i]]` in each lane, and returns numbers that are not there."""
    return x86._mm_i32gather_ps(table, index, 4)


def _load_then_select(table: Value, index: Value) -> Value:
    inside = (index >= 0) & (index < 8)
    found = vector.gather(table, index, True, 0)
    return vector.select(inside, found, -1)


@exercises.add(
    "safe-lookup",
    vt.buffer(range(10, 18), "i32"),
    vt.vec([3, 50, -2, 7], "i32"),
    kind="bug",
    stub=_load_then_select,
    allowed=["vector"],
    hints=[
        "By the time of the select, the damage is done.",
        "The gather has a mask and a fallback of its own. For par, think what a negative index "
        'looks like under `.view("u32")`.',
    ],
    reason="Only the gather's own mask keeps a lane away from memory. Read as unsigned, a negative "
    "index is huge, so one comparison checks both ends.",
)
def safe_lookup(table: Value, index: Value) -> Value:
    """This should return `table[index[i]]`, or −1 where the index is outside the table."""
    return vector.gather(table, index, index.view("u32") < 8, -1)


@exercises.add(
    "sparse-dot-product",
    vt.vec([2, 3, 5, 0], "i32"),
    vt.vec([6, 0, 3, -1], "i32"),
    vt.buffer(range(1, 9), "i32"),
    allowed=["vector"],
    hints=[
        "It is one trip of the lesson's loop, with `*` for the fma since these are whole numbers, "
        "and then a reduction.",
        "Mask the gather, with a fallback that adds nothing to the sum.",
    ],
    reason="This takes one row at a time, so every row pays for a reduction. Jagged diagonals "
    "give each row a lane of its own, and need none.",
)
def sparse_dot(values: Value, columns: Value, x: Value) -> Value:
    """Return the sum of `values[i] * x[columns[i]]`, leaving out lanes with a negative column."""
    picked = vector.gather(x, columns, columns >= 0, 0)
    return vector.reduction("add", values * picked)


@exercises.add(
    "invert-permutation",
    vt.vec([2, 0, 3, 1], "i32"),
    vt.buffer([9] * 4, "i32"),
    where=lambda place: vector.reduction("or", 1 << place) == 0b1111,  # each place is taken once
    allowed=["vector"],
    hints=["The index is on the left of the `=`, so it is a scatter. What does each lane store?"],
    reason="A gather asks where each lane comes from, and a scatter says where it goes. So "
    "scattering the lane numbers undoes a permutation, with no search.",
)
def invert_permutation(place: Value, runner: Value) -> None:
    """Runner i finished in `place[i]`. List them in order: set `runner[place[i]] = i`."""
    vector.scatter(runner, place, True, [0, 1, 2, 3])


@exercises.add(
    "count-votes",
    vt.vec([2, 0, 2, 2], "i32"),
    vt.buffer([10, 20, 30, 40, 50, 60], "i32"),
    allowed=["vector", "not load", "not store"],
    hints=[
        "If the lanes that collide all store the same, right total, it does not matter who wins.",
        "So each lane needs to know how many lanes hold its vote. Compare every lane with every "
        "lane: `vector.broadcast(votes, (4, 4))` makes a square, and "
        "`vector.transpose(square, [1, 0])` turns it.",
        '`vector.convert(mask, "i32")` gives 1s and 0s, and '
        '`vector.multi_reduction("add", square, [0], acc)` adds the rows of a square to acc.',
    ],
    reason="Every lane adds the number of lanes that agree with it, so colliding lanes store equal "
    "totals. AVX-512 has an instruction for the all-pairs comparison, `vpconflictd`.",
)
def count_votes(votes: Value, counts: Value) -> None:
    """Add 1 to `counts[v]` for each of the four votes `v`, and lose none when they collide."""
    square = vector.broadcast(votes, (4, 4))
    same = vector.convert(square == vector.transpose(square, [1, 0]), "i32")
    so_far = vector.gather(counts, votes, True, 0)
    vector.scatter(counts, votes, True, vector.multi_reduction("add", same, [0], so_far))

"""Turning a gather that the machine lacks into ones that it has."""

from collections.abc import Sequence

import vectutor as vt
from vectutor import vector, x86
from vectutor.core.value import Value
from vectutor.course.registry import exercises
from vectutor.ir.program import Program
from vectutor.lowering.match import Match, Outcome


@exercises.add_prediction(
    "padded-scatter",
    hints=["The fourth lane is on, like the others. What is its index, and what does it store?"],
    reason="The padding is a real store. Zeros put a 0 in `a[0]`, which we never meant to touch. "
    "The copy stores 9 to `b[2]` a second time, which changes nothing.",
)
def padded_scatter() -> tuple[Value, Value]:
    """We want to scatter 7, 8 and 9 to the places 3, 1 and 2. Here are two ways to pad that to four
    lanes. What does each leave in memory?"""
    a, b = vt.buffer([5, 5, 5, 5], "i32"), vt.buffer([5, 5, 5, 5], "i32")
    vector.scatter(a, [3, 1, 2, 0], True, [7, 8, 9, 0])  # padded with zeros
    vector.scatter(b, [3, 1, 2, 2], True, [7, 8, 9, 9])  # padded with a copy of the last lane
    return vector.load(a, 4), vector.load(b, 4)


@exercises.add(
    "gather-3-lanes",
    vt.buffer(range(10, 18), "i32"),
    vt.vec([6, 40, 1], "i32"),
    vt.vec([-1, 0, -1], "i32"),
    allowed=["_mm_mask_i32gather_epi32", "vector.shuffle", "operators"],
    hints=[
        "Widen, gather, and cut back to three lanes. The intrinsic takes "
        "`(fallback, table, indices, mask, 4)`.",
        "`vector.shuffle(a, b, picks)` numbers the lanes of `a` and then those of `b`, so "
        "`vector.shuffle(on, [0], [0, 1, 2, 3])` puts a 0 after the three lanes of `on`.",
    ],
    reason="The fourth lane of the mask is 0, so that lane touches no memory, and its index can be "
    "anything. One widened register serves as both the indices and the fallback.",
)
def gather_3_lanes(table: Value, index: Value, on: Value) -> Value:
    """Return `table[index]` in the lanes where `on` is negative, and `index` in the others."""
    wide = vector.shuffle(index, index, [0, 1, 2, -1])
    mask = vector.shuffle(on, [0], [0, 1, 2, 3])
    loaded = x86._mm_mask_i32gather_epi32(wide, table, wide, mask, 4)
    return vector.shuffle(loaded, loaded, [0, 1, 2])


def _evens_then_odds(target: Value, index: Value, v: Value) -> None:
    x86._mm512_i32scatter_pd(target, index[0::2], v[0::2], 8)
    x86._mm512_i32scatter_pd(target, index[1::2], v[1::2], 8)


@exercises.add(
    "scatter-in-two",
    vt.buffer([0] * 16, "f64"),
    vt.vec([3, 9, 0, 14, 6, 11, 1, 8, 15, 4, 12, 7, 2, 13, 5, 10], "i32"),
    vt.vec(range(1, 17), "f64"),
    kind="bug",
    stub=_evens_then_odds,
    allowed=["x86", "vector.shuffle", "operators"],
    hints=[
        "It is right whenever the sixteen indices are all different.",
        "If lanes 1 and 2 collide, which should win? Which is stored last here?",
    ],
    reason="Every lane of the first scatter must come before every lane of the second, so the only "
    "legal cut is into a low half and a high half, with the low half first.",
)
def scatter_in_two(target: Value, index: Value, v: Value) -> None:
    """Sixteen f64s are too many for one AVX-512 scatter, so this uses two. It passed every test
    that its author tried. Make it do what one scatter of sixteen lanes would."""
    x86._mm512_i32scatter_pd(target, index[:8], v[:8], 8)
    x86._mm512_i32scatter_pd(target, index[8:], v[8:], 8)


@exercises.add(
    "gather-a-field",
    vt.buffer(range(18), "f32", fields="xyz"),
    vt.vec([4, 0, 5, 2], "i32"),
    where=lambda which: which.view("u32") < 6,
    allowed=["x86", "operators"],
    hints=[
        "The address is `points` + 4 + 12 × `which` bytes, but a scale is 1, 2, 4 or 8.",
        "Put the field into the base, as `points + 1`, and part of the 12 into the indices, with "
        "`_mm_mullo_epi32` and `_mm_set1_epi32`. End in `_mm_i32gather_ps(base, indices, scale)`.",
    ],
    reason="What all lanes share goes into the base, once. A record of 12 bytes is 3 × 4: one "
    "multiplication supplies the 3, and the scale supplies the 4.",
)
def gather_a_field(points: Value, which: Value) -> Value:
    """`points` holds records of three floats: x, y and z. Return the y of each point in `which`."""
    tripled = x86._mm_mullo_epi32(which, x86._mm_set1_epi32(3))
    return x86._mm_i32gather_ps(points + 1, tripled, 4)


def _gather_from(name: str, places: Sequence[int]) -> Program:
    def kernel(table: Value, on: Value) -> Value:
        return vector.gather(table, places, on, 99)

    kernel.__name__ = name
    on = vt.vec([lane != 1 for lane in range(len(places))], "i1")
    return vt.program(kernel, vt.buffer(range(10, 18), "i32"), on)


def _from_input() -> Program:
    """Its example counts up by one, but other inputs do not. It also has an op of another kind."""

    def unknown(table: Value, index: Value) -> Value:
        return vector.gather(table, index, True, 99) + 1

    return vt.program(unknown, vt.buffer(range(10, 18), "i32"), vt.vec(range(4), "i32"))


@exercises.add_rule(
    "gather-to-load",
    _gather_from("from_2", [2, 3, 4, 5]),
    _gather_from("from_0", [0, 1, 2]),
    _gather_from("past_the_end", [6, 7, 8, 9]),
    _gather_from("out_of_order", [0, 2, 1, 3]),
    _gather_from("every_other", [0, 2, 4, 6]),
    _from_input(),
    allowed=["not vector.gather"],
    hints=[
        "Check `op.name` first. Then, if the indices are constants, look at `np.diff` of them.",
        "`vector.maskedload(pointer, mask, pass_thru)` loads neighbours. Why would `vector.load` "
        "and a select not do?",
    ],
    reason="Indices that count up by one from `first` are the elements from `base + first` on. The "
    "load has to stay masked, because an off lane may lie past the end of the buffer.",
)
def gather_to_load(op: Match) -> Outcome:
    """A gather of neighbours is a slow way to load. Write a rule that replaces a `vector.gather`
    whose indices are constants that count up by one, and leaves every other op alone. The picture
    shows the first program, whose indices are 2, 3, 4 and 5. It must give the same afterwards."""
    if op.name != "vector.gather":
        return None
    places = op.constant(op.indices)
    if places is None or any(places[1:] - places[:-1] != 1):
        return "its lanes are not known to be neighbours"
    return vector.maskedload(op.base + int(places[0]), op.mask, op.pass_thru)

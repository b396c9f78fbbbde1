from tests.course.edits import slips
from vectutor import vector


def scatter_in_two(target, index, v):
    for place, value in zip(index, v, strict=True):
        target[place] = value


def gather_3_lanes(table, index, on):
    return [table[i] if lane < 0 else i for i, lane in zip(index, on, strict=True)]


def load_then_select(op):
    places = op.constant(op.indices) if op.name == "vector.gather" else None
    if places is not None and all(places[1:] - places[:-1] == 1):
        return vector.select(
            op.mask, vector.load(op.base + int(places[0]), len(places)), op.pass_thru
        )


SCALAR = {
    "padded-scatter": ([0, 8, 9, 7], [5, 8, 9, 7]),
    "gather-3-lanes": gather_3_lanes,
    "scatter-in-two": scatter_in_two,
    "gather-a-field": lambda points, which: [points[3 * i + 1] for i in which],
}
WRONG = slips(
    padded_scatter=[lambda: ([5, 8, 9, 7], [5, 8, 9, 7])],
    gather_3_lanes=[("on, [0],", "on, [-1],"), ("on, [0], [0, 1, 2, 3]", "on, on, [0, 1, 2, 2]")],
    scatter_in_two=[("[:8], v[:8]", "[8:], v[8:]"), ("v[8:], 8", "v[8:], 4")],
    gather_a_field=[("points + 1", "points"), ("tripled, 4", "which, 8")],
    gather_to_load=[
        load_then_select,
        (" + int(places[0])", ""),
        ("any(places[1:] - places[:-1] != 1)", "places[-1] - places[0] != len(places) - 1"),
    ],
)
RIGHT = slips(
    gather_3_lanes=[("[0, 1, 2, -1]", "[0, 1, 2, 0]")],
    gather_a_field=[
        (
            "x86._mm_mullo_epi32(which, x86._mm_set1_epi32(3))",
            "x86._mm_add_epi32(which, x86._mm_slli_epi32(which, 1))",
        ),
        ("points + 1, tripled, 4", "points + 1, x86._mm_slli_epi32(tripled, 1) >> 1, 4"),
    ],
)

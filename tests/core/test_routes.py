"""The routes expected here are those that CPUs gave, or that the vendors' manuals state."""

import pytest

import vectutor as vt
from vectutor import neon, vector, x86
from vectutor.isa.llvm.arithmetic import freeze

A, B = vt.vec(range(8), "i32", "a"), vt.vec(range(8, 16), "i32", "b")
BYTES = vt.vec(range(10, 26), "u8", "table")


def sources(step, known=()):
    """For each route, the name and byte that each lane starts at. `known` names the controls."""
    recipe = step.recipe
    operands = zip(recipe.inputs, step.operands, strict=True)
    routes = recipe.route({slot: value.data for slot, value in operands if slot.name in known})
    return routes and [
        [
            (recipe.sources[source].name, offset) if 0 <= source < len(recipe.inputs) else None
            for source, offset in zip(route.source[:, 0], route.offset[:, 0], strict=True)
        ]
        for route in routes
    ]


def test_an_unpack_stays_within_each_half():
    [lanes] = sources(x86._mm256_unpacklo_epi32(A, B).step)
    assert lanes == [(name, 4 * lane) for lane in (0, 1, 4, 5) for name in "ab"]


def test_a_byte_shift_splits_lanes_and_brings_in_zeros():
    [lanes] = sources(x86._mm_slli_si128(BYTES, 3).step)
    assert lanes == [None] * 3 + [("a", byte) for byte in range(13)]


def test_a_lookup_has_a_route_only_once_its_indices_are_known():
    step = x86._mm_shuffle_epi8(BYTES, vt.vec([0, 15, 16, 127, 128, *[1] * 11], "u8")).step
    assert sources(step) is None
    [lanes] = sources(step, known=["idx"])
    assert lanes[:5] == [("a", 0), ("a", 15), ("a", 0), ("a", 15), None]


def test_a_load_gives_offsets_in_memory():
    memory = vt.buffer(range(20), "u16")
    step = neon.vld2_u16(memory + 3)[0].step
    evens, odds = ([offset for _, offset in lanes] for lanes in sources(step))
    assert (evens, odds) == ([0, 4, 8, 12], [2, 6, 10, 14])


def test_a_masked_store_gives_the_source_of_each_byte_stored():
    memory = vt.buffer([0] * 4, "u8")
    vector.maskedstore(memory, [1, 0, 1, 0], vt.vec([5, 6, 7, 8], "u8"))
    assert sources(memory.last_store) is None
    assert sources(memory.last_store, known=["mask"]) == [[("value", 0), None, ("value", 2)]]


@pytest.mark.parametrize(
    "compute",
    [
        lambda: A + B,
        lambda: vector.maximum(A, B),  # a select, but the data decides it
        lambda: freeze(A),
        lambda: x86._mm_movemask_epi8(BYTES),
    ],
)
def test_what_computes_has_no_route(compute):
    assert sources(compute().step) is None


def test_a_rule_follows_lanes_through_x86s_shuffles():
    def evens_and_odds(memory):
        v = vector.load(memory, 8)
        halves = x86._mm256_castsi256_si128(v), x86._mm256_extracti128_si256(v, 1)
        low, high = (x86._mm_shuffle_epi32(half, 0xD8) for half in halves)
        return x86._mm_unpacklo_epi64(low, high), x86._mm_unpackhi_epi64(low, high)

    p = vt.program(evens_and_odds, vt.buffer(range(8), "i32"))
    lowered = vt.lower(p, "interleave-neon").program
    assert [op.name for op in lowered.ops] == ["vld2q_s32"]
    assert [each.numpy().tolist() for each in lowered.run().results] == [[0, 2, 4, 6], [1, 3, 5, 7]]

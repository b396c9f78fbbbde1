import numpy as np
import pytest

import vectutor as vt
from tests.lowering.programs import lanes, names, rotate_fields
from vectutor import vector


def lowered(function, size=32, element="u8"):
    program = vt.program(function, vt.buffer(range(size), element))
    return vt.lower(program, "interleave-neon")


@pytest.mark.parametrize("stride", [2, 3, 4])
@pytest.mark.parametrize(
    ("count", "element", "suffix", "calls"),
    [(8, "u8", "_u8", 1), (8, "bf16", "q_bf16", 1), (2, "i64", "q_s64", 1), (8, "f32", "q_f32", 2)],
)
def test_loads_and_stores_lose_their_shuffles(stride, count, element, suffix, calls):
    program = rotate_fields(stride, count, element)
    after = vt.lower(program, "interleave-neon").program
    work = [name for name in names(after) if name != "ptr.add"]
    assert work == [f"vld{stride}{suffix}"] * calls + [f"vst{stride}{suffix}"] * calls
    rotated = np.roll(lanes((count, stride), element), -1, axis=1).ravel()
    assert np.array_equal(after.run().inputs["target"].numpy(), rotated)
    assert vt.compare(program, after).kind == "proved"


def test_two_rounds_of_evens_and_odds_are_one_ld4():
    def quarters(x):
        even, odd = vector.deinterleave(vector.load(x, 32))
        return *vector.deinterleave(even), *vector.deinterleave(odd)

    after = lowered(quarters).program
    assert names(after) == ["vld4_u8"]
    assert [result.numpy()[1] for result in after.run().results] == [4, 6, 5, 7]


def test_a_field_may_go_unused():
    after = lowered(lambda x: vector.load(x, 24)[1::3]).program
    assert names(after) == ["vld3_u8"]
    assert after.run().results[0].numpy().tolist() == list(range(1, 24, 3))


def test_the_load_stays_before_a_store_that_follows_it():
    def kernel(x):
        wide = vector.load(x, 16)
        x[0] = 99
        return wide[0::2]

    after = lowered(kernel).program
    assert names(after) == ["vld2_u8", "store"]
    assert after.run().results[0].numpy()[0] == 0


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x: vector.load(x, 30)[::5], "not every use"),
        (lambda x: ((wide := vector.load(x, 32))[::2], wide + 1), "not every use"),
        (lambda x: vector.load(x, 12)[::2], "64 or 128 bits"),
        (lambda x: vector.store(vector.load(x, 32)[::-1], x), "not 2, 3 or 4 vectors"),
        (lambda x: vector.maskedload(x, [1, 0] * 8, 0)[::2], "no load or store"),
    ],
)
def test_other_patterns_stay(function, reason):
    lowering = lowered(function)
    assert not lowering.rewrites
    assert reason in " ".join(lowering.reasons)

"""Values and buffers, used as someone who knows numpy would: its answer, or our own error."""

import collections
import copy
import math
import operator
import pickle

import numpy as np
import pytest

import vectutor as vt
from vectutor import vector

NUMBERS = np.array([[10, 20, 30], [40, 50, 60]], np.int32)
FLAT = NUMBERS.ravel()
MASK = FLAT % 20 == 0


def half_undefined():
    return vt.vec([1, 1]) << vt.vec([1, 40])


@pytest.mark.parametrize(
    "spelt",
    [np.array, list, np.ndarray.tolist, iter, vt.vec, np.nonzero, lambda m: m.reshape(2, 3)],
)
def test_a_mask_picks_elements_to_load_and_to_store(spelt):
    memory, expected = vt.buffer(NUMBERS), FLAT.copy()
    assert memory[spelt(MASK)].numpy().tolist() == expected[MASK].tolist()
    for value in 7, [1, 2, 3]:
        memory[spelt(MASK)] = expected[MASK] = value
        assert memory.numpy().ravel().tolist() == expected.tolist()


def test_a_mask_counts_from_its_pointer_and_may_store_nothing():
    memory = vt.buffer(FLAT)
    memory[FLAT > 99] = 0
    memory[np.flatnonzero(FLAT > 99)] = 0
    assert (memory + 2)[MASK[2:]].numpy().tolist() == FLAT[2:][MASK[2:]].tolist()
    assert memory.numpy().tolist() == FLAT.tolist()


def test_a_list_of_indices_loads_and_stores_as_in_numpy():
    memory, expected, at = vt.buffer(FLAT), FLAT.copy(), np.array([[5, 0], [0, 2]])
    assert memory[at].numpy().tolist() == expected[at].tolist()
    memory[at] = expected[at] = [[1, 2], [3, 4]]
    memory[[1, 3]], expected[[1, 3]] = memory[4], expected[4]
    assert memory.numpy().tolist() == expected.tolist()


def test_one_truth_value_is_the_index_0_or_1():
    program = vt.program(lambda bins, x: bins[x > 0], vt.buffer(FLAT), 5)
    assert [int(program.run(x=x).results[0]) for x in (-5, 5)] == [FLAT[0], FLAT[1]]
    assert int(vt.buffer(FLAT)[True]) == FLAT[1]


def test_a_constant_mask_can_be_traced():
    program = vt.program(lambda memory: memory[MASK], vt.buffer(FLAT))
    assert program.run(-FLAT).results[0].numpy().tolist() == (-FLAT)[MASK].tolist()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda b, v: b[MASK[1:]], "one lane for each element"),
        (lambda b, v: b[FLAT > 99], "picks no element"),
        (lambda b, v: (b + 1)[MASK[2:]], "one lane for each element"),
        (lambda b, v: b.copy(3), "wants a string"),
        (lambda b, v: v[:1] in {10}, "by its number"),
        (lambda b, v: operator.setitem(b, None, 1), "takes one index"),
        (lambda b, v: v[True], "vector.select"),
        (lambda b, v: v[v > 0], "vector.select"),
        (lambda b, v: v[vt.vec([1])], "vector.shuffle"),
        (lambda b, v: b == 10, "is memory"),
        (lambda b, v: b != FLAT, "is memory"),
        (lambda b, v: b > 10, "is memory"),
        (lambda b, v: int(b + 5), r"use p\[0\]"),
        (lambda b, v: sum(v > 0), "To count lanes"),
        (lambda b, v: (v > 0) + (v > 0), "To count lanes"),
        (lambda b, v: -(v > 0), "To count lanes"),
        (lambda b, v: v[0] in {10, 20}, "by its number"),
        (lambda b, v: collections.Counter(v), "by its number"),
        (lambda b, v: v**2, r"no \*\*"),
        (lambda b, v: v @ v, "vector.contract"),
        (lambda b, v: int(vt.vec(np.nan)), "nan"),
        (lambda b, v: pickle.dumps(b + 1), "pointer cannot be pickled"),
        (lambda b, v: vt.stage(print), "wants a name"),
    ],
)
def test_what_would_give_another_answer_than_numpy_is_refused(mistake, message):
    with pytest.raises(vt.VectutorError, match=message):
        mistake(vt.buffer(FLAT), vt.vec(FLAT))


def test_lanes_are_counted_after_a_conversion_and_an_i1_reduction_still_wraps():
    on = vt.vec(MASK)
    assert int(sum(vector.convert(on, "i32"))) == np.sum(on) == MASK.sum()
    assert int(vector.reduction("add", on)) == MASK.sum() % 2


@pytest.mark.parametrize("make", [vt.vec, vt.buffer])
@pytest.mark.parametrize(
    "use",
    [
        *(sum, min, max, sorted, any, all, len, np.sum, np.mean, bytes),
        lambda x: list(reversed(x)),
        lambda x: [30 in x, 31 in x],
        lambda x: [divmod(x[0], 3), divmod(+x[1], -3), divmod(75, x[1])],
        lambda x: round(x[5], -2),
    ],
)
def test_builtins_agree_with_numpy(make, use):
    assert np.array(use(make(FLAT))).tolist() == np.array(use(FLAT)).tolist()


def test_one_lane_is_not_taken_for_an_index_or_a_float():
    assert np.arange(5)[vt.vec([3])].tolist() == [3]
    assert bytearray(vt.vec([3], "u8")) == b"\3"
    assert math.floor(vt.vec(2**62 + 1, "i64")) == 2**62 + 1


@pytest.mark.parametrize(
    "use",
    [
        *(int, float, bool, round, np.asarray, bytes),
        lambda lane: f"{lane:d}",
        lambda lane: [1, 2][lane],
        lambda lane: vt.vec([1, 2])[lane],
        lambda lane: vt.buffer([1, 2])[lane],
        lambda lane: vt.buffer([1, 2])[half_undefined() > 0],
        lambda lane: np.sum(vt.buffer(half_undefined())),
        lambda lane: np.sum(vt.buffer(half_undefined()) + 1),
    ],
)
def test_an_undefined_lane_is_no_number(use):
    with pytest.raises(vt.VectutorError, match="undefined"):
        use(half_undefined()[1])


def test_numpy_still_takes_an_undefined_lane_for_zero_and_its_neighbour_is_a_number():
    lanes = half_undefined()
    assert (lanes.numpy().tolist(), int(lanes[0])) == ([2, 0], 2)


@pytest.mark.parametrize("make", [vt.vec, vt.buffer])
@pytest.mark.parametrize(
    "again",
    [vt.vec, vt.buffer, copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))],
)
def test_undefined_lanes_stay_undefined_in_every_copy(make, again):
    assert repr(again(make(half_undefined()))).endswith("[2, ?]")


def test_a_copy_of_a_buffer_keeps_each_undefined_bit():
    memory = vt.buffer([0, 0], "i32")
    vector.store(vt.vec(np.ma.array([5, 0], mask=[0, 1]), "i32") & 0x0F, memory)
    duplicate = memory.copy()
    memory[1] = 1
    assert (int(duplicate[0]), int(duplicate[1] & 0xF0)) == (5, 0)
    with pytest.raises(vt.VectutorError, match="undefined"):
        int(duplicate[1] & 1)


@pytest.mark.parametrize(
    "again", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_of_a_buffer_is_memory_of_its_own(again):
    memory = vt.buffer([1, 2, 3], "u8", "px", fields="RGB")
    duplicate = again(memory)
    duplicate[0] = 9
    assert (duplicate.numpy().tolist(), memory.numpy().tolist()) == ([9, 2, 3], [1, 2, 3])
    assert (duplicate.name, duplicate.fields) == ("px", ("R", "G", "B"))


def test_a_deep_copy_moves_pointers_with_their_buffer():
    memory = vt.buffer([1, 2])
    duplicate, second = copy.deepcopy([memory, memory + 1])
    second[0] = 9
    assert (duplicate.numpy().tolist(), memory.numpy().tolist()) == ([1, 9], [1, 2])

"""The vector ops as Python users call them. tests/differential checks them against MLIR."""

import random
import tracemalloc

import numpy as np
import pytest

import vectutor as vt
from vectutor import vector

VALUES = [[1, 1, 1, 3, 5, 3, 4, 3], [2, 8, 2, 1, 1, 2, 7, 2], [1, 3, 6, 1, 1, 1, 1, 1]]
VALUES += [[1, 1, 2, 1, 1, 2, 1, 1]]
COLUMNS = [[0, 0, 2, 1, 0, 1, 0, 1], [2, 1, 5, 3, 3, 4, 2, 3], [5, 4, 6, 5, 4, 5, 4, 6]]
COLUMNS += [[7, 6, 7, 7, 5, 6, 6, 7]]


def test_the_jagged_matvec_gives_mlirs_result():
    x, y = vt.buffer(range(1, 9), "f32"), vt.vec([0] * 8, "f32")
    for values, columns in zip(VALUES, COLUMNS, strict=True):
        y = vector.fma(values, vector.gather(x, columns, True, 0), y)
    assert y.numpy().tolist() == [21, 39, 73, 24, 20, 36, 37, 29]


@pytest.mark.parametrize("seed", range(20))
def test_masked_memory_ops_agree_with_scalar_loops(seed):
    chance = random.Random(seed)
    count = chance.randint(1, 9)
    memory, lanes = chance.sample(range(100), 9), chance.sample(range(100, 200), count)
    mask = [chance.random() < 0.6 for _ in lanes]
    indices = [chance.randrange(9) if on else chance.choice([-1, 2**28]) for on in mask]
    packed = [sum(mask[:lane]) for lane in range(count)]
    for load, store, index, places in [
        (vector.gather, vector.scatter, [indices], indices),
        (vector.maskedload, vector.maskedstore, [], range(count)),
        (vector.expandload, vector.compressstore, [], packed),
    ]:
        x, loaded, stored = vt.buffer(memory, "u8"), list(lanes), list(memory)
        for lane, place in enumerate(places):
            if mask[lane]:
                loaded[lane], stored[place] = memory[place], lanes[lane]
        assert load(x, *index, mask, lanes).numpy().tolist() == loaded
        store(x, *index, mask, lanes)
        assert x.numpy().tolist() == stored


@pytest.mark.parametrize(("order", "total"), [("sequential", 1), ("halves", 2), ("pairs", 0)])
def test_the_order_of_a_float_sum_matters(order, total):
    assert float(vector.reduction("add", vt.vec([1e8, 1, -1e8, 1], "f32"), order=order)) == total


def test_a_block_of_a_matrix_keeps_the_matrixs_rows():
    matrix = vt.buffer([[0, 1, 2], [3, 4, 5]], "i8")
    assert vector.load(matrix, [2, 2]).numpy().tolist() == [[0, 1], [3, 4]]
    assert vector.transfer_read(matrix, [1, 1], [2, 3], -1).numpy().tolist() == [
        [4, 5, -1],
        [-1, -1, -1],
    ]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda a, x: vector.shuffle(a, a, [8]), "from 0 to 7"),
        (lambda a, x: vector.transpose(a, [1, 0]), r"\[0\] in some order"),
        (lambda a, x: vector.reduction("sum", a), "one of 'add'"),
        (lambda a, x: vector.reduction("xor", a), "for f32 lanes"),
        (lambda a, x: vector.select(a, a, a), "4 × i1 for mask"),
        (lambda a, x: vector.gather(x, a, True, 0), "whole numbers for indices"),
        (lambda a, x: vector.gather(x, [0, 1], [True] * 3, 0), "2 × i1 for mask"),
        (lambda a, x: vector.gather(x, [0] * 4, True, a), "4 × i32 for pass_thru"),
        (lambda a, x: vector.gather(a, [0], True, 0), "a buffer or pointers for base"),
        (lambda a, x: vector.gather(x, [0]), r"takes \(base, indices, mask, pass_thru\)"),
        (lambda a, x: vector.broadcast(a, [100_000, 100_000]), "limit"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(vt.VectutorError, match=message):
        mistake(vt.vec(range(4), "f32"), vt.buffer(range(4), "i32"))


@pytest.mark.parametrize(
    "call",
    [
        lambda v: vector.outerproduct(v, v),
        lambda v: vector.shuffle(*[vector.shape_cast(v, (1, len(v)))] * 2, [0] * len(v)),
        lambda v: vector.from_elements([v] * len(v)),
        lambda v: vector.contract("i,j->ij", v, v),
        lambda v: vector.broadcast(v, (len(v), len(v))),
        lambda v: vector.shuffle(v, v, np.broadcast_to(0, 1 << 21)),
        lambda v: vector.from_elements([1] * 70_000),
    ],
)
def test_too_many_lanes_are_refused_before_they_take_memory(call):
    v = vt.vec(range(4096), "f32")
    tracemalloc.start()
    try:
        with pytest.raises(vt.VectutorError, match=r"vt\.limits\.lanes"):
            call(v)
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()


def test_a_transfer_holds_its_caller_to_in_bounds():
    grid = vt.buffer(np.arange(16).reshape(4, 4), "i32")
    assert vector.transfer_read(grid, [1, 1], 3, in_bounds=[True]).numpy().tolist() == [5, 6, 7]
    with pytest.raises(vt.VectutorError, match="dimension 1, despite in_bounds, in lane 2"):
        vector.transfer_write(vt.vec([0, 0, 0], "i32"), grid, [1, 2], in_bounds=[True])
    assert grid.numpy().ravel().tolist() == list(range(16))

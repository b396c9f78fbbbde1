import itertools

import numpy as np
import pytest

import vectutor as vt
from tests.drawing.looking import labels, marks
from vectutor import neon, vector, x86
from vectutor.drawing.layout.scene import Cell, ems


@pytest.mark.parametrize(
    ("kind", "wanted"),
    [
        ("values", ["255", "1"]),
        ("origins", ["a1", "a0"]),
        ("hex", ["ff", "01"]),
        ("bits", ["11111111", "00000001"]),
    ],
)
def test_labels(kind, wanted):
    a = vt.vec([1, 255], "u8")
    r = a[::-1]
    assert labels(vt.draw(r, labels=kind), "r") == wanted


def hard_cases():
    wide = vt.vec(range(100, 164), "u8")
    long = vt.vec(np.random.default_rng(0).normal(size=16) * 1e-300, "f64")
    big = vt.vec([-(2**63), 2**63 - 1] * 8, "i64")
    matrix = vt.vec(np.arange(256).reshape(16, 16) / 7, "f32")
    most = vt.vec(np.arange(vt.limits.lanes, dtype=np.int32))
    yield x86._mm512_unpacklo_epi8(wide, wide)
    yield x86._mm512_shuffle_epi8(wide, wide)
    yield neon.vld4q_u8(vt.buffer(range(100, 164), "u8"))
    yield vector.shuffle(long, long, list(range(0, 32, 2)))
    yield big + big
    yield vector.transpose(matrix, [1, 0])
    yield vector.reduction("add", long)
    yield most + most
    yield x86._mm_set_epi8(*range(16))


@pytest.mark.parametrize("kind", ["values", "origins", "hex"])
def test_hard_cases_stay_legible(kind):
    for thing in hard_cases():
        figure = vt.draw(thing, labels=kind)
        placed = [(x + c.x, y + c.y, c) for x, y, c in marks(figure, Cell)]
        assert figure.scene.width < 1200
        for x, y, cell in placed:
            assert 0 <= x <= figure.scene.width - cell.width
            assert 0 <= y <= figure.scene.height - cell.height
            for text in cell.texts:
                room = cell.height if text.turned else cell.width
                assert text.size >= 7.5 and ems(text.text) * text.size <= room
                assert text.text.strip("…")
        for (x, y, cell), (next_x, next_y, _) in itertools.pairwise(
            sorted(placed, key=lambda p: p[1::-1])
        ):
            assert y != next_y or x + cell.width <= next_x


def test_a_float_mask_reads_as_ones_and_a_signed_operand_stays_signed():
    a = vt.vec([1, 2, 3, 4], "f32")
    assert ">ones<" in vt.steps(vt.x86._mm_cmpeq_ps(a, a)).frame
    assert ">-7<" in vt.steps(vt.neon.vclz_s8(vt.vec([-7] * 8, "i8"))).frame

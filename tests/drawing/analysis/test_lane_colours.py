import numpy as np
import pytest

import vectutor as vt
from tests.drawing.looking import cells, labels, marks, wired
from vectutor import neon, vector
from vectutor.drawing.layout.scene import Wire


@pytest.mark.parametrize("fields", ["", "RGB"])
def test_an_interleaved_load_has_a_colour_for_each_register(fields):
    px = vt.buffer(range(24), "u8", fields=fields)
    r, g, b = neon.vld3_u8(px)
    figure = vt.draw(r, g, b)
    tones = []
    for field, name in enumerate("rgb"):
        assert wired(figure, "px", name) == [(3 * i + field, i) for i in range(8)]
        tones += {cell.lane.tone for cell in cells(figure, name).values()}
    assert len(set(tones)) == len(tones) == 3


def test_a_computed_lane_keeps_the_colour_of_its_source():
    a, b = vt.vec([1, 2], "f32"), vt.vec([3, 4], "f32")
    mixed = vector.shuffle(a, b, [0, 2])
    r = mixed * 2 + 1
    first, last = vt.draw(r, step=1), vt.draw(r)
    wanted = [cells(first, name)[0].lane.tone for name in "ab"]
    assert [cell.lane.tone for cell in cells(last, "r").values()] == wanted
    assert len(set(wanted)) == 2


def test_large_matrices_are_grids_with_a_colour_for_each_row():
    m = vt.vec(np.arange(256).reshape(16, 16), "f32")
    t = vector.transpose(m, [1, 0])
    figure = vt.draw(t)
    before, after = cells(figure, "m"), cells(figure, "t")
    assert not marks(figure, Wire)
    assert len({cell.lane.tone for cell in before.values()}) == 16
    assert after[1].lane.sources == (before[16].lane.id,)


def test_a_lane_of_a_record_is_labelled_with_its_field_and_its_record():
    px = vt.vec(range(6), "u8", fields="RGB")
    r = px[::-1]
    assert labels(vt.draw(r, labels="origins"), "r") == ["B1", "G1", "R1", "B0", "G0", "R0"]

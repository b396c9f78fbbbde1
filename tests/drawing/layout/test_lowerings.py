import re

import pytest

import vectutor as vt
from tests.drawing.looking import marks
from tests.lowering.programs import indexed, transpose
from vectutor.drawing.layout.scene import Box, Cell, Text


def test_the_wrong_lanes_are_marked():
    lowering = vt.lower(transpose((2, 2), (1, 0)), lambda op: op.v)
    lanes = [cell.lane for _, _, cell in marks(vt.draw(lowering), Cell)]
    assert [lane.index for lane in lanes if lane.wrong] == [1, 2]


def test_draw_picks_a_rewrite():
    lowering = vt.lower(indexed("gather", 3), "gather-widen", "gather-split")
    assert repr(vt.draw(lowering, step=-1)).startswith("Rewrite 2 of 2: gather-split")
    with pytest.raises(vt.VectutorError, match="no rewrite 3"):
        vt.draw(lowering, step=3)


def test_one_picture_compares_the_five_transposes():
    square, ways = transpose((8, 8), (1, 0)), ["eltwise", "shuffle", "flat", "avx2"]
    lowerings = [vt.lower(square, f"transpose-{way}") for way in ways]
    figure = vt.draw(*lowerings, vt.lower(transpose((16, 16), (1, 0)), "transpose-16x16"))
    assert re.findall(r"(\d+) ops? ", repr(figure)) == ["128", "1", "1", "44", "96"]
    assert "20 shuffle" in repr(figure) and "8 blend" in repr(figure)
    assert {"flatten", "blend", "exchange halves"} <= {
        text.text for _, _, text in marks(figure, Text)
    }
    last = [box.tone for _, _, box in marks(figure, Box)][-256:]
    assert len(set(last[:16])) == 16 and last == last[:16] * 16  # each column is one row's colour
    with pytest.raises(vt.VectutorError, match="only with other lowerings"):
        vt.draw(lowerings[0], square)

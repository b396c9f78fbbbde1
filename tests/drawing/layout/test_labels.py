import pytest

import vectutor as vt
from tests.drawing.looking import labels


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


def test_a_float_mask_reads_as_ones_and_a_signed_operand_stays_signed():
    a = vt.vec([1, 2, 3, 4], "f32")
    assert ">ones<" in vt.steps(vt.x86._mm_cmpeq_ps(a, a)).frame
    assert ">-7<" in vt.steps(vt.neon.vclz_s8(vt.vec([-7] * 8, "i8"))).frame

from xml.etree import ElementTree

import pytest

import vectutor as vt
from vectutor import vector


def with_class(name, thing):
    picture = ElementTree.fromstring(vt.steps(thing).frame)
    return [element for element in picture.iter() if name in element.get("class", "").split()]


def test_the_lanes_past_the_end_of_a_buffer_are_marked():
    x = vt.buffer(range(6), "i32")
    with pytest.raises(vt.VectutorError) as caught:
        vector.load(x + 4, 4)
    tips = [lane.get("data-tip") for lane in with_class("marked", caught.value)]
    assert {tip[:4] for tip in tips if tip.startswith("x[")} == {"x[6]", "x[7]"}


@pytest.mark.parametrize(("indices", "overwritten"), [([3, 0, 1], 0), ([3, 0, 3], 1)])
def test_the_wire_of_an_overwritten_lane_is_dashed(indices, overwritten):
    out = vt.buffer([0] * 4, "i32")
    vector.scatter(out, indices, True, vt.vec([1, 2, 3]))
    wires = with_class("vt-wire", out)
    assert sum(wire.find("path").get("class") == "dashed" for wire in wires) == overwritten

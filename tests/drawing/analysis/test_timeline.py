import vectutor as vt
from tests.drawing.looking import labels, words
from tests.drawing.traces import transposed


def test_live_registers_are_those_still_needed():
    def live(step):
        shown = words(vt.draw(transposed(), step=step))
        return shown[shown.index("live registers") + 1 :]

    assert live(2) == ["c", "d", "t0", "t1"]
    assert live(8) == ["w", "x", "y", "z"]


def test_memory_is_drawn_as_it_was_at_the_step():
    out = vt.buffer([0, 0], "i32")
    out[0] = 5
    out[1] = out[0] + 1
    out[0] = 9
    assert [labels(vt.draw(out, step=n), "out") for n in (0, 1, 2, 4, 5)] == [
        ["0", "0"], ["5", "0"], ["5", "0"], ["5", "6"], ["9", "6"],
    ]  # fmt: skip

import vectutor as vt
from tests.drawing.looking import labels, words
from tests.drawing.traces import transposed
from vectutor.drawing.analysis.timeline import Timeline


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


def run_of(*stages):
    """A timeline with one step, and one iteration, for each name."""
    v = vt.vec([1])
    for name in stages:
        with vt.stage(name):
            v = v + v
        v.step.iteration = (v.step.serial,)
    return Timeline.of(v)


def stage_menu(timeline):
    return [(name.partition(",")[0], start) for name, start in timeline.groups()]


def test_a_thinned_menu_keeps_the_start_of_every_stage():
    menu = stage_menu(run_of(*["long"] * 301, "brief", *["long"] * 300, "brief"))
    assert {("long", 1), ("brief", 302), ("long", 303), ("brief", 603)} <= set(menu)
    assert 50 < len(menu) < 110 and menu == sorted(menu, key=lambda group: group[1])


def test_stages_that_take_turns_are_thinned_and_none_is_lost():
    menu = stage_menu(run_of(*"ab" * 150, *"acb"))
    assert {("a", 1), ("b", 2), ("c", 302)} <= set(menu) and len(menu) < 110

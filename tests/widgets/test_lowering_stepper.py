import html
import itertools
import re
from collections import Counter

import vectutor as vt
from tests.lowering.programs import chain, indexed, transpose
from vectutor import vector


def texts(svg):
    return [html.unescape(text) for text in re.findall(r">([^<>]+)</text>", svg)]


def marked(svg, sign):
    """The lines of the listings that come after this sign."""
    found = texts(svg)
    return [line.strip() for mark, line in itertools.pairwise(found) if mark == sign != line]


def load_then_select(op):
    return vector.select(op.mask, vector.gather(op.base, op.indices, True, 0), op.pass_thru)


def test_the_slider_moves_through_the_rewrites_and_marks_what_each_changed():
    stepper = vt.steps(vt.lower(chain(3, "i32"), "fold-reductions"))
    assert len(marked(stepper.frame, "−")) == 3
    assert "after: 3 ops (2 arithmetic, 1 reduce)" in texts(stepper.frame)
    stepper.rewrite.value = 1
    assert len(marked(stepper.frame, "−")) == 2
    assert marked(stepper.frame, "+")[0] == "sums = inputs0 + inputs1"
    assert "after: 3 ops (2 reduce, 1 arithmetic)" in texts(stepper.frame)
    assert "proved" in texts(stepper.frame)


def test_either_side_runs_on_the_same_inputs():
    stepper = vt.steps(vt.lower(transpose((2, 3), (1, 0)), "transpose-eltwise"))
    after = stepper.timeline.trace
    assert stepper.slider.max == 12
    stepper.side.value = "before"
    assert stepper.slider.max == 1
    assert stepper.timeline.trace.results[0].numpy().tolist() == [[0, 3], [1, 4], [2, 5]]
    assert after.results[0].numpy().tolist() == [[0, 3], [1, 4], [2, 5]]


def test_a_long_listing_follows_the_run():
    stepper = vt.steps(vt.lower(transpose((16, 16), (1, 0)), "transpose-16x16"))
    assert "_mm512_shuffle_i32x4 0xdd" not in stepper.frame
    stepper.run.slider.value = 80
    found = texts(stepper.frame)
    line = found[found.index("▶") + 2]
    assert line.strip().startswith("c15 = ") and line.endswith("_mm512_shuffle_i32x4 0xdd")


def test_a_wrong_rewrite_runs_on_its_counterexample():
    program = indexed("gather", 4, mask=None, seed=3)
    program.examples["indices"] = vt.vec([0, 1, 2, 3], "i32")  # on which it would pass
    stepper = vt.steps(vt.lower(program, load_then_select))
    assert "different" in texts(stepper.frame)
    assert "reads outside" in str(stepper.timeline.error)
    stepper.side.value = "before"
    assert stepper.timeline.error is None


def test_a_lowering_that_changed_nothing_shows_why():
    stepper = vt.steps(vt.lower(transpose((2, 3), (1, 0)), "transpose-avx2"))
    assert "4 × 8 and 8 × 8" in repr(stepper)
    assert not marked(stepper.frame, "−")


def test_a_program_that_always_fails_is_still_shown():
    def outside(x):
        return vector.gather(x, [0, 99, 1], True, 0)

    stepper = vt.steps(vt.lower(vt.program(outside, vt.buffer([1, 2])), "gather-widen"))
    assert "no verdict" in texts(stepper.frame)
    assert "reads outside" in stepper.frame


def test_names_stay_text():
    program = vt.program(lambda v: -v, vt.vec([1, 2], name="<b>$x$"))
    assert "<b>" not in vt.steps(vt.lower(program, lambda op: 0 - op.a)).frame


def test_a_lowering_displays_as_a_picture_with_its_text():
    lowering = vt.lower(chain(2), "fold-reductions")
    data, _ = lowering._repr_mimebundle_()
    assert data["image/png"] and data["text/plain"] == repr(lowering)
    data, _ = vt.steps(lowering)._repr_mimebundle_()
    assert data["image/png"] and "reordered" in data["text/plain"]


def test_a_saved_page_has_the_listings_over_every_step_of_both_sides(tmp_path):
    vt.steps(vt.lower(transpose((2, 4), (1, 0)), "transpose-shuffle")).save(tmp_path / "t.html")
    assert texts((tmp_path / "t.html").read_text(encoding="utf-8")).count("proved") == 3 + 1


def test_past_the_limit_the_views_that_are_not_on_show_keep_their_first_step(tmp_path, monkeypatch):
    stepper = vt.steps(vt.lower(chain(3, "i32"), "fold-reductions"))
    monkeypatch.setattr(vt.limits, "exported_steps", stepper.slider.max)
    stepper.save(tmp_path / "t.html")
    page = (tmp_path / "t.html").read_text(encoding="utf-8")
    views = Counter(re.findall(r'"vt-frame" data-view="(.*?)"', page))
    assert views == {"0-1": 3, "0-0": 1, "1-0": 1, "1-1": 1, "2-0": 1, "2-1": 1}

import pytest

import vectutor as vt
from tests.marks import slow_except
from tests.search.shapes import names_of_every_shape
from vectutor import neon, vector, x86
from vectutor.drawing.analysis.lane_colours import LaneColours
from vectutor.drawing.analysis.timeline import Timeline
from vectutor.drawing.layout.step_page import StepPages
from vectutor.drawing.layout.style import Style
from vectutor.drawing.render.svg import svg
from vectutor.search.intrinsic_examples import example_of
from vectutor.search.keywords import entries

PARTS = 8


@pytest.mark.parametrize("part", slow_except([0], range(PARTS)))
def test_every_example_runs_and_each_shape_is_drawn_with_its_call_and_its_lanes(part):
    drawn = set(names_of_every_shape())
    for name in list(entries())[part::PARTS]:
        _, outcome = example_of(name).run()
        if not outcome:  # it has no lanes, as _mm256_zeroupper has none
            assert not example_of(name).arguments
        elif name in drawn:
            picture = svg(StepPages(LaneColours(Timeline.of(*outcome)), Style()).page(1), 1)
            assert name in picture
            assert "vt-lane" in picture, name


def test_the_python_lines_do_what_the_picture_shows():
    one_of_each_meaning = {entry.meaning: name for name, entry in entries().items()}
    for name in [*list(one_of_each_meaning.values())[::3], "vst3q_u8", "vector.from_elements"]:
        example = example_of(name)
        scope = {"vt": vt, "neon": neon, "x86": x86, "vector": vector}
        exec(example.python(), scope)
        for thing in example.run()[1]:
            assert scope[thing.name].numpy().tobytes() == thing.numpy().tobytes(), name

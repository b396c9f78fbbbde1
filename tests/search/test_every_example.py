import pytest

from vectutor.drawing.analysis.lane_colours import LaneColours
from vectutor.drawing.analysis.timeline import Timeline
from vectutor.drawing.layout.labels import Style
from vectutor.drawing.layout.step_page import StepPages
from vectutor.drawing.render.svg import svg
from vectutor.search.intrinsic_examples import example_of
from vectutor.search.keywords import entries

PARTS = 8


@pytest.mark.parametrize("part", range(PARTS))
def test_every_instruction_is_drawn_with_its_call_and_its_lanes(part):
    for name in list(entries())[part::PARTS]:
        _, outcome = example_of(name).run()
        if not outcome:  # it has no lanes, as _mm256_zeroupper has none
            assert not example_of(name).arguments
            continue
        picture = svg(StepPages(LaneColours(Timeline.of(*outcome)), Style()).page(1), 1)
        assert name in picture
        assert "vt-lane" in picture, name

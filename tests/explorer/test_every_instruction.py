import pytest

from vectutor.drawing.labels import Style
from vectutor.drawing.page import Pages
from vectutor.drawing.story import Story
from vectutor.drawing.svg import svg
from vectutor.drawing.tones import Tones
from vectutor.explorer.choosing import example_of
from vectutor.explorer.search import entries

PARTS = 8


@pytest.mark.parametrize("part", range(PARTS))
def test_every_instruction_is_drawn_with_its_call_and_its_lanes(part):
    for name in list(entries())[part::PARTS]:
        _, outcome = example_of(name).run()
        if not outcome:  # it has no lanes, as _mm256_zeroupper has none
            assert not example_of(name).arguments
            continue
        picture = svg(Pages(Tones(Story.of(*outcome)), Style()).page(1), 1)
        assert name in picture
        assert "vt-lane" in picture, name

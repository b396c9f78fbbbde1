"""Pictures of lowerings. This is where rewriting, proving and drawing meet."""

from typing import Any

from vectutor.core.errors import VectutorError
from vectutor.drawing import Picture
from vectutor.drawing.labels import Style
from vectutor.lowering.result import Lowering

from .change import Change
from .sides import side_by_side
from .survey import survey


def draw(*lowerings: Lowering, step: int = 0, **options: Any) -> Picture:
    """One lowering as before and after, or just its rewrite `step`; or several, to compare them."""
    if not all(isinstance(each, Lowering) for each in lowerings):
        raise VectutorError("A lowering can share a picture only with other lowerings.")
    if len(lowerings) > 1:
        return Picture(survey(lowerings))
    return Picture(side_by_side(Change.of(lowerings[0], step), Style(**options)))

"""Pictures of values and steps.

Anything else is drawn by its method `_draw_(*others, **options)`, which gives a Figure, and
stepped through by its method `_steps_(**options)`, which gives a widget.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from vectutor.core.memory import Buffer
from vectutor.core.program import Program
from vectutor.core.site import Caller
from vectutor.core.trace import Trace
from vectutor.core.value import Vec

from .figure import Picture
from .labels import Style
from .page import Pages
from .sheet import Section, sheet_scene
from .story import Story
from .tones import Tones

if TYPE_CHECKING:
    from .stepper import Stepper

__all__ = ["Picture", "Section", "draw", "mimebundle", "sheet", "steps"]


def draw(*things: Any, step: int | None = None, **options: Any) -> Picture:
    """A matplotlib Figure of the last step that led to some values or buffers.

    It also takes a Trace, a Program, a Lowering, or the error of a step that failed. `step` picks
    another step: they count from 1, -1 is the last, and 0 shows the inputs. `labels` is "values",
    "origins", "hex" or "bits". `lane0` is "left" or, as in Intel's manuals, "right".
    """
    if things and hasattr(things[0], "_draw_"):
        options |= {} if step is None else {"step": step}
        figure: Picture = things[0]._draw_(*things[1:], **options)
        return figure
    Caller().name_arguments(things)
    story = Story.of(*things)
    number = len(story.steps) if step is None else story.number(step)
    return Picture(Pages(Tones(story), Style.of(**options), like=[]).alone(number))


def steps(*things: Any, **options: Any) -> Stepper:
    """A slider over the steps that led to some values or buffers. The arguments are `draw`'s.

    Hover over a lane to light its path, and click to follow it from step to step.
    `.save("name.html")` writes a page that needs no kernel; .gif and .pdf work too.
    """
    from .stepper import Stepper  # ipywidgets is slow to import, and figures do without it
    from .workbench import Workbench

    if len(things) == 1 and hasattr(things[0], "_steps_"):
        stepper: Stepper = things[0]._steps_(**options)
        return stepper
    if len(things) == 1 and isinstance(things[0], Program) and things[0].functions:
        return Workbench(things[0], **options)
    Caller().name_arguments(things)
    return Stepper(*things, **options)


def sheet(
    sections: Sequence[Section], title: str = "", caption: str = "", **options: Any
) -> Picture:
    """A Figure of titled sections of values and buffers, with some lanes marked wrong."""
    story = Story.of([section.things for section in sections if section.things])
    return Picture(sheet_scene(sections, Tones(story), Style.of(**options), title, caption))


def mimebundle(thing: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """How a value, a buffer, a trace or anything with `_draw_` displays: a picture and its repr."""
    if isinstance(thing, Vec | Buffer):
        picture = sheet([Section("", [thing])])
    elif isinstance(thing, Trace):
        sections = [Section("", Story(thing).outcome)]
        picture = Picture(sheet_scene(sections, Tones(Story(thing)), Style(), caption=thing.output))
    else:
        picture = draw(thing)
    data, metadata = picture._repr_mimebundle_()
    return {**data, "text/plain": repr(thing)}, metadata

"""The stepper: a slider over the steps of a trace."""

from __future__ import annotations

import bisect
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Protocol

import ipywidgets as widgets

from vectutor.drawing.analysis.lane_colours import LaneColours
from vectutor.drawing.analysis.timeline import Timeline
from vectutor.drawing.layout.labels import LABELS, SIDES, Style
from vectutor.drawing.layout.step_page import StepPages
from vectutor.drawing.render import export
from vectutor.drawing.render.figure import Picture
from vectutor.drawing.render.svg import behaviour, svg
from vectutor.support.files import FilePath
from vectutor.support.type_checks import type_checked

from .live_widget import LiveWidget

CACHED_FRAMES = 32
# The browser holds the frames at these distances from the slider, and turns to one by itself.
_NEIGHBOURS = (0, 1, -1, 2)
_SLOTS = 5


class Panel(Protocol):
    """Controls or listings that stand round a stepper, and drive it or follow it."""

    above: Sequence[widgets.Widget]
    below: Sequence[widgets.Widget]

    def text(self) -> list[str]:
        """Lines to go before the stepper's own text."""


class Stepper(LiveWidget):
    """See `vt.steps`. `slider.value` is the step on show, from 1."""

    def __init__(self, *things: Any, step: int | None = None, **options: Any) -> None:
        style = Style.of(**options)
        timeline = Timeline.of(*things)
        self.slider = widgets.IntSlider(
            1,
            min=0,
            description="step",
            layout={"flex": "1 1 220px", "max_width": "420px"},
            style={"description_width": "initial"},
        )
        self.play = widgets.Play(interval=900, show_repeat=False)
        self.previous = _button("step-backward", "Previous step", lambda: self._move(-1))
        self.next = _button("step-forward", "Next step", lambda: self._move(1))
        self.group = _dropdown("stage", [])
        self.labels = _dropdown("labels", LABELS, style.labels)
        self.lane0 = _dropdown("lane 0", SIDES, style.lane0)
        self._slots = [widgets.HTML().add_class("vt-frame") for _ in range(_SLOTS)]
        self._moving = [self.previous, self.next, self.play, self.slider]
        controls = widgets.Box([*self._moving, self.group, self.labels, self.lane0])
        frames = widgets.Box(self._slots).add_class("vt-frames")
        script = widgets.HTML(behaviour(), layout={"display": "none"})
        super().__init__([controls.add_class("vt-controls"), frames, script], lambda: self.figure())
        self.add_class("vt-stepper")
        for name in ("slider", "previous", "next"):
            getattr(self, name).add_class(f"vt-{name}")
        self.panels: list[Panel] = []
        self._own = controls, frames
        self._busy = False
        self._load(timeline, step)
        widgets.jslink((self.slider, "value"), (self.play, "value"))
        self.slider.observe(lambda _: self._turn(), "value")
        self.group.observe(self._jump, "value")
        self.labels.observe(lambda _: self._restyle(), "value")
        self.lane0.observe(lambda _: self._restyle(), "value")

    @type_checked
    def show(self, *things: Any, step: int | None = None) -> None:
        """Step through something else, in the same place."""
        self._load(Timeline.of(*things), step)

    def add(self, panel: Panel) -> None:
        """Put a panel round all that is here."""
        self.panels.append(panel)
        self.children = [*panel.above, *self.children, *panel.below]

    def set_visible(self, visible: bool) -> None:
        """Show or hide the slider and the picture, and leave the panels."""
        for part in self._own:
            part.layout.display = None if visible else "none"

    def figure(self) -> Picture:
        """The step on show, as a matplotlib Figure."""
        return Picture(self._pages.alone(self.slider.value))

    @property
    def frame(self) -> str:
        """The step on show, as SVG."""
        return str(self._slots[self.slider.value % _SLOTS].value)

    @type_checked
    def save(self, path: FilePath) -> None:
        """Write every step to a .html, .gif or .pdf file, or the one on show to .svg or .png."""
        export.save(self._pages, path, self.slider.value)

    def __repr__(self) -> str:
        lines = [line for panel in self.panels for line in panel.text()]
        lines.append(repr(self.timeline.trace))
        if self.timeline.error:
            lines.append(str(self.timeline.error))
        return "\n".join(lines)

    def _load(self, timeline: Timeline, step: int | None) -> None:
        count = len(timeline.steps)
        first = min(count, 1)
        number = count if timeline.error else first
        number = number if step is None else max(timeline.number(step), first)
        self.timeline, self._colours, self._busy = timeline, LaneColours(timeline), True
        # One message each: the browser would clamp a value that came with its new range.
        for control in (self.play, self.slider):
            control.min = min(control.min, first)
            control.max, control.min = count, first
        self.slider.value = number
        self.group.options = groups = timeline.groups()
        self.group.layout.display = None if len(groups) > 1 else "none"
        for control in self._moving:
            control.disabled = count < 2
        self._restyle()

    def _restyle(self) -> None:
        self._pages = pages = StepPages(self._colours, Style(self.labels.value, self.lane0.value))
        self._frame = lru_cache(CACHED_FRAMES)(lambda number: svg(pages.page(number), number))
        self._busy = False
        current = self._slots[self.slider.value % _SLOTS]
        current.value = self._frame(self.slider.value)
        for slot in self._slots:
            if slot is not current:
                slot.value = ""
        self._turn()

    def _turn(self) -> None:
        """Send the frame asked for, then its neighbours.

        While this runs, ipywidgets merges further moves into one, so a drag queues nothing.
        """
        if self._busy:
            return
        here = self.slider.value
        for number in (here + distance for distance in _NEIGHBOURS):
            if self.slider.min <= number <= self.slider.max:
                self._slots[number % _SLOTS].value = self._frame(number)
        for i, slot in enumerate(self._slots):
            (slot.add_class if i == here % _SLOTS else slot.remove_class)("vt-current")
        if self.group.options:
            self.group.index = self._group_at(here)

    def _group_at(self, number: int) -> int:
        return bisect.bisect_right(self.group.options, number, key=lambda group: group[1]) - 1

    def _jump(self, _: object) -> None:
        if not self._busy and self.group.index != self._group_at(self.slider.value):
            self.slider.value = self.group.value

    def _move(self, by: int) -> None:
        self.slider.value += by


def _button(icon: str, tooltip: str, act: Callable[[], None]) -> widgets.Button:
    button = widgets.Button(icon=icon, tooltip=tooltip, layout={"width": "36px"})
    button.on_click(lambda _: act())
    return button


def _dropdown(
    description: str, options: Sequence[str], value: str | None = None
) -> widgets.Dropdown:
    return widgets.Dropdown(
        options=options,
        value=value,
        description=description,
        layout={"width": "auto", "max_width": "240px"},
        style={"description_width": "initial"},
    )

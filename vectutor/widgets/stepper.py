"""The stepper: a slider over the steps of a trace."""

from __future__ import annotations

import bisect
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

import ipywidgets as widgets

from vectutor.drawing.analysis.chosen_lanes import check_lanes
from vectutor.drawing.analysis.lane_colours import LaneColours
from vectutor.drawing.analysis.timeline import Timeline
from vectutor.drawing.layout.step_page import StepPages
from vectutor.drawing.layout.style import LABELS, SIDES, Style
from vectutor.drawing.render import export
from vectutor.drawing.render.figure import Picture
from vectutor.drawing.render.page import Surroundings
from vectutor.drawing.render.svg import svg
from vectutor.support import markup
from vectutor.support.errors import VectutorError
from vectutor.support.files import FilePath
from vectutor.support.services import MimeBundle
from vectutor.support.type_checks import type_checked

from .cell_runs import cell_runs
from .frame_view import FrameView
from .live_widget import LiveWidget

FITTED = {"layout": {"width": "max-content"}, "style": {"description_width": "initial"}}


class Panel(Protocol):
    """Controls or listings that stand round a stepper, and drive it or follow it."""

    above: Sequence[widgets.Widget]
    below: Sequence[widgets.Widget]

    def text(self) -> list[str]:
        """Lines to go before the stepper's own text."""

    def saved(self) -> tuple[str, str]:
        """What it shows above and below, as HTML for a page with no kernel."""


class Stepper(LiveWidget):
    """See `vt.steps`. `slider.value` is the step on show, from 1, be it folded or not."""

    def __init__(self, *things: Any, step: int | None = None, **options: Any) -> None:
        self._style = Style.of(**options)
        timeline = Timeline.of(*things)
        check_lanes(self._style.highlight, self._runs() or [timeline])
        self.slider = widgets.IntSlider(
            1,
            min=0,
            description="step",
            layout={"flex": "1 1 180px", "max_width": "420px"},
            style=FITTED["style"],
        )
        self.play = widgets.Play(interval=900, show_repeat=False)
        self.previous = _button("step-backward", "Previous step", lambda: self._move(-1))
        self.next = _button("step-forward", "Next step", lambda: self._move(1))
        self.group = _dropdown("stage", [])
        self.labels = _dropdown("labels", LABELS, self._style.labels)
        self.lane0 = _dropdown("lane 0", SIDES, self._style.lane0)
        self.tab = widgets.ToggleButtons(options=["steps", "overview"])
        self.show_all = widgets.Checkbox(
            not self._style.fold,
            description="show all",
            tooltip="Show the steps that only set up or reload, and trips and blocks that repeat",
            indent=False,
        )
        self._tabs = widgets.Box([self.tab, self.show_all]).add_class("vt-tabs")
        self._view = FrameView(on_room=lambda room: self._restyle(room=room))
        self._note = widgets.HTML()
        self.moving = [self.previous, self.next, self.play, self.slider]
        controls = widgets.Box([*self.moving, self.group, self.labels, self.lane0])
        self._picture = widgets.VBox([self._tabs, self._view])
        self._own = self._note, controls.add_class("vt-controls"), self._picture
        super().__init__(self._own)
        self.add_class("vt-stepper")
        for name in ("slider", "previous", "next"):
            getattr(self, name).add_class(f"vt-{name}")
        self.panels: list[Panel] = []
        self._load(timeline, step)
        for follower in (self._view, "step"), (self.play, "value"):
            self.jslinks.append(widgets.jslink((self.slider, "value"), follower))
        self.jslinks.append(widgets.jsdlink((self.play, "playing"), (self._view, "playing")))
        self.slider.observe(lambda _: self._name_group(), "value")
        self.slider.observe(lambda _: self._leave_overview(), "value")
        self._view.observe(self._follow_view, "overview")
        self.tab.observe(lambda _: self._open_tab(), "value")
        self.show_all.observe(lambda change: self._restyle(fold=not change.new), "value")
        self.group.observe(lambda _: self._jump(), "value")
        self.labels.observe(lambda change: self._restyle(**{self._labels: change.new}), "value")
        self.lane0.observe(lambda change: self._restyle(lane0=change.new), "value")

    @type_checked
    def show(self, *things: Any, step: int | None = None) -> None:
        """Step through something else, in the same place."""
        self._load(Timeline.of(*things), step)

    def add(self, panel: Panel) -> None:
        """Put a panel round all that is here."""
        self.panels.append(panel)
        self.contents = [*panel.above, *self.contents, *panel.below]

    def set_visible(self, visible: bool) -> None:
        """Show or hide the slider and the picture, and leave the panels."""
        for part in self._own:
            part.layout.display = None if visible else "none"

    def figure(self) -> Picture:
        """The step on show, or the overview if that is, as a matplotlib Figure."""
        is_overview = self.tab.value == "overview"
        return Picture(self.pages.overview if is_overview else self.pages.alone(self.slider.value))

    def still(self) -> MimeBundle:
        return self.figure()._repr_mimebundle_()

    @property
    def frame(self) -> str:
        """The step on show, as SVG."""
        return svg(self.pages.page(self.slider.value), self.slider.value)

    @type_checked
    def save(self, path: FilePath) -> None:
        """Write every step to a .html, .gif or .pdf file, or the one on show to .svg or .png.

        On the tab of the overview, .svg, .png and .pdf are of that, and a page opens on it.
        """
        if self._picture.layout.display == "none":
            raise VectutorError("There are no steps to save while the stepper shows an error.")
        if (tab := self.tab.value) == "overview" and Path(path).suffix.lower() != ".html":
            return export.save_overview(self.pages, path)
        number = self.slider.value
        return export.save(self.pages, path, number, lambda: self._surroundings()._replace(tab=tab))

    def __repr__(self) -> str:
        lines = [line for panel in self.panels for line in panel.text()]
        lines.append(repr(self.timeline.trace))
        if self.timeline.error:
            lines.append(str(self.timeline.error))
        return "\n".join(lines)

    def _surroundings(self) -> Surroundings:
        above, below = self._note.value, ""
        for over, under in (panel.saved() for panel in self.panels):
            above, below = over + above, below + under
        return Surroundings(above, below)

    def _runs(self) -> list[Timeline]:
        """Those that it can turn to, if there are several."""
        return []

    def _lay_out(self) -> StepPages:
        return StepPages(self._colours, self._style.within(self.timeline))

    def _load(self, timeline: Timeline, step: int | None) -> None:
        first, last = timeline.numbers[0], timeline.numbers[-1]
        runs, latest = cell_runs.repeat_in(timeline.trace.shown) or (1, first)
        number = timeline.opening(self._style.fold, latest)
        number = number if step is None else max(timeline.number(step), first)
        self.timeline, self._colours, self._is_loading = timeline, LaneColours(timeline), True
        self._note.value = _repeats(runs, latest) if runs > 1 else ""
        # The range holds both steps while the value moves. If it clamped one, the browser would
        # send that back, after the new value.
        for control in (self.play, self.slider):
            control.min, control.max = min(control.min, first), max(control.max, last)
        self.play.value = self.slider.value = number
        for control in (self.play, self.slider):
            control.min, control.max = first, last
        for control in self.moving:
            control.disabled = first == last
        if first == last:
            self.tab.value = "steps"
        self.tab.layout.display = None if first < last else "none"
        self._list_groups()
        self._open()

    def _list_groups(self) -> None:
        self._is_loading = True
        self.group.options = groups = self.timeline.groups(self._style.fold)
        self.group.layout.display = None if len(groups) > 1 else "none"
        self._is_loading = False
        self._name_group()

    def _restyle(self, **changes: Any) -> None:
        if (style := replace(self._style, **changes)) != self._style:
            self._style = style
            if "fold" in changes:
                self._list_groups()
            self._open()

    def _open(self) -> None:
        self.pages = self._lay_out()
        self._view.open_on(self.pages, self.slider.value)
        # Once ticked it stays, since these pages cannot tell what others would fold.
        is_offered = self.show_all.value or self.pages.folds()
        self.show_all.layout.display = None if is_offered else "none"
        self._tabs.layout.display = None if is_offered or len(self.timeline.steps) > 1 else "none"
        self._open_tab()

    @property
    def _labels(self) -> str:
        """The part of the style that the list of labels sets: each tab has its own."""
        return "overview_labels" if self.tab.value == "overview" else "labels"

    def _open_tab(self) -> None:
        self.labels.value = getattr(self._style, self._labels)
        if self.tab.value == "overview":
            self._view.show_overview()
        else:
            self._view.overview = ""

    def _follow_view(self, change: Any) -> None:
        if not change.new:  # a click in the overview has led to a step
            self._leave_overview()

    def _leave_overview(self) -> None:
        if not self._is_loading:
            self.tab.value = "steps"

    def _group_here(self) -> int:
        starts = [start for _, start in self.group.options]
        return max(bisect.bisect_right(starts, self.slider.value) - 1, 0)

    def _name_group(self) -> None:
        if self.group.options and not self._is_loading:
            self.group.index = self._group_here()

    def _jump(self) -> None:
        if not self._is_loading and self.group.index != self._group_here():
            self.slider.value = self.group.value

    def _move(self, by: int) -> None:
        """For `next.click()` in code. The browser moves by itself when a button is pressed."""
        stops, number = self.pages.stops, self.slider.value
        find = bisect.bisect_right if by > 0 else bisect.bisect_left
        if 0 <= (index := find(stops, number) + min(by, 0)) < len(stops):
            self.slider.value = stops[index]


def _repeats(runs: int, latest: int) -> str:
    text = (
        f"These steps come from {runs} runs of one cell, and the last begins at step {latest}: "
        "buffers and variables keep what earlier runs left in them. To start afresh, first run "
        "the cell that makes the inputs."
    )
    return f'<div style="line-height: 1.4">{markup.panel(markup.BLUE, markup.inline(text))}</div>'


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
        style=FITTED["style"],
    )

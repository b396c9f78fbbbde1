"""The stepper of a lowering: one slider through the rewrites, and one through the run."""

from __future__ import annotations

import functools
from typing import Any

import ipywidgets as widgets

from vectutor.drawing.analysis.checked_rewrite import SIDES, CheckedRewrite
from vectutor.drawing.layout.before_after import RewritePages, before_and_after, description, op_at
from vectutor.drawing.layout.labels import Style
from vectutor.drawing.layout.step_page import StepPages
from vectutor.drawing.render import export
from vectutor.drawing.render.figure import Picture
from vectutor.drawing.render.svg import svg
from vectutor.lowering.result import Lowering
from vectutor.support.files import FilePath
from vectutor.support.type_checks import accept, type_checked

from .live_widget import LiveWidget
from .stepper import Stepper


class LoweringStepper(LiveWidget):
    """`rewrite.value` counts from 1, and 0 is all together. `run` steps through one `side`."""

    def __init__(self, lowering: Lowering, step: int = 0, **options: Any) -> None:
        step = accept(step, int, "vt.steps", "step")
        self._checked_at = functools.cache(functools.partial(CheckedRewrite.of, lowering))
        count, first = len(lowering.rewrites), self._checked_at(step)
        self.rewrite = widgets.SelectionSlider(
            options=[("all", 0), *((f"{i} of {count}", i) for i in range(1, count + 1))],
            value=step % (count + 1),
            description="rewrite",
            continuous_update=False,  # each stop needs a proof
            layout={"width": "420px", "display": None if count > 1 else "none"},
            style={"description_width": "initial"},
        ).add_class("vt-rewrite")
        self.side = widgets.ToggleButtons(
            options=SIDES,
            value="after",
            style={"button_width": "72px"},
        ).add_class("vt-side")
        self.run = Stepper(first.timelines[1].trace, **options)
        self._sides = widgets.HTML().add_class("vt-sides")
        # The class brings the pictures' styles; the script is the inner stepper's alone.
        top = widgets.Box([self._sides], layout={"overflow": "auto"}).add_class("vt-stepper")
        chooser = widgets.HBox([widgets.Label("lanes of"), self.side])
        super().__init__([self.rewrite, top, chooser, self.run], lambda: self.figure())
        for control in self.rewrite, self.side:
            control.observe(lambda _: self._reload(), "value")
        for control in self.run.slider, self.run.labels, self.run.lane0:
            control.observe(lambda _: self._redraw(), "value")
        self._redraw()

    @property
    def checked(self) -> CheckedRewrite:
        return self._checked_at(self.rewrite.value)

    @property
    def frame(self) -> str:
        """The two listings and the verdict, as SVG."""
        return str(self._sides.value)

    def figure(self) -> Picture:
        """The rewrite and the step on show, as a matplotlib Figure."""
        number = self.run.slider.value
        return Picture(self._pages([number] if number else []).page(number))

    @type_checked
    def save(self, path: FilePath) -> None:
        """Write the rewrite on show, with each step of the side on show: see `vt.steps`."""
        export.save(self._pages(), path, self.run.slider.value)

    def __repr__(self) -> str:
        return description(self.checked)

    @property
    def _style(self) -> Style:
        return Style(self.run.labels.value, self.run.lane0.value)

    def _pages(self, like: list[int] | None = None) -> StepPages:
        return RewritePages(self.checked, self.side.index, self._style, like)

    def _reload(self) -> None:
        self.run.show(self.checked.timelines[self.side.index].trace)
        self._redraw()

    def _redraw(self) -> None:
        running = op_at(self.run.timeline, self.run.slider.value)
        self._sides.value = svg(
            before_and_after(self.checked, self._style, running, self.side.index), 0
        )

"""The stepper of a lowering: one slider through the rewrites, and one through the run."""

from __future__ import annotations

import functools
from os import PathLike
from typing import Any

import ipywidgets as widgets

from vectutor.core.program import Op
from vectutor.drawing import Picture, export
from vectutor.drawing.labels import Style
from vectutor.drawing.page import Pages
from vectutor.drawing.scene import Scene
from vectutor.drawing.stepper import Panel, Stepper
from vectutor.drawing.story import Story
from vectutor.drawing.svg import svg
from vectutor.drawing.tones import Tones
from vectutor.lowering.result import Lowering

from .change import SIDES, Change
from .sides import description, side_by_side


class LoweringStepper(Panel):
    """`rewrite.value` counts from 1, and 0 is all together. `run` steps through one `side`."""

    def __init__(self, lowering: Lowering, step: int = 0, **options: Any) -> None:
        self._change_at = functools.cache(functools.partial(Change.of, lowering))
        count, first = len(lowering.rewrites), self._change_at(step)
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
        self.run = Stepper(_thing(first.stories[1]), **options)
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
    def change(self) -> Change:
        return self._change_at(self.rewrite.value)

    @property
    def frame(self) -> str:
        """The two listings and the verdict, as SVG."""
        return str(self._sides.value)

    def figure(self) -> Picture:
        """The rewrite and the step on show, as a matplotlib Figure."""
        number = self.run.slider.value
        return Picture(self._pages([number] if number else []).page(number))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the rewrite on show, with each step of the side on show: see `vt.steps`."""
        export.save(self._pages(), path, self.run.slider.value)

    def __repr__(self) -> str:
        return description(self.change)

    @property
    def _style(self) -> Style:
        return Style(self.run.labels.value, self.run.lane0.value)

    def _pages(self, like: list[int] | None = None) -> Pages:
        return _PagesUnderSides(self.change, self.side.index, self._style, like)

    def _reload(self) -> None:
        self.run.show(_thing(self.change.stories[self.side.index]))
        self._redraw()

    def _redraw(self) -> None:
        running = _op_at(self.run.story, self.run.slider.value)
        self._sides.value = svg(side_by_side(self.change, self._style, running, self.side.index), 0)


class _PagesUnderSides(Pages):
    def __init__(self, change: Change, side: int, style: Style, like: list[int] | None) -> None:
        super().__init__(Tones(change.stories[side]), style, like)
        self._change, self._side = change, side

    def page(self, number: int) -> Scene:
        sides = side_by_side(self._change, self.style, _op_at(self.story, number), self._side)
        scene, step = Scene(), super().page(number)
        scene.append(sides)
        scene.append(step)
        scene.description = f"{sides.description}\n{step.description}"
        return scene


def _thing(story: Story) -> Any:
    return story.error if story.error and story.error.trace else story.trace


def _op_at(story: Story, number: int) -> Op | None:
    return story.steps[number - 1].op if 0 < number <= len(story.steps) else None

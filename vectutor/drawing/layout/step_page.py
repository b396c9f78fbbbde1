"""The whole picture of a step: its call, meaning, source, diagram and live registers."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from vectutor.core.text import describe
from vectutor.core.trace import Step
from vectutor.drawing.analysis.lane_colours import LaneColours
from vectutor.drawing.analysis.timeline import LOOK_AHEAD, Timeline, group_name
from vectutor.drawing.palette import GREY
from vectutor.ir.listing import call_text
from vectutor.support.errors import UndefinedBehaviourError

from .labels import Style
from .scene import Box, Scene, Text, elide, paragraph
from .step_diagram import diagram
from .step_rows import StepRows
from .value_figure import ROOM, Section, framed, registers, values_scene

_SAMPLES = 8  # steps of different shapes, measured to fix a layout
_SOURCE_LINES = 7
_MOST_LIVE = 18
_HEADING_WIDTH = 800  # the longest line of a single figure's heading
_APART = 30  # the diagram and the live registers


class Layout(NamedTuple):
    """The places that stay the same from step to step."""

    width: float
    heading: float  # heights
    diagram: float
    room: float  # the diagram's width
    beside: bool  # whether the live registers are to the right of the diagram, or under it
    live: float


class StepPages:
    """The pictures of one timeline in one style, in a layout that suits the steps `like`."""

    def __init__(
        self, colours: LaneColours, style: Style, like: Sequence[int] | None = None
    ) -> None:
        self.timeline, self.colours, self.style = colours.timeline, colours, style
        source = self.timeline.trace.source
        self._source = source.rstrip().split("\n") if source else []
        self._is_single = like is not None and len(like) == 1
        self.layout = self._measure(_samples(self.timeline) if like is None else like)

    def _measure(self, numbers: Sequence[int]) -> Layout:
        steps = [self.timeline.steps[number - 1] for number in numbers]
        sketch = self.colours.sketch()
        all_rows = [StepRows(step, sketch, self.style) for step in steps]
        diagrams = [diagram(step_rows, ROOM) for step_rows in all_rows]
        panels = [self._live(number, sketch) for number in numbers]
        least = 640 if len(numbers) > 1 else 0  # steps not measured may have long headings
        room, panel = _widest(diagrams), _widest(panels)
        beside = bool(panel) and 0.78 * room + _APART + panel <= ROOM
        if beside:
            room = min(room, ROOM - _APART - panel)
            diagrams = [diagram(step_rows, room) for step_rows in all_rows]
            room = _widest(diagrams)
        width = max(room + _APART + panel if beside else max(room, panel), least)
        width = max(
            width,
            1
            + _widest(
                [
                    self._heading(number, _HEADING_WIDTH if len(numbers) == 1 else ROOM)
                    for number in numbers
                ]
            ),
        )
        return Layout(
            width,
            max((self._heading(number, width).height for number in numbers), default=0),
            max((each.height for each in diagrams), default=0),
            width - _APART - panel if beside else width,
            beside,
            max((each.height for each in panels), default=0),
        )

    def page(self, number: int) -> Scene:
        """Step 0, and a timeline with no steps, show values and no call."""
        if number == 0:
            things = self.timeline.inputs if self.timeline.steps else self.timeline.outcome
            title = "Before the first step" if self.timeline.steps else ""
            caption = str(self.timeline.error or self.timeline.trace.output) if not title else ""
            accesses = (
                each for step in reversed(self.timeline.steps) for each in step.accesses[::-1]
            )
            section = Section("", things, versions={a.buffer: a.version for a in accesses})
            return values_scene([section], self.colours, self.style, title, caption)
        step, layout = self.timeline.steps[number - 1], self.layout
        scene = Scene(layout.width, description=self.description(number))
        scene.place(self._heading(number, layout.width), 0, 0)
        top = max(scene.height, layout.heading) + 14
        wide = layout.room if layout.beside else max(layout.room, ROOM)
        picture = diagram(StepRows(step, self.colours, self.style), wide)
        scene.place(picture, 0, top)
        bottom = top + max(picture.height, layout.diagram)
        if layout.beside:
            scene.place(
                self._live(number, self.colours), max(layout.room, picture.width) + _APART, top
            )
            bottom = max(bottom, top + layout.live)
        elif (panel := self._live(number, self.colours)).height or layout.live:
            scene.place(panel, 0, bottom + 14)
            bottom += 14 + layout.live
        scene.height = max(scene.height, bottom)
        return framed(scene)

    def alone(self, number: int) -> Scene:
        """One step, with no room kept for the others."""
        pages = copy(self)
        pages._is_single = True
        pages.layout = pages._measure([number] if number else [])
        return pages.page(number)

    def description(self, number: int) -> str:
        """The picture in words."""
        step = self.timeline.steps[number - 1]
        results = [describe(result) for result in step.results[:8]]
        count = f"Step {number} of {len(self.timeline.steps)}"
        return "\n".join([f"{count}: {self._call(step)}", self._sentence(step), *results])

    def _call(self, step: Step) -> str:
        return call_text(step, self.timeline.name_of)

    def _sentence(self, step: Step) -> str:
        if step is self.timeline.failed and self.timeline.error:
            return str(self.timeline.error.args[0])
        said = f"{step.meaning} It prints: {step.printed}" if step.printed else step.meaning
        if self._is_last_before_error(step) and self.timeline.error:
            return f"{said} Then the run stops. {self.timeline.error.args[0]}"
        return said

    def _is_last_before_error(self, step: Step) -> bool:
        """A branch can stop a run too, and is no step."""
        is_fault = isinstance(self.timeline.error, UndefinedBehaviourError)
        return is_fault and step is self.timeline.steps[-1]

    def _heading(self, number: int, width: float) -> Scene:
        step, count = self.timeline.steps[number - 1], len(self.timeline.steps)
        place = [f"Step {number} of {count}" if count > 1 else "", group_name(step), step.note]
        ink = (
            "wrong" if step is self.timeline.failed or self._is_last_before_error(step) else "soft"
        )
        scene = Scene()
        scene.append(paragraph("  ·  ".join(filter(None, place)), width, 11, ink="soft", most=1))
        scene.append(paragraph(self._call(step), width, 14, "bold", most=2), 3)
        scene.append(paragraph(self._sentence(step), width, 13, ink=ink, most=4), 3)
        if self._source:
            scene.append(self._listing(step, width), 8)
        return scene

    def _listing(self, step: Step, width: float) -> Scene:
        """The pasted source around the step's line."""
        current = step.site.line if step.site and step.site.pasted else 0
        count = min(_SOURCE_LINES, len(self._source))
        first = max(min(current - count // 2, len(self._source) - count + 1), 1)
        lines = [line.expandtabs(4) for line in self._source[first - 1 : first - 1 + count]]
        scene = Scene(0, 16 * count + 8, [Box(0, 0, width, 16 * count + 8, GREY, 0.08)])
        for number, line in enumerate(lines, first):
            y, here = 12 + 16 * (number - first), number == current
            if here:
                scene.marks += [Box(0, y - 8, width, 16, 1, 0.28, radius=0), Text(8, y, "▶", 8)]
            text = elide(line.rstrip(), 0.97 * width - 62, 11, "mono")
            scene.marks.append(Text(44, y, str(number), 10, "mono", "soft", "end"))
            scene.marks.append(Text(54, y, text, 11, "mono", "ink" if here else "soft", "start"))
            scene.width = max(scene.width, min(66 + 6.85 * len(text), width))
        return scene

    def _live(self, number: int, colours: LaneColours) -> Scene:
        step = self.timeline.steps[number - 1]
        live = self.timeline.live(number) if len(self.timeline.steps) > 1 else []
        if self._is_single and set(live) <= set(step.results):  # the diagram shows them all
            return Scene()
        return registers(live, set(step.results), colours, self.style, _MOST_LIVE)


def _widest(scenes: Sequence[Scene]) -> float:
    return max((scene.width for scene in scenes), default=0)


def _samples(timeline: Timeline) -> list[int]:
    """A few steps that stand for all: one of each shape among the first, and some further on."""
    count = len(timeline.steps)
    shapes: dict[object, int] = {}
    for number, step in enumerate(timeline.steps[:LOOK_AHEAD], 1):
        types = tuple(value.type for value in (*step.operands, *step.results))
        shapes.setdefault((types, step.instruction.kind), number)
    by_size = sorted(
        shapes.values(), key=lambda number: -timeline.steps[number - 1].recipe.recorded_bytes
    )
    return sorted({*by_size[:_SAMPLES], (count + 1) // 2, count} - {0})

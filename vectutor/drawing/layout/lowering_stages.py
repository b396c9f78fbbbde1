"""Several lowerings in one picture: how the lanes lie after each stage, and what each costs."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from vectutor.core.origin import UNDEFINED
from vectutor.core.trace import Trace
from vectutor.core.value import Vec
from vectutor.drawing.analysis.lane_colours import LaneColours
from vectutor.drawing.analysis.timeline import Timeline
from vectutor.drawing.palette import CYCLE, GREY, HUES
from vectutor.lowering.result import Lowering, counts, rules_text
from vectutor.support import services

from .before_after import count_text
from .scene import Box, RuledLine, Scene, Text, flowed, paragraph
from .style import Style
from .value_figure import framed

_LABEL, _TILE, _ARROW = 190, 80, 22  # widths
_MOST_STAGES, _MOST_LANES = 6, 1024


class LoweringStage(NamedTuple):
    name: str
    rows: list[list[int]]  # the origin of each lane, for the values that the stage hands on


def lowering_stages(lowerings: Sequence[Lowering], style: Style) -> Scene:
    caption = "The lanes after each stage, coloured by where they started."
    room = style.width
    scene, lines = paragraph(caption, room, 12, ink="soft"), []
    beside = room >= _LABEL + _MOST_STAGES * (_TILE + _ARROW)
    words = _LABEL - 12 if beside else room
    for lowering in lowerings:
        rules = rules_text(lowering.rewrites)
        inputs = ", ".join(str(value.type) for value in lowering.program.inputs)
        price = count_text(counts(lowering.program)), services.estimate(lowering.program)
        facts = [inputs, *filter(None, price), *lowering.reasons[:1]]
        row = paragraph(rules or "no change", words, 13, "bold")
        for fact in facts:
            row.append(paragraph(fact, words, 12, ink="soft"), 2)
        x, y = (_LABEL, 0.0) if beside else (0, row.height + 6)
        row.place(flowed(_stage_tiles(lowering.program.run()), room - x, 0), x, y)
        scene.append(Scene(room, 1, [RuledLine(0, 0, room, 0)]), 10)
        scene.append(row, 10)
        lines.append("; ".join([rules or "no change", *facts]))
    scene.description = "\n".join(lines)
    return framed(scene)


def _stage_tiles(trace: Trace) -> Iterator[Scene]:
    """Each with its name, and an arrow to the next."""
    stages, colours = _stages(trace), LaneColours(Timeline(trace))
    kept = np.linspace(0, len(stages) - 1, min(len(stages), _MOST_STAGES)).round().astype(int)
    for number in kept:
        tile = _tile(stages[number].rows, colours)
        width = max(_TILE, tile.width) + _ARROW
        if number != kept[-1]:
            tile.marks.append(Text(width - _ARROW / 2, _TILE / 2, "→", 13, ink="soft"))
        tile.append(paragraph(stages[number].name, width - 8, 10.5, ink="soft", most=2), 3)
        tile.width = width
        yield tile


def _stages(trace: Trace) -> list[LoweringStage]:
    """The inputs, and what is handed on after each stage that moves something."""
    stages = [
        LoweringStage("input", _rows([v for v in trace.inputs.values() if isinstance(v, Vec)]))
    ]
    last_use = {value: step.serial for step in trace.steps for value in step.operands}
    results = set(trace.results)
    for name, group in itertools.groupby(trace.steps, attrgetter("stage")):
        steps = list(group)
        made = [result for step in steps for result in step.results]
        rows = _rows([v for v in made if v in results or last_use.get(v, 0) > steps[-1].serial])
        if rows and rows != stages[-1].rows:
            stages.append(LoweringStage(name or "result", rows))
    return [stage for stage in stages if stage.rows]


def _rows(values: Sequence[Vec]) -> list[list[int]]:
    shown = [value for value in values if value.shape and value.type.lanes <= _MOST_LANES]
    return [row for v in shown for row in v.data.origin[:, 0].reshape(-1, v.shape[-1]).tolist()]


def _tile(rows: list[list[int]], colours: LaneColours) -> Scene:
    """Lanes as squares; one long row is given twice the room."""
    longest = max(map(len, rows))
    across = min((2 * _TILE + _ARROW if len(rows) == 1 else _TILE) / longest, 12)
    down = 12 if len(rows) == 1 else min(_TILE / len(rows), across)
    top, squares = (_TILE - down * len(rows)) / 2, Scene(across * longest, _TILE)
    for y, row in enumerate(rows):
        for x, tag in enumerate(row):
            tone = colours.origin(tag).tone
            fill = 0.2 if tag == UNDEFINED else 0.4 if len(HUES) <= tone < CYCLE else 0.9
            size = across - 0.8, down - 0.8
            squares.marks.append(
                Box(x * across, top + y * down, *size, tone if tag > 0 else GREY, fill, 0, 0.8)
            )
    tile = Scene()
    tile.append(squares)
    return tile

"""Work on an axis of cycles: a band for each program, with a row for all that it waits for."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from vectutor.drawing.palette import GREY, HUES, LOOKS

from .scene import SMALLEST, Box, RuledLine, Scene, Text, elide, ems, paragraph
from .style import Style
from .value_figure import framed

_ROW, _GAP, _RATE = 22, 2, 104  # a row's height, the gap round a bar, and the width at the right
_WIDEST_NAME = 130


class Bar(NamedTuple):
    start: float
    cycles: float
    text: str


class Track(NamedTuple):
    bars: Sequence[Bar]
    is_chain: bool = True  # otherwise it is the time for which some ports are busy
    note: str = ""  # in place of bars


class Band(NamedTuple):
    name: str
    tracks: Sequence[Track]
    rate: tuple[str, str]
    sentence: str


def cycle_chart(bands: Sequence[Band], title: str, caption: str, style: Style) -> Scene:
    room = style.width
    left = min(max(ems(band.name, "mono") * 13 for band in bands), _WIDEST_NAME, room / 5) + 16
    bars = [bar for band in bands for track in band.tracks for bar in track.bars]
    span = max([1, *(bar.start + bar.cycles for bar in bars)])
    scale = (room - left - _RATE) / span
    scene = paragraph(title, room, 14, "bold", most=2)
    scene.append(paragraph(caption, room, 12, ink="soft"), 2)
    step = next(n for size in range(12) for n in _steps(size) if n * scale >= 48)
    ticks = [(left + cycle * scale, cycle) for cycle in range(0, int(span) + 1, step)]
    for band in bands:
        part = _band(band, left, scale, room)
        part.marks[:0] = [RuledLine(x, -3, x, part.height + 3) for x, _ in ticks]
        words = paragraph(band.sentence, room - left, 12, ink="soft", most=4)
        scene.append(part, 16)
        if band is bands[-1]:
            labels = [Text(x, 9, str(cycle), 11, ink="soft") for x, cycle in ticks]
            unit = Text(room - _RATE + 20, 9, "cycle", 11, ink="soft", anchor="start")
            scene.append(Scene(room, 16, [*labels, unit]), 3)
        scene.place(words, left, scene.height + 5)
    return framed(scene)


def _steps(size: int) -> list[int]:
    return [2**size] if size < 4 else [n * 10 ** (size - 3) for n in (2, 5, 10)]


def _band(band: Band, left: float, scale: float, room: float) -> Scene:
    height = _ROW * max(len(band.tracks), 1)
    scene, look = Scene(room, height), LOOKS["plain"]
    name = elide(band.name, left - 12, 13, "mono")
    scene.marks.append(Text(0, height / 2, name, 13, "mono", anchor="start"))
    for words, y in zip(band.rate, (-8, 8) if band.rate[1] else (0,), strict=False):
        scene.marks.append(Text(room - _RATE + 12, height / 2 + y, words, 12, anchor="start"))
    for row, track in enumerate(band.tracks):
        top, middle = row * _ROW + _GAP / 2, (row + 0.5) * _ROW
        tone, fill = (row % len(HUES), look.fill) if track.is_chain else (GREY, 0.14)
        if track.note:
            scene.marks.append(Text(left + 4, middle, track.note, 11, ink="soft", anchor="start"))
        for bar in track.bars:
            x, width = left + bar.start * scale, bar.cycles * scale
            gap = min(_GAP, width / 3)
            scene.marks.append(
                Box(x + gap / 2, top, width - gap, _ROW - _GAP, tone, fill, look.edge)
            )
        scene.marks += _labels(track.bars, left, scale, room - _RATE, middle)
    return scene


def _labels(bars: Sequence[Bar], left: float, scale: float, right: float, y: float) -> list[Text]:
    """A label is whole or left out. One that is too long for its bar may stand after it."""
    labels = []
    for bar, later in itertools.zip_longest(bars, bars[1:]):
        x, width = left + bar.start * scale, bar.cycles * scale
        after = (left + later.start * scale if later else right) - x - width
        if sizes := [size for size in (12, SMALLEST) if ems(bar.text) * size <= width - 6]:
            labels.append(Text(x + width / 2, y, bar.text, sizes[0]))
        elif ems(bar.text) * SMALLEST <= after - 10 and (later or len(bars) == 1):
            labels.append(Text(x + width + 3, y, bar.text, SMALLEST, ink="soft", anchor="start"))
    return labels

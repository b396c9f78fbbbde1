"""Fits labels into cells. All the cells of a row are lettered alike where they can be."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from .scene import LaneFace, Text, elide, ems

SMALLEST = 7.5  # the size of type that is still legible
_EVEN = 9.0  # below this size, one long label no longer shrinks its neighbours
_TALL = 24  # a cell this high has room for two lines, or for a label on its side


class LabelFitter:
    def __init__(
        self, lanes: Sequence[LaneFace], width: float, height: float, numeric: bool
    ) -> None:
        """`numeric` labels are decimal numbers, which may be rounded and are never split."""
        widest = max((ems(lane.text) for lane in lanes), default=0) or 1
        origins = max((ems(lane.origin) for lane in lanes), default=0)
        self.numeric, self.room = numeric, round(width - (1 if width < 22 else 4))
        tall = height >= _TALL
        cramped = tall and width < 22 and widest * SMALLEST > self.room
        self.turned = cramped and (numeric or any(len(lane.text) > 3 for lane in lanes))
        self.room = round(height - 3) if self.turned else self.room
        self.splits = tall and not self.turned
        self.shows_origins = self.splits and height >= 30 and origins * SMALLEST <= width - 3
        padded = self.room if self.turned else width - 5
        self.size = min(12 if self.splits else 9.5, max(int(2 * padded / widest) / 2, _EVEN))

    def texts(self, lane: LaneFace, x: float, y: float) -> tuple[Text, ...]:
        """The label of a cell whose centre is (x, y)."""
        size, lines = _fitted(lane.text, self.room, self.size, self.numeric, self.splits)
        if len(lines) == 2:
            return Text(x, y - 5.5, lines[0], size), Text(x, y + 5.5, lines[1], size)
        if self.shows_origins and lane.origin:
            origin = Text(x, y + 8.5, lane.origin, SMALLEST, ink="soft")
            return Text(x, y - 4.5, lines[0], size), origin
        return (Text(x, y, lines[0], size, turned=self.turned),)


@lru_cache(maxsize=8192)
def _fitted(
    text: str, room: int, size: float, numeric: bool, splits: bool
) -> tuple[float, list[str]]:
    """The size and lines of a label: smaller, then rounded or on two lines, and last cut short."""
    for lines in _spellings(text, numeric, splits):
        fits = room / (max(map(ems, lines)) or 1)
        if fits >= SMALLEST:
            return min(size if len(lines) == 1 else min(size, 10), int(fits * 2) / 2), lines
    return SMALLEST, [elide(text, room, SMALLEST)]


def _spellings(text: str, numeric: bool, splits: bool) -> Iterator[list[str]]:
    yield [text]
    if numeric and re.fullmatch(r"-?\d+\.?\d*(e-?\d+)?", text):
        for digits in range(7, 0, -1):
            yield ["~" + re.sub(r"e\+?(-?)0*", r"e\1", f"{float(text):.{digits}g}")]
    elif splits:
        named = re.fullmatch(r"(.*[^\d,.a-f])([\d,.]+)", text)  # a name, then a lane number
        half = (len(text) + 1) // 2
        if named:
            yield list(named.groups())
        yield [text[:half], text[half:]]
        yield [text[:1], text[1:]]

"""A few lines of pasted source, around the one that is running."""

from __future__ import annotations

from vectutor.core.trace import Step
from vectutor.drawing.palette import GREY

from .scene import SMALLEST, Box, Scene, Text, elide

LINE, GAP = 16, 8  # the height of a line, and the gap over a listing
_PADDING = 8


class SourceListing:
    def __init__(self, source: str | None) -> None:
        lines = source.rstrip().split("\n") if source else []
        self._lines = [line.expandtabs(4).rstrip() for line in lines]
        self.width = max((66 + 6.85 * len(line) for line in self._lines), default=0)

    def height(self, count: int) -> int:
        """Of so many lines, with the gap over them."""
        count = min(count, len(self._lines))
        return GAP + _PADDING + LINE * count if count else 0

    def lines_within(self, height: float) -> int:
        return max(int(height - GAP - _PADDING) // LINE, 0)

    def scene(self, step: Step, width: float, count: int) -> Scene:
        if not count:
            return Scene()
        current = step.site.line if step.site and step.site.pasted else 0
        first = max(min(current - count // 2, len(self._lines) - count + 1), 1)
        height = LINE * count + _PADDING
        scene = Scene(width, height, [Box(0, 0, width, height, GREY, 0.08)])
        for number, line in enumerate(self._lines[first - 1 : first - 1 + count], first):
            y, here = 12 + LINE * (number - first), number == current
            if here:
                scene.marks.append(Box(0, y - LINE / 2, width, LINE, 1, 0.28, radius=0))
                scene.marks.append(Text(9, y, "▶", SMALLEST))
            text = elide(line, 0.97 * width - 62, 11, "mono")
            scene.marks.append(Text(44, y, str(number), SMALLEST, "mono", "soft", "end"))
            scene.marks.append(Text(54, y, text, 11, "mono", "ink" if here else "soft", "start"))
        return scene

"""A register or a stretch of memory, as a strip or a grid of cells."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise

from vectutor.drawing.analysis.lane_links import MemoryPart, Part

from .label_fitting import SMALLEST, LabelFitter
from .labels import Style
from .scene import Cell, Font, LaneFace, RuledLine, Scene, Text, elide, ems

HEIGHT = 32  # of a cell
TICKS = 15  # the height of a line of lane numbers
NARROWEST, WIDEST = 15.0, 100.0  # from one cell to the next
MOST_CELLS = 256
_SPACE = 1  # on each side of a cell
_NAME = 12.5
_ELLIPSIS = 16


@dataclass(eq=False)
class Row:
    part: Part
    name: str
    lanes: list[LaneFace]
    style: Style
    pitch: float = 36  # from one cell to the next
    bold: bool = False
    centres: dict[int, float] = field(default_factory=dict)  # of each lane, once it is in a strip

    def __post_init__(self) -> None:
        self.name = elide(self.name, 130, _NAME, "mono")

    @cached_property
    def by_index(self) -> dict[int, LaneFace]:
        return {lane.index: lane for lane in self.lanes}

    @property
    def is_memory(self) -> bool:
        return isinstance(self.part, MemoryPart)

    @property
    def columns(self) -> int:
        """The length of a row if this is a matrix, and otherwise 0."""
        type = self.part.type
        return type.shape[-1] if type.shape and type.lanes > type.shape[-1] > 1 else 0

    @property
    def kind(self) -> str:
        element = self.part.type.element
        return f"{element} memory" if self.is_memory else "ptr" if element.pointee else element.name

    @cached_property
    def gutter(self) -> float:
        """The room that the name takes."""
        return max(ems(self.name, "mono") * _NAME, ems(self.kind) * 8.5) + 8

    def wanted_pitch(self, size: float = 12) -> float:
        """The pitch at which the labels fit."""
        text = max((ems(lane.text) for lane in self.lanes), default=0) * size
        origin = max((ems(lane.origin) for lane in self.lanes), default=0) * SMALLEST
        origin = origin if size > 10 and origin < 56 else 0  # a long one is left to the tooltip
        return min(max(text + 9, origin + 7, 2.6 * size + 3), WIDEST)

    @cached_property
    def gaps(self) -> list[float]:
        """The extra room before each lane and after the last: for lanes left out, or a new row."""
        indices = [-1, *(lane.index for lane in self.lanes), self.part.type.lanes]

        def gap(position: int, before: int, after: int) -> float:
            if after - before > 1:
                return _ELLIPSIS
            is_inner = 0 < position < len(self.lanes)
            return 6 if is_inner and self.columns and after % self.columns == 0 else 0

        return [gap(i, *pair) for i, pair in enumerate(pairwise(indices))]

    @property
    def width(self) -> float:
        return len(self.lanes) * self.pitch + sum(self.gaps)

    def offsets(self) -> dict[int, float]:
        """How far the centre of each lane of a strip is from its left end."""
        gaps = zip(self.lanes, accumulate(self.gaps), strict=False)
        along = {lane.index: gap + (i + 0.5) * self.pitch for i, (lane, gap) in enumerate(gaps)}
        width = self.width
        return {index: width - x for index, x in along.items()} if self.style.mirrored else along

    def starts_block(self, index: int) -> bool:
        """Whether a lane is the first of a 128-bit block of a register, other than the first."""
        type = self.part.type
        is_register = not self.is_memory and len(type.shape) == 1 and type.bits in (256, 512)
        is_register = is_register and not type.element.pointee
        return is_register and index > 0 and index * type.element.bits % 128 == 0


def strip(scene: Scene, row: Row, x: float, y: float, ticks: int = 0) -> None:
    """Draw a row with its cells from (x, y), and lane numbers above (-1) or below (1)."""
    sign, cursor = (-1, x + row.width) if row.style.mirrored else (1, x)
    row.centres = {index: x + offset for index, offset in row.offsets().items()}
    _name(scene, row, x, y + HEIGHT / 2)
    numbered = ticks and (row.is_memory or row.part.type.shape)
    cell = _cells(row, HEIGHT)
    every = _tick_interval(row, _tick(row, row.lanes[-1].index) if row.lanes else "")
    for gap, lane in zip(row.gaps, [*row.lanes, None], strict=True):
        if gap == _ELLIPSIS:
            scene.marks.append(Text(cursor + sign * gap / 2, y + HEIGHT / 2, "…", 11, ink="soft"))
        cursor += sign * gap
        if lane is None:
            break
        if row.starts_block(lane.index):
            scene.marks.append(RuledLine(cursor, y - 3, cursor, y + HEIGHT + 3, "ink", dashed=True))
        centre = row.centres[lane.index]
        scene.marks.append(cell(lane, centre, y))
        if numbered and (lane.index % every == 0 or lane.wrong):
            level = y - 8 if ticks < 0 else y + HEIGHT + 9
            ink = "wrong" if lane.wrong else "soft"
            scene.marks.append(Text(centre, level, _tick(row, lane.index), 8.5, ink=ink))
        cursor += sign * row.pitch


def grid(row: Row, columns: int, height: float, gutter: float, ticks: bool = True) -> Scene:
    """A row wrapped into lines of `columns` cells, each line numbered if there are several."""
    lines = [row.lanes[i : i + columns] for i in range(0, len(row.lanes), columns)] or [[]]
    numbers = [_line_number(row, line[0].index, columns) for line in lines if len(lines) > 1]
    width = len(lines[0]) * row.pitch
    ticks = ticks and bool(row.part.type.shape)
    top = TICKS if ticks else 0
    scene = Scene(gutter + width, top + len(lines) * (height + 2) - 2)
    _name(scene, row, gutter, top + height / 2, with_kind=height >= 24)
    sign, start = (-1, gutter + width) if row.style.mirrored else (1, gutter)
    cell, every = _cells(row, height), _tick_interval(row, str(columns))
    for i, line in enumerate(lines):
        y = top + i * (height + 2)
        for column, lane in enumerate(line):
            edge = start + sign * column * row.pitch
            centre = edge + sign * row.pitch / 2
            scene.marks.append(cell(lane, centre, y))
            if column and row.starts_block(lane.index):
                scene.marks.append(RuledLine(edge, y - 1, edge, y + height + 1, "ink", dashed=True))
            if ticks and not i and column % every == 0:
                number = column if numbers else lane.index
                scene.marks.append(Text(centre, y - 8, str(number), 8.5, ink="soft"))
        if numbers:
            x = gutter + width + 5
            scene.marks.append(Text(x, y + height / 2, numbers[i], 8.5, "sans", "soft", "start"))
    scene.width += max((ems(number) * 8.5 + 6 for number in numbers), default=0)
    if (missing := row.part.type.lanes - len(row.lanes)) > 0:
        note = f"and {missing:,} more"
        scene.marks.append(Text(gutter + 1, scene.height + 9, note, 9.5, "sans", "soft", "start"))
        scene.height += 16
    return scene


def _cells(row: Row, height: float) -> Callable[[LaneFace, float, float], Cell]:
    """A function that gives a lane's cell, from the middle of its top edge."""
    width = row.pitch - 2 * _SPACE
    fitter = LabelFitter(row.lanes, width, height, row.style.labels == "values")
    return lambda lane, x, y: Cell(
        x - width / 2, y, width, height, lane, fitter.texts(lane, x, y + height / 2)
    )


def window(memory: MemoryPart) -> Sequence[int]:
    """The elements to show: all of a small buffer, or else those touched and their neighbours."""
    length, touched = len(memory.buffer), sorted(memory.touched)[:MOST_CELLS]
    most = max(24, len(touched) + 4)
    if length <= most + 4:
        return sorted({*range(length), *touched})
    for reach in (4, 2, 1):
        near = {i + d for i in touched for d in range(-reach, reach + 1) if 0 <= i + d < length}
        if len(near) <= most:
            return sorted({*near, *touched})
    return touched


def _name(scene: Scene, row: Row, x: float, y: float, with_kind: bool = True) -> None:
    font: Font = "bold" if row.bold else "mono"
    size = _NAME if with_kind else 10.5
    scene.marks.append(Text(x - 6, y - 5 if with_kind else y, row.name, size, font, anchor="end"))
    if with_kind:
        scene.marks.append(Text(x - 6, y + 8, row.kind, 8.5, ink="soft", anchor="end"))


def _tick(row: Row, index: int) -> str:
    inside = row.columns and 0 <= index < row.part.type.lanes
    return "{},{}".format(*divmod(index, row.columns)) if inside else str(index)


def _tick_interval(row: Row, widest: str) -> int:
    return int((ems(widest) * 8.5 + 2) // row.pitch) + 1


def _line_number(row: Row, index: int, columns: int) -> str:
    return f"[{index // columns}]" if columns == row.columns else f"+{index}"

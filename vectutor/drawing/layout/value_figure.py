"""Pictures of values with no step: one value, the live registers, or several titled sections."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from vectutor.core.memory import Buffer
from vectutor.core.value import Vec
from vectutor.drawing.analysis.lane_colours import LaneColours
from vectutor.drawing.analysis.lane_links import MemoryPart, Part, RegisterPart

from .labels import Style, lanes_of
from .rows import HEIGHT, MOST_CELLS, NARROWEST, Row, grid
from .scene import Scene, paragraph

ROOM = 960  # the width that a picture keeps within if it can
_MARGIN = 14
_LONGEST = 32  # cells in a line
_PANEL = 400  # the width that the live registers keep within if they can


@dataclass
class Section:
    """Values and buffers under a title. `wrong` has flat lane numbers; `names` overrides theirs."""

    title: str
    things: Sequence[Vec | Buffer]
    wrong: Mapping[Vec | Buffer, Collection[int]] = field(default_factory=dict)
    names: Sequence[str] = ()
    versions: Mapping[Buffer, int] = field(default_factory=dict)  # of those not drawn as they are


def values_scene(
    sections: Sequence[Section],
    colours: LaneColours,
    style: Style,
    title: str = "",
    caption: str = "",
) -> Scene:
    """The sections one under another, with lanes of the same size in line."""
    groups = [_rows(section, colours, style) for section in sections]
    rows = [row for group in groups for row in group]
    gutter = max((row.gutter for row in rows), default=0)
    small = any(len(row.lanes) > 128 for row in rows)
    _set_pitches(rows, ROOM - gutter - 40, 9.5 if small else 12)
    scene = Scene()
    scene.append(paragraph(title, ROOM, 14, "bold"))
    scene.append(paragraph(caption, 760, 13, ink="soft", most=12), 3)
    for section, group in zip(sections, groups, strict=True):
        scene.append(paragraph(section.title, 760, 12), 14)
        for i, row in enumerate(group):
            same = i > 0 and group[i - 1].part.type == row.part.type and _is_one_line(row)
            part = grid(row, _columns(row), 20 if small else HEIGHT, gutter, ticks=not same)
            scene.append(part, 2 if same else 6)
    lines = [title, caption]
    for section in sections:
        lines += [section.title, *map(repr, section.things)]
    scene.description = "\n".join(filter(None, lines))
    return framed(scene)


def registers(
    live: Sequence[Vec], new: set[Vec], colours: LaneColours, style: Style, most: int
) -> Scene:
    """The live registers, small, in at most `most` lines. The `new` are the last left out."""
    kept, lines = set(), 0
    for value in sorted(live, key=lambda value: value not in new):
        height = -(-value.type.lanes // min(value.shape[-1], _LONGEST)) if value.shape else 1
        if lines + height <= most:
            kept.add(value)
            lines += height
    shown = [value for value in live if value in kept]
    rows = _rows(Section("", shown, names=[*map(colours.timeline.name_of, shown)]), colours, style)
    scene = Scene()
    if not rows:
        return scene
    gutter = max(row.gutter for row in rows) * 10.5 / 12.5 + 2
    longest = min(max(row.columns or len(row.lanes) for row in rows), _LONGEST)
    room = (_PANEL if longest <= 8 else ROOM) - gutter
    pitch = max(min(max(row.wanted_pitch(9.5) for row in rows), room / longest), NARROWEST)
    scene.append(paragraph("live registers", ROOM, 10, ink="soft"))
    for row in rows:
        row.pitch, row.bold = pitch, isinstance(row.part, RegisterPart) and row.part.value in new
        if len(row.part.type.shape) == 1:  # registers of one size are drawn at one width
            alike = [each for each in rows if each.part.type.bits == row.part.type.bits]
            row.pitch *= max(
                min(max(len(each.lanes) for each in alike), longest) / len(row.lanes), 1
            )
        scene.append(grid(row, min(row.columns or _LONGEST, _LONGEST), 17, gutter, ticks=False), 2)
    if len(live) > len(rows):
        scene.append(paragraph(f"and {len(live) - len(rows)} more", ROOM, 9.5, ink="soft"), 2)
    return scene


def framed(scene: Scene) -> Scene:
    """With a margin, and a whole number of pixels."""
    size = round(scene.width) + 2 * _MARGIN, round(scene.height) + 2 * _MARGIN
    return Scene(*size, parts=[(_MARGIN, _MARGIN, scene)], description=scene.description)


def _rows(section: Section, colours: LaneColours, style: Style) -> list[Row]:
    rows = []
    for i, thing in enumerate(section.things):
        name = section.names[i] if i < len(section.names) else colours.timeline.name_of(thing)
        if thing.name is None and len(section.things) == 1 and not section.names:
            name = ""
        part: Part
        if isinstance(thing, Buffer):
            part = MemoryPart(thing, section.versions.get(thing, thing.now.version))
        else:
            part = RegisterPart(thing, thing.type, thing.data)
        wrong = set(section.wrong.get(thing, ()))
        start = min(wrong, default=0) // MOST_CELLS * MOST_CELLS  # so that the first is in view
        lanes = lanes_of(
            part, name, range(thing.type.lanes)[start : start + MOST_CELLS], colours, style
        )
        for lane in lanes:
            lane.wrong = lane.index in wrong
        rows.append(Row(part, name, lanes, style))
    return rows


def _columns(row: Row) -> int:
    if 0 < row.columns <= 32:
        return row.columns
    record = len(row.part.buffer.fields) if isinstance(row.part, MemoryPart) else 0
    most = 32 if row.wanted_pitch() < 45 else 16 if row.wanted_pitch() < 75 else 8
    return most * 3 // 4 if record == 3 else most


def _is_one_line(row: Row) -> bool:
    return len(row.lanes) <= _columns(row)


def _set_pitches(rows: Sequence[Row], room: float, size: float) -> None:
    """Rows of one width in bits get one width on the page, however they are cut into lanes."""
    for row in rows:
        alike = [each for each in rows if each.part.type.element.size == row.part.type.element.size]
        longest = max(min(len(each.lanes), _columns(each)) for each in alike) or 1
        row.pitch = min(max(each.wanted_pitch(size) for each in alike), room / longest)
    strips = [
        row for row in rows if _is_one_line(row) and not row.is_memory and row.part.type.shape
    ]
    for row in strips:
        widths = [each.width for each in strips if each.part.type.bits == row.part.type.bits]
        row.pitch = max(widths) / len(row.lanes)

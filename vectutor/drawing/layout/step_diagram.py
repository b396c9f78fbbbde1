"""The layout of one step: operands above, results below, and wires only in the gaps."""

from __future__ import annotations

import math
from collections.abc import Sequence

from vectutor.support.types import I1

from .reduction_tree import Branch, draw_tree, tree_of, widest_label
from .rows import HEIGHT, NARROWEST, TICKS, Row, grid, strip
from .scene import Scene, Text, Wire
from .step_rows import StepRows
from .wires import NODE, draw_stubs, draw_wires

Stack = Sequence[Row]
_BETWEEN = 16  # stacks, side by side
_LINE = HEIGHT + 2
_STUB = 16  # the gap that a short, straight wire crosses
_ROOMY = {1: 34, 2: 36, 4: 42, 8: 64}  # the pitch of a lane of so many bytes, if there is room
_FLATTENED = 16  # a matrix of up to this many lanes is drawn as one strip, so that it can be wired
_OVERHANG = 1.2  # a picture may be this much wider than its room before it loses its wires


def diagram(step_rows: StepRows, room: float) -> Scene:
    rows = step_rows.rows.values()
    matrices = any(
        row.columns and len(row.lanes) > _FLATTENED and not row.is_memory for row in rows
    )
    if not matrices and step_rows.lane_links.traced:
        bottom = [_column(step_rows, target) for target in step_rows.targets]
        if _fit(step_rows, [step_rows.sources, bottom], room):
            if root := tree_of(step_rows):
                return _reduced(step_rows, root, room)
            return _wired(step_rows, step_rows.sources, [])
        # Two long operands go one above the result and one below.
        sandwich = len(step_rows.sources) == 2 and not (step_rows.fallback or step_rows.controls)
        if sandwich and _fit(
            step_rows, [step_rows.sources[:1], bottom, step_rows.sources[1:]], room
        ):
            return _wired(step_rows, step_rows.sources[:1], step_rows.sources[1:])
    return _grids(step_rows, room)


def _column(step_rows: StepRows, target: Row) -> list[Row]:
    fallback = [step_rows.fallback[target]] if target in step_rows.fallback else []
    return [*step_rows.controls.get(target, ()), target, *fallback]


def _fit(step_rows: StepRows, bands: Sequence[Sequence[Stack]], room: float) -> bool:
    """Give each row a pitch, wider for wider lanes, at which every band fits; or give False."""
    stacks = [stack for band in bands for stack in band]
    leaders = [next((row for row in s if row not in step_rows.steering), s[0]) for s in stacks]
    sized = [
        row for row in leaders if row.part.type.element is not I1 and row not in step_rows.steering
    ]
    smallest = min((row.part.type.element.size for row in sized), default=1)
    for most in (8, 2, 1):  # how many times wider than the narrowest a lane is drawn
        scale = {
            row: min(leader.part.type.element.size // smallest, most) if leader in sized else 1
            for stack, leader in zip(stacks, leaders, strict=True)
            for row in stack
        }
        unit = max((row.wanted_pitch() / scale[row] for row in scale), default=0)
        unit = max(unit, _ROOMY[smallest])
        widest = math.inf
        for band in filter(None, bands):
            fixed = sum(_gutter(stack) + sum(stack[0].gaps) + _BETWEEN for stack in band) - _BETWEEN
            cells = sum(max(len(row.lanes) * scale[row] for row in stack) for stack in band) or 1
            unit = min(unit, max((room - fixed) / cells, NARROWEST))
            widest = min(widest, (room * _OVERHANG - fixed) / cells)
        if unit <= widest:
            for row in scale:
                row.pitch = unit * scale[row]
            return True
    return False


def _gutter(stack: Stack) -> float:
    return max(row.gutter for row in stack)


def _width(stack: Stack) -> float:
    return max(row.width for row in stack)


def _lefts(bands: Sequence[Sequence[Stack]], mirrored: bool) -> dict[Row, float]:
    """Where the cells of each row start, with the bands centred on one another."""
    lefts: dict[Row, float] = {}
    for band in filter(None, bands):
        stacks = list(reversed(band) if mirrored else band)
        span = sum(_gutter(stack) + _width(stack) + _BETWEEN for stack in stacks) - _BETWEEN
        x = -(span + _gutter(stacks[0])) / 2
        for stack in stacks:
            x += _gutter(stack)
            lefts |= {row: x + _width(stack) - row.width if mirrored else x for row in stack}
            x += _width(stack) + _BETWEEN
    return lefts


def _flush_left(lefts: dict[Row, float]) -> float:
    """Move the rows until the first name starts at 0, and give their width."""
    shift = min((x - row.gutter for row, x in lefts.items()), default=0)
    lefts |= {row: x - shift for row, x in lefts.items()}
    return max((x + row.width for row, x in lefts.items()), default=0)


def _wired(step_rows: StepRows, above: Sequence[Stack], below: Sequence[Stack]) -> Scene:
    columns = [_column(step_rows, target) for target in step_rows.targets]
    mirrored = any(row.style.mirrored for row in step_rows.rows.values())
    lefts = _lefts([above, columns, below], mirrored)
    straight = len(above) == len(columns) == 1 and _straighten(
        step_rows, above[0], columns[0], lefts
    )
    scene = Scene(width := _flush_left(lefts))
    y: float = TICKS + _LINE * max(map(len, above), default=0)
    for stack in above:
        for i, row in enumerate(stack):
            strip(scene, row, lefts[row], y - _LINE * (len(stack) - i), ticks=-1 if i == 0 else 0)
    if not columns:
        scene.height = y
        return scene
    # Wires that travel further get more height to do it in.
    start, gap = y - 2, 30 + NODE if straight else round(min(max(width / 7, 70), 130))
    y = start + gap if above else 0
    steered = max(len(step_rows.controls.get(target, ())) for target in step_rows.targets)
    level = y + (steered * _LINE + _STUB if steered else 0)
    for target in step_rows.targets:
        for i, row in enumerate(step_rows.controls.get(target, ())):
            strip(scene, row, lefts[row], y + i * _LINE)
        fallback = step_rows.fallback.get(target)
        strip(scene, target, lefts[target], level, ticks=not (fallback or below))
        if fallback:
            strip(scene, fallback, lefts[fallback], level + HEIGHT + _STUB, ticks=1)
        draw_stubs(scene, step_rows, target, level, _STUB)
    draw_wires(scene, step_rows, above, start, y)
    y = level + HEIGHT + (HEIGHT + _STUB if step_rows.fallback else 0)
    for stack in below:
        for i, row in enumerate(stack):
            strip(scene, row, lefts[row], y + gap + i * _LINE, ticks=row is stack[-1])
        draw_wires(scene, step_rows, below, y + gap, y)
        y += gap + len(stack) * _LINE
    scene.height = y + TICKS + 2
    return scene


def _reduced(step_rows: StepRows, root: Branch, room: float) -> Scene:
    rows, result = [row for stack in step_rows.sources for row in stack], step_rows.targets[0]
    rows.sort(key=lambda row: bool(row.part.type.shape))  # a sum starts from its accumulator
    spare = room - sum(row.gutter + _BETWEEN for row in rows)
    pitch = min(widest_label(root), spare / sum(len(row.lanes) for row in rows))
    for row in (*rows, result):
        row.pitch = max(row.pitch, pitch)
    lefts = _lefts([[[row] for row in rows]], result.style.mirrored)
    scene = Scene(_flush_left(lefts))
    for row in rows:
        strip(scene, row, lefts[row], TICKS, ticks=-1)
    x, y = draw_tree(
        scene, root, step_rows.lane_links.roles.sign, TICKS + HEIGHT, rows[0].pitch - 2
    )
    lane = result.lanes[0]
    lane.sources += (root.lane.id,)
    strip(scene, result, x - result.width / 2, y + _STUB)
    scene.marks.append(Wire(x, y, x, y + _STUB, lane.tone, sources=lane.sources, target=lane.id))
    whole = Scene()
    scene.width, scene.height = max(scene.width, x + result.width / 2), y + _STUB + _LINE
    whole.place(scene, max(result.gutter + result.width / 2 - x, 0), 0)
    return whole


def _straighten(step_rows: StepRows, top: Stack, bottom: Stack, lefts: dict[Row, float]) -> bool:
    """If the wires are parallel, slide the shorter stack along until they are upright."""
    centres = {
        row.part: {index: lefts[row] + x for index, x in row.offsets().items()}
        for row in (*top, *bottom)
    }
    slants = {
        round(centres[link.target][link.target_lane] - centres[link.source][link.source_lane], 1)
        for link in step_rows.links
        if step_rows.rows[link.source] in top and link.target_lane in centres[link.target]
    }
    if len(slants) != 1:
        return not slants
    shorter, longer = sorted([top, bottom], key=_width)
    shift = slants.pop() * (1 if shorter is top else -1)
    start = lefts[shorter[0]] + shift - lefts[longer[0]]
    if not -1 < start < _width(longer) - _width(shorter) + 1:
        return False
    lefts |= {row: lefts[row] + shift for row in shorter}
    return True


def _grids(step_rows: StepRows, room: float) -> Scene:
    """Matrices and very long rows. Wires across them could not be read, so there are none."""
    rows = [
        row for row in step_rows.rows.values() if row not in step_rows.targets
    ] + step_rows.targets
    columns = {row: row.columns if 0 < row.columns <= 32 else 16 for row in rows}
    columns |= {row: 32 for row in rows if not row.columns and len(row.lanes) > 64}
    small = any(len(row.lanes) > 64 for row in rows)
    widest = max(min(columns[row], len(row.lanes)) for row in rows) or 1
    share = room / 2 - 30 if widest <= 16 else room
    scene, x, y = Scene(), 0.0, 0.0
    for row in rows:
        row.pitch = max(
            min(row.wanted_pitch(9.5 if small else 12), (share - row.gutter - 36) / widest),
            NARROWEST,
        )
        part = grid(row, columns[row], 19 if small else HEIGHT, row.gutter)
        arrow = 36 if row in step_rows.targets[:1] and row is not rows[0] else 0
        if x and x + arrow + part.width > room:
            x, y = 0, scene.height + 14
        if arrow:
            scene.marks.append(Text(x + 10, y + (part.height + TICKS) / 2, "→", 26, ink="soft"))
        scene.place(part, x + arrow, y)
        x += arrow + part.width + _BETWEEN
    return scene

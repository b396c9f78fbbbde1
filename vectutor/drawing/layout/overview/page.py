"""The stages of an overview in their places, with its loops and what they carry round."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, pairwise

from vectutor.drawing.analysis.lane_colours import LaneColours
from vectutor.drawing.analysis.overview.rows import OverviewRow
from vectutor.drawing.analysis.overview.stages import Overview, Stage
from vectutor.drawing.analysis.overview.trips import Loop
from vectutor.drawing.layout.scene import Box, RuledLine, Scene, ems, paragraph
from vectutor.drawing.layout.style import Style
from vectutor.drawing.layout.value_figure import framed, prose
from vectutor.drawing.palette import GREY

from .cells import height_of
from .fit import Fit, fitted
from .lanes import OverviewLanes
from .strips import CODE, CODE_LINE, code, destinations, strip
from .tiles import follow_one, tile_fits, tiles
from .wires import APART, routes, wires

_CAPTION_SHARES = 0.28, 0.22  # of the width
_NARROWEST_NOTE = 140  # on the rows that are left out
_RAIL = 34  # on the right, for an ellipsis and for what a loop carries round
_INDENT = 10  # for each loop round a stage
_PLAIN_GAP, _STRAIGHT_GAP, _SLANTED_GAP = 14, 24, 40
_ROOMY, _MOST_ROOMY = 28, 4  # the height of each row, in a stage of up to so many


def overview_scene(
    colours: LaneColours, style: Style, title: str = "", note: str = "", foot: Sequence[str] = ()
) -> Scene:
    """The `title` takes the place of the kernel's name, and `foot` is lines of code to end with."""
    shown = colours.sketch() if style.labels == "formulas" else colours
    scene = _Page(shown, style, title, note).scene
    for number, line in enumerate(foot):
        scene.append(code(line, style.width, 4), 3 if number else 14)
    return framed(scene)


class _Page:
    def __init__(self, colours: LaneColours, style: Style, title: str, note: str) -> None:
        self.timeline, self.style = colours.timeline, style
        self.overview = overview = Overview(colours)
        self.captions, self.lanes = overview.captions, OverviewLanes(overview, colours, style)
        indent = _INDENT * max((len(each.stretch.loops) for each in overview.stages), default=0)
        self.tiles = tile_fits(overview.stages, self.lanes, style.width - indent, style.mirrored)
        stacked = [stage for stage in overview.stages if stage not in self.tiles]
        widths = [ems(self.captions.of(row), "mono") for stage in stacked for row in stage.rows]
        wanted = max(widths, default=0) * CODE + 18
        wanted = max(wanted, _NARROWEST_NOTE * any(len(stage.rows) > 2 for stage in stacked))
        # Captions give way if that shows more lanes.
        lefts = [indent + min(wanted, share * style.width) for share in _CAPTION_SHARES]
        fits = {
            x: fitted(stacked, self.lanes, style.width - x - _RAIL, style.mirrored) for x in lefts
        }
        self.left = max(fits, key=lambda x: sum(fit.across for fit in fits[x].values()))
        self.fits = fits[self.left]
        self.middles: dict[OverviewRow, float] = {}
        self.above: Fit | None = None  # the stage whose last row is at the foot of the scene
        self.stage_name, self.last_top = "", 0.0  # the top of that row

        self.scene = paragraph(title or self.timeline.trace.name, style.width, 14, "bold", most=1)
        if note:
            self.scene.append(prose(note, style, 12, "soft"), 3)
        legend = self.captions.legend(has_short_names=style.labels == "formulas")
        self.scene.append(prose(legend, style, 11, "soft"), 1)
        self._lay_out(overview.stages, 0)
        self.scene.append(prose(self.captions.ending(), style, 12, "soft"), 10)
        if error := self.timeline.error:
            self.scene.append(prose(f"Then the run stops. {error.args[0]}", style, 12, "wrong"), 10)
        self.scene.description = overview.description()

    def _lay_out(self, stages: Sequence[Stage], depth: int) -> None:
        scene, x = self.scene, depth * _INDENT
        for loops, group in groupby(stages, lambda stage: stage.stretch.loops[depth : depth + 1]):
            if loops:
                self._loop(loops[0], [*group], depth)
                continue
            for is_tile, run in groupby(group, self.tiles.__contains__):
                if is_tile:
                    fits = [self.tiles[stage] for stage in run]
                    if not self.style.highlight:
                        follow_one(fits, self.lanes)
                    flow = tiles(fits, self.lanes, self.style.width - x, self.overview.number_of)
                    scene.place(flow, x, scene.height + 10 * bool(scene.height))
                    self.above, self.stage_name = None, fits[-1].stage.stretch.stage
                else:
                    stacked = [*run]
                    for stage, below in zip(stacked, [*stacked[1:], None], strict=True):
                        self._stage(stage, self.fits.get(below) if below else None, x)

    def _loop(self, loop: Loop, stages: Sequence[Stage], depth: int) -> None:
        scene, x = self.scene, depth * _INDENT
        top, width = scene.height + 14 * bool(scene.height), self.style.width - x - _INDENT
        words = paragraph(self.captions.of_loop(loop), width, 11, ink="soft", most=2)
        scene.place(words, x + _INDENT, top)
        self.above = None
        self._lay_out(stages, depth + 1)
        self.above = None
        scene.marks.append(Box(x, top, 3, scene.height - top, GREY, 0.5, radius=1.5))
        ends = [
            (self.middles[giver], self.middles[taker])
            for giver, taker in self.overview.linked.carried_by(loop)
            if giver in self.middles and taker in self.middles
        ]
        if ends:
            right = self.left + max(self.fits[each].width for each in stages if each in self.fits)
            starts, stops = zip(*ends, strict=True)
            self._carry(right + 17, right + _RAIL - 3 * depth, max(starts) + 5, min(stops) - 5)

    def _carry(self, near: float, far: float, start: float, end: float) -> None:
        """From the row that gives a value, round and back to the row that takes it next time."""
        lines = [*pairwise([(near, start), (far, start), (far, end), (near, end)])]
        lines += [((near, end), (near + 5, end + rise)) for rise in (-3.5, 3.5)]
        self.scene.marks += [RuledLine(*a, *b, "soft") for a, b in lines]
        self.scene.width = max(self.scene.width, far)

    def _stage(self, stage: Stage, below: Fit | None, x: float) -> None:
        scene = self.scene
        if not stage.rows:
            note = paragraph(f"⋮  {stage.title}", self.style.width - self.left, 11, ink="soft")
            scene.place(note, self.left, scene.height + 10)
            self.above = None
            return
        fit, start = self.fits[stage], scene.height
        found = routes(self.above, fit) if self.above else []
        is_slanted = any(abs(route.x0 - route.x1) > fit.pitch for route in found)
        gap = _SLANTED_GAP if is_slanted else _STRAIGHT_GAP if found else _PLAIN_GAP * bool(start)
        if stage.stretch.stage not in ("", self.stage_name):
            name = paragraph(stage.stretch.stage, self.left - x - 8, 11, "bold", most=2)
            scene.place(name, x, start + 8)
            gap = max(gap, int(name.height) + 14)
        self.stage_name = stage.stretch.stage
        top = self.last_top - start
        marks = wires(found, self.above, fit, self.lanes, gap, top) if self.above else []
        scene.place(Scene(0, gap, marks), self.left, start)
        is_parted = below and any(route.is_threaded for route in routes(fit, below))
        for row in fit.rows:
            self._row(row, fit, x, 0 if row is fit.rows[0] else APART if is_parted else 2)
        self.above = fit

    def _row(self, row: OverviewRow, fit: Fit, x: float, gap: float) -> None:
        lanes, is_roomy = self.lanes.of(row), len(fit.rows) <= _MOST_ROOMY
        height = max(
            height_of([lanes[i] for i in fit.indices], fit.pitch),
            _ROOMY * (is_roomy and fit.lines == 1),
        )
        cells = strip(row, lanes, fit, height)
        more = len(fit.stage.rows) - len(fit.rows) if row is fit.rows[-1] else 0
        lines = 3 - bool(more) if len(fit.rows) == 1 else int((cells.height + 2) // CODE_LINE)
        caption = code(self.captions.of(row), width := self.left - x - 18, lines)
        if more:
            caption.append(paragraph(f"and {more} more like it", width, 11, ink="soft", most=1))
        line = Scene(step=self.overview.number_of(row))
        line.place(cells, self.left, 0)
        line.parts.append((x, (cells.height - caption.height) / 2, caption))
        if row.buffer and fit.lines == 1 and is_roomy:
            line.place(destinations(row, self.timeline.name_of(row.buffer), fit), self.left, height)
        y = self.last_top = self.scene.height + gap
        self.scene.place(line, 0, y)
        self.middles |= dict.fromkeys(fit.stage.rows[fit.rows.index(row) :], y + height / 2)

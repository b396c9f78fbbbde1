"""Before and after, side by side: the listings, the counts, what each gives, and the verdict."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

from vectutor.core.op import Op
from vectutor.core.trace import Trace
from vectutor.drawing.analysis.checked_rewrite import SIDES, CheckedRewrite
from vectutor.drawing.analysis.lane_colours import LaneColours
from vectutor.drawing.analysis.timeline import Timeline
from vectutor.drawing.palette import BLUE, GREEN, GREY, RED, WRONG
from vectutor.ir.control_flow import functions
from vectutor.ir.listing import listed_lines
from vectutor.ir.program import Program
from vectutor.lowering.result import counts
from vectutor.support.words import plural
from vectutor.verify import Verdict

from .live_registers import small_section
from .scene import MARGIN, SMALLEST, Box, Scene, Text, elide, ems, flowed, paragraph
from .step_page import StepPages
from .style import Style
from .value_figure import Section, framed, sections_scene
from .verdict_figure import capitalised

_MOST_SENTENCES, _MOST_LANES = 6, 32
_PITCH, _TYPE, _GUTTER, _APART = 16, 11, 30, 16
_MARKS = ("−", RED), ("+", BLUE)
_AMBER = 1
_VERDICT_TONES = {"proved": GREEN, "reordered": _AMBER, "different": WRONG}


class Line(NamedTuple):
    text: str
    op: Op | None
    changed: bool
    continues: bool = False  # the line before


class Detail(NamedTuple):
    """How many lines each part of the picture may have."""

    listing: int
    sentences: int
    verdict: int


_FULL = Detail(16, 18, 4)  # this alone shows what each side gives
_USUAL = Detail(6, 2, 1)
_DETAILS = [
    _FULL,
    *(Detail(lines, 4, 3) for lines in (16, 14, 12)),
    Detail(10, 3, 2),
    *(Detail(lines, 2, 1) for lines in (9, 8, 7, 6, 5)),
    Detail(5, 1, 1),
    Detail(4, 1, 1),
    Detail(3, 1, 1),
    Detail(3, 0, 1),
    Detail(1, 0, 1),
]


def before_and_after(
    checked: CheckedRewrite, style: Style, running: Op | None = None, side: int = 1
) -> Scene:
    """`running` is the op that the stepper is on, in the listing `side`."""
    return framed(_Sides(checked, style).scene(_FULL, running, side))


class _Sides:
    """The picture of a rewrite, at any level of detail."""

    def __init__(self, checked: CheckedRewrite, style: Style) -> None:
        self.checked, self.style, self.room = checked, style, style.width
        self.listings = _compared(*checked.programs)
        needed = [
            max(ems(line.text, "mono") for line in lines[1:]) * _TYPE + 40
            for lines in self.listings
        ]
        half = (self.room - _APART) / 2
        left = half if needed[1] <= half else min(max(needed[0], 0.6 * half), half)
        self.widths = left, self.room - left - _APART
        self.description = description(checked)
        self.height = cache(lambda detail: self.scene(detail).height)

    def scene(self, detail: Detail, running: Op | None = None, side: int = 1) -> Scene:
        checked, columns = self.checked, Scene()
        listings = self._wrapped_listings if detail is _FULL else self.listings
        height = min(max(map(len, listings)), detail.listing)
        headings = _headings(checked, self.widths)
        for i, (lines, width) in enumerate(zip(listings, self.widths, strict=True)):
            column = headings[i]
            column.append(_listing(lines, i, running if i == side else None, width, height), 2)
            columns.place(column, i * (self.widths[0] + _APART), 0)
        scene = paragraph(checked.title, self.room, 14, "bold", most=2 if detail is _FULL else 1)
        scene.append(self._sentences(detail.sentences), 2)
        scene.append(columns, 6)
        scene.append(_verdict(checked, self.room, detail.verdict), 8)
        scene.append(self._outcomes if detail is _FULL else self._small_counterexample, 6)
        scene.description = self.description
        return scene

    @cached_property
    def _wrapped_listings(self) -> list[list[Line]]:
        return [
            [part for line in lines for part in _wrapped(line, width - _GUTTER - 4)]
            for lines, width in zip(self.listings, self.widths, strict=True)
        ]

    def _sentences(self, most: int) -> Scene:
        """Each on a line of its own if there are lines enough, and otherwise run together."""
        sentences, scene = self.checked.sentences, Scene()
        if len(sentences) > _MOST_SENTENCES:
            hidden = len(sentences) - _MOST_SENTENCES + 1
            sentences = [*sentences[: _MOST_SENTENCES - 1], f"… and {hidden} more."]
        parts = [paragraph(each, self.room, 13, ink="soft", most=3) for each in sentences]
        if sum(len(part.marks) for part in parts) > most:
            parts = [paragraph(" ".join(sentences), self.room, 13, ink="soft", most=most)]
        for part in parts if most else ():
            scene.append(part, 1)
        return scene

    @cached_property
    def _outcomes(self) -> Scene:
        """The input that tells the sides apart, and how; or else what each gives, if small."""
        sections, timelines = _counterexample(self.checked), self.checked.timelines
        sizes = [sum(each.type.lanes for each in timeline.outcome) for timeline in timelines]
        if not sections and 0 < min(sizes) <= max(sizes) <= _MOST_LANES:
            sections = [
                (Section(f"{name} gives:", timeline.outcome), _colours(timeline.trace))
                for name, timeline in zip(SIDES, timelines, strict=True)
            ]
        figures = [sections_scene([each], its, self._style_of(each)) for each, its in sections]
        if figures and self.widths[1] >= figures[-1].width:  # the last goes under its listing
            figures[0].width = max(figures[0].width, self.widths[0])
        scene = Scene()
        scene.place(flowed(figures, self.room, _APART, 14), 0, 8 if figures else 0)
        return scene

    @cached_property
    def _small_counterexample(self) -> Scene:
        sections = _counterexample(self.checked)
        small = (
            small_section(each, its, self._style_of(each), self.room) for each, its in sections
        )
        return flowed(small, self.room)

    def _style_of(self, section: Section) -> Style:
        """A section's colours know no steps, so the lanes to follow are found in the runs."""
        shown = [Timeline.of(section.things)] if section.things and self.style.highlight else []
        return self.style.through(*self.checked.timelines, *shown)


def _headings(checked: CheckedRewrite, widths: Sequence[float]) -> list[Scene]:
    """Each side's count, with its estimate beside it; or under it, if either has no room."""
    pairs = [
        (
            paragraph(f"{name}: {count_text(counts(program))}", width, 12, most=1),
            paragraph(estimate, width, 12, ink="soft", most=1),
        )
        for name, program, estimate, width in zip(
            SIDES, checked.programs, checked.estimates, widths, strict=True
        )
    ]
    sides = zip(pairs, widths, strict=True)
    fits = all(not b.width or a.width + 12 + b.width <= width for (a, b), width in sides)
    for count, estimate in pairs:
        height = count.height * (1 if fits else 2)
        count.place(
            estimate, *((count.width + 12 * bool(estimate.width), 0) if fits else (0, count.height))
        )
        count.height = height
    return [count for count, _ in pairs]


def description(checked: CheckedRewrite) -> str:
    lines = [checked.title, *checked.sentences]
    sides = zip(SIDES, checked.programs, checked.estimates, checked.timelines, strict=True)
    for name, program, estimate, timeline in sides:
        lines += [f"{name}: {count_text(counts(program), estimate)}"]
        lines += [str(timeline.error)] if timeline.error else map(repr, timeline.outcome)
    return "\n".join([*lines, ": ".join(checked.judgement)])


def count_text(kinds: Counter[str], estimate: str = "") -> str:
    total = plural(kinds.total(), "op")
    parts = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
    return total + f" ({parts})" * bool(parts) + f"; {estimate}" * bool(estimate)


def _compared(*programs: Program) -> list[list[Line]]:
    """The two listings, in which a line is changed if the other lacks it."""
    both = [[line for f in functions(each) for line in listed_lines(f)] for each in programs]
    before, after = ([text for text, _ in lines] for lines in both)
    matches = difflib.SequenceMatcher(None, before, after).get_matching_blocks()
    shared = [{match[i] + k for match in matches for k in range(match.size)} for i in (0, 1)]
    return [
        [Line(text, op, number not in kept) for number, (text, op) in enumerate(lines)]
        for lines, kept in zip(both, shared, strict=True)
    ]


def _wrapped(line: Line, width: float) -> list[Line]:
    """On two lines if it is too long for one, unless a note says what it is."""
    most = int(width / (ems("0", "mono") * _TYPE))
    cut = line.text.rfind(", ", 0, most) + 1
    if len(line.text.removeprefix("  ")) <= most or not cut or "  # " in line.text:
        return [line]
    rest = Line(f"     {line.text[cut:]}", None, line.changed, continues=True)
    return [line._replace(text=line.text[:cut]), rest]


def _listing(lines: list[Line], side: int, running: Op | None, width: float, height: int) -> Scene:
    """As many lines as fit, around the op that is running or else from the first change on."""
    first_change = next((i for i, line in enumerate(lines) if line.changed), 0)
    current = next((i for i, line in enumerate(lines) if running and line.op is running), None)
    marks_ends = height > 6  # a shorter window has none to spare, even for the signature
    start = first_change - 2 * marks_ends if current is None else current - height // 2
    start = max(min(max(start, 0 if marks_ends else 1), len(lines) - height), 0)
    shown = lines[start : start + height]
    if start and marks_ends:
        shown[0] = Line(f"    … {start + 1} lines", None, False)
    if (rest := len(lines) - start - height) > 0 and marks_ends:
        shown[-1] = Line(f"    … {rest + 1} more lines", None, False)
    scene = Scene(width, _PITCH * height + 8, [Box(0, 0, width, _PITCH * height + 8, GREY, 0.08)])
    sign, tone = _MARKS[side]
    for row, line in enumerate(shown):
        y = 4 + _PITCH * (row + 0.5)
        is_running = running is not None and line.op is running
        if is_running or line.changed:
            paint = (_AMBER, 0.36) if is_running else (tone, 0.16)
            scene.marks.append(Box(0, y - _PITCH / 2, width, _PITCH, *paint, radius=0))
        if is_running:
            scene.marks.append(Text(9, y, "▶", SMALLEST))
        if line.changed and not line.continues:
            scene.marks.append(Text(21, y, sign, _TYPE, "mono"))
        text = _fitted(line.text.removeprefix("  "), width - _GUTTER - 4)
        scene.marks.append(
            Text(_GUTTER, y, text, _TYPE, "mono", "ink" if line.changed else "soft", "start")
        )
    return scene


def _fitted(text: str, width: float) -> str:
    """A line cut to fit. A long mask gives way to the note that names its instruction."""
    code, mark, note = text.partition("  # ")
    room = max(width - ems(mark + note, "mono") * _TYPE, width / 3)
    return elide(elide(code, room, _TYPE, "mono") + mark + note, width, _TYPE, "mono")


def _verdict(checked: CheckedRewrite, width: float, most: int) -> Scene:
    """In `most` lines; but what went wrong, and what a proof assumes, are always said."""
    kind, summary = checked.judgement
    badge = ems(kind, "bold") * 13 + 18
    scene = Scene(badge, 22, [Box(0, 0, badge, 22, _VERDICT_TONES.get(kind, GREY), 0.25, 1)])
    scene.marks.append(Text(9, 11, kind, 13, "bold", anchor="start"))
    room = width - badge - 10
    words = paragraph(capitalised(summary), room, 13, most=4 if kind == "different" else most)
    if isinstance(verdict := checked.verdict, Verdict):
        for name, tree in zip(SIDES, verdict.trees if most > 1 else (), strict=False):
            words.append(paragraph(f"{name}: {tree}", room, _TYPE, "mono", most=2), 2)
        if assumed := "; ".join(each.rstrip(".") for each in verdict.assumptions):
            words.append(paragraph(f"Assuming that {assumed}.", room, 11, ink="soft"))
    scene.place(words, badge + 10, 2)
    return scene


def _counterexample(checked: CheckedRewrite) -> list[tuple[Section, LaneColours]]:
    if not (found := getattr(checked.verdict, "counterexample", None)):
        return []
    inputs = Section("On these inputs:", list(found.inputs.values()))
    sections = [(inputs, _colours(Trace([], inputs=found.inputs)))] if inputs.things else []
    if found.expected is not None:
        pair, wrong = [found.expected, found.actual], {found.actual: found.wrong}
        outputs = Section(capitalised(f"{found.place} ends as:"), pair, wrong, SIDES)
        sections.append((outputs, _colours(found.traces[0])))
    return sections


def _colours(trace: Trace) -> LaneColours:
    """Colours by the order of the inputs alone, so that both sides have the same."""
    return LaneColours(Timeline(Trace([], inputs=trace.inputs)))


class RewritePages(StepPages):
    """The pages of one side's run, each under as much of the rewrite's picture as has room."""

    _is_part = True

    def __init__(
        self, checked: CheckedRewrite, side: int, style: Style, like: list[int] | None
    ) -> None:
        self._sides, self._side = _Sides(checked, style), side
        timeline = checked.timelines[side]
        super().__init__(LaneColours(timeline), style.within(timeline), like)

    def _page_heights(self) -> tuple[float, float]:
        both, height = self.style.height - MARGIN, self._sides.height
        share = max(height(_USUAL), height(self._detail(0.45 * both)))
        return both - share, both - height(_DETAILS[-1])

    def _detail(self, height: float) -> Detail:
        return next((each for each in _DETAILS if self._sides.height(each) <= height), _DETAILS[-1])

    def page(self, number: int) -> Scene:
        step = super().page(number)
        left = self.style.room.height - MARGIN - step.height
        detail = self._detail(left) if self._is_part else _FULL
        scene = framed(self._sides.scene(detail, op_at(self.timeline, number), self._side))
        scene.append(step, -MARGIN)
        # The step comes first, since a screen reader's label is cut short.
        scene.description = f"{step.description}\n{scene.description}"
        return scene


def op_at(timeline: Timeline, number: int) -> Op | None:
    return timeline.steps[number - 1].op if 0 < number <= len(timeline.steps) else None

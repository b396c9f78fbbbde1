"""Before and after, side by side: the listings, the counts, what each gives, and the verdict."""

from __future__ import annotations

import difflib
from collections import Counter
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

from .labels import Style
from .scene import Box, Scene, Text, elide, ems, paragraph
from .step_page import StepPages
from .value_figure import ROOM, Section, framed, values_scene
from .verdict_figure import capitalised

_MOST_LINES, _MOST_SENTENCES, _MOST_LANES = 16, 6, 32
_PITCH, _TYPE, _GUTTER, _APART = 16, 11, 30, 16
_MARKS = ("−", RED), ("+", BLUE)
_AMBER, _FIGURE_MARGIN = 1, 14
_VERDICT_TONES = {"proved": GREEN, "reordered": _AMBER, "different": WRONG}


class Line(NamedTuple):
    text: str
    op: Op | None
    changed: bool


def before_and_after(
    checked: CheckedRewrite, style: Style, running: Op | None = None, side: int = 1
) -> Scene:
    """`running` is the op that the stepper is on, in the listing `side`."""
    listings = _compared(*checked.programs)
    needed = [max(ems(line.text, "mono") for line in lines[1:]) * _TYPE + 40 for lines in listings]
    half = (ROOM - _APART) / 2
    left = half if needed[1] <= half else min(max(needed[0], 0.7 * half), half)
    widths = left, ROOM - left - _APART
    height = min(max(map(len, listings)), _MOST_LINES)
    columns = Scene()
    for i, (lines, width) in enumerate(zip(listings, widths, strict=True)):
        column = paragraph(
            f"{SIDES[i]}: {count_text(counts(checked.programs[i]))}", width, 12, most=1
        )
        column.append(_listing(lines, i, running if i == side else None, width, height), 3)
        columns.place(column, i * (left + _APART), 0)
    sentences = checked.sentences
    if len(sentences) > _MOST_SENTENCES:
        hidden = len(sentences) - _MOST_SENTENCES + 1
        sentences = [*sentences[: _MOST_SENTENCES - 1], f"… and {hidden} more."]
    scene = paragraph(checked.title, ROOM, 14, "bold", most=2)
    for sentence in sentences:
        scene.append(paragraph(sentence, ROOM, 13, ink="soft", most=3), 3)
    scene.append(columns, 10)
    scene.append(_verdict(checked), 10)
    scene.append(_in_two_columns(_outcomes(checked, style), left + _APART))
    scene.description = description(checked)
    return framed(scene)


def description(checked: CheckedRewrite) -> str:
    lines = [checked.title, *checked.sentences]
    for name, program, timeline in zip(SIDES, checked.programs, checked.timelines, strict=True):
        lines += [f"{name}: {count_text(counts(program))}"]
        lines += [str(timeline.error)] if timeline.error else map(repr, timeline.outcome)
    return "\n".join([*lines, ": ".join(checked.judgement)])


def count_text(kinds: Counter[str]) -> str:
    total = plural(kinds.total(), "op")
    parts = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
    return f"{total} ({parts})" if parts else total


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


def _listing(lines: list[Line], side: int, running: Op | None, width: float, height: int) -> Scene:
    """As many lines as fit, around the op that is running or else from the first change on."""
    first_change = next((i for i, line in enumerate(lines) if line.changed), 0)
    current = next((i for i, line in enumerate(lines) if running and line.op is running), None)
    start = first_change - 2 if current is None else current - height // 2
    start = max(min(start, len(lines) - height), 0)
    shown = lines[start : start + height]
    if start:
        shown[0] = Line(f"    … {start + 1} lines", None, False)
    if (rest := len(lines) - start - height) > 0:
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
            scene.marks.append(Text(8, y, "▶", 8))
        if line.changed:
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


def _verdict(checked: CheckedRewrite) -> Scene:
    kind, summary = checked.judgement
    badge = ems(kind, "bold") * 13 + 18
    scene = Scene(badge, 22, [Box(0, 0, badge, 22, _VERDICT_TONES.get(kind, GREY), 0.25, 1)])
    scene.marks.append(Text(9, 11, kind, 13, "bold", anchor="start"))
    room = ROOM - badge - 10
    words = paragraph(capitalised(summary), room, 13, most=4)
    if isinstance(verdict := checked.verdict, Verdict):
        for name, tree in zip(SIDES, verdict.trees, strict=False):
            words.append(paragraph(f"{name}: {tree}", room, _TYPE, "mono", most=2), 2)
        if assumed := "; ".join(each.rstrip(".") for each in verdict.assumptions):
            words.append(paragraph(f"Assuming that {assumed}.", room, 11, ink="soft"))
    scene.place(words, badge + 10, 2)
    return scene


def _outcomes(checked: CheckedRewrite, style: Style) -> list[Scene]:
    """The input that tells the sides apart, and how; or else what each gives, if that is small."""
    if found := getattr(checked.verdict, "counterexample", None):
        sections = [Section("On these inputs:", list(found.inputs.values()))]
        if found.expected is not None:
            pair, wrong = [found.expected, found.actual], {found.actual: found.wrong}
            sections.append(Section(capitalised(f"{found.place} ends as:"), pair, wrong, SIDES))
        sections = [section for section in sections if section.things]
        traces = Trace([], inputs=found.inputs), found.traces[0]
        return [
            values_scene([part], _colours(trace), style)
            for part, trace in zip(sections, traces, strict=False)
        ]
    sizes = [sum(each.type.lanes for each in timeline.outcome) for timeline in checked.timelines]
    if not 0 < min(sizes) <= max(sizes) <= _MOST_LANES:
        return []
    return [
        values_scene([Section(f"{name} gives:", timeline.outcome)], _colours(timeline.trace), style)
        for name, timeline in zip(SIDES, checked.timelines, strict=True)
    ]


def _colours(trace: Trace) -> LaneColours:
    """Colours by the order of the inputs alone, so that both sides have the same."""
    return LaneColours(Timeline(Trace([], inputs=trace.inputs)))


def _in_two_columns(figures: list[Scene], right: float) -> Scene:
    """The second figure starts at `right`, or after the first; or under it, if there is no room."""
    scene = Scene()
    for figure in figures:
        x = max(right - _FIGURE_MARGIN, scene.width) if scene.parts else ROOM
        if x + figure.width <= ROOM + _FIGURE_MARGIN:
            scene.place(figure, x, 0)
        else:
            scene.place(figure, -_FIGURE_MARGIN, scene.height)
    scene.height = max(scene.height - _FIGURE_MARGIN, 0)
    return scene


class RewritePages(StepPages):
    """The pages of one side's run, each under the picture of the rewrite."""

    def __init__(
        self, checked: CheckedRewrite, side: int, style: Style, like: list[int] | None
    ) -> None:
        super().__init__(LaneColours(checked.timelines[side]), style, like)
        self._checked, self._side = checked, side

    def page(self, number: int) -> Scene:
        sides = before_and_after(
            self._checked, self.style, op_at(self.timeline, number), self._side
        )
        scene, step = Scene(), super().page(number)
        scene.append(sides)
        scene.append(step)
        scene.description = f"{sides.description}\n{step.description}"
        return scene


def op_at(timeline: Timeline, number: int) -> Op | None:
    return timeline.steps[number - 1].op if 0 < number <= len(timeline.steps) else None

"""A verdict as a picture: the inputs, then the wrong lanes or the access that failed."""

from __future__ import annotations

from vectutor.drawing.analysis.lane_colours import LaneColours
from vectutor.drawing.analysis.timeline import Timeline
from vectutor.verify.symbolic.expression_trees import ExpressionTree
from vectutor.verify.testing.counterexample import Counterexample
from vectutor.verify.verdict import Verdict

from .labels import Style
from .scene import RuledLine, Scene, Text, ems, paragraph
from .step_page import StepPages
from .value_figure import ROOM, Section, framed, values_scene

_MARGIN = 14  # that a figure of values has round it
_LEVEL, _TYPE = 22, 10.5  # the height of a level of a tree, and the size of its text
_TALLEST = 18


def verdict_scene(verdict: Verdict, **options: str) -> Scene:
    words = paragraph(verdict.kind, ROOM, 14, "bold")
    words.append(paragraph(capitalised(verdict.summary), 760, 13, most=12), 3)
    if verdict.assumptions:
        assumed = f"Assuming that {'; '.join(verdict.assumptions)}."
        words.append(paragraph(assumed, 760, 11, ink="soft"), 3)
    if verdict.trees:
        words.append(_both_trees(verdict), 12)
    found, scene = verdict.counterexample, Scene(description=repr(verdict))
    if found and verdict.kind == "reordered":
        words.append(paragraph(f"The order matters. {found.message}", 760, 13), 12)
    scene.append(framed(words))
    if found:
        scene.append(_lanes(found, verdict.names, Style(**options)), -_MARGIN)
    if found and found.traces[1].failed:
        timeline = Timeline(found.traces[1])
        pages = StepPages(LaneColours(timeline), Style(**options), like=[])
        scene.append(pages.alone(len(timeline.steps)))
    return scene


def capitalised(text: str) -> str:
    return f"T{text[1:]}" if text.startswith("the ") else text  # a name keeps its case


def _lanes(found: Counterexample, names: tuple[str, str], style: Style) -> Scene:
    sections = [Section("The inputs", list(found.inputs.values()))] if found.inputs else []
    if found.expected is not None and found.actual is not None:
        pair = [found.expected, found.actual]
        sections.append(Section(found.heading, pair, {found.actual: found.wrong[:1]}, names))
    timeline = Timeline.of([section.things for section in sections]) if sections else None
    return values_scene(sections, LaneColours(timeline), style) if timeline else Scene()


def _both_trees(verdict: Verdict) -> Scene:
    """Side by side if they fit, and as text if they are too large to draw."""
    scene, beside = Scene(), 0.0
    for name, tree in zip(verdict.names, verdict.trees, strict=True):
        drawn, part = Scene(), paragraph(name, ROOM, 12)
        _grow(drawn, tree, 0)
        if drawn.width > ROOM or drawn.height > _TALLEST * _LEVEL:
            drawn = paragraph(str(tree), ROOM, _TYPE, "mono", most=8)
        part.append(drawn, 2)
        if beside and beside + part.width <= ROOM:
            scene.place(part, beside, 0)
        else:
            scene.append(part, 12)
        beside = scene.width + 48
    return scene


def _grow(scene: Scene, tree: ExpressionTree, top: float) -> tuple[float, float]:
    """Draw a tree with its leaves in one row, as lanes lie, and give where its root is."""
    if not tree.branches:
        width = ems(tree.label, "mono") * _TYPE + 10
        x, y = scene.width + width / 2, top + _LEVEL / 2
        scene.width += width
    else:
        roots = [_grow(scene, branch, top) for branch in tree.branches]
        x, y = (roots[0][0] + roots[-1][0]) / 2, max(level for _, level in roots) + _LEVEL
        reach = ems(tree.label, "bold") * _TYPE / 2 + 4
        for across, level in roots:
            if abs(across - x) > reach:
                end = x + (reach if across > x else -reach)
                scene.marks += [
                    RuledLine(across, level + 8, across, y, "soft"),
                    RuledLine(across, y, end, y, "soft"),
                ]
            else:
                scene.marks.append(RuledLine(across, level + 8, across, y - 8, "soft"))
    scene.marks.append(Text(x, y, tree.label, _TYPE, "bold" if tree.branches else "mono"))
    scene.height = max(scene.height, y + _LEVEL / 2)
    return x, y

"""Figures of verdicts, lowerings and searches. They are apart: plain pictures need no prover."""

from vectutor.drawing.analysis.checked_rewrite import CheckedRewrite
from vectutor.drawing.analysis.chosen_lanes import check_lanes
from vectutor.drawing.analysis.lane_colours import LaneColours
from vectutor.drawing.analysis.timeline import Timeline
from vectutor.drawing.layout.before_after import before_and_after
from vectutor.drawing.layout.overview import overview_scene
from vectutor.drawing.layout.style import Style
from vectutor.drawing.layout.verdict_figure import verdict_scene
from vectutor.drawing.render.figure import Picture
from vectutor.ir.program import Program
from vectutor.lowering.result import Lowering
from vectutor.support.errors import VectutorError
from vectutor.verify.verdict import Verdict

from .layout.lowering_stages import lowering_stages


def draw_verdict(verdict: Verdict, **options: str) -> Picture:
    if "step" in options:
        raise VectutorError(
            "A verdict is one picture. For the steps of its counterexample, use vt.steps."
        )
    return Picture(verdict_scene(verdict, Style.of(**options)))


def draw_found(
    program: Program, headline: str, sentence: str, constants: list[str], **options: str
) -> Picture:
    if "step" in options:
        raise VectutorError("What vt.find gives is one picture. For a step, draw its .program.")
    colours, style = LaneColours(Timeline.of(program)), Style.of(**{"labels": "formulas"} | options)
    return Picture(overview_scene(colours, style, headline, sentence, constants))


def draw_lowerings(*lowerings: Lowering, step: int = 0, **options: str) -> Picture:
    """One lowering as before and after, or just its rewrite `step`; or several, to compare them."""
    if not all(isinstance(each, Lowering) for each in lowerings):
        raise VectutorError("A lowering can share a picture only with other lowerings.")
    style = Style.of(**options)
    if len(lowerings) > 1:
        if style.highlight:
            raise VectutorError("highlight follows the lanes of one lowering, and not of several.")
        return Picture(lowering_stages(lowerings, style))
    checked = CheckedRewrite.of(lowerings[0], step)
    check_lanes(style.highlight, checked.timelines)
    return Picture(before_and_after(checked, style))

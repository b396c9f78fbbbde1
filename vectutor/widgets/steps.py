"""`vt.steps`: the right stepper for a thing, with the panels that it needs.

Anything else is stepped through by its method `_steps_(**options)`, which gives a widget.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast, overload

from vectutor.drawing.figures import Drawing, is_being_traced
from vectutor.ir.program import Program
from vectutor.support.caller import Caller
from vectutor.support.errors import VectutorError
from vectutor.support.type_checks import bind

from .source_panel import SourcePanel
from .stepper import Stepper

if TYPE_CHECKING:  # a plain stepper needs neither the rules nor the prover
    from vectutor.lowering.result import Lowering
    from vectutor.verify.verdict import Verdict

    from .lowering_stepper import LoweringStepper


@overload
def steps(lowering: Lowering, /, **options: Any) -> LoweringStepper: ...
@overload
def steps(*things: object, **options: Any) -> Stepper: ...
def steps(*things: Any, **options: Any) -> Stepper | LoweringStepper:
    """A slider over the steps that led to some values or buffers. The arguments are `draw`'s.

    Hover over a lane to light its path, and click to follow it from step to step.
    `.save("name.html")` writes a page that needs no kernel; .gif and .pdf work too.
    """
    if is_being_traced(things):
        return cast(Stepper, Drawing())
    if len(things) == 1 and hasattr(things[0], "_steps_"):
        bind(things[0]._steps_, (), options)
        stepper: Stepper | LoweringStepper = things[0]._steps_(**options)
        return stepper
    if len(things) == 1 and isinstance(things[0], Program) and things[0].functions:
        return SourcePanel.around_run(things[0], **options).stepper
    Caller().name_arguments(things)
    return Stepper(*things, **options)


def verdict_stepper(verdict: Verdict, **options: Any) -> Stepper:
    """The stepper, on q's run of the counterexample."""
    every = [verdict.counterexample, *(each.counterexample for each in verdict.in_place)]
    if (found := next(filter(None, every), None)) is None:
        raise VectutorError(f"A {verdict.kind} verdict has no counterexample to step through.")
    return Stepper(found.traces[1], **options)

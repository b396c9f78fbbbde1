"""`compare`: checks what it is given, surveys the cases, and says what more a user should know."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from vectutor.ir.control_flow import functions
from vectutor.ir.program import Program
from vectutor.support.errors import VectutorError

from . import placements
from .overflow import with_harmless_overflow
from .ports import explained
from .report import verdict_of
from .rules import Rules
from .signature import Signature
from .survey import Survey
from .verdict import InPlace, Verdict


def compare(
    p: Program,
    q: Program,
    /,
    *,
    seconds: float = 10,
    any_nan: bool = False,
    ulps: float | None = None,
    where: Callable[..., Any] | None = None,
    **fixed: Any,
) -> Verdict:
    """Decide whether q may stand in for p. `.kind` of the verdict is one of:

    proved     wherever p is defined, q gives the same results and memory, and stays in bounds
    reordered  the same, but only if float arithmetic may be reassociated
    different  with a counterexample
    tested     no proof, and no difference on the inputs tried

    `fixed` holds inputs still, by name: `compare(p, q, n=19)`. A size that is not stated is swept,
    and `n=range(40)` states a sweep. `where=lambda a, b: a < b` is a precondition. With `any_nan`,
    one NaN from arithmetic is as good as another. With `ulps`, floats may be so far apart.
    `seconds` sets the work allowed, as about the time that it takes an idle laptop.
    """
    for given in (p, q):
        if not isinstance(given, Program):
            raise VectutorError(
                f"vt.compare wants two Programs, and got a {type(given).__name__}. Trace a "
                "function with vt.program(function, *examples); of a Lowering, take .program."
            )
    if not isinstance(seconds, numbers.Real) or not 0 <= seconds <= 1e6:
        raise VectutorError(f"vt.compare wants a time limit in seconds, and got {seconds!r}.")
    if ulps is not None and not (isinstance(ulps, numbers.Real) and 0 <= ulps < 2**64):
        raise VectutorError(f"vt.compare wants a number of ulps, from 0 up, and got {ulps!r}.")
    p, q = _for_partner(p, q), _for_partner(q, p)
    survey = Survey.of(Signature(p, q, fixed, where), Rules.of(p, q, any_nan, ulps), float(seconds))
    if harmless := with_harmless_overflow(survey):
        verdict = verdict_of(harmless)
        some = f"a signed overflow in {verdict.names[1]} gives some number; any will do"
        return _with_sharing(replace(verdict, assumptions=(*verdict.assumptions, some)), harmless)
    verdict = verdict_of(survey)
    if verdict.kind == "different":
        return explained(verdict, survey)
    return _with_sharing(verdict, survey)


def compare_plainly(
    p: Program, q: Program, seconds: float, where: Callable[..., Any] | None = None
) -> Verdict:
    """For an exercise: any NaN will do, and its buffers are never the same."""
    return verdict_of(Survey.of(Signature(p, q, {}, where), Rules.of(p, q, True), seconds))


def _for_partner(program: Program, partner: Program) -> Program:
    """Plain C means something else on each target: on Arm, a char has no sign."""
    target = None if partner.for_target else partner.target
    if any(op.instruction.isa == "neon" for each in functions(partner) for op in each.ops):
        target = "neon"
    if program.for_target is None or target in (None, program.target):
        return program
    assert target is not None
    return program.for_target(target)


def _with_sharing(verdict: Verdict, survey: Survey) -> Verdict:
    """Say that the verdict is for separate buffers, and whether it holds in place."""
    signature = survey.signature
    showing = placements.where_sharing_shows(entry.case.explored for entry in survey.defined)
    ends = [size.slots[0] for size in survey.sizes if size.begin is not None]
    pairs = list(placements.may_be_the_same(signature, showing, ends))
    if not pairs and not placements.may_reach_a_global(signature, showing):
        return verdict
    in_place = tuple(_in_place(survey, pair) for pair in pairs)
    return replace(verdict, scope=(*verdict.scope, "separate buffers"), in_place=in_place)


def _in_place(survey: Survey, pair: tuple[int, int]) -> InPlace:
    signature = survey.signature
    names = " = ".join(signature.slots[number].name for number in pair)
    if any(signature.contract(1, number).is_restrict for number in pair):
        return InPlace(names, f"{signature.names[1]} rules that out, with restrict")
    types = {signature.contract(0, number).pointee for number in pair} - {""}
    if len(types) > 1 and any(program.is_optimised for program in signature.programs):
        return InPlace(names, "the optimiser takes their types to rule that out")
    try:
        return InPlace(names, verdict_of(survey.in_place(pair)))
    except VectutorError as error:
        return InPlace(names, f"there is no verdict: {str(error.args[0]).removesuffix('.')}")

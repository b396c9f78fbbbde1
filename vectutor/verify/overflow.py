"""A signed overflow in C is undefined. In q it is let pass only if no number there would matter."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from vectutor.core import moves
from vectutor.core.instruction import instruction
from vectutor.core.op import Op
from vectutor.core.parameters import Operand
from vectutor.core.value import Value
from vectutor.ir.causes import broken_flag
from vectutor.ir.control_flow import functions
from vectutor.ir.copying import copy_functions
from vectutor.ir.program import Program
from vectutor.support.errors import VectutorError

from .report import verdict_of
from .survey import Survey


@instruction("overflow", Operand("v"), kind="clause", quiet=True)
def _any_number(v: Value) -> Value:
    """Give any number in a lane that has overflowed."""
    return moves.freeze(v)


def with_harmless_overflow(survey: Survey) -> Survey | None:
    """If q was refuted for an overflow, a proof in which that gives any number at all."""
    entry, q = survey.refutation, survey.signature.programs[1]
    found = entry and entry.finding.counterexample
    if not found or not q.is_c or not broken_flag(found.traces[1]):
        return None
    with suppress(VectutorError):
        signature = survey.signature.with_programs(lambda each: _frozen(q) if each is q else each)
        again = survey.again(signature, survey.rules)
        if verdict_of(again).kind == "proved":
            return again
    return None


def _frozen(program: Program) -> Program:
    def copy(op: Op) -> list[Op]:
        if not any(flag.name == "nsw" for flag in op.flags):
            return [op]
        (used,), made = op.results, Value(op.results[0].type)
        return [replace(op, results=(made,)), Op(_any_number, (made,), (used,), quiet=True)]

    return copy_functions(functions(program), copy)[0]

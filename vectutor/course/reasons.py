"""Parts of the sentences that say why an answer passes or fails."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from vectutor.core.value import Value
from vectutor.ir.program import Program
from vectutor.support.types import Type
from vectutor.support.words import plural

from .instructions import returned

if TYPE_CHECKING:
    from vectutor.verify import Verdict


def against_par(count: int, par: int) -> str:
    margin = f"{abs(count - par)} {'over' if count > par else 'under'} the par of {par}"
    return f"{plural(count, 'instruction')}, {'which is par' if count == par else margin}"


def how_sure(verdicts: Sequence[Verdict], has_precondition: bool) -> str:
    kinds = {verdict.kind for verdict in verdicts}
    if "tested" in kinds:
        least = min((x for x in verdicts if x.kind == "tested"), key=lambda x: x.tests)
        why = least.why_unproved and f". There is no proof, because {least.why_unproved}"
        return f"Tested, not proved: right on {plural(least.tests, 'input')}{why}"
    how = f"Proved right for every input{' that the statement allows' * has_precondition}"
    if "reordered" in kinds:
        how += ", but for the rounding that another order of float arithmetic brings"
    return how


def in_words(things: Sequence[Any]) -> str:
    """Types or returned objects in words, such as "2 values, each 4 × f32"."""
    types = [thing.type if isinstance(thing, Value) else thing for thing in things]
    words = [str(t) if isinstance(t, Type) else f"Python's {type(t).__name__}" for t in types]
    if len(words) < 2:
        return words[0] if words else "nothing"
    if len(set(words)) == 1:
        return f"{len(words)} values, each {words[0]}"
    return f"{len(words)} values ({', '.join(words)})"


def advice_on(results: Sequence[Any], goal: Program) -> str:
    """A sentence to add about results of the wrong type."""
    wanted = goal.result_types
    if results and not wanted:
        targets = " and ".join(f"`{buffer.name}`" for buffer in goal.run().buffers)
        return f" Store the result in {targets}."
    if results and not any(isinstance(each, Value) for each in results):
        is_typed_in = isinstance(results[0], numbers.Number | np.ndarray | list | tuple | range)
        return " Lanes have to come from instructions, not be typed in." * is_typed_in
    if len(results) == len(wanted) == 1 and results[0].type.bits == wanted[0].bits:
        return f' If the bits are right, add `.view("{wanted[0].element}")`.'
    return ""


def ignored_input(goal: Program, program: Program) -> str:
    """A sentence to put first, if the answer ignores an input that the goal needs."""

    def reads(reader: Program) -> list[bool]:
        used = {operand for op in reader.ops for operand in op.operands} | set(returned(reader))
        return [value in used for value in reader.inputs]

    uses = zip(goal.examples, reads(goal), reads(program), strict=True)
    ignored = [name for name, needed, used in uses if needed and not used]
    if not ignored:
        return ""
    if ignored[0] in {buffer.name for buffer in goal.run().buffers}:
        return f"Your answer never stores to `{ignored[0]}`. "
    return f"Your answer never uses `{ignored[0]}`, and hard-coded lanes suit one input only. "

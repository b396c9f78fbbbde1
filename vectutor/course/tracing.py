"""From a reference or an answer, which are Python functions, to a Program."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from vectutor.core.copies import Copies
from vectutor.core.memory import Buffer
from vectutor.core.recipe import as_tuple
from vectutor.core.value import Value, Vec
from vectutor.ir import tracer
from vectutor.ir.program import Program
from vectutor.support.errors import VectutorError
from vectutor.support.types import Type

from .guard import guarded
from .reasons import advice_on, in_words
from .rejection import Rejected, not_attempted

Function = Callable[..., Any]


def program_of(function: Function, examples: Sequence[Any]) -> Program:
    """Traced with its inputs named after its parameters, whatever the examples are called."""
    # One buffer may serve as the example of several arguments, which are still apart.
    apart = [Copies().of(x) if isinstance(x, Vec | Buffer) else x for x in examples]
    program = tracer.program(function, *apart)
    if len(program.blocks) > 1:
        raise VectutorError("An exercise counts instructions, so a loop needs a fixed n.")
    for value, parameter in zip(program.inputs, program.examples, strict=True):
        value.name = parameter
    return program


def traced_answer(
    answer: Function, goal: Program, examples: Sequence[Any], is_x86: bool
) -> Program:
    """Rejected if it fails, is blank, or does not take and give what the goal does."""
    results: list[Any] = []

    @functools.wraps(answer)
    def adapted(*inputs: Value) -> list[Value]:
        results.extend(as_tuple(answer(*inputs)))
        if is_x86 and len(results) == len(goal.result_types):
            results[:] = map(_viewed, results, goal.result_types)
        return [each for each in results if isinstance(each, Value)]

    require_parameters(answer, list(goal.examples))
    program = guarded(lambda: program_of(adapted, examples))
    if not program.ops and all(each is ... for each in results):
        raise not_attempted("Put your answer in place of the dots, and run the cell again.")
    wanted, got = in_words(goal.result_types), in_words(results)
    if wanted != got:
        advice = advice_on(results, goal)
        raise Rejected(f"Your function should return {wanted}, and returns {got}.{advice}")
    return program


def _viewed(value: object, wanted: Type) -> object:
    """To x86, all integer registers of one width are one type."""
    if not (isinstance(value, Value) and wanted.shape and value.type != wanted):
        return value
    alike = value.element.is_integer and wanted.element.is_integer
    return value.view(wanted.element) if alike and value.type.bits == wanted.bits else value


def require_parameters(answer: Function, parameters: Sequence[str]) -> None:
    try:
        inspect.signature(answer).bind(*parameters)
    except (TypeError, ValueError):
        raise Rejected(f"Your function should take ({', '.join(parameters)}).") from None


def with_parameters(function: Function, names: Sequence[str]) -> Function:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature([inspect.Parameter(name, kind) for name in names])
    vars(function).update(__signature__=signature)
    return function

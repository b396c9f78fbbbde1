"""An exercise whose answer is the lanes that some code will give."""

from dataclasses import dataclass
from typing import Any

from vectutor.core.recipe import as_tuple
from vectutor.core.value import Value, Vec, constant, vec
from vectutor.ir import tracer
from vectutor.ir.program import Program
from vectutor.support.errors import VectutorError
from vectutor.support.types import Type
from vectutor.support.words import plural

from .exercise import Exercise
from .guard import guarded
from .rejection import Rejected, not_attempted
from .result import Result
from .tracing import Function, require_parameters
from .transcript import Json, Traced, replay


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Exercise):
    """`solution` is the code in question, and an answer returns plain numbers."""

    _sides = "the machine", "your prediction"

    @property
    def par(self) -> int:
        return 0

    def _trace(self, answer: Function) -> Traced:
        require_parameters(answer, ())
        returned: list[Any] = []
        program = guarded(lambda: tracer.program(lambda: returned.append(answer())))
        [guess], types = returned, self.goals[0].result_types
        if program.ops:
            raise Rejected("That runs the code. A prediction is plain numbers, such as [1, 2].")
        if guess is None or guess is ...:
            raise not_attempted("Return the lanes that you expect, lane 0 first.")
        parts = as_tuple(guess) if len(types) > 1 else (guess,)
        if len(parts) != len(types):
            raise Rejected(f"The code gives {len(types)} results, so return {len(types)}.")
        lanes = list(map(_as_lanes, parts, types))
        return Traced.of(tracer.program(lambda: lanes))

    def replayed(self, transcript: Json) -> Function:
        several = len(self.goals[0].result_types) > 1
        return lambda: replay(transcript, ())[slice(None) if several else 0]

    def _judge(self, programs: list[Program]) -> Result:
        verdict = self._compare(self.goals[0], programs[0])
        if verdict.kind == "different":
            raise Rejected(verdict.summary, verdict)
        return Result(self, "passed", "Every lane is as you predicted.", 0)


def _as_lanes(numbers: Any, type: Type) -> Vec:
    try:
        lanes = vec(numbers.numpy() if isinstance(numbers, Value) else numbers, type.element, "")
    except VectutorError as error:
        raise Rejected(f"The result is {type}. {error}") from None
    if lanes.type.lanes != type.lanes:
        given = plural(lanes.type.lanes, "number")
        raise Rejected(f"The result is {type}, and you gave {given} for it.")
    return constant(lanes.numpy().reshape(type.shape), type.element)

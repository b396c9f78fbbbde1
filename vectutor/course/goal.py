"""The picture of what an exercise asks for, which must not give away how."""

from typing import Any

from vectutor.core.instruction import Instruction
from vectutor.core.origin import UNDEFINED
from vectutor.core.parameters import Operand
from vectutor.core.program import Builder, Program, map_values
from vectutor.core.recipe import as_tuple
from vectutor.core.trace import Trace
from vectutor.core.value import Value, filled

from .exercise import Exercise
from .instructions import returned


def goal_picture(exercise: Exercise) -> Trace:
    goal = exercise.goals[0]
    if exercise.kind == "predict":
        blanks = tuple(filled(type, UNDEFINED) for type in goal.result_types)
        for blank, name in zip(blanks, _result_names(goal), strict=True):
            blank.name = name
        return Trace([], blanks)
    return _as_one_step(goal).run()


def _as_one_step(goal: Program) -> Program:
    """The whole of a traced function as one instruction, so that only its effect is drawn."""

    def body(*inputs: Value) -> Any:
        values = dict(zip(goal.inputs, inputs, strict=True))

        def known(value: Value) -> Value:
            return values.get(value, value)

        for op in goal.ops:
            results = as_tuple(op.instruction.body(*map_values(known, op.arguments)))
            values.update(zip(op.results, results, strict=True))
        return tuple(map(known, returned(goal)))

    parameters = tuple(map(Operand, goal.examples))
    whole = Instruction("goal", parameters, body, "What your function should do, on one example.")
    with Builder("goal") as builder:
        results = whole(*(builder.input(*example) for example in goal.examples.items()))
    for result, name in zip(results, _result_names(goal), strict=True):
        result.name = name
    return builder.finish(*results)


def _result_names(goal: Program) -> list[str]:
    count = len(goal.result_types)
    return [f"result[{i}]" for i in range(count)] if count > 1 else ["result"] * count

"""From a Program that shuffles to a shortest one of a target's intrinsics, with its proof."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from vectutor.core.op import Op, map_values
from vectutor.core.recipe import as_tuple
from vectutor.core.value import Value, Vec
from vectutor.ir.builder import Builder
from vectutor.ir.program import Program
from vectutor.support.errors import VectutorError
from vectutor.verify import compare
from vectutor.verify.verdict import Verdict

from .assembly import Assembler
from .goal import (
    ONLY_SHUFFLES,
    as_held,
    check_signature,
    is_register,
    pattern_of,
    patterns_of,
    suspicion,
)
from .moves import ZERO, Pattern
from .patterns import Allowed, search
from .routes import register_of
from .targets import Target, target_named


@dataclass(frozen=True)
class Solution:
    """With a `start`, the counts are of what was added to it."""

    program: Program | None  # None if none was found, which takes a ban on some instructions
    count: int | None
    at_least: int  # every program with a lower count was ruled out
    added: Sequence[Op] = ()  # the ops that count, in order: no casts, and nothing of `start`
    verdict: Verdict | None = None

    @property
    def shortest(self) -> bool:
        return self.count == self.at_least


def solve(
    goal: Program,
    target: str,
    *,
    constants_free: bool = False,
    allowed: Allowed | None = None,
    start: Program | None = None,
    most_inputs: int = 2,
    quick: bool = False,
) -> Solution:
    """Raises a VectutorError if the goal is not a shuffle of the target's registers.

    `allowed` says which instructions may be used; casts always may. `start` is straight-line code
    with the goal's inputs. Every register that it makes is at hand, returned or not, and the
    program that is found begins with its ops. A `quick` search tries only one call or two.
    """
    machine = target_named(target)
    check_signature(goal, machine, most_inputs)
    want, (type,) = pattern_of(goal), goal.result_types
    inputs = Pattern.numbered([register_of(value.type) for value in goal.inputs])
    further = _made_by(start, goal, machine) if start else {}
    lanes = [type.element, *(value.element for value in goal.inputs)]
    answer = search(
        want,
        inputs,
        machine,
        min(lanes, key=lambda each: each.bits),
        further=[*further.values()],
        constants_free=constants_free,
        allowed=allowed,
        quick=quick,
    )
    if answer.term is None:
        return Solution(None, None, answer.at_least)
    with Builder(goal.name) as builder:
        for (parameter, example), value in zip(goal.examples.items(), goal.inputs, strict=True):
            builder.input(parameter, example, value.name)
        program = builder.program
        made = _replay(start, program.inputs) if start else []
        before = len(program.ops)
        assembler = Assembler(machine, [*program.inputs, *(made[i] for i in further)])
        needs_zeros = ZERO in want.bytes[answer.term.holds.register.size :]
        builder.finish(assembler.emit(answer.term, type, needs_zeros))
    added = [op for op in program.ops[before:] if op.instruction.kind != "cast"]
    return Solution(program, answer.count, answer.at_least, added, _proof(goal, program))


def _proof(goal: Program, program: Program) -> Verdict:
    verdict = compare(goal, program)
    if verdict.kind != "proved":
        raise VectutorError(
            f"{goal.name} {suspicion(goal)}: on samples it gives a shuffle, but comparing it (the "
            f"first) with that shuffle (the second) gives '{verdict.kind}'. {verdict.sentence} "
            f"{ONLY_SHUFFLES}"
        )
    return verdict


def _made_by(start: Program, goal: Program, target: Target) -> dict[int, Pattern]:
    """Each different register that `start` makes, by its place among the results of its ops."""
    if [value.type for value in start.inputs] != [value.type for value in goal.inputs]:
        raise VectutorError(f"{start.name} does not take the inputs of {goal.name}.")
    if len(start.blocks) > 1 or len(start.ops) < len(start.blocks[0].ops):
        raise VectutorError(f"{start.name} has branches or calls, so nothing can be added to it.")
    types = [value.type for op in start.ops for value in op.results]
    places = [i for i, type in enumerate(types) if is_register(type, target)]
    if not places:
        return {}

    def run(*given: Vec) -> list[Any]:
        made = _replay(start, given)
        return [made[i] for i in places]

    patterns = map(as_held, patterns_of(run, goal.inputs, [types[i] for i in places]))
    distinct = {
        pattern: place for place, pattern in reversed([*zip(places, patterns, strict=True)])
    }
    return dict(sorted((place, pattern) for pattern, place in distinct.items()))


def _replay(program: Program, inputs: Sequence[Value]) -> list[Value]:
    """Call its instructions again, and give all of their results."""
    values = dict(zip(program.inputs, inputs, strict=True))
    for op in program.ops:
        arguments = map_values(lambda value: values.get(value, value), op.arguments)
        for old, new in zip(op.results, as_tuple(op.instruction(*arguments)), strict=True):
            values[old], new.name = new, old.name
    return [values[value] for op in program.ops for value in op.results]

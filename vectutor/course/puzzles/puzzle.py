"""Draws instructions until they make a shuffle that no fewer could, and sets that."""

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from vectutor import vector
from vectutor.core.value import Value
from vectutor.course.exercise import Exercise
from vectutor.course.shortest import LowerBound
from vectutor.course.tracing import Function
from vectutor.isa.catalogue import INTRINSICS
from vectutor.support.types import Array
from vectutor.support.words import listed

from .exhaustive import ExhaustiveSearch
from .names import LESSON, PuzzleName
from .toolboxes import NO_IMMEDIATE, TOOLBOXES, Toolbox, operand_count

T = TypeVar("T")
_VARIABLES = "a", "b", "c", "d", "e", "f"


class _Shuffle(NamedTuple):
    name: str
    operands: tuple[int, ...]  # 0 and 1 are the inputs, and each result takes the next number
    immediate: int | None

    def text(self, toolbox: Toolbox) -> str:
        arguments = [_VARIABLES[each] for each in self.operands]
        if self.immediate is not None:
            arguments.append(toolbox.immediate_text(self.name, self.immediate))
        return f"{INTRINSICS[self.name].isa.name}.{self.name}({', '.join(arguments)})"


class _Draws:
    """Python and numpy are free to change their generators, and SHA-256 is not."""

    def __init__(self, seed: str) -> None:
        self._digests: Iterator[bytes] = (
            hashlib.sha256(f"{seed} {number}".encode()).digest() for number in itertools.count()
        )

    def one_of(self, choices: Sequence[T]) -> T:
        return choices[int.from_bytes(next(self._digests), "big") % len(choices)]


@lru_cache(maxsize=256)
def puzzle(name: PuzzleName) -> Exercise:
    toolbox = TOOLBOXES[name.target]
    shuffles, goal = _drawn(toolbox, name.length, _Draws(str(name)))
    places = (goal[:: len(goal) // toolbox.lanes] * toolbox.lanes // len(goal)).tolist()

    def stand_in(a: Value, b: Value) -> Value:
        return vector.shuffle(a, b, places)

    solution = stand_in if name.is_secret else _solution(shuffles)
    lanes = (f"{'ab'[x // toolbox.lanes]}{x % toolbox.lanes}" for x in places)
    solution.__doc__ = f"Return the lanes {', '.join(lanes)}."
    exercise = Exercise(
        str(name),
        solution,
        toolbox.examples(),
        module=LESSON,
        allowed=tuple(toolbox.immediates),
        stated_par=name.length,
        stated_bound=LowerBound(name.length),
        stated_x86=INTRINSICS[shuffles[0].name].isa.name == "x86",
        is_withheld=name.is_secret,
    )
    return exercise if name.is_secret else _with_help(exercise, shuffles, toolbox)


def _solution(shuffles: Sequence[_Shuffle]) -> Function:
    def solution(a: Value, b: Value) -> Value:
        values = [a, b]
        for each in shuffles:
            immediates = [] if each.immediate is None else [each.immediate]
            operands = [values[number] for number in each.operands]
            values.append(INTRINSICS[each.name].function(*operands, *immediates))  # type: ignore[arg-type]
        return values[-1]

    return solution


def _with_help(exercise: Exercise, shuffles: Sequence[_Shuffle], toolbox: Toolbox) -> Exercise:
    *calls, last = (each.text(toolbox) for each in shuffles)
    lines = [f"{variable} = {call}" for variable, call in zip(_VARIABLES[2:], calls, strict=False)]
    names = listed(f"`{each}`" for each in sorted({each.name for each in shuffles}))
    hints = [f"It can be done with {names}."]
    hints += [f"{'Then' if i else 'Start with'} `{line}`." for i, line in enumerate(lines)]
    reason = "There may be other ways that are as short. None is shorter."
    source = "\n".join([*lines, f"return {last}"])
    return replace(exercise, hints=tuple(hints), reason=reason, source=source)


def _drawn(toolbox: Toolbox, length: int, draws: _Draws) -> tuple[list[_Shuffle], Array]:
    """A shortest way to a goal, which has lanes of both inputs and none twice."""
    search, size = ExhaustiveSearch(toolbox.routes), toolbox.routes.shape[1]
    while True:
        registers, shuffles = list(np.arange(2 * size).reshape(2, size)), []
        for _ in range(length):
            shuffle, result = _next_shuffle(toolbox, registers, draws)
            shuffles.append(shuffle)
            registers.append(result)
        goal = registers[-1]
        if goal.min() < size <= goal.max() and not search.within(goal, length - 1):
            return shuffles, goal


def _next_shuffle(
    toolbox: Toolbox, registers: list[Array], draws: _Draws
) -> tuple[_Shuffle, Array]:
    """Each name is as likely as another, however few of its immediates keep the lanes apart."""
    while True:
        name = draws.one_of(list(toolbox.immediates))
        for _ in range(32):
            operands = tuple(
                draws.one_of(range(len(registers))) for _ in range(operand_count(name))
            )
            immediate = draws.one_of(toolbox.immediates[name] or NO_IMMEDIATE)
            result = np.concatenate([registers[x] for x in operands])[
                toolbox.route(name, immediate)
            ]
            if len(set(result.tolist())) == len(result):
                return _Shuffle(name, operands, immediate), result

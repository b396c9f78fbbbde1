"""Whether so many of a toolbox's instructions can make a register from `a` and `b`.

`vt.find` may give up, and may improve. This has no budget, so its answer is a fact about the
instructions, which is what lets a puzzle depend on it.
"""

import itertools
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from vectutor.support.types import Array

from .toolboxes import ZERO

# For each byte of a register, the byte of `a` and `b` laid end to end that it has to be, or _FREE.
Wanted = bytes
_FREE = 255


class ExhaustiveSearch:
    """It works back from the goal. A constant would be of no use, since a goal has none."""

    def __init__(self, routes: Array) -> None:
        self._routes, self._size = routes, routes.shape[1]
        inputs = np.arange(2 * self._size).reshape(2, -1)
        pairs = (np.concatenate([x, y, [_FREE]]) for x in inputs for y in inputs)
        self._inputs = _RegisterIndex(inputs)
        self._one_away = _RegisterIndex(np.concatenate([pair[routes] for pair in pairs]))
        self._operands = cache(self._operands_for)

    def within(self, goal: Array, count: int) -> bool:
        wanted = goal.astype(np.uint8).tobytes()
        return any(self._can_make([wanted], fewer) for fewer in range(count + 1))

    def _can_make(self, registers: Iterable[Wanted], count: int) -> bool:
        missing = [each for each in registers if not self._inputs.has(each)]
        if not missing or not count:
            return not missing
        if count == 1:
            return self._one_away.has(*missing)
        # The last instruction makes one of them, or several that can be the same register.
        return any(
            self._can_make([*others, *operands], count - 1)
            for last, others in _splits(missing)
            for operands in self._operands(last)
        )

    def _operands_for(self, wanted: Wanted) -> set[tuple[Wanted, Wanted]]:
        """What each instruction that can give this would need."""
        result = np.frombuffer(wanted, np.uint8)
        places, tags = self._routes[:, result != _FREE], result[result != _FREE]
        rows = np.arange(len(places))[:, None]
        needed = np.full((len(places), 2 * self._size + 1), _FREE, np.uint8)
        needed[rows, places] = tags
        agrees = (needed[rows, places] == tags).all(axis=1) & (needed[:, ZERO] == _FREE)
        pairs = map(np.ndarray.tobytes, needed[agrees, :ZERO])
        return {(pair[: self._size], pair[self._size :]) for pair in pairs}


class _RegisterIndex:
    """Sets of them are the bits of an integer."""

    def __init__(self, registers: Array) -> None:
        self._all = (1 << len(registers)) - 1
        self._with: list[dict[int, int]] = [{} for _ in registers.T]
        for number, register in enumerate(registers.tolist()):
            for having, tag in zip(self._with, register, strict=True):
                having[tag] = having.get(tag, 0) | 1 << number
        self._fitting = cache(self._fitting_of)

    def has(self, *wanted: Wanted) -> bool:
        """Whether one of them is all that is wanted."""
        found = self._all
        for each in wanted:
            found &= self._fitting(each)
        return bool(found)

    def _fitting_of(self, wanted: Wanted) -> int:
        found = self._all
        for having, tag in zip(self._with, wanted, strict=True):
            if tag != _FREE and not (found := found & having.get(tag, 0)):
                break
        return found


def _splits(registers: list[Wanted]) -> Iterator[tuple[Wanted, list[Wanted]]]:
    """Each way to take some that agree as one register, with those that are left."""
    for taken in itertools.product([True, False], repeat=len(registers)):
        if chosen := list(itertools.compress(registers, taken)):
            merged = bytes(map(min, zip(*chosen, strict=True)))
            if all(x in (y, _FREE) for each in chosen for x, y in zip(each, merged, strict=True)):
                yield (
                    merged,
                    [x for x, is_taken in zip(registers, taken, strict=True) if not is_taken],
                )

"""When to give up. It goes by work done, so that a busy machine gives the same verdict."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")

_PER_SECOND = 1_000_000  # a unit of work is about a microsecond of an idle laptop
_BACKSTOP, _LEAST_SECONDS = 12, 60  # the clock allows so many times as long as the work should take


class NoProofError(Exception):
    """The message says why, in words that can follow "There is no proof, because"."""


class Budget:
    """So many seconds' worth of work. What a part spends, its whole does too."""

    def __init__(self, seconds: float, whole: Budget | None = None) -> None:
        self._left, self._whole = seconds * _PER_SECOND, whole
        self._end = time.monotonic() + max(_BACKSTOP * seconds, _LEAST_SECONDS)

    @property
    def left(self) -> float:
        return min(self._left, self._whole.left) if self._whole else self._left

    @property
    def seconds_on_the_clock(self) -> float:
        return self._end - time.monotonic()

    @property
    def is_spent(self) -> bool:
        return self.left <= 0 or self.seconds_on_the_clock <= 0

    def part(self, share: float) -> Budget:
        return Budget(share * self.left / _PER_SECOND, self)

    def count(self, work: float) -> None:
        self._left -= work
        if self._whole:
            self._whole.count(work)

    def spend(self, work: float = 10) -> None:
        """Count some work, and stop if there is none left."""
        self.count(work)
        if self.left <= 0:
            raise NoProofError("none was found in the work allowed")
        if time.monotonic() >= self._end:
            raise NoProofError("this machine ran out of time before the work allowed was done")


@dataclass
class Work:
    """What all the cases of one comparison share: their budgets, and what Z3 has answered."""

    whole: Budget
    sizing: Budget  # runs p on formulas, which testing needs too, for the sizes of its buffers
    formulas: Budget
    solving: Budget
    testing: Budget
    results: dict[object, Any] | None  # what the next size will want again; None if there is none
    impossible: set[object] = field(default_factory=set)  # the patterns of failures
    reaches: dict[object, range | None] = field(default_factory=dict)  # by the pattern of an access

    def kept(self, key: object, compute: Callable[[], T]) -> T:
        if self.results is None:
            return compute()
        if key not in self.results:
            self.results[key] = compute()
        result: T = self.results[key]
        return result

    @staticmethod
    def of(seconds: float, is_sweep: bool = False) -> Work:
        """A sweep has many runs on formulas, and much the same questions for Z3 at each size."""
        runs = 3 if is_sweep else 1
        whole = Budget(3 * max(seconds, 3))  # past this, no further size is tried
        sizing, formulas = Budget(runs * max(seconds, 3), whole), Budget(runs * seconds, whole)
        solving, testing = Budget(seconds, formulas), Budget(max(seconds / 2, 3), whole)
        return Work(whole, sizing, formulas, solving, testing, {} if is_sweep else None)

"""How a kernel's use of memory grows, going by runs of the model at sizes that double."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from vectutor.support.errors import LimitError, VectutorError

from .job import Footprint

MOST_PROBED = 4096
_ROUND = 256  # a kernel with no tail may have a fault at any smaller size
_ENOUGH_STEPS, _MOST_STEPS = 2_000, 10_000  # of one run; the model makes some 10,000 a second


class Growth(NamedTuple):
    """An amount is about rate × n ** power, and at most `start` more."""

    start: int
    rate: float
    power: int

    def at(self, n: int) -> float:
        return float(self.rate * n**self.power or self.start)

    def room(self, n: int) -> int:
        """A loop that takes long steps hides up to a third of its rate, or for a while all."""
        return self.start + math.ceil(max(1.5 * self.rate, 1) * math.pow(n, self.power))


class Probes(NamedTuple):
    """The footprints at n / 4, n / 2 and n."""

    n: int
    quarter: Footprint
    half: Footprint
    whole: Footprint

    def growth(self, amount: Callable[[Footprint], int]) -> Growth:
        """The second rise of a line is twice the first, and that of a square four times."""
        quarter, half, whole = map(amount, self[1:])
        rise, power = max(whole - half, 0), 1
        for each in 2, 3:
            is_steep = rise > 0.7 * 2**each * (half - quarter) > 0 and whole > 0.7 * 2**each * half
            if is_steep and whole >= self.n**each / 16:
                power = each
        return Growth(whole, rise / (1 - 0.5**power) / self.n**power, power)

    def wanders(self, amount: Callable[[Footprint], int]) -> bool:
        quarter, half, whole = map(amount, self[1:])
        return not quarter <= half <= whole

    @property
    def keep_growing(self) -> bool:
        return self.whole.bytes - self.half.bytes >= self.half.bytes - self.quarter.bytes > 0

    @property
    def work_power(self) -> int:
        """Of the steps that a run takes."""
        return round(math.log2(min(max(self.whole.steps / max(self.half.steps, 1), 2), 8)))


def probe(run: Callable[[int, Mapping[int, Footprint]], Footprint], largest: int) -> Probes:
    """Double n until the memory is seen to grow, and on towards `largest` while that is cheap.

    `run` also gets the footprints so far.
    """
    seen: dict[int, Footprint] = {}
    n = 2
    while True:
        try:
            seen[n] = run(n, seen)
        except VectutorError as error:
            if n >= _ROUND or isinstance(error, LimitError) or len(seen) >= 3:
                raise
            seen.clear()
        if len(seen) >= 3:
            probes = Probes(n, *[*seen.values()][-3:])
            next_steps = seen[n].steps * 2**probes.work_power
            is_seen = probes.keep_growing or not seen[n].reaches
            is_enough = is_seen and (2 * n > largest or next_steps > _ENOUGH_STEPS)
            has_just_begun = probes.quarter.bytes == probes.half.bytes < probes.whole.bytes
            if is_enough or n >= MOST_PROBED or (next_steps > _MOST_STEPS and not has_just_begun):
                return probes
        n *= 2

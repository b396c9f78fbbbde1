"""Inputs to try, the plainest first."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from vectutor.support import encoding, floats
from vectutor.support.types import Array, Element
from vectutor.verify.signature import Signature
from vectutor.verify.slots import Inputs, Slot

_LARGE = {"f16": 1e4, "bf16": 1024, "f32": 1e8, "f64": 1e17}  # adding 1 changes none of these


def numbers(element: Element, values: Array | list[float]) -> Array:
    """The bits of each number, wrapped or rounded to fit."""
    with np.errstate(all="ignore"):
        if element.is_float:
            return floats.from_float64(element, np.asarray(values, np.float64))
        return encoding.wrap(element, np.asarray(values, np.int64))


def edges(element: Element) -> Array:
    """The values on which arithmetic most often goes wrong."""
    sign = 1 << (element.bits - 1)
    if not element.is_float:
        near = [0, 1, 2, element.bits - 1, element.bits, sign - 1, sign, sign >> 1, 127, 128, 255]
        both = [(n * x) % (2 * sign) for x in near for n in (1, -1)]
        return np.array(both, element.container)
    infinity, quiet = floats.infinity(element), floats.quiet_bit(element)
    plain = numbers(element, [0.1, 0.5, 1, 1.5, 2.5, 3, 255, 2.0**31, 2.0**63]).tolist()
    special = [0, 1, 2 * quiet - 1, 2 * quiet, infinity - 1, infinity]
    nans = [infinity | quiet, infinity | quiet | 1, infinity | 2]
    signed = [x | s for x in (*plain, *special, *nans) for s in (0, sign)]
    return np.array(signed, element.container)


class Sampler:
    def __init__(self, signature: Signature) -> None:
        self.slots = signature.slots
        self.random = np.random.default_rng(0)

    def __iter__(self) -> Iterator[Inputs]:
        tame = [self.example, self.counting, self.small]
        # Sums and products overflow soonest where every lane is at one end of its range.
        extremes = [partial(self.extreme, end) for end in ("lowest", "highest")]
        yield from map(self._each, [*tame, self.negative_zeros, self.fractions])
        yield from map(self._each, extremes)
        yield self._each(lambda slot: extremes[self.slots.index(slot) % 2](slot))
        wild = [self.small, self.spotted, self.fractions, self.edgy, self.uniform, self.noise]
        wild += [self.positive, self.shuffled]
        while True:
            # Some slots have to stay tame, or an index is hardly ever in bounds.
            for kinds in (tame, tame + wild, wild):
                yield self._each(partial(self._any_of, kinds), has_poison=kinds is wild)
            yield self._each(wild[self.random.integers(len(wild))])

    def zeros(self) -> Inputs:
        """Few programs are undefined on these."""
        return self._each(lambda slot: np.zeros_like(slot.example))

    def ordinary(self) -> Iterator[Inputs]:
        while True:
            yield self._each(self.fractions)

    def cancelling(self, count: int) -> Iterator[Inputs]:
        """Ones, and two huge floats that cancel, so that a sum depends on its order."""
        free = [n for n, slot in enumerate(self.slots) if slot.element.is_float and not slot.fixed]
        lanes = [(n, lane) for n in free for lane in range(min(self.slots[n].type.lanes, 64))]
        for turn in range(count if len(lanes) > 1 else 0):
            inputs = [slot.example for slot in self.slots]
            for n in free:
                inputs[n] = numbers(self.slots[n].element, np.ones(self.slots[n].type.lanes))
            picked = np.sort(self.random.choice(len(lanes), 2, replace=False)) if turn else (0, 1)
            for sign, (n, lane) in zip((1, -1), (lanes[i] for i in picked), strict=True):
                element = self.slots[n].element
                inputs[n][lane] = numbers(element, [sign * _LARGE[element.name]])[0]
            yield tuple(inputs)

    def _any_of(self, kinds: Sequence[Callable[[Slot], Array]], slot: Slot) -> Array:
        return kinds[int(self.random.integers(len(kinds)))](slot)

    def example(self, slot: Slot) -> Array:
        return slot.example

    def negative_zeros(self, slot: Slot) -> Array:
        is_float = slot.element.is_float
        return numbers(slot.element, [-0.0] * slot.type.lanes) if is_float else slot.example

    def extreme(self, end: str, slot: Slot) -> Array:
        element = slot.element
        if element.is_float:
            bits = floats.infinity(element) - 1 | floats.sign_bit(element) * (end == "lowest")
        else:
            bits = getattr(element, end) % (1 << element.bits)
        return np.full(slot.type.lanes, bits, element.container)

    def _each(self, make: Callable[[Slot], Array], has_poison: bool = False) -> Inputs:
        return tuple(self._one(slot, make, has_poison) for slot in self.slots)

    def _one(self, slot: Slot, make: Callable[[Slot], Array], has_poison: bool) -> Array:
        if slot.poisons is not None and has_poison:
            return (self.random.random(slot.type.lanes) < 0.25).astype(np.uint8)
        if slot.fixed or slot.poisons is not None or not slot.type.lanes or make == self.example:
            return slot.example
        if slot.element.pointee:  # stir the example's, which are valid
            return self.random.choice(slot.example, slot.type.lanes)
        return make(slot)

    def shuffled(self, slot: Slot) -> Array:
        return self.random.permutation(slot.example)

    def positive(self, slot: Slot) -> Array:
        """Numbers of about one size, with all their digits."""
        scale = 2.0 ** self.random.integers(-12, 13)
        return numbers(slot.element, scale * (1 + 3 * self.random.random(slot.type.lanes)))

    def counting(self, slot: Slot) -> Array:
        """Numbers that no other slot has."""
        before = sum(other.type.lanes for other in self.slots[: self.slots.index(slot)])
        return numbers(slot.element, before + 1 + np.arange(slot.type.lanes))

    def small(self, slot: Slot) -> Array:
        lengths = [2, 4, *(each.type.lanes or 1 for each in self.slots if each.window)]
        below = self.random.choice(lengths)
        return numbers(slot.element, self.random.integers(below, size=slot.type.lanes))

    def spotted(self, slot: Slot) -> Array:
        spots = self.random.random(slot.type.lanes) < 1.5 / slot.type.lanes
        return np.where(spots, self.edgy(slot), slot.example)

    def fractions(self, slot: Slot) -> Array:
        if not slot.element.is_float:
            return slot.example
        return numbers(slot.element, self.random.integers(-200, 200, slot.type.lanes) / 10)

    def edgy(self, slot: Slot) -> Array:
        return self.random.choice(edges(slot.element), slot.type.lanes)

    def uniform(self, slot: Slot) -> Array:
        return np.full_like(slot.example, self.random.choice(edges(slot.element)))

    def noise(self, slot: Slot) -> Array:
        bits = np.frombuffer(self.random.bytes(slot.size), slot.element.container)
        return encoding.wrap(slot.element, bits)


def every_input(signature: Signature, most_bits: int) -> list[Inputs] | None:
    """All the inputs that there are, if no more than this many bits vary."""
    if sum(slot.type.bits for slot in signature.slots if not slot.fixed) > most_bits:
        return None

    def values(slot: Slot) -> list[Array]:
        if slot.fixed:
            return [slot.example]
        rows = itertools.product(range(1 << slot.element.bits), repeat=slot.type.lanes)
        return [np.array(row, slot.element.container) for row in rows]

    return list(itertools.product(*map(values, signature.slots)))

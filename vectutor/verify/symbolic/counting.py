"""Tells a size, which a loop counts up to, from data that a loop works on."""

from __future__ import annotations

import itertools
from collections import defaultdict

from vectutor.ir.program import Block
from vectutor.support.encoding import as_signed
from vectutor.verify.signature import Signature

from .formula import Term, walk

_LONG = 40  # trips
_FEW_TRIPS = 64  # a loop that can go no farther is simply followed


class SizesFoundError(Exception):
    """These inputs are sizes, and a run on formulas needs a number for each."""

    def __init__(self, numbers: set[int]) -> None:
        self.numbers = numbers


class SizeFinder:
    """In `i < n`, each trip holds the same n against a number that is one step on.

    In `while (x) x >>= 1` it is x that changes, and in `p <= x; p *= 10` the step does.
    """

    def __init__(self, signature: Signature) -> None:
        self.slots = signature.slots
        self.counted: set[Block] = set()  # loops with a way out that depends on no input
        self._tests: dict[tuple[Block, str, frozenset[Term]], dict[Term, int]] = defaultdict(dict)

    def note_exit(self, loop: Block, condition: Term, has_arrays: bool) -> None:
        """With no array to go through, a loop may only be sorting a number into a few ranges."""
        needed = 3 if has_arrays else _LONG
        for test in walk([condition], into=lambda term: term.op in ("and", "or", "not")):
            if test.op in ("less", "equal") and loop not in self.counted:
                bounds, number = _parts(test)
                tests = self._tests[loop, test.op, bounds]
                tests[test] = number
                steps = [b - a for a, b in itertools.pairwise(list(tests.values())[-needed:])]
                is_even = len(steps) == needed - 1 and len(set(steps)) == 1
                if is_even and any(bound.highest > _FEW_TRIPS for bound in bounds):
                    self.note_size(*bounds)

    def note_size(self, *size: Term) -> None:
        """Raises if the size depends on nothing but scalar integers among the inputs."""
        numbers = {term.detail for term in walk(size) if term.op == "input"}
        slots = [self.slots[number] for number in numbers]
        if slots and all(slot.element.is_integer and not slot.type.shape for slot in slots):
            raise SizesFoundError({n for n in numbers if self.slots[n].poisons is None})


def _parts(test: Term) -> tuple[frozenset[Term], int]:
    """What the two sides are sums of: the terms that vary, and the total of the constants."""

    def is_sum(term: Term) -> bool:
        is_widened = term.op == "sext" or (term.op == "join" and term.args[1].value == 0)
        is_narrowed = term.op == "extract" and term.detail == 0 and term.bits >= 8
        return term is test or term.op in ("add", "sub", "advance") or is_widened or is_narrowed

    under = list(walk([test], into=is_sum))
    constants = (arg for term in under if is_sum(term) for arg in term.args if arg.value)
    total = sum(as_signed(constant.detail, constant.bits) for constant in constants)
    return frozenset(term for term in under if not is_sum(term) and term.value is None), total

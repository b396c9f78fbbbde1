"""Tells a size, which a loop counts up to, from data that a loop works on."""

from __future__ import annotations

from collections.abc import Iterator

from vectutor.ir.program import Block
from vectutor.verify.signature import Signature

from .formula import Term, walk

_FEW_TRIPS = 64  # a loop that can go no farther is simply followed


class SizesFoundError(Exception):
    """These inputs are sizes, and a run on formulas needs a number for each."""

    def __init__(self, numbers: set[int]) -> None:
        self.numbers = numbers


class SizeFinder:
    """In `i < n`, each trip tests the same n against another number. In `x >>= 1`, x changes."""

    def __init__(self, signature: Signature) -> None:
        self.slots = signature.slots
        self._tests: dict[tuple[Block, frozenset[Term]], Term] = {}

    def note_exit(self, loop: Block, condition: Term) -> None:
        for test in walk([condition], into=lambda term: term.op in ("and", "or", "not")):
            if test.op in ("less", "equal"):
                bounds = frozenset(_bounds(test))
                is_new_test = self._tests.setdefault((loop, bounds), test) is not test
                if is_new_test and any(bound.highest > _FEW_TRIPS for bound in bounds):
                    self.note_size(*bounds)

    def note_size(self, *size: Term) -> None:
        """Raises if the size depends on nothing but scalar integers among the inputs."""
        numbers = {term.detail for term in walk(size) if term.op == "input"}
        slots = [self.slots[number] for number in numbers]
        if slots and all(slot.element.is_integer and not slot.type.shape for slot in slots):
            raise SizesFoundError({n for n in numbers if self.slots[n].poisons is None})


def _bounds(test: Term) -> Iterator[Term]:
    """What the two sides are sums of, but for constants."""

    def is_sum(term: Term) -> bool:
        is_widened = term.op == "sext" or (term.op == "join" and term.args[1].value == 0)
        is_narrowed = term.op == "extract" and term.detail == 0 and term.bits >= 8
        return term is test or term.op in ("add", "sub", "advance") or is_widened or is_narrowed

    return (term for term in walk([test], into=is_sum) if not is_sum(term) and term.value is None)

"""Makes a counterexample as plain as it can be."""

from collections.abc import Iterator

import numpy as np

from vectutor.support.types import Array
from vectutor.verify.slots import Inputs, Slot

from .counterexample import Counterexample
from .replay import Tester
from .samples import numbers

_SHRINK_RUNS, _SHRINK_WORK = 150, 3_000_000


def shrink(
    tester: Tester, inputs: Inputs, found: Counterexample, as_run: bool = False
) -> Counterexample:
    """Put lanes back to the example, or to small numbers, for as long as the programs differ."""
    slots, runs, allowed = tester.signature.slots, 0, tester.budget.left - _SHRINK_WORK
    settled = [bits == slot.example for bits, slot in zip(inputs, slots, strict=True)]
    # Whole slots first, then halves of those that resisted, and so on down to single lanes.
    spans = [(number, 0, slot.type.lanes) for number, slot in enumerate(slots)]
    for number, start, stop in spans:  # which grows as it is walked
        slot = slots[number]
        for plainer in _plainer(slot, start, stop):
            is_spent = runs >= _SHRINK_RUNS or tester.budget.left <= allowed
            if is_spent or settled[number][start:stop].all():
                break
            bits = inputs[number].copy()
            bits[start:stop] = plainer
            if np.array_equal(bits, inputs[number]):
                break
            candidate, runs = (*inputs[:number], bits, *inputs[number + 1 :]), runs + 1
            if still := tester.counterexample(candidate, as_run):
                inputs, found = candidate, still
                break
        else:
            middle = (start + stop) // 2
            # The later half goes back first, so that what is left is in an early lane.
            spans += [(number, middle, stop), (number, start, middle)] if middle > start else []
    return found


def _plainer(slot: Slot, start: int, stop: int) -> Iterator[Array]:
    yield slot.example[start:stop]
    if stop - start == 1 and not slot.element.pointee and slot.poisons is None:
        yield from numbers(slot.element, [0, 1, -1, 2])
        if not slot.element.is_float:
            yield from numbers(slot.element, [100, 1000])

"""Where else the pointers that nobody gave may point, and which two may be the same."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

from vectutor.ir.clauses import Touch
from vectutor.verify.symbolic.execute import SymbolicRun
from vectutor.verify.symbolic.runs import SymbolicRuns

from .budget import NoProofError
from .signature import Signature

_MOST_NULLS = 4
_MOST_ENDS = 8  # of each end of a buffer, at which to cut it


def other_placements(unfitted: Signature, runs: SymbolicRuns) -> Iterator[tuple[str, Signature]]:
    """Each with words that can follow "for". In some, p may well be undefined."""
    signature = runs.signature
    both = runs.p, runs.q
    made_up = [number for number, slot in enumerate(signature.parameters) if slot.is_made_up]
    tested = [n for n in made_up if any(n in run.effects.null_tested for run in both)]
    if len(tested) > _MOST_NULLS:
        raise NoProofError(f"more than {_MOST_NULLS} pointers may be null")
    for count in range(1, len(tested) + 1):
        for nulls in itertools.combinations(tested, count):
            placed = unfitted
            for number in nulls:
                placed = placed.with_pointer(number, None)
            yield ", ".join(f"{signature.slots[n].name} = null" for n in nulls), placed
    for number in made_up:
        slot, least = signature.slots[number], unfitted.slots[number].alignment or 64
        if any(number in run.effects.exposed for run in both):
            yield f"{slot.name} aligned to 64 bytes", unfitted.with_changed(number, alignment=64)
        if runs.rules.is_llvm:
            yield from _less_sure(signature, number, least, *both)


def _less_sure(
    signature: Signature, number: int, least: int, p: SymbolicRun, q: SymbolicRun
) -> Iterator[tuple[str, Signature]]:
    """In LLVM, an access that p makes on some inputs promises nothing on the others."""
    slot, (ours, theirs) = (
        signature.slots[number],
        (run.effects.reach.uses[number] for run in (p, q)),
    )
    ends = theirs.ends | ({slot.size} if theirs.computed else set())
    sizes = sorted(
        end - 1 for end in ends if max(ours.surely_needed, slot.start) < end <= slot.size
    )
    for size in dict.fromkeys(sizes[:_MOST_ENDS] + sizes[-_MOST_ENDS:]):
        whole = size - size % slot.element.size
        shorter = slot.resized(whole if whole >= ours.surely_needed else size)
        if not slot.element.pointee:
            yield f"{slot.name} of {shorter.type}", signature.with_slots({number: shorter})
    may_be_constant = not (ours.is_surely_stored_to or signature.contract(0, number).is_writable)
    if may_be_constant and Touch.WRITE in theirs.touch and not slot.element.pointee:
        yield f"a constant {slot.name}", signature.with_changed(number, is_constant=True)
    alignment = slot.alignment or least
    while (alignment := alignment // 2) >= least and not p.is_straight:
        placed = signature.with_changed(number, alignment=alignment, is_made_up=False)
        yield f"{slot.name} aligned to {alignment} bytes", placed


def stored_to(all_runs: Iterable[SymbolicRuns]) -> set[int]:
    return {
        number
        for runs in all_runs
        for run in runs.finished
        for number, use in run.effects.reach.uses.items()
        if Touch.WRITE in use.touch
    }


def may_be_the_same(signature: Signature, stored: set[int]) -> Iterator[tuple[int, int]]:
    """Pairs of parameters with separate buffers, where sharing one could matter."""
    is_c = signature.programs[0].language in ("c", "c++")
    buffers = [
        number
        for number, slot in enumerate(signature.parameters)
        if slot.window and not slot.fixed and not signature.contract(0, number).is_restrict
    ]
    for pair in itertools.combinations(buffers, 2):
        a, b = (signature.slots[number].element for number in pair)
        # C lets only a char stand for another type.
        are_alike = (a.size, a.is_float) == (b.size, b.is_float) or 1 in (a.size, b.size)
        if not stored.isdisjoint(pair) and (are_alike or not is_c):
            yield pair


def in_place(signature: Signature, pair: tuple[int, int]) -> Signature:
    """With one buffer for both: one that was given, and of those the larger."""
    slots = signature.slots
    kept, gone = sorted(pair, key=lambda n: 0 if slots[n].resizable else -slots[n].size)
    alignment = max((slots[n].alignment or 0) for n in pair) if slots[kept].alignment else None
    return signature.with_changed(kept, alignment=alignment).with_pointer(gone, kept)

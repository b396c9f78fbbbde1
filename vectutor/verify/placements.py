"""Where else the pointers that nobody gave may point, and which two may be the same."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from vectutor.ir.clauses import Touch
from vectutor.verify.symbolic.runs import SymbolicRuns

from .budget import NoProofError
from .signature import Signature

Placements = Iterator[tuple[str, Signature]]  # each with words that can follow "for"

_MOST_NULLS = 4
_MOST_ENDS = 8  # of each end of a buffer, at which to cut it
_BEFORE, _AFTER = 320, 70_000  # elements round a pointer, which take an index past 8 and 16 bits


def other_placements(unfitted: Signature, runs: SymbolicRuns) -> Placements:
    """In some of these, p may well be undefined."""
    made_up = [number for number, slot in enumerate(runs.signature.parameters) if slot.is_made_up]
    both = runs.p.effects, runs.q.effects
    yield from _nulls(unfitted, [n for n in made_up if any(n in x.null_tested for x in both)])
    for number in made_up:
        slot = unfitted.slots[number]
        if any(number in effects.exposed for effects in both):
            yield f"{slot.name} aligned to 64 bytes", unfitted.with_changed(number, alignment=64)
        if not slot.element.pointee:
            yield from _shorter(runs, number)
            yield from _larger(runs, number)
            yield from _constant(runs, number)
        yield from _less_aligned(runs, number, slot.alignment or 64)


def _nulls(signature: Signature, tested: list[int]) -> Placements:
    if len(tested) > _MOST_NULLS:
        raise NoProofError(f"more than {_MOST_NULLS} pointers may be null")
    for count in range(1, len(tested) + 1):
        for nulls in itertools.combinations(tested, count):
            placed = signature
            for number in nulls:
                placed = placed.with_pointer(number, None)
            yield ", ".join(f"{signature.slots[n].name} = null" for n in nulls), placed


def _shorter(runs: SymbolicRuns, number: int) -> Placements:
    """An access that p makes on some inputs promises nothing on the others."""
    slot = runs.signature.slots[number]
    ours, theirs = (run.effects.reach.uses[number] for run in (runs.p, runs.q))
    is_a_table = ours.computed and not runs.rules.is_llvm
    if is_a_table or not (slot.is_measured or slot.is_cut_short):
        return
    ends, needed = {*theirs.ends, slot.size if theirs.computed else 0}, ours.promised
    sizes = sorted(end - 1 for end in ends if max(needed, slot.start) < end <= slot.size)
    for size in dict.fromkeys(sizes[:_MOST_ENDS] + sizes[-_MOST_ENDS:]):
        whole = size - size % slot.element.size
        shorter = slot.resized(whole if whole >= needed else size)
        yield f"{slot.name} of {shorter.type}", runs.signature.with_slots({number: shorter})


def _larger(runs: SymbolicRuns, number: int) -> Placements:
    """A table that any index may go into is tried with room for large and negative ones."""
    slot, use = runs.signature.slots[number], runs.p.effects.reach.uses[number]
    is_stored_to = any(Touch.WRITE in x.effects.reach.uses[number].touch for x in (runs.p, runs.q))
    if slot.is_cut_short and use.computed and not is_stored_to:
        before, size = _BEFORE * slot.element.size, (_BEFORE + _AFTER) * slot.element.size
        larger = replace(slot.resized(slot.size + size), start=slot.start + before)
        yield f"{slot.name} of {larger.type}", runs.signature.with_slots({number: larger})


def _constant(runs: SymbolicRuns, number: int) -> Placements:
    """In LLVM, not even a store that changes nothing may be added."""
    signature = runs.signature
    ours, theirs = (run.effects.reach.uses[number] for run in (runs.p, runs.q))
    is_writable = ours.is_surely_stored_to or signature.contract(0, number).is_writable
    if runs.rules.is_llvm and Touch.WRITE in theirs.touch and not is_writable:
        name = signature.slots[number].name
        yield f"a constant {name}", signature.with_changed(number, is_constant=True)


def _less_aligned(runs: SymbolicRuns, number: int, least: int) -> Placements:
    """p may need an alignment on only some of its inputs."""
    slot = runs.signature.slots[number]
    alignment = slot.alignment or least
    while (alignment := alignment // 2) >= least and runs.p.effects.reach.has_conditions:
        placed = runs.signature.with_changed(number, alignment=alignment, is_made_up=False)
        yield f"{slot.name} aligned to {alignment} bytes", placed


def where_sharing_shows(all_runs: Iterable[SymbolicRuns]) -> set[int]:
    """The slots that a program stores to, or whose pointer it holds against another."""
    found = set()
    for run in (run for runs in all_runs for run in runs.finished):
        found |= run.effects.compared
        found |= {n for n, use in run.effects.reach.uses.items() if Touch.WRITE in use.touch}
    return found


def may_be_the_same(
    signature: Signature, showing: set[int], ends: Collection[int]
) -> Iterator[tuple[int, int]]:
    """Pairs of parameters with separate buffers, where sharing one could matter."""
    buffers = [number for number in _unrestricted(signature) if number not in ends]
    return (pair for pair in itertools.combinations(buffers, 2) if not showing.isdisjoint(pair))


def may_reach_a_global(signature: Signature, showing: set[int]) -> bool:
    """Whether a pointer could be into a variable that a program also uses by its name."""
    pointers = _unrestricted(signature)
    variables = [n for n, slot in enumerate(signature.slots) if slot.captured and not slot.fixed]
    return bool(pointers and variables) and not showing.isdisjoint(pointers + variables)


def _unrestricted(signature: Signature) -> list[int]:
    return [
        number
        for number, slot in enumerate(signature.parameters)
        if slot.window and not slot.fixed and not signature.contract(0, number).is_restrict
    ]


def in_place(signature: Signature, pair: tuple[int, int]) -> Signature:
    """With one buffer for both, which has the room and the alignment of each."""
    slots = [signature.slots[number] for number in pair]
    kept = max(slots, key=lambda slot: slot.size)
    alignments = [slot.alignment or 64 for slot in slots]
    start = -(-max(slot.start for slot in slots) // max(alignments)) * max(alignments)
    start = start if slots[0].start != slots[1].start else kept.start
    size = start + max(slot.size - slot.start for slot in slots)
    alignment = max(alignments) if kept.alignment else None
    shared = kept if size == kept.size else kept.resized(size)
    shared = replace(shared, start=start, alignment=alignment, is_made_up=False)
    first, second = pair if kept is slots[0] else pair[::-1]
    return signature.with_slots({first: shared}).with_pointer(second, first)

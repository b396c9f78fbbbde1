"""Where a run goes in each buffer. One that nobody gave is fitted to that."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace

from vectutor.ir.clauses import Touch
from vectutor.support.encoding import as_signed, decode
from vectutor.support.limits import limits
from vectutor.verify.budget import NoProofError, Work
from vectutor.verify.signature import Signature
from vectutor.verify.slots import Slot

from . import terms
from .formula import TRUE, Term, const, walk
from .memory import Region
from .rewriting import pattern

_TABLE = 1 << 18  # bytes either way. An index that can go farther is taken to have no bounds
_LEAST_SEARCH = 64  # elements
_PER_COUNT = 8  # how many elements a search may cover, for each that its counts could stand for


class ReviseSignatureError(Exception):
    """p needs something else of an input, so its run has to start again with this signature."""

    def __init__(self, signature: Signature) -> None:
        self.signature = signature


@dataclass
class BufferUse:
    touch: Touch = field(default_factory=lambda: Touch(0))
    ends: set[int] = field(default_factory=set)  # of the accesses at known offsets, in bytes
    promised: int = 0  # the farthest of those that a caller must always leave room for
    is_surely_stored_to: bool = False
    computed: dict[tuple[Term, Term, int], None] = field(default_factory=dict)  # when, where, size
    is_cut_short: bool = False  # a search ran off its end
    unset: set[int] = field(default_factory=set)  # bytes that were promised a store, and lack it
    is_read_unset: bool = False


class BufferReach:
    def __init__(self, signature: Signature, side: int, fits: bool, work: Work) -> None:
        self.signature, self.fits, self.work = signature, fits, work
        self.has_conditions = False
        self._is_llvm = all(program.language == "llvm" for program in signature.programs)
        self.uses: dict[int, BufferUse] = defaultdict(BufferUse)
        for number, slot in enumerate(signature.parameters):
            if promised := signature.contract(side, number).initialised:
                self.uses[number].unset = {slot.start + byte for byte in promised}
        held = [slot for slot in signature.parameters if slot.fixed and slot.element.is_integer]
        counts = [int(decode(s.element, s.example)[0]) for s in held if not s.type.shape]
        self._searched = _PER_COUNT * math.prod(max(n, 1) for n in counts) if counts else 0

    def visit(
        self, region: Region, offset: Term, size: int, when: Term, touch: Touch, is_search: bool
    ) -> None:
        """Note an access. A search is a loop that nothing but the data is seen to stop."""
        slot = region.slot
        if slot is None:
            return
        use = self.uses[region.number]
        use.touch |= touch
        use.is_surely_stored_to |= when is TRUE and touch is Touch.WRITE
        self.has_conditions |= when is not TRUE
        if offset.value is None:
            use.computed[when, offset, size] = None
            use.is_read_unset |= bool(use.unset) and Touch.READ in touch
            return
        first = as_signed(offset.value)
        if use.unset:
            _note_stores(use, range(first, first + size), touch, when is TRUE)
        if self.fits and slot.resizable:
            most = limits.buffer_bytes // 2
            if is_search:
                most = min(most, max(self._searched, _LEAST_SEARCH) * slot.element.size)
            if first + size > most or slot.start - first > most:
                use.is_cut_short = True
                region.length = min(region.length, most // slot.element.size)
                return
            if first < 0:
                raise ReviseSignatureError(self._with(region.number, _extended(slot, -first)))
            region.length = max(region.length, -(-(first + size) // slot.element.size))
        use.ends.add(first + size)
        if first + size > use.promised and self._is_promise(when, is_search):
            use.promised = first + size

    @property
    def has_arrays(self) -> bool:
        """Whether it has touched any memory but constants."""
        slots = self.signature.slots
        return any(use.touch and not slots[number].is_constant for number, use in self.uses.items())

    def _is_promise(self, when: Term, is_search: bool) -> bool:
        """A buffer has what p may touch, unless a count among the arguments says how much."""
        if when is TRUE or is_search or self._is_llvm:
            return when is TRUE
        if self._searched:  # the count is held, and has had its say
            return True
        tests = (term for term in walk([when]) if term.op == "less")
        return not any(map(self._is_on_a_count, tests))

    def _is_on_a_count(self, test: Term) -> bool:
        slots = [self.signature.slots[term.detail] for term in walk([test]) if term.op == "input"]
        return all(slot.element.is_integer and not slot.type.shape for slot in slots)

    def need_alignment(self, region: Region, offset: Term, alignment: int) -> None:
        slot = region.slot
        if self.fits and slot and slot.is_made_up and alignment > (slot.alignment or alignment):
            skew = -(offset.value or 0) % alignment if slot.resizable else 0
            aligned = replace(slot.resized(slot.size + skew) if skew else slot, alignment=alignment)
            raise ReviseSignatureError(
                self._with(region.number, replace(aligned, start=slot.start + skew))
            )

    def _with(self, number: int, slot: Slot) -> Signature:
        return self.signature.with_slots({number: slot})

    def fitted(self, is_whole: bool) -> tuple[Signature, bool]:
        """The signature with each size settled, and whether the run still holds for that.

        If the run was not followed to its end, then each buffer gets room for its counts.
        """
        slots, holds = {}, True
        for number, slot in enumerate(self.signature.slots):
            if not slot.resizable:
                continue
            use = self.uses[number]
            end, table = max(use.ends, default=slot.start), self._table(use) if is_whole else None
            if table is None:
                guess = 0 if is_whole else min(self._searched * slot.element.size, _TABLE)
                new = slot.resized(max(end, slot.size, guess))
            else:
                new = _extended(slot.resized(max(end, table.stop)), -table.start)
            is_measured = table is not None and not use.is_cut_short
            slots[number] = replace(
                new, resizable=False, is_measured=is_measured, is_cut_short=not is_measured
            )
            is_same = (new.size, new.start) == (slot.size, slot.start)
            holds = holds and new.element is slot.element and (is_same or not use.computed)
        return self.signature.with_slots(slots), holds

    def _table(self, use: BufferUse) -> range | None:
        """The bytes that the accesses at computed offsets can reach, if they have bounds."""
        reach, known = range(0), self.work.reaches
        for when, offset, size in use.computed:
            if offset.highest + size <= reach.stop:
                continue
            try:
                if (key := (pattern(self.work.sizing, when, offset), size)) not in known:
                    known[key] = self._bounds(when, offset, size)
            except NoProofError:
                return None
            if (bounds := known[key]) is None:
                return None
            reach = range(min(reach.start, bounds.start), max(reach.stop, bounds.stop))
        return reach

    def _bounds(self, when: Term, offset: Term, size: int) -> range | None:
        from . import solver  # Z3 is slow to import, and most verdicts do without it

        budget = self.work.sizing.part(0.25)

        def farthest(distance: Term, guess: int) -> int:
            """The most that a signed term can be, from -1 to the limit."""
            low, high = -1, min(guess, _TABLE)
            middle = high
            while low < high:
                goes = terms.invert(terms.less(distance, const(middle, 64), signed=True))
                if solver.find(terms.bit_and(when, goes), False, budget) is None:
                    high = middle - 1
                else:
                    low = middle
                middle = (low + high + 1) // 2
            return low

        last = farthest(offset, offset.highest)
        if last == _TABLE:
            return None
        is_forwards = terms.never_negative(offset)
        before = 0 if is_forwards else farthest(terms.sub(const(0, 64), offset), _TABLE)
        return None if before == _TABLE else range(-max(before, 0), (last + size) * (last >= 0))


def _extended(slot: Slot, before: int) -> Slot:
    """With so many more bytes before its pointer, which stays as aligned as it is."""
    unit = max(slot.alignment or 1, slot.element.size)
    added = -(-before // unit) * unit
    return replace(slot.resized(slot.size + added), start=slot.start + added)


def _note_stores(use: BufferUse, places: range, touch: Touch, is_sure: bool) -> None:
    if Touch.READ in touch and not use.unset.isdisjoint(places):
        use.is_read_unset = True
    if Touch.WRITE in touch and is_sure:
        use.unset.difference_update(places)

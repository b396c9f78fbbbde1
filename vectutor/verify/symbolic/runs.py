"""Both programs, run on formulas, and the lanes of their outcomes that are not plainly the same."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from vectutor.core.moves import REQUIRE
from vectutor.core.op import Op
from vectutor.ir.clauses import Touch
from vectutor.support.types import Element
from vectutor.verify.budget import NoProofError, Work
from vectutor.verify.rules import Rules
from vectutor.verify.signature import Signature

from . import terms
from .choices import FirstProgram
from .execute import SymbolicRun, recut
from .formula import FALSE, TRUE, Term, const
from .lanes import SymbolicLane, window
from .memory import Region
from .ops import promises_finite
from .reach import ReviseSignatureError
from .rewriting import rewritten

_MOST_ALIGNMENT = 4096


class LanePair(NamedTuple):
    """A lane of p's outcome, and the same lane of q's."""

    place: tuple[str, int]  # "result", "memory" or "returned memory", and which
    lane: int
    element: Element
    expected: SymbolicLane
    actual: SymbolicLane
    others: tuple[SymbolicLane, ...] = ()  # what else p may give there


def fitted_run(
    signature: Signature, side: int, rules: Rules, work: Work
) -> tuple[Signature, SymbolicRun, NoProofError | None]:
    """Run a program, and fit to it the inputs that nobody gave. The run may have been cut short."""
    while True:
        run, error = SymbolicRun(signature, side, rules, work, work.sizing, fits=True), None
        try:
            run.run()
        except ReviseSignatureError as revision:
            signature = revision.signature
            continue
        except NoProofError as stop:
            error = stop
        if error is None and not run.returns and (aligned := _better_aligned(run)):
            signature = aligned
            continue
        signature, holds = run.effects.reach.fitted(is_whole=error is None)
        if holds or error:
            return signature, run, error


def _better_aligned(run: SymbolicRun) -> Signature | None:
    """A program that always faults may have asserted an alignment. Try the next."""
    program, signature = run.signature.programs[run.side], run.signature
    is_asserted = run.effects.exposed or any(map(_checks_a_pointer, program.ops))
    for number, slot in enumerate(signature.slots if is_asserted else ()):
        if slot.is_made_up and (slot.alignment or _MOST_ALIGNMENT) < _MOST_ALIGNMENT:
            signature = signature.with_changed(number, alignment=2 * (slot.alignment or 1))
    return None if signature is run.signature else signature


def _checks_a_pointer(op: Op) -> bool:
    is_check = any(node.primitive is REQUIRE for node in op.recipe.nodes)
    return is_check and all(value.element.pointee for value in op.operands) and bool(op.operands)


class SymbolicRuns:
    """`signature` is the one that was given, fitted to p. An attribute may raise NoProofError."""

    def __init__(
        self,
        signature: Signature,
        p: SymbolicRun,
        work: Work,
        error: NoProofError | None = None,
        is_strict: bool = True,
    ) -> None:
        self.signature, self._p, self._error = signature, p, error
        self.rules, self.work, self.is_strict = p.effects.rules, work, is_strict

    @staticmethod
    def of(signature: Signature, rules: Rules, work: Work) -> SymbolicRuns:
        signature, p, error = fitted_run(signature, 0, rules, work)
        return SymbolicRuns(signature, p, work, error)

    def relaxed(self) -> SymbolicRuns:
        """With floats finite where a flag says so, and with no liberty taken."""
        runs = SymbolicRuns(self.signature, self.p, self.work, is_strict=False)
        if self.p.effects.liberties.chooser.turns or promises_finite(self.signature.programs[0]):
            runs._p = runs._run(0).run()
        return runs

    def _run(self, side: int) -> SymbolicRun:
        budget, is_strict = self.work.formulas, self.is_strict
        return SymbolicRun(self.signature, side, self.rules, self.work, budget, False, is_strict)

    @property
    def p(self) -> SymbolicRun:
        if self._error:
            raise self._error
        return self._p

    @cached_property
    def q(self) -> SymbolicRun:
        return self._run(1).run()

    @property
    def finished(self) -> list[SymbolicRun]:
        """The runs that there have been, whole or not."""
        return [self._p, *([self.q] if "q" in vars(self) else [])]

    @property
    def reads_addresses(self) -> bool:
        return any(run.effects.reads_addresses for run in self.finished)

    @cached_property
    def unmet(self) -> list[Term]:
        """If one holds, the precondition does not."""
        precondition = self.signature.precondition
        return self._run(0).unmet(precondition) if precondition else []

    @cached_property
    def _first(self) -> FirstProgram:
        return FirstProgram(self.q.effects.liberties.chooser, self.work.formulas)

    @cached_property
    def _is_open(self) -> bool:
        """Whether p has anything to settle."""
        return bool(self.p.effects.liberties.chooser.turns) or self.p.effects.has_undefined

    @cached_property
    def excuses(self) -> list[Term]:
        """If one holds, q may do anything."""
        faults = self.p.faults
        return [*(map(self._first.usual, faults) if self._is_open else faults), *self.unmet]

    @cached_property
    def mishaps(self) -> list[Term]:
        """If one holds, q goes wrong in some other way than by the value of a lane."""
        found = [fault for fault in self.q.faults if fault not in self.p.effects.faults]
        for regions in (*self._arguments, *self._returned.items()):
            ours, theirs = (
                run.memory.released.get(region, FALSE)
                for run, region in zip((self.p, self.q), regions, strict=True)
            )
            found.append(terms.bit_and(theirs, terms.invert(ours)))
        found += [TRUE for ours, theirs in self._returned.items() if ours.size != theirs.size]
        return [*found, self.q.unfinished]

    @cached_property
    def outcome(self) -> list[LanePair]:
        """The results, and whatever either has stored."""
        return [*self._results(), *self._memory()]

    @cached_property
    def gives_something(self) -> Term:
        """Whether any bit of p's results is defined; or, if it has none, of what it stores."""
        lanes = [lane for result in self.p.results for lane in result]
        if not lanes:
            stored = self.p.memory.stored.items()
            counted = (each for region, each in stored if region.slot and region.slot.is_outcome)
            lanes = [lane for contents in counted for lane in contents.cells.values()]
        some = (terms.nonzero(terms.invert(lane.undefined)) for lane in lanes)
        return terms.any_of(some) if lanes else TRUE

    @property
    def is_defined_on_zeros(self) -> bool:
        """Whether the formulas show that p gives something if all its inputs are 0."""

        def zeroed(term: Term) -> Term:
            return const(0, term.bits) if term.op == "input" else term

        at_zero = self.work.kept("at zero", lambda: rewritten(zeroed, self.work.formulas))
        has_fault = any(at_zero(fault) is not FALSE for fault in self.excuses)
        return not has_fault and at_zero(self.gives_something) is TRUE

    @cached_property
    def pairs(self) -> list[LanePair]:
        pairs = [pair for pair in self.outcome if pair.expected != pair.actual]
        if not self._is_open:
            return pairs
        versions = self._first.versions([pair.expected for pair in pairs])
        return [
            pair._replace(expected=usual, others=tuple(others))
            for pair, (usual, *others) in zip(pairs, versions, strict=True)
        ]

    @property
    def _arguments(self) -> list[tuple[Region, Region]]:
        both = zip(self.p.regions, self.q.regions, strict=True)
        return [(ours, theirs) for ours, theirs in both if ours.slot and ours.slot.is_outcome]

    @cached_property
    def _returned(self) -> dict[Region, Region]:
        """q's allocation for each of p's that a result points into."""
        found: dict[Region, Region] = {}
        for results in zip(self.p.results, self.q.results, strict=False):
            for lanes in zip(*results, strict=False):
                ours, theirs = map(_allocation, (self.p, self.q), lanes)
                if ours and theirs and ours not in found and theirs not in found.values():
                    found[ours] = theirs
        return found

    def _results(self) -> Iterator[LanePair]:
        types = self.signature.programs[0].result_types
        both = zip(types, self.p.results, self.q.results, strict=False)  # one may never return
        for number, (type, ours, theirs) in enumerate(both):
            for lane, (expected, actual) in enumerate(zip(ours, recut(theirs, type), strict=True)):
                own = _allocation(self.p, expected)
                if own in self._returned and self._returned[own] is _allocation(self.q, actual):
                    moved = const(own.address - self._returned[own].address, 64)
                    actual = actual._replace(value=terms.add(actual.value, moved))
                yield LanePair(("result", number), lane, type.element, expected, actual)

    def _memory(self) -> Iterator[LanePair]:
        places = [(("memory", pair[0].number), pair) for pair in self._arguments]
        places += [(("returned memory", i), pair) for i, pair in enumerate(self._returned.items())]
        for place, (ours, theirs) in places:
            size, length = ours.element.size, min(ours.size, theirs.size) // ours.element.size
            both = self.p.memory.contents(ours), self.q.memory.contents(theirs)
            for lane in sorted({cell // size for each in both for cell in each.cells}):
                self.work.formulas.spend()
                expected, actual = (each.read(const(lane * size, 64), size) for each in both)
                if lane < length:
                    yield LanePair(place, lane, ours.element, expected, actual)

    def why_unreal(self) -> str:
        """Why a difference between two runs would be no counterexample, or nothing."""
        found = [*broken_contracts(self._p), *(run.effects.unreal for run in self.finished)]
        return next(filter(None, found), "")

    def doubt(self) -> str:
        """Why formulas that agree would still be no proof, or nothing."""
        found = [*self.q.effects.doubts, *self.p.effects.doubts, *broken_contracts(self.q)]
        p, q = self.signature.names
        for number, slot in enumerate(self.signature.parameters if self.rules.is_llvm else ()):
            ours, theirs = (self.signature.contract(side, number) for side in (0, 1))
            is_used = bool(self.p.effects.reach.uses[number].promised)
            if ours.may_be_undefined and not theirs.may_be_undefined and not is_used:
                found.append(f"only {q} has noundef on {slot.name}")
        if self.q.ops.undef.controls - self.p.ops.undef.controls:
            found.append(f"only {q} branches on something that may be undef")
        if self.p.ops.undef.freezes and any(
            self.q.ops.undef.may_be_in(pair.actual) - self.p.ops.undef.are_in(pair.expected)
            for pair in self.outcome
        ):
            found.append(f"only {p} freezes an argument that may be undef")
        return next(iter(found), "")


def broken_contracts(run: SymbolicRun) -> Iterator[str]:
    """Where a program may do to some memory what its own attributes rule out."""
    signature = run.signature
    name, program = signature.names[run.side], signature.programs[run.side]
    for number, use in run.effects.reach.uses.items():
        slot, contract = signature.slots[number], signature.contract(run.side, number)
        allowed = program.on_globals if slot.captured else contract.allowed
        if use.touch & ~allowed and not slot.is_constant:
            verb = "store to" if Touch.WRITE in use.touch & ~allowed else "load from"
            yield f"{name} may {verb} {slot.name}, which its attributes rule out"
        if use.unset or use.is_read_unset:
            yield f"{name} may not initialise {slot.name} as its attribute promises"


def _allocation(run: SymbolicRun, pointer: SymbolicLane) -> Region | None:
    is_known = pointer.value.bits == 64 and pointer.value.value is not None
    region = run.memory.regions.get(window(pointer.value).value or 0) if is_known else None
    return region if region and region.slot is None and region.storage == "heap" else None

"""The shortest program for a pattern that a fixed amount of work finds, and what that rules out."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .backward import might_chain, operands_wanted, rest_of_merge, unified
from .frontier import Effort, Frontier
from .matching import could_end_with, members
from .moves import ANY, ZERO, Move, Pattern, RegisterKind, grain_of
from .pieces import pieces
from .terms import ShuffleTerm, in_order

EFFORT = 600_000  # choices tried in each stage of a search
_NO_LIMIT = 99
_DEEPEST = 5  # last calls that are undone one after another


@dataclass(frozen=True)
class Best:
    term: ShuffleTerm | None  # None if no program was found, which takes a ban on some instructions
    count: int | None
    at_least: int  # every program with a lower count was ruled out

    @property
    def calls(self) -> list[ShuffleTerm]:
        """In an order in which they can run."""
        return [term for term in in_order([self.term] if self.term else []) if term.move]


class _TiredError(Exception):
    pass


class Search:
    def __init__(self, frontier: Frontier, starts: Sequence[int], widest: int, effort: int) -> None:
        self.frontier, self.starts, self.effort = frontier, starts, effort
        self.work, self._stop, self._widest = Effort(), 0, widest
        self._near: dict[Pattern, tuple[int, ShuffleTerm | None]] = {}
        self._built: dict[Pattern, ShuffleTerm | None] = {}
        self._undone: dict[tuple[Pattern, int], tuple[int, ShuffleTerm | None]] = {}

    def run(self, goal: Pattern, quick: bool = False) -> Best:
        frontier = self.frontier
        self._grain = grain_of(np.array([[*goal.bytes]]))
        self._lanes_only = False
        # `Frontier.cheapest` has tried every program that is shorter than this.
        self._floor = at_least = 2 if frontier.constants_free and self._has_constants else 3
        best = self.near(goal, _NO_LIMIT)
        if self._count(best) > at_least and not quick:
            self._stop = self.work.done + self.effort
            best = self.build(goal, 0)
        if self._count(best) > at_least and self.effort and not quick:
            best, at_least = self._shorten(goal, best, at_least)
        count = frontier.count(best) if best else None
        return Best(best, count, min(at_least, self._count(best)))

    def _shorten(
        self, goal: Pattern, best: ShuffleTerm | None, at_least: int
    ) -> tuple[ShuffleTerm | None, int]:
        """Undo last calls: first those that keep the goal's lanes whole, and then all, to prove."""
        for is_proof in (False, True):
            self._stop, self._lanes_only = self.work.done + self.effort, not is_proof
            self._undone.clear()
            try:
                for depth in range(1, 2 if is_proof else _DEEPEST):
                    limit = at_least if is_proof else min(self._count(best) - 1, at_least + depth)
                    if limit >= at_least and self._count(best) > at_least:
                        for best in self.undo(goal, limit, depth):  # noqa: B007
                            pass
            except _TiredError:
                continue
            if is_proof and self._count(best) > at_least and self._nothing_was_missed(goal):
                at_least += 1
        return best, at_least

    @property
    def _has_constants(self) -> bool:
        return any(move.controls for move in self.frontier.moves)

    def _nothing_was_missed(self, goal: Pattern) -> bool:
        """Undoing a last call tries neither one that takes a constant nor a merge of three."""
        lasts = [move for move in self._lasts(goal) if not move.is_fixed]
        if self.work.skipped or any(move.zeros and len(move.operands) > 2 for move in lasts):
            return False
        return not might_chain(self.frontier, goal, [move for move in lasts if move.controls])

    def _lasts(self, want: Pattern) -> list[Move]:
        return [
            move for move in self.frontier.moves if could_end_with(move, want, self.frontier.widens)
        ]

    def _count(self, term: ShuffleTerm | None) -> int:
        return self.frontier.count(term) if term else _NO_LIMIT

    def near(self, want: Pattern, limit: int) -> ShuffleTerm | None:
        """`Frontier.cheapest`, remembered."""
        tried, found = self._near.get(want, (-1, None))
        if not found and tried < limit:
            self._near[want] = limit, (found := self.frontier.cheapest(want, limit, self.work))
        return found if self._count(found) <= limit else None

    def build(self, want: Pattern, depth: int) -> ShuffleTerm | None:
        """From pieces. Deep down, or when the effort is spent, the first way that works will do."""
        if want in self._built:
            return self._built[want]
        best = self._built[want] = self.near(want, _NO_LIMIT)
        for parts in pieces(want, self.starts, self._widest):
            is_tired = self.work.done > self._stop
            if self._count(best) <= self._floor or (best and depth and (is_tired or depth > 1)):
                break
            if self.work.done > self._stop + 20 * EFFORT:  # only where no way works
                break
            terms = [self.build(part, depth + 1) for part in parts]
            if None not in terms:
                found = self.frontier.joined(want, [*filter(None, terms)], self.work)
                best = self._built[want] = min(best, found, key=self._count)
        return best

    def undo(self, want: Pattern, limit: int, depth: int) -> Iterator[ShuffleTerm]:
        """Ever shorter programs whose last call takes no constant."""
        for move in self._lasts(want):
            if self._lanes_only and max(move.result, *move.operands).size > self._widest:
                continue
            for first, wanted in self._undone_by(move, want):
                if self.work.done > self._stop:
                    raise _TiredError
                if self._lanes_only and not all(map(self._keeps_lanes, wanted)):
                    continue
                if first:
                    ways = self._with_first(first, wanted[0], limit - 1, depth - 1)
                else:
                    ways = self._making(wanted, limit - 1, depth - 1)
                for operands in ways:
                    found = self.frontier.call(move, want, operands)
                    if self._count(found) <= limit:
                        yield found
                        limit = self._count(found) - 1

    def _undone_by(
        self, move: Move, want: Pattern
    ) -> Iterator[tuple[ShuffleTerm | None, list[Pattern]]]:
        """What the operands must hold. Of a merge, the first is settled, and so is the second."""
        if move.is_fixed:
            yield from ((None, each) for each in operands_wanted(move, want.bytes, self.work))
        elif move.zeros and len(move.operands) == 2:
            for first in self._mergeable(move.result, want):
                if rest := rest_of_merge(move.result, want.bytes, first.holds.bytes):
                    yield first, [rest]

    def _keeps_lanes(self, wanted: Pattern) -> bool:
        size = self._grain
        return all(byte >= ZERO or (byte - i) % size == 0 for i, byte in enumerate(wanted.bytes))

    def _mergeable(self, register: RegisterKind, want: Pattern) -> Iterator[ShuffleTerm]:
        """The values at hand, and those of count 1 that hold nothing but zeros and wanted bytes."""
        yield from self.frontier.hand
        pool = self.frontier.first_calls
        candidates = pool.serving(register)
        for i, byte in enumerate(want.bytes[: register.size]):
            if byte != ANY:
                candidates &= pool[i, bytes([byte])] | pool[i, bytes([ZERO])]
        for number in members(candidates):
            self.work.done += 200
            yield self.frontier.first_call(number)

    def _with_first(
        self, first: ShuffleTerm, rest: Pattern, limit: int, depth: int
    ) -> Iterator[list[ShuffleTerm]]:
        if other := self._solve(rest, limit - self.frontier.count(first), depth):
            yield [first, other]
        if (
            first.place < 0
            and limit >= 2
            and (other := self.frontier.joined(rest, [first], self.work))
        ):
            yield [first, other]

    def _making(
        self, wanted: Sequence[Pattern], limit: int, depth: int
    ) -> Iterator[list[ShuffleTerm]]:
        """Operands that hold what is wanted, for no more than `limit` in all."""
        frontier = self.frontier
        held = [frontier.at_hand(each) for each in wanted]
        lacking = [each for each, term in zip(wanted, held, strict=True) if not term]

        def filled(*terms: ShuffleTerm) -> list[ShuffleTerm]:
            rest = itertools.cycle(terms)
            return [term or next(rest) for term in held]

        if len(lacking) != 2:
            self.work.skipped |= len(lacking) > 2
            if len(lacking) == 1 and (found := self._solve(lacking[0], limit, depth)):
                yield filled(found)
            return
        if (both := unified(*lacking)) and (found := self._solve(both, limit, depth)):
            yield filled(found)
        firsts = [frontier.first_calls.holding(each) for each in lacking]
        self.work.done += 40
        floors = [1 if each else self._floor - 1 for each in firsts]
        one = self._solve(lacking[0], limit - floors[1], depth) if sum(floors) <= limit else None
        if one and (other := self._solve(lacking[1], limit - self._count(one), depth)):
            yield filled(one, other)
        for k in range(2):  # one operand may be made from the other
            might_be = limit >= 2 and firsts[k] and not firsts[1 - k]
            if might_be and (pair := frontier.second_call(lacking[1 - k], 1, firsts[k], self.work)):
                yield filled(*(pair if k == 0 else pair[::-1]))

    def _solve(self, want: Pattern, limit: int, depth: int) -> ShuffleTerm | None:
        found = self.near(want, limit)
        if not depth or min(limit, self._count(found) - 1) < self._floor:
            return found
        tried, best = self._undone.get((want, depth), (-1, None))
        if not best and tried < limit:
            for best in self.undo(want, min(limit, self._count(found) - 1), depth):  # noqa: B007
                pass
            self._undone[want, depth] = limit, best
        return best if self._count(best) <= limit else found

"""Searches among one set of moves, for as long as a fixed amount of work lasts."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress

from .backward import might_chain, operands_wanted, rest_of_merge, unified
from .frontier import Effort, Frontier
from .matching import Cut, could_end_with, members
from .moves import ANY, WIDEST, ZERO, Move, Pattern, RegisterKind
from .pieces import Parts, by_input, pieces
from .terms import ShuffleTerm, before_cut, cut, cut_to_fit

NO_LIMIT = 99
_HOPELESS = 10_000_000  # work after which pieces will not help. It takes a ban to get there


class _TiredError(Exception):
    pass


class Search:
    """It looks only at values that keep lanes of `grain` bytes whole."""

    def __init__(self, frontier: Frontier, grain: int = 1) -> None:
        self.frontier, self.grain, self.work, self._stop = frontier, grain, Effort(), 0
        # The bytes that belong at each place in a lane.
        self._belong = [bytes([*range(i, ZERO, grain), ZERO, ANY]) for i in range(grain)]
        # `near` tries every program with a lower count than this.
        has_constants = any(move.controls for move in frontier.moves)
        self.floor = 2 if frontier.constants_free and has_constants else 3
        self._near: dict[Pattern, tuple[int, ShuffleTerm | None]] = {}
        self._built: dict[Pattern, ShuffleTerm | None] = {}
        self._undone: dict[tuple[Pattern, int], tuple[int, ShuffleTerm | None]] = {}

    def allow(self, effort: int) -> None:
        self._stop = self.work.done + effort

    @property
    def is_tired(self) -> bool:
        return self.work.done > self._stop

    def count(self, term: ShuffleTerm | None) -> int:
        return self.frontier.count(term) if term else NO_LIMIT

    def near(self, want: Pattern, limit: int = NO_LIMIT) -> ShuffleTerm | None:
        """`Frontier.cheapest`, remembered."""
        tried, found = self._near.get(want, (-1, None))
        if not found and tried < limit:
            self._near[want] = limit, (found := self.frontier.cheapest(want, limit, self.work))
        return found if self.count(found) <= limit else None

    def build(
        self, want: Pattern, starts: Sequence[int], widest: int, depth: int = 0
    ) -> ShuffleTerm | None:
        """From pieces. Deep down, or when the effort is spent, few ways are tried."""
        if want in self._built:
            return self._built[want]

        def attempt(parts: Parts) -> None:
            terms: list[ShuffleTerm] = []
            limit = self.count(self._built[want]) - 1
            for part in parts:
                term = self.build(part, starts, widest, depth + 1)
                if not term or self.frontier.count(*terms, term) > limit:
                    return
                terms.append(term)
            if found := self.frontier.joined(want, terms, limit, self.work):
                self._built[want] = found

        self._built[want] = self.near(want)
        for parts in pieces(want, starts, widest):
            best = self._built[want]
            if self.count(best) <= self.floor or self.work.done > _HOPELESS:
                break
            if best and depth and (self.is_tired or depth > 1):
                # The first way that worked will do, unless the textbook one is shorter.
                if self.count(best) > self.floor + 2 and (each := by_input(want, starts)):
                    attempt(each)
                break
            attempt(parts)
        return self._built[want]

    def shorten(self, goal: Pattern, limit: int, depth: int = 1) -> ShuffleTerm | None:
        """The best within the limit that undoing so many last calls finds before it tires."""
        best = None
        with suppress(_TiredError):
            for best in self.undo(goal, limit, depth):
                if self.count(best) <= self.floor:
                    break
        return best

    def can_rule_out_floor(self, goal: Pattern) -> bool:
        """Whether `shorten` tries every program of count `floor` that could make the goal.

        It does not undo a call that takes a constant, nor a merge of three.
        """
        lasts = self._lasts(goal)
        if any(move.zeros and len(move.operands) > 2 for move in lasts):
            return False
        return not might_chain(self.frontier, goal, [move for move in lasts if move.controls])

    def _lasts(self, want: Pattern) -> list[Move]:
        moves, widens = self.frontier.moves, self.frontier.widens
        return [move for move in moves if could_end_with(move, want, widens)]

    def undo(self, want: Pattern, limit: int, depth: int) -> Iterator[ShuffleTerm]:
        """Ever shorter programs whose last call takes no constant."""
        seen = set()  # a wide instruction often asks the same of its operands as a narrow one
        for move in self._lasts(want):
            for first, asked in self._undone_by(move, want):
                if self.is_tired:
                    raise _TiredError
                wanted = [*map(self._plain, asked)]
                if (first, *wanted) in seen or not all(map(self._keeps_lanes, wanted)):
                    continue
                seen.add((first, *wanted))
                if first:
                    ways = self._with_first(first, wanted[0], limit - 1, depth - 1)
                else:
                    ways = self._making(wanted, limit - 1, depth - 1)
                for operands in ways:
                    for k, each in enumerate(asked, start=bool(first)):
                        operands[k] = cut_to_fit(operands[k], each, self.frontier.cuts)
                    found = self.frontier.call(move, want, operands)
                    if self.count(found) <= limit:
                        yield found
                        limit = self.count(found) - 1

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

    def _plain(self, want: Pattern) -> Pattern:
        """Where casts widen for free, only the bytes that are wanted say how wide a register is."""
        if want.register.is_scalar or not self.frontier.widens:
            return want
        want = before_cut(want, self.frontier.cuts)
        return Pattern(RegisterKind(len(want.bytes.rstrip(bytes([ANY])))), want.bytes)

    def _keeps_lanes(self, wanted: Pattern) -> bool:
        places = enumerate(self._belong)
        return not any(wanted.bytes[i :: len(self._belong)].strip(own) for i, own in places)

    def _mergeable(self, register: RegisterKind, want: Pattern) -> Iterator[ShuffleTerm]:
        """The values at hand, and those of count 1 that hold nothing but zeros and wanted bytes."""
        yield from self.frontier.serving(register)
        whole = self.frontier.first_calls
        cuts = {size: Cut(whole, size) for size in self.frontier.cuts if size < register.size}
        for size, pool in {WIDEST: whole, **cuts}.items():
            candidates = pool.serving(register)
            for i, byte in enumerate(want.bytes[: register.size]):
                if byte != ANY:
                    candidates &= pool[i, bytes([byte])] | pool[i, bytes([ZERO])]
            for number in members(candidates):
                self.work.done += 200
                yield cut(self.frontier.first_call(number), size)

    def _with_first(
        self, first: ShuffleTerm, rest: Pattern, limit: int, depth: int
    ) -> Iterator[list[ShuffleTerm]]:
        if other := self._solve(rest, limit - self.frontier.count(first), depth):
            yield [first, other]
        if (
            first.uncut.place < 0
            and limit >= 2
            and (other := self.frontier.joined(rest, [first], limit, self.work))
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
        floors = [1 if each else self.floor - 1 for each in firsts]
        one = self._solve(lacking[0], limit - floors[1], depth) if sum(floors) <= limit else None
        if one and (other := self._solve(lacking[1], limit - self.count(one), depth)):
            yield filled(one, other)
        for k in range(2):  # one operand may be made from the other
            might_be = limit >= 2 and firsts[k] and not firsts[1 - k]
            if might_be and (pair := frontier.second_call(lacking[1 - k], 1, firsts[k], self.work)):
                yield filled(*(pair if k == 0 else pair[::-1]))

    def _solve(self, want: Pattern, limit: int, depth: int) -> ShuffleTerm | None:
        found = self.near(want, limit)
        if not depth or min(limit, self.count(found) - 1) < self.floor:
            return found
        tried, best = self._undone.get((want, depth), (-1, None))
        if not best and tried < limit:
            for best in self.undo(want, min(limit, self.count(found) - 1), depth):  # noqa: B007
                pass
            self._undone[want, depth] = limit, best
        return best if self.count(best) <= limit else found

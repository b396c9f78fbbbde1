"""Forwards from the values at hand: all that one call makes, and all that one more makes of it."""

from __future__ import annotations

import bisect
import itertools
import operator
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property, reduce
from typing import NamedTuple

import numpy as np

from vectutor.isa.family import Intrinsic
from vectutor.support.types import Array

from .matching import (
    ALL,
    NO_OPERAND,
    Cut,
    Few,
    Many,
    Pool,
    call,
    can_serve,
    could_end_with,
    fitting,
    members,
)
from .moves import ANY, JUNK, WIDEST, ZERO, Move, Pattern, RegisterKind
from .terms import ZEROS, ShuffleTerm, count, cut

_TRIES = 8  # of the candidates that fit, how many are looked at


class Effort:
    """Counts the choices tried, so that a search stops at the same place on every machine."""

    def __init__(self) -> None:
        self.done = 0
        self.skipped = False  # whether a candidate was passed over that might have served


class _Operands(NamedTuple):
    places: tuple[int, ...]  # among the values at hand; just past them, the first call and its cuts
    others: frozenset[int]  # those that are at hand
    pools: list[Pool]
    serving: int  # the first calls whose register will do


class Frontier:
    """`moves` has the intrinsic to call for each, with those that read best first.

    Any value may be cut to one of the sizes in `cuts`.
    """

    def __init__(
        self,
        at_hand: Sequence[Pattern],
        moves: Mapping[Move, Intrinsic],
        widens: bool,
        constants_free: bool,
        cuts: Sequence[int] = (),
    ) -> None:
        self.widens, self.constants_free, self.cuts = widens, constants_free, cuts
        self.hand = [ShuffleTerm(pattern, place=i) for i, pattern in enumerate(at_hand)]
        self.hand = self.with_cuts([*self.hand, *[ZEROS] * constants_free])
        self.moves = dict(sorted(moves.items(), key=lambda pair: len(pair[0].controls)))
        self._alone = [Few([(term.holds, ALL)], widens) for term in self.hand]
        self._combined: dict[int, list[Few]] = {}
        self._second_calls = cache(self._seconds)

    def with_cuts(self, terms: Sequence[ShuffleTerm]) -> list[ShuffleTerm]:
        return [*dict.fromkeys([*terms, *(cut(t, size) for size in self.cuts for t in terms)])]

    def count(self, *terms: ShuffleTerm) -> int:
        return count(terms, self.constants_free)

    def price(self, move: Move) -> int:
        return 1 if self.constants_free else 1 + len(move.controls)

    def call(self, move: Move, want: Pattern, operands: Sequence[ShuffleTerm]) -> ShuffleTerm:
        found = call(self.moves[move], move, want.bytes, operands)
        assert found
        return found

    def at_hand(self, want: Pattern) -> ShuffleTerm | None:
        pairs = zip(self.hand, self._alone, strict=True)
        return next((term for term, pool in pairs if pool.holding(want)), None)

    def cheapest(self, want: Pattern, limit: int, work: Effort) -> ShuffleTerm | None:
        """Among programs of one call, and of two whose first takes no constant."""
        work.done += 10
        if (found := self.at_hand(want)) or limit < 1:
            return found
        if candidates := self.first_calls.holding(want):
            return self.first_call(next(members(candidates)))
        for price in range(1, min(limit, 4) + 1):
            moves = [move for move in self.moves if move.controls and self.price(move) == price]
            for move, ways in self.last_calls(want, moves, self.hand, self._combined, work):
                calls = (call(self.moves[move], move, want.bytes, each) for each in ways)
                if found := next(filter(None, calls), None):
                    return found
            if pair := self.second_call(want, price - 1, ALL, work):
                return pair[1]
        return None

    def second_call(
        self, want: Pattern, price: int, firsts: int, work: Effort
    ) -> tuple[ShuffleTerm, ShuffleTerm] | None:
        """A first call from among `firsts`, and one of this price that makes `want` with it."""
        symbols = {*want.bytes} - {ZERO, ANY}
        able: dict[frozenset[int], int] = {}  # those with each byte that the other operands lack
        for move, ways in self._second_calls(price).items():
            if not could_end_with(move, want, self.widens):
                continue
            for places, others, pools, serving in ways:
                if others not in able:
                    lacking = symbols.difference(*(self.hand[i].holds.bytes for i in others))
                    able[others] = firsts & self.first_calls.with_all_of(lacking)
                    work.done += len(lacking) // 2
                work.done += 1
                if not (alive := able[others] & serving):
                    continue
                alive, done = fitting(move, want.bytes, pools, alive)
                work.done += done + 3
                for term in map(self.first_call, itertools.islice(members(alive), _TRIES)):
                    values = [*self.hand, term, *(cut(term, size) for size in self.cuts)]
                    operands = [values[place] for place in places]
                    if found := call(self.moves[move], move, want.bytes, operands):
                        return term, found
                work.skipped |= alive.bit_count() > _TRIES
        return None

    def _seconds(self, price: int) -> dict[Move, list[_Operands]]:
        """Each move of a price, with each way to take operands of which one is the first call."""
        first, whole = len(self.hand), self.first_calls
        pools = [*self._alone, whole, *(Cut(whole, size) for size in self.cuts)]
        sizes = [*(t.holds.register.size * bool(t.operands) for t in self.hand), 0, *self.cuts]
        found: dict[Move, list[_Operands]] = {}
        for move in (move for move in self.moves if self.price(move) == price):
            # Only AVX-512 has three operands. With cuts, they would make too many ways.
            seen = [each.size if len(move.operands) < 3 else 1 for each in move.operands]
            usable = [
                [i for i, pool in enumerate(pools) if sizes[i] < size and pool.serving(register)]
                for register, size in zip(move.operands, seen, strict=True)
            ]
            for places in itertools.product(*usable):
                pairs = zip(places, move.operands, strict=True)
                if firsts := [pools[i].serving(register) for i, register in pairs if i >= first]:
                    others = frozenset(i for i in places if i < first)
                    own = [*(pools[i] for i in places), NO_OPERAND]
                    way = _Operands(places, others, own, reduce(operator.and_, firsts))
                    found.setdefault(move, []).append(way)
        return found

    def joined(
        self, want: Pattern, parts: Sequence[ShuffleTerm], limit: int, work: Effort
    ) -> ShuffleTerm | None:
        """The cheapest way to end with one call on some parts, if that is within the limit.

        It may take the place of a part's own last call, as a masked one does.
        """
        inner = (each for part in parts for each in part.operands)
        terms = self.with_cuts([*parts, *inner, *self.hand, ZEROS])
        moves = [move for move in self.moves if len(move.operands) <= 3]
        best, counts = None, cache(self.count)
        for move, ways in self.last_calls(want, moves, terms, {}, work):
            for operands in sorted(ways, key=lambda each: counts(*each)):
                if counts(*operands) >= limit:
                    break
                work.done += 300
                if found := call(self.moves[move], move, want.bytes, operands):
                    if self.count(found) <= limit:
                        best, limit = found, self.count(found) - 1
                    break
        return best

    def last_calls(
        self,
        want: Pattern,
        moves: Sequence[Move],
        terms: Sequence[ShuffleTerm],
        combined: dict[int, list[Few]],
        work: Effort,
    ) -> Iterator[tuple[Move, list[list[ShuffleTerm]]]]:
        """Each move that fits, with the ways in which it can take operands from among the terms."""
        for move in moves:
            if not could_end_with(move, want, self.widens):
                continue
            if (arity := len(move.operands)) not in combined:
                combined[arity] = _combinations(terms, arity, self.widens)
            pools, alive, size = combined[arity], ALL, len(terms)
            for pool, register in zip(pools, move.operands, strict=True):
                alive &= pool.serving(register)
            alive, done = fitting(move, want.bytes, [*pools, NO_OPERAND], alive)
            work.done += done + 10
            if numbers := [*members(alive)]:
                digits = range(arity)[::-1]
                yield move, [[terms[n // size**k % size] for k in digits] for n in numbers]

    @property
    def first_calls(self) -> Many:
        """All that a program of count 1 makes, but for those that take a free constant."""
        return self._first[0]

    def first_call(self, number: int) -> ShuffleTerm:
        _, rows, starts, makers = self._first
        move, operands = makers[bisect.bisect(starts, number) - 1]
        if move is None:
            return ZEROS
        want = rows[number].tobytes().replace(bytes([JUNK]), bytes([ANY]))
        return self.call(move, Pattern(move.result, want), operands)

    @cached_property
    def _first(
        self,
    ) -> tuple[Many, Array, list[int], list[tuple[Move | None, Sequence[ShuffleTerm]]]]:
        rows, starts = [ZEROS.holds.bytes], [0]
        makers: list[tuple[Move | None, Sequence[ShuffleTerm]]] = [(None, ())]
        registers = {ZEROS.holds.register: 1}
        seen: dict[RegisterKind, set[bytes]] = {}
        for move in (move for move in self.moves if not move.controls):
            known = seen.setdefault(move.result, set())
            for operands in itertools.product(*map(self.serving, move.operands)):
                made = _everything_made(move, operands).view(f"V{WIDEST}").ravel().tolist()
                if new := [row for row in dict.fromkeys(made) if row not in known]:
                    known.update(new)
                    added = ((1 << len(new)) - 1) << len(rows)
                    registers[move.result] = registers.get(move.result, 0) | added
                    starts.append(len(rows))
                    makers.append((move, operands))
                    rows += new
        array = np.frombuffer(b"".join(rows), np.uint8).reshape(-1, WIDEST)
        return Many(array, registers, self.widens), array, starts, makers

    def serving(self, register: RegisterKind) -> list[ShuffleTerm]:
        """The values at hand that could be such an operand, but for cuts that it would not see."""
        usable = (t for t in self.hand if can_serve(t.holds.register, register, self.widens))
        return [t for t in usable if not t.operands or t.holds.register < register]


def _combinations(terms: Sequence[ShuffleTerm], arity: int, widens: bool) -> list[Few]:
    """A pool for each operand. The digits of a candidate's number are the terms, in order."""
    size, pools = len(terms), []
    for k in reversed(range(arity)):
        span = size**k
        zeroth = sum(((1 << span) - 1) << start for start in range(0, size**arity, span * size))
        pools.append(Few([(t.holds, zeroth << i * span) for i, t in enumerate(terms)], widens))
    return pools


def _everything_made(move: Move, operands: Sequence[ShuffleTerm]) -> Array:
    """A row for each immediate, of a move that takes no constant."""
    content = move.content([term.holds for term in operands])
    offered = content[move.every_route]
    made = np.full((len(offered), WIDEST), ZERO, np.uint8)
    made[:, : move.result.size] = JUNK if move.zeros else offered[:, 0]
    for number, needed in enumerate(move.zeros):
        is_met = [all(content[place] == ZERO for place in places) for places in needed]
        made[:, np.flatnonzero(is_met)] = offered[:, number, is_met]
    return made

"""Forwards from the values at hand: all that one call makes, and all that one more makes of it."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from vectutor.isa.family import Intrinsic
from vectutor.support.types import Array

from .matching import ALL, NO_OPERAND, Few, Many, call, can_serve, could_end_with, fitting, members
from .moves import ANY, JUNK, WIDEST, ZERO, Move, Pattern, RegisterKind
from .terms import ZEROS, ShuffleTerm, count

_TRIES = 8  # of the candidates that fit, how many are looked at


class Effort:
    """Counts the choices tried, so that a search stops at the same place on every machine."""

    def __init__(self) -> None:
        self.done = 0
        self.skipped = False  # whether a candidate was passed over that might have served


class Frontier:
    """`moves` has the intrinsic to call for each, with those that read best first."""

    def __init__(
        self,
        at_hand: Sequence[Pattern],
        moves: Mapping[Move, Intrinsic],
        widens: bool,
        constants_free: bool,
    ) -> None:
        self.hand = [ShuffleTerm(pattern, place=i) for i, pattern in enumerate(at_hand)]
        self.hand += [ZEROS] * constants_free
        self.widens, self.constants_free = widens, constants_free
        self.moves = dict(sorted(moves.items(), key=lambda pair: len(pair[0].controls)))
        self._alone = [Few([(term.holds, ALL)], widens) for term in self.hand]
        self._combined: dict[int, list[Few]] = {}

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
            if found := next(self._last_calls(want, moves, self.hand, self._combined, work), None):
                return found
            if pair := self.second_call(want, price - 1, ALL, work):
                return pair[1]
        return None

    def second_call(
        self, want: Pattern, price: int, firsts: int, work: Effort
    ) -> tuple[ShuffleTerm, ShuffleTerm] | None:
        """A first call from among `firsts`, and one of this price that makes `want` with it."""
        pools, first = [*self._alone, self.first_calls], len(self.hand)
        for move, intrinsic in self.moves.items():
            if self.price(move) != price or not could_end_with(move, want, self.widens):
                continue
            for places in self._places_with_first(move):
                alive = firsts
                for place, register in zip(places, move.operands, strict=True):
                    alive &= pools[place].serving(register)
                alive, done = fitting(
                    move, want.bytes, [*(pools[place] for place in places), NO_OPERAND], alive
                )
                work.done += done + 5
                for term in map(self.first_call, itertools.islice(members(alive), _TRIES)):
                    operands = [term if place == first else self.hand[place] for place in places]
                    if found := call(intrinsic, move, want.bytes, operands):
                        return term, found
                work.skipped |= alive.bit_count() > _TRIES
        return None

    def _places_with_first(self, move: Move) -> list[tuple[int, ...]]:
        first = len(self.hand)
        every = itertools.product(range(first + 1), repeat=len(move.operands))
        return [places for places in every if first in places]

    def joined(
        self, want: Pattern, parts: Sequence[ShuffleTerm], work: Effort
    ) -> ShuffleTerm | None:
        """The cheapest way to end with one call on some parts.

        It may take the place of a part's own last call, as a masked one does.
        """
        inner = (each for part in parts for each in part.operands)
        terms = [*dict.fromkeys([*parts, *inner, *self.hand, ZEROS])]
        moves = [move for move in self.moves if len(move.operands) <= 3]
        return min(self._last_calls(want, moves, terms, {}, work), key=self.count, default=None)

    def _last_calls(
        self,
        want: Pattern,
        moves: Sequence[Move],
        terms: Sequence[ShuffleTerm],
        combined: dict[int, list[Few]],
        work: Effort,
    ) -> Iterator[ShuffleTerm]:
        """Here a candidate is a way to take the operands from among the terms."""
        for move in moves:
            if not could_end_with(move, want, self.widens):
                continue
            if (arity := len(move.operands)) not in combined:
                combined[arity] = _combinations(terms, arity, self.widens)
            pools, alive = combined[arity], ALL
            for pool, register in zip(pools, move.operands, strict=True):
                alive &= pool.serving(register)
            alive, done = fitting(move, want.bytes, [*pools, NO_OPERAND], alive)
            work.done += done + 5
            ways = (
                [terms[number // len(terms) ** k % len(terms)] for k in range(arity)]
                for number in members(alive)
            )
            for operands in sorted(ways, key=lambda each: self.count(*each)):
                work.done += 200
                if found := call(self.moves[move], move, want.bytes, operands):
                    yield found
                    break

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
            for operands in itertools.product(*map(self._serving, move.operands)):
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

    def _serving(self, register: RegisterKind) -> list[ShuffleTerm]:
        return [t for t in self.hand if can_serve(t.holds.register, register, self.widens)]


def _combinations(terms: Sequence[ShuffleTerm], arity: int, widens: bool) -> list[Few]:
    """A pool for each operand. Digit k of a candidate's number is the term that operand k is."""
    size, pools = len(terms), []
    for k in range(arity):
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

"""Asks of many candidates at once whether a move makes a pattern from them.

A set of candidates is an integer with a bit for each, so one `&` tests thousands.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from vectutor.isa.family import Intrinsic
from vectutor.support.types import Array

from .moves import ANY, JUNK, ZERO, Move, MoveCell, Option, Pattern, RegisterKind, kept_in_order
from .terms import ZEROS, ShuffleTerm

ALL = -1
_ZERO, _BLANKS = bytes([ZERO]), bytes([ZERO, ANY])


def members(candidates: int) -> Iterator[int]:
    while candidates:
        lowest = candidates & -candidates
        yield lowest.bit_length() - 1
        candidates ^= lowest


def can_serve(have: RegisterKind, want: RegisterKind, widens: bool) -> bool:
    """Whether casts alone make one kind of register of the other."""
    is_large_enough = have.size >= want.size or (widens and not have.is_scalar)
    return have.is_scalar == want.is_scalar and is_large_enough


class Pool(dict[tuple[int, bytes], int]):
    """`pool[offset, part]` is the candidates that hold `part` of a pattern at `offset`."""

    def __init__(self, registers: dict[RegisterKind, int], widens: bool) -> None:
        self._registers, self._widens = registers, widens
        self._serving: dict[RegisterKind, int] = {}

    def __missing__(self, key: tuple[int, bytes]) -> int:
        offset, part = key
        found = ALL
        if len(part) == 1:
            return self.setdefault(key, ALL if part[0] == ANY else self._having(offset, part[0]))
        for i in range(len(part)):
            if part[i] != ANY and not (found := found & self[offset + i, part[i : i + 1]]):
                break
        return self.setdefault(key, found) if len(part) <= 8 else found  # long ones seldom recur

    def _having(self, offset: int, byte: int) -> int:
        raise NotImplementedError

    def serving(self, want: RegisterKind) -> int:
        if want not in self._serving:
            self._serving[want] = 0
            for have, candidates in self._registers.items():
                self._serving[want] |= candidates * can_serve(have, want, self._widens)
        return self._serving[want]

    def holding(self, want: Pattern) -> int:
        return self.serving(want.register) & self[0, want.bytes[: want.register.size]]


class Few(Pool):
    """Some patterns, each of which stands for a set of candidates."""

    def __init__(self, patterns: Sequence[tuple[Pattern, int]], widens: bool = True) -> None:
        registers: dict[RegisterKind, int] = {}
        for pattern, candidates in patterns:
            registers[pattern.register] = registers.get(pattern.register, 0) | candidates
        super().__init__(registers, widens)
        self._patterns = [(pattern.bytes, candidates) for pattern, candidates in patterns]

    def _having(self, offset: int, byte: int) -> int:
        return sum([candidates for held, candidates in self._patterns if held[offset] == byte])


class Many(Pool):
    """A candidate for each row of bytes."""

    def __init__(self, rows: Array, registers: dict[RegisterKind, int], widens: bool) -> None:
        super().__init__(registers, widens)
        self._columns = np.ascontiguousarray(rows.T)
        self._anywhere: dict[int, int] = {}

    def _having(self, offset: int, byte: int) -> int:
        return _as_set(self._columns[offset] == byte)

    def with_all_of(self, wanted: Iterable[int]) -> int:
        """The candidates that hold each of these bytes somewhere."""
        found = ALL
        for byte in wanted:
            if byte not in self._anywhere:
                self._anywhere[byte] = _as_set((self._columns == byte).any(axis=0))
            found &= self._anywhere[byte]
        return found


class Cut(Pool):
    """The candidates of another pool, each with zeros from `size` up."""

    def __init__(self, whole: Pool, size: int) -> None:
        super().__init__({RegisterKind(size): whole.serving(RegisterKind(size))}, widens=True)
        self._whole, self._size = whole, size

    def _having(self, offset: int, byte: int) -> int:
        return self._whole[offset, bytes([byte])] if offset < self._size else ALL * (byte == ZERO)


def _as_set(flags: Array) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


NO_OPERAND = Few([(ZEROS.holds, ALL)])  # last among the pools, where a run of zeros looks


def could_end_with(move: Move, want: Pattern, widens: bool) -> bool:
    beyond = want.bytes[move.result.size :].strip(_BLANKS)
    return not beyond and can_serve(move.result, want.register, widens)


def fitting(move: Move, want: bytes, pools: Sequence[Pool], alive: int) -> tuple[int, int]:
    """The candidates from which the move can make `want`, and the work that it took to tell.

    There is a pool for each operand, and then NO_OPERAND. For a move that keeps order, this may
    give too many.
    """
    work = 0
    for rows in move.fields.values():
        by_some_row = 0
        for _, cells in rows:
            by_row = alive
            for start, stop, choices in cells:
                if want.count(ANY, start, stop) == stop - start:
                    continue
                work += len(choices)
                by_cell = 0
                for _, runs, zeros in choices:
                    left = by_row
                    for begin, end, operand, offset in runs:
                        if not (left := left & pools[operand][offset, want[begin:end]]):
                            break
                    else:
                        for operand, offset in zeros:
                            left &= pools[operand][offset, _ZERO]
                        if (by_cell := by_cell | left) == by_row:
                            break
                if not (by_row := by_cell):
                    break
            if (by_some_row := by_some_row | by_row) == alive:
                break
        if not (alive := by_some_row):
            break
    return alive, work


def call(
    intrinsic: Intrinsic, move: Move, want: bytes, operands: Sequence[ShuffleTerm]
) -> ShuffleTerm | None:
    """The call that makes `want` from these operands, with its immediates and constants."""
    content = move.content([term.holds for term in operands])
    if move.order:
        return _call_keeping_order(intrinsic, move, want, operands, content)
    pools = [*(Few([(term.holds, ALL)]) for term in operands), NO_OPERAND]
    immediates = np.zeros(len(move.immediates[0]), np.int64)
    made, picks = np.full(move.result.size, JUNK, np.uint8), dict[int, int]()
    for shift, rows in move.fields.items():
        for number, cells in rows:
            chosen = _choices(cells, want, pools, is_free=move.is_fixed and not move.zeros)
            if chosen is not None:
                immediates |= np.array(move.immediates[number], np.int64) << shift
                for (start, stop, _), choice in chosen:
                    made[start:stop] = content[move.routes[number, choice.number, start:stop]]
                    picks[start // move.cell] = choice.number
                break
        else:
            return None
    cells_picked = [picks.get(i) for i in range(move.result.size // move.cell)]
    constants = tuple(
        tuple(None if pick is None else move.lanes[pick][i] for pick in cells_picked)
        for i in range(len(move.controls))
    )
    holds = Pattern.of(move.result, made.tobytes(), ZERO)
    return ShuffleTerm(
        holds, intrinsic, move, tuple(operands), tuple(immediates.tolist()), constants
    )


def _choices(
    cells: Sequence[MoveCell], want: bytes, pools: Sequence[Pool], is_free: bool
) -> list[tuple[MoveCell, Option]] | None:
    """One for each cell. Where nothing is wanted, a choice is left open, unless it `is_free`."""

    def fits(choice: Option) -> bool:
        parts = [(k, offset, want[begin:end]) for begin, end, k, offset in choice.runs]
        parts += [(k, offset, _ZERO) for k, offset in choice.zeros]
        return all(pools[k][offset, part] for k, offset, part in parts)

    chosen = []
    for cell in cells:
        if is_free or want.count(ANY, cell.start, cell.stop) < cell.stop - cell.start:
            if (choice := next(filter(fits, cell.choices), None)) is None:
                return None
            chosen.append((cell, choice))
    return chosen


def _call_keeping_order(
    intrinsic: Intrinsic, move: Move, want: bytes, operands: Sequence[ShuffleTerm], content: Array
) -> ShuffleTerm | None:
    """Tries every mask, since each lane depends on all of it."""
    count = move.result.size // move.cell
    offered = content[move.routes[0]].reshape(-1, count, move.cell)
    wanted = np.frombuffer(want, np.uint8)[: move.result.size].reshape(count, -1)
    fits = ((offered == wanted) | (wanted == ANY)).all(axis=2)
    masks, taken = _every_mask(move.order, count)
    left = np.arange(len(masks))
    for lane in range(count):
        left = left[fits[taken[left, lane], lane]]
    if not left.size:
        return None
    holds = Pattern.of(move.result, offered[taken[left[0]], np.arange(count)].tobytes(), ZERO)
    mask = tuple(map(int, masks[left[0]]))
    return ShuffleTerm(holds, intrinsic, move, tuple(operands), (), (mask,))


@cache
def _every_mask(order: str, count: int) -> tuple[Array, Array]:
    assert count <= 16  # those of more lanes are in no target
    masks = (np.arange(1 << count)[:, None] >> np.arange(count)) % 2 == 1
    return masks, kept_in_order(order, masks).astype(np.int8)

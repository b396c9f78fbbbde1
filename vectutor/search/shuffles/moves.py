"""What the search works with: patterns of bytes, and the moves that an intrinsic can make."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from vectutor.support.types import Array

# In a pattern, any smaller number is a byte of the inputs, laid end to end. In a route, it is a
# byte of the operands, laid end to end.
ZERO = 253
ANY = 254  # wanted: any byte will do
JUNK = 255  # at hand: a byte that is of no use

WIDEST = 64  # bytes. Every pattern is padded to this


class RegisterKind(NamedTuple):
    size: int  # in bytes
    is_scalar: bool = False


class Pattern(NamedTuple):
    """What a register holds, or should."""

    register: RegisterKind
    bytes: bytes

    @staticmethod
    def of(register: RegisterKind, content: Iterable[int], padding: int = ANY) -> Pattern:
        return Pattern(register, bytes(content).ljust(WIDEST, bytes([padding])))

    @staticmethod
    def numbered(registers: Sequence[RegisterKind]) -> list[Pattern]:
        """Inputs, whose bytes count up from 0."""
        numbers = itertools.count()
        return [Pattern.of(each, itertools.islice(numbers, each.size), ZERO) for each in registers]


class ByteRun(NamedTuple):
    """Bytes `start` to `stop` of the result are those of an operand from `offset` on."""

    start: int
    stop: int
    operand: int  # -1 for zeros
    offset: int


class Option(NamedTuple):
    """One way to fill a cell of the result."""

    number: int
    runs: tuple[ByteRun, ...]
    zeros: tuple[tuple[int, int], ...]  # each operand and offset that has to hold a zero


class MoveCell(NamedTuple):
    start: int
    stop: int
    choices: tuple[Option, ...]


class RouteRow(NamedTuple):
    """What one value of a field of the immediate does to the bytes that the field governs."""

    number: int
    cells: tuple[MoveCell, ...]


@dataclass(frozen=True, eq=False)
class Move:
    """All the ways in which an intrinsic moves bytes. Names that do the same share one.

    Each field of the immediate picks a row of `routes`, for the bytes that it governs. Each cell
    of the result then has a choice of its own: the lane of a constant makes it, or else whichever
    operands hold zeros there.
    """

    operands: tuple[RegisterKind, ...]
    result: RegisterKind
    routes: Array  # rows × choices × bytes of the result
    immediates: Sequence[Sequence[int]]  # for each row, those of the call
    shifts: Sequence[int]  # for each byte, the lowest bit of its field
    cell: int  # bytes
    controls: Sequence[int] = ()  # the parameters that are constant registers
    lanes: Sequence[Sequence[int | None]] = ()  # for each choice, a lane of each; None for any
    zeros: Sequence[Sequence[Sequence[int]]] = ()  # for each choice and byte, what has to be 0
    order: str = ""  # "compress" or "expand", whose cells cannot choose apart from each other

    @staticmethod
    def from_data(data: dict[str, Any]) -> Move:
        fields: dict[str, Any] = {
            "operands": tuple(RegisterKind(*each) for each in data["operands"]),
            "result": RegisterKind(*data["result"]),
            "routes": np.array([[list(bytes.fromhex(r)) for r in row] for row in data["routes"]]),
        }
        return Move(**data | fields)

    @property
    def is_fixed(self) -> bool:
        """Whether the immediates alone settle the route."""
        return len(self.routes[0]) == 1

    @cached_property
    def starts(self) -> list[int]:
        """Of each operand, among their bytes laid end to end; and the end."""
        return [0, *itertools.accumulate(each.size for each in self.operands)]

    def content(self, operands: Sequence[Pattern]) -> Array:
        """The byte that each number of a route stands for, given what the operands hold."""
        parts = [p.bytes[: each.size] for p, each in zip(operands, self.operands, strict=True)]
        return np.frombuffer(b"".join(parts).ljust(256, bytes([ZERO])), np.uint8)

    @cached_property
    def fields(self) -> dict[int, list[RouteRow]]:
        """The rows of each field, by its lowest bit, in the form that the search walks."""
        spans: dict[int, list[tuple[int, int]]] = {}
        start = 0
        for (shift, _), members in itertools.groupby(
            (shift, i // self.cell) for i, shift in enumerate(self.shifts)
        ):
            stop = start + len(list(members))
            spans.setdefault(shift, []).append((start, stop))
            start = stop
        routes = self.routes.tolist()
        return {
            shift: [
                RouteRow(number, tuple(self._cell(row, *span) for span in own))
                for number, row in enumerate(routes)
            ]
            for shift, own in spans.items()
        }

    def _cell(self, row: list[list[int]], start: int, stop: int) -> MoveCell:
        choices: dict[object, Option] = {}
        for number, route in enumerate(row):
            runs: list[ByteRun] = []
            for i in range(start, stop):
                operand, offset = self.places[route[i]]
                last = runs[-1] if runs else None
                if (
                    last
                    and last.operand == operand
                    and (operand < 0 or offset - last.offset == i - last.start)
                ):
                    runs[-1] = ByteRun(last.start, i + 1, operand, last.offset)
                else:
                    runs.append(ByteRun(i, i + 1, operand, offset))
            needed = self.zeros[number][start:stop] if self.zeros else ()
            zeros = tuple(self.places[place] for each in needed for place in each)
            choices.setdefault((*runs, zeros), Option(number, tuple(runs), zeros))
        return MoveCell(start, stop, tuple(choices.values()))

    @cached_property
    def places(self) -> dict[int, tuple[int, int]]:
        """The operand and the offset that each number of a route stands for."""
        every = ((k, i) for k, each in enumerate(self.operands) for i in range(each.size))
        return {**dict(enumerate(every)), ZERO: (-1, 0)}

    @cached_property
    def sources(self) -> list[list[int]]:
        """For each byte of the result, all that some row and choice take it from."""
        return [sorted({*each}) for each in self.routes.reshape(-1, self.result.size).T.tolist()]

    @cached_property
    def every_route(self) -> Array:
        """Immediates × choices × bytes."""
        fields = sorted(set(self.shifts))
        rows = np.indices([len(self.routes)] * len(fields)).reshape(len(fields), -1).T
        picked = rows[:, [fields.index(shift) for shift in self.shifts]]
        routes: Array = self.routes[picked, :, np.arange(self.result.size)].transpose(0, 2, 1)
        return routes


def grain_of(rows: Array) -> int:
    """The size of the largest lanes that every one of some routes or patterns keeps whole."""
    rows, size = rows.astype(np.int64), 1
    while rows.shape[1] % (2 * size) == 0:
        lanes = rows.reshape(-1, 2 * size)
        first = lanes[:, :1]
        counts_up = (lanes == first + np.arange(2 * size)) & (first % (2 * size) == 0)
        if not np.where(first >= ZERO, lanes == first, counts_up).all():
            break
        size *= 2
    return size


def kept_in_order(order: str, masks: Array) -> Array:
    """For each mask, the lane that each lane of a compress or an expand takes; -1 for none."""
    if order == "expand":
        return np.where(masks, masks.cumsum(axis=1) - 1, -1)
    is_filled = np.arange(masks.shape[1]) < masks.sum(axis=1, keepdims=True)
    return np.where(is_filled, np.argsort(~masks, axis=1, kind="stable"), -1)

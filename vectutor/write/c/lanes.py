"""How a value of the model is held in C, and how its lanes are picked out and put together."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from vectutor.core.origin import Data
from vectutor.core.value import Vec
from vectutor.support.c_layout import padded, row_lanes
from vectutor.support.types import I1, I32, Element, Type

from .casts import Casts, bare
from .expressions import Expr
from .literals import literal
from .names import identifier
from .types import Declarations, TypeName, bools, integer, scalar


class Pick(NamedTuple):
    """A lane of a row, or with no index a scalar."""

    source: Expr
    lane: int | None = None


@dataclass(eq=False)
class Held:
    """In at least one of three ways. Moves compose as `picks`, until rows are needed.

    A row may have any C type of its size. A row of i1 is lanes of 0 and -1, or an integer's bits.
    """

    type: Type
    rows: Sequence[Expr] | None = None
    picks: Sequence[Pick | None] | None = None  # None for a lane of poison
    known: Vec | None = None

    @property
    def splat(self) -> int | None:
        """The bits of every lane, if they are known and the same."""
        if self.known is None or self.type.element.pointee:
            return None
        bits = self.known.data.bits
        return int(bits[0]) if (bits == bits[0]).all() else None

    @property
    def is_poison(self) -> bool:
        return self.known is not None and bool(self.known.data.poison.all())


def known(type: Type, data: Data) -> Held:
    return Held(type, known=Vec(type, data))


class Shuffles(Casts):
    def __init__(self, declarations: Declarations, pointer: Callable[[int, Element], Expr]) -> None:
        super().__init__(declarations)
        self._pointer_to = pointer
        self._constants: dict[Any, Expr] = {}

    def forget_constants(self) -> None:
        """So that the next use of one spells it again."""
        self._constants, self._in_op = {}, {}

    def picks(self, held: Held) -> Sequence[Pick | None]:
        element = held.type.element
        if held.picks is not None:
            return held.picks
        if held.known is not None:
            data = held.known.data
            bits = (data.bits & ~data.unknown).tolist()
            made = {each: Pick(self._constant(element, each)) for each in set(bits)}
            return [None if bad else made[x] for x, bad in zip(bits, data.poison, strict=True)]
        rows = self.rows(held)
        if not held.type.shape:
            return [Pick(rows[0])]
        return [Pick(row, lane) for row in rows for lane in range(row_lanes(held.type))]

    def _constant(self, element: Element, bits: int) -> Expr:
        return self._pointer_to(bits, element) if element.pointee else literal(element, bits)

    def scalars(self, held: Held) -> list[Expr]:
        return [self.scalar_of(pick, held.type.element) for pick in self.picks(held)]

    def scalar_of(self, pick: Pick | None, element: Element) -> Expr:
        if pick is None:
            return self._constant(element, 0)
        source, index = pick
        found = source if index is None else self.lane(source, index, element)
        is_pointer = found.type.element.pointee and element.pointee
        return found if is_pointer else self.viewed(found, scalar(element))

    def of_scalars(self, type: Type, scalars: Sequence[Expr]) -> Held:
        return Held(type, picks=[Pick(each) for each in scalars])

    def raw_rows(self, held: Held) -> Sequence[Expr]:
        """In whatever C type they have."""
        if held.rows is not None:
            return held.rows
        type, picks = held.type, self.picks(held)
        if not type.shape:
            return [self.scalar_of(picks[0], type.element)]
        lanes = row_lanes(type)
        rows = [self.row(picks[i : i + lanes], type.element) for i in range(0, type.lanes, lanes)]
        if held.known is None:
            held.rows = rows
        elif name := identifier(held.known.name):
            name_rows(rows, name, is_users=True)
        return rows

    def rows(self, held: Held) -> Sequence[Expr]:
        """With the value's own lanes. A pointer may point to anything, and a mask be any width."""
        element, rows = held.type.element, self.raw_rows(held)
        if held.type.shape and element.bits == 1:
            return [self.mask(row, row_lanes(held.type)) for row in rows]
        if element.pointee and rows[0].type.element.pointee:
            return rows
        return [self.viewed(row, self.declarations.row(held.type)) for row in rows]

    def rows_as(self, held: Held, type: TypeName) -> list[Expr]:
        """For an assignment to, or an argument of, this type."""
        if not (held.type.shape and held.type.element.bits == 1):
            return [self.viewed(row, type, is_assigned=True) for row in self.raw_rows(held)]
        if type.lanes:
            rows, lanes = self.raw_rows(held), row_lanes(held.type)
            return [self.mask(row, lanes, type.element.size) for row in rows]
        return [bare(self.mask_bits(held, type.element))]

    def mask_bits(self, held: Held, element: Element) -> Expr:
        """Lanes of i1 as the low bits of an integer."""
        if held.known is not None:
            lanes = held.known.data.bits.tolist()
            return literal(element, sum(bit << at for at, bit in enumerate(lanes)), in_hex=True)
        if held.rows is not None and not held.rows[0].type.lanes and held.type.shape:
            return self.converted(held.rows[0], element)
        if held.type.shape == (element.bits,) and element.fills_bytes:
            return self.viewed(self._bits_of(self.rows(held)[0]), scalar(element))
        pieces = [(lane, 0, 1, at) for at, lane in enumerate(self.scalars(held))]
        return self.packed(pieces, element)

    def _bits_of(self, mask: Expr) -> Expr:
        lanes, type = mask.type.lanes, scalar(integer(mask.type.lanes // 8))
        if mask.type.size > self.declarations.widest:
            mask = self.converted(mask, integer(1, signed=True))
        if mask.type.size > self.declarations.widest:  # then no function may take it
            bits = [(self.lane(mask, at, I1), 0, 1, at) for at in range(lanes)]
            return self.packed(bits, type.element)
        name = self.declarations.helper(
            f"bits_of_{mask.type.element}x{lanes}",
            type,
            {"mask": mask.type},
            "#ifdef __clang__",
            bools(lanes),
            f"return __builtin_bit_cast({type.spelling}, __builtin_convertvector(mask, bools));",
            "#else",
            f"{type.declare('bits')} = 0;",
            f"for (int i = 0; i < {lanes}; i++) bits |= ({type.spelling})(mask[i] & 1) << i;",
            "return bits;",
            "#endif",
        )
        return self.call(type, name, [bare(mask)])

    def row(self, given: Sequence[Pick | None], element: Element) -> Expr:
        """The plainest spelling: a vector as it is, a shuffle of one or two, or a list of lanes.

        Poison and padding repeat a real lane, since poison in C would spread further than ours.
        """
        given = [*given, *[None] * (padded(len(given)) - len(given))]
        real = [pick for pick in given if pick] or [Pick(self._constant(element, 0))]
        first, index = real[0]
        in_place = all(pick in (None, (first, lane)) for lane, pick in enumerate(given))
        if index is not None and in_place and first.type.lanes == len(given):
            return first
        picks = [pick or real[0] for pick in given]
        vectors = list(dict.fromkeys(source for source, index in picks if index is not None))
        scalars = list(dict.fromkeys(source for source, index in picks if index is None))
        numbers = {each.bits for each in scalars}
        is_shuffle = vectors and None not in numbers and len(vectors) + bool(scalars) <= 2
        if is_shuffle and len(picks) > 1:
            return self._shuffle(picks, vectors, element)
        half = len(picks) // 2
        if not scalars and len(picks) >= 4 * len(vectors) > 8:
            halves = self.row(picks[:half], element), self.row(picks[half:], element)
            return self.row([Pick(each, lane) for each in halves for lane in range(half)], element)
        return self._listed([self.scalar_of(pick, element) for pick in picks], element)

    def _listed(self, lanes: list[Expr], element: Element) -> Expr:
        type = self.declarations.vector(element, len(lanes))
        if element.bits == 1:
            lanes = [self._all_ones_if(lane, type.element) for lane in lanes]
        lanes = [self.viewed(lane, scalar(type.element), is_assigned=True) for lane in lanes]
        key = type, self.block, *(lane.bits for lane in lanes)
        if None in key:
            return self.braces(type, lanes)
        if key not in self._constants:
            is_zero = not any(lane.bits for lane in lanes)
            self._constants[key] = self.braces(type, [literal(I32, 0)] if is_zero else lanes)
        return self._constants[key]

    def _all_ones_if(self, condition: Expr, element: Element) -> Expr:
        if condition.bits is not None:
            return literal(element, -condition.bits)
        return self.unary(scalar(element), "-", condition)

    def _shuffle(self, picks: list[Pick], vectors: list[Expr], element: Element) -> Expr:
        a, b = vectors[0], vectors[-1]
        numbers = {source.bits: source for source, index in picks if index is None}
        if numbers:
            filler = [*map(Pick, numbers.values())]
            b = self.row([*filler, *[None] * (a.type.lanes - len(filler))], element)
            places = {bits: Pick(b, lane) for lane, bits in enumerate(numbers)}
            picks = [places[pick.source.bits] if pick.lane is None else pick for pick in picks]
        lanes = max(a.type.lanes, b.type.lanes)
        indices = [(index or 0) + lanes * (source is not a) for source, index in picks]
        if element is I1 and a is not b:  # clang's masks are of char and long long, unlike ours
            b = self.converted(b, integer(a.type.element.size, signed=True))
            a.is_kept = b.is_kept = True
        a, b = (
            self._shuffled(each, each, np.arange(lanes) % each.type.lanes)
            if each.type.lanes < lanes
            else each
            for each in (a, b)
        )
        return self._shuffled(a, b, indices)

    def _shuffled(self, a: Expr, b: Expr, indices: Any) -> Expr:
        type = self.declarations.vector(a.type.element, len(indices))
        listed = ", ".join(map(str, indices))
        return self.make(type, f"__builtin_shufflevector({{}}, {{}}, {listed})", a, b)


def name_rows(rows: Sequence[Expr], name: str, is_users: bool) -> None:
    """What already has a name keeps it, and so do the rows that a 2-D value merely collects."""
    for number, row in enumerate(rows):
        is_word = row.block is None
        if not (is_word or row.is_users or (len(rows) > 1 and row.is_cheap)):
            row.name = name if len(rows) == 1 else f"{name}{'_' * name[-1].isdigit()}{number}"
            row.is_users = is_users
            row.is_kept |= is_users

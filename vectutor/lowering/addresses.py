"""Finds the one base behind a vector of pointers, by reading addresses as sums."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from vectutor import vector
from vectutor.core import arithmetic
from vectutor.core.access import ADVANCE
from vectutor.core.moves import BITCAST, MOVE
from vectutor.core.primitive import Node
from vectutor.core.value import Value, Vec, constant
from vectutor.support.encoding import as_signed
from vectutor.support.types import I64, U8, Array, Element

from .emit import apply, converted, named, viewed
from .gather import Gather, on_gathers
from .lane_sources import earlier_places, lanes_of
from .match import Match

Factor = tuple[Value, Element]  # a value, and the type that it is read as


@dataclass(frozen=True)
class Sum:
    """The number in each lane: offset + Σ term × factor, modulo 2⁶⁴. A scalar is in every lane."""

    factors: dict[Factor, int]
    offset: Array = field(default_factory=lambda: np.zeros((), np.int64))

    @staticmethod
    def of(value: Value) -> Sum:
        if isinstance(value, Vec) and value.element.is_integer and not value.data.undefined.any():
            return Sum({}, value.numpy().astype(np.int64))
        return Sum({(value, value.element): 1})

    def __add__(self, other: Sum) -> Sum:
        both = self.factors | other.factors
        factors = {term: self.factors.get(term, 0) + other.factors.get(term, 0) for term in both}
        return Sum({t: n for t, n in factors.items() if n}, np.add(self.offset, other.offset))

    def times(self, number: int) -> Sum:
        factors = {term: as_signed(factor * number) for term, factor in self.factors.items()}
        return Sum({}) + Sum(factors, np.multiply(self.offset, number))

    @property
    def number(self) -> int | None:
        """The one constant that is in every lane, if there is one."""
        first = int(self.offset.flat[0])
        return first if not self.factors and (self.offset == first).all() else None

    def read_as(self, old: Element, new: Element) -> Sum | None:
        """What the same bits mean as another type of their size."""
        if old.bits != new.bits or old.is_float or new.is_float or old.is_integer != new.is_integer:
            return None  # a pointer made from an integer may be in any buffer
        if old is new or old.bits == 64:
            return self
        if list(self.factors.values()) != [1] or self.offset.any():
            return None
        ((value, element),) = self.factors
        if element.bits == old.bits:
            return Sum({(value, new): 1})
        return None if element.signed and not new.signed else self


def _sum_of_node(node: Node, operands: list[Sum | None]) -> Sum | None:
    if node.result is None or not operands or not all(operands):
        return None
    first, last = operands[0], operands[-1]
    assert first and last
    old, new, primitive = node.operands[0].element, node.type.element, node.primitive
    if primitive is MOVE and [operand.shape for operand in node.operands] == [()]:
        return first
    if primitive is BITCAST and node.operands[0].shape == node.type.shape:
        return first.read_as(old, new)
    if primitive is arithmetic.CONVERT and old.is_integer and new.is_integer:
        keeps_value = new.bits == 64 or new.lowest <= old.lowest <= old.highest <= new.highest
        return first if keeps_value else None
    if new.bits != 64:  # narrower arithmetic wraps before it is extended
        return None
    if primitive in (arithmetic.add, ADVANCE, arithmetic.sub):
        return first + last.times(-1 if primitive is arithmetic.sub else 1)
    if primitive is arithmetic.mul:
        scaled, by = (first, last) if first.factors else (last, first)
        return None if by.number is None else scaled.times(by.number)
    return None


def _expanded(op: Match, term: Factor) -> Sum | None:
    """A term as a sum of the operands of the op that made it."""
    value, element = term
    if not value.shape:  # a scalar is as simple as we need
        return None
    if isinstance(value, Vec) and value.element.pointee and len(set(value.data.bits.tolist())) == 1:
        return Sum.of(apply(vector.extract, value, (0,) * len(value.shape)))
    *_, places = earlier_places(op, lanes_of(value))
    if len(set(places)) == 1:
        holder, lane = places[0]
        if holder.shape and holder is not value:
            holder = named(
                "first", apply(vector.extract, holder, np.unravel_index(lane, holder.shape))
            )
        if not holder.shape:
            return Sum.of(holder).read_as(holder.element, element)
    if (maker := op.definition(value)) is None:
        return None
    recipe, operands = maker.op.recipe, [Sum.of(op.folded(each)) for each in maker.op.operands]
    sums: dict[Value, Any] = recipe.evaluate(operands, Sum.of, _sum_of_node)
    found: Sum | None = sums[dict(zip(maker.op.results, recipe.results, strict=True))[value]]
    return found and found.read_as(value.element, element)


def address_sum(op: Match, gather: Gather) -> Sum:
    """Each lane's address, in terms that cannot be expanded further."""
    total, closed = Sum.of(gather.base) + Sum.of(gather.indices).times(gather.scale), set[Factor]()
    while term := next((term for term in total.factors if term not in closed), None):
        if (inside := _expanded(op, term)) is None:
            closed.add(term)
        else:
            total += (inside + Sum({term: -1})).times(total.factors[term])
    return total


@on_gathers
def uniform_base(op: Match, gather: Gather) -> Value | str | None:
    if not gather.base.shape:
        return "it already has one base"
    rebased = with_one_base(op, gather)
    return rebased.emit() if rebased else "its pointers are not known to come from one base"


def with_one_base(op: Match, gather: Gather) -> Gather | None:
    total = address_sum(op, gather)
    factors = dict(total.factors)
    pointers = [term for term in factors if term[0].element.pointee]
    if len(pointers) != 1 or pointers[0][0].shape or factors.pop(pointers[0]) != 1:
        return None
    base = origin = pointers[0][0]
    # What all lanes share, such as the place of a field, moves into the base.
    shared = int(total.offset.flat[0]) if (total.offset == total.offset.flat[0]).all() else 0
    offsets = total.offset - shared
    scale = math.gcd(*factors.values(), *offsets.ravel().tolist()) or gather.stored.size
    is_one_term = list(factors.values()) == [scale] and not offsets.any()
    if not is_one_term and scale % gather.stored.size == 0:
        scale = gather.stored.size
    if shared:
        unit = gather.stored if shared % gather.stored.size == 0 else U8
        base = named("field", viewed(base, unit.pointer) + shared // unit.size)
    indices = _total({t: n // scale for t, n in factors.items()}, offsets // scale, gather.mask)
    op.explain(
        f"Every pointer is {origin.name or 'one base'}{f' + {shared}' if shared else ''} + index × "
        f"{scale} bytes, so the {gather.noun} takes one base and {indices.element} indices, and "
        "works out the same addresses itself."
    )
    return replace(gather, base=viewed(base, gather.base.element), indices=indices, scale=scale)


def _total(factors: dict[Factor, int], offsets: Array, like: Value) -> Value:
    """Emit a sum. A lone term keeps its own width, so that more lanes fit in a register."""
    parts: list[Value] = []
    for (value, element), factor in factors.items():
        part = viewed(value, element)
        if len(factors) > 1 or factor != 1 or offsets.any():
            part = converted(viewed(part, I64) if element.bits == 64 else part, I64)
        parts.append(part if factor == 1 else part * factor)
    if offsets.any() or not parts:
        parts.append(constant(offsets, I64, like.shape))
    total = sum(parts[1:], parts[0])
    total = total if total.shape == like.shape else apply(vector.broadcast, total, like.shape)
    return named("indices", total)

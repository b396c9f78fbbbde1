"""Addresses, as a person writes them: `a + i` and `a[i]`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vectutor.core.op import Op
from vectutor.core.primitive import Node
from vectutor.core.value import Value
from vectutor.support.encoding import as_signed
from vectutor.support.types import I32, I64, U8

from .casts import bare
from .expressions import POSTFIX, Expr
from .lanes import Held
from .literals import literal
from .operators import Operators
from .recipes import CRecipe
from .types import TypeName, scalar

_DEEPEST = 12  # how far back through a recipe an offset is followed


class Offset(NamedTuple):
    """In bytes: a constant, plus some lanes times their scales."""

    constant: int = 0
    terms: tuple[tuple[Value, int, int], ...] = ()  # a value, a lane of it, and the scale

    def times(self, scale: int) -> Offset:
        terms = tuple((value, lane, own * scale) for value, lane, own in self.terms if scale)
        return Offset(as_signed(self.constant * scale % 2**64), terms)

    def plus(self, other: Offset) -> Offset:
        return Offset(self.constant + other.constant, self.terms + other.terms)

    @property
    def key(self) -> list[tuple[int, int, int]]:
        return [(id(value), lane, scale) for value, lane, scale in self.terms]


class Indexed(NamedTuple):
    pointer: Expr
    steps: Expr | None  # in the pointer's elements


class Setting(NamedTuple):
    """What the function knows about the place of an op."""

    is_trusted: bool  # as for CRecipe
    is_in_loop: bool
    may_alias: bool  # pointers of different types may reach the same memory


class CAddresses(CRecipe):
    def __init__(self, body: Operators, op: Op, operands: Sequence[Held], setting: Setting) -> None:
        super().__init__(body, op, operands, setting.is_trusted)
        self.setting = setting
        self._scalars: dict[Value, list[Expr]] = {}

    def _lane(self, value: Value, lane: int) -> Expr:
        if value not in self._scalars:
            self._scalars[value] = self.body.scalars(self.get(value))
        return self._scalars[value][lane if value.shape else 0]

    def _offset(self, value: Value, lane: int, depth: int = 0) -> Offset:
        """The recipe's sum in bytes is taken apart, so that the index can be written."""
        held, node = self.get(value), self.makers.get(value)
        if held.known is not None:
            return Offset(as_signed(int(held.known.data.bits[lane])))
        name = node.primitive.name if node and depth < _DEEPEST else ""
        if node and name == "move":
            lane = int(np.asarray(node.attribute)[lane])
            for source in node.operands:
                if lane < source.type.lanes:
                    return self._offset(source, lane, depth + 1)
                lane -= source.type.lanes
        if node and name in ("add", "sub", "mul"):
            a, b = (self._offset(each, lane, depth + 1) for each in node.operands)
            if name != "mul" and len(a.terms + b.terms) <= 3:
                return a.plus(b.times(1 if name == "add" else -1))
            if name == "mul" and not (a.terms and b.terms):
                return a.times(b.constant) if a.terms else b.times(a.constant)
        if node and name == "convert" and node.operands[0].element.name in ("i32", "u32", "u8"):
            value = node.operands[0]  # C widens an index by itself
        return Offset(0, ((value, lane, 1),))

    def _place(self, pointer: Expr, offset: Offset) -> Indexed:
        body, pointee = self.body, pointer.type.element.pointee
        assert pointee
        if any(each % pointee.size for each in (offset.constant, *(x[2] for x in offset.terms))):
            type = scalar(U8.pointer, pointer.type.is_const)
            pointer, pointee = body.cast(type, pointer, is_cheap=True), U8
        steps, total = offset.constant // pointee.size, None
        for value, lane, scale in offset.terms:
            term, scale = self._lane(value, lane), scale // pointee.size
            if len(offset.terms) > 1 or steps or scale != 1:
                term = body.converted(term, I64)
            if abs(scale) != 1:
                term = self._sum(term, "*", literal(I64, abs(scale)))
            if total is None and scale > 0:
                total = term
            else:
                total = self._sum(total or literal(I64, 0), "+" if scale > 0 else "-", term)
        if total is None:
            return Indexed(pointer, bare(literal(I64, steps)) if steps else None)
        if steps:
            total = self._sum(total, "+" if steps > 0 else "-", literal(I64, abs(steps)))
        return Indexed(pointer, self._index(total))

    def _sum(self, a: Expr, symbol: str, b: Expr) -> Expr:
        """No address that is used is far enough away to overflow."""
        if self.is_trusted:
            return self.body.apply(a, symbol, b)
        return self.body.viewed(self.body.wrapping(a, symbol, b), scalar(I64))

    def _index(self, total: Expr) -> Expr:
        """With no cast that only widens. An unsigned index must not stand for a negative one."""
        inner = total.bare if not total.is_kept else None
        is_widened = inner is not None and inner.type.size < total.type.size == 8
        return inner if inner and (is_widened or inner.is_index) else total

    def _address(self, place: Indexed) -> Expr:
        pointer, index = place
        if index is None:
            return pointer
        if index.bits is not None and (back := -as_signed(index.bits)) > 0:
            return self.body.binary(pointer.type, pointer, "-", bare(literal(I64, back)))
        return self.body.binary(pointer.type, pointer, "+", index)

    def _lvalue(
        self, place: Indexed, type: TypeName, is_stored: bool, is_sure: bool = True
    ) -> Expr:
        """A load that is not sure to happen stays inside the test that guards it."""
        body, (pointer, index) = self.body, place
        pointee = pointer.type.element.pointee
        facts = {"reads": not is_stored, "is_cheap": is_stored or not is_sure}
        assert pointee
        is_alike = pointee is type.element or (
            pointee.is_integer and type.element.is_integer and pointee.bits == type.element.bits
        )
        is_safe = type.size == 1 or not self.setting.may_alias
        if is_alike and is_safe and not type.lanes and not (is_stored and pointer.type.is_const):
            if index is None and pointer.symbol == "+" and not pointer.is_kept:
                pointer, index = pointer.operands
            index = index or literal(I32, 0)
            return body.make(scalar(pointee), "{}[{}]", pointer, index, needs=(POSTFIX,), **facts)
        name = body.declarations.unaligned(type)
        type = TypeName("void *", type.element) if type.element.pointee else type
        cast = f"*({'' if is_stored else 'const '}{name} *)"
        return body.unary(type, cast, self._address(place), **facts)

    def write_advance(self, node: Node, base: Held, offsets: Held) -> Held:
        base_value, offset_value = node.operands
        places = [
            self._place(self._lane(base_value, lane), self._offset(offset_value, lane))
            for lane in range(node.type.lanes)
        ]
        return self.body.of_scalars(node.type, [self._address(place) for place in places])

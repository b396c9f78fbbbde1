"""From one C type to another. An expression keeps the type it has until a use needs another."""

from __future__ import annotations

from functools import reduce

from vectutor.support.types import I1, I32, U64, Element

from .expressions import Body, Expr
from .literals import literal, number_in
from .types import BOOL, TypeName, container, integer, scalar


def bare(expr: Expr) -> Expr:
    """For a place where C converts to the expression's type by itself, as an assignment does."""
    return expr.bare if expr.bare and not expr.is_kept else expr


class Casts(Body):
    def viewed(self, expr: Expr, type: TypeName, is_assigned: bool = False) -> Expr:
        """The same bits as a type of the same size."""
        if is_assigned:
            return bare(self.viewed(expr, type))
        old, new = expr.type, type
        if old.spelling == new.spelling:
            return expr
        if old.element.pointee and new.element.pointee:
            return self._pointer(expr, type)
        is_undone = expr.template == f"({old.spelling}){{}}" and not expr.is_kept
        if is_undone and expr.is_cheap and expr.operands[0].type == new:
            return expr.operands[0]
        is_scalar = not (old.lanes or new.lanes or old.is_opaque or new.is_opaque)
        if is_scalar and expr.bits is not None and not new.element.pointee:
            return literal(new.element, expr.bits)
        if is_scalar and old.element.is_integer and new.element.is_integer:
            return self._integer(expr, type)
        if old.element.pointee or new.element.pointee:
            self.declarations.casts_pointers |= bool(new.element.pointee)
            if U64 not in (old.element, new.element) or not is_scalar:
                return self.viewed(self.viewed(expr, scalar(U64)), type)
            return self.cast(type, expr, is_cheap=True)
        if all(each.lanes or each.element.is_integer for each in (old, new)):
            return self.cast(type, expr, is_cheap=True)
        if old.lanes or new.lanes:  # a vector is cast only to or from an integer
            return self.viewed(self.viewed(expr, scalar(integer(old.size))), type)
        return self._punned(expr, type)

    def _pointer(self, expr: Expr, type: TypeName) -> Expr:
        if expr.type.element is type.element and type.is_const:
            return expr
        self.declarations.casts_pointers |= expr.type.element is not type.element
        return self.cast(type, expr, is_cheap=True)

    def _punned(self, expr: Expr, type: TypeName) -> Expr:
        old, new = ("bf16" if each.is_opaque else each.element for each in (expr.type, type))
        lines = f"{type.declare('y')};", "__builtin_memcpy(&y, &x, sizeof y);", "return y;"
        name = self.declarations.helper(f"{old}_as_{new}", type, {"x": expr.type}, *lines)
        return self.call(type, name, [expr])

    def like(self, expr: Expr, element: Element) -> TypeName:
        """The type with as many lanes as the expression, of another element."""
        lanes = expr.type.lanes
        return self.declarations.vector(element, lanes) if lanes else scalar(element)

    def converted(self, expr: Expr, element: Element) -> Expr:
        """The same number, as C converts it."""
        old, type = expr.type.element, self.like(expr, element)
        are_integers = old.is_integer and element.is_integer
        if old is element or (are_integers and old.bits == element.bits):
            return self.viewed(expr, type)
        if type.lanes:
            return self.make(type, f"__builtin_convertvector({{}}, {type.spelling})", expr)
        if are_integers and (number := number_in(expr)) is not None:
            return literal(element, number)
        if not are_integers:
            return self.cast(type, expr)
        return self._integer(expr, type)

    def _integer(self, expr: Expr, type: TypeName) -> Expr:
        """From one scalar integer to another. A cast of a cast is one, unless it widens that."""
        inner = expr.bare if expr.bits is None and not expr.is_kept else None
        if inner and expr.type != BOOL:
            old, middle = inner.type.element, expr.type.element
            is_exact = middle.lowest <= old.lowest and old.highest <= middle.highest
            if is_exact or type.size <= middle.size:
                return inner if inner.type == type else self._integer(inner, type)
        if type.element is I32 and expr.type.size < 4 and expr.type != BOOL:  # C promotes it
            return self.make(type, "{}", expr, is_cheap=True, bare=expr)
        return self.cast(type, expr, is_cheap=True, bare=expr)

    def mask(self, row: Expr, lanes: int, size: int | None = None) -> Expr:
        """A row of i1, which may be an integer's bits, as lanes of 0 and -1 of so many bytes."""
        if not row.type.lanes:
            element = integer(max(row.type.size, size or 1))
            type = self.declarations.vector(element, lanes)
            places = [1 << min(lane, lanes - 1) for lane in range(type.lanes)]
            each = self.braces(type, [bare(literal(element, place)) for place in places])
            row = self.binary(type, each, "&", self.converted(row, element))
            row = self.compared(row, "!=", literal(I32, 0))
        return self.converted(row, integer(size, signed=True)) if size else row

    def compared(self, a: Expr, symbol: str, b: Expr) -> Expr:
        """A bool, or a mask."""
        shaped = a if a.type.lanes else b
        element = integer(shaped.type.element.size, signed=True) if shaped.type.lanes else I1
        result = self.binary(self.like(shaped, element), a, symbol, b)
        if element.bits == 8:  # clang gives lanes of char, which on Arm has no sign
            return self.cast(result.type, result, bare=result)
        return result

    def lane(self, row: Expr, index: int, element: Element) -> Expr:
        """Of a row that has these elements."""
        if element.bits > 1:
            return self.part(scalar(row.type.element), row, f"[{index}]")
        if row.type.lanes:
            lane = self.part(scalar(row.type.element), row, f"[{index}]")
            return self.cast(BOOL, lane, is_cheap=True, bare=lane)
        shifted = self.binary(row.type, row, ">>", literal(I32, index)) if index else row
        bit = self.binary(row.type, shifted, "&", literal(I32, 1))
        return self.cast(BOOL, bit, is_cheap=True, bare=bit)

    def packed(self, pieces: list[tuple[Expr, int, int, int]], element: Element) -> Expr:
        """An integer of pieces: each is some `count` bits of a scalar, from `start`, put `at`."""
        type, terms = scalar(integer(max(4, element.size))), []
        for expr, start, count, at in pieces:
            if expr.type != BOOL:
                expr = self.viewed(expr, scalar(integer(expr.type.size)))
            bits, own = expr.type.element.bits, scalar(integer(max(4, expr.type.size)))
            if start:
                expr = self.binary(
                    own, self.converted(expr, own.element), ">>", literal(I32, start)
                )
            if start + count < bits:
                expr = self.binary(own, expr, "&", literal(own.element, (1 << count) - 1, True))
            expr = self.converted(expr, type.element)
            terms.append(self.binary(type, expr, "<<", literal(I32, at)) if at else expr)
        whole = reduce(lambda a, b: self.binary(type, a, "|", b), terms)
        if element.bits == 1:
            return self.compared(whole, "!=", literal(I32, 0))
        return self.viewed(self.converted(whole, integer(element.size)), scalar(container(element)))

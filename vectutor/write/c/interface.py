"""How values are passed to a function and returned from it."""

from __future__ import annotations

from collections.abc import Sequence

from vectutor.support.c_layout import padded, row_lanes
from vectutor.support.types import I32, U8, Element, Type

from .expressions import Expr
from .lanes import Held, Pick
from .literals import literal
from .operators import Operators
from .types import Declarations, TypeName, scalar


def _is_bytes(declarations: Declarations, type: Type) -> bool:
    """Whether it is a mask that goes as a byte of 0 or 1 for each lane."""
    return bool(type.shape) and type.element.bits == 1 and bool(declarations.variable(type).lanes)


def _pieces(declarations: Declarations, type: Type) -> tuple[Type, int]:
    """What each register holds, and how many there are."""
    if not type.shape or (type.element.bits == 1 and not _is_bytes(declarations, type)):
        return type, 1
    element = U8 if type.element.bits == 1 else type.element
    lanes = row_lanes(type)
    most = declarations.widest // element.size
    if lanes > most:
        return Type(element, (most,)), type.lanes // lanes * padded(lanes) // most
    return Type(element, (lanes,)), type.lanes // lanes


def passed_as(declarations: Declarations, type: Type, is_const: bool = False) -> TypeName:
    """A value of several registers is a struct, with an array of them."""
    if not type.shape:
        return scalar(type.element, is_const)
    piece, count = _pieces(declarations, type)
    one = declarations.variable(piece)
    if count == 1:
        return one
    element: Element = declarations.row(piece).element
    name = f"{element}x{'x'.join(map(str, type.shape))}"
    name = name if len(type.shape) > 1 else f"{element}x{count}x{piece.lanes}"
    return declarations.struct(name, [one.declare(f"{_member(type, piece)}[{count}]")])


def _member(type: Type, piece: Type) -> str:
    return "row" if piece.lanes == row_lanes(type) else "part"


def received(body: Operators, type: Type, whole: Expr) -> Held:
    piece, count = _pieces(body.declarations, type)
    one, member = body.declarations.variable(piece), _member(type, piece)
    parts = (
        [body.part(one, whole, f".{member}[{i}]") for i in range(count)] if count > 1 else [whole]
    )
    if _is_bytes(body.declarations, type):
        rows = body.rows(Held(Type(U8, (count, piece.lanes)) if piece.lanes > 1 else piece, parts))
        parts = [body.compare(row, "!=", literal(I32, 0)) for row in rows]
        piece = Type(type.element, piece.shape)
    if not type.shape or member == "row":
        return Held(type, parts)
    lanes = [pick for part in parts for pick in body.picks(Held(piece, [part]))]
    width = len(lanes) // (type.lanes // row_lanes(type))
    return Held(type, picks=[pick for i, pick in enumerate(lanes) if i % width < row_lanes(type)])


def passed(body: Operators, held: Held, type: TypeName) -> Expr:
    piece, count = _pieces(body.declarations, held.type)
    if _is_bytes(body.declarations, held.type):
        masks = body.rows_as(held, body.declarations.vector(U8, row_lanes(held.type)))
        ones = [body.unary(mask.type, "-", mask) for mask in masks]
        held = Held(Type(U8, held.type.shape), ones)
    if count == 1:
        return body.rows_as(held, type)[0]
    one, lanes = body.declarations.variable(piece), row_lanes(held.type)
    if piece.lanes == lanes:
        return body.braces(type, body.rows_as(held, one), 2)
    picks, parts = body.picks(held), []
    for row in range(0, held.type.lanes, lanes):
        for start in range(row, row + padded(lanes), piece.lanes):
            some: Sequence[Pick | None] = picks[start : min(start + piece.lanes, row + lanes)]
            some = [*some, *[None] * (padded(piece.lanes) - len(some))]
            parts.append(body.viewed(body.row(some, piece.element), one))
    return body.braces(type, parts, 2)

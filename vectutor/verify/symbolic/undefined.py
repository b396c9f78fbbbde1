"""The rules of `core/undefined.py`, as formulas: which bits of a result are undefined."""

from __future__ import annotations

from collections.abc import Callable

from vectutor.core import arithmetic
from vectutor.core.primitive import Node, Primitive

from . import terms
from .formula import Term, const, ones
from .lanes import SymbolicLane, loose
from .terms import bit_and, bit_or, bit_xor, invert

Compute = Callable[..., Term]  # the primitive's own formula


def _whole_lane(node: Node, *lanes: SymbolicLane) -> Term:
    return terms.sext(terms.any_of(lane.is_undefined for lane in lanes), node.type.element.bits)


def _and(_: Node, __: Compute, a: SymbolicLane, b: SymbolicLane) -> Term:
    return bit_or(bit_and(a.undefined, b.most), bit_and(b.undefined, a.most))


def _or(_: Node, __: Compute, a: SymbolicLane, b: SymbolicLane) -> Term:
    return bit_or(bit_and(a.undefined, invert(b.least)), bit_and(b.undefined, invert(a.least)))


def _xor(_: Node, __: Compute, a: SymbolicLane, b: SymbolicLane) -> Term:
    return bit_or(a.undefined, b.undefined)


def _add(_: Node, __: Compute, a: SymbolicLane, b: SymbolicLane) -> Term:
    carries = bit_xor(terms.add(a.least, b.least), terms.add(a.most, b.most))
    return bit_or(bit_or(a.undefined, b.undefined), carries)


def _sub(_: Node, __: Compute, a: SymbolicLane, b: SymbolicLane) -> Term:
    borrows = bit_xor(terms.sub(a.least, b.most), terms.sub(a.most, b.least))
    return bit_or(bit_or(a.undefined, b.undefined), borrows)


def _mul(_: Node, __: Compute, a: SymbolicLane, b: SymbolicLane) -> Term:
    reached = bit_or(terms.mul(a.undefined, b.most), terms.mul(b.undefined, a.most))
    return bit_or(reached, terms.sub(const(0, reached.bits), reached))


def _shift(node: Node, compute: Compute, a: SymbolicLane, count: SymbolicLane) -> Term:
    return bit_or(compute(a.undefined, count.value), _whole_lane(node, count))


def _convert(node: Node, compute: Compute, a: SymbolicLane) -> Term:
    return _whole_lane(node, a) if node.type.element.is_float else compute(a.undefined)


def _eq(_: Node, __: Compute, a: SymbolicLane, b: SymbolicLane) -> Term:
    either = bit_or(a.undefined, b.undefined)
    differs = terms.nonzero(bit_and(bit_xor(a.value, b.value), invert(either)))
    return bit_and(terms.nonzero(either), invert(differs))


def _lt(node: Node, _: Compute, *lanes: SymbolicLane) -> Term:
    element = node.operands[0].element
    sign = const(element.lowest, element.bits)
    a, b = (lane._replace(value=bit_xor(lane.value, sign)) for lane in lanes)
    return bit_xor(terms.less(a.least, b.most), terms.less(a.most, b.least))


_ON_INTEGERS: dict[Primitive, Callable[..., Term]] = {
    arithmetic.bit_and: _and,
    arithmetic.bit_or: _or,
    arithmetic.bit_xor: _xor,
    arithmetic.add: _add,
    arithmetic.sub: _sub,
    arithmetic.mul: _mul,
    arithmetic.shl: _shift,
    arithmetic.shr: _shift,
    arithmetic.CONVERT: _convert,
    arithmetic.eq: _eq,
    arithmetic.lt: _lt,
}


def computed(node: Node, compute: Compute, *lanes: SymbolicLane) -> SymbolicLane:
    """The lane that an arithmetic primitive gives."""
    value = compute(*[lane.value for lane in lanes])
    if all(lane.undefined.value == 0 for lane in lanes):
        return SymbolicLane.of(value)
    result = SymbolicLane.of(value, terms.any_of([lane.is_poison for lane in lanes]))
    if all(lane.undefined is lane.poison for lane in lanes):
        return result
    rule = None if node.operands[0].element.is_float else _ON_INTEGERS.get(node.primitive)
    undefined = rule(node, compute, *lanes) if rule else _whole_lane(node, *lanes)
    if not _keeps_bits_free(node, *lanes):
        undefined = loose(
            undefined, (node.primitive.name, node.operands[0].element, node.type.element), *lanes
        )
    return result._replace(undefined=bit_or(undefined, result.poison))


def _keeps_bits_free(node: Node, a: SymbolicLane, *others: SymbolicLane) -> bool:
    """Whether the undefined bits of the result can be anything at all, each apart from the rest."""
    primitive, old, new = node.primitive, node.operands[0].element, node.type.element
    if primitive in (arithmetic.add, arithmetic.sub):
        return any(lane.undefined.value == ones(new.bits) for lane in (a, *others))
    if primitive is arithmetic.shl or (primitive is arithmetic.shr and not old.signed):
        return others[0].undefined is others[0].poison
    if primitive is arithmetic.CONVERT and old.is_integer and new.is_integer:
        return new.bits <= old.bits or not old.signed
    return primitive in (arithmetic.bit_and, arithmetic.bit_or, arithmetic.bit_xor)

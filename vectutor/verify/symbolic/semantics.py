"""The formula that each pure primitive gives."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from vectutor.core import arithmetic
from vectutor.core.moves import LOOKUP
from vectutor.core.origin import Data
from vectutor.core.primitive import Node, Primitive
from vectutor.support.types import Element
from vectutor.verify.budget import Budget, NoProofError

from . import terms
from .formula import Term, const, make, ordered
from .lanes import MOVES, SymbolicLane, is_nan, look_up
from .terms import choose, equal, extract
from .undefined import computed

# Arithmetic: each takes the node and one term for each operand.


def _signed(node: Node) -> bool:
    return node.operands[0].element.signed


def _equal(node: Node, a: Term, b: Term) -> Term:
    element = node.operands[0].element
    if not element.is_float:
        return equal(a, b)
    same = terms.bit_or(equal(a, b), _both_zero(a, b))
    return terms.bit_and(same, _both_numbers(element, a, b))


def _less(node: Node, a: Term, b: Term) -> Term:
    element = node.operands[0].element
    if not element.is_float:
        return terms.less(a, b, element.signed)

    def key(value: Term) -> Term:
        """An integer that sorts as the float does."""
        magnitude = terms.zext(extract(value, 0, element.bits - 1), element.bits)
        negative = extract(value, element.bits - 1, 1)
        return choose(negative, terms.sub(const(0, element.bits), magnitude), magnitude)

    return terms.bit_and(terms.less(key(a), key(b), signed=True), _both_numbers(element, a, b))


def _both_zero(a: Term, b: Term) -> Term:
    return terms.invert(terms.bit_or(*(terms.nonzero(extract(x, 0, x.bits - 1)) for x in (a, b))))


def _both_numbers(element: Element, a: Term, b: Term) -> Term:
    return terms.invert(terms.bit_or(is_nan(element, a), is_nan(element, b)))


def _divide(op: str, node: Node, a: Term, b: Term) -> Term:
    return _folded(node, a, b) or make(op, a.bits, (a, b), _signed(node))


def _convert(node: Node, a: Term) -> Term:
    old, new = node.operands[0].element, node.type.element
    if not old.is_float and not new.is_float:
        return (terms.sext if old.signed else terms.zext)(a, new.bits)
    return _folded(node, a) or make("convert", new.bits, (a,), (old, new))


def _float(op: str, node: Node, *args: Term) -> Term:
    folded = _folded(node, *args)
    if folded is None or is_nan(node.type.element, folded).value:  # which NaN may be left open
        return float_term(op, node.type.element, node.attribute, *args)
    return folded


def float_term(op: str, element: Element, rule: str, *args: Term) -> Term:
    if rule == "any" and op in ("fadd", "fmul", "fma"):
        args = (*ordered(*args[:2]), *args[2:])
    if rule == "any" and op == "fadd":
        # x + (y + 0) is x + y unless x and y are both -0, and a sum that began from +0 never is.
        for x, other in (args, args[::-1]):
            adds_zero = _is_sum(other, element) and other.args[1].value == 0
            if adds_zero and _began_from_zero(x, element):
                return float_term(op, element, rule, x, other.args[0])
    return make(op, element.bits, args, (element, rule))


def _is_sum(term: Term, element: Element) -> bool:
    return term.op == "fadd" and term.detail == (element, "any")


def _began_from_zero(term: Term, element: Element) -> bool:
    parts, seen = [term], {term}
    for part in parts:  # which grows as it is walked
        if part.value == 0:
            return True
        if _is_sum(part, element):
            parts += [arg for arg in part.args if arg not in seen]
            seen.update(part.args)
    return False


def _folded(node: Node, *args: Term) -> Term | None:
    """The model's own answer, if every operand is a constant."""
    if any(arg.value is None for arg in args):
        return None
    lanes = [
        Data.marked(np.array([arg.value], operand.element.container))
        for arg, operand in zip(args, node.operands, strict=True)
    ]
    return const(int(node.compute(lanes).bits[0]), node.type.element.bits)


def _plain(function: Callable[..., Term]) -> Callable[..., Term]:
    return lambda _, *args: function(*args)


FLOAT_OPERATIONS: set[Primitive] = {
    arithmetic.fadd,
    arithmetic.fsub,
    arithmetic.fmul,
    arithmetic.fdiv,
    arithmetic.fsqrt,
    arithmetic.fma,
    *arithmetic.ROUND.values(),
}
ARITHMETIC: dict[Primitive, Callable[..., Term]] = {
    arithmetic.add: _plain(terms.add),
    arithmetic.sub: _plain(terms.sub),
    arithmetic.mul: _plain(terms.mul),
    arithmetic.div: partial(_divide, "div"),
    arithmetic.rem: partial(_divide, "rem"),
    arithmetic.bit_and: _plain(terms.bit_and),
    arithmetic.bit_or: _plain(terms.bit_or),
    arithmetic.bit_xor: _plain(terms.bit_xor),
    arithmetic.shl: _plain(terms.shift_left),
    arithmetic.shr: lambda node, a, b: terms.shift_right(a, b, _signed(node)),
    arithmetic.eq: _equal,
    arithmetic.lt: _less,
    arithmetic.CONVERT: _convert,
    **{primitive: partial(_float, primitive.name) for primitive in FLOAT_OPERATIONS},
}


def apply(node: Node, operands: list[list[SymbolicLane]], budget: Budget) -> list[SymbolicLane]:
    """The lanes that a pure primitive gives."""
    if node.primitive is LOOKUP:  # which takes as long as its table, for each lane
        return [look_up(operands[0], index, budget) for index in operands[1]]
    if node.primitive in MOVES:
        return MOVES[node.primitive](node, *operands)
    if node.primitive not in ARITHMETIC:
        return _uninterpreted(node, operands)
    compute = partial(ARITHMETIC[node.primitive], node)
    return [computed(node, compute, *lanes) for lanes in zip(*operands, strict=True)]


def _uninterpreted(node: Node, operands: list[list[SymbolicLane]]) -> list[SymbolicLane]:
    """A primitive with no formula is an uninterpreted function: equal operands, equal results."""
    element = node.type.element
    attribute: Any = node.attribute
    if isinstance(attribute, np.ndarray):
        attribute = attribute.dtype.str, attribute.shape, attribute.tobytes()
    exact = attribute, repr(attribute)  # since 0.0 == -0.0
    try:
        function = _UninterpretedFunction(node.primitive, exact, element)
        hash(function)
    except TypeError:
        raise NoProofError(f"{node.primitive.name} has no formula") from None

    def unknown(which: object, lanes: Sequence[SymbolicLane]) -> SymbolicLane:
        args = tuple(part for lane in lanes for part in lane)
        parts = ((function, which, part) for part in SymbolicLane._fields)
        return SymbolicLane(*(make("foreign", element.bits, args, part) for part in parts))

    def value(*args: Term) -> Term:
        return make("foreign", element.bits, args, (function, elements, "value"))

    elements = tuple(operand.element for operand in node.operands)
    if getattr(node.primitive, "has_nan_rule", False):  # so it is undefined if an operand is
        return [computed(node, value, *lanes) for lanes in zip(*operands, strict=True)]
    if node.primitive.lanewise:
        return [unknown(elements, lanes) for lanes in zip(*operands, strict=True)]
    types = (node.type, *(operand.type for operand in node.operands))
    everything = [lane for operand in operands for lane in operand]
    return [unknown((types, lane), everything) for lane in range(node.type.lanes)]


class _UninterpretedFunction(NamedTuple):
    primitive: Primitive
    attribute: Any
    gives: Element

    def __repr__(self) -> str:
        return self.primitive.name

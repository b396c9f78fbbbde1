"""What each pure primitive does to lanes that are formulas."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from vectutor.core import access, arithmetic, floats, moves
from vectutor.core.memory import WINDOW_BITS
from vectutor.core.origin import UNDEFINED, Data
from vectutor.core.recipe import Effects, Node, Primitive, Recipe
from vectutor.core.types import F32, Element, Type
from vectutor.core.value import Value

from . import terms
from .terms import FALSE, Term, choose, const, equal, extract, make


class Lane(NamedTuple):
    value: Term  # it means nothing in the bits that are undefined
    undefined: Term  # as wide as the value, with a 1 in each bit that is undefined

    @staticmethod
    def of(value: Term, undefined: Term = FALSE) -> Lane:
        """A lane that is undefined as a whole, where a condition holds."""
        return Lane(value, terms.sext(undefined, value.bits))

    @property
    def is_undefined(self) -> Term:
        return terms.nonzero(self.undefined)

    def cut(self, bits: int) -> list[Lane]:
        starts = range(0, self.value.bits, bits)
        return [Lane(*(extract(part, low, bits) for part in self)) for low in starts]


def joined(lanes: Sequence[Lane]) -> Lane:
    return Lane(*(terms.concat(list(parts)) for parts in zip(*lanes, strict=True)))


def either(condition: Term, a: Lane, b: Lane) -> Lane:
    if a is b or condition.value is not None:
        return a if condition.value else b
    everything = terms.ones(a.value.bits)
    a_value = b.value if a.undefined.value == everything else a.value
    b_value = a.value if b.undefined.value == everything else b.value
    return Lane(choose(condition, a_value, b_value), choose(condition, a.undefined, b.undefined))


def spoilt(lane: Lane, condition: Term) -> Lane:
    """The lane, but undefined where the condition holds."""
    if condition is FALSE:
        return lane
    return Lane(lane.value, choose(condition, const(-1, lane.value.bits), lane.undefined))


def constants(element: Element, data: Data) -> list[Lane]:
    bytes_undefined = np.ascontiguousarray((data.origin == UNDEFINED) * np.uint8(255))
    undefined = bytes_undefined.view(element.container).ravel()
    return [
        Lane(const(value, element.bits), const(bits, element.bits))
        for value, bits in zip(data.bits.tolist(), undefined.tolist(), strict=True)
    ]


def window(address: Term) -> Term:
    centred = terms.add(address, const(1 << WINDOW_BITS - 1, 64))
    return extract(centred, WINDOW_BITS, 64 - WINDOW_BITS)


def is_nan(element: Element, value: Term) -> Term:
    magnitude = extract(value, 0, element.bits - 1)
    return terms.less(const(floats.infinity(element), magnitude.bits), magnitude)


# Moves


def _move(node: Node, *sources: list[Lane]) -> list[Lane]:
    lanes = [lane for source in sources for lane in source]
    return [lanes[index] for index in node.attribute.tolist()]


def _bitcast(node: Node, source: list[Lane]) -> list[Lane]:
    old, new = node.operands[0].element, node.type.element
    if old.bits == new.bits:
        return source
    common = int(np.gcd(old.bits, new.bits))
    packs = old.bits != 8 * old.size or new.bits != 8 * new.size
    if packs:
        source = [Lane.of(lane.value, lane.is_undefined) for lane in source]
    parts, each = [part for lane in source for part in lane.cut(common)], new.bits // common
    lanes = [joined(parts[first : first + each]) for first in range(0, len(parts), each)]
    return [Lane.of(lane.value, lane.is_undefined) for lane in lanes] if packs else lanes


def _select(_: Node, *operands: list[Lane]) -> list[Lane]:
    return [
        spoilt(either(condition.value, a, b), condition.undefined)
        for condition, a, b in zip(*operands, strict=True)
    ]


def _lookup(_: Node, table: list[Lane], indices: list[Lane]) -> list[Lane]:
    def look_up(index: Lane) -> Lane:
        value = index.value
        places = range(min(len(table), value.highest + 1))
        if value.value is not None:
            places = places[value.value :]
        lane = table[-1] if not places else table[places[-1]]
        for place in places[:-1]:
            lane = either(equal(value, const(place, value.bits)), table[place], lane)
        outside = terms.less(const(len(table) - 1, 64), terms.zext(value, 64))
        return spoilt(lane, terms.bit_or(outside, index.is_undefined))

    return [look_up(index) for index in indices]


def _advance(_: Node, pointers: list[Lane], offsets: list[Lane]) -> list[Lane]:
    def advance(pointer: Lane, offset: Lane) -> Lane:
        start, distance = pointer.value, offset.value
        if start.op == "advance":
            start, distance = start.args[0], terms.add(start.args[1], distance)
        moved = terms.add(start, distance)
        strayed = terms.invert(equal(window(moved), window(address_of(pointer.value))))
        if moved.op == "add":  # an `advance` adds too, and remembers which buffer it began in
            moved = make("advance", 64, (start, distance))
        return Lane.of(moved, terms.any_of([strayed, pointer.is_undefined, offset.is_undefined]))

    return list(map(advance, pointers, offsets))


def address_of(pointer: Term) -> Term:
    return terms.add(*pointer.args) if pointer.op == "advance" else pointer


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
    return _folded(node, *args) or float_term(op, node.type.element, node.attribute, *args)


def float_term(op: str, element: Element, rule: str, *args: Term) -> Term:
    if rule == "any" and op in ("fadd", "fmul", "fma"):
        args = (*terms.ordered(*args[:2]), *args[2:])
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
        if _is_sum(part, element):
            parts += [arg for arg in part.args if arg not in seen]
            seen.update(part.args)
    return any(part.value == 0 for part in parts)


def _folded(node: Node, *args: Term) -> Term | None:
    """The model's own answer, if every operand is a constant."""
    if any(arg.value is None for arg in args):
        return None
    lanes = [
        Data.marked(np.array([arg.value], operand.element.container))
        for arg, operand in zip(args, node.operands, strict=True)
    ]
    with np.errstate(all="ignore"):
        result = node.primitive.run(node, Effects(node.primitive.name), *lanes)
    assert result is not None
    return const(int(result.bits[0]), node.type.element.bits)


def _primitive(operation: Callable[..., Value], operands: int = 2) -> Primitive:
    """The primitive behind a function of the core. Names will not do: anyone can reuse one."""
    value = Value(Type(F32))
    return Recipe([value], lambda: operation(*[value] * operands)).nodes[0].primitive


def _plain(function: Callable[..., Term]) -> Callable[..., Term]:
    return lambda _, *args: function(*args)


FLOAT_OPERATIONS: dict[Primitive, str] = {
    primitive: primitive.name
    for primitive in (
        *map(_primitive, (arithmetic.fadd, arithmetic.fsub, arithmetic.fmul, arithmetic.fdiv)),
        _primitive(arithmetic.fsqrt, 1),
        arithmetic.FMA,
        *(
            _primitive(partial(arithmetic.fround, mode=mode), 1)
            for mode in ("nearest", "down", "up", "zero")
        ),
    )
}
ARITHMETIC: dict[Primitive, Callable[..., Term]] = {
    _primitive(arithmetic.add): _plain(terms.add),
    _primitive(arithmetic.sub): _plain(terms.sub),
    _primitive(arithmetic.mul): _plain(terms.mul),
    _primitive(arithmetic.div): partial(_divide, "div"),
    _primitive(arithmetic.rem): partial(_divide, "rem"),
    _primitive(arithmetic.bit_and): _plain(terms.bit_and),
    _primitive(arithmetic.bit_or): _plain(terms.bit_or),
    _primitive(arithmetic.bit_xor): _plain(terms.bit_xor),
    _primitive(arithmetic.shl): _plain(terms.shift_left),
    _primitive(arithmetic.shr): lambda node, a, b: terms.shift_right(a, b, _signed(node)),
    _primitive(arithmetic.eq): _equal,
    _primitive(arithmetic.lt): _less,
    arithmetic.CONVERT: _convert,
    **{primitive: partial(_float, op) for primitive, op in FLOAT_OPERATIONS.items()},
}
MOVES: dict[Primitive, Callable[..., list[Lane]]] = {
    moves.MOVE: _move,
    moves.BITCAST: _bitcast,
    moves.SELECT: _select,
    moves.LOOKUP: _lookup,
    access.ADVANCE: _advance,
}


def apply(node: Node, operands: list[list[Lane]]) -> list[Lane]:
    """The lanes that a pure primitive gives."""
    if node.primitive in MOVES:
        return MOVES[node.primitive](node, *operands)
    if node.primitive not in ARITHMETIC:
        return _foreign(node, operands)
    compute = ARITHMETIC[node.primitive]
    return [
        Lane.of(
            compute(node, *[lane.value for lane in lanes]),
            terms.any_of([lane.is_undefined for lane in lanes]),
        )
        for lanes in zip(*operands, strict=True)
    ]


def _foreign(node: Node, operands: list[list[Lane]]) -> list[Lane]:
    """Of another package's primitive, all we know is that equal operands give equal results."""
    element = node.type.element
    attribute: Any = node.attribute
    if isinstance(attribute, np.ndarray):
        attribute = attribute.dtype.str, attribute.shape, attribute.tobytes()
    function = _Function(node.primitive, attribute, element)

    def unknown(which: object, lanes: Sequence[Lane]) -> Lane:
        args = tuple(part for lane in lanes for part in lane)
        value = make("foreign", element.bits, args, (function, which, "value"))
        return Lane(value, make("foreign", element.bits, args, (function, which, "undefined")))

    if node.primitive.lanewise:
        elements = tuple(operand.element for operand in node.operands)
        return [unknown(elements, lanes) for lanes in zip(*operands, strict=True)]
    types = (node.type, *(operand.type for operand in node.operands))
    everything = [lane for operand in operands for lane in operand]
    return [unknown((types, lane), everything) for lane in range(node.type.lanes)]


class _Function(NamedTuple):
    primitive: Primitive
    attribute: Any
    gives: Element

    def __repr__(self) -> str:
        return self.primitive.name

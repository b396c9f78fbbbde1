"""The ops that combine lanes with one another."""

import math
import operator
import re
from collections.abc import Callable

import numpy as np

from vectutor.core import moves
from vectutor.core.instruction import instruction
from vectutor.core.parameters import Operand, Parameter
from vectutor.core.value import Value, constant
from vectutor.isa.lane_math import concatenate, reshape
from vectutor.isa.parameters import Choice, Integers
from vectutor.support.limits import limits
from vectutor.support.types import I1, Array, Element, Shape, Type

from . import arith
from .checks import want, want_mask, want_room, want_type

Combine = Callable[[Value, Value], Value]


def _read_as(signed: bool, combine: Combine) -> Combine:
    def reread(a: Value, b: Value) -> Value:
        element = Element.integer(a.element.bits, signed)
        return moves.bitcast(combine(a.view(element), b.view(element)), a.element)

    return reread


_ON_NUMBERS: dict[str, Combine] = {
    "add": operator.add,
    "mul": operator.mul,
    "min": arith.minimum,
    "max": arith.maximum,
}
_ON_INTEGERS: dict[str, Combine] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "minsi": _read_as(True, arith.minimum),
    "maxsi": _read_as(True, arith.maximum),
    "minui": _read_as(False, arith.minimum),
    "maxui": _read_as(False, arith.maximum),
}
_ON_FLOATS: dict[str, Combine] = {
    "minimumf": arith.minimum,
    "maximumf": arith.maximum,
    "minnumf": arith.minnum,
    "maxnumf": arith.maxnum,
}
KINDS = _ON_NUMBERS | _ON_INTEGERS | _ON_FLOATS
KIND = Choice("kind", list(KINDS))
KIND_OR_ADD = Choice("kind", list(KINDS), default="add")
V = Operand("v")
ACC = Operand("acc", like=("v",), default=None)


def combiner(kind: str, v: Value) -> Combine:
    suits = _ON_NUMBERS | (_ON_FLOATS if v.element.is_float else _ON_INTEGERS)
    want(kind in suits, f"one of {', '.join(suits)} for {v.element} lanes", kind)
    return suits[kind]


def _fold(combine: Combine, rows: Value, acc: Value | None, order: str = "sequential") -> Value:
    """Combine the rows of a value, starting from `acc` if there is one."""
    while order != "sequential" and len(rows) > 1:
        half = len(rows) // 2
        if order == "halves":
            paired = combine(rows[:half], rows[half : 2 * half])
        else:
            paired = combine(rows[0 : 2 * half : 2], rows[1::2])
        rows = concatenate(paired, rows[-1:]) if len(rows) % 2 else paired
    for row in rows:
        acc = row if acc is None else combine(acc, row)
    assert acc is not None
    return acc


@instruction(
    "vector.reduction",
    KIND,
    V,
    ACC,
    Choice("order", ("sequential", "halves", "pairs"), default="sequential"),
    kind="reduce",
)
def reduction(kind: str, v: Value, acc: Value | None, order: str) -> Value:
    """Combine all the lanes into one number.

    result = ((acc ∘ v[0]) ∘ v[1]) ∘ ..., where ∘ is the kind: add, mul, min, max, and, or, xor, or
    one of MLIR's spellings, such as maxsi. A float sum with no acc starts from +0, as MLIR's does.

    `order` may instead be "halves" (the low half with the high, again and again) or "pairs"
    (neighbours), as hardware does it. For floats, the order changes the result.
    """
    want(len(v.shape) <= 1, "a 1-D vector (vector.multi_reduction takes any)", v.type)
    if acc is not None:
        want_type(acc, Type(v.element))
    elif kind == "add" and v.element.is_float:
        acc = constant(0, v.element)
    return _fold(combiner(kind, v), reshape(v, -1), acc, order)


def _leading(v: Value, dimensions: Shape) -> Value:
    """v with these dimensions flattened into its first."""
    valid = len(set(dimensions) & set(range(len(v.shape)))) == len(dimensions)
    want(valid, f"different dimensions of {v.type}", dimensions)
    kept = [axis for axis in range(len(v.shape)) if axis not in dimensions]
    shape = -1, *(v.shape[axis] for axis in kept)
    return moves.move(lambda ids: ids.transpose(*sorted(dimensions), *kept).reshape(shape), v)


def _start(acc: Value, rows: Value) -> Value:
    """An accumulator for some rows; one number stands for every lane."""
    want_type(acc, Type(rows.element, rows.shape[1:] if acc.shape else ()))
    return moves.broadcast(acc, rows.shape[1:])


@instruction("vector.multi_reduction", KIND, V, Integers("dimensions"), ACC, kind="reduce")
def multi_reduction(kind: str, v: Value, dimensions: Shape, acc: Value | None) -> Value:
    """Combine the lanes along some dimensions, and keep the others.

    With dimensions [1]: result[i] = ((acc[i] ∘ v[i, 0]) ∘ v[i, 1]) ∘ ...
    """
    rows = _leading(v, dimensions)
    return _fold(combiner(kind, v), rows, None if acc is None else _start(acc, rows))


@instruction(
    "vector.scan",
    KIND,
    V,
    Operand("initial", like=("v",), default=0),
    Integers("dimension", default=0),
    Choice("inclusive", (True, False), default=True),
    kind="reduce",
)
def scan(
    kind: str, v: Value, initial: Value, dimension: Shape, inclusive: bool
) -> tuple[Value, Value]:
    """Keep a running total along one dimension.

    inclusive: result[i] = v[0] ∘ ... ∘ v[i], and as in MLIR, `initial` is not used
    exclusive: result[i] = initial ∘ v[0] ∘ ... ∘ v[i - 1]

    The second result is the last row of the first.
    """
    want(len(dimension) == 1, "one dimension", dimension)
    combine, rows = combiner(kind, v), _leading(v, dimension)
    terms = list(rows) if inclusive else [_start(initial, rows), *list(rows)[:-1]]
    totals = [terms[0]]
    for term in terms[1:]:
        totals.append(combine(totals[-1], term))
    return moves.move(lambda *ids: np.stack(ids, axis=dimension[0]), *totals), totals[-1]


PAIR = Operand("a", like=("b",)), Operand("b", like=("a",))
PRODUCT_ACC = Operand("acc", like=("a",), default=None)


@instruction("vector.outerproduct", *PAIR, PRODUCT_ACC, KIND_OR_ADD)
def outerproduct(a: Value, b: Value, acc: Value | None, kind: str) -> Value:
    """Multiply every lane of the first operand by every lane of the second.

    result[i, j] = a[i] * b[j] + acc[i, j], rounded once. b may be a scalar.
    """
    want(len(a.shape) == 1 >= len(b.shape), "1-D vectors", f"{a.type} and {b.type}")
    want_type(b, Type(a.element, b.shape))
    shape = a.shape + b.shape
    want_room(Type(a.element, shape))
    left = moves.broadcast(reshape(a, -1, *[1] * len(b.shape)), shape)
    right = moves.broadcast(b, shape)
    if acc is None:
        return left * right
    want_type(acc, left.type)
    if kind == "add" and a.element.is_float:
        return arith.fma(left, right, acc)
    return combiner(kind, a)(left * right, acc)


class _Indexing:
    """The letters of a contraction. Its terms are laid out with one row for each that is summed."""

    def __init__(self, text: str, a: Value, b: Value) -> None:
        parts = re.fullmatch(r"([a-z]*),([a-z]*)->([a-z]*)", str(text).replace(" ", ""))
        want(parts, 'indexing such as "ik,kj->ij"', repr(text))
        assert parts
        self.left, self.right, self.kept = left, right, kept = parts.groups()
        sizes: dict[str, int] = {}
        for own, v in ((left, a), (right, b)):
            want(len(own) == len(v.shape), f"{len(own)} dimensions for {own!r}", v.type)
            for letter, size in zip(own, v.shape, strict=True):
                want(sizes.setdefault(letter, size) == size, f"{sizes[letter]} for {letter}", size)
        is_known = len(set(kept) & set(sizes)) == len(kept)
        want(is_known, "result letters that the operands have", kept)
        want(sizes, "at least one dimension", repr(text))
        count = math.prod(sizes.values())
        limits.check("lanes", count, "The number of products in vector.contract")
        self.sizes, self.summed = sizes, [letter for letter in sizes if letter not in kept]

    def spread(self, v: Value, own: str) -> Value:
        """The lane of v, whose dimensions have these letters, that belongs to each term."""
        order = [*self.summed, *self.kept]
        whole = [self.sizes[letter] for letter in order]
        along = dict(zip(order, np.indices(whole), strict=True))

        def route(ids: Array) -> Array:
            picked = ids[tuple(along[letter] for letter in own)]
            return np.broadcast_to(picked, whole).reshape(-1, *whole[len(self.summed) :])

        return moves.move(route, v)

    def products(self, a: Value, b: Value, acc: Value | None) -> Value:
        left, right = self.spread(a, self.left), self.spread(b, self.right)
        if acc is None:
            return left * right
        return arith.convert(left, acc.element) * arith.convert(right, acc.element)


@instruction("vector.contract", Parameter("indexing"), *PAIR, PRODUCT_ACC, KIND_OR_ADD)
def contract(indexing: str, a: Value, b: Value, acc: Value | None, kind: str) -> Value:
    """Multiply lanes and sum the products, as a matrix product does.

    `indexing` is written as for numpy's einsum. With "ik,kj->ij":
    result[i, j] = (a[i, 0] * b[0, j] + a[i, 1] * b[1, j] + ...) + acc[i, j]

    Operands narrower than acc are widened first. The order of the sum is that of MLIR's default
    lowering: a matrix product adds acc last, and a dot product or a sum over several letters first.
    """
    letters = _Indexing(indexing, a, b)
    products = letters.products(a, b, acc)
    combine = combiner(kind, products)
    if acc is None:
        return _fold(combine, products, None)
    is_matrix_product = len(letters.summed) == 1 and set(letters.left) != set(letters.right)
    if not is_matrix_product or kind != "add":
        return _fold(combine, products, _start(acc, products))
    return _fold(combine, products, constant(0, acc.element)) + _start(acc, products)


@instruction(
    "vector.masked_contract",
    Parameter("indexing"),
    *PAIR,
    Operand("acc", like=("a",)),
    Operand("mask", I1),
    KIND_OR_ADD,
)
def masked_contract(indexing: str, a: Value, b: Value, acc: Value, mask: Value, kind: str) -> Value:
    """Multiply lanes and sum the products, but only those that are on.

    The mask has a dimension for each letter, in the order of the alphabet. With "ik,kj->ij":
    result = acc; for k in order: if mask[i, j, k]: result[i, j] += a[i, k] * b[k, j]
    """
    letters = _Indexing(indexing, a, b)
    letters.summed.sort()  # MLIR sums in the order of its loops
    products, own = letters.products(a, b, acc), "".join(sorted(letters.sizes))
    want_mask(mask, tuple(letters.sizes[letter] for letter in own))
    combine, total = combiner(kind, products), _start(acc, products)
    for on, product in zip(letters.spread(mask, own), products, strict=True):
        total = moves.select(on, combine(total, product), total)
    return total

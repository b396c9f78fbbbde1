"""The intrinsics that work across the lanes of a vector, or of a matrix that lies in one."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from vectutor.core.instruction import Instruction
from vectutor.core.recipe import Returned
from vectutor.core.value import Value, Vec, constant
from vectutor.isa.llvm import arithmetic
from vectutor.isa.vector import reductions, selection, shapes
from vectutor.isa.vector.matrix import matrix_multiply, matrix_transpose
from vectutor.read.llvm.call_site import CallSite, IntrinsicReader
from vectutor.read.llvm.operations import read_as
from vectutor.read.llvm.scope import alike, known_integer, shown_element, viewed, with_element
from vectutor.support.errors import VectutorError
from vectutor.support.types import I1, Type


def _reduce(kind: str, reading: str, call: CallSite, *operands: Value) -> Returned:
    if not 1 <= len(operands) <= 2:
        raise VectutorError("A reduction takes a vector, perhaps after a start value.")
    *start, v = read_as(reading, *operands)
    if not start or not {"reassoc", "fast"} & set(call.flags):
        return reductions.reduction(kind, v, *start)
    total = reductions.reduction(kind, v, start[0], "halves")
    call.note("reassoc lets the lanes combine in any order; by halves is one legal order")
    return total


def _vectors(*values: Value) -> list[Any]:
    if any(len(value.shape) != 1 for value in values) or not values:
        raise VectutorError("This intrinsic works on vectors.")
    return alike(*values)


def _interleave(_: CallSite, *rows: Value) -> Returned:
    if len(rows) == 2:
        return shapes.interleave(*_vectors(*rows))
    stacked = shapes.from_elements(_vectors(*rows))
    return viewed(shapes.transpose(stacked, [1, 0]), Type(stacked.element, (stacked.type.lanes,)))


def _deinterleave(count: int, _: CallSite, v: Value) -> Returned:
    (v,) = _vectors(v)
    return shapes.deinterleave(v) if count == 2 else tuple(v[i::count] for i in range(count))


def _matrix_transpose(_: CallSite, v: Value, rows: Value, columns: Value) -> Returned:
    return matrix_transpose(v, known_integer(rows), known_integer(columns))


def _matrix_multiply(_: CallSite, a: Value, b: Value, *sizes: Value) -> Returned:
    if len(sizes) != 3:
        raise VectutorError("A matrix product takes two matrices and three sizes.")
    return matrix_multiply(*_vectors(a, b), *map(known_integer, sizes))


def _splice(slide: Instruction[Value], _: CallSite, a: Value, b: Value, offset: Value) -> Returned:
    """A constant offset makes it a shuffle, which the rules can lower."""
    (a, b), offset = _vectors(a, b), viewed(offset, Type(selection.OFFSET))
    if not isinstance(offset, Vec) or not offset.data.is_defined or int(offset) > len(a):
        return slide(a, b, offset)
    first = int(offset) if slide is selection.splice_left else len(a) - int(offset)
    return shapes.shuffle(a, b, range(first, first + len(a)))


def _signed_splice(call: CallSite, a: Value, b: Value, offset: Value) -> Returned:
    """Before LLVM 22, the sign of the offset gave the direction."""
    lanes = known_integer(offset)
    slide = selection.splice_right if lanes < 0 else selection.splice_left
    return _splice(slide, call, a, b, constant(abs(lanes), selection.OFFSET))


def _mask(mask: Value) -> Value:
    return with_element(_vectors(mask)[0], I1)


def _select_lanes(
    select: Instruction[Value], _: CallSite, v: Value, mask: Value, pass_thru: Value
) -> Returned:
    v, pass_thru = alike(*_vectors(v), pass_thru)
    return select(v, _mask(mask), pass_thru)


def _histogram(update: str, _: CallSite, buckets: Value, amount: Value, mask: Value) -> None:
    if not buckets.element.pointee:
        raise VectutorError(f"Addresses are needed here, not {buckets.type}.")
    amount = with_element(amount, shown_element(buckets, amount.element))
    selection.histogram(update, with_element(buckets, amount.element.pointer), amount, _mask(mask))


def _active_lanes(call: CallSite, first: Value, end: Value) -> Returned:
    left = arithmetic.sub_sat(*read_as("unsigned", end, first))
    return constant(np.arange(call.result.lanes), left.element) < left


def _partial_sum(reading: str, call: CallSite, acc: Value, v: Value) -> Returned:
    acc, v = read_as(reading, *_vectors(acc, v))
    groups = viewed(v, Type(v.element, (len(acc), len(v) // len(acc))))
    total = reductions.multi_reduction("add", groups, [1], acc)
    call.note("any lanes may be summed together; neighbours, as in udot, is one legal choice")
    return total


_REDUCTIONS = {
    **{kind: (kind, "integer") for kind in ("add", "mul", "and", "or", "xor")},
    **{s[0] + kind: (kind, s) for s in ("signed", "unsigned") for kind in ("min", "max")},
    **{f"f{kind}": (kind, "float") for kind in ("add", "mul")},
    **{f"f{kind}": (f"{kind}numf", "float") for kind in ("min", "max")},
    **{f"f{kind}": (f"{kind}f", "float") for kind in ("minimum", "maximum")},
}

ON_VECTORS: dict[str, IntrinsicReader] = {
    **{f"vector.reduce.{name}": partial(_reduce, *how) for name, how in _REDUCTIONS.items()},
    **{f"vector.interleave{count}": _interleave for count in range(2, 9)},
    **{f"vector.deinterleave{count}": partial(_deinterleave, count) for count in range(2, 9)},
    "matrix.transpose": _matrix_transpose,
    "matrix.multiply": _matrix_multiply,
    "vector.reverse": lambda _, v: _vectors(v)[0][::-1],
    "vector.splice": _signed_splice,
    "vector.splice.left": partial(_splice, selection.splice_left),
    "vector.splice.right": partial(_splice, selection.splice_right),
    "vector.compress": partial(_select_lanes, selection.compress),
    "vector.extract.last.active": partial(_select_lanes, selection.extract_last_active),
    "vector.match": lambda _, v, wanted, mask: selection.match(*_vectors(v, wanted), _mask(mask)),
    **{f"vector.histogram.{name}": partial(_histogram, name) for name in selection.UPDATES},
    "vector.partial.reduce.add": partial(_partial_sum, "integer"),
    "vector.partial.reduce.fadd": partial(_partial_sum, "float"),
    "vector.extract": lambda call, v, at: shapes.extract_strided_slice(
        v, [known_integer(at)], call.result.shape
    ),
    "vector.insert": lambda _, v, part, at: shapes.insert_strided_slice(
        *_vectors(part, v), [known_integer(at)]
    ),
    "stepvector": lambda call: constant(np.arange(call.result.lanes), call.result.element),
    "get.active.lane.mask": _active_lanes,
}

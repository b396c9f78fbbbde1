"""What the flags of LLVM and MLIR promise, under LLVM's names for them."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Collection, Iterable
from functools import partial, reduce

from vectutor.core import arithmetic
from vectutor.core.flags import Flag
from vectutor.core.moves import bitcast
from vectutor.core.op import Op
from vectutor.core.operators import unsigned
from vectutor.core.value import Value, constant
from vectutor.ir.builder import Builder
from vectutor.ir.clauses import Roughness
from vectutor.isa import clauses, lane_math
from vectutor.isa.lane_math import signed
from vectutor.support import floats
from vectutor.support.types import I1

Reading = Callable[[Value], Value]
FAST = ("nnan", "ninf", "reassoc", "nsz", "arcp", "contract", "afn")  # what `fast` stands for


def _sum_wraps(read: Reading, _: Value, a: Value, b: Value) -> Value:
    return lane_math.add_with_overflow(read(a), read(b))[1]


def _difference_wraps(read: Reading, _: Value, a: Value, b: Value) -> Value:
    return lane_math.subtract_with_overflow(read(a), read(b))[1]


def _product_wraps(read: Reading, _: Value, a: Value, b: Value) -> Value:
    return lane_math.multiply_with_overflow(read(a), read(b))[1]


def _shift_wraps(read: Reading, result: Value, a: Value, count: Value) -> Value:
    return arithmetic.shr(read(result), read(count)) != read(a)


def _narrowing_wraps(read: Reading, result: Value, a: Value) -> Value:
    return arithmetic.convert(read(result), read(a).element) != read(a)


def _has_remainder(read: Reading, _: Value, a: Value, b: Value) -> Value:
    return arithmetic.rem(read(a), read(b)) != 0


def _loses_ones(result: Value, a: Value, count: Value) -> Value:
    return arithmetic.shl(result, count) != a


def _is_negative(_: Value, a: Value) -> Value:
    return signed(a) < 0


def _signs_differ(_: Value, a: Value, b: Value) -> Value:
    return (signed(a) ^ signed(b)) < 0


def _is_infinite(v: Value) -> Value:
    return unsigned(abs(v)) == floats.infinity(v.element)


def _any_float(test: Callable[[Value], Value], result: Value, *operands: Value) -> Value:
    """The lanes of the result for which it, or a float that went into it, passes the test."""
    found: Value = constant(False, I1, result.shape)
    for value in (result, *operands):
        if value.element.is_float:
            lanes = test(value)
            if lanes.shape not in ((), result.shape):  # a reduction
                lanes = reduce(operator.or_, bitcast(lanes, I1, (lanes.type.lanes,)))
            found |= lanes
    return found


def _no_wrap(wraps: Callable[..., Value]) -> list[Flag]:
    return [
        Flag("nsw", partial(wraps, signed), "signed overflow is undefined"),
        Flag("nuw", partial(wraps, unsigned), "nuw promises no unsigned overflow"),
    ]


def _finite(where: Callable[..., Value]) -> list[Flag]:
    return [
        Flag("nnan", partial(where, lambda v: v != v), "nnan promises no NaN"),
        Flag("ninf", partial(where, _is_infinite), "ninf promises no infinity"),
    ]


_EXACT = partial(Flag, "exact", fault="exact promises no remainder")
_NNEG = Flag("nneg", _is_negative, "nneg promises no negative lane")
_NOT_ZERO = Flag("is_zero_poison", lambda _, a: a == 0, "the count is undefined for 0")
_ON_FLOATS = _finite(_any_float)

# By the name of the instruction. The last argument of abs, ctlz and cttz is a flag in all but form.
_PROMISES = {
    "arith.add": [*_no_wrap(_sum_wraps), *_ON_FLOATS],
    "arith.sub": [*_no_wrap(_difference_wraps), *_ON_FLOATS],
    "arith.mul": [*_no_wrap(_product_wraps), *_ON_FLOATS],
    "arith.shl": _no_wrap(_shift_wraps),
    "arith.trunci": _no_wrap(_narrowing_wraps),
    "arith.divsi": [_EXACT(partial(_has_remainder, signed))],
    "arith.divui": [_EXACT(partial(_has_remainder, unsigned))],
    "arith.shrsi": [_EXACT(_loses_ones)],
    "arith.shrui": [_EXACT(_loses_ones)],
    "arith.or": [Flag("disjoint", lambda _, a, b: (a & b) != 0, "disjoint promises no common bit")],
    "arith.extui": [_NNEG],
    "arith.uitofp": [_NNEG],
    "arith.cmpi": [Flag("samesign", _signs_differ, "samesign promises equal signs")],
    "math.absi": [Flag("is_int_min_poison", lambda r, _: signed(r) < 0, "abs overflows")],
    "math.ctlz": [_NOT_ZERO],
    "math.cttz": [_NOT_ZERO],
    # The lane that is not chosen does not count.
    "vector.select": _finite(lambda test, result, *_: _any_float(test, result)),
}
FLAGS = {"fast", *FAST, *(flag.name for flags in _PROMISES.values() for flag in flags)}


# A C library gets these right to a few units in the last place.
_FROM_A_LIBRARY = re.compile(
    r"math\.(exp\w*|log\w*|a?(sin|cos|tan)h?|atan2|powf?|erfc?|tgamma|cbrt|hypot)"
)
_REGROUPING = ("reassoc", "arcp", "contract", "afn")
_EXTREMES = re.compile(r"min|max")


def add_flags(builder: Builder, result: Value, words: Iterable[str]) -> None:
    """Put flags on the op that has just given `result`, with the clauses that it then needs."""
    names = dict.fromkeys(
        name for word in words for name in (FAST if word == "fast" else [str(word)])
    )
    op = builder.maker(result) if names or result.element.is_float else None
    if op is None:
        builder.drop(*names)
        return
    known = {flag.name: flag for flag in _PROMISES.get(op.instruction.name, _ON_FLOATS)}
    if names:
        op.flags = tuple(known.get(name, Flag(name)) for name in names)
    builder.drop(*(name for name in names if name not in known and name not in FAST))
    if result.element.is_float:
        _add_liberties(builder, op, result, names)


def _add_liberties(builder: Builder, op: Op, result: Value, flags: Collection[str]) -> None:
    """What may come out in place of the float that a run gives."""
    name, operands = op.instruction.name, tuple(op.operands)
    operation = op.arguments[0] if re.fullmatch(r"vector\.\w*reduction", name) else name
    computes = any(getattr(node.primitive, "has_nan_rule", False) for node in op.recipe.nodes)
    regrouping = ", ".join(flag for flag in _REGROUPING if flag in flags)
    rough = []
    if "nsz" in flags:
        divisor = operands[1] if name in ("arith.div", "math.copysign") else None
        builder.add_clause(op, clauses.any_zero, result, divisor)
    elif re.search("(min|max)num", operation):
        if result.shape and op.instruction.kind == "reduce":
            rough.append(Roughness(clauses.EITHER_ZERO, 0, "compiler"))
        else:
            builder.add_clause(op, clauses.either_zero, result, operands)
    if regrouping and computes and not _EXTREMES.search(operation):
        rough.append(
            Roughness(f"with {regrouping}, a compiler may round otherwise", 16, "compiler")
        )
    if _FROM_A_LIBRARY.fullmatch(name):
        rough.append(Roughness(f"the last bits of {name[5:]} vary by library", 2, "library"))
    if name == "llvm.estimate":
        _, of, bits, _ = op.arguments
        ulps = (1 << max(result.element.fraction_bits - bits, 0)) - 1
        rough.append(Roughness(f"{of} is an estimate, whose last bits vary by CPU", ulps, "cpu"))
    for roughness in rough:
        builder.add_clause(op, clauses.roughly, result, roughness, operands)

"""Bitwise logic, compares that give vector masks, and what uses those masks."""

import operator
from functools import partial

from vectutor.core.arithmetic import convert
from vectutor.core.moves import bitcast, select
from vectutor.core.operators import Binary
from vectutor.core.value import Value
from vectutor.isa.family import table
from vectutor.isa.lane_math import all_ones_where, fold_halves, top_bit
from vectutor.support.types import I32, U8

from .forms import AVX, FLOATS, INTEGERS, WORDS, X86, forms
from .masking import maskable
from .predicates import describe, holds

family = partial(X86.family, kind="logic")
comparison = partial(X86.family, kind="compare")

ORDERS = table(
    "op test symbol words",
    ("eq", operator.eq, "==", "equal to"),
    ("gt", operator.gt, ">", "greater than"),
    ("lt", operator.lt, "<", "less than"),
    ("ge", operator.ge, ">=", "at least"),
    ("le", operator.le, "<=", "at most"),
    ("neq", operator.ne, "!=", "not equal to"),
)


BITWISE = table(
    "op machine compute written which",
    ("and", "and", operator.and_, "a & b", "set in both registers"),
    ("or", "or", operator.or_, "a | b", "set in either register"),
    ("xor", "xor", operator.xor, "a ^ b", "set in exactly one register"),
    ("andnot", "andn", lambda a, b: ~a & b, "~a & b", "clear in the first and set in the second"),
)


@family(
    "{M} {mm}_{op}_{whole}({M} a, {M} b)", "{v}{p}{machine}{ending}", forms(f"u8 {FLOATS}"), BITWISE
)
@maskable(over=forms(WORDS))
@family("{M} {mm}_{op}_{t}({M} a, {M} b)", "v{p}{machine}{x}", forms("i32 i64", 512), BITWISE)
def bitwise(a: Value, b: Value, *, compute: Binary) -> Value:
    """Set each bit that is {which}.

    r = {written}, bit by bit
    """
    lanes = U8 if a.element.is_float else a.element
    return compute(bitcast(a, lanes), bitcast(b, lanes))


@comparison(
    "{S} {mm}_cmp{op}_{t}({S} a, {S} b)",
    "{v}pcmpeq{x}",
    forms(INTEGERS, *AVX),
    ORDERS[:1],
    table("reading", ""),
)
@comparison(
    "{V} {mm}_cmp{op}_{t}({V} a, {V} b)", "{v}pcmpgt{x}", forms(INTEGERS, *AVX), ORDERS[1:2]
)
@comparison("{V} _mm_cmp{op}_{t}({V} a, {V} b)", "pcmpgt{x}", forms("i8 i16 i32", 128), ORDERS[2:3])
@comparison("{V} _mm_cmp{op}_{t}({V} a, {V} b)", "cmp{x}", forms(FLOATS, 128), ORDERS)
def compare(a: Value, b: Value, *, test: Binary) -> Value:
    """Make a mask: all ones where the first lane is {words} the second{reading}, else zero.

    r[i] = all ones if a[i] {symbol} b[i] else 0
    """
    return all_ones_where(test(a, b), a.element)


@comparison(
    "{V} {mm}_cmp_{t}({V} a, {V} b, 0..31 predicate)",
    "vcmp{x}",
    forms(FLOATS, *AVX),
    detail=describe,
)
def compare_by_predicate(a: Value, b: Value, predicate: int) -> Value:
    """Compare, and make a mask: all ones where the predicate holds, else zero.

    r[i] = all ones if predicate(a[i], b[i]) else 0
    Predicates are named like _CMP_LT_OQ. With a NaN, those with U hold and those with O do not.
    """
    return all_ones_where(holds(predicate, a, b), a.element)


@family(
    "{M} {mm}_blendv_{t}({M} a, {M} b, {V} mask)",
    "{v}{p}blendv{x}",
    forms(f"i8 {FLOATS}", *AVX),
    kind="select",
)
def blend_by_mask(a: Value, b: Value, mask: Value) -> Value:
    """Select the second register's lane where the mask has its top bit set, else the first's.

    r[i] = b[i] if the top bit of mask[i] is set else a[i]
    """
    return select(top_bit(mask), b, a)


@family("int {mm}_movemask_{t}({V} a)", "{v}{p}movmsk{x}", forms(f"i8 {FLOATS}", *AVX))
def top_bits(a: Value, *, lanes: int) -> Value:
    """Pack the top bit of every {bits}-bit lane into one integer; lane 0 gives bit 0.

    bit i of r = the top bit of a[i]
    """
    return convert(bitcast(top_bit(a), f"u{lanes}", ()), I32)


def _none(lanes: Value) -> Value:
    return fold_halves(operator.or_, lanes) == 0


@family(
    "int {mm}_test{flag}_{whole}({V} a, {V} b)",
    "{machine}",
    [form | {"machine": "{v}ptest", "only": "", "of": ""} for form in forms("u8", *AVX)]
    + [
        form | {"machine": "vtest{x}", "only": " the sign bits only", "of": ", in the sign bits"}
        for form in forms(FLOATS, *AVX)
    ],
    table(
        "flag test written when",
        ("z", lambda a, b: _none(a & b), "a & b == 0", "the registers have no set bit in common"),
        (
            "c",
            lambda a, b: _none(~a & b),
            "~a & b == 0",
            "every bit set in the second is set in the first",
        ),
        (
            "nzc",
            lambda a, b: ~_none(a & b) & ~_none(~a & b),
            "a & b != 0 and ~a & b != 0",
            "some but not all of the bits set in the second are set in the first",
        ),
    ),
)
def all_clear(a: Value, b: Value, *, test: Binary) -> Value:
    """Test{only}: give 1 if {when}, else 0.

    r = 1 if {written} else 0{of}
    """
    return convert(test(top_bit(a), top_bit(b)) if a.element.is_float else test(a, b), I32)

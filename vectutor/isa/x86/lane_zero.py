"""The scalar forms, _ss and _sd, which work on lane 0 alone."""

from functools import partial
from typing import Any

from vectutor.core.arithmetic import convert, fround
from vectutor.core.operators import Binary
from vectutor.core.value import Value
from vectutor.isa.family import table
from vectutor.isa.lane_math import all_ones_where, signed, with_lane
from vectutor.support.types import I32, Type

from .floats import BASIC, EXTREMES
from .forms import FLOATS, X86, forms
from .logic import ORDERS
from .operations import describe_rounding, rounding_mode
from .predicates import NAMED, describe, holds
from .widths import ROUNDINGS, whole_number

family = X86.family
comparison = partial(X86.family, kind="compare")
conversion = partial(X86.family, kind="convert")

SCALARS = forms(FLOATS, 128)


@family("{V} _mm_{op}_{single}({V} a, {V} b)", "{op}{single}", SCALARS, BASIC)
def in_lane_zero(a: Value, b: Value, *, compute: Binary) -> Value:
    """{Verb} in lane 0 only; the other lanes come from the first register.

    r[i] = a[0] {symbol} b[0] if i == 0 else a[i]
    """
    return with_lane(a, 0, compute(a[0], b[0]))


@family("{V} _mm_{op}_{single}({V} a, {V} b)", "{op}{single}", SCALARS, EXTREMES)
def extreme_in_lane_zero(a: Value, b: Value, *, compute: Binary) -> Value:
    """Keep the {more} in lane 0 only; the other lanes come from the first register.

    r[i] = (a[0] if a[0] {symbol} b[0] else b[0]) if i == 0 else a[i]
    """
    return with_lane(a, 0, compute(a[0], b[0]))


@family(
    "{V} _mm_round_{single}({V} a, {V} b, 0..15 rounding)",
    "round{single}",
    SCALARS,
    detail=describe_rounding,
)
def round_lane_zero(a: Value, b: Value, rounding: int) -> Value:
    """Round lane 0 of the second register to a whole number; the other lanes come from the first.

    r[i] = round(b[0]) if i == 0 else a[i]
    """
    return with_lane(a, 0, fround(b[0], rounding_mode(rounding), nan="x86"))


def _compared(a: Value, b: Value, predicate: int) -> Value:
    return with_lane(signed(a), 0, all_ones_where(holds(predicate, a[0], b[0]), a.element))


@comparison(
    "{V} _mm_cmp_{single}({V} a, {V} b, 0..31 predicate)", "vcmp{single}", SCALARS, detail=describe
)
def compare_lane_zero_by_predicate(a: Value, b: Value, predicate: int) -> Value:
    """Compare in lane 0 only: all ones if the predicate holds, else zero. The other lanes come
    from the first register.

    r[i] = (all ones if predicate(a[0], b[0]) else 0) if i == 0 else a[i]
    """
    return _compared(a, b, predicate)


@comparison("{V} _mm_cmp{op}_{single}({V} a, {V} b)", "cmp{single}", SCALARS, NAMED)
def compare_lane_zero(a: Value, b: Value, *, predicate: int) -> Value:
    """Compare in lane 0 only: all ones if the first, compared with the second, is {words},
    else zero. The other lanes come from the first register.

    r[i] = (all ones if {constant}(a[0], b[0]) else 0) if i == 0 else a[i]
    """
    return _compared(a, b, predicate)


@comparison(
    "int _mm_{quiet}comi{op}_{single}({V} a, {V} b)",
    "{quiet}comi{single}",
    SCALARS,
    ORDERS,
    table("quiet", "", "u"),
)
def compare_lane_zero_into_number(a: Value, b: Value, *, test: Binary) -> Value:
    """Give 1 if lane 0 of the first register is {words} that of the second, else 0.

    r = 1 if a[0] {symbol} b[0] else 0
    With a NaN only neq holds, as Intel defines it and clang compiles it; gcc 12 differs.
    """
    return convert(test(a[0], b[0]), I32)


@conversion(
    "{R} _mm_cvt{truncating}{single}_si{size}({V} a)",
    "cvt{truncating}{single}2si",
    SCALARS,
    table("size R top", (32, "int", 31), (64, "long long", 63)),
    ROUNDINGS,
)
def lane_zero_to_integer(a: Value, *, mode: Any, result: Type) -> Value:
    """Convert lane 0 to an i{size}, rounding {how}; too large, or NaN, gives the lowest number.

    r = round(a[0]) if that fits, else -2**{top}
    """
    return whole_number(a[0], mode, result.element)


@conversion("{V} _mm_cvtsd_ss({V} a, __m128d b)", "cvtsd2ss", forms("f32", 128))
def narrow_lane_zero(a: Value, b: Value) -> Value:
    """Convert the second register's lane 0 to the nearest f32; the other lanes come from the first.

    r[i] = f32(b[0]) if i == 0 else a[i]
    """
    return with_lane(a, 0, convert(b[0], a.element))

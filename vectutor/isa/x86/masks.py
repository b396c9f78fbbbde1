"""AVX-512's mask registers, one bit for each lane: what makes them, and what blends by them."""

from functools import partial

from vectutor.core.moves import select
from vectutor.core.operators import Binary
from vectutor.core.value import Value
from vectutor.isa.family import table
from vectutor.isa.lane_math import all_ones_where, top_bit
from vectutor.support.types import Type

from .forms import FLOATS, INTEGERS, UNSIGNED, X86, forms
from .logic import ORDERS
from .masking import NARROWING, maskable, obeying_mask
from .operations import low, padded
from .predicates import NAMED, describe, describe_for_integers, holds, holds_for_integers

comparison = partial(X86.family, kind="compare")

EVERY_FORM = forms(f"{INTEGERS} {FLOATS}")
EITHER_SIGN = forms(f"{INTEGERS} {UNSIGNED}")


@maskable(NARROWING)
@comparison("{K} {mm}_cmp{op}_{t}_mask({V} a, {V} b)", "vpcmp{u}{x}", EITHER_SIGN, ORDERS)
def compare_into_mask(a: Value, b: Value, *, test: Binary, result: Type) -> Value:
    """Turn on the mask bit of each lane where the first is {words} the second{reading}.

    r[i] = a[i] {symbol} b[i]{spare_bits}
    """
    return padded(test(a, b), result.lanes)


@maskable(NARROWING)
@comparison(
    "{K} {mm}_cmp_{t}_mask({V} a, {V} b, 0..7 predicate)",
    "vpcmp{u}{x}",
    EITHER_SIGN,
    detail=describe_for_integers,
)
def compare_integers_by_predicate(a: Value, b: Value, predicate: int, *, result: Type) -> Value:
    """Compare the lanes{reading}, and turn on the mask bit of each where the predicate holds.

    r[i] = predicate(a[i], b[i]){spare_bits}
    Predicates are named like _MM_CMPINT_LT.
    """
    return padded(holds_for_integers(predicate, a, b), result.lanes)


@maskable(NARROWING)
@comparison(
    "{K} {mm}_cmp_{t}_mask({V} a, {V} b, 0..31 predicate)",
    "vcmp{x}",
    forms(FLOATS),
    detail=describe,
)
def compare_into_mask_by_predicate(a: Value, b: Value, predicate: int, *, result: Type) -> Value:
    """Compare, and turn on the mask bit of each lane where the predicate holds.

    r[i] = predicate(a[i], b[i]){spare_bits}
    Predicates are named like _CMP_LT_OQ. With a NaN, those with U hold and those with O do not.
    """
    return padded(holds(predicate, a, b), result.lanes)


@maskable(NARROWING)
@comparison("{K} _mm512_cmp{op}_{t}_mask({V} a, {V} b)", "vcmp{x}", forms(FLOATS, 512), NAMED[:8])
def compare_floats_into_mask(a: Value, b: Value, *, predicate: int) -> Value:
    """Turn on the mask bit of each lane where the first, compared with the second, is {words}.

    r[i] = {constant}(a[i], b[i])
    """
    return holds(predicate, a, b)


@maskable(NARROWING)
@comparison(
    "{K} {mm}_test{n}_{t}_mask({V} a, {V} b)",
    "vptest{n}m{x}",
    forms(INTEGERS),
    table("n some symbol", ("", "a", "!="), ("n", "no", "==")),
)
def common_bits_into_mask(a: Value, b: Value, *, n: str, result: Type) -> Value:
    """Test: turn on the mask bit of each lane where the registers have {some} set bit in common.

    r[i] = (a[i] & b[i]) {symbol} 0{spare_bits}
    """
    return padded((a & b) == 0 if n else (a & b) != 0, result.lanes)


@X86.family("{K} {mm}_movepi{bits}_mask({V} a)", "vpmov{x}2m", forms(INTEGERS), kind="logic")
def top_bits_into_mask(a: Value, *, result: Type) -> Value:
    """Make a mask of the top bit of every {bits}-bit lane.

    r[i] = the top bit of a[i]{spare_bits}
    """
    return padded(top_bit(a), result.lanes)


@X86.family("{V} {mm}_movm_{t}({K} k)", "vpmovm2{x}", forms(INTEGERS), kind="logic")
def mask_into_lanes(k: Value, *, result: Type) -> Value:
    """Make each {bits}-bit lane all ones where its mask bit is on, else zero.

    r[i] = all ones if k[i] else 0
    """
    return all_ones_where(low(k, result.lanes), result.element)


@X86.family(
    "{M} {mm}_mask_blend_{t}({K} k, {M} a, {M} b)", "v{p}blendm{x}", EVERY_FORM, kind="select"
)
def blend_by_mask_bits(k: Value, a: Value, b: Value) -> Value:
    """Blend: select the second register's lane where the mask bit is on, else the first's.

    r[i] = b[i] if k[i] else a[i]
    """
    return select(low(k, len(a)), b, a)


@obeying_mask("{M}", "mov_{t}({M} a)", "{unaligned}", EVERY_FORM, kind="select")
def masked_move(src: Value, k: Value, a: Value) -> Value:
    """Copy the lanes whose mask bit is on; the others {kept}.

    r[i] = a[i] if k[i] else {otherwise}
    """
    return select(low(k, len(a)), a, src)

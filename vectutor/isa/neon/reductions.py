"""Arithmetic across the lanes of a register: by neighbouring pairs, or all the way down."""

from functools import partial

from vectutor.core.operators import Binary
from vectutor.core.value import Value
from vectutor.isa.family import table
from vectutor.isa.lane_math import by_pairs, concatenate, fold_pairs, widen

from .forms import FLOATS, INTEGERS, NEON, NUMBERS, UP_TO_32, forms, with_several_lanes
from .operations import EXTREME_NUMBERS, EXTREMES, add

family = partial(NEON.family, kind="reduce")

ORDERED = with_several_lanes(f"{UP_TO_32} {FLOATS}")
EVERY_FLOAT = with_several_lanes(FLOATS)
ANY_NAN = table("nans", "For floats, a NaN wins.")
QUIET_NAN = table("nans", "A number beats a quiet NaN.")
ONE_PAIR = forms("f32", 64) + forms("f64", 128)


@family("{V} vpadd{q}_{t}({V} a, {V} b)", "{f}addp", with_several_lanes(NUMBERS))
def add_pairs(a: Value, b: Value) -> Value:
    """Add neighbouring lanes, pairwise: the first register's sums, then the second's.

    r[i] = a[2*i] + a[2*i + 1],  r[{half} + i] = b[2*i] + b[2*i + 1]
    """
    return by_pairs(add, concatenate(a, b))


@family("{V} vp{op}{q}_{t}({V} a, {V} b)", "{s}{op}p", ORDERED, EXTREMES, ANY_NAN)
@family("{V} vp{op}nm{q}_{t}({V} a, {V} b)", "f{op}nmp", EVERY_FLOAT, EXTREME_NUMBERS, QUIET_NAN)
def extreme_of_pairs(a: Value, b: Value, *, compute: Binary) -> Value:
    """Keep the {more} of neighbouring lanes, pairwise: the first register's, then the second's.

    r[i] = {op}(a[2*i], a[2*i + 1]),  r[{half} + i] = {op}(b[2*i], b[2*i + 1])
    {nans}
    """
    return by_pairs(compute, concatenate(a, b))


@family("{WV} vpaddl{q}_{t}({V} a)", "{s}addlp", forms(UP_TO_32))
def add_pairs_long(a: Value) -> Value:
    """Add neighbouring lanes, pairwise, and widen: each sum gets {wide_bits} bits.

    r[i] = widen(a[2*i]) + widen(a[2*i + 1])
    """
    return by_pairs(add, widen(a))


@family("{WV} vpadal{q}_{t}({WV} a, {V} b)", "{s}adalp", forms(UP_TO_32))
def accumulate_pairs_long(a: Value, b: Value) -> Value:
    """Widen and add the second register's neighbouring lanes, pairwise, onto the first.

    r[i] = a[i] + widen(b[2*i]) + widen(b[2*i + 1])
    """
    return a + by_pairs(add, widen(b))


@family(
    "{T} vaddv{q}_{t}({V} a)",
    "addv; addp or faddp for floats and for two lanes",
    with_several_lanes(f"{INTEGERS} f32 f64"),
)
def sum_across(a: Value) -> Value:
    """Sum all the lanes, by a tree of neighbouring pairs{wraps}.

    r = (a[0] + a[1]) + (a[2] + a[3]), and so on
    """
    return fold_pairs(add, a)


@family("{WT} vaddlv{q}_{t}({V} a)", "{s}addlv; {s}addlp for two lanes", forms(UP_TO_32))
def sum_across_long(a: Value) -> Value:
    """Widen the lanes and sum them all; in {wide_bits} bits the total always fits.

    r = widen(a[0]) + widen(a[1]) + ...
    """
    return fold_pairs(add, widen(a))


@family("{T} v{op}v{q}_{t}({V} a)", "{s}{op}v; {s}{op}p for two lanes", ORDERED, EXTREMES, ANY_NAN)
@family(
    "{T} v{op}nmv{q}_{t}({V} a)",
    "f{op}nmv; f{op}nmp for two lanes",
    EVERY_FLOAT,
    EXTREME_NUMBERS,
    QUIET_NAN,
)
def extreme_across(a: Value, *, compute: Binary) -> Value:
    """Find the {most} of all the lanes.

    r = {op}({op}(a[0], a[1]), {op}(a[2], a[3])), and so on
    {nans}
    """
    return fold_pairs(compute, a)


@family("{T} vpadd{reg}_{t}({V} a)", "{f}addp", ONE_PAIR + forms("i64 u64", 128))
def scalar_add_pair(a: Value) -> Value:
    """Give the total of a register's two lanes{wraps}.

    r = a[0] + a[1]
    """
    return fold_pairs(add, a)


@family("{T} vp{op}{q}{reg}_{t}({V} a)", "f{op}p", ONE_PAIR, EXTREMES, ANY_NAN)
@family("{T} vp{op}nm{q}{reg}_{t}({V} a)", "f{op}nmp", ONE_PAIR, EXTREME_NUMBERS, QUIET_NAN)
def scalar_extreme_of_pair(a: Value, *, compute: Binary) -> Value:
    """Give the {more} of a register's two lanes.

    r = {op}(a[0], a[1])
    {nans}
    """
    return fold_pairs(compute, a)

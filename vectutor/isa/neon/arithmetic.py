"""Arithmetic whose results are as wide as its operands."""

from collections.abc import Callable

from vectutor.core.arithmetic import convert
from vectutor.core.moves import bitcast, select
from vectutor.core.notation import written
from vectutor.core.operators import Binary, unsigned
from vectutor.core.value import Value
from vectutor.isa import lane_math
from vectutor.isa.family import table
from vectutor.isa.lane_math import distance, shift_right, widen

from . import operations
from .derived import by_element, on_scalars
from .forms import FLOATS, INTEGERS, NEON, NUMBERS, SIGNED, UP_TO_32, forms
from .operations import ACCUMULATE, ADD_OR_SUBTRACT, EXTREMES, ROUNDINGS

family = NEON.family

NOT_64 = forms(f"{UP_TO_32} {FLOATS}")
BY_ELEMENT = "i16 i32 u16 u32 f32"


@family("{V} v{op}{q}_{t}({V} a, {V} b)", "{f}{op}", forms(NUMBERS), ADD_OR_SUBTRACT)
def add_or_subtract(a: Value, b: Value, *, compute: Binary) -> Value:
    """{Verb}, lane by lane{wraps}.

    r[i] = a[i] {symbol} b[i]
    """
    return compute(a, b)


@family(
    "{V} vq{op}{q}_{t}({V} a, {V} b)",
    "{s}q{op}",
    forms(INTEGERS),
    table(
        "op compute symbol Verb",
        ("add", lane_math.add_saturating, "+", "Add"),
        ("sub", lane_math.subtract_saturating, "-", "Subtract"),
    ),
)
def saturating(a: Value, b: Value, *, compute: Binary) -> Value:
    """{Verb}, lane by lane, and saturate: a result outside {range} stops at the limit.

    r[i] = saturate(a[i] {symbol} b[i])
    """
    return compute(a, b)


MIXED_SIGNS = [
    *({**form, "B": form["U"], "o": "u", "other": "unsigned"} for form in forms(SIGNED)),
    *({**form, "B": form["S"], "o": "s", "other": "signed"} for form in forms("u8 u16 u32 u64")),
]


@family("{V} v{o}qadd{q}_{t}({V} a, {B} b)", "{s}{o}qadd", MIXED_SIGNS)
def saturating_with_mixed_signs(a: Value, b: Value, *, top: int) -> Value:
    """Add {other} lanes to {element} ones; a result outside {range} saturates.

    r[i] = saturate(a[i] + b[i])
    """

    def flipped(x: Value, like: Value) -> Value:
        """Flipping the top bit slides the range of one signedness onto the other's."""
        return bitcast(unsigned(x) ^ (1 << top), like.element)

    return written("sat +", flipped(lane_math.add_saturating(flipped(a, b), b), a), a, b)


@family("{V} v{r}hadd{q}_{t}({V} a, {V} b)", "{s}{r}hadd", forms(UP_TO_32), ROUNDINGS)
def average(a: Value, b: Value, *, shift: Callable[[Value, int], Value]) -> Value:
    """Average each pair of lanes, {rounded}; the sum cannot overflow.

    r[i] = floor((a[i] + b[i]) / 2{plus})
    """
    return convert(shift(widen(a) + widen(b), 1), a.element)


@family("{V} vhsub{q}_{t}({V} a, {V} b)", "{s}hsub", forms(UP_TO_32))
def halve_difference(a: Value, b: Value) -> Value:
    """Subtract and halve, rounding down; the difference cannot overflow.

    r[i] = (a[i] - b[i]) >> 1
    """
    return convert(shift_right(widen(a) - widen(b), 1), a.element)


@family("{V} vmul{q}_{t}({V} a, {V} b)", "{f}mul", NOT_64)
def multiply(a: Value, b: Value) -> Value:
    """Multiply, lane by lane{wraps}.

    r[i] = a[i] * b[i]
    """
    return operations.multiply(a, b)


@family(
    "{V} vml{op}{q}_{t}({V} a, {V} b, {V} c)",
    "ml{op}; for floats, fmul and then fadd or fsub",
    forms(f"{UP_TO_32} f32 f64"),
    ACCUMULATE,
)
def multiply_accumulate(a: Value, b: Value, c: Value, *, compute: Binary) -> Value:
    """Multiply the last two operands, and {verb} each product {to} the first.

    r[i] = a[i] {symbol} b[i] * c[i]
    Floats round twice, after the multiply and at the end; vfma rounds once.
    """
    return compute(a, operations.multiply(b, c))


by_element(multiply, forms(f"{BY_ELEMENT} f16 f64"))
by_element(multiply_accumulate, forms(BY_ELEMENT))


@family("{V} v{op}{q}_{t}({V} a, {V} b)", "{s}{op}", NOT_64, EXTREMES)
def extreme(a: Value, b: Value, *, compute: Binary) -> Value:
    """Keep the {more} of each pair of lanes.

    r[i] = {op}(a[i], b[i])
    For floats, a NaN wins, and +0 is larger than -0.
    """
    return compute(a, b)


@family("{V} vabd{q}_{t}({V} a, {V} b)", "{s}abd", NOT_64)
def absolute_difference(a: Value, b: Value) -> Value:
    """Take the absolute difference of each pair of lanes.

    r[i] = abs(a[i] - b[i])
    """
    return abs(operations.subtract(a, b)) if a.element.is_float else distance(a, b)


@family("{V} vaba{q}_{t}({V} a, {V} b, {V} c)", "{s}aba", forms(UP_TO_32))
def accumulate_difference(a: Value, b: Value, c: Value) -> Value:
    """Add the absolute difference of the last two operands to the first.

    r[i] = a[i] + abs(b[i] - c[i])
    """
    return a + distance(b, c)


SIGN_CHANGES = table(
    "op change Does written",
    ("abs", abs, "Take the absolute value of each lane", "abs(a[i])"),
    ("neg", lambda a: -a, "Change the sign of each lane", "-a[i]"),
)


@family("{V} v{op}{q}_{t}({V} a)", "{f}{op}", forms(f"{SIGNED} {FLOATS}"), SIGN_CHANGES)
def change_sign(a: Value, *, change: Callable[[Value], Value]) -> Value:
    """{Does}{wraps}.

    r[i] = {written}
    """
    return change(a)


@family("{V} vq{op}{q}_{t}({V} a)", "sq{op}", forms(SIGNED), SIGN_CHANGES)
def change_sign_saturating(a: Value, *, change: Callable[[Value], Value]) -> Value:
    """{Does}, and saturate: the lowest number becomes the highest.

    r[i] = saturate({written})
    """
    return select(a == a.element.lowest, ~a, change(a))


on_scalars(add_or_subtract, "i64 u64 f16")
on_scalars(saturating, INTEGERS)
on_scalars(saturating_with_mixed_signs, INTEGERS)
on_scalars(multiply, "f16", by_lane=FLOATS)
on_scalars(extreme, "f16")
on_scalars(absolute_difference, FLOATS)
on_scalars(change_sign, "i64 f16")
on_scalars(change_sign_saturating, SIGNED)

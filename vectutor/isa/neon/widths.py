"""Integer arithmetic that widens or narrows its lanes."""

from collections.abc import Callable
from functools import partial

from vectutor.core.arithmetic import convert
from vectutor.core.operators import Binary
from vectutor.core.value import Value
from vectutor.isa.lane_math import distance, saturate, shift_left, widen
from vectutor.support.types import Type

from .derived import by_element, from_high_half, into_high_half, on_scalars
from .forms import FROM_16, NEON, UP_TO_32, forms
from .operations import ACCUMULATE, ADD_OR_SUBTRACT, ROUNDINGS

family = NEON.family
conversion = partial(NEON.family, kind="convert")

NARROW = forms(UP_TO_32, 64)
WIDE = forms(FROM_16, 128)
# A saturating narrow gives the same signedness, or unsigned lanes from signed ones.
SATURATIONS = [{**form, "u": "", "into": "{narrow}"} for form in WIDE] + [
    {**form, "u": "u", "into": "u{half_bits}", "N": f"u{form['N']}", "NQ": f"u{form['NQ']}"}
    for form in forms("i16 i32 i64", 128)
]


@conversion("{W} vmovl_{t}({D} a)", "{s}xtl", NARROW)
def widen_(a: Value) -> Value:
    """Widen each lane to {wide_bits} bits; {fill} fill the new top half.

    r[i] = a[i]
    """
    return widen(a)


@family("{W} v{op}l_{t}({D} a, {D} b)", "{s}{op}l", NARROW, ADD_OR_SUBTRACT)
def add_long(a: Value, b: Value, *, compute: Binary) -> Value:
    """{Verb}, after widening both operands to {wide_bits}-bit lanes.

    r[i] = widen(a[i]) {symbol} widen(b[i])
    """
    return compute(widen(a), widen(b))


@family("{W} v{op}w_{t}({W} a, {D} b)", "{s}{op}w", NARROW, ADD_OR_SUBTRACT)
def add_wide(a: Value, b: Value, *, compute: Binary) -> Value:
    """{Verb}, after widening the second operand to the {wide_bits}-bit lanes of the first.

    r[i] = a[i] {symbol} widen(b[i])
    """
    return compute(a, widen(b))


@family("{W} vmull_{t}({D} a, {D} b)", "{s}mull", NARROW)
def multiply_long(a: Value, b: Value) -> Value:
    """Multiply and widen: each whole product fits its {wide_bits}-bit lane.

    r[i] = widen(a[i]) * widen(b[i])
    """
    return widen(a) * widen(b)


@family("{W} vml{op}l_{t}({W} a, {D} b, {D} c)", "{s}ml{op}l", NARROW, ACCUMULATE)
def multiply_accumulate_long(a: Value, b: Value, c: Value, *, compute: Binary) -> Value:
    """Widen and multiply the last two operands, and {verb} each product {to} the first.

    r[i] = a[i] {symbol} widen(b[i]) * widen(c[i])
    """
    return compute(a, widen(b) * widen(c))


@family("{W} vabdl_{t}({D} a, {D} b)", "{s}abdl", NARROW)
def absolute_difference_long(a: Value, b: Value) -> Value:
    """Widen to {wide_bits}-bit lanes, and take the absolute difference of each pair.

    r[i] = abs(widen(a[i]) - widen(b[i]))
    """
    return distance(widen(a), widen(b))


@family("{W} vabal_{t}({W} a, {D} b, {D} c)", "{s}abal", NARROW)
def accumulate_difference_long(a: Value, b: Value, c: Value) -> Value:
    """Widen the last two operands, and add their absolute difference to the first.

    r[i] = a[i] + abs(widen(b[i]) - widen(c[i]))
    """
    return a + distance(widen(b), widen(c))


@family("{W} vshll_n_{t}({D} a, 0..{bits} n)", "{s}shll", NARROW, kind="shift")
def shift_left_long(a: Value, n: int) -> Value:
    """Widen each lane to {wide_bits} bits and shift it left by n, so that no bit is lost.

    r[i] = widen(a[i]) << n
    """
    return shift_left(widen(a), n)


for _plain in (
    widen_,
    add_long,
    add_wide,
    absolute_difference_long,
    accumulate_difference_long,
    shift_left_long,
):
    from_high_half(_plain)
for _product in (multiply_long, multiply_accumulate_long):
    for _half in (_product, from_high_half(_product)):
        by_element(_half, forms("i16 i32 u16 u32", 64))


@conversion("{N} vmovn_{t}({Q} a)", "xtn", WIDE)
def narrow(a: Value, *, result: Type) -> Value:
    """Narrow the lanes to {half_bits} bits by dropping the top half of each.

    r[i] = the low {half_bits} bits of a[i]
    """
    return convert(a, result.element)


@conversion("{N} vqmov{u}n_{t}({Q} a)", "{s}qxt{u}n", SATURATIONS)
def narrow_saturating(a: Value, *, result: Type) -> Value:
    """Narrow the lanes to {into}, and saturate: a number that does not fit stops at the limit.

    r[i] = saturate(a[i])
    """
    return saturate(a, result.element)


@conversion("{N} v{r}shrn_n_{t}({Q} a, 1..{half_bits} n)", "{r}shrn", WIDE, ROUNDINGS)
def shift_and_narrow(
    a: Value, n: int, *, shift: Callable[[Value, int], Value], result: Type
) -> Value:
    """Shift the lanes right by n bits, {rounded}, and narrow them to their low {half_bits} bits.

    r[i] = the low {half_bits} bits of floor(a[i] / 2**n{plus})
    """
    return convert(shift(a, n), result.element)


@conversion(
    "{N} vq{r}shr{u}n_n_{t}({Q} a, 1..{half_bits} n)", "{s}q{r}shr{u}n", SATURATIONS, ROUNDINGS
)
def shift_and_narrow_saturating(
    a: Value, n: int, *, shift: Callable[[Value, int], Value], result: Type
) -> Value:
    """Shift the lanes right by n bits, {rounded}, then narrow them to {into} and saturate.

    r[i] = saturate(floor(a[i] / 2**n{plus}))
    """
    return saturate(shift(a, n), result.element)


@family("{N} v{r}{op}hn_{t}({Q} a, {Q} b)", "{r}{op}hn", WIDE, ADD_OR_SUBTRACT, ROUNDINGS)
def add_and_narrow(
    a: Value, b: Value, *, compute: Binary, shift: Callable[[Value, int], Value], result: Type
) -> Value:
    """{Verb}, and narrow the results to their top {half_bits} bits, {rounded}.

    r[i] = floor((a[i] {symbol} b[i]) / 2**{half_bits}{plus})
    """
    return convert(shift(compute(a, b), result.element.bits), result.element)


for _plain in (
    narrow,
    narrow_saturating,
    shift_and_narrow,
    shift_and_narrow_saturating,
    add_and_narrow,
):
    into_high_half(_plain)
for _plain in (narrow_saturating, shift_and_narrow_saturating):
    on_scalars(_plain, FROM_16)

"""Saturating products of fractions: a lane of n bits stands for itself divided by 2^(n-1)."""

from collections.abc import Callable

from vectutor.core.notation import written
from vectutor.core.operators import Binary
from vectutor.core.value import Value, constant
from vectutor.isa import lane_math
from vectutor.isa.family import table
from vectutor.isa.lane_math import saturate, shift_right_rounding, widen

from .derived import by_element, from_high_half, on_scalars
from .forms import NEON, forms
from .operations import ROUNDINGS, SIGNS

family = NEON.family

FRACTIONS = "i16 i32"


@family("{V} vq{r}dmulh{q}_{t}({V} a, {V} b)", "sq{r}dmulh", forms(FRACTIONS), ROUNDINGS)
def multiply_fractions(
    a: Value, b: Value, *, shift: Callable[[Value, int], Value], top: int
) -> Value:
    """Multiply as fixed-point fractions of 2^{top}, {rounded}, and saturate.

    r[i] = saturate(floor(a[i] * b[i] / 2**{top}{plus}))
    """
    return saturate(shift(widen(a) * widen(b), top), a.element)


@family("{V} vqrdml{op}h{q}_{t}({V} a, {V} b, {V} c)", "sqrdml{op}h", forms(FRACTIONS), SIGNS)
def multiply_accumulate_fractions(a: Value, b: Value, c: Value, *, symbol: str, top: int) -> Value:
    """Multiply as fractions of 2^{top}, {verb} {to} the first operand, round, and saturate.

    r[i] = saturate(floor(a[i] {symbol} b[i] * c[i] / 2**{top} + 1/2))
    """
    product = widen(b) * widen(c)
    rounded = shift_right_rounding(-product if symbol == "-" else product, top)
    return saturate(widen(a) + rounded, a.element)


def _doubled_product(a: Value, b: Value) -> Value:
    product = widen(a) * widen(b)
    doubled = lane_math.add_saturating(product, product)
    return written("sat ·", doubled, constant(2, product.element), product)


@family("{W} vqdmull_{t}({D} a, {D} b)", "sqdmull", forms(FRACTIONS, 64))
def multiply_fractions_long(a: Value, b: Value) -> Value:
    """Double each product, as a fixed-point fraction of {wide_bits} bits, and saturate.

    r[i] = saturate(2 * widen(a[i]) * widen(b[i]))
    """
    return _doubled_product(a, b)


@family(
    "{W} vqdml{op}l_{t}({W} a, {D} b, {D} c)",
    "sqdml{op}l",
    forms(FRACTIONS, 64),
    table(
        "op compute symbol verb to",
        ("a", lane_math.add_saturating, "+", "add", "to"),
        ("s", lane_math.subtract_saturating, "-", "subtract", "from"),
    ),
)
def multiply_accumulate_fractions_long(a: Value, b: Value, c: Value, *, compute: Binary) -> Value:
    """Double each wide product of the last two operands, and {verb} it {to} the first; saturate.

    r[i] = saturate(a[i] {symbol} saturate(2 * widen(b[i]) * widen(c[i])))
    """
    return compute(a, _doubled_product(b, c))


for _plain in (multiply_fractions, multiply_accumulate_fractions):
    by_element(_plain, forms(FRACTIONS), scalar_forms=None if _plain is multiply_fractions else [])
    on_scalars(_plain, FRACTIONS, by_lane=FRACTIONS)
for _plain in (multiply_fractions_long, multiply_accumulate_fractions_long):
    for _half in (_plain, from_high_half(_plain)):
        by_element(_half, forms(FRACTIONS, 64))
    on_scalars(_plain, FRACTIONS, by_lane=FRACTIONS)

"""What only floats have: division, fused multiply-add and rounding."""

from dataclasses import replace

from vectutor.core import arithmetic
from vectutor.core.moves import select
from vectutor.core.operators import Binary
from vectutor.core.value import Value, constant
from vectutor.isa.family import table
from vectutor.isa.lane_math import top_bit

from .derived import by_element, on_scalars
from .forms import FLOATS, NEON, forms
from .operations import DIRECTIONS, EXTREME_NUMBERS, SIGNS, is_zero_times_infinity, multiply, whole

family = NEON.family

EVERY_FLOAT = forms(FLOATS)


@family("{V} vdiv{q}_{t}({V} a, {V} b)", "fdiv", EVERY_FLOAT)
def divide(a: Value, b: Value) -> Value:
    """Divide, lane by lane.

    r[i] = a[i] / b[i]
    """
    return arithmetic.fdiv(a, b, nan="arm")


@family("{V} vsqrt{q}_{t}({V} a)", "fsqrt", EVERY_FLOAT)
def square_root(a: Value) -> Value:
    """Take the square root of each lane.

    r[i] = sqrt(a[i])
    """
    return arithmetic.fsqrt(a, nan="arm")


@family("{V} vfm{op}{q}_{t}({V} a, {V} b, {V} c)", "fml{op}", EVERY_FLOAT, SIGNS)
def fused_multiply_add(a: Value, b: Value, c: Value, *, symbol: str) -> Value:
    """Multiply the last two operands and {verb} each product {to} the first, fused: rounded once.

    r[i] = a[i] {symbol} b[i] * c[i]
    """
    return arithmetic.fma(-b if symbol == "-" else b, c, a, nan="arm")


by_element(fused_multiply_add, EVERY_FLOAT)


@family("{V} vmulx{q}_{t}({V} a, {V} b)", "fmulx", EVERY_FLOAT)
def multiply_extended(a: Value, b: Value) -> Value:
    """Take each product, except that zero times infinity gives 2, with the product's sign.

    r[i] = a[i] * b[i]
    """
    two = select(top_bit(a) ^ top_bit(b), constant(-2, a.element), constant(2, a.element))
    return select(is_zero_times_infinity(a, b), two, multiply(a, b))


by_element(multiply_extended, EVERY_FLOAT, scalar_forms=forms("f16"))


@family("{V} v{op}nm{q}_{t}({V} a, {V} b)", "f{op}nm", EVERY_FLOAT, EXTREME_NUMBERS)
def extreme_number(a: Value, b: Value, *, compute: Binary) -> Value:
    """Keep the {more} of each pair of lanes; a number beats a quiet NaN.

    r[i] = b[i] if only a[i] is a quiet NaN, a[i] if only b[i] is, else {op}(a[i], b[i])
    """
    return compute(a, b)


CURRENT = table("mode how", ("nearest", "in the current mode, which here is to nearest"))[0]
MODES = DIRECTIONS + [{**CURRENT, "letter": each, "mode_letter": each} for each in "ix"]


@family("{V} vrnd{letter}{q}_{t}({V} a)", "frint{mode_letter}", EVERY_FLOAT, MODES)
def round_(a: Value, *, mode: str) -> Value:
    """Round each lane {how}, to a whole number that is still a float.

    r[i] = round(a[i])
    """
    return whole(a, mode)


@family(
    "{V} vrnd{size}{mode_letter}{q}_{t}({V} a)",
    "frint{size}{mode_letter}",
    forms("f32 f64"),
    table("size", 32, 64),
    [row for row in MODES if row["mode_letter"] in "zx"],
)
def round_within_range(a: Value, *, mode: str, size: int) -> Value:
    """Round each float {how}; one that no i{size} can hold gives the lowest i{size}.

    r[i] = round(a[i]) if that fits an i{size}, else -2**({size} - 1)
    """
    rounded, limit = whole(a, mode), 2.0 ** (size - 1)
    return select((rounded >= -limit) & (rounded < limit), rounded, constant(-limit, a.element))


for _plain in (divide, square_root, extreme_number, round_):
    on_scalars(_plain, "f16")
on_scalars(replace(round_, tables=[EVERY_FLOAT, DIRECTIONS[1:2]]), "f32")  # only vrndns_f32
on_scalars(fused_multiply_add, "f16", by_lane=FLOATS)
on_scalars(multiply_extended, FLOATS, by_lane=FLOATS)

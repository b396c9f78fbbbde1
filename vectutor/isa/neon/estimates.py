"""Estimates of 1/x and 1/√x, which Arm defines to the bit, and the steps that refine them."""

import math

from vectutor.core import arithmetic
from vectutor.core.arithmetic import convert
from vectutor.core.moves import bitcast, lookup, select
from vectutor.core.notation import written
from vectutor.core.operators import unsigned
from vectutor.core.value import Value, constant
from vectutor.isa.family import table
from vectutor.isa.lane_math import is_nan, larger, top_bit
from vectutor.support import floats
from vectutor.support.types import F64, U64

from .derived import on_scalars
from .forms import FLOATS, NEON, forms
from .operations import add, is_zero_times_infinity, multiply

family = NEON.family

FORMS = forms(FLOATS)
# Each table has the 8 bits of an estimate that follow its leading 1.
RECIPROCALS = [(2**19 // (2 * scaled + 1) + 1) // 2 - 256 for scaled in range(256, 512)]
# The midpoints of 128 intervals of [1/2, 1), then of [1/4, 1/2), in units of 1/1024.
_MIDPOINTS = [*range(514, 1024, 4), *range(257, 512, 2)]
ROOTS = [(math.isqrt((2**28 - 1) // midpoint) + 1) // 2 - 256 for midpoint in _MIDPOINTS]


def _estimate(a: Value, root: int) -> Value:
    """Of 1 / a, or with a root of 2 of 1 / √a, with a's sign."""
    # Scaled towards 1 in an f64, neither a lane nor its estimate is subnormal.
    is_small = abs(a) < 1
    before, after = (
        select(is_small, constant(2.0**power, F64), constant(2.0**-power, F64))
        for power in (64, 64 // root)
    )
    bits = unsigned(convert(a, F64) * before)
    exponent, fraction = (bits >> 52) & 0x7FF, (bits >> 44) & 0xFF
    if root == 1:
        exponent, fraction = 2045 - exponent, lookup(constant(RECIPROCALS, U64), fraction)
    else:
        index = ((exponent & 1) << 7) | (fraction >> 1)
        exponent, fraction = (3068 - exponent) >> 1, lookup(constant(ROOTS, U64), index)
    size = convert(bitcast((exponent << 52) | (fraction << 44), F64) * after, a.element)
    size = select(a == 0, constant(math.inf, a.element), size)
    size = select(abs(a) == math.inf, constant(0, a.element), size)
    return select(is_nan(a), add(a, a), select(top_bit(a), -size, size))


@family("{V} vrecpe{q}_{t}({V} a)", "frecpe", FORMS)
def reciprocal_estimate(a: Value) -> Value:
    """Estimate the reciprocal of each lane, to about 8 bits.

    r[i] ≈ 1 / a[i]
    """
    return written("rcp", _estimate(a, root=1), a)


@family("{V} vrsqrte{q}_{t}({V} a)", "frsqrte", FORMS)
def reciprocal_root_estimate(a: Value) -> Value:
    """Estimate the reciprocal of each lane's square root, to about 8 bits.

    r[i] ≈ 1 / sqrt(a[i])
    """
    return written("rsqrt", select(a < 0, arithmetic.fsqrt(a, nan="arm"), _estimate(a, root=2)), a)


@family(
    "{V} v{op}{q}_{t}({V} a)",
    "u{op}",
    forms("u32"),
    table(
        "op estimates what least written",
        ("recpe", RECIPROCALS, "x", "1/2", "a[i] / 2**32"),
        # Indexed by nine bits, of which the upper range ignores the last.
        ("rsqrte", ROOTS[128:] + sorted(ROOTS[:128] * 2)[::-1], "√x", "1/4", "sqrt(a[i] / 2**32)"),
    ),
)
def fixed_point_estimate(a: Value, *, op: str, estimates: list[int]) -> Value:
    """Estimate 1/{what} in fixed point, for a fraction x of 2^32; below {least} it gives all ones.

    r[i] ≈ 2**31 / ({written})
    """
    entries = [2**32 - 1] * (512 - len(estimates)) + [(256 + each) << 23 for each in estimates]
    return written(f"u{op}", lookup(constant(entries, a.element), a >> 23), a)


@family("{T} vrecpx{reg}_{t}({T} a)", "frecpx", forms(FLOATS, 64))
def scalar_reciprocal_exponent(a: Value) -> Value:
    """Flip the bits of a float's exponent and clear its fraction, for a factor that scales it.

    r = ±2**(1 - floor(log2(abs(a)))); the largest power of two for zero or a subnormal
    """
    bits, ones = unsigned(a), floats.infinity(a.element)
    exponent = larger(bits & ones, constant(1 << a.element.fraction_bits, bits.element))
    flipped = bitcast((bits & floats.sign_bit(a.element)) | (exponent ^ ones), a.element)
    return written("recpx", select(is_nan(a), add(a, a), flipped), a)


@family(
    "{V} v{op}s{q}_{t}({V} a, {V} b)",
    "f{op}s",
    FORMS,
    table(
        "op start scale written",
        ("recp", 2, 1, "2 - a[i] * b[i]"),
        ("rsqrt", 1.5, 0.5, "(3 - a[i] * b[i]) / 2"),
    ),
)
def refinement_step(a: Value, b: Value, *, start: float, scale: float) -> Value:
    """Give the factor by which one Newton step improves an estimate from v{op}e.

    r[i] = {written}, rounded once; {start} for 0 × infinity
    """
    a, factor, first = -a, constant(scale, a.element), constant(start, a.element)
    # Scaling the larger operand is exact, and leaves a NaN as it is.
    x = select(abs(a) >= abs(b), multiply(a, factor), a)
    y = select(abs(a) < abs(b), multiply(b, factor), b)
    return select(is_zero_times_infinity(a, b), first, arithmetic.fma(x, y, first, nan="arm"))


for _plain in (reciprocal_estimate, reciprocal_root_estimate, refinement_step):
    on_scalars(_plain, FLOATS)

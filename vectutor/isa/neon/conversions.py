"""Conversions between floats and integers, and between floats of two widths."""

from dataclasses import replace
from functools import partial

import numpy as np

from vectutor.core.arithmetic import convert
from vectutor.core.moves import move
from vectutor.core.origin import ZERO
from vectutor.core.value import Value
from vectutor.isa.family import table
from vectutor.isa.lane_math import concatenate, interleave, zeros
from vectutor.support.types import F64, Type

from .derived import into_high_half, on_scalars
from .forms import FROM_16, NEON, forms
from .odd_rounding import narrow_to_odd
from .operations import DIRECTIONS, whole

conversion = partial(NEON.family, kind="convert")

# Only as a scalar does an f16 convert to and from a wider integer. `bits` is the float's.
WITH_F16 = [
    {**form, "F": "float16_t", "bits": 16, "reg": "h"} for form in forms("i32 u32 i64 u64", 64)
]


@conversion(
    "{V} vcvt{letter}{q}_{t}_f{bits}({F} a)",
    "fcvt{mode_letter}{s}",
    forms(FROM_16),
    DIRECTIONS,
)
def float_to_integer(a: Value, *, mode: str, result: Type) -> Value:
    """Convert each float to {element}, rounding {how}; too large saturates, and NaN gives 0.

    r[i] = saturate(round(a[i]))
    """
    return convert(a if mode == "zero" else whole(a, mode), result.element)


@conversion("{F} vcvt{q}_f{bits}_{t}({V} a)", "{s}cvtf", forms(FROM_16))
def integer_to_float(a: Value, *, result: Type) -> Value:
    """Convert each integer to the nearest float.

    r[i] = float(a[i])
    """
    return convert(a, result.element)


@conversion("{V} vcvt{q}_n_{t}_f{bits}({F} a, 1..{bits} n)", "fcvtz{s}", forms(FROM_16))
def float_to_fixed_point(a: Value, n: int, *, result: Type) -> Value:
    """Turn each float into fixed point with n bits of fraction, towards zero, and saturate.

    r[i] = saturate(trunc(a[i] * 2**n)), and 0 for a NaN
    """
    return convert(convert(a, F64) * 2.0**n, result.element)


@conversion("{F} vcvt{q}_n_f{bits}_{t}({V} a, 1..{bits} n)", "{s}cvtf", forms(FROM_16))
def fixed_point_to_float(a: Value, n: int, *, result: Type) -> Value:
    """Turn each fixed-point number, with n bits of fraction, into the nearest float.

    r[i] = a[i] / 2**n
    """
    return convert(convert(a, F64) / 2.0**n, result.element)


for _plain in (float_to_integer, integer_to_float, float_to_fixed_point, fixed_point_to_float):
    on_scalars(_plain, FROM_16)
    on_scalars(replace(_plain, tables=[WITH_F16, *_plain.tables[1:]]), FROM_16)


@conversion("{N} vcvt_f{half_bits}_{t}({Q} a)", "fcvtn", forms("f32 f64", 128))
@conversion("bfloat16x4_t vcvt_bf16_f32({Q} a)", "bfcvtn", forms("f32", 128))
def narrow_float(a: Value, *, result: Type) -> Value:
    """Convert each float to the nearest one of half the width, with ties to even.

    r[i] = round(a[i])
    """
    return convert(a, result.element)


@conversion("{N} vcvtx_f{half_bits}_{t}({Q} a)", "fcvtxn", forms("f64", 128))
def narrow_float_to_odd(a: Value) -> Value:
    """Shorten each f64 to an f32, rounding to odd, so that a second rounding does no harm.

    r[i] = a[i] cut towards zero, with its last bit set if anything was lost
    """
    return narrow_to_odd(a)


into_high_half(narrow_float)
into_high_half(narrow_float_to_odd)
on_scalars(narrow_float_to_odd, "f64")


@conversion("bfloat16x8_t vcvtq_low_bf16_f32({Q} a)", "bfcvtn", forms("f32", 128))
def narrow_to_low_bf16(a: Value) -> Value:
    """Round each f32 to the nearest bf16, in the low half of a register whose high half is zero.

    r[i] = round(a[i]),  r[4 + i] = 0
    """
    return concatenate(convert(a, "bf16"), zeros(Type.of("bf16", 4)))


@conversion(
    "bfloat16x8_t vcvtq_high_bf16_f32(bfloat16x8_t low, {Q} a)", "bfcvtn2", forms("f32", 128)
)
def narrow_to_high_bf16(low: Value, a: Value) -> Value:
    """Round each f32 to the nearest bf16, above the low half of the first register.

    r[i] = low[i],  r[4 + i] = round(a[i])
    """
    return concatenate(low[:4], convert(a, "bf16"))


@conversion("bfloat16_t vcvth_bf16_f32({T} a)", "bfcvt", forms("f32", 64))
def scalar_narrow_to_bf16(a: Value) -> Value:
    """Round one f32 to the nearest bf16, with ties to even.

    r = round(a)
    """
    return convert(a, "bf16")


WHOLE_OR_HIGH = table(
    "high two R which start",
    ("", "", "{D}", "", ""),
    ("_high", 2, "{Q}", " of the high half", "{lanes} + "),
)


@conversion(
    "{W} vcvt{high}_f{wide_bits}_{t}({R} a)", "fcvtl{two}", forms("f16 f32", 64), WHOLE_OR_HIGH
)
def widen_float(a: Value, *, result: Type) -> Value:
    """Widen each float{which} to {wide_bits} bits, exactly.

    r[i] = a[{start}i]
    """
    return convert(a[-result.lanes :], result.element)


@conversion(
    "float32x4_t vcvt{part}_f32_bf16({R} a)",
    "shll{two}",
    forms("bf16", 64),
    table(
        "part two R first which",
        ("", "", "{D}", 0, ""),
        ("q_low", "", "{Q}", 0, " of the low half"),
        ("q_high", 2, "{Q}", 4, " of the high half"),
    ),
)
def widen_bf16(a: Value, *, first: int) -> Value:
    """Widen each bf16{which} to f32, by putting 16 zero bits below it.

    the bits of r[i] = the bits of a[{first} + i] << 16
    """
    return move(lambda a: interleave(np.full(4, ZERO), a[first : first + 4]), a)


@conversion("float32_t vcvtah_f32_bf16({T} a)", "shl", forms("bf16", 64))
def scalar_widen_bf16(a: Value) -> Value:
    """Make an f32 of one bf16, by putting 16 zero bits below it.

    the bits of r = the bits of a << 16
    """
    return move(lambda a: [ZERO, a], a)

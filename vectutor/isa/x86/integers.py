"""Integer arithmetic and shifts, lane by lane."""

from functools import partial

from vectutor.core.arithmetic import convert
from vectutor.core.moves import select
from vectutor.core.notation import written
from vectutor.core.operators import Binary, unsigned
from vectutor.core.value import Value, constant
from vectutor.isa.family import Table, table
from vectutor.isa.lane_math import (
    larger,
    shift_left,
    shift_right,
    shift_right_rounding,
    smaller,
    widen,
    zeros,
)
from vectutor.support.types import U64

from .forms import AVX, INTEGERS, UNSIGNED, X86, forms
from .masking import maskable
from .operations import ADD_OR_SUBTRACT, SATURATING

family = X86.family
shift = partial(X86.family, kind="shift")


@maskable()
@family("{S} {mm}_{op}_{t}({S} a, {S} b)", "{v}p{op}{x}", forms(INTEGERS), ADD_OR_SUBTRACT)
def add_or_subtract(a: Value, b: Value, *, compute: Binary) -> Value:
    """{Verb} the {bits}-bit lanes; a result that does not fit wraps around.

    r[i] = a[i] {symbol} b[i]
    """
    return compute(a, b)


@maskable()
@family("{V} {mm}_{op}s_{t}({V} a, {V} b)", "{v}p{op}{u}s{x}", forms("i8 i16 u8 u16"), SATURATING)
def saturating(a: Value, b: Value, *, compute: Binary) -> Value:
    """{Verb}, lane by lane, and saturate: a result outside {range} stops at the limit.

    r[i] = saturate(a[i] {symbol} b[i])
    """
    return compute(a, b)


@maskable()
@family("{V} {mm}_avg_{t}({V} a, {V} b)", "{v}pavg{x}", forms("u8 u16"))
def average(a: Value, b: Value) -> Value:
    """Average each pair of unsigned lanes, with halves rounded up; the sum cannot overflow.

    r[i] = (a[i] + b[i] + 1) >> 1
    """
    return convert(shift_right_rounding(widen(a) + widen(b), 1), a.element)


@maskable()
@family(
    "{V} {mm}_{op}_{t}({V} a, {V} b)",
    "{vq}p{op}{s}{x}",
    forms(f"{INTEGERS} {UNSIGNED}"),
    table("op compute more", ("max", larger, "larger"), ("min", smaller, "smaller")),
)
def extreme(a: Value, b: Value, *, compute: Binary) -> Value:
    """Keep the {more} of each pair of {bits}-bit lanes{reading}.

    r[i] = {op}(a[i], b[i])
    """
    return compute(a, b)


@maskable()
@family("{V} {mm}_abs_{t}({V} a)", "{vq}pabs{x}", forms(INTEGERS))
def absolute(a: Value) -> Value:
    """Take the absolute value of each lane; the lowest number has none, and stays as it is.

    r[i] = abs(a[i])
    """
    return abs(a)


@family("{V} {mm}_sign_{t}({V} a, {V} b)", "{v}psign{x}", forms("i8 i16 i32", *AVX))
def apply_sign(a: Value, b: Value) -> Value:
    """Negate the first register's lane where the second's is negative, and zero it where that is 0.

    r[i] = -a[i] if b[i] < 0 else 0 if b[i] == 0 else a[i]
    """
    return written("psign", select(b < 0, -a, select(b == 0, zeros(a.type), a)), a, b)


@maskable()
@family("{S} {mm}_mullo_{t}({S} a, {S} b)", "{vq}pmull{x}", forms("i16 i32 i64"))
def multiply_low(a: Value, b: Value) -> Value:
    """Multiply, and keep the low {bits} bits of each product.

    r[i] = a[i] * b[i] % 2**{bits}
    """
    return a * b


@maskable()
@family("{V} {mm}_mulhi_{t}({V} a, {V} b)", "{v}pmulh{u}w", forms("i16 u16"))
def multiply_high(a: Value, b: Value) -> Value:
    """Multiply the lanes{reading}, and keep the high 16 bits of each 32-bit product.

    r[i] = a[i] * b[i] >> 16
    """
    return convert(shift_right(widen(a) * widen(b), 16), a.element)


@maskable()
@family("{V} {mm}_mulhrs_epi16({V} a, {V} b)", "{v}pmulhrsw", forms("i16"))
def multiply_fractions(a: Value, b: Value) -> Value:
    """Multiply as fixed-point fractions of 2^15, rounded to nearest; -1 × -1 wraps around.

    r[i] = (a[i] * b[i] + 2**14) >> 15
    """
    return convert(shift_right_rounding(widen(a) * widen(b), 15), a.element)


@maskable(lanes="half")
@family("{W} {mm}_mul_{t}({V} a, {V} b)", "{v}pmul{u}dq", forms("i32 u32"))
def multiply_even_lanes(a: Value, b: Value) -> Value:
    """Multiply just the even 32-bit lanes{reading}, and widen each product to 64 bits.

    r[i] = widen(a[2*i]) * widen(b[2*i])
    """
    return widen(a[::2]) * widen(b[::2])


def _shifts() -> Table:
    left = {"op": "sll", "compute": shift_left, "way": "left", "symbol": "<<", "fill": "zeros"}
    right = {**left, "op": "srl", "compute": shift_right, "way": "right", "symbol": ">>"}
    with_sign = {**right, "op": "sra", "fill": "copies of the sign bit", "S": "{V}"}
    with_sign["v"] = "{vq}"
    return [form | row for form in forms("i16 i32 i64") for row in (left, right, with_sign)]


def _shifted(a: Value, count: Value, op: str, compute: Binary) -> Value:
    a = a if op == "sra" else unsigned(a)
    count = unsigned(count)
    return compute(a, convert(smaller(count, constant(a.element.bits, count.element)), a.element))


SHIFTS = _shifts()


@maskable()
@shift("{S} {mm}_{op}i_{t}({S} a, 0..255? imm8)", "{v}p{op}{x}", SHIFTS)
def shift_by_number(a: Value, imm8: int | Value, *, op: str, compute: Binary) -> Value:
    """Shift each {bits}-bit lane {way} by imm8 bits; {fill} come in.

    r[i] = a[i] {symbol} imm8
    A count of {bits} or more leaves only {fill}.
    """
    return _shifted(a, imm8 if isinstance(imm8, Value) else constant(imm8, U64), op, compute)


@maskable()
@shift("{S} {mm}_{op}_{t}({S} a, __m128i:u64 count)", "{v}p{op}{x}", SHIFTS)
def shift_by_register(a: Value, count: Value, *, op: str, compute: Binary) -> Value:
    """Shift every {bits}-bit lane {way} by one count, a register's low 64 bits; {fill} come in.

    r[i] = a[i] {symbol} count[0]
    A count of {bits} or more leaves only {fill}.
    """
    return _shifted(a, count[0], op, compute)


@maskable()
@shift("{S} {mm}_{op}v_{t}({S} a, {U} count)", "vp{op}v{x}", SHIFTS)
def shift_each_by_its_own(a: Value, count: Value, *, op: str, compute: Binary) -> Value:
    """Shift each {bits}-bit lane {way} by its own count; {fill} come in.

    r[i] = a[i] {symbol} count[i]
    A count of {bits} or more leaves only {fill}.
    """
    return _shifted(a, count, op, compute)

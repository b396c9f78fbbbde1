"""Polynomials over GF(2), one to a lane: bit k is the coefficient of x^k, and nothing carries."""

from vectutor.core.value import Value
from vectutor.isa.lane_math import carryless_multiply, whole_carryless_product, widen

from .derived import from_high_half
from .forms import NEON, P128, POLYNOMIALS, forms

family = NEON.family


@family("{V} vadd{q}_{t}({V} a, {V} b)", "eor", [*forms(POLYNOMIALS), P128], kind="logic")
def add_polynomials(a: Value, b: Value) -> Value:
    """Sum polynomials whose coefficients are bits, which is an exclusive or.

    r[i] = a[i] ^ b[i]
    """
    return a ^ b


@family("{V} vmul{q}_{t}({V} a, {V} b)", "pmul", forms("p8"))
def multiply_polynomials(a: Value, b: Value) -> Value:
    """Take the carry-less product of each pair of lanes, as polynomials, and keep its low 8 bits.

    r[i] = the low 8 bits of the xor of a[i] << k, for each set bit k of b[i]
    """
    return carryless_multiply(a, b)


@family("{W} vmull_{t}({D} a, {D} b)", "pmull", forms("p8", 64))
def multiply_polynomials_long(a: Value, b: Value) -> Value:
    """Take the whole 16-bit carry-less product of each pair of lanes, as polynomials.

    r[i] = the xor of widen(a[i]) << k, for each set bit k of b[i]
    """
    return carryless_multiply(widen(a), widen(b))


from_high_half(multiply_polynomials_long)


@family("poly128_t vmull_{t}({T} a, {T} b)", "pmull", forms("p64", 128))
def multiply_64_bit_polynomials(a: Value, b: Value) -> Value:
    """Take the 128-bit carry-less product of two polynomials; its low half is lane 0.

    r = the xor of a << k, for each set bit k of b
    """
    return whole_carryless_product(a, b)


@family("poly128_t vmull_high_{t}({V} a, {V} b)", "pmull2", forms("p64", 128))
def multiply_64_bit_polynomials_high(a: Value, b: Value) -> Value:
    """Take the 128-bit carry-less product of the polynomials in the two high lanes.

    r = the xor of a[1] << k, for each set bit k of b[1]
    """
    return whole_carryless_product(a[1], b[1])

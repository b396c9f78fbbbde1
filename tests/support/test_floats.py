"""Float arithmetic against exact fractions, rounded here by the definition."""

import math
import operator
import random
from fractions import Fraction

import pytest

import vectutor as vt
from vectutor import vector

FORMATS = {"f16": (16, 10), "bf16": (16, 7), "f32": (32, 23), "f64": (64, 52)}


def layout(name):
    bits, fraction = FORMATS[name]
    return bits, fraction, 2 ** (bits - fraction - 2) - 1


def value_of(pattern, name):
    bits, fraction, bias = layout(name)
    exponent, digits = divmod(pattern % 2 ** (bits - 1), 2**fraction)
    scale = Fraction(2) ** (max(exponent, 1) - bias - fraction)
    return (digits + (2**fraction if exponent else 0)) * scale * (-1) ** (pattern >> (bits - 1))


def nearest(exact, name):
    bits, fraction, bias = layout(name)
    size = abs(exact)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent = max(exponent - (Fraction(2) ** exponent > size), 1 - bias)
    digits = round(size / Fraction(2) ** (exponent - fraction))  # ties go to even
    pattern = min(((exponent + bias - 1) << fraction) + digits, (2 * bias + 1) << fraction)
    return pattern | ((exact < 0) << (bits - 1))


def finite(chance, name, near_one):
    bits, fraction, bias = layout(name)
    exponent = bias + chance.randint(-3, 3) if near_one else chance.randint(0, 2 * bias)
    return (
        (chance.getrandbits(1) << (bits - 1))
        | (exponent << fraction)
        | chance.getrandbits(fraction)
        | 1
    )


def lanes(patterns, name):
    return vt.vec(patterns, f"u{FORMATS[name][0]}").view(name)


def patterns_of(result):
    return result.view(f"u{result.element.bits}").numpy().tolist()


def check(function, exact, cases, name):
    cases = [case for case in cases if exact(*(value_of(x, name) for x in case))]
    expected = [nearest(exact(*(value_of(x, name) for x in case)), name) for case in cases]
    assert patterns_of(function(*(lanes(x, name) for x in zip(*cases, strict=True)))) == expected


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("function", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_arithmetic_rounds_once(name, function):
    chance = random.Random(1)
    cases = [[finite(chance, name, i % 2) for _ in "ab"] for i in range(400)]
    check(function, function, cases, name)


@pytest.mark.parametrize("name", FORMATS)
def test_fma_rounds_once_even_next_to_a_tie(name):
    chance, (_, fraction, bias) = random.Random(2), layout(name)
    cases = [[finite(chance, name, i % 2) for _ in "abc"] for i in range(300)]
    # 1.5 times an odd significand is a tie, which only the tiny addend breaks.
    one_and_a_half = (bias << fraction) | (1 << (fraction - 1))
    sign = 1 << (FORMATS[name][0] - 1)
    cases += [[finite(chance, name, True), one_and_a_half, 1 | sign * (i % 2)] for i in range(200)]
    check(vector.fma, lambda a, b, c: a * b + c, cases, name)


@pytest.mark.parametrize("name", ["f16", "bf16", "f32"])
def test_conversions_round_once(name):
    fraction = FORMATS[name][1]
    top = 15 if name == "f16" else 62
    tie = 2**top + 2 ** (top - fraction - 1)
    integers = [sign * (tie + nudge) for sign in (1, -1) for nudge in (-1, 0, 1)]
    converted = vector.convert(vt.vec(integers, "i64"), name)
    assert patterns_of(converted) == [nearest(Fraction(n), name) for n in integers]
    middle = 1 + 2.0 ** -(fraction + 1)
    doubles = [math.nextafter(middle, 0), middle, math.nextafter(middle, 2)]
    expected = [nearest(Fraction(x), name) for x in doubles]
    assert patterns_of(vector.convert(vt.vec(doubles, "f64"), name)) == expected
    assert patterns_of(vt.vec(doubles, name)) == expected


def test_a_nan_turns_quiet_keeps_its_payload_and_commutes():
    a, b = lanes([0x7F800001, 0x7FC00002], "f32"), lanes([0x3F800000, 0x7FC00009], "f32")
    assert patterns_of(a + b) == patterns_of(b + a) == [0x7FC00001, 0x7FC00009]
    assert patterns_of(-a) == [0xFF800001, 0xFFC00002]

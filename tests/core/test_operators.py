import operator
import random

import numpy as np
import pytest

import vectutor as vt

INTEGERS = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"]
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
WRAPPING = [operator.add, operator.sub, operator.mul, operator.and_, operator.or_, operator.xor]


def bounds(name):
    bits = int(name[1:])
    return (-(2 ** (bits - 1)), 2 ** (bits - 1)) if name[0] == "i" else (0, 2**bits)


def wrapped(number, name):
    low, high = bounds(name)
    return (number - low) % (high - low) + low


def pairs(name):
    low, high = bounds(name)
    chance = random.Random(name)
    numbers = [low, low + 1, high - 1, 0, 1, 7, *(chance.randrange(low, high) for _ in range(6))]
    return [(a, b) for a in numbers for b in numbers]


def lanewise(function, cases, name):
    return function(*(vt.vec(side, name) for side in zip(*cases, strict=True))).numpy().tolist()


@pytest.mark.parametrize("name", INTEGERS)
def test_integer_operators_agree_with_pythons_own_integers(name):
    cases = pairs(name)
    for function in WRAPPING:
        assert lanewise(function, cases, name) == [wrapped(function(*x), name) for x in cases]
    for function in COMPARISONS:
        assert lanewise(function, cases, name) == [function(*x) for x in cases]
    for function in operator.neg, operator.invert, abs:
        singles = [(a,) for a, _ in cases]
        assert lanewise(function, singles, name) == [wrapped(function(*x), name) for x in singles]
    for function in operator.floordiv, operator.mod:
        defined = [(a, b) for a, b in cases if b]
        assert lanewise(function, defined, name) == [function(*x) for x in defined]
    for function in operator.lshift, operator.rshift:
        shifts = [(a, b % int(name[1:])) for a, b in cases]
        assert lanewise(function, shifts, name) == [wrapped(function(*x), name) for x in shifts]


def test_a_number_or_a_scalar_stands_for_every_lane_on_either_side():
    a = vt.vec([[1, 2], [3, 4]], "f32")
    assert (10 - a).numpy().tolist() == [[9, 8], [7, 6]]
    assert (np.float32(2) * a / a[0, 1]).numpy().tolist() == [[1, 2], [3, 4]]


def test_a_shift_past_the_width_is_undefined():
    assert "[2, ?]" in repr(vt.vec([1, 1], "u8") << vt.vec([1, 8], "u8"))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda a: a + vt.vec([1, 2], "u8"), "2 × i8 and 2 × u8"),
        (lambda a: a + vt.vec([1, 2, 3], "i8"), "2 × i8 and 3 × i8"),
        (lambda a: a + 200, "200 does not fit i8"),
        (lambda a: a / a, "divide with //"),
        (lambda a: 1 // a, "divides by zero in lane 1"),
        (lambda a: a // -1, "overflows in lane 0"),
        (lambda a: a[2], r"no lanes at \[2\]"),
        (lambda a: a[[0, 1]], "vector.shuffle"),
        (lambda a: a.view("f32"), "16 bits do not divide"),
        (lambda a: bool(a > 0), "not one number or one truth value"),
        (lambda a: operator.setitem(a, 0, 1), "never changes"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(vt.VectutorError, match=message):
        mistake(vt.vec([-128, 0], "i8"))

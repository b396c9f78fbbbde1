"""Bitwise logic, compares, and the select that uses their masks."""

import operator
from functools import partial, reduce

from vectutor.core import arithmetic
from vectutor.core.moves import select
from vectutor.core.notation import written
from vectutor.core.operators import Binary, unsigned
from vectutor.core.value import Value, constant
from vectutor.isa.family import table
from vectutor.isa.lane_math import all_ones_where, rotate_left, shift_right, signed
from vectutor.support.types import Element

from .derived import on_scalars
from .forms import FLOATS, INTEGERS, NEON, NUMBERS, POLYNOMIALS, UP_TO_32, forms

family = partial(NEON.family, kind="logic")
comparison = partial(NEON.family, kind="compare")

EQUAL = table("op test symbol words", ("eq", operator.eq, "==", "equal to"))
ORDERS = table(
    "op test symbol words",
    ("ge", operator.ge, ">=", "at least"),
    ("gt", operator.gt, ">", "greater than"),
    ("le", operator.le, "<=", "at most"),
    ("lt", operator.lt, "<", "less than"),
)


def _condition(op: str, element: Element) -> str:
    """The machine makes "less" by swapping operands, and has its own names for unsigned orders."""
    greater = op.replace("l", "g")
    return {"ge": "hs", "gt": "hi"}.get(greater, op) if element.kind == "unsigned" else greater


COMPARES = [
    {**form, **row, "condition": _condition(row["op"], form["element"])}
    for elements, rows in ((NUMBERS, EQUAL + ORDERS), ("p8 p64", EQUAL))
    for form in forms(elements)
    for row in rows
]


@family(
    "{V} v{op}{q}_{t}({V} a, {V} b)",
    "{op}",
    forms(INTEGERS),
    table(
        "op compute symbol which",
        ("and", operator.and_, "& ", "set in both registers"),
        ("orr", operator.or_, "| ", "set in either register"),
        ("eor", operator.xor, "^ ", "set in exactly one register"),
        ("bic", lambda a, b: a & ~b, "& ~", "set in the first register and clear in the second"),
        ("orn", lambda a, b: a | ~b, "| ~", "set in the first register or clear in the second"),
    ),
)
def bitwise(a: Value, b: Value, *, compute: Binary) -> Value:
    """Set each bit that is {which}.

    r[i] = a[i] {symbol}b[i]
    """
    return compute(a, b)


@family(
    "{V} v{op}q_{t}({V} a, {V} b, {V} c)",
    "{op}",
    forms(INTEGERS, 128),
    table(
        "op compute written which",
        ("eor3", operator.xor, "b[i] ^ c[i]", "just one of the other two"),
        ("bcax", lambda b, c: b & ~c, "(b[i] & ~c[i])", "the second and clear in the third"),
    ),
)
def bitwise_of_three(a: Value, b: Value, c: Value, *, compute: Binary) -> Value:
    """Flip each bit of the first register that is set in {which}.

    r[i] = a[i] ^ {written}
    """
    return a ^ compute(b, c)


@family("{V} vrax1q_{t}({V} a, {V} b)", "rax1", forms("u64", 128))
def turn_bits_and_xor(a: Value, b: Value) -> Value:
    """Turn the bits of the second register's lanes left by one, and xor them with the first.

    r[i] = a[i] ^ (b[i] << 1 | b[i] >> 63)
    """
    return a ^ rotate_left(b, 1)


@family("{V} vxarq_{t}({V} a, {V} b, 0..63 n)", "xar", forms("u64", 128))
def xor_and_turn_bits(a: Value, b: Value, n: int) -> Value:
    """Xor two registers, and rotate the bits of each lane right by n.

    r[i] = x >> n | x << (64 - n), where x = a[i] ^ b[i]
    """
    return rotate_left(a ^ b, -n % 64)


@family("{V} vmvn{q}_{t}({V} a)", "mvn", forms(f"{UP_TO_32} p8"))
def invert(a: Value) -> Value:
    """Flip every bit.

    r[i] = ~a[i]
    """
    return ~a


@family("{V} vcnt{q}_{t}({V} a)", "cnt", forms("i8 u8 p8"))
def count_bits(a: Value) -> Value:
    """Count the bits that are set in each byte.

    r[i] = popcount(a[i])
    """
    bits = (shift_right(a, bit) & 1 for bit in range(8))
    return written("popcount", reduce(arithmetic.add, bits), a)


def _leading_zeros(a: Value) -> Value:
    bits = a.element.bits
    count: Value = constant(bits, a.element)
    for bit in range(bits):
        count = select(unsigned(a) > (1 << bit) - 1, constant(bits - 1 - bit, a.element), count)
    return count


@family("{V} vclz{q}_{t}({V} a)", "clz", forms(UP_TO_32))
def count_leading_zeros(a: Value) -> Value:
    """Count the zeros above the highest set bit of each lane.

    r[i] = {bits} - bit_length(a[i])
    """
    return written("clz", _leading_zeros(a), a)


@family("{S} vcls{q}_{t}({V} a)", "cls", forms(UP_TO_32))
def count_leading_sign_bits(a: Value, *, top: int) -> Value:
    """Count the bits that follow the top bit of each lane and are the same as it.

    r[i] = {top} - bit_length(~a[i] if its top bit is set else a[i])
    """
    count = _leading_zeros(signed(a) ^ shift_right(signed(a), top)) - 1
    return written(f"cls{a.element.bits}", count, a)


@family("{V} vrbit{q}_{t}({V} a)", "rbit", forms("i8 u8 p8"))
def mirror_bits(a: Value) -> Value:
    """Reverse the order of the bits within each byte.

    bit k of r[i] = bit 7 - k of a[i]
    """
    bits = rotate_left(unsigned(a), 4)
    for distance, lower in ((2, 0x33), (1, 0x55)):
        bits = ((bits & lower) << distance) | ((bits >> distance) & lower)
    return bits


@family(
    "{V} vbsl{q}_{t}({U} mask, {V} a, {V} b)",
    "bsl",
    forms(f"{NUMBERS} {POLYNOMIALS}"),
    kind="select",
)
def bitwise_select(mask: Value, a: Value, b: Value) -> Value:
    """Select bit by bit: from the first register where the mask is 1, from the second where 0.

    r[i] = (mask[i] & a[i]) | (~mask[i] & b[i])
    """
    a, b = unsigned(a), unsigned(b)
    mixed = (mask & a) | (~mask & b)
    whole = mask == mask.element.highest  # a lane taken whole keeps its origin
    return select(whole, a, select(mask == 0, b, mixed))


@comparison("{U} vc{op}{q}_{t}({V} a, {V} b)", "{f}cm{condition}", COMPARES)
def compare(a: Value, b: Value, *, test: Binary) -> Value:
    """Make a mask: all ones where the first lane is {words} the second, and zero elsewhere.

    r[i] = all ones if a[i] {symbol} b[i] else 0
    """
    return all_ones_where(test(a, b), a.element)


@comparison(
    "{U} vc{op}z{q}_{t}({V} a)",
    "{f}cm{op}",
    [row for row in COMPARES if row["op"] == "eq" or row["s"] != "u"],
)
def compare_with_zero(a: Value, *, test: Binary) -> Value:
    """Make a mask: all ones where the lane is {words} zero, and zero elsewhere.

    r[i] = all ones if a[i] {symbol} 0 else 0
    """
    return all_ones_where(test(a, constant(0, a.element)), a.element)


@comparison("{U} vca{op}{q}_{t}({V} a, {V} b)", "facge or facgt", forms(FLOATS), ORDERS)
def compare_magnitudes(a: Value, b: Value, *, test: Binary) -> Value:
    """Make a mask: all ones where, signs aside, the first lane is {words} the second.

    r[i] = all ones if abs(a[i]) {symbol} abs(b[i]) else 0
    """
    return all_ones_where(test(abs(a), abs(b)), a.element)


@comparison("{U} vtst{q}_{t}({V} a, {V} b)", "cmtst", forms(f"{INTEGERS} {POLYNOMIALS}"))
def share_a_bit(a: Value, b: Value) -> Value:
    """Make a mask: all ones where the two lanes have a set bit in common, and zero elsewhere.

    r[i] = all ones if a[i] & b[i] else 0
    """
    return all_ones_where((a & b) != 0, a.element)


for _plain in (compare, compare_with_zero, compare_magnitudes, share_a_bit):
    on_scalars(_plain, f"i64 u64 {FLOATS}")

"""Work on the single bits of a lane: truth tables, counts, rotations and carry-less products."""

from functools import partial

from vectutor.core.arithmetic import convert
from vectutor.core.moves import broadcast, move
from vectutor.core.operators import unsigned
from vectutor.core.value import Value, constant
from vectutor.isa.family import table
from vectutor.isa.lane_math import (
    carryless_multiply,
    interleave,
    reshape,
    shift_left,
    shift_right,
    zeros,
)
from vectutor.isa.vector.signless import ON_INTEGERS
from vectutor.support.types import U8, U64

from .forms import INTEGERS, X86, forms
from .masking import KEEPING_FIRST, ZEROING, maskable
from .operations import fields

family = partial(X86.family, kind="logic")
shift = partial(X86.family, kind="shift")


def _by_truth_table(outputs: list[int], x: Value, *others: Value) -> Value:
    """Split on the first input, and leave out whatever the table does not depend on."""
    off, on = outputs[: len(outputs) // 2], outputs[len(outputs) // 2 :]
    if len(set(outputs)) == 1:
        return constant(x.element.highest, x.element, x.shape) if on[0] else zeros(x.type)
    if off == on:
        return _by_truth_table(on, *others)
    if len(set(off)) == len(set(on)) == 1:
        return x if on[0] else ~x
    if off == [1 - bit for bit in on]:
        return x ^ _by_truth_table(off, *others)
    for fixed, rest, is_on in ((off, on, False), (on, off, True)):
        if len(set(fixed)) == 1:
            other = _by_truth_table(rest, *others)
            return (x if is_on else ~x) | other if fixed[0] else (~x if is_on else x) & other
    return x & _by_truth_table(on, *others) | ~x & _by_truth_table(off, *others)


def _describe_truth_table(imm8: int) -> str:
    rows = [f"{row:03b}" for row in range(8) if imm8 >> row & 1]
    return (
        f"Here a bit is set where the three are {' or '.join(rows)}." if rows else "Here none is."
    )


@maskable(KEEPING_FIRST, ZEROING)
@family(
    "{M} {mm}_ternarylogic_{t}({M} a, {M} b, {M} c, 0..255 imm8)",
    "vpternlog{x}",
    forms("i32 i64"),
    detail=_describe_truth_table,
)
def ternary_logic(a: Value, b: Value, c: Value, imm8: int) -> Value:
    """Combine three registers bit by bit, with imm8 as the truth table that says which are set.

    each bit of r = bit 4*a + 2*b + c of imm8, from those bits of a, b and c
    To find imm8, work the expression out with a = 0xF0, b = 0xCC and c = 0xAA.
    """
    return _by_truth_table(fields(imm8, 1, 8), *map(unsigned, (a, b, c)))


@maskable()
@family("{S} {mm}_popcnt_{t}({S} a)", "vpopcnt{x}", forms(INTEGERS))
def count_bits(a: Value) -> Value:
    """Count the bits that are set in each {bits}-bit lane.

    r[i] = popcount(a[i])
    """
    return ON_INTEGERS["math.ctpop"](a)


@maskable()
@family("{S} {mm}_lzcnt_{t}({S} a)", "vplzcnt{x}", forms("i32 i64"))
def count_leading_zeros(a: Value) -> Value:
    """Count the zeros above the highest set bit of each {bits}-bit lane.

    r[i] = {bits} - bit_length(a[i])
    """
    return ON_INTEGERS["math.ctlz"](a)


def _funnel(a: Value, filler: Value, count: int | Value, way: str) -> Value:
    """Shift `a`, with the bits of `filler` coming in. The count wraps at the width."""
    a, filler, bits = unsigned(a), unsigned(filler), a.element.bits
    count = unsigned(count) & (bits - 1) if isinstance(count, Value) else count % bits
    onward, back = (shift_left, shift_right) if way == "left" else (shift_right, shift_left)
    return onward(a, count) | back(filler, bits - count)


SIDES = table(
    "d way onward back end", ("l", "left", "<<", ">>", "top"), ("r", "right", ">>", "<<", "bottom")
)
BY_IMMEDIATE = {"by": "imm8 bits", "amount": "imm8"}
BY_LANE = {"by": "its own count", "amount": "count[i]"}
ROTATED, JOINED = forms("i32 i64"), forms("i16 i32 i64")


@maskable()
@shift("{S} {mm}_ro{d}v_{t}({S} a, {U} count)", "vpro{d}v{x}", ROTATED, SIDES, [BY_LANE])
@maskable()
@shift("{S} {mm}_ro{d}_{t}({S} a, 0..255 imm8)", "vpro{d}{x}", ROTATED, SIDES, [BY_IMMEDIATE])
def rotate_bits(a: Value, count: int | Value, *, way: str) -> Value:
    """Rotate each {bits}-bit lane {way} by {by}: what falls off one end comes in at the other.

    r[i] = a[i] {onward} n | a[i] {back} ({bits} - n), where n = {amount} % {bits}
    """
    return _funnel(a, a, count, way)


@maskable(KEEPING_FIRST, ZEROING)
@shift("{S} {mm}_sh{d}dv_{t}({S} a, {S} b, {U} count)", "vpsh{d}dv{x}", JOINED, SIDES, [BY_LANE])
@maskable()
@shift(
    "{S} {mm}_sh{d}di_{t}({S} a, {S} b, 0..255 imm8)", "vpsh{d}d{x}", JOINED, SIDES, [BY_IMMEDIATE]
)
def funnel_shift(a: Value, b: Value, count: int | Value, *, way: str) -> Value:
    """Shift each {bits}-bit lane of the first register {way} by {by}, and fill it from the {end}
    of the second's.

    r[i] = a[i] {onward} n | b[i] {back} ({bits} - n), where n = {amount} % {bits}
    """
    return _funnel(a, b, count, way)


@maskable()
@shift("{V} {mm}_multishift_epi64_epi8({V} idx, {Q} a)", "vpmultishiftqb", forms("u8"))
def pick_bit_fields(idx: Value, a: Value) -> Value:
    """Make each byte from any 8 consecutive bits of its 64-bit lane, starting where its index says.

    r[i] = the 8 bits of a[i // 8] from bit idx[i] % 64 up; bit 0 comes after bit 63
    """
    lanes = broadcast(a[:, None], (len(a), 8))
    return convert(_funnel(lanes, lanes, reshape(convert(idx, U64), -1, 8), "right"), U8)


def _describe_halves(imm8: int) -> str:
    first, second = (("low", "high")[field & 1] for field in fields(imm8, 4, 2))
    return f"Here: the first's {first} lane and the second's {second}."


@X86.family(
    "{V} {mm}_clmulepi64_{ending}({V} a, {V} b, 0..255 imm8)",
    "{v}pclmulqdq",
    [form | {"ending": "epi128" if form["v"] else "si128"} for form in forms("u64")],
    detail=_describe_halves,
)
def multiply_without_carries(a: Value, b: Value, imm8: int) -> Value:
    """Multiply one 64-bit lane of each register into 128 bits{in_blocks}, carry-less: the partial
    products are combined by xor.

    x = a[bit 0 of imm8],  y = b[bit 4 of imm8]
    r = the xor of x << n, for each bit n that is set in y{by_block}
    By all ones, bit n of the low lane is the xor of x's bits 0 to n: a prefix xor.
    """
    x, y = a[imm8 & 1 :: 2], b[imm8 >> 4 & 1 :: 2]
    return move(interleave, carryless_multiply(x, y), carryless_multiply(x, y, high=True))

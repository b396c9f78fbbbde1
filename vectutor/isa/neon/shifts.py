"""Shifts of the bits within each lane."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from vectutor.core.arithmetic import convert
from vectutor.core.moves import select
from vectutor.core.notation import written
from vectutor.core.operators import Binary, unsigned
from vectutor.core.value import Value, constant
from vectutor.isa.lane_math import shift_left, shift_right

from .derived import on_scalars
from .forms import INTEGERS, NEON, POLYNOMIALS, SIGNED, forms
from .operations import ROUNDINGS

family = partial(NEON.family, kind="shift")

EVERY_INTEGER = forms(INTEGERS)
INSERTED = forms(f"{INTEGERS} {POLYNOMIALS}")


@family("{V} vshl{q}_n_{t}({V} a, 0..{top} n)", "shl", EVERY_INTEGER)
def shift_left_by_constant(a: Value, n: int) -> Value:
    """Shift each lane left by n bits; zeros come in, and the top bits are lost.

    r[i] = a[i] << n
    """
    return shift_left(a, n)


@family("{V} v{r}shr{q}_n_{t}({V} a, 1..{bits} n)", "{s}{r}shr", EVERY_INTEGER, ROUNDINGS)
def shift_right_by_constant(
    a: Value, n: int, *, shift: Callable[[Value, int | Value], Value]
) -> Value:
    """Shift each lane right by n bits, {rounded}; {fill} come in at the top.

    r[i] = floor(a[i] / 2**n{plus})
    """
    return shift(a, n)


@family("{V} v{r}sra{q}_n_{t}({V} a, {V} b, 1..{bits} n)", "{s}{r}sra", EVERY_INTEGER, ROUNDINGS)
def shift_right_and_accumulate(
    a: Value, b: Value, n: int, *, shift: Callable[[Value, int | Value], Value]
) -> Value:
    """Shift each lane of the second register right by n bits, {rounded}, and add it to the first.

    r[i] = a[i] + floor(b[i] / 2**n{plus})
    """
    return a + shift(b, n)


@family("{V} v{r}shl{q}_{t}({V} a, {S} counts)", "{s}{r}shl", EVERY_INTEGER, ROUNDINGS)
def shift_by_register(
    a: Value, counts: Value, *, shift: Callable[[Value, int | Value], Value]
) -> Value:
    """Shift each lane left by its own count; a negative count shifts right, {rounded}.

    r[i] = floor(a[i] * 2**n{plus}), where n is the low byte of counts[i], signed
    """
    return _either_way(a, counts, shift_left, shift)


def _either_way(a: Value, counts: Value, left: Binary, right: Binary) -> Value:
    count = convert(counts, "i8")
    up, down = (convert(unsigned(each), a.element) for each in (count, -count))
    return select(count < 0, right(a, down), left(a, up))


def _shift_left_saturating(a: Value, count: Value) -> Value:
    lowest, highest = (constant(end, a.element) for end in (a.element.lowest, a.element.highest))
    shifted = shift_left(a, count)
    result = select(shift_right(shifted, count) == a, shifted, select(a < 0, lowest, highest))
    return written("sat <<", result, a, count)


@family("{V} vq{r}shl{q}_{t}({V} a, {S} counts)", "{s}q{r}shl", EVERY_INTEGER, ROUNDINGS)
def shift_by_register_saturating(a: Value, counts: Value, *, shift: Binary) -> Value:
    """Shift each lane left by its own count, and saturate; a negative count goes right, {rounded}.

    r[i] = saturate(floor(a[i] * 2**n{plus})), where n is the low byte of counts[i], signed
    """
    return _either_way(a, counts, _shift_left_saturating, shift)


@family("{V} vqshl{q}_n_{t}({V} a, 0..{top} n)", "{s}qshl", EVERY_INTEGER)
def shift_left_saturating(a: Value, n: int) -> Value:
    """Shift each lane left by n bits, and saturate: a result outside {range} stops at the limit.

    r[i] = saturate(a[i] * 2**n)
    """
    return _shift_left_saturating(a, constant(n, a.element))


@family("{U} vqshlu{q}_n_{t}({V} a, 0..{top} n)", "sqshlu", forms(SIGNED))
def shift_left_saturating_to_unsigned(a: Value, n: int) -> Value:
    """Shift each signed lane left by n bits, and saturate to u{bits}: a negative lane gives 0.

    r[i] = saturate(a[i] * 2**n)
    """
    bits = unsigned(a)
    count = constant(n, bits.element)
    result = select(a < 0, constant(0, bits.element), _shift_left_saturating(bits, count))
    return written("sat <<", result, a, count)


@family("{V} vsli{q}_n_{t}({V} a, {V} b, 0..{top} n)", "sli", INSERTED)
def shift_left_and_insert(a: Value, b: Value, n: int) -> Value:
    """Shift the second register's lanes left by n bits, and keep the first's low n bits below.

    r[i] = b[i] << n | the low n bits of a[i]
    """
    return shift_left(unsigned(b), n) | (unsigned(a) & ((1 << n) - 1))


@family("{V} vsri{q}_n_{t}({V} a, {V} b, 1..{bits} n)", "sri", INSERTED)
def shift_right_and_insert(a: Value, b: Value, n: int, *, bits: int) -> Value:
    """Shift the second register's lanes right by n bits, and keep the first's top n bits above.

    r[i] = the top n bits of a[i] | unsigned(b[i]) >> n
    """
    return (unsigned(a) & ((1 << bits) - (1 << (bits - n)))) | shift_right(unsigned(b), n)


for _plain in (
    shift_left_by_constant,
    shift_right_by_constant,
    shift_right_and_accumulate,
    shift_by_register,
    shift_left_and_insert,
    shift_right_and_insert,
):
    on_scalars(_plain, "i64 u64")
on_scalars(shift_by_register_saturating, INTEGERS)
on_scalars(shift_left_saturating, INTEGERS)
on_scalars(shift_left_saturating_to_unsigned, "i64")
# The narrower ones saturate to unsigned too, but gcc and clang both declare a signed result.
_DECLARED_SIGNED = [{**form, "U": form["S"]} for form in forms("i8 i16 i32")]
on_scalars(replace(shift_left_saturating_to_unsigned, tables=[_DECLARED_SIGNED]), SIGNED)

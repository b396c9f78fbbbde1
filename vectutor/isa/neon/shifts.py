"""Shifts of the bits within each lane."""

from collections.abc import Callable
from functools import partial

from vectutor.core.arithmetic import convert
from vectutor.core.moves import select
from vectutor.core.operators import unsigned
from vectutor.core.value import Value
from vectutor.isa.lane_math import shift_left, shift_right

from .forms import INTEGERS, NEON, forms
from .operations import ROUNDINGS

family = partial(NEON.family, kind="shift")

EVERY_INTEGER = forms(INTEGERS)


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
    count = convert(counts, "i8")
    distance = convert(unsigned(abs(count)), a.element)
    return select(count < 0, shift(a, distance), shift_left(a, distance))


@family("{V} vsli{q}_n_{t}({V} a, {V} b, 0..{top} n)", "sli", EVERY_INTEGER)
def shift_left_and_insert(a: Value, b: Value, n: int) -> Value:
    """Shift the second register's lanes left by n bits, and keep the first's low n bits below.

    r[i] = b[i] << n | the low n bits of a[i]
    """
    return shift_left(unsigned(b), n) | (unsigned(a) & ((1 << n) - 1))


@family("{V} vsri{q}_n_{t}({V} a, {V} b, 1..{bits} n)", "sri", EVERY_INTEGER)
def shift_right_and_insert(a: Value, b: Value, n: int, *, bits: int) -> Value:
    """Shift the second register's lanes right by n bits, and keep the first's top n bits above.

    r[i] = the top n bits of a[i] | unsigned(b[i]) >> n
    """
    return (unsigned(a) & ((1 << bits) - (1 << (bits - n)))) | shift_right(unsigned(b), n)

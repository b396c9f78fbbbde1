"""Operations on terms. Each simplifies as it builds.

That alone proves most programs that only move lanes: a lane that arrives by any route is still the
very term that it set out as.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from functools import reduce

from vectutor.support.encoding import as_signed

from .formula import FALSE, TRUE, Term, const, make, ones, ordered

# Cutting and joining


def extract(a: Term, low: int, bits: int) -> Term:
    while bits != a.bits:
        if a.value is not None or (a.highest >> low) == 0:
            return const((a.value or 0) >> low, bits)
        first = a.args[0].bits if a.args else 0
        if a.op == "extract":
            a, low = a.args[0], low + a.detail
        elif a.op in ("join", "sext") and low + bits <= first:
            a = a.args[0]
        elif a.op == "join" and low >= first:
            a, low = a.args[1], low - first
        elif a.op == "join":
            rest = extract(a.args[1], 0, low + bits - first)
            return join(extract(a.args[0], low, first - low), rest)
        elif a.op == "sext":
            start = min(low, first - 1)
            return sext(extract(a.args[0], start, first - start), bits)
        else:
            return make("extract", bits, (a,), low)
    return a


def join(low: Term, high: Term) -> Term:
    """The bits of `low`, with those of `high` above them."""
    if low.op == "join":
        return join(low.args[0], join(low.args[1], high))
    head, *rest = high.args if high.op == "join" else (high,)
    bits = low.bits + head.bits
    if low.value is not None and head.value is not None:
        return concat([const((head.value << low.bits) | low.value, bits), *rest])
    one_source = low.op == head.op == "extract" and low.args[0] is head.args[0]
    if one_source and head.detail == low.detail + low.bits:
        return concat([extract(low.args[0], low.detail, bits), *rest])
    return make("join", low.bits + high.bits, (low, high))


def concat(parts: list[Term]) -> Term:
    """Lowest part first."""
    return reduce(lambda high, low: join(low, high), reversed(parts))


def zext(a: Term, bits: int) -> Term:
    """Extend with zeros, or cut short."""
    return extract(a, 0, bits) if bits <= a.bits else join(a, const(0, bits - a.bits))


def sext(a: Term, bits: int) -> Term:
    """Extend with the sign, or cut short."""
    if bits <= a.bits or never_negative(a):
        return zext(a, bits)
    if a.value is not None:
        return const(as_signed(a.value, a.bits), bits)
    if a.bits == 1:
        return choose(a, const(-1, bits), const(0, bits))
    return make("sext", bits, a.args if a.op == "sext" else (a,))


def never_negative(a: Term) -> bool:
    return (a.highest >> (a.bits - 1)) == 0


# Logic


def invert(a: Term) -> Term:
    if a.value is not None:
        return const(~a.value, a.bits)
    return a.args[0] if a.op == "not" else make("not", a.bits, (a,))


def _opposite(a: Term, b: Term) -> bool:
    return (a.op == "not" and a.args[0] is b) or (b.op == "not" and b.args[0] is a)


def _commuting(op: str, fold: Callable[[int, int], int], a: Term, b: Term, unit: int) -> Term:
    """Fold constants, also with one that `a` holds; `unit` is the one that changes nothing."""
    if a.value is not None and b.value is not None:
        return const(fold(a.value, b.value), a.bits)
    a, b = ordered(a, b)
    if b.value is not None and a.op == op and (inner := a.args[1].value) is not None:
        a, b = a.args[0], const(fold(inner, b.value), a.bits)
    return a if b.value == unit else make(op, a.bits, (a, b))


def bit_and(a: Term, b: Term) -> Term:
    if a.value == 0 or b.value == 0 or _opposite(a, b):
        return const(0, a.bits)
    return a if a is b else _masked(a, b) or _commuting("and", operator.and_, a, b, ones(a.bits))


def _masked(a: Term, b: Term) -> Term | None:
    """An `and` with a mask of all ones or all zeros is a choice."""
    for mask, other in ((a, b), (b, a)):
        if _picks_constants(mask) and {arm.value for arm in mask.args[1:]} == {0, ones(a.bits)}:
            return choose(mask.args[0], *(bit_and(arm, other) for arm in mask.args[1:]))
    return None


def bit_or(a: Term, b: Term) -> Term:
    if ones(a.bits) in (a.value, b.value) or _opposite(a, b):
        return const(-1, a.bits)
    return a if a is b else _commuting("or", operator.or_, a, b, 0)


def bit_xor(a: Term, b: Term) -> Term:
    if ones(a.bits) in (a.value, b.value):
        return invert(b if a.value == ones(a.bits) else a)
    return const(0, a.bits) if a is b else _commuting("xor", operator.xor, a, b, 0)


def all_of(conditions: Iterable[Term]) -> Term:
    return reduce(bit_and, conditions, TRUE)


def any_of(conditions: Iterable[Term]) -> Term:
    return reduce(bit_or, conditions, FALSE)


def choose(condition: Term, a: Term, b: Term) -> Term:
    """`a` if the condition holds, and otherwise `b`."""
    if condition.value is not None:
        return a if condition.value else b
    if condition.op == "not":
        condition, a, b = condition.args[0], b, a
    if a.op == "choose" and a.args[0] is condition:
        a = a.args[1]
    if b.op == "choose" and b.args[0] is condition:
        b = b.args[2]
    if a is b:
        return a
    if a.bits == 1 and b.value is not None:
        return bit_or(invert(condition), a) if b.value else bit_and(condition, a)
    if a.bits == 1 and a.value is not None:
        return bit_or(condition, b) if a.value else bit_and(invert(condition), b)
    if a.op == "choose" and a.args[2] is b:
        return choose(bit_and(condition, a.args[0]), a.args[1], b)
    if b.op == "choose" and b.args[1] is a and a.value is not None:
        return choose(bit_or(condition, b.args[0]), a, b.args[2])
    return make("choose", a.bits, (condition, a, b))


def _picks_constants(a: Term) -> bool:
    return a.op == "choose" and None not in (a.args[1].value, a.args[2].value)


def equal(a: Term, b: Term) -> Term:
    a, b = ordered(a, b)
    if a is b or a.value is not None or (b.value or 0) > a.highest:
        return TRUE if a is b else FALSE
    if b.value is not None and a.bits == 1:
        return a if b.value else invert(a)
    if b.value is not None and _picks_constants(a):
        return choose(a.args[0], equal(a.args[1], b), equal(a.args[2], b))
    return make("equal", 1, (a, b))


def nonzero(a: Term) -> Term:
    return FALSE if a.value == 0 else invert(equal(a, const(0, a.bits)))


def less(a: Term, b: Term, signed: bool = False) -> Term:
    signed = signed and not (never_negative(a) and never_negative(b))
    if a.value is not None and b.value is not None:
        read = as_signed if signed else lambda value, _: value
        return TRUE if read(a.value, a.bits) < read(b.value, b.bits) else FALSE
    if a is b or (not signed and (b.value == 0 or (a.value or 0) >= b.highest)):
        return FALSE
    never_wraps = a.op == "add" and sum(arg.highest for arg in a.args) <= ones(a.bits)
    if not signed and never_wraps and any(arg is b for arg in a.args):
        return FALSE
    if not signed and a.highest < (b.value or 0):
        return TRUE
    if b.value is not None and _picks_constants(a):
        return choose(a.args[0], less(a.args[1], b, signed), less(a.args[2], b, signed))
    return make("less", 1, (a, b), signed)


# Arithmetic


def add(a: Term, b: Term) -> Term:
    return _commuting("add", operator.add, a, b, 0)


def sub(a: Term, b: Term) -> Term:
    if b.value is not None:
        return add(a, const(-b.value, a.bits))
    return const(0, a.bits) if a is b else make("sub", a.bits, (a, b))


def mul(a: Term, b: Term) -> Term:
    if a.value == 0 or b.value == 0:
        return const(0, a.bits)
    return _commuting("mul", operator.mul, a, b, 1)


def shift_left(a: Term, count: Term) -> Term:
    if count.value is None:
        return make("shl", a.bits, (a, count))
    return mul(a, const(1 << min(count.value, a.bits), a.bits))


def shift_right(a: Term, count: Term, signed: bool = False) -> Term:
    if count.value is None:
        return make("shr", a.bits, (a, count), signed)
    if count.value >= a.bits and not signed:
        return const(0, a.bits)
    low = min(count.value, a.bits - 1)
    return (sext if signed else zext)(extract(a, low, a.bits - low), a.bits)

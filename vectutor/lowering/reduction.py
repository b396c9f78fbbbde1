"""Folds a chain of sums into one: sum(b, sum(a, acc)) is sum(a + b, acc)."""

import numpy as np

from vectutor import vector
from vectutor.core.value import Value

from .emit import named
from .match import Match, Outcome

_REDUCTION, _ADD = "vector.reduction", "arith.add"


def fold(op: Match) -> Outcome:
    if op.name == _ADD:
        return _add_of_sums(op) if not op.result.shape else _drop_zero(op)
    if op.name != _REDUCTION:
        return None
    first = op.definition(op.acc)
    if first is None or first.name != _REDUCTION:
        chained = any(user and user.name == _REDUCTION for user in op.users(op.result))
        return None if chained else "its accumulator is not the result of another reduction"
    return _merge(op, first, op, first.acc)


def _add_of_sums(op: Match) -> Outcome:
    """LLVM's integer reductions have no accumulator, so there a chain is sum(a) + sum(b)."""
    first, second = map(op.definition, op.arguments)
    if not (first and second and first.name == second.name == _REDUCTION) or second.acc is not None:
        return None
    return _merge(op, first, second, first.acc)


def _merge(op: Match, first: Match, second: Match, acc: Value | None) -> Outcome:
    if (first.kind, second.kind) != ("add", "add"):
        return f"only sums fold, and this chain is {first.kind} and then {second.kind}"
    if first.v.type != second.v.type:
        return f"{first.v.type} and {second.v.type} cannot be added lane by lane"
    why = "Integer addition wraps, so any order of adding gives the same bits."
    if op.result.element.is_float:
        why = "That adds in another order, so it is legal only if floats may be reassociated."
    is_kept = len(op.users(first.result)) > 1
    kept = f" {first.result.name} has another use, and stays." if is_kept else ""
    pair = " and ".join(each.v.name or "a constant" for each in (first, second))
    op.explain(f"Add {pair} lane by lane, and reduce once. {why}{kept}")
    folded: Value = vector.reduction("add", named("sums", first.v + second.v), acc, second.order)
    return folded


def _drop_zero(op: Match) -> Outcome:
    kept, zero = op.a, op.constant(op.b)
    if zero is None or zero.any():
        kept, zero = op.b, op.constant(op.a)
    if zero is None or zero.any() or kept.type != op.result.type or not (sums := _sums_fed_by(op)):
        return None
    why = "which changes no lane"
    if kept.element.is_float:
        why = "which can only turn -0 into +0; a sum that does not start from -0 hides that"
        if not np.signbit(zero).all() and any(map(_may_start_from_minus_zero, sums)):
            return "adding +0 turns -0 into +0, and that shows if the accumulator is -0 too"
    op.explain(f"Drop the added zero, {why}.")
    result: Value = kept
    return result


def _sums_fed_by(add: Match) -> list[Match]:
    """The sums that the result of an add reaches through more adds; none if it goes elsewhere."""
    sums, waiting, seen = [], add.users(add.result), set()
    for user in waiting:  # which grows as it is walked
        if user and user.name == _REDUCTION and user.kind == "add":
            sums.append(user)
        elif not user or user.name != _ADD:
            return []
        elif user.op not in seen:
            seen.add(user.op)
            waiting += add.users(user.result)
    return sums


def _may_start_from_minus_zero(total: Match) -> bool:
    start = total.constant(total.acc)
    return total.acc is not None and (start is None or bool(start == 0 and np.signbit(start)))

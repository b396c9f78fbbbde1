"""The 32 predicates of AVX's float compares."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from vectutor.core.types import I1
from vectutor.core.value import Value, constant
from vectutor.isa.lane_math import is_nan

# Two floats stand in exactly one of these four relations.
_RELATIONS: dict[str, tuple[str, Callable[[Value, Value], Any]]] = {
    "<": ("less", operator.lt),
    "=": ("equal", operator.eq),
    ">": ("greater", operator.gt),
    "?": ("unordered (a NaN)", lambda a, b: is_nan(a) | is_nan(b)),
}
# Predicates 16 to 31 repeat these, and differ only in the exception flag that a quiet NaN raises.
_FIRST_SIXTEEN = [
    ("EQ_OQ", "="), ("LT_OS", "<"), ("LE_OS", "<="), ("UNORD_Q", "?"),
    ("NEQ_UQ", "<>?"), ("NLT_US", "=>?"), ("NLE_US", ">?"), ("ORD_Q", "<=>"),
    ("EQ_UQ", "=?"), ("NGE_US", "<?"), ("NGT_US", "<=?"), ("FALSE_OQ", ""),
    ("NEQ_OQ", "<>"), ("GE_OS", "=>"), ("GT_OS", ">"), ("TRUE_UQ", "<=>?"),
]  # fmt: skip
_NAMES = [f"_CMP_{name}" for name, _ in _FIRST_SIXTEEN]
_NAMES += [name[:-1] + {"Q": "S", "S": "Q"}[name[-1]] for name in _NAMES]

PREDICATES = {name: number for number, name in enumerate(_NAMES)}


def _relations(predicate: int) -> list[tuple[str, Callable[[Value, Value], Any]]]:
    return [_RELATIONS[symbol] for symbol in _FIRST_SIXTEEN[predicate % 16][1]]


def holds(predicate: int, a: Value, b: Value) -> Any:
    never = constant(False, I1, a.shape)
    return reduce(operator.or_, [test(a, b) for _, test in _relations(predicate)] or [never])


def describe(predicate: int) -> str:
    words = " or ".join(word for word, _ in _relations(predicate))
    return f"{_NAMES[predicate]} means {words or 'never'}."

"""The predicates of compares: AVX's 32 for floats, and AVX-512's 8 for integers."""

import operator
from collections.abc import Callable
from functools import reduce

from vectutor.core.arithmetic import bit_or
from vectutor.core.notation import written
from vectutor.core.value import Value, constant
from vectutor.isa.lane_math import is_nan
from vectutor.support.types import I1

# Two floats stand in exactly one of these four relations.
_RELATIONS: dict[str, tuple[str, Callable[[Value, Value], Value]]] = {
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
_SYMBOLS = {"<=": "≤", "=>": "≥", "<>?": "≠", "=>?": "! <", ">?": "! ≤", "<?": "! ≥", "<=?": "! >"}
_NAMES = [f"_CMP_{name}" for name, _ in _FIRST_SIXTEEN]
_NAMES += [name[:-1] + {"Q": "S", "S": "Q"}[name[-1]] for name in _NAMES]

PREDICATES = {name: number for number, name in enumerate(_NAMES)}


def _relations(predicate: int) -> list[tuple[str, Callable[[Value, Value], Value]]]:
    return [_RELATIONS[symbol] for symbol in _FIRST_SIXTEEN[predicate % 16][1]]


def holds(predicate: int, a: Value, b: Value) -> Value:
    never = constant(False, I1, a.shape)
    tests = [test(a, b) for _, test in _relations(predicate)]
    result = reduce(bit_or, tests) if tests else never
    symbols = _SYMBOLS.get(_FIRST_SIXTEEN[predicate % 16][1])
    return written(symbols, result, a, b) if symbols else result


def _words(predicate: int) -> str:
    return " or ".join(word for word, _ in _relations(predicate)) or "never"


def describe(predicate: int) -> str:
    return f"{_NAMES[predicate]} means {_words(predicate)}."


# The predicates that SSE's names spell out. AVX-512 has names for the first eight.
_SPELLED = {"eq": 0, "lt": 1, "le": 2, "unord": 3, "neq": 4, "nlt": 5, "nle": 6, "ord": 7}
NAMED = [
    {"op": op, "predicate": number, "constant": _NAMES[number], "words": _words(number)}
    for op, number in (_SPELLED | {"nge": 9, "ngt": 10, "ge": 13, "gt": 14}).items()
]

_FOR_INTEGERS: list[tuple[str, Callable[[Value, Value], Value]]] = [
    ("equal", operator.eq),
    ("less", operator.lt),
    ("less or equal", operator.le),
    ("never", lambda a, _: constant(False, I1, a.shape)),
    ("not equal", operator.ne),
    ("greater or equal", operator.ge),
    ("greater", operator.gt),
    ("always", lambda a, _: constant(True, I1, a.shape)),
]
_INTEGER_NAMES = {"EQ": 0, "LT": 1, "LE": 2, "NE": 4, "NLT": 5, "GE": 5, "NLE": 6, "GT": 6}
PREDICATES |= {f"_MM_CMPINT_{name}": number for name, number in _INTEGER_NAMES.items()}


def holds_for_integers(predicate: int, a: Value, b: Value) -> Value:
    return _FOR_INTEGERS[predicate][1](a, b)


def describe_for_integers(predicate: int) -> str:
    return f"Predicate {predicate} means {_FOR_INTEGERS[predicate][0]}."

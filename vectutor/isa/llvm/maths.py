"""The functions of math.h that no instruction computes. Each is worked out in float64."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from vectutor.core import arithmetic
from vectutor.core.instruction import Instruction, instruction
from vectutor.core.moves import bitcast, select
from vectutor.core.operators import alike, unsigned
from vectutor.core.parameters import Operand
from vectutor.core.value import Value
from vectutor.isa.vector.checks import want_floats
from vectutor.support import floats
from vectutor.support.types import I32, Array


def _gamma_at_a_pole(a: float) -> float:
    return math.nan if a < 0 else math.copysign(math.inf, a)


# Python's own are the C library's, where numpy may have faster ones that round otherwise. But
# Python raises where C gives an infinity or a NaN, so each comes with what gives those.
_ON_ONE: dict[str, Callable[..., float]] = {
    **{name: getattr(np, name) for name in ("exp", "exp2", "expm1", "cbrt")},
    **{name: getattr(np, name) for name in ("log", "log2", "log10", "log1p")},
    **{f"{name}{h}": getattr(np, name + h) for name in ("sin", "cos", "tan") for h in ("", "h")},
    **{f"a{x}{h}": getattr(np, f"arc{x}{h}") for x in ("sin", "cos", "tan") for h in ("", "h")},
    "erf": math.erf,
    "erfc": math.erfc,
    "tgamma": _gamma_at_a_pole,
    "exp10": lambda _: math.inf,
}
_ON_TWO: dict[str, Callable[..., float]] = {
    "pow": np.power,
    "atan2": np.arctan2,
    "hypot": np.hypot,
    "fmod": np.fmod,
    "remainder": lambda *_: math.nan,
}
_NOT_IN_MATH: dict[str, Callable[..., float]] = {
    "tgamma": math.gamma,
    "exp10": lambda a: math.pow(10, a),
    "hypot": np.hypot,  # Python has its own
    "ldexp": lambda a, n: math.ldexp(a, int(n)),
}


def _function(name: str, operands: str, at_an_edge: Callable[..., float]) -> Instruction[Value]:
    usual = _NOT_IN_MATH.get(name) or getattr(math, name)

    def one_lane(*numbers: float) -> float:
        try:
            return usual(*numbers)
        except (ValueError, OverflowError):
            return at_an_edge(*numbers)

    def every_lane(*lanes: Array) -> Array:
        return np.array([*map(one_lane, *(each.tolist() for each in lanes))], np.float64)

    compute = arithmetic.on_floats(name, " ".join(operands), every_lane)

    @instruction(f"math.{name}", *map(Operand, operands), isa="llvm", meaning=f"Take the {name}.")
    def function(*values: Value) -> Value:
        alike(*values)
        want_floats(values[0])
        return compute(*values)

    return function


FUNCTIONS = {
    **{name: _function(name, "a", edge) for name, edge in _ON_ONE.items()},
    **{name: _function(name, "ab", edge) for name, edge in _ON_TWO.items()},
}
LDEXP = _function("ldexp", "an", lambda a, _: a * math.inf)
_FRACTION = arithmetic.on_floats("fraction", "a", lambda a: np.frexp(a)[0])
_EXPONENT = arithmetic.on_floats(
    "exponent", "a", lambda a: np.where(np.isfinite(a), np.frexp(a)[1], 0.0)
)


@instruction("llvm.frexp", Operand("v"), isa="llvm")
def frexp(v: Value) -> tuple[Value, Value]:
    """Split each lane into a fraction, from a half up to 1, and a power of two."""
    want_floats(v)
    return _FRACTION(v), arithmetic.convert(_EXPONENT(v), I32)


@instruction("llvm.modf", Operand("v"), isa="llvm")
def modf(v: Value) -> tuple[Value, Value]:
    """Split each lane into what follows the point and what comes before it."""
    want_floats(v)
    whole = arithmetic.fround(v, "zero")
    size = select(v == whole, unsigned(v) & 0, unsigned(abs(v - whole)))
    return bitcast(size | (unsigned(v) & floats.sign_bit(v.element)), v.element), whole

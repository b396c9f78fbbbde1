"""The functions of math.h, as primitives. Each is worked out in float64 by the machine's libm."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from vectutor.core.arithmetic import Arithmetic, on_floats
from vectutor.support.floats import NanRule
from vectutor.support.types import Array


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
_WITH_A_POSITIVE_NAN = ("asin", "acos", "log10", "tgamma")  # in glibc, even on x86


def _primitive(name: str, operands: str, at_an_edge: Callable[..., float]) -> Arithmetic:
    usual = _NOT_IN_MATH.get(name) or getattr(math, name)

    def one_lane(*numbers: float) -> float:
        try:
            return usual(*numbers)
        except (ValueError, OverflowError):
            return at_an_edge(*numbers)

    def every_lane(*lanes: Array) -> Array:
        return np.array([*map(one_lane, *(each.tolist() for each in lanes))], np.float64)

    rule: NanRule | None = "arm" if name in _WITH_A_POSITIVE_NAN else None
    return on_floats(name, operands, every_lane, rule)


PRIMITIVES = {
    **{name: _primitive(name, "a", edge) for name, edge in _ON_ONE.items()},
    **{name: _primitive(name, "a b", edge) for name, edge in _ON_TWO.items()},
}
LDEXP = _primitive("ldexp", "a n", lambda a, _: a * math.inf)

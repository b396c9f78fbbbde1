"""The functions of math.h that no instruction computes. Each is worked out in float64."""

from __future__ import annotations

import numpy as np

from vectutor.core import arithmetic
from vectutor.core.instruction import Instruction, instruction
from vectutor.core.moves import bitcast, select
from vectutor.core.operators import alike, unsigned
from vectutor.core.parameters import Operand
from vectutor.core.value import Value
from vectutor.isa import c_maths
from vectutor.isa.vector.checks import want_floats
from vectutor.support import floats
from vectutor.support.types import I32


def _function(compute: arithmetic.Arithmetic) -> Instruction[Value]:
    name, operands = compute.name, compute.operands

    @instruction(f"math.{name}", *map(Operand, operands), isa="llvm", meaning=f"Take the {name}.")
    def function(*values: Value) -> Value:
        alike(*values)
        want_floats(values[0])
        return compute(*values)

    return function


FUNCTIONS = {name: _function(compute) for name, compute in c_maths.PRIMITIVES.items()}
LDEXP = _function(c_maths.LDEXP)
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

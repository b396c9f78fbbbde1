"""`arith.truncf` under a rounding mode."""

from vectutor.core.arithmetic import convert
from vectutor.core.instruction import instruction
from vectutor.core.moves import bitcast, select
from vectutor.core.operators import unsigned
from vectutor.core.parameters import Operand, Parameter
from vectutor.core.value import Value
from vectutor.isa.parameters import Choice
from vectutor.support.types import Element

# In the order of MLIR's numbers for them.
ROUNDING_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")


@instruction(
    "arith.truncf",
    Operand("v"),
    Parameter("element"),
    Choice("mode", ROUNDING_MODES[1:]),
    kind="convert",
)
def truncf_rounding(v: Value, element: Element, mode: str) -> Value:
    """Round each float to a narrower type, in the way that the mode says."""

    def size(bits: Value) -> Value:
        return abs(convert(bitcast(bits, element), v.element))

    # The answer is the nearest float or its neighbour, and neighbours' bits differ by 1.
    nearest = unsigned(convert(v, element))
    inward = select(size(nearest) > abs(v), nearest - 1, nearest)
    outward = select(size(nearest) < abs(v), nearest + 1, nearest)
    if mode == "toward_zero":
        return bitcast(inward, element)
    if mode == "to_nearest_away":
        is_tie = abs(v) - size(inward) == size(outward) - abs(v)
        return bitcast(select(is_tie, outward, nearest), element)
    return bitcast(select(v < 0 if mode == "downward" else v > 0, outward, inward), element)

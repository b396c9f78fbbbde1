"""The macros and constants of Intel's headers."""

from typing import cast

from vectutor.core.instruction import Instruction
from vectutor.core.value import Value
from vectutor.isa.parameters import Immediate

from .forms import X86
from .predicates import PREDICATES

_CONSTANTS = {
    **PREDICATES,
    "_MM_FROUND_TO_NEAREST_INT": 0,
    "_MM_FROUND_TO_NEG_INF": 1,
    "_MM_FROUND_TO_POS_INF": 2,
    "_MM_FROUND_TO_ZERO": 3,
    "_MM_FROUND_CUR_DIRECTION": 4,
    "_MM_FROUND_NO_EXC": 8,
}


def _MM_SHUFFLE(z: int, y: int, x: int, w: int) -> int:
    """Pack four selectors into an immediate. The last is lane 0's, as in `_mm_set_ps`."""
    selectors = {"w": w, "x": x, "y": y, "z": z}
    return sum(
        int(Immediate(name, range(4)).accept(selector, "_MM_SHUFFLE", selectors)) << (2 * lane)
        for lane, (name, selector) in enumerate(selectors.items())
    )


def _MM_TRANSPOSE4_PS(row0: Value, row1: Value, row2: Value, row3: Value) -> tuple[Value, ...]:
    """Transpose four rows of 4 × f32, in eight shuffles.

    C's macro overwrites its arguments. Python cannot, so this returns the four columns:

        a, b, c, d = _MM_TRANSPOSE4_PS(a, b, c, d)
    """
    low, high, join_low, join_high = (
        cast(Instruction[Value], X86.intrinsics[f"_mm_{name}_ps"].instruction)
        for name in ("unpacklo", "unpackhi", "movelh", "movehl")
    )
    t0, t1, t2, t3 = low(row0, row1), low(row2, row3), high(row0, row1), high(row2, row3)
    return join_low(t0, t1), join_high(t1, t0), join_low(t2, t3), join_high(t3, t2)


X86.macros.update(_MM_SHUFFLE=_MM_SHUFFLE, _MM_TRANSPOSE4_PS=_MM_TRANSPOSE4_PS, **_CONSTANTS)

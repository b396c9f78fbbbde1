"""x86 intrinsics from SSE to AVX-512, with their C names and argument order.

    a, b = vt.vec(range(8), "f32"), vt.vec(range(8, 16), "f32")
    x86._mm256_unpacklo_ps(a, b)

__m128i takes any integer lanes of that width. __mmask16 is sixteen i1 lanes, or a Python int.
`vt.explore()` searches these by name or by meaning.
"""

from .isa.x86 import X86 as _X86
from .isa.x86.macros import _MM_SHUFFLE, _MM_TRANSPOSE4_PS
from .isa.x86.macros import CONSTANTS as _CONSTANTS

__all__, __getattr__, __dir__ = _X86.exports(
    globals(), _MM_SHUFFLE=_MM_SHUFFLE, _MM_TRANSPOSE4_PS=_MM_TRANSPOSE4_PS, **_CONSTANTS
)

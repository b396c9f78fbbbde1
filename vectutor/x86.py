"""x86 intrinsics from SSE to AVX-512, with their C names and argument order.

    a, b = vt.vec(range(8), "f32"), vt.vec(range(8, 16), "f32")
    x86._mm256_unpacklo_ps(a, b)

__m128i takes any integer lanes of that width. __mmask16 is sixteen i1 lanes, or a Python int.
Type `x86._` before Tab to complete a name. `vt.explore()` searches by name or by meaning.
"""

from typing import Any


def __getattr__(name: str) -> Any:
    from .isa.x86 import X86  # on first use, which keeps importing cheap

    return globals().setdefault(name, X86.export(name))


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))

"""x86 intrinsics from SSE to AVX-512, with their C names and argument order.

    a, b = vt.vec(range(8), "f32"), vt.vec(range(8, 16), "f32")
    x86._mm256_unpacklo_ps(a, b)

__m128i takes any integer lanes of that width. __mmask16 is sixteen i1 lanes, or a Python int.
Type `x86._` before Tab to complete a name. `vt.explore()` searches by name or by meaning.
"""


def __getattr__(name: str) -> object:
    from .isa.x86 import X86  # on first use, which keeps importing cheap

    return globals().setdefault(name, X86.export(name))


def __dir__() -> list[str]:
    from .isa.x86 import X86

    return X86.names

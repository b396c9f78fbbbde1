"""x86 intrinsics from SSE to AVX-512. Importing a topic declares its families."""

from . import (  # noqa: F401
    bits,
    dot_products,
    exponents,
    floats,
    gathers,
    integers,
    lane_zero,
    lanes,
    logic,
    lookups,
    macros,
    masked_memory,
    masks,
    memory,
    reductions,
    scalar_bits,
    shuffles,
    strings,
    widths,
)
from .forms import X86

__all__ = ["X86"]

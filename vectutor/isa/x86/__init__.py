"""x86 intrinsics from SSE to AVX-512. Importing a topic declares its families."""

from . import (  # noqa: F401
    floats,
    gathers,
    integers,
    lanes,
    logic,
    lookups,
    macros,
    masks,
    memory,
    reductions,
    shuffles,
    widths,
)
from .forms import X86

__all__ = ["X86"]

"""Arm's NEON intrinsics, as AArch64 runs them. Importing a topic declares its families."""

from . import (  # noqa: F401
    arithmetic,
    complex_numbers,
    conversions,
    estimates,
    fixed_point,
    floats,
    lanes,
    logic,
    memory,
    permutes,
    polynomials,
    products,
    reductions,
    shifts,
    widths,
)
from .forms import NEON

__all__ = ["NEON"]

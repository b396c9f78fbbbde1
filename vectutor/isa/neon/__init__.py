"""Arm's NEON intrinsics, as AArch64 runs them. Importing a topic declares its families."""

from . import (  # noqa: F401
    arithmetic,
    estimates,
    floats,
    lanes,
    logic,
    memory,
    permutes,
    products,
    reductions,
    shifts,
    widths,
)
from .forms import NEON

__all__ = ["NEON"]

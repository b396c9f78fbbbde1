"""Arm's NEON intrinsics, as AArch64 runs them. Importing a topic declares its families."""

from . import arithmetic, floats, lanes, logic, memory, permutes, reductions, shifts, widths
from .forms import NEON

__all__ = [
    "NEON",
    "arithmetic",
    "floats",
    "lanes",
    "logic",
    "memory",
    "permutes",
    "reductions",
    "shifts",
    "widths",
]

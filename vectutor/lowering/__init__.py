"""Rewrites programs as a compiler does, one explained step at a time."""

from .driver import lower
from .rules import RULES

__all__ = ["RULES", "lower"]

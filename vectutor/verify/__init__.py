"""Proves that one program may stand in for another, or shows an input on which it may not."""

from .comparison import compare
from .replay import Counterexample
from .verdict import Verdict

__all__ = ["Counterexample", "Verdict", "compare"]

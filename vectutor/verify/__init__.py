"""Proves that one program may stand in for another, or shows an input on which it may not."""

from vectutor.verify.testing.counterexample import Counterexample

from .comparison import compare
from .verdict import Verdict

__all__ = ["Counterexample", "Verdict", "compare"]

"""Runs programs on formulas, and asks Z3 whether two can differ."""

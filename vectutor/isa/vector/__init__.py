"""MLIR's vector dialect on n-D values, with the arith ops that it needs."""

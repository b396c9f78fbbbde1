"""Readers that turn MLIR, LLVM IR and C into Programs."""

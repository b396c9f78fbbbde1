"""Programs as MLIR text."""

from .module import to_mlir

__all__ = ["to_mlir"]

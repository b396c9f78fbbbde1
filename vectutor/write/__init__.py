"""Programs as text: `mlir` and `c`."""

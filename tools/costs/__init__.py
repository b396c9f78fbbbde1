"""Records the tables of `vt.cost` from llvm-mca. Run `python -m tools.costs`."""

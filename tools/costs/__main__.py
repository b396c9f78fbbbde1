"""Rewrite the tables: both, or `python -m tools.costs neon`. It needs llc-22 and llvm-mca-22."""

import sys

from vectutor.speed.cost.cpus import TABLES
from vectutor.support.files import whole_file

from .assembly import TRIPLES
from .record import table

for isa in sys.argv[1:] or TRIPLES:
    text = table(isa)
    with whole_file(TABLES / f"{isa}.txt") as file:
        file.write(text.encode())

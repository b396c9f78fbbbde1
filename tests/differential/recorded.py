"""The recorded results: a line for each name, with a short checksum of each case's outcome.

The inputs are not stored, since `make_cases(prototype, SEED)` makes them again.
"""

import base64
import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tests.differential.prototypes import Prototype

FOLDER = Path(__file__).parents[1] / "recorded"
SEED = 0
CHECKSUM_LETTERS = 4


@dataclass(frozen=True)
class Record:
    prototype: Prototype
    reference: str
    checksums: tuple[str, ...]


def checksum(outcome):
    digest = hashlib.blake2b(outcome, digest_size=CHECKSUM_LETTERS * 6 // 8).digest()
    return base64.b64encode(digest).decode()


def path(isa):
    return FOLDER / f"{isa}.tsv"


@cache
def read(isa):
    """The records of "neon" or "x86", by name."""
    records = {}
    for line in path(isa).read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            prototype, reference, joined = line.split("\t")
            starts = range(0, len(joined), CHECKSUM_LETTERS)
            checksums = tuple(joined[start : start + CHECKSUM_LETTERS] for start in starts)
            record = Record(Prototype.parse(prototype), reference, checksums)
            records[record.prototype.name] = record
    return records


def tools(isa):
    """The versions of the tools that made the records."""
    lines = path(isa).read_text(encoding="utf-8").splitlines()
    return [line.removeprefix("#   ") for line in lines if line.startswith("#   ")]


def write(isa, records, tools):
    lines = [
        "# Written by `python -m tests.differential.record`, with these tools:",
        *(f"#   {tool}" for tool in tools),
        "# prototype\treference\ta checksum for each case",
        *(f"{each.prototype}\t{each.reference}\t{''.join(each.checksums)}" for each in records),
    ]
    path(isa).write_text("\n".join(lines) + "\n", encoding="utf-8")

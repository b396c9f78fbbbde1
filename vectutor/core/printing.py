"""What a run prints."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Printed:
    """Streams are bytes, since one character may take several calls of putchar."""

    output: bytes = b""
    errors: bytes = b""  # standard error
    notes: tuple[str, ...] = ()  # our own remarks on the output, each just once

    @staticmethod
    def joined(parts: Sequence[Printed]) -> Printed:
        output, errors = b"".join(x.output for x in parts), b"".join(x.errors for x in parts)
        return Printed(output, errors, tuple({note: None for x in parts for note in x.notes}))

    def __add__(self, later: Printed) -> Printed:
        return Printed.joined([self, later])

    def __len__(self) -> int:
        return len(self.output) + len(self.errors) + len(self.notes)

    def __str__(self) -> str:
        return (self.output + self.errors).decode(errors="replace")


NOTHING = Printed()

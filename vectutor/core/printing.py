"""What a run prints."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Printed:
    """Streams are bytes, since one character may take several calls of putchar."""

    output: bytes = b""
    errors: bytes = b""  # standard error
    notes: tuple[str, ...] = ()  # our own remarks on the output, each just once

    def __add__(self, later: Printed) -> Printed:
        notes = self.notes + tuple(note for note in later.notes if note not in self.notes)
        return Printed(self.output + later.output, self.errors + later.errors, notes)

    def __len__(self) -> int:
        return len(self.output) + len(self.errors) + len(self.notes)

    def __str__(self) -> str:
        return (self.output + self.errors).decode(errors="replace")


NOTHING = Printed()

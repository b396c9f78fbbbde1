"""A place in source, be that Python or pasted code."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

PACKAGE = Path(__file__).parent.parent  # the folder of our own source


@dataclass(frozen=True)
class Site:
    """A place in source. `pasted` source is IR or C, whose lines are shown as they are."""

    file: str
    line: int
    text: str
    column: int = 0  # from 1; 0 if unknown
    pasted: bool = False
    spellings: Mapping[int, str] = field(default_factory=dict)  # immediates as written, by position

    def point_at(self, message: str) -> str:
        """The message as a compiler would give it: the place, the line, and a caret."""
        column = self.column or len(self.text) - len(self.text.lstrip()) + 1
        start = max(column - 80, 0)
        shown = self.text[start : start + 160].replace("\t", " ")
        return f"{self.file}:{self.line}:{column}: {message}\n{shown}\n{'^':>{column - start}}"

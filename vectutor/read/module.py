"""A file of functions, each read only when it is wanted."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING

from vectutor.core.errors import VectutorError
from vectutor.read.source import Source

if TYPE_CHECKING:
    from vectutor.core.program import Program

ENTRY_POINTS = ("main", "entry")


@dataclass(frozen=True)
class Module:
    """Each function has its own builder, so one that is not supported spoils no other."""

    source: Source
    functions: Mapping[str, Callable[[], Program]]

    def program(self, function: str | None = None) -> Program:
        """The function named; or else `main`; or else the first that can be read."""
        if not self.functions:
            raise VectutorError(f"{self.source.name} has no function with a body.")
        if function is not None:
            return self._build(function.removeprefix("@"))
        errors = []
        for name in [n for n in ENTRY_POINTS if n in self.functions][:1] or self.functions:
            try:
                return self._build(name)
            except VectutorError as error:
                errors.append(error)
        raise errors[0]

    def _build(self, name: str) -> Program:
        if name not in self.functions:
            nearest = get_close_matches(name, self.functions, n=5, cutoff=0)
            raise VectutorError(
                f"{self.source.name} has no function {name}. The nearest: {', '.join(nearest)}."
            )
        return self.functions[name]()

"""The one kind of exception that users meet."""

from __future__ import annotations

import difflib
import itertools
import traceback
from collections.abc import Iterable
from pathlib import Path

from .services import Displayed
from .site import PACKAGE, Site


class VectutorError(Exception):
    """A mistake in a kernel or its input, with a message that names the cause."""

    site: Site | None = None  # where in pasted source it happened
    trace: Displayed | None = None  # the run that it stopped, which `vt.draw(error)` shows

    def __str__(self) -> str:
        message = super().__str__()
        return self.site.point_at(message) if self.site else message

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines: the user's own frames, then the message."""
        frames = traceback.extract_tb(self.__traceback__)[1:]  # the first is IPython's
        own = [frame for frame in frames if PACKAGE not in Path(frame.filename).parents]
        if any("run_cell_magic" in (frame.line or "") for frame in own):
            own = []  # in a %%lanes cell, the message itself shows the line
        lines = [f"line {frame.lineno}: {frame.line}" for frame in own[-3:]]
        return [*lines, f"\x1b[31m{type(self).__name__}\x1b[0m: {self}"]


class UndefinedBehaviourError(VectutorError):
    """Something that hardware would trap on, or that the language leaves undefined."""


class UnsupportedError(VectutorError):
    """Something that may be right, but is not modelled. Nobody knows what the run would do next."""


class UnknownLanesError(VectutorError):
    """A traced function asked for lanes, which it cannot see."""


class LimitError(VectutorError):
    """Input past one of the `limits`."""


class UnknownNameError(VectutorError, AttributeError):
    """A misspelt name. It is an AttributeError so that `hasattr` works on modules."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append that offers the nearest known name, or nothing."""
    # difflib is slow on thousands of names, so it gets those that share the most pairs of letters.
    pairs = set(itertools.pairwise(name))
    likely = sorted(known, key=lambda other: len(pairs ^ set(itertools.pairwise(other))))[:30]
    nearest = difflib.get_close_matches(name, likely, n=1)
    return f" Did you mean {nearest[0]}?" if nearest else ""

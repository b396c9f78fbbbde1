"""A sign that something slow is at work: a label in a notebook, or a line on a terminal."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from . import services

Report = Callable[[str], None]
_QUIET_SECONDS, _PERIOD_SECONDS = 2.0, 0.5


def showing(message: str) -> AbstractContextManager[Report]:
    """It is gone afterwards. What it gives changes the message."""
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        return services.notebook_progress(message)
    return _on_terminal(message)


@contextmanager
def if_slow() -> Iterator[Report]:
    """Report as often as you like: after two seconds, a message shows now and then."""
    due = time.monotonic() + _QUIET_SECONDS
    change: Report | None = None

    def report(message: str) -> None:
        nonlocal due, change
        if time.monotonic() >= due:
            change = change or shown.enter_context(showing(message))
            change(message)
            due = time.monotonic() + _PERIOD_SECONDS

    with ExitStack() as shown:
        yield report


@contextmanager
def _on_terminal(message: str) -> Iterator[Report]:
    def change(text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r{text}\x1b[K", end="", file=sys.stderr, flush=True)

    change(message)
    try:
        yield change
    finally:
        change("")

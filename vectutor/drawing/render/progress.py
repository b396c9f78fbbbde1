"""How far a slow export has come, on standard error."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
QUIET_SECONDS = 2.0


def reported(items: Sequence[T], what: str) -> Iterator[T]:
    """The items. If they take long to deal with, a line counts them: `what` 3 of 8."""
    due, has_begun = time.monotonic() + QUIET_SECONDS, False
    for number, item in enumerate(items, 1):
        yield item
        is_last = number == len(items)
        if time.monotonic() >= due or (has_begun and is_last):
            line = f"\r{what} {number} of {len(items)}"
            print(line, end="\n" if is_last else "", file=sys.stderr, flush=True)
            due, has_begun = time.monotonic() + 0.25, True

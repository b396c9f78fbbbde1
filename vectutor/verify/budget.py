"""When to give up on a proof."""

import time


class NoProofError(Exception):
    """The message says why, in words that can follow "There is no proof, because"."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds, self.end = seconds, time.monotonic() + seconds

    @property
    def left(self) -> float:
        return self.end - time.monotonic()

    def check(self) -> None:
        if self.left <= 0:
            raise NoProofError("none was found in the time allowed")

"""How the check of an answer ends, if the answer does not pass."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .status import Status

if TYPE_CHECKING:
    from vectutor.verify import Verdict


class Rejected(Exception):
    """Ends a check early, with the reason."""

    def __init__(
        self, reason: str, verdict: Verdict | None = None, status: Status = "failed"
    ) -> None:
        self.reason, self.verdict, self.status = reason, verdict, status


def not_attempted(reason: str, verdict: Verdict | None = None) -> Rejected:
    return Rejected(reason, verdict, "not attempted")

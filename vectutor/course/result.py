"""What checking an answer found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from vectutor.verify import Verdict

    from .exercise import Exercise

Status = Literal["passed", "failed", "not attempted"]


@dataclass(frozen=True, repr=False)
class Result:
    exercise: Exercise
    status: Status
    reason: str
    count: int | None = None  # the instructions in an answer that passed
    verdict: Verdict | None = None  # with the counterexample, if there is one

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{self.exercise.name}: {self.status}. {self.reason}"

    def _ipython_display_(self) -> None:
        from .cards import show_result

        show_result(self)


class Rejected(Exception):
    """Ends a check early, with the reason."""

    def __init__(
        self, reason: str, verdict: Verdict | None = None, status: Status = "failed"
    ) -> None:
        self.reason, self.verdict, self.status = reason, verdict, status


def not_attempted(reason: str, verdict: Verdict | None = None) -> Rejected:
    return Rejected(reason, verdict, "not attempted")

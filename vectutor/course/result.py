"""What the check of an answer found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from vectutor.support import services
from vectutor.support.errors import VectutorError
from vectutor.support.marking import is_marking

from . import handover
from .question import Question
from .status import Status
from .transcript import Traced

if TYPE_CHECKING:
    from vectutor.verify import Verdict


@dataclass(frozen=True, repr=False)
class Result:
    exercise: Question
    status: Status
    reason: str
    count: int | None = None  # the instructions in an answer that passed
    verdict: Verdict | None = None  # with the counterexample, if there is one
    traced: Traced | None = None

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def to_c(self) -> str:
        """The answer that passed, as a C function. Nothing is compiled or run."""
        if not self.exercise.is_kernel:
            raise VectutorError(f"The answer to {self.exercise.name} is no kernel, so it has no C.")
        if not (self.passed and self.traced):
            raise VectutorError(f"Only an answer that has passed is given as C. {self!r}")
        return self.traced.programs[0].to_c()

    def hand_over(self, is_given: bool) -> None:
        """To the marker, if any. An answer is given with `@vt.exercise`, and tried with `check`."""
        if not is_marking():
            return
        answer = {"name": self.exercise.name, "status": self.status, "reason": self.reason}
        try:
            if self.traced and self.status != "not attempted":
                answer["transcript"] = self.traced.transcript()
        except VectutorError as error:
            answer["reason"] = str(error)
        handover.send({**answer, "is_given": is_given})

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{self.exercise.name}: {self.status}. {self.reason}"

    def _ipython_display_(self) -> None:
        services.show_result(self)

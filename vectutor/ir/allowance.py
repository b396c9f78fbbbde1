"""What a run has used of the limits, and a sign of it while the run is long."""

from __future__ import annotations

from collections.abc import Callable

from vectutor.core.trace import Step
from vectutor.support.errors import LimitError
from vectutor.support.limits import Limits

from .program import Call, Program

_LINES_A_STEP = 10_000  # of plain code, in trips that are not recorded
_TEXT_BYTES = 64  # text is slow to make, so a character counts for more
_ADVICE = "If it is meant to end, make its input or its count of repeats smaller."


class Allowance:
    def __init__(self, program: Program, limits: Limits, report: Callable[[str], None]) -> None:
        self._name, self._limits, self._report = program.name, limits, report
        self._steps = self._lines = self._bytes = 0
        self._cost_in_steps = 0.0

    def spend(self) -> None:
        """For an op, a jump or a call."""
        self._steps += 1
        if (
            self._steps % 256 == 0
            or self._steps + self._lines // _LINES_A_STEP > self._limits.steps
        ):
            self._check_steps()

    def spend_unrecorded(self, lines: int, live_bytes: int) -> None:
        self._lines += lines
        self._check_steps()
        self._limits.check("recorded_bytes", self._bytes + live_bytes, "The memory of this run")

    def record(self, step: Step) -> None:
        self.keep_text(len(step.printed))
        allocated = sum(made.size for made in step.allocated)
        self.keep(int(step.share * step.recipe.recorded_bytes) + 2 * allocated)
        self._cost_in_steps += step.share * step.recipe.cost_in_steps
        self._limits.check("steps", int(self._cost_in_steps), "The work of these very large steps")

    def keep(self, size: int) -> None:
        self._bytes += size
        self._limits.check("recorded_bytes", self._bytes, "The record of this run")

    def keep_text(self, length: int) -> None:
        self._bytes += _TEXT_BYTES * length

    def check_depth(self, frames: int, call: Call) -> None:
        try:
            self._limits.check("call_depth", frames + 1, f"The recursion in {call.callee.name}")
        except LimitError as error:
            error.site = call.site if call.site and call.site.pasted else None
            raise

    def _check_steps(self) -> None:
        steps = self._steps + self._lines // _LINES_A_STEP
        self._limits.check("steps", steps, f"The run of {self._name}", _ADVICE)
        self._report(f"{self._name} is running: {steps / self._limits.steps:.0%} of the step limit")

"""One rewrite of a lowering, or all together: two programs, their verdict, and a run of each."""

from __future__ import annotations

import numbers
from dataclasses import dataclass, replace
from functools import cached_property

from vectutor.ir.program import Program
from vectutor.lowering.result import Lowering, rules_text
from vectutor.support import services
from vectutor.support.errors import VectutorError
from vectutor.verify import Verdict, compare

from .timeline import Timeline

SIDES = "before", "after"


@dataclass(eq=False)
class CheckedRewrite:
    title: str
    sentences: list[str]
    programs: tuple[Program, Program]

    @staticmethod
    def of(lowering: Lowering, number: int) -> CheckedRewrite:
        """A rewrite, counted from 1 or back from -1. Number 0 is all of them together."""
        rewrites, count = lowering.rewrites, len(lowering.rewrites)
        if not isinstance(number, numbers.Integral) or abs(number) > count:
            raise VectutorError(f"There is no rewrite {number!r}; this lowering has {count}.")
        if not rewrites:
            return CheckedRewrite(
                "No change", lowering.reasons, (lowering.program, lowering.program)
            )
        if number and count > 1:
            number %= count + 1
            one = rewrites[number - 1]
            title = f"Rewrite {number} of {count}: {one.rule}"
            return CheckedRewrite(title, [one.sentence], (one.before, one.after))
        title = rules_text(rewrites)
        sentences = [each.sentence for each in rewrites]
        if count > 1:
            title = f"All {count} rewrites: {title}"
            sentences = [f"{i}. {sentence}" for i, sentence in enumerate(sentences, 1)]
        return CheckedRewrite(
            title, sentences + lowering.reasons, (rewrites[0].before, lowering.program)
        )

    @cached_property
    def estimates(self) -> list[str]:
        """The cycles of each side, on one CPU."""
        return [services.estimate(each, *self.programs) for each in self.programs]

    @cached_property
    def verdict(self) -> Verdict | VectutorError:
        before, after = self.programs
        try:
            return compare(replace(before, name="the original"), replace(after, name="the rewrite"))
        except VectutorError as error:  # the rewrite is still worth seeing
            return error

    @property
    def judgement(self) -> tuple[str, str]:
        """The kind of verdict, and its sentence."""
        if isinstance(self.verdict, VectutorError):
            return "no verdict", str(self.verdict)
        return self.verdict.kind, self.verdict.summary

    @cached_property
    def timelines(self) -> list[Timeline]:
        """A run of each side on the same inputs: the examples, unless the rewrite is wrong."""
        found = getattr(self.verdict, "counterexample", None)
        if found and self.judgement[0] == "different":
            return [Timeline(trace) for trace in found.traces]
        return [Timeline(program.try_run()) for program in self.programs]

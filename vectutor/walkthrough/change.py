"""What one position of the rewrite slider shows: two programs, a verdict, and a run of each."""

from __future__ import annotations

import numbers
from dataclasses import dataclass, replace
from functools import cached_property

from vectutor.core.errors import VectutorError
from vectutor.core.program import Program
from vectutor.core.trace import Trace
from vectutor.drawing.story import Story
from vectutor.lowering.result import Lowering
from vectutor.verify import Verdict, compare

SIDES = "before", "after"


@dataclass(eq=False)
class Change:
    title: str
    sentences: list[str]
    programs: tuple[Program, Program]

    @staticmethod
    def of(lowering: Lowering, number: int) -> Change:
        """A rewrite, counted from 1 or back from -1. Number 0 is all of them together."""
        rewrites, count = lowering.rewrites, len(lowering.rewrites)
        if not isinstance(number, numbers.Integral) or abs(number) > count:
            raise VectutorError(f"There is no rewrite {number!r}; this lowering has {count}.")
        if not rewrites:
            return Change("No change", lowering.reasons, (lowering.program, lowering.program))
        if number and count > 1:
            number %= count + 1
            one = rewrites[number - 1]
            title = f"Rewrite {number} of {count}: {one.rule}"
            return Change(title, [one.sentence], (one.before, one.after))
        title = ", ".join(dict.fromkeys(each.rule for each in rewrites))
        sentences = [each.sentence for each in rewrites]
        if count > 1:
            title = f"All {count} rewrites: {title}"
            sentences = [f"{i}. {sentence}" for i, sentence in enumerate(sentences, 1)]
        return Change(title, sentences + lowering.reasons, (rewrites[0].before, lowering.program))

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
    def stories(self) -> list[Story]:
        """A run of each side on the same inputs: the examples, unless the rewrite is wrong."""
        found = getattr(self.verdict, "counterexample", None)
        if found and self.judgement[0] == "different":
            return [Story(found.traces[0]), Story(found.traces[1], found.error)]
        return [_run(program) for program in self.programs]


def _run(program: Program) -> Story:
    try:
        return Story(program.run())
    except VectutorError as error:
        return Story(error.trace or Trace([]), error)

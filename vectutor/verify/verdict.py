"""What `compare` gives."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from vectutor.support import services
from vectutor.support.services import Displayed, MimeBundle
from vectutor.verify.symbolic.expression_trees import ExpressionTree
from vectutor.verify.testing.counterexample import Counterexample

if TYPE_CHECKING:
    from matplotlib.figure import Figure

VerdictKind = Literal["proved", "reordered", "tested", "different"]


@dataclass(frozen=True, repr=False)
class Verdict(Displayed):
    """Whether q may stand in for p. Its text says why, and is the same on every run."""

    kind: VerdictKind
    sentence: str
    assumptions: tuple[str, ...] = ()  # each can follow "Assuming that"
    counterexample: Counterexample | None = None  # if it is tested, one that may not be real
    trees: tuple[ExpressionTree, ...] = ()  # if it is reordered: the wrong lane in p, and in q
    tests: int = 0  # if it is tested: on how many inputs
    names: tuple[str, str] = ("the first", "the second")
    scope: tuple[str, ...] = ()  # the sizes and the pointers that it is about: "n = 0 to 33"
    in_place: tuple[InPlace, ...] = ()
    why_unproved: str = ""  # if it is tested; it can follow "There is no proof, because"

    @property
    def headline(self) -> str:
        return f"{self.kind} for {', '.join(self.scope)}" if self.scope else self.kind

    @property
    def summary(self) -> str:
        return f"For {', '.join(self.scope)}: {self.sentence}" if self.scope else self.sentence

    @property
    def lead_in(self) -> str:
        """What to say of a counterexample that the sentence is not about."""
        found = self.counterexample
        if found is None or self.kind == "different":
            return ""
        return f"The order matters. {found.message}" if self.kind == "reordered" else found.message

    def __repr__(self) -> str:
        lines = [f"{self.headline}: {self.sentence}"]
        lines += _indented(f"{n}: {tree}" for n, tree in zip(self.names, self.trees, strict=False))
        lines += [*filter(None, [self.lead_in]), *_lanes(self.counterexample)]
        for each in self.in_place:
            lines += [each.sentence, *_lanes(each.counterexample)]
        if self.assumptions:
            lines += ["Assuming that:", *(f"  - {each}" for each in self.assumptions)]
        return "\n".join(lines)

    def _draw_(self, **options: object) -> Figure:
        return services.draw_verdict(self, **options)

    def _steps_(self, **options: object) -> object:
        return services.verdict_stepper(self, **options)

    def _repr_mimebundle_(self, **_: object) -> MimeBundle:
        if self.counterexample or any(each.counterexample for each in self.in_place):
            return super()._repr_mimebundle_()
        return {"text/plain": repr(self)}, {}


class InPlace(NamedTuple):
    """Whether a verdict for separate buffers still holds where two pointers are the same."""

    pointers: str  # "y = x"
    verdict: Verdict | str  # or why there is none

    @property
    def counterexample(self) -> Counterexample | None:
        is_refuted = isinstance(self.verdict, Verdict) and self.verdict.kind == "different"
        return getattr(self.verdict, "counterexample", None) if is_refuted else None

    @property
    def sentence(self) -> str:
        opening, verdict = f"In place, with {self.pointers}", self.verdict
        if isinstance(verdict, str):
            return f"{opening}, {verdict}."
        if verdict.kind == "different":
            return f"{opening}, it does not hold. {verdict.summary}"
        how = {"proved": "holds too", "reordered": "holds but for regrouping"}
        return f"{opening}, it {how.get(verdict.kind, f'is tested on {verdict.tests:,} inputs')}."


def _lanes(found: Counterexample | None) -> list[str]:
    lines = ["The inputs:", *_indented(found.inputs.values())] if found and found.inputs else []
    if found and found.expected is not None and found.expected.shape:
        lines += [f"{found.heading}:", *_indented([found.expected, found.actual])]
    return lines


def _indented(things: Iterable[object]) -> list[str]:
    return [textwrap.indent(str(thing), "  ") for thing in things]

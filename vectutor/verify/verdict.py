"""What `compare` gives."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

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
    summary: str
    assumptions: tuple[str, ...] = ()  # each can follow "Assuming that"
    counterexample: Counterexample | None = None  # if it is different or reordered
    trees: tuple[ExpressionTree, ...] = ()  # if it is reordered: the wrong lane in p, and in q
    tests: int = 0  # if it is tested: on how many inputs
    names: tuple[str, str] = ("the first", "the second")

    def __repr__(self) -> str:
        lines = [f"{self.kind}: {self.summary}"]
        lines += _indented(f"{n}: {tree}" for n, tree in zip(self.names, self.trees, strict=False))
        if found := self.counterexample:
            if self.kind == "reordered":
                lines.append(f"The order matters. {found.message}")
            if found.inputs:
                lines += ["The inputs:", *_indented(found.inputs.values())]
            if found.expected is not None and found.expected.shape:
                lines += [f"{found.heading}:", *_indented([found.expected, found.actual])]
        if self.assumptions:
            lines += ["Assuming that:", *(f"  - {each}" for each in self.assumptions)]
        return "\n".join(lines)

    def _draw_(self, **options: object) -> Figure:
        return services.draw_verdict(self, **options)

    def _steps_(self, **options: object) -> object:
        return services.verdict_stepper(self, **options)

    def _repr_mimebundle_(self, **_: object) -> MimeBundle:
        if self.counterexample:
            return super()._repr_mimebundle_()
        return {"text/plain": repr(self)}, {}


def _indented(things: Iterable[object]) -> list[str]:
    return [textwrap.indent(str(thing), "  ") for thing in things]

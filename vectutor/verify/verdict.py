"""What `compare` gives."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from typing import Literal

from .replay import Counterexample

Kind = Literal["proved", "reordered", "tested", "different"]


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether q may stand in for p. Its text says why, and is the same on every run."""

    kind: Kind
    summary: str  # one sentence
    assumptions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None  # if it is different or reordered
    trees: tuple[str, ...] = ()  # if it is reordered: how p and q each work out the wrong lane
    tests: int = 0  # if it is tested: on how many inputs
    names: tuple[str, str] = ("p", "q")

    def __repr__(self) -> str:
        lines = [f"{self.kind}: {self.summary}"]
        if self.trees:
            lines += _indented([f"{n}: {t}" for n, t in zip(self.names, self.trees, strict=True)])
        if found := self.counterexample:
            if self.kind == "reordered":
                lines.append(f"The order matters. {found.message}")
            if found.inputs:
                lines += ["With these inputs:", *_indented(list(found.inputs.values()))]
            if found.expected is not None and found.expected.shape:
                opening = found.place if found.place.startswith(("the ", "result ")) else None
                title = f"{opening.capitalize()}:" if opening else f"Afterwards, {found.place}:"
                lines += [title, *_indented([found.expected, found.actual])]
        if self.assumptions:
            lines += ["Assuming that:", *(f"  - {each}" for each in self.assumptions)]
        return "\n".join(lines)


def _indented(things: list[object]) -> list[str]:
    return [textwrap.indent(str(thing), "  ") for thing in things]

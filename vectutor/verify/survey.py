"""Decides every case of a comparison: each size, and each place that its pointers may have."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vectutor.ir.program import Block
from vectutor.support.errors import VectutorError
from vectutor.verify.symbolic.counting import SizesFoundError

from . import placements, sizes
from .budget import NoProofError, Work
from .decision import Case
from .doubts import Doubts
from .finding import Finding, Kind
from .rules import Rules
from .signature import Signature
from .sizes import Point, Size
from .sweep import Sweep


class DecidedCase(NamedTuple):
    case: Case
    finding: Finding
    point: Point
    placement: str = ""  # if it is not the usual one


@dataclass
class Survey:
    """`entries` ends with the first case that is truly different, if there is one."""

    signature: Signature
    rules: Rules
    seconds: float
    sizes: list[Size]
    points: list[Point] = field(default_factory=list)  # all that were to be tried
    entries: list[DecidedCase] = field(default_factory=list)
    signatures: Mapping[Point, Signature] = field(default_factory=dict)  # if they are ready made
    cut_short: str = ""  # why some cases were left out

    @staticmethod
    def of(signature: Signature, rules: Rules, seconds: float) -> Survey:
        return Survey(signature, rules, seconds, sizes.first_sizes(signature, rules)).run()

    def again(self, signature: Signature, rules: Rules) -> Survey:
        """Another question, at the same sizes."""
        return Survey(signature, rules, self.seconds, list(self.sizes), list(self.points)).run()

    def in_place(self, pair: tuple[int, int]) -> Survey:
        """The same cases, with one buffer for two pointers that is as large as either's was."""
        usual = (entry for entry in self.defined if not entry.placement)
        shared = {x.point: placements.in_place(x.case.signature, pair) for x in usual}
        survey = Survey(self.signature, self.rules, self.seconds, list(self.sizes), list(shared))
        survey.signatures = shared
        return survey.run()

    def run(self) -> Survey:
        while True:
            try:
                self._run()
            except SizesFoundError as found:
                self._add_sizes(sorted(found.numbers))
            else:
                return self

    def _add_sizes(self, numbers: list[int]) -> None:
        if self.signatures:
            raise VectutorError("Its loops go by other sizes.")
        self.points = []
        for number in numbers:
            name, stated = self.signature.slots[number].name, self.signature.stated(number)
            self.sizes.append(Size(name, (number,), stated or None))
        self.sizes.sort(key=lambda size: size.slots)

    def _run(self) -> None:
        self.entries, self.cut_short = [], ""
        self._work, self._doubts = Work.of(self.seconds, self.is_sweep), Doubts.of(self.signature)
        self._reached: set[Block] = set()
        if self.points:
            self._goes_on_after(self.points)
            return
        sweep = Sweep(self.signature, self.sizes, self.rules, self._work)
        for points in itertools.chain([sweep.points], sweep.beyond(self._reached)):
            self.points += points
            if not self._goes_on_after(points):
                return
        # Then what was swept is not what drives it, as in `while (x < 0) x += 360`.
        visits = (
            n
            for entry in self.defined
            for run in entry.case.explored.finished
            for n in run.visits.values()
        )
        if any(size.values is None for size in self.sizes) and max(visits, default=2) < 2:
            self.cut_short = "no loop goes round at any of these sizes"

    def _goes_on_after(self, points: Sequence[Point]) -> bool:
        for point in points:
            if self.entries and self._work.whole.is_spent:
                self.cut_short = "the work allowed ran out before the last size"
                return False
            signature = self.signatures.get(point) or sizes.at(self.signature, self.sizes, point)
            for placement, case in self._cases(signature):
                finding = case.decide(self._explained)
                self.entries.append(DecidedCase(case, finding, point, placement))
                if self._is_final(finding):
                    return False
                if finding.kind != "undefined" or case.tester.allowed:
                    self._reached.update(*(run.blocks for run in case.explored.finished))
        return True

    def _is_final(self, finding: Finding) -> bool:
        """A sum that is too short to regroup may differ by just a zero. A longer one will tell."""
        return finding.kind == "different" and not (finding.is_regrouping and self.is_sweep)

    def _cases(self, signature: Signature) -> Iterator[tuple[str, Case]]:
        shared, share = (self.rules, self._doubts, self._work), 1 / len(self.points)
        usual = Case(signature, *shared, share)
        yield "", usual
        others = sizes.unequal(signature, self.sizes)
        if self.entries[-1].finding.kind != "undefined":
            others = itertools.chain(others, placements.other_placements(signature, usual.explored))
        try:
            for placement, placed in others:
                yield placement, Case(placed, *shared, share / 4)
        except NoProofError as error:
            self.cut_short = self.cut_short or str(error)

    @property
    def is_sweep(self) -> bool:
        return any(size.values is None or len(size.values) > 1 for size in self.sizes)

    @property
    def _explained(self) -> set[Kind]:
        return {entry.finding.kind for entry in self.entries if entry.finding.is_regrouping}

    @property
    def defined(self) -> list[DecidedCase]:
        return [entry for entry in self.entries if entry.finding.kind != "undefined"]

    def all(self, *kinds: Kind) -> list[DecidedCase]:
        return [entry for entry in self.entries if entry.finding.kind in kinds]

    @property
    def refutation(self) -> DecidedCase | None:
        """The case to show as `different`, if that is the verdict."""
        if self._is_final(self.entries[-1].finding):
            return self.entries[-1]
        return None if self.all("reordered") else next(iter(self.all("different")), None)

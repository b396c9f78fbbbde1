"""Decides every case of a comparison: each size, and each place that its pointers may have."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vectutor.verify.symbolic.counting import SizesFoundError

from . import placements, sizes
from .budget import NoProofError, Work
from .decision import Case, Finding, Kind
from .doubts import Doubts
from .rules import Rules
from .signature import Signature
from .sizes import Point, Size


class DecidedCase(NamedTuple):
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
    points: Sequence[Point] = ()  # all that were to be tried
    entries: list[DecidedCase] = field(default_factory=list)
    cut_short: str = ""  # why some cases were left out

    @staticmethod
    def of(signature: Signature, rules: Rules, seconds: float) -> Survey:
        return Survey(signature, rules, seconds, sizes.first_sizes(signature)).run()

    def again(self, signature: Signature, rules: Rules, points: Sequence[Point] = ()) -> Survey:
        """Another question, at the same sizes."""
        points = points or self.points
        return Survey(signature, rules, self.seconds, list(self.sizes), points).run()

    def run(self) -> Survey:
        while True:
            try:
                self._run()
            except SizesFoundError as found:
                self._add_sizes(sorted(found.numbers))
            else:
                return self

    def _add_sizes(self, numbers: list[int]) -> None:
        self.points = ()
        for number in numbers:
            name, stated = self.signature.slots[number].name, self.signature.stated(number)
            self.sizes.append(Size(name, (number,), values=stated or None))
        self.sizes.sort(key=lambda size: size.slots)

    def _run(self) -> None:
        self.entries, self.cut_short = [], ""
        work, doubts = Work.of(self.seconds, self.is_sweep), Doubts.of(self.signature)
        self.points = self.points or sizes.sweep(self.signature, self.sizes, self.rules, work)
        for count, point in enumerate(self.points):
            if count and (work.sizing.is_spent or work.formulas.is_spent) and work.testing.is_spent:
                self.cut_short = "the work allowed ran out before the last size"
                return
            if self._differs_at(point, doubts, work, 1 / len(self.points)):
                return
        # A kernel may insist on a size that is larger than any that was tried.
        point = sizes.example(self.signature, self.sizes)
        if point not in self.points and not any(any(entry.point) for entry in self.defined):
            self._differs_at(point, doubts, work, 1)

    def _differs_at(self, point: Point, doubts: Doubts, work: Work, share: float) -> bool:
        signature = sizes.at(self.signature, self.sizes, point)
        for placement, case in self._cases(signature, doubts, work, share):
            finding = case.decide(self._explained)
            self.entries.append(DecidedCase(finding, point, placement))
            # A sum that is too short to regroup may differ by just a zero. A longer one will tell.
            if finding.kind == "different" and not (finding.reason and self.is_sweep):
                return True
        return False

    def _cases(
        self, signature: Signature, doubts: Doubts, work: Work, share: float
    ) -> Iterator[tuple[str, Case]]:
        usual = Case(signature, self.rules, doubts, work, share)
        yield "", usual
        try:
            if self.entries[-1].finding.kind != "undefined":
                for placement, placed in placements.other_placements(signature, usual.runs):
                    yield placement, Case(placed, self.rules, doubts, work, share / 4)
        except NoProofError as error:
            self.cut_short = self.cut_short or str(error)

    @property
    def is_sweep(self) -> bool:
        return any(size.values is None or len(size.values) > 1 for size in self.sizes)

    @property
    def _explained(self) -> set[Kind]:
        findings = (entry.finding for entry in self.entries)
        return {finding.kind for finding in findings if finding.reason == "regrouping"}

    @property
    def defined(self) -> list[DecidedCase]:
        return [entry for entry in self.entries if entry.finding.kind != "undefined"]

    def first(self, kind: Kind) -> DecidedCase | None:
        return next((entry for entry in self.entries if entry.finding.kind == kind), None)

    @property
    def refutation(self) -> DecidedCase | None:
        """The case to show as `different`, if that is the verdict."""
        last = self.entries[-1]
        if last.finding.kind == "different" and not last.finding.reason:
            return last
        return None if self.first("reordered") else self.first("different")

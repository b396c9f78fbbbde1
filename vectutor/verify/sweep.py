"""How far to sweep each size: past two trips of the widest loop, and into every piece of code."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from vectutor.core.value import Vec
from vectutor.ir.control_flow import functions, in_order, loops
from vectutor.ir.dataflow import ops_fed_by
from vectutor.ir.program import Block, Jump, Program
from vectutor.support.limits import limits
from vectutor.verify.symbolic.execute import SymbolicRun
from vectutor.verify.symbolic.formula import TRUE
from vectutor.verify.symbolic.runs import fitted_run

from .budget import Budget, Work
from .rules import Rules
from .signature import Signature
from .sizes import Point, Size, at

_PROBES = [(1 << power) - 1 for power in range(3, 11)]  # each leaves the longest tail
_PROBE_SECONDS = 1
_LEAST = 9  # a sweep of one size goes at least so far
_LARGE = 2047
_FARTHEST = 4096  # of the thresholds that are looked for


class Sweep:
    def __init__(self, signature: Signature, sizes: Sequence[Size], rules: Rules, work: Work):
        self.signature, self.sizes, self.rules, self.work = signature, sizes, rules, work
        self.lasts = [size.values[-1] if size.values else 3 for size in sizes]
        swept = [i for i, size in enumerate(sizes) if not size.values]
        # An inner loop may start only once the outer size is large enough, so go round twice.
        for i in swept * min(len(swept), 2):
            width = max(self._width(side, i) for side in (0, 1))
            last = max(self.lasts[i], 2 * width + 1, _LEAST if len(swept) == 1 else 0)
            self.lasts[i] = min(last, self._highest(i))
        if len(lengths := [i for i in swept if sizes[i].axis is not None]) == 1:
            self.lasts[lengths[0]] = max(self.lasts[i] for i in swept)  # room for any count
        self.ranges = [
            size.values or range(n + 1) for size, n in zip(sizes, self.lasts, strict=True)
        ]
        limits.check("lanes", math.prod(map(len, self.ranges)), "The number of sizes to compare at")

    @property
    def points(self) -> list[Point]:
        return _smallest_first(self.ranges)

    def beyond(self, reached: set[Block]) -> Iterator[list[Point]]:
        """More sizes: each that a program singles out, and a sweep wherever one starts new code.

        The caller adds to `reached` the blocks that it runs.
        """
        for i in (i for i, size in enumerate(self.sizes) if not size.values):
            last = self.lasts[i]
            for value, is_singled_out in self._thresholds(i, reached):
                if value <= last or not self._is_allowed(i, value):
                    continue
                first, known = max(last + 1, value - 1), len(reached)
                if is_singled_out:
                    last = min(value + 1, self._highest(i))
                    yield self._with_range(i, range(first, last + 1))
                    first = last + 1
                if len(reached) > known or self._starts_new_code(i, value, reached):
                    last = min(value + self.lasts[i], self._highest(i))
                    yield self._with_range(i, range(first, last + 1))

    def _with_range(self, i: int, values: range) -> list[Point]:
        return _smallest_first([*self.ranges[:i], values, *self.ranges[i + 1 :]])

    def _starts_new_code(self, i: int, value: int, reached: set[Block]) -> bool:
        """An optimiser leaves code that only overlapping buffers run, so its own is not sought."""
        for side, program in enumerate(self.signature.programs):
            blocks = {block for function in functions(program) for block in in_order(function)}
            if not program.is_optimised and not blocks <= reached:
                run = self._run(side, i, value, self._probing(3 * _PROBE_SECONDS))
                if run and run.returns and run.blocks - reached:
                    return True
        return False

    def _thresholds(self, i: int, reached: set[Block]) -> Iterator[tuple[int, bool]]:
        """The numbers that a size is used with, and whether it is compared with each."""
        number, found = self.sizes[i].slots[0], dict[int, bool]()
        programs = [(program, number) for program in self.signature.programs]
        if (where := self.signature.precondition) and number in where.numbers:
            programs.append((where.program(self.signature.slots), where.numbers.index(number)))
        for value, is_compared in (each for pair in programs for each in _constants(*pair)):
            found[value] = found.get(value, False) or is_compared
        most = min(_FARTHEST, self._highest(i))
        yield from sorted(pair for pair in found.items() if pair[0] <= most)
        # A threshold may be on n / 16, or the like.
        if self._starts_new_code(i, min(_LARGE, most), reached):
            yield from ((value, False) for value in (*_PROBES, _LARGE) if value <= most)

    def _is_allowed(self, i: int, value: int) -> bool:
        """Whether the precondition may hold for this size, or for the next."""
        if (where := self.signature.precondition) is None:
            return True
        held = (self._at(i, each) for each in (value, min(value + 1, self._highest(i))))
        runs = (
            SymbolicRun(each, 0, self.rules, self.work, Budget(_PROBE_SECONDS)) for each in held
        )
        return any(TRUE not in run.unmet(where) for run in runs)

    def _highest(self, i: int) -> int:
        slot = self.signature.slots[self.sizes[i].slots[0]]
        return limits.lanes if slot.window else slot.element.highest

    def _probing(self, seconds: float = _PROBE_SECONDS) -> Work:
        return replace(self.work, sizing=Budget(seconds))

    def _at(self, i: int, value: int) -> Signature:
        """The other sizes are at their last, but a memref has room for whatever a count is."""
        is_a_count = self.sizes[i].axis is None
        point = [
            value if j == i or (is_a_count and size.axis is not None) else self.lasts[j]
            for j, size in enumerate(self.sizes)
        ]
        return at(self.signature, self.sizes, tuple(point))

    def _run(self, side: int, i: int, value: int, work: Work) -> SymbolicRun | None:
        _, run, error = fitted_run(self._at(i, value), side, self.rules, work)
        return None if error else run

    def _width(self, side: int, i: int) -> int:
        """How much the size has to grow for one more trip of the widest loop."""
        own = functions(self.signature.programs[side])
        headers = {header for each in own for around in loops(each).values() for header in around}
        work, seen = self._probing(), list[tuple[int, SymbolicRun]]()
        for value in (each for each in _PROBES if each <= self._highest(i)):
            run = self._run(side, i, value, work)
            if run and not run.returns and value < self._highest(i):
                run = self._run(side, i, value + 1, work)  # it may take only a round number
            if run is None:
                break
            seen.append((value, run))
            if len(seen) > 1 and all(run.visits.get(header, 0) >= 4 for header in headers):
                break
        width = max(_widths(*seen[-2:]), default=1) if len(seen) > 1 else 1
        if width == 1 and seen and len(self.sizes) == 1:  # a mask may stand in for a loop
            width = seen[-1][1].effects.widest_access
        return 1 << (width - 1).bit_length()


def _widths(smaller: tuple[int, SymbolicRun], larger: tuple[int, SymbolicRun]) -> Iterator[int]:
    for header, after in larger[1].visits.items():
        before = smaller[1].visits.get(header, 0)
        # A tail's trips go up and down, and those of a tree reduction hardly grow.
        if after >= 1.5 * before > 0:
            yield math.ceil((larger[0] - smaller[0]) / (after - before))


def _constants(program: Program, number: int) -> Iterator[tuple[int, bool]]:
    for op in ops_fed_by(program, program.inputs[number]):
        for operand in op.operands:
            if isinstance(operand, Vec) and operand.element.is_integer and not operand.shape:
                yield abs(int(operand.numpy())), op.instruction.kind == "compare"
    for block in (block for function in functions(program) for block in function.blocks):
        yield from (
            ((case, False) for case in block.end.cases) if isinstance(block.end, Jump) else ()
        )


def _smallest_first(ranges: Iterable[Sequence[int]]) -> list[Point]:
    return sorted(itertools.product(*ranges), key=lambda point: (sum(point), point))

"""What a benchmark measured, and the result that shows it."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from matplotlib.figure import Figure

from vectutor.drawing.figures import draw
from vectutor.drawing.render.figure import Picture
from vectutor.drawing.render.plot import Plot
from vectutor.ir.program import Program
from vectutor.speed.cost.estimate import Cost, Costs, usual_cpu
from vectutor.support.errors import VectutorError
from vectutor.support.services import MimeBundle
from vectutor.support.types import Array
from vectutor.support.words import listed

from .chart import Curve, speed_chart
from .measuring import Timings


class Benchmark:
    """The times of some programs; or, where they cannot run, the reason and their estimates."""

    def __init__(
        self,
        programs: Sequence[Program],
        asked: Sequence[int] | None,
        outcome: Timings | VectutorError,
    ) -> None:
        self.programs, self._asked, self._outcome = tuple(programs), asked, outcome
        counts = Counter(program.name for program in programs)
        self.names = tuple(
            program.name + f" ({i})" * (counts[program.name] > 1)
            for i, program in enumerate(programs, 1)
        )

    @property
    def _timings(self) -> Timings:
        if isinstance(self._outcome, VectutorError):
            raise self._outcome
        return self._outcome

    @property
    def was_timed(self) -> bool:
        return isinstance(self._outcome, Timings)

    @property
    def sizes(self) -> tuple[int, ...]:
        return self._timings.sizes

    @property
    def cautions(self) -> tuple[str, ...]:
        """Reasons why the figures may not mean what they seem to."""
        return self._timings.cautions

    def _with_warnings(self) -> Timings:
        """Whoever takes the numbers does not see the chart."""
        for caution in self.cautions:
            warnings.warn(caution, stacklevel=3)
        return self._timings

    @property
    def samples(self) -> Array:
        """The seconds of a call, by program, size and batch."""
        return self._with_warnings().samples

    @property
    def seconds(self) -> Array:
        """Of a call, by program and size. It is the best batch, since noise only adds time."""
        return np.asarray(self._with_warnings().samples.min(axis=2))

    @property
    def speed_ups(self) -> Array:
        """How many times as fast as the first program each is, by program and size."""
        best = self._with_warnings().nanoseconds.min(axis=2)
        return np.asarray(best[0] / best)

    @property
    def table(self) -> str:
        """The figures of the chart, and what is written under it."""
        rows = [["n", *self.names]]
        for size, times in zip(self.sizes, self._timings.nanoseconds.min(axis=2).T, strict=True):
            rows.append([f"{size:,}", *(f"{x:.3g} ns, {times[0] / x:.1f}×" for x in times)])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("   ".join(map(str.rjust, row, widths)) for row in rows)
        return "\n".join([*lines, *self._timings.remarks, *self.cautions])

    @cached_property
    def estimates(self) -> Costs:
        cpus = (usual_cpu(program, *self.programs) for program in self.programs)
        return Costs(map(Cost, self.programs, cpus, self.names))

    def _draw_(self) -> Figure:
        if not isinstance(timings := self._outcome, Timings):
            return draw(self.estimates, title=f"Not timed. {self._outcome}")
        each = timings.nanoseconds
        curves = map(Curve, self.names, each.min(axis=2), np.quantile(each, 0.75, axis=2))
        return speed_chart(
            timings.sizes, timings.touched, [*curves], timings.remarks, timings.cautions
        )

    def _repr_mimebundle_(self, **_: object) -> MimeBundle:
        figure = self._draw_()
        shown = figure if isinstance(figure, Picture) else Plot(figure, self.table)
        data, metadata = shown._repr_mimebundle_()
        return {**data, "text/plain": repr(self)}, metadata

    def __repr__(self) -> str:
        """The same on every computer, so that nbval can check it."""
        sizes = f" at n = {listed(map(str, self._asked))}" if self._asked else ""
        return f"A benchmark of {listed(self.names)}{sizes}."

"""Which run of which cell each step and widget belongs to.

Only a notebook names its cells. Elsewhere nothing counts as a second run.
"""

from __future__ import annotations

import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Protocol

from vectutor.core.trace import Step, serials


class Composite(Protocol):
    """A LiveWidget. This module is imported with vectutor, and ipywidgets only on first use."""

    @property
    def is_on_view(self) -> bool: ...

    def parts(self) -> Iterable[Any]: ...


@dataclass(eq=False)
class CellRun:
    first_serial: int  # no step of this run has a lower one
    cell: str | None = None
    widgets: set[Composite] = field(default_factory=set)  # those that it made or showed


class CellRuns:
    def __init__(self) -> None:
        self._runs: list[CellRun] = []
        self._running: CellRun | None = None
        self._latest: dict[str, CellRun] = {}  # by cell

    def follow(self, shell: Any) -> None:
        if hasattr(shell, "kernel") and not self._runs:
            self._kernel = shell.kernel
            self._begin(None)  # the cell that imports us has begun, and is named when it ends
            shell.events.register("pre_run_cell", self._before_cell)
            shell.events.register("post_run_cell", self._after_cell)

    def keep(self, widget: Composite) -> None:
        """Keep a widget open until the running cell has run again."""
        if self._running:
            self._running.widgets.add(widget)

    def release(self, widgets: Iterable[Composite]) -> None:
        """Close those of these that no browser shows, and that no cell's latest run has."""
        unseen = _parts(widget for widget in widgets if not widget.is_on_view)
        if unseen and self._runs:
            runs = filter(None, [*self._latest.values(), self._running])
            for part in unseen - _parts(widget for run in runs for widget in list(run.widgets)):
                part.close()

    def repeat_in(self, steps: Sequence[Step]) -> tuple[int, int] | None:
        """If steps come from several runs of one cell: how many, and the last one's first step."""
        starts: dict[str, list[int]] = {}
        for run, after in zip(self._runs, [*self._runs[1:], None], strict=False):
            start = _steps_before(run, steps)
            if run.cell and start < (_steps_before(after, steps) if after else len(steps)):
                starts.setdefault(run.cell, []).append(start + 1)
        repeated = [each for each in starts.values() if len(each) > 1]
        return next(((len(each), each[-1]) for each in repeated), None)

    def _begin(self, cell: str | None) -> None:
        self._running = CellRun(next(serials), cell)
        self._runs.append(self._running)

    def _cell_of(self, info: Any) -> str | None:
        """`info.cell_id` is not set in JupyterLite. Code that a magic runs has no history."""
        request = self._kernel.get_parent() if info.store_history else {}
        cell: str | None = request.get("metadata", {}).get("cellId")
        return cell

    def _before_cell(self, info: Any) -> None:
        if cell := self._cell_of(info):
            self._begin(cell)

    def _after_cell(self, result: Any) -> None:
        run, cell = self._running, result and self._cell_of(result.info)
        if not run or not cell:
            return
        self._running, run.cell = None, cell
        previous, self._latest[cell] = self._latest.get(cell), run
        if previous:
            self.release(previous.widgets)
            previous.widgets.clear()


def _steps_before(run: CellRun, steps: Sequence[Step]) -> int:
    return bisect.bisect_left(steps, run.first_serial, key=attrgetter("serial"))


def _parts(widgets: Iterable[Composite]) -> set[Any]:
    return {part for widget in widgets for part in widget.parts()}


cell_runs = CellRuns()

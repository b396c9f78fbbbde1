"""The two steps of nbgrader that the course replaces. `nbgrader_config.py` calls `configure`."""

import copy
from typing import Any

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, Execute
from traitlets.config import Config

from vectutor.classroom.answers import has_answer, student_copy
from vectutor.support.type_checks import type_checked

Resources = dict[str, Any]


@type_checked
def configure(config: Config) -> None:
    """Put the two steps below in the places of nbgrader's own."""
    ours = {ClearSolutions: ClearAnswers, Execute: ExecuteAroundCrashes}
    releasing = GenerateAssignment.class_traits()["preprocessors"].default()
    grading = Autograde.class_traits()["autograde_preprocessors"].default()
    config.GenerateAssignment.preprocessors = [ours.get(step, step) for step in releasing]
    config.Autograde.autograde_preprocessors = [ours.get(step, step) for step in grading]
    config.OverwriteCells.add_missing_cells = True


class ClearAnswers(ClearSolutions):
    """Leaves the same stubs as the student copies have, where nbgrader has one for all."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        self._stubbed = {cell.id for cell in nb.cells if has_answer(cell)}
        nb, resources = super().preprocess(student_copy(nb), resources)
        return nb, resources

    def preprocess_cell(
        self, cell: NotebookNode, resources: Resources, cell_index: int
    ) -> tuple[NotebookNode, Resources]:
        if cell.id not in self._stubbed:
            cell, resources = super().preprocess_cell(cell, resources, cell_index)
        return cell, resources


class ExecuteAroundCrashes(Execute):
    """Fails a cell that kills or hangs the kernel, and runs the notebook again without it.

    nbgrader would give up on the whole submission, and the right answers in it.
    """

    # A cell can ignore an interrupt, so one that runs out of time is treated as a crash.
    interrupt_on_timeout = False
    error_on_timeout = None
    shutdown_kernel = "immediate"

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        self._crashes: dict[int, NotebookNode] = {}
        while True:
            attempt = copy.deepcopy(nb)
            crashes_before = len(self._crashes)
            try:
                super().preprocess(attempt, resources)
                return attempt, resources
            except (CellTimeoutError, DeadKernelError):
                if len(self._crashes) == crashes_before:
                    raise

    def preprocess_cell(
        self, cell: NotebookNode, resources: Resources, index: int
    ) -> tuple[NotebookNode, Resources]:
        if index in self._crashes:
            cell.outputs = [self._crashes[index]]
            return cell, resources
        try:
            cell, resources = super().preprocess_cell(cell, resources, index)
        except CellTimeoutError:
            self._crashes[index] = _error(f"This cell ran for more than {self.timeout} seconds.")
            raise
        except DeadKernelError:
            self._crashes[index] = _error("This cell ended the kernel.")
            raise
        return cell, resources

    def on_cell_executed(self, **message: Any) -> None:
        # After exit() the kernel replies and only then dies, which would blame the next cell.
        payloads = message["execute_reply"]["content"].get("payload", [])
        if any(payload["source"] == "ask_exit" for payload in payloads):
            raise DeadKernelError("exit() was called")
        super().on_cell_executed(**message)


def _error(reason: str) -> NotebookNode:
    return NotebookNode(output_type="error", ename="Stopped", evalue=reason, traceback=[reason])

"""Runs a submission from top to bottom, and collects the answers that its kernel hands over."""

import copy
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.preprocessors import Execute
from traitlets import Callable

from vectutor.classroom.converters import Resources
from vectutor.classroom.sandbox import Sandbox
from vectutor.course.handover import COMM_TARGET
from vectutor.course.transcript import Json
from vectutor.support.marking import MARKING

_MOST_CHARACTERS = 50_000_000  # in all the outputs of a notebook
_LONGEST_REASON = 2000


class Answer(NamedTuple):
    """All but `cell` is the word of the student's kernel."""

    cell: int
    name: str
    is_given: bool
    status: str
    reason: str
    transcript: Json


class _WrappedKernelManager(AsyncKernelManager):
    wrap = Callable()

    def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
        return list(self.wrap(super().format_kernel_cmd(extra_arguments)))


class ExecuteAroundCrashes(Execute):
    """Fails a cell that kills or hangs the kernel, and runs the notebook again without it.

    nbgrader would give up on the whole submission, and the right answers in it. From `resources`
    it takes the `sandbox`, the `course` and the `folders` to merge, and adds the `answers`.
    """

    # A cell can ignore an interrupt, so one that runs out of time is treated as a crash.
    interrupt_on_timeout = False
    error_on_timeout = None
    shutdown_kernel = "immediate"
    store_widget_state = False  # which no page shows

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        self._crashes: dict[int, NotebookNode] = {}
        while True:
            attempt, crashes_before = copy.deepcopy(nb), len(self._crashes)
            try:
                self._run(attempt, resources)
                return attempt, resources | {"answers": self._answers}
            except (CellTimeoutError, DeadKernelError):
                if len(self._crashes) == crashes_before:
                    raise

    def _run(self, nb: NotebookNode, resources: Resources) -> None:
        """In a copy of the folder, so that nothing which it writes is ever read or followed."""
        self._answers: list[Answer] = []
        self._characters = 0
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
            utils.setenv(NBGRADER_EXECUTION="autograde", **{MARKING: "1"}),
        ):
            self._scratch, self._sandbox = Path(scratch).resolve(), resources["sandbox"]
            self._course, work = resources["course"], self._scratch / "work"
            for folder in resources["folders"]:
                shutil.copytree(folder, work, copy_function=shutil.copyfile, dirs_exist_ok=True)
            _share_font_cache(self._scratch)
            super().preprocess(nb, {"metadata": {"path": str(work)}})

    def create_kernel_manager(self) -> AsyncKernelManager:
        self.kernel_manager_class = _WrappedKernelManager
        manager: _WrappedKernelManager = super().create_kernel_manager()
        sandbox: Sandbox = self._sandbox
        manager.wrap = lambda command: sandbox.around(command, self._scratch, self._course)
        if os.name == "posix":  # a sandbox shares no port, and any account could listen to one
            manager.transport, manager.ip = "ipc", str(self._scratch / "socket")
            manager.connection_file = str(self._scratch / "kernel.json")
        return manager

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

    def process_message(
        self, msg: dict[str, Any], cell: NotebookNode, cell_index: int
    ) -> NotebookNode | None:
        kind, content = msg["msg_type"], msg["content"]
        if kind == "comm_open" and content.get("target_name") == COMM_TARGET:
            self._answers.append(_answer(cell_index, content.get("data")))
            return None
        if kind in ("stream", "display_data", "execute_result"):
            self._characters += len(str(content))
            if self._characters > _MOST_CHARACTERS:
                return None
        output: NotebookNode | None = super().process_message(msg, cell, cell_index)
        return output

    def on_cell_executed(self, **message: Any) -> None:
        # After exit() the kernel replies and only then dies, which would blame the next cell.
        payloads = message["execute_reply"]["content"].get("payload", [])
        if any(payload["source"] == "ask_exit" for payload in payloads):
            raise DeadKernelError("exit() was called")
        super().on_cell_executed(**message)


def _answer(cell: int, data: Json) -> Answer:
    data = data if isinstance(data, dict) else {}
    name, status, reason = (
        str(data.get(x))[:_LONGEST_REASON] for x in ("name", "status", "reason")
    )
    return Answer(cell, name, bool(data.get("is_given")), status, reason, data.get("transcript"))


def _share_font_cache(home: Path) -> None:
    """Or matplotlib would look through every font again for every student."""
    cache = home / ".cache" / "matplotlib"
    cache.mkdir(parents=True)
    for path in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):
        shutil.copyfile(path, cache / path.name)


def _error(reason: str) -> NotebookNode:
    return NotebookNode(output_type="error", ename="Stopped", evalue=reason, traceback=[reason])

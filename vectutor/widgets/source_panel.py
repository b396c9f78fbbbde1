"""The panel for pasted code: a chooser of functions, inputs that can be edited, and the output."""

from __future__ import annotations

import html
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np

from vectutor.core.copies import Copies, owners_of
from vectutor.core.memory import Buffer
from vectutor.core.origin import Data
from vectutor.core.text import lane_texts
from vectutor.core.value import Vec
from vectutor.ir.program import Program
from vectutor.read.given_inputs import conform
from vectutor.support.errors import VectutorError
from vectutor.support.markup import folded

from .live_widget import replace_children
from .stepper import FITTED, Stepper

Reader = Callable[[str, dict[str, Any]], Program]  # from a function's name and inputs

_EDITABLE_LANES = 1024
_SHOWN_OUTPUT = 20_000  # characters


class SourcePanel:
    """`chooser.value` is the function on show, and `fields` has a text box for each input."""

    def __init__(self, stepper: Stepper, program: Program) -> None:
        """The stepper already shows a run of the program."""
        self.stepper, self.program, self._edits = stepper, program, dict[str, str]()
        self.on_change: list[Callable[[], None]] = []
        self.is_current = True  # whether `program` is what the controls ask for, inputs apart
        functions = program.functions or {}
        self._reader: Reader = lambda name, inputs: functions[name](**inputs)
        self.fields: dict[str, widgets.Text] = {}
        self.chooser = widgets.Dropdown(
            options=list(functions),
            value=program.name,
            description="function",
            layout={"width": "max-content", "max_width": "100%"},
            style=FITTED["style"],
        ).add_class("vt-function")
        self.chooser.layout.display = None if len(functions) > 1 else "none"
        self._inputs = widgets.Accordion([widgets.VBox()], titles=["Inputs"]).add_class("vt-inputs")
        self.message = widgets.HTML().add_class("vt-message")
        self.output = widgets.HTML().add_class("vt-output")
        self.above: Sequence[widgets.Widget] = self.chooser, self._inputs, self.message
        self.below: Sequence[widgets.Widget] = (self.output,)
        self.chooser.observe(lambda _: self._change({}), "value")
        self._refresh()
        self._show_if_current()

    @staticmethod
    def around_run(program: Program, **options: Any) -> SourcePanel:
        """A panel that has been added to a new stepper. A run that fails is worth seeing too."""
        panel = SourcePanel(Stepper(program.try_run(), **options), program)
        panel.stepper.add(panel)
        return panel

    def text(self) -> list[str]:
        return []

    def saved(self) -> tuple[str, str]:
        given = [
            f"{field.description} = {field.value or field.placeholder}"
            for field in self.fields.values()
        ]
        inputs = folded("Inputs", preformatted("\n".join(given))) if given else ""
        return inputs + self.message.value, self.output.value

    def edit(self, key: str, text: str) -> None:
        """Give an input other numbers. With no text, it goes back to its default."""
        edits = self._edits | {key: text}
        self._read({name: numbers for name, numbers in edits.items() if numbers.strip()})

    def use_build(self, reader: Reader) -> None:
        """Change to another build of the same source, which may fail, and keep the edits."""
        self._reader = reader
        self._change(self._edits)

    def _change(self, edits: dict[str, str]) -> None:
        self.is_current = False
        self._read(edits)

    def _read(self, edits: dict[str, str]) -> None:
        """Read the function again, so that buffers grow to suit the new numbers."""
        try:
            program = self._reader(self.chooser.value, self._with_overlap(edits))
        except VectutorError as error:
            self.message.value = preformatted(str(error), is_error=True)
        else:
            self.program, self._edits, self.is_current = program, edits, True
            self.stepper.show(program.try_run())
            self._refresh()
        self._show_if_current()
        for follow in self.on_change:
            follow()

    def _with_overlap(self, edits: dict[str, str]) -> dict[str, Any]:
        """The edits, and any other input that shares an edited buffer, moved to the new one."""
        examples = self.program.examples
        slots = dict(zip(examples, self.program.inputs, strict=True))
        inputs: dict[str, Any] = dict(edits)
        for key, text in edits.items():
            if isinstance(old := examples.get(key), Buffer) and len(self._users(old)) > 1:
                new = conform(slots[key], text)
                assert isinstance(new, Buffer)
                inputs |= {each: Copies({old: new}).of(examples[each]) for each in self._users(old)}
        return inputs

    def _users(self, owner: Buffer) -> list[str]:
        return [key for key, each in self.program.examples.items() if owner in owners_of(each)]

    def _show_if_current(self) -> None:
        self.stepper.set_visible(self.is_current)
        self.output.layout.display = None if self.is_current else "none"
        self._inputs.layout.display = None if self.is_current and self.fields else "none"

    def _refresh(self) -> None:
        self.fields = {key: self._field(key, each) for key, each in self.program.examples.items()}
        replace_children(self._inputs.children[0], list(self.fields.values()))
        trace = self.stepper.timeline.trace
        error = None if trace.failed else trace.error  # a failed step shows its own
        self.message.value = preformatted(str(error or ""), is_error=True)
        printed = trace.output
        if len(printed) > _SHOWN_OUTPUT:
            printed = printed[:_SHOWN_OUTPUT] + "…"
        if beside := trace.beside_output[-_SHOWN_OUTPUT:]:
            printed = f"{printed.rstrip()}\n\n{beside}".lstrip("\n")
        self.output.value = preformatted(printed)

    def _field(self, key: str, example: Vec | Buffer) -> widgets.Text:
        is_short = example.type.lanes <= _EDITABLE_LANES
        first = next(name for name, each in self.program.examples.items() if each is example)
        is_repeat = (
            isinstance(example, Buffer) and first != key
        )  # one buffer is edited in one place
        field = widgets.Text(
            ", ".join(lane_texts(example.element, _lanes(example))) if is_short else "",
            placeholder=str(example.type),
            description=key if is_repeat else example.name or key,
            tooltip=f"{example.type}; press Enter to run",
            continuous_update=False,
            disabled=is_repeat or example.element.pointee is not None,
            layout={"width": "98%"},
        )
        field.observe(lambda change: self.edit(key, change.new), "value")
        return field


def _lanes(example: Vec | Buffer) -> Data:
    if isinstance(example, Vec):
        return example.data
    return example.now.read(np.arange(len(example)) * example.element.size, example.element)


def preformatted(text: str, is_error: bool = False) -> str:
    return (
        text and f'<pre class="vt-text{" vt-error" if is_error else ""}">{html.escape(text)}</pre>'
    )

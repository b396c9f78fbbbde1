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

from .stepper import Stepper

_EDITABLE_LANES = 1024
_SHOWN_OUTPUT = 20_000  # characters


class SourcePanel:
    """`chooser.value` is the function on show, and `fields` has a text box for each input."""

    def __init__(self, stepper: Stepper, program: Program) -> None:
        """The stepper already shows a run of the program."""
        self.stepper, self.program, self._edits = stepper, program, dict[str, str]()
        self.on_new_program: list[Callable[[], None]] = []
        self._functions = program.functions or {}
        self.fields: dict[str, widgets.Text] = {}
        self.chooser = widgets.Dropdown(
            options=list(self._functions),
            value=program.name,
            description="function",
            layout={"width": "max-content", "max_width": "100%"},
            style={"description_width": "initial"},
        ).add_class("vt-function")
        self.chooser.layout.display = None if len(self._functions) > 1 else "none"
        self._inputs = widgets.Accordion([widgets.VBox()], titles=["Inputs"]).add_class("vt-inputs")
        self.message = widgets.HTML().add_class("vt-message")
        self.output = widgets.HTML().add_class("vt-output")
        self.above: Sequence[widgets.Widget] = self.chooser, self._inputs, self.message
        self.below: Sequence[widgets.Widget] = (self.output,)
        self.chooser.observe(lambda _: self._read({}), "value")
        self._refresh()

    @staticmethod
    def around_run(program: Program, **options: Any) -> SourcePanel:
        """A panel that has been added to a new stepper. A run that fails is worth seeing too."""
        panel = SourcePanel(Stepper(program.try_run(), **options), program)
        panel.stepper.add(panel)
        return panel

    def text(self) -> list[str]:
        return []

    def edit(self, key: str, text: str) -> None:
        """Give an input other numbers. With no text, it goes back to its default."""
        edits = self._edits | {key: text}
        self._read({name: numbers for name, numbers in edits.items() if numbers.strip()})

    def use_build(self, program: Program) -> None:
        """Change to another build of the same source, and keep the edits."""
        self._functions = program.functions or {}
        self._read(self._edits)

    def _read(self, edits: dict[str, str]) -> None:
        """Read the function again, so that buffers grow to suit the new numbers."""
        try:
            program = self._functions[self.chooser.value](**self._with_overlap(edits))
        except VectutorError as error:
            self.message.value = _preformatted(str(error), is_error=True)
            self.set_visible(self.chooser.value == self.program.name)
            return
        self.program, self._edits = program, edits
        self.stepper.show(program.try_run())
        self._refresh()
        for follow in self.on_new_program:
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

    def set_visible(self, visible: bool) -> None:
        self.stepper.set_visible(visible)
        self.output.layout.display = None if visible else "none"
        self._inputs.layout.display = None if visible and self.fields else "none"

    def _refresh(self) -> None:
        for field in self.fields.values():
            field.close()
        self.fields = {key: self._field(key, each) for key, each in self.program.examples.items()}
        self._inputs.children[0].children = list(self.fields.values())
        trace = self.stepper.timeline.trace
        error = None if trace.failed else trace.error  # a failed step shows its own
        self.message.value = _preformatted(str(error or ""), is_error=True)
        printed = trace.output
        if len(printed) > _SHOWN_OUTPUT:
            printed = printed[:_SHOWN_OUTPUT] + "…"
        self.output.value = _preformatted(printed)
        self.set_visible(True)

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


def _preformatted(text: str, is_error: bool = False) -> str:
    colour = "color: var(--jp-error-color1, #b00020);" if is_error else ""
    style = f"{colour} line-height: 1.35; margin: 4px 0; max-height: 16em; overflow: auto"
    return text and f'<pre style="{style}">{html.escape(text)}</pre>'

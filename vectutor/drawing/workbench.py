"""The stepper for pasted code, with a chooser of functions and inputs that can be edited."""

from __future__ import annotations

import html
from typing import Any

import ipywidgets as widgets

from vectutor.core.errors import VectutorError
from vectutor.core.memory import Buffer
from vectutor.core.origin import Data
from vectutor.core.program import Program
from vectutor.core.text import lane_texts
from vectutor.core.trace import Trace
from vectutor.core.value import Vec

from .stepper import Stepper

_EDITABLE_LANES = 1024
_SHOWN_OUTPUT = 20_000  # characters


class Workbench(Stepper):
    """`chooser.value` is the function on show, and `fields` has a text box for each input."""

    def __init__(self, program: Program, **options: Any) -> None:
        super().__init__(_outcome(program), **options)
        self.program, self._edits = program, dict[str, str]()
        self._functions = program.functions or {}
        self.fields: dict[str, Any] = {}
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
        self._stepping: tuple[Any, ...] = self.children
        self.children = [self.chooser, self._inputs, self.message, *self.children, self.output]
        self.chooser.observe(lambda _: self._read({}), "value")
        self._refresh()

    def _read(self, edits: dict[str, str]) -> None:
        """Read the function again, so that buffers grow to suit the new numbers."""
        try:
            program = self._functions[self.chooser.value](**edits)
        except VectutorError as error:
            self.message.value = _preformatted(str(error), is_error=True)
            self._set_visible(self.chooser.value == self.program.name)
            return
        self.program, self._edits = program, edits
        self.show(_outcome(program))
        self._refresh()

    def _set_visible(self, visible: bool) -> None:
        for part in (*self._stepping[:2], self.output):
            part.layout.display = None if visible else "none"
        self._inputs.layout.display = None if visible and self.fields else "none"

    def _refresh(self) -> None:
        for field in self.fields.values():
            field.close()
        self.fields = {key: self._field(key, each) for key, each in self.program.examples.items()}
        self._inputs.children[0].children = list(self.fields.values())
        printed = self.story.trace.output
        error = None if self.story.failed else self.story.error  # a failed step shows its own
        self.message.value = _preformatted(str(error or ""), is_error=True)
        self.output.value = _preformatted(
            printed[:_SHOWN_OUTPUT] + "…" * (len(printed) > _SHOWN_OUTPUT)
        )
        self._set_visible(True)

    def _field(self, key: str, example: Vec | Buffer) -> Any:
        is_short = example.type.lanes <= _EDITABLE_LANES
        field = widgets.Text(
            ", ".join(lane_texts(example.element, _lanes(example))) if is_short else "",
            placeholder=str(example.type),
            description=example.name or key,
            tooltip=f"{example.type}; press Enter to run",
            continuous_update=False,
            disabled=example.element.pointee is not None,
            layout={"width": "98%"},
        )
        field.observe(lambda change: self._read(self._edited(key, change.new)), "value")
        return field

    def _edited(self, key: str, text: str) -> dict[str, str]:
        """A box that is emptied goes back to its default."""
        return {name: value for name, value in (self._edits | {key: text}).items() if value.strip()}


def _outcome(program: Program) -> Trace | VectutorError:
    """A run that fails is worth seeing too, up to the step that failed."""
    try:
        return program.run()
    except VectutorError as error:
        if error.trace is None:
            raise
        return error


def _lanes(example: Vec | Buffer) -> Data:
    if isinstance(example, Vec):
        return example.data
    return Data.marked(example.now.bytes.view(example.element.container))


def _preformatted(text: str, is_error: bool = False) -> str:
    colour = "color: var(--jp-error-color1, #b00020);" * is_error
    style = f"{colour} line-height: 1.35; margin: 4px 0; max-height: 16em; overflow: auto"
    return text and f'<pre style="{style}">{html.escape(text)}</pre>'

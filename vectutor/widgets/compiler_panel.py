"""The panel for C: clang's remarks and assembly beside the lanes, and controls over clang."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from html import escape
from itertools import groupby
from typing import Any

import ipywidgets as widgets

from vectutor.read.c import compiled_module
from vectutor.read.c.options import LEVELS
from vectutor.read.c.program import CompiledProgram
from vectutor.read.c.sizes import trip_count
from vectutor.read.c.stages import ALIAS_CHECKS, stage_of
from vectutor.support.errors import VectutorError

from .source_panel import SourcePanel
from .stepper import Stepper

_TARGETS = [("NEON", "neon"), ("AVX2", "avx2"), ("AVX-512", "avx512")]
_MOST_TRIPS = 256
_FITTED = {"layout": {"width": "max-content"}, "style": {"description_width": "initial"}}
_PANE = "flex: 1 1 320px; min-width: 0; margin: 4px; height: 14em; overflow: auto"
_TEXT = "word-break: normal; line-height: 1.35; font-size: 11px"
_HERE = "background: color-mix(in srgb, #e69f00 28%, transparent); scroll-initial-target: nearest"
_REMARK = "color: var(--jp-info-color0, #0b5394); margin-left: 3em; white-space: pre-wrap"


class CompilerPanel:
    """The controls are `level`, `target`, `fast_math` and `trips`; `listings` has the two panes."""

    def __init__(self, source: SourcePanel) -> None:
        self._source, self._stepper = source, source.stepper
        levels = [("as written" if level == "-O0" else level, level) for level in LEVELS]
        asked = self.program.options
        self.level = widgets.Dropdown(
            options=levels, value=asked.level, description="clang", **_FITTED
        )
        self.target = widgets.Dropdown(
            options=_TARGETS, value=asked.target, description="target", **_FITTED
        )
        self.fast_math = widgets.Checkbox(
            asked.fast_math, description="-ffast-math", indent=False, **_FITTED
        )
        self.trips = widgets.IntSlider(continuous_update=False, style=_FITTED["style"])
        self.listings = widgets.HTML().add_class("vt-listings")
        self._settling = False
        controls = widgets.Box([self.level, self.target, self.fast_math, self.trips])
        self.above: Sequence[widgets.Widget] = controls.add_class("vt-controls"), self.listings
        self.below: Sequence[widgets.Widget] = ()
        self._refresh()
        source.on_new_program.append(self._refresh)
        for name in ("level", "target", "fast_math"):
            getattr(self, name).add_class(f"vt-{name}").observe(lambda _: self._compile(), "value")
        self.trips.add_class("vt-trips").observe(lambda _: self._set_trips(), "value")
        self._stepper.slider.observe(lambda _: self._list(), "value")

    @property
    def program(self) -> CompiledProgram:
        assert isinstance(self._source.program, CompiledProgram)
        return self._source.program

    def text(self) -> list[str]:
        return [f"line {remark.line}: {remark.text}" for remark in self.program.remarks]

    def _compile(self) -> None:
        chosen = {name: getattr(self, name).value for name in ("level", "target", "fast_math")}
        self._source.message.value = "Compiling…"
        try:
            module = compiled_module(self.program.pasted, replace(self.program.options, **chosen))
            program = module.program(self.program.name)
        except VectutorError as error:
            self._source.message.value = f"<pre>{escape(str(error))}</pre>"
            self.listings.value = ""
            self._source.set_visible(False)
            return
        self._source.use_build(program)

    def _set_trips(self) -> None:
        if not self._settling:
            self._source.edit(self.trips.description, str(self.trips.value))

    def _refresh(self) -> None:
        count, self._settling = trip_count(self.program), True
        self.trips.layout.display = "none" if count is None else None
        if count is not None:
            number = int(self.program.examples[str(count.name)].numpy())
            self.trips.max = max(min(_MOST_TRIPS, count.element.highest), number)
            self.trips.description, self.trips.value = str(count.name), number
        self._settling = False
        self._list()

    def _list(self) -> None:
        """The remarks under their lines, and the assembly, marked where the step came from."""
        if self.program.options.as_written:
            self.listings.value = ""
            return
        steps = self._stepper.timeline.steps
        step = steps[self._stepper.slider.value - 1] if steps else None
        here = step.site.line if step and step.site else -1
        assembly = self._assembly_rows(here, step.stage if step else "")
        panes = _pane(self._remark_rows()) + _pane(assembly)
        self.listings.value = f'<div style="display: flex; flex-wrap: wrap">{panes}</div>'

    def _remark_rows(self) -> Iterable[tuple[str, str]]:
        for line, remarks in groupby(self.program.remarks, lambda remark: remark.line):
            yield f"{line:>3}  {self.program.pasted.site(line).text.strip()}", ""
            yield from ((f"↳ {remark.text}", _REMARK) for remark in remarks)
        if not self.program.remarks:
            yield "The vectoriser has no remarks.", _REMARK

    def _assembly_rows(self, here: int, stage: str) -> Iterable[tuple[str, str]]:
        in_stage = True
        for line, text in self.program.assembly:
            if block := text.partition("; ")[2]:
                in_stage = stage in ("", ALIAS_CHECKS, stage_of(block))
            is_marked = in_stage and line == here
            yield f"{'▶' if is_marked else ' '}{line or '':>3} {text}", _HERE if is_marked else ""


def compiler_stepper(program: CompiledProgram, **options: Any) -> Stepper:
    source = SourcePanel.around_run(program, **options)
    source.stepper.add(CompilerPanel(source))
    return source.stepper


def _pane(rows: Iterable[tuple[str, str]]) -> str:
    lines = "".join(f'<div style="{style}">{escape(text)}</div>' for text, style in rows)
    return f'<pre style="{_PANE}; {_TEXT}">{lines}</pre>'

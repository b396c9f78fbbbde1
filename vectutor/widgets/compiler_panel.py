"""The panel for C: clang's remarks and assembly beside the lanes, and controls over clang."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from html import escape
from itertools import groupby
from typing import Any

import ipywidgets as widgets

from vectutor.core.trace import Trace
from vectutor.ir.program import Program
from vectutor.read.c import compiled_module
from vectutor.read.c.options import LEVELS
from vectutor.read.c.program import CompiledProgram
from vectutor.read.c.sizes import trip_count
from vectutor.read.c.stages import has_vector_body, reaches_vector_body, stage_of
from vectutor.speed.cost.estimate import if_quick
from vectutor.support.errors import VectutorError
from vectutor.support.words import plural

from .source_panel import SourcePanel, preformatted
from .stepper import FITTED, Stepper

_TARGETS = [("NEON", "neon"), ("AVX2", "avx2"), ("AVX-512", "avx512")]
_OPTIONS = "level", "target", "fast_math"
_MOST_TRIPS = 256
_MISSED = (
    "With these inputs the vector body does not run: too few elements, or an alias check fails."
)


class CompilerPanel:
    """The controls are `level`, `target`, `fast_math` and `trips`; `listings` has the two panes."""

    def __init__(self, source: SourcePanel) -> None:
        self._source = source
        self._first = self.program
        levels = [("as written" if level == "-O0" else level, level) for level in LEVELS]
        asked = self.program.options
        self.level = widgets.Dropdown(
            options=levels, value=asked.level, description="clang", **FITTED
        )
        self.target = widgets.Dropdown(
            options=_TARGETS, value=asked.target, description="target", **FITTED
        )
        self.fast_math = widgets.Checkbox(
            asked.fast_math, description="-ffast-math", indent=False, **FITTED
        )
        self.trips = widgets.IntSlider(continuous_update=False, style=FITTED["style"])
        self.listings = widgets.HTML().add_class("vt-listings")
        self.note = widgets.HTML()
        self.estimate = widgets.HTML().add_class("vt-estimate")
        self._estimated = ""
        self._settling = False
        controls = widgets.Box([self.level, self.target, self.fast_math, self.trips])
        self.above: Sequence[widgets.Widget] = controls.add_class("vt-controls"), self.note
        self.below: Sequence[widgets.Widget] = self.estimate, self.listings
        self._refresh()
        source.on_change.append(self._refresh)
        for name in _OPTIONS:
            getattr(self, name).add_class(f"vt-{name}").observe(lambda _: self._compile(), "value")
        self.trips.add_class("vt-trips").observe(lambda _: self._set_trips(), "value")

    @property
    def program(self) -> CompiledProgram:
        assert isinstance(self._source.program, CompiledProgram)
        return self._source.program

    def text(self) -> list[str]:
        remarks = [f"line {remark.line}: {remark.text}" for remark in self.program.remarks]
        return [*remarks, *self._estimated.splitlines()]

    def saved(self) -> tuple[str, str]:
        flags = [self.level.value, f"--target={self.target.value}"]
        flags += ["-ffast-math"] * self.fast_math.value
        above = preformatted(f"clang {' '.join(flags)}") + self.note.value
        return above, self.estimate.value + self.listings.value

    def _compile(self) -> None:
        first, chosen = self._first, {name: getattr(self, name).value for name in _OPTIONS}
        module = cache(partial(compiled_module, first.pasted, replace(first.options, **chosen)))

        def read(name: str, edits: dict[str, Any]) -> Program:
            given = first.given_inputs if name == first.name else {}
            return module().program(name, **given | edits)

        self._source.message.value = "Compiling…"
        self._source.use_build(read)

    def _set_trips(self) -> None:
        if not self._settling:
            self._source.edit(self.trips.description, str(self.trips.value))

    def _refresh(self) -> None:
        is_current = self._source.is_current
        count, self._settling = trip_count(self.program) if is_current else None, True
        self.trips.layout.display = "none" if count is None else None
        if count is not None:
            number = int(self.program.examples[str(count.name)].numpy())
            self.trips.max = max(min(_MOST_TRIPS, count.element.highest), number)
            self.trips.description, self.trips.value = str(count.name), number
        self._settling = False
        trace = self._source.stepper.timeline.trace
        is_missed = has_vector_body(self.program) and not (
            trace.error or reaches_vector_body(trace)
        )
        self.note.value = preformatted(_MISSED if is_current and is_missed else "")
        is_listed = is_current and not self.program.options.as_written
        self._estimated = _estimate(self.program, trace) if is_listed else ""
        self.estimate.value = preformatted(self._estimated)
        self.listings.value = _listings(self.program) if is_listed else ""


def compiler_stepper(program: CompiledProgram, **options: Any) -> Stepper:
    source = SourcePanel.around_run(program, **options)
    source.stepper.add(CompilerPanel(source))
    return source.stepper


def _estimate(program: Program, trace: Trace) -> str:
    if not (cost := if_quick(program, trace=trace)):
        return ""
    count = plural(cost.instructions, "instruction")
    where = f"The loop{cost.where}" if cost.is_loop else program.name
    return f"{where}: {count} of IR, and {cost.headline} on {cost.cpu}, in L1.\n{cost.sentence}"


def _listings(program: CompiledProgram) -> str:
    """The remarks under their lines, and the assembly, which the browser marks at each step."""
    remarks = f'<pre class="vt-text">{"".join(_remark_rows(program))}</pre>'
    try:
        assembly = f'<pre class="vt-text vt-assembly">{"".join(_assembly_rows(program))}</pre>'
    except VectutorError as error:
        assembly = preformatted(str(error), is_error=True)
    return f'<div class="vt-panes">{remarks}{assembly}</div>'


def _remark_rows(program: CompiledProgram) -> Iterator[str]:
    for line, remarks in groupby(program.remarks, lambda remark: remark.line):
        yield f"<div>{line:>3}  {escape(program.pasted.site(line).text.strip())}</div>"
        yield from (f'<div class="vt-remark">↳ {escape(remark.text)}</div>' for remark in remarks)
    if not program.remarks:
        yield '<div class="vt-remark">The vectoriser has no remarks.</div>'


def _assembly_rows(program: CompiledProgram) -> Iterator[str]:
    stage = ""
    for line, text in program.assembly:
        if block := text.partition("; ")[2]:
            stage = stage_of(block)
        yield f'<div data-line="{line}" data-stage="{stage}">{line or "":>3} {escape(text)}</div>'

"""Runs both programs in the model, on one input, and finds the first thing that differs."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest

import numpy as np

from vectutor.core.memory import Buffer
from vectutor.core.origin import Data
from vectutor.core.text import lane_texts
from vectutor.core.trace import Trace
from vectutor.core.value import Vec
from vectutor.ir.causes import broken_flag
from vectutor.support import floats
from vectutor.support.errors import LimitError, VectutorError
from vectutor.support.types import Array, Element
from vectutor.support.words import lane_name
from vectutor.verify.signature import Inputs, Signature

from .concrete_inputs import ConcreteInputs
from .counterexample import Counterexample, result_name


class Tester:
    """Runs p and q on the same inputs, and counts those on which they agree."""

    def __init__(self, signature: Signature, any_nan: bool) -> None:
        self.signature, self.any_nan = signature, any_nan
        self.agreed = 0
        self.gave_up = False  # a run of p met a limit, so nobody knows what it would have done
        self.first_fault: VectutorError | None = None  # why p was first undefined

    def counterexample(self, inputs: Inputs) -> Counterexample | None:
        """How q differs from p on these inputs; None if it does not, or p is undefined."""
        ours, theirs = (ConcreteInputs(self.signature, inputs, side) for side in (0, 1))
        expected = ours.try_run()
        if error := expected.error:
            self.first_fault = self.first_fault or error
            self.gave_up = self.gave_up or isinstance(error, LimitError)
            return None
        actual = theirs.try_run()
        traces = expected, actual
        if error := actual.error:
            verb = "meets a limit" if isinstance(error, LimitError) else "fails"
            p, q = self.signature.names
            line = f" at line {error.site.line}" if error.site else ""
            message = f"Where {p} runs to its end, {q} {verb}{line}: {error.args[0]}"
            lane = getattr(error, "lane", None)
            return Counterexample(self._shown(inputs), traces, message, error, lane=lane)
        for place, wanted, got in self._outcomes(ours, expected, theirs, actual):
            wrong = self._wrong(wanted, got, ours.comparable(wanted) ^ theirs.comparable(got))
            if wrong:
                wanted.name, got.name = self.signature.names
                message = self._message(place, wrong[0], wanted, got)
                message += broken_flag(actual) if got.data.poison[wrong[0]] else ""
                found = place, wrong[0], wanted, got, wrong
                return Counterexample(self._shown(inputs), traces, message, None, *found)
        for lines in zip_longest(*(t.output.splitlines(keepends=True) for t in (expected, actual))):
            if lines[0] != lines[1]:
                (p, q), texts = self.signature.names, [repr(x) if x else "nothing" for x in lines]
                message = f"Where {p} prints {texts[0]}, {q} prints {texts[1]}."
                return Counterexample(self._shown(inputs), traces, message, place="the output")
        self.agreed += 1
        return None

    def _shown(self, inputs: Inputs) -> dict[str, Vec | Buffer]:
        signature = self.signature
        things, keys = (
            ConcreteInputs(signature, inputs, 0).things,
            list(signature.programs[0].examples),
        )
        shown = dict(zip(keys, things, strict=False))
        for slot, thing in list(zip(signature.slots, things, strict=True))[len(keys) :]:
            if not slot.fixed:
                shown[f"*{slot.name}"] = thing
        return shown

    def _outcomes(
        self, ours: ConcreteInputs, expected: Trace, theirs: ConcreteInputs, actual: Trace
    ) -> Iterator[tuple[str, Vec, Vec]]:
        for number, (wanted, got) in enumerate(zip(expected.results, actual.results, strict=False)):
            data = got.data.view(wanted.element)
            place = result_name(number, len(expected.results))
            yield place, Vec(wanted.type, wanted.data), Vec(wanted.type, data)
        for slot in self.signature.slots:
            if slot.is_outcome and any(run.buffers[slot].now.version for run in (ours, theirs)):
                yield slot.name, ours.contents(slot), theirs.contents(slot)

    def _wrong(self, wanted: Vec, got: Vec, changed: Array) -> tuple[int, ...]:
        if self.any_nan and wanted.element.is_float:
            nans = [floats.is_nan(wanted.element, each.data.bits) for each in (wanted, got)]
            changed = changed * ~(nans[0] & nans[1])
        bad = (changed | got.data.unknown) & ~wanted.data.unknown
        return tuple(np.flatnonzero(bad).tolist())

    def _message(self, place: str, lane: int, wanted: Vec, got: Vec) -> str:
        p, q = self.signature.names
        ours, theirs = _told_apart(
            wanted.element, *(v.data.take(np.array([lane])) for v in (wanted, got))
        )
        if any(slot.is_outcome and slot.name == place for slot in self.signature.slots):
            index = ", ".join(map(str, np.unravel_index(lane, wanted.shape)))
            return f"In {place}[{index}], {p} leaves {ours} and {q} leaves {theirs}."
        if not wanted.shape and place == result_name(0, 1):
            return f"Where {p} gives {ours}, {q} gives {theirs}."
        where = f"In {lane_name(lane, wanted.shape)} of {place}" if wanted.shape else f"In {place}"
        return f"{where}, {p} gives {ours} and {q} gives {theirs}."


def _told_apart(element: Element, *lanes: Data) -> list[str]:
    texts = [lane_texts(element, lane)[0].replace("?", "an undefined value") for lane in lanes]
    if texts[0] != texts[1] or element.pointee:
        return texts
    return [f"{texts[0]} ({int(lane.bits[0]):#x})" for lane in lanes]

"""`where=`: a function of some of the inputs, traced like any kernel."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from vectutor.core.access import SCATTER
from vectutor.core.memory import Buffer
from vectutor.core.origin import Data
from vectutor.core.recipe import as_tuple
from vectutor.core.value import Value, Vec, constant
from vectutor.ir import tracer
from vectutor.ir.control_flow import captured_buffers, nodes
from vectutor.ir.program import Program
from vectutor.support.errors import VectutorError
from vectutor.support.types import I1, Type

from .slots import Slot


class Precondition:
    def __init__(self, where: Callable[..., Any], position: Callable[[str], int]) -> None:
        try:
            names = list(inspect.signature(where).parameters)
        except (TypeError, ValueError):
            raise VectutorError(
                "where wants a function of some of the inputs, such as lambda a, b: a < b, and "
                f"got {where!r}."
            ) from None
        self.where, self.numbers = where, [*map(position, names)]
        self._programs: dict[tuple[Type, ...], Program] = {}

    def program(self, slots: Sequence[Slot]) -> Program:
        """It takes the slots `numbers`, and holds if every lane of every result is on."""
        own = [slots[number] for number in self.numbers]
        types = tuple(slot.type for slot in own)  # it may ask the length of a buffer
        if types not in self._programs:
            try:
                self._programs[types] = self._traced(self.where, own)
            except VectutorError:
                if all(type.lanes for type in types):
                    raise
                # There is no vector of no lanes, so this size is left out.
                self._programs[types] = self._traced(lambda *_: False, own)
        return self._programs[types]

    def _traced(self, test: Callable[..., Any], slots: Sequence[Slot]) -> Program:
        @functools.wraps(self.where)
        def where(*inputs: Value) -> list[Value]:
            return [*map(_truth, as_tuple(test(*inputs)) or [None])]

        program = tracer.program(where, *map(_example, slots))
        if captured_buffers(program) or any(node.primitive is SCATTER for node in nodes(program)):
            raise VectutorError(
                "where may only read the inputs: it has a store, or another buffer."
            )
        return program


def _example(slot: Slot) -> Vec | Buffer:
    bits = np.zeros(slot.type.lanes, slot.element.container)
    if slot.window:
        return Buffer(slot.type, bits, slot.name)
    return Vec(slot.type, Data.marked(bits), slot.name)


def _truth(result: object) -> Value:
    if isinstance(result, bool | np.bool_):
        return constant(bool(result), I1)
    if not isinstance(result, Value) or result.element is not I1:
        got = result.type if isinstance(result, Value) else repr(result)
        raise VectutorError(f"where must give a comparison, such as a < b, and gave {got}.")
    return result

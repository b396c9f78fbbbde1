"""What an instruction does, as a straight list of primitives.

A body is traced once for each set of operand types and immediates. Running it, drawing its wires
and proving things about it are three readings of that one recipe.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from vectutor.support.types import Array

from .access import GATHER, SCATTER
from .moves import FREEZE
from .origin import COMPUTED, OFFSET_BITS, UNDEFINED, ZERO, Data
from .primitive import Effects, Node, tracing
from .value import Value, Vec

T = TypeVar("T")
Returned = Value | Sequence[Value] | None  # what a body or a kernel gives


class Route(NamedTuple):
    """Where each byte of a value is from. Both arrays have a row of bytes for each lane."""

    source: Array  # a position in the recipe's `sources`; negative if the byte has none
    offset: Array  # which byte of that source; for a pointer, of the memory that it points to


class Recipe:
    """Nodes that lead from inputs and constants to results."""

    def __init__(self, inputs: Sequence[Value], body: Callable[[], Returned]) -> None:
        self.inputs = tuple(inputs)
        self.nodes: list[Node] = []
        token = tracing.set(self.nodes)
        try:
            returned = body()
        finally:
            tracing.reset(token)
        self.returns_tuple = isinstance(returned, tuple | list)
        self.results: tuple[Value, ...] = as_tuple(returned)
        used = [*self.results, *(operand for node in self.nodes for operand in node.operands)]
        self.constants = [value for value in dict.fromkeys(used) if isinstance(value, Vec)]
        self.sources = (*self.inputs, *self.constants)
        self.is_pure = all(node.primitive.pure for node in self.nodes)
        # About what recording a run costs: a byte and its 8-byte origin, for results and stores.
        stored = [node.operands[-1] for node in self.nodes if node.result is None and node.operands]
        self.recorded_bytes = sum(
            9 * v.type.lanes * v.element.size for v in (*self.results, *stored)
        )
        # About what a run costs in time, as a number of ordinary steps.
        lanes = sum(node.result.type.lanes for node in self.nodes if node.result is not None)
        self.cost_in_steps = (len(self.nodes) + lanes / 512) / 12

    def evaluate(
        self, inputs: Sequence[T], lift: Callable[[Vec], T], apply: Callable[[Node, list[T]], Any]
    ) -> dict[Value, T]:
        """Every value of the recipe, in whatever domain `lift` and `apply` work in."""
        values: dict[Value, T] = dict(zip(self.inputs, inputs, strict=True))
        for constant in self.constants:
            values[constant] = lift(constant)
        for node in self.nodes:
            result = apply(node, [values[operand] for operand in node.operands])
            if node.result is not None:
                values[node.result] = result
        return values

    def run(self, inputs: Sequence[Data], effects: Effects) -> list[Data]:
        with np.errstate(all="ignore"):
            values = self.evaluate(
                inputs,
                lambda constant: constant.data,
                lambda node, operands: node.primitive.run(node, effects, *operands),
            )
        return [values[result] for result in self.results]

    def route(self, known: Mapping[Value, Data] = {}) -> list[Route] | None:
        """A route for each result, and one for what is stored, if the recipe only moves bytes.

        It is None if a byte is computed, or is chosen by an input whose lanes are not `known`.
        Moves carry origins, so this runs the recipe with origins that name its sources.
        """
        unknown = {value for value in self.inputs if value not in known}
        stored: dict[int, int] = {}  # origins, by offset from the pointer

        def stand_in(value: Value) -> Data:
            data = value.data if isinstance(value, Vec) else known.get(value)
            bits = (data or Data.filled(value.type, ZERO)).bits
            return Data.numbered(bits, positions[value] << OFFSET_BITS)

        def apply(node: Node, operands: list[Data]) -> Data | None:
            primitive, (_, controls) = node.primitive, node.split(node.operands)
            is_known = primitive.pure and unknown.isdisjoint(node.operands)
            if node.result is not None and not is_known:
                unknown.add(node.result)
            if primitive in (GATHER, SCATTER) and unknown.isdisjoint(controls[1:]):  # but the base
                return _route_access(node, stored, *operands)
            # A freeze gives undefined bytes a value, so its result is not its operand.
            if primitive.pure and primitive is not FREEZE and unknown.isdisjoint(controls):
                return node.compute(operands)
            raise _NoRouteError

        positions = {value: position for position, value in enumerate(self.sources)}
        try:
            values = self.evaluate([*map(stand_in, self.inputs)], stand_in, apply)
        except _NoRouteError:
            return None
        origins = [values[result].origin for result in self.results]
        if stored:
            origins.append(np.array([[stored.get(i, UNDEFINED)] for i in range(max(stored) + 1)]))
        if any((each == COMPUTED).any() for each in origins):
            return None
        return [Route(*np.divmod(each, 1 << OFFSET_BITS)) for each in origins]


class _NoRouteError(Exception):
    pass


def _route_access(
    node: Node, stored: dict[int, int], base: Data, offsets: Data, mask: Data, lanes: Data
) -> Data | None:
    """A gather or scatter at known offsets from a pointer that is one of the sources."""
    on, start = mask.bits != 0, int(base.origin[0, 0])
    places = offsets.bits.view(np.int64)[:, None] + np.arange(lanes.bits.itemsize)
    is_one_source = len(base.bits) == 1 and start % (1 << OFFSET_BITS) == 0
    if not is_one_source or (places[on] < 0).any():
        raise _NoRouteError
    if node.primitive is GATHER:
        return Data(lanes.bits, np.where(on[:, None], start + places, lanes.origin))
    stored.update(zip(places[on].ravel().tolist(), lanes.origin[on].ravel().tolist(), strict=True))
    return None


def as_tuple(returned: Any) -> tuple[Any, ...]:
    """What a function returned, be that a value, several or None."""
    if isinstance(returned, tuple | list):
        return tuple(returned)
    return () if returned is None else (returned,)

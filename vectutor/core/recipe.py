"""What an instruction does, as a straight list of primitives.

A body is traced once for each set of operand types and immediates. Running it, drawing its wires
and proving things about it are three readings of that one recipe.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .limits import limits
from .origin import Data
from .types import Type
from .value import Value, Vec

if TYPE_CHECKING:
    from .access import Access
    from .memory import Buffer

T = TypeVar("T")


@dataclass(slots=True)
class Effects:
    """What one running instruction did besides giving results."""

    who: str  # for error messages
    several_registers: bool = False
    accesses: list[Access] = field(default_factory=list)
    allocated: list[Buffer] = field(default_factory=list)
    printed: str = ""


@dataclass(frozen=True, eq=False)
class Primitive:
    """`run(node, effects, *operands)` is its numpy meaning, on `Data`."""

    name: str
    run: Callable[..., Data | None]
    lanewise: bool = False  # lane i of the result depends on lane i of each operand, and no more
    pure: bool = True  # it cannot fail, and touches nothing

    def emit(self, type: Type | None, *operands: Value, attribute: Any = None) -> Any:
        """Add this to the recipe being traced; or, if its operands are constants, work it out."""
        node = Node(self, operands, Value(type) if type else None, attribute)
        if type:
            limits.check("lanes", type.lanes, str(type))
        known = [operand.data for operand in operands if isinstance(operand, Vec)]
        if type and self.pure and len(known) == len(operands):
            with np.errstate(all="ignore"):
                data = self.run(node, Effects(self.name), *known)
            assert data is not None
            return Vec(type, data)
        nodes = tracing.get()
        assert nodes is not None, "primitives belong in the body of an Instruction"
        nodes.append(node)
        return node.result


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    primitive: Primitive
    operands: tuple[Value, ...]
    result: Value | None
    attribute: Any = None

    @property
    def type(self) -> Type:
        assert self.result is not None
        return self.result.type


tracing: ContextVar[list[Node] | None] = ContextVar("tracing", default=None)


class Recipe:
    """Nodes that lead from inputs and constants to results."""

    def __init__(self, inputs: Sequence[Value], body: Callable[[], Any]) -> None:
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
        self.constants = {value for value in used if isinstance(value, Vec)}
        self.is_pure = all(node.primitive.pure for node in self.nodes)
        # About what recording a run costs: a byte and its 8-byte origin, for results and stores.
        stored = [node.operands[-1] for node in self.nodes if node.result is None and node.operands]
        self.weight = sum(9 * v.type.lanes * v.element.size for v in (*self.results, *stored))
        # And about what it costs in time, as a number of ordinary steps.
        lanes = sum(node.result.type.lanes for node in self.nodes if node.result is not None)
        self.effort = (len(self.nodes) + lanes / 512) / 12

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


def as_tuple(returned: Any) -> tuple[Any, ...]:
    """What a function returned, be that a value, several or None."""
    if isinstance(returned, tuple | list):
        return tuple(returned)
    return () if returned is None else (returned,)

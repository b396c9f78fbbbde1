"""A primitive is one of the few operations that all instructions are made of.

Each is a record of what its operands are for, and of what it does to them. A `Node` is one use of
a primitive.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np

from vectutor.support.limits import limits
from vectutor.support.site import Site
from vectutor.support.types import Array, Type

from .origin import Data
from .printing import NOTHING, Printed
from .value import Value, Vec

if TYPE_CHECKING:
    from .access import Access
    from .memory import Buffer

T = TypeVar("T")

# Data can end up in a result. A control only chooses: it is a mask, an index or an address. A
# fallback is data that stays in its own lane wherever nothing else arrives.
Role = Literal["data", "control", "fallback"]

# While the body of an instruction is traced, the nodes that it has emitted so far.
tracing: ContextVar[list[Node] | None] = ContextVar("tracing", default=None)


@dataclass(slots=True)
class Effects:
    """What one running instruction did besides giving results."""

    who: str  # for error messages
    several_registers: bool = False
    site: Site | None = None
    accesses: list[Access] = field(default_factory=list)
    allocated: list[Buffer] = field(default_factory=list)
    printed: Printed = NOTHING
    note: str = ""  # why it gave poison


@dataclass(frozen=True, eq=False)
class Primitive:
    """`run(node, effects, *operands)` is its meaning, on `Data`."""

    name: str
    operands: Mapping[str, Role]  # in order; if a node has more, they are like the last
    run: Callable[..., Data | None]
    _: KW_ONLY
    moves: bool = False  # it carries bytes with their origins, and computes none
    lanewise: bool = False  # lane i of the result depends on lane i of each operand, and no more
    pure: bool = True  # it cannot fail, and touches nothing
    symbol: str = ""  # how arithmetic writes it

    def emit(self, type: Type, *operands: Value, attribute: Any = None) -> Value:
        """Add this to the recipe being traced; or, if its operands are constants, work it out."""
        limits.check("lanes", type.lanes, str(type))
        result = Value(type)
        node = Node(self, operands, result, attribute)
        # A body's arguments are plain Values, so any Vec in it is a constant.
        known = [operand.data for operand in operands if isinstance(operand, Vec)]
        if self.pure and len(known) == len(operands):
            return Vec(type, node.compute(known))
        _append(node)
        return result

    def emit_effect(self, *operands: Value, attribute: Any = None) -> None:
        """The same, for a primitive with no result."""
        _append(Node(self, operands, None, attribute))


def _append(node: Node) -> None:
    nodes = tracing.get()
    assert nodes is not None, "primitives belong in the body of an instruction"
    nodes.append(node)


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

    def operand(self, name: str) -> Value:
        return self.operands[list(self.primitive.operands).index(name)]

    def split(self, operands: Sequence[T]) -> tuple[list[T], list[T]]:
        """What stands for each operand, in two lists: the data and fallbacks, then the controls."""
        roles = list(self.primitive.operands.values())
        data: list[T] = []
        controls: list[T] = []
        for i, operand in enumerate(operands):
            (controls if roles[min(i, len(roles) - 1)] == "control" else data).append(operand)
        return data, controls

    def compute(self, operands: Sequence[Data]) -> Data:
        """The result of a pure primitive."""
        with np.errstate(all="ignore"):
            result = self.primitive.run(self, Effects(self.primitive.name), *operands)
        assert result is not None
        return result

    def route(self, values: Mapping[Value, Data]) -> Array:
        """Which byte of the data operands, laid end to end, each byte of a move's result is.

        `values` has the lanes of the operands. A byte that is from none gets a negative marker.
        """
        stand_ins = [Data.marked(values[operand].bits) for operand in self.operands]
        data_positions, _ = self.split(range(len(stand_ins)))
        first = 0
        for position in data_positions:
            stand_ins[position] = Data.numbered(stand_ins[position].bits, first)
            first += stand_ins[position].origin.size
        return self.compute(stand_ins).origin

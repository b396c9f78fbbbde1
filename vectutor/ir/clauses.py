"""What pasted code promises or leaves open, beyond the one outcome that a run shows.

A clause is an instruction that hangs on an op, an input or a result. A run leaves it out, since a
CPU checks no promise and makes just one choice. A verdict runs `with_clauses(program)`.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, Literal, NamedTuple

import numpy as np

from vectutor.core.instruction import Instruction
from vectutor.core.memory import buffer_at
from vectutor.core.origin import Data
from vectutor.core.primitive import Effects, Node, Primitive
from vectutor.core.recipe import Returned
from vectutor.core.text import pointer_text
from vectutor.support.errors import UndefinedBehaviourError

OUT_OF_RANGE = "it is outside the range that was promised"


class Position(NamedTuple):
    """Stands for one of an op's results and operands, in that order, which a rewrite may swap."""

    number: int


class Clause(NamedTuple):
    """Unless it is only a check, its result takes the place of the value at position 0."""

    instruction: Instruction[Returned]
    arguments: tuple[Any, ...] = (Position(0),)  # with a Position for each operand


class Touch(Flag):
    READ = auto()
    WRITE = auto()


@dataclass(frozen=True)
class Contract:
    """What a function says about one of its inputs. For a pointer, most is about its memory."""

    clauses: tuple[Clause, ...] = ()
    may_be_undefined: bool = False
    alignment: int | None = None  # all that its type promises
    pointee: str = ""  # C lets two pointers be one only if this is the same, or empty for either
    is_restrict: bool = False
    is_writable: bool = False
    is_private: bool = False  # the caller never looks at it again
    is_blank: bool = False  # it is where the result goes
    allowed: Touch = Touch.READ | Touch.WRITE
    initialised: frozenset[int] = frozenset()  # the bytes that it stores before it loads them


class Roughness(NamedTuple):
    """How far from the model's a result may be, and who decides.

    A compiler picks anew each time. A CPU or a C library always gives one answer, but not ours.
    """

    why: str
    ulps: int
    decider: Literal["compiler", "cpu", "library"]


def _first(_: Node, __: Effects, value: Data, *___: Data) -> Data:
    return value


def _within(_: Node, __: Effects, pointers: Data) -> Data:
    def is_within(address: int) -> bool:
        owner = buffer_at(address)
        return owner is not None and 0 <= address - owner.address <= owner.size

    lanes = np.array([*map(is_within, pointers.bits.tolist())], np.uint8)
    return Data.marked(lanes & ~pointers.undefined)


def _aligned(node: Node, effects: Effects, pointers: Data, mask: Data) -> None:
    for address in pointers.bits[(mask.bits != 0) & ~pointers.undefined].tolist():
        if address % node.attribute:
            raise UndefinedBehaviourError(
                f"{effects.who} promises an address aligned to {node.attribute} bytes, and "
                f"{pointer_text(address)} is {address % node.attribute} past one."
            )


# One of two values, as a compiler likes; the attribute says why.
EITHER = Primitive("either", {"value": "data", "other": "control"}, _first, lanewise=True)
# A float near the value, which depends on nothing but the operands.
ROUGHLY = Primitive("roughly", {"value": "data", "operands": "control"}, _first, lanewise=True)
# Whether each pointer is in its buffer, or just past the end.
WITHIN = Primitive("within", {"pointers": "control"}, _within, pure=False)
ALIGNED = Primitive("aligned", {"pointers": "control", "mask": "control"}, _aligned, pure=False)

"""What the built-in rules share when they make ops."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from vectutor import vector
from vectutor.core.origin import POISON
from vectutor.core.recording import current_recorder
from vectutor.core.value import Value, Vec, filled
from vectutor.ir.builder import Builder, fold_constants
from vectutor.support.types import Element, Shape, Type


def named(name: str, value: Value) -> Value:
    """Name a value that a rule has just made. Any other keeps the name that it has."""
    if value.name is None and not isinstance(value, Vec):
        value.name = name
    return value


@contextmanager
def marked(**marks: Any) -> Iterator[None]:
    """Give the ops made inside this block a `note`, or make them `quiet`."""
    builder().marks = marks
    yield
    builder().marks = {}


def builder() -> Builder:
    """Where the ops of the running rule go."""
    current = current_recorder.get()
    assert isinstance(current, Builder)
    return current


def reshaped(value: Value, shape: Shape) -> Value:
    return value if value.shape == shape else vector.shape_cast(value, shape)


def undefined(type: Type) -> Value:
    return filled(type, POISON)


def apply(instruction: Callable[..., Value], value: Value, *arguments: Any) -> Value:
    """Call an instruction. If its first operand is a constant, work it out now and make no op."""
    if not isinstance(value, Vec):
        return instruction(value, *arguments)
    with Builder("constant") as scratch:
        instruction(value, *arguments)
    (op,) = scratch.program.ops
    (result,) = fold_constants(op, op.operands)
    return result


def converted(value: Value, element: Element) -> Value:
    return value if value.element is element else apply(vector.convert, value, element)


def viewed(value: Value, element: Element) -> Value:
    """The same bits as another type, be that or this a pointer."""
    if value.element is element:
        return value
    with marked(quiet=True):
        if value.element.pointee and not element.pointee:  # its address differs from run to run
            address: Value = vector.bitcast(value, element)
            return address
        return apply(vector.bitcast, value, element)


def picked(value: Value, lanes: Sequence[int]) -> Value:
    """These lanes of a 1-D value; -1 gives poison."""
    if list(lanes) == list(range(len(value))):
        return value
    return apply(lambda v: vector.shuffle(v, v, lanes), value)

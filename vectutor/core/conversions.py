"""Between values and plain Python: what builtins and numpy get, and what is made of theirs."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from types import FrameType
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from vectutor.support import encoding
from vectutor.support.errors import VectutorError
from vectutor.support.types import Array, Element
from vectutor.support.words import lane_name

if TYPE_CHECKING:
    from .memory import Buffer
    from .value import Value, Vec


class NotAnIndexError(VectutorError, TypeError):
    """It is a TypeError so that `bytearray(v)` goes on to read the lanes."""


def lanes_from(values: Any, element: str | Element | None, limit: str) -> encoding.Encoded:
    """As `encode_masked`, and the undefined lanes of a value or a buffer stay undefined."""
    is_ours = hasattr(type(values), "undefined_lanes")
    return encoding.encode_masked(to_masked(values) if is_ours else values, element, limit)


def to_masked(thing: Value | Buffer) -> Array:
    """The lanes, as a masked array if any is undefined."""
    lanes, undefined = thing.numpy(), thing.undefined_lanes()
    return np.ma.array(lanes, mask=undefined.reshape(lanes.shape)) if undefined.any() else lanes


def pickled(thing: Vec | Buffer, make: Callable[..., Vec | Buffer]) -> tuple[Any, ...]:
    """The lanes alone: origins, steps and addresses mean nothing to another process."""
    if thing.element.pointee:
        raise VectutorError("A pointer cannot be pickled. Pickle its buffer and its offset.")
    state = {"name": thing.name, "fields": thing.fields}
    return make, (to_masked(thing), thing.element, thing.name or ""), (None, state)


def to_array(thing: Value | Buffer, dtype: Any = None, copy: bool | None = None) -> Array:
    """The lanes as a new array. Only `.numpy()` takes an undefined one for 0."""
    lanes, undefined = thing.numpy(), thing.undefined_lanes()
    if undefined.any():
        which = lane_name(int(undefined.argmax()), lanes.shape).capitalize()
        raise VectutorError(
            f"{which}{f' of {thing.name}' if thing.name else ''} is undefined, so it is no number. "
            "To take undefined lanes for 0, use .numpy()."
        )
    return np.asarray(lanes, dtype)


def to_bytes(thing: Value | Buffer) -> bytes:
    return to_array(thing).tobytes()


def to_number(value: Value) -> Any:
    if value.element.pointee:
        raise VectutorError(f"{value.type} is no number. To load from a pointer p, use p[0].")
    lanes = to_array(value)
    if lanes.size != 1:
        raise VectutorError(
            f"{value.type} is not one number or one truth value. Pick a lane, as in v[0], or "
            "choose lane by lane with vector.select."
        )
    return lanes.item()


def through(builtin: Callable[..., Any]) -> Callable[..., Any]:
    """A method that gives what `builtin` makes of a value's one number."""

    def method(value: Value, *others: Any) -> Any:
        number = to_number(value)
        try:
            return builtin(number, *others)
        except (ValueError, OverflowError) as error:
            raise VectutorError(f"{builtin.__name__}() of {number} fails: {error}.") from None

    return method


class ActsAsNumber:
    """A value with one lane serves wherever Python wants a number."""

    __slots__ = ()
    __bool__, __int__, __float__ = through(bool), through(int), through(float)
    __round__, __trunc__ = through(round), through(math.trunc)
    __floor__, __ceil__ = through(math.floor), through(math.ceil)

    def __index__(self: Any) -> int:
        if self.shape or not self.element.is_integer:
            raise NotAnIndexError(f"One whole number is needed here, not {self.type}.")
        return int(self)

    def __format__(self, style: str) -> str:
        return str(through(format)(self, style)) if style else repr(self)


def checked_hash(value: Value) -> int:
    """Values are keys by identity, so `v[0] in {1, 2}` would be false whatever the lane holds."""
    if value.type.is_one_number and is_asked_by_user():
        raise not_a_key(value)
    return id(value) >> 4


def not_a_key(value: Value) -> VectutorError:
    return VectutorError(
        f"A set or a dict cannot look up {value.name or f'this {value.type}'} by its number. Use "
        "int(...) or float(...) of it; while tracing, compare with == and use vector.select. To "
        "look up the value itself, use id(...) of it."
    )


def is_asked_by_user() -> bool:
    """Whether the method that asks was called from outside vectutor, perhaps through a builtin."""
    frame: FrameType | None = sys._getframe(2)
    while frame:
        module = frame.f_globals.get("__name__") or ""
        if module.startswith("vectutor."):
            return False
        if module.partition(".")[0] not in sys.stdlib_module_names:
            return True
        frame = frame.f_back
    return False


def refusal(message: str) -> Callable[..., NoReturn]:
    """A method for an operator that there is not."""

    def refuse(*_: object) -> NoReturn:
        raise VectutorError(message)

    return refuse

"""The inputs that a user gives a pasted function: by keyword, with --set, or in the stepper."""

import re
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from vectutor.core.memory import Buffer, buffer
from vectutor.core.value import Value, Vec, vec
from vectutor.support.errors import VectutorError
from vectutor.support.types import Shape


def conform(slot: Value, values: Any) -> Vec | Buffer:
    """A user's numbers, or text of numbers, as the input `slot`. One number fills every lane."""
    try:
        if isinstance(values, str):
            values = [*map(_number, re.findall(r"[^\s,\[\]()]+", values))]
            values = values[0] if len(values) == 1 else values
        made = values if isinstance(values, Buffer | Vec) else _made(slot, values)
    except VectutorError as error:
        raise type(error)(f"For {slot.name}: {error}") from None
    type_given = made.pointer.type if isinstance(made, Buffer) else made.type
    if type_given != slot.type:
        raise VectutorError(f"{slot.name} wants {slot.type}, and got {type_given}.")
    return made


def _made(slot: Value, values: Any) -> Vec | Buffer:
    if slot.element.pointee:
        memory = buffer(values, slot.element.pointee, slot.name)
        if slot.extent and _can_be_cut(memory.shape, slot.extent):
            memory.type = memory.type._replace(shape=slot.extent)
            memory.pointer.extent = slot.extent
        return memory
    lanes = vec(values, slot.element, slot.name)
    if not lanes.shape:
        lanes = vec([values] * slot.type.lanes, slot.element, slot.name)
    if _can_be_cut(lanes.shape, slot.shape):
        lanes.type = slot.type
    return lanes


def _can_be_cut(given: Shape, wanted: Shape) -> bool:
    """Numbers may be cut into rows, but a 2 × 3 matrix is not a 3 × 2 one."""
    has_rows = len(given) == len(wanted) and sum(size > 1 for size in given) > 1
    return given == wanted if has_rows else bool(np.prod(given) == np.prod(wanted))


def _number(text: str) -> Any:
    if text == "?":  # as an undefined lane is shown
        return np.ma.masked
    for read in (int, partial(int, base=0), float, ["false", "true"].index):
        with suppress(ValueError):
            return read(text)
    raise VectutorError(f"{text[:40]!r} is not a number.")

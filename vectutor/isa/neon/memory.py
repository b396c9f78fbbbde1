"""Loads and stores. A tuple of registers is the rows of one 2-D value here."""

from functools import partial

import numpy as np

from vectutor.core import access
from vectutor.core.value import Value
from vectutor.isa.family import table
from vectutor.isa.lane_math import zeros
from vectutor.support.types import Array, Type

from .forms import EVERY_TYPE, NEON, P128, forms

load = partial(NEON.family, kind="load")
store = partial(NEON.family, kind="store")

EVERY_FORM = forms(EVERY_TYPE)
SEVERAL = table("n count", (2, "two"), (3, "three"), (4, "four"))


def _interleaved(type: Type) -> Array:
    """The byte offset of each lane, when memory holds one lane of every register in turn."""
    return access.consecutive(Type(type.element, type.shape[::-1])).T


def _one_structure(type: Type) -> Array:
    """The same, when every lane of register k is element k."""
    return _interleaved(type)[..., :1]


@load("{V} vldrq_{t}(const {T} * ptr)", "ldr", [P128])
@load("{V} vld1{q}_{t}(const {T} * ptr)", "ld1", EVERY_FORM)
def load_register(ptr: Value, *, result: Type) -> Value:
    """Load consecutive elements from memory, the first into lane 0.

    r[i] = ptr[i]
    """
    return access.load(ptr, result)


@load("{V}[{n}] vld1{q}_{t}_x{n}(const {T} * ptr)", "ld1", EVERY_FORM, SEVERAL)
def load_registers(ptr: Value, *, result: Type) -> Value:
    """Fill {count} registers from memory, one after another, with no reordering.

    r[k][i] = ptr[{lanes}*k + i]
    """
    return access.load(ptr, result)


@load("{V}[{n}] vld{n}{q}_{t}(const {T} * ptr)", "ld{n}", EVERY_FORM, SEVERAL)
def load_interleaved(ptr: Value, *, result: Type) -> Value:
    """Load interleaved elements, and deal them out to {count} registers in turn.

    r[k][i] = ptr[{n}*i + k]
    """
    return access.gather(ptr, _interleaved(result), True, zeros(result))


@load("{V} vld1{q}_dup_{t}(const {T} * ptr)", "ld1r", EVERY_FORM)
def load_and_broadcast(ptr: Value, *, result: Type) -> Value:
    """Load one element, and broadcast it to every lane.

    r[i] = ptr[0]
    """
    return access.gather(ptr, 0, True, zeros(result))


@load("{V}[{n}] vld{n}{q}_dup_{t}(const {T} * ptr)", "ld{n}r", EVERY_FORM, SEVERAL)
def load_and_broadcast_several(ptr: Value, *, result: Type) -> Value:
    """Load {count} elements, and broadcast each to every lane of its own register.

    r[k][i] = ptr[k]
    """
    return access.gather(ptr, _one_structure(result), True, zeros(result))


@load("{V} vld1{q}_lane_{t}(const {T} * ptr, {V} src, 0..{last} lane)", "ld1", EVERY_FORM)
def load_lane(ptr: Value, src: Value, lane: int, *, lanes: int) -> Value:
    """Load one element into one lane; the other lanes keep their values.

    r[i] = ptr[0] if i == lane else src[i]
    """
    return access.gather(ptr, 0, np.arange(lanes) == lane, src)


@load(
    "{V}[{n}] vld{n}{q}_lane_{t}(const {T} * ptr, {V}[{n}] src, 0..{last} lane)",
    "ld{n}",
    EVERY_FORM,
    SEVERAL,
)
def load_lane_of_several(ptr: Value, src: Value, lane: int, *, lanes: int) -> Value:
    """Load {count} elements into the same lane of {count} registers; other lanes keep their values.

    r[k][i] = ptr[k] if i == lane else src[k][i]
    """
    return access.gather(ptr, _one_structure(src.type), np.arange(lanes) == lane, src)


@store("void vstrq_{t}({T} * ptr, {V} val)", "str", [P128])
@store("void vst1{q}_{t}({T} * ptr, {V} val)", "st1", EVERY_FORM)
def store_register(ptr: Value, val: Value) -> None:
    """Store the lanes to consecutive elements of memory, lane 0 first.

    ptr[i] = val[i]
    """
    access.store(ptr, val)


@store("void vst1{q}_{t}_x{n}({T} * ptr, {V}[{n}] val)", "st1", EVERY_FORM, SEVERAL)
def store_registers(ptr: Value, val: Value) -> None:
    """Store {count} registers, one after another, with no reordering.

    ptr[{lanes}*k + i] = val[k][i]
    """
    access.store(ptr, val)


@store("void vst{n}{q}_{t}({T} * ptr, {V}[{n}] val)", "st{n}", EVERY_FORM, SEVERAL)
def store_interleaved(ptr: Value, val: Value) -> None:
    """Store {count} registers interleaved, taking one lane from each in turn.

    ptr[{n}*i + k] = val[k][i]
    """
    access.scatter(ptr, _interleaved(val.type), True, val)


@store("void vst1{q}_lane_{t}({T} * ptr, {V} val, 0..{last} lane)", "st1", EVERY_FORM)
def store_lane(ptr: Value, val: Value, lane: int, *, lanes: int) -> None:
    """Store just one lane.

    ptr[0] = val[lane]
    """
    access.scatter(ptr, 0, np.arange(lanes) == lane, val)


@store(
    "void vst{n}{q}_lane_{t}({T} * ptr, {V}[{n}] val, 0..{last} lane)", "st{n}", EVERY_FORM, SEVERAL
)
def store_lane_of_several(ptr: Value, val: Value, lane: int, *, lanes: int) -> None:
    """Store the same lane of {count} registers, side by side.

    ptr[k] = val[k][lane]
    """
    access.scatter(ptr, _one_structure(val.type), np.arange(lanes) == lane, val)

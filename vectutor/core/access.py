"""The primitives that touch memory. Gather and scatter own every check on an address."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vectutor.support.errors import UndefinedBehaviourError
from vectutor.support.types import I1, I64, Array, Element, Shape, Type
from vectutor.support.words import lane_name, plural

from .arithmetic import convert
from .memory import Buffer, buffer_at, window
from .moves import broadcast
from .origin import POISON, ZERO, Data
from .primitive import Effects, Node, Primitive, Role
from .text import pointer_text
from .value import Value, constant, filled


class AccessError(UndefinedBehaviourError):
    """A memory access out of bounds or misaligned, with the first lane at fault."""

    def __init__(self, message: str, lane: int, buffer: Buffer | None, offset: int) -> None:
        super().__init__(message)
        self.lane, self.buffer, self.offset = lane, buffer, offset


class Access(NamedTuple):
    """The part of one gather or scatter that fell in one buffer."""

    node: Node
    buffer: Buffer
    lanes: Array  # the lanes that were on
    offsets: Array  # where each went, in bytes from the start of the buffer
    version: int  # how many stores the buffer had had before: see Buffer.at

    @property
    def writes(self) -> bool:
        return self.node.primitive is SCATTER

    @property
    def verb(self) -> str:
        return "writes" if self.writes else "reads"

    @property
    def element(self) -> Element:
        return self.node.operands[-1].element


def _check(node: Node, effects: Effects, base: Data, offsets: Data, mask: Data) -> list[Access]:
    """Where the lanes that are on fall. Raises, before anything is touched, if one is bad."""
    lanes = mask.bits.nonzero()[0]
    if not (base.is_defined and offsets.is_defined and mask.is_defined):
        unknown = mask.undefined | ((base.undefined | offsets.undefined) & (mask.bits != 0))
        if unknown.any():
            problem = "has an undefined address or mask"
            raise _bad_address(node, effects, int(unknown.argmax()), problem)
    if len(base.bits) == 1 and base.bits[0] == 0:  # from null, each offset is a whole address
        base, offsets = offsets, Data.filled(Type(I64, offsets.bits.shape), ZERO)
    starts, offsets_on = base.bits.view(np.int64), offsets.bits.view(np.int64)[lanes]
    if len(starts) == 1:
        groups = [(lanes, starts[0], offsets_on)] if len(lanes) else []
    else:
        windows = window(starts[lanes])
        parts = [windows == one for one in dict.fromkeys(windows.tolist())]
        groups = [(lanes[part], starts[lanes][part], offsets_on[part]) for part in parts]
    accesses = []
    for group, start, offset in groups:
        owner = buffer_at(int(start.flat[0]))
        if owner is None:
            which = "a pointer to no buffer" if start.flat[0] else "a null pointer"
            raise _bad_address(node, effects, int(group[0]), f"has {which}")
        access = Access(node, owner, group, start - owner.address + offset, owner.now.version)
        _check_use(access, effects)
        _check_bounds(access, effects)
        _check_alignment(access, effects, start)
        accesses.append(access)
    effects.accesses += accesses
    return accesses


def _bad_address(node: Node, effects: Effects, lane: int, problem: str) -> AccessError:
    which = lane_name(lane, node.operand("lanes").shape, effects.several_registers)
    return AccessError(f"{effects.who} {problem} for {which}.", lane, None, 0)


def _check_use(access: Access, effects: Effects) -> None:
    owner = access.buffer
    if owner.released:
        problem = f", whose life ended {owner.released}"
    elif owner.is_constant and access.writes:
        problem = ", which is constant"
    else:
        return
    message = f"{effects.who} {access.verb} {owner.name or 'a buffer'}{problem}."
    raise AccessError(message, int(access.lanes[0]), owner, int(access.offsets[0]))


def _check_bounds(access: Access, effects: Effects) -> None:
    owner, offsets, size = access.buffer, access.offsets, access.element.size
    outside = (offsets < 0) | (offsets > owner.size - size)
    if not np.count_nonzero(outside):
        return
    start = int(offsets.min())
    contiguous = len(offsets) > 1 and bool((np.diff(np.sort(offsets)) == size).all())
    bad = np.flatnonzero(outside)
    first = bad[offsets[bad].argmin()] if contiguous else bad[0]
    lane, offset = int(access.lanes[first]), int(offsets[first])
    name, verb = owner.name or "the buffer", access.verb
    opening = f"{effects.who} {verb} outside {name}"
    if contiguous and 0 <= start <= owner.size:
        opening = (
            f"{effects.who} {verb} {len(offsets) * size} bytes, but "
            f"{pointer_text(owner.address + start)} has only {owner.size - start} left"
        )
    element = (offset if offset < 0 else max(offset, owner.size)) // owner.element.size
    which = lane_name(lane, access.node.operand("lanes").shape, effects.several_registers)
    message = (
        f"{opening}: {which} "
        f"would {'go to' if access.writes else 'come from'} {owner.name or 'element '}[{element}], "
        f"and {name} has {plural(len(owner), 'element')}."
    )
    raise AccessError(message, lane, owner, offset)


def _check_alignment(access: Access, effects: Effects, starts: Array) -> None:
    """Beyond its promise a variable is aligned by luck, unless the program has looked."""
    needed, owner = access.node.attribute, access.buffer
    if needed == 1:
        return
    misses = np.ravel(starts) % needed
    is_promised = needed <= (owner.alignment or needed)
    if not np.count_nonzero(misses) and (is_promised or owner.address_is_seen):
        return
    first = int((misses != 0).argmax())
    start = int(starts.flat[first])
    if not is_promised and owner.allocator and owner.storage == "heap":
        problem = (
            f"{owner.name} is on the heap, where it is only promised {owner.alignment}. Get it "
            f"from aligned_alloc({needed}, size) or _mm_malloc(size, {needed}), or use the "
            "unaligned form. Elsewhere it may run, by luck"
        )
    elif not is_promised:
        problem = (
            f"{owner.name or 'this variable'} is only promised {owner.alignment}. Align its "
            f"declaration (in C, with alignas({needed})), or use the unaligned form. Elsewhere it "
            "may run, by luck"
        )
    else:
        problem = (
            f"{pointer_text(start)} is {misses[first]} past one. "
            f"{owner.name if owner.alignment else 'A buffer'} starts aligned to "
            f"{owner.alignment or 64} bytes; for any other address, use the unaligned form"
        )
    message = f"{effects.who} needs an address aligned to {needed} bytes, and {problem}."
    raise AccessError(message, int(access.lanes[first]), owner, start - owner.address)


def read(accesses: list[Access], pass_thru: Data) -> Data:
    """What a gather gave, now or at any later time."""
    parts = [each.buffer.at(each.version).read(each.offsets, each.element) for each in accesses]
    if len(parts) == 1 and len(parts[0].bits) == len(pass_thru.bits):
        return parts[0]
    lanes = np.arange(len(pass_thru.bits))
    if accesses:
        on = np.concatenate([access.lanes for access in accesses])
        lanes[on] = len(lanes) + np.arange(len(on))
    return Data.joined([pass_thru, *parts]).take(lanes)


def _gather(node: Node, effects: Effects, *operands: Data) -> Data:
    (pass_thru,), places = node.split(operands)
    return read(_check(node, effects, *places), pass_thru)


def _scatter(node: Node, effects: Effects, *operands: Data) -> None:
    (value,), places = node.split(operands)
    for access in _check(node, effects, *places):
        access.buffer.write(access.offsets, value.take(access.lanes))


def _advance(_: Node, __: Effects, pointers: Data, offsets: Data) -> Data:
    moved = pointers.bits + offsets.bits
    strayed = window(moved) != window(pointers.bits)  # it must never reach another buffer
    if not (pointers.is_defined and offsets.is_defined):
        strayed |= pointers.undefined | offsets.undefined
    return Data.marked(moved).undefined_at(strayed, POISON)


_PLACES: dict[str, Role] = {"base": "control", "offsets": "control", "mask": "control"}
GATHER = Primitive("gather", _PLACES | {"lanes": "fallback"}, _gather, moves=True, pure=False)
SCATTER = Primitive("scatter", _PLACES | {"lanes": "data"}, _scatter, moves=True, pure=False)
ADVANCE = Primitive("advance", {"base": "data", "offsets": "data"}, _advance, lanewise=True)


def _operands(
    base: Value, offsets: Value | ArrayLike, mask: Value | ArrayLike, shape: Shape
) -> tuple[Value, Value, Value]:
    offsets = convert(offsets, I64) if isinstance(offsets, Value) else constant(offsets, I64)
    mask = mask if isinstance(mask, Value) else constant(mask, I1)
    assert base.element.pointee and mask.element is I1
    base = broadcast(base, shape) if base.shape else base
    return base, broadcast(offsets, shape), broadcast(mask, shape)


def gather(
    base: Value,
    offsets: Value | ArrayLike,
    mask: Value | ArrayLike,
    pass_thru: Value,
    align: int = 1,
) -> Value:
    """Lane i comes from `offsets[i]` bytes after `base` if its mask is on, else from `pass_thru`.

    `base` is one pointer or one for each lane, and is what `align` applies to. Offsets and mask
    are values or plain arrays. Give several registers as the rows of one 2-D value, so that an
    error can name the register and the lane.
    """
    operands = _operands(base, offsets, mask, pass_thru.shape)
    return GATHER.emit(pass_thru.type, *operands, pass_thru, attribute=align)


def scatter(
    base: Value, offsets: Value | ArrayLike, mask: Value | ArrayLike, value: Value, align: int = 1
) -> None:
    """The reverse of `gather`. Lanes are stored in order; if one is bad, none is."""
    SCATTER.emit_effect(*_operands(base, offsets, mask, value.shape), value, attribute=align)


def consecutive(type: Type) -> Array:
    """The byte offsets of lanes that lie side by side."""
    return np.arange(type.lanes).reshape(type.shape) * type.element.size


def load(base: Value, type: Type, align: int = 1) -> Value:
    return gather(base, consecutive(type), True, filled(type, ZERO), align)


def store(base: Value, value: Value, align: int = 1) -> None:
    scatter(base, consecutive(value.type), True, value, align)


def advance(pointers: Value, offsets: Value) -> Value:
    """Move pointers by a number of bytes."""
    shape = np.broadcast_shapes(pointers.shape, offsets.shape)
    operands = broadcast(pointers, shape), broadcast(convert(offsets, I64), shape)
    return ADVANCE.emit(Type(pointers.element, shape), *operands)

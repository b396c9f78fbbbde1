"""The intrinsics that touch memory: masked accesses, copies, fills and lifetimes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from vectutor.core.instruction import Instruction
from vectutor.core.moves import freeze
from vectutor.core.recipe import Returned
from vectutor.core.value import Value, Vec
from vectutor.isa import clauses
from vectutor.isa.llvm import memory as llvm
from vectutor.isa.vector import memory
from vectutor.isa.vector.alignment import aligned
from vectutor.read.llvm import addressing
from vectutor.read.llvm.attributes import checked_alignment
from vectutor.read.llvm.call_site import CallSite, IntrinsicReader
from vectutor.read.llvm.scope import known_integer, shown_element, with_element
from vectutor.support.errors import VectutorError
from vectutor.support.types import I1

Access = Instruction[Returned]


def _masked(access: Access, call: CallSite, at: Value, lanes: Value, *rest: Value) -> Returned:
    """Before LLVM 22, an alignment stood in front of the mask."""
    if not at.element.pointee:
        raise VectutorError(f"An address is needed here, not {at.type}.")
    *stated, mask = rest
    if (
        isinstance(mask, Vec) and not mask.data.is_defined
    ):  # it may be anything, and is taken as off
        call.scope.builder.drop("an undefined mask")
    mask = with_element(freeze(mask) if isinstance(mask, Vec) else mask, I1)
    at = with_element(at, lanes.element.pointer)
    align = checked_alignment(known_integer(stated[0]) or 1) if stated else max(call.alignments)
    if access in (memory.maskedload, memory.maskedstore) and align > lanes.element.size:
        access, align = aligned(access, align), 1
    # A vector of pointers is a gather's base, and every index is then 0.
    result = access(at, *([0] if at.shape else []), mask, lanes)
    call.scope.promise_aligned(at, align, mask)  # as for a scalar, no hardware traps on a lane's
    return result


def _masked_load(load: Access, call: CallSite, at: Value, *others: Value) -> Returned:
    if len(others) not in (2, 3):
        raise VectutorError("A masked load takes an address, a mask and a pass-through.")
    pass_thru = with_element(others[-1], shown_element(at, others[-1].element))
    result = _masked(load, call, at, pass_thru, *others[:-1])
    assert isinstance(result, Value)
    call.scope.promise(result, clauses.whole_lanes)
    return result


def _masked_store(store: Access, call: CallSite, v: Value, at: Value, *rest: Value) -> Returned:
    if len(rest) not in (1, 2):
        raise VectutorError("A masked store takes a value, an address and a mask.")
    return _masked(store, call, at, v, *rest)


def _bytes(do: Callable[..., None], call: CallSite, *operands: Value) -> None:
    if len(operands) < 3:
        raise VectutorError("This takes a target, a source or a byte, and a length.")
    do(call.scope, *operands[:3])
    is_empty = isinstance(operands[2], Vec) and not operands[2].data.bits.any()
    for pointer, alignment in () if is_empty else zip(operands, call.alignments, strict=False):
        call.scope.promise_aligned(pointer, alignment)
    if len(operands) > 3 and isinstance(operands[-1], Vec) and operands[-1].data.bits.any():
        call.scope.drop("volatile")
    if do is not addressing.fill:
        call.scope.drop("memcpy")  # of bytes that may be a pointer's


def _lifetime(mark: Access, call: CallSite, first: Value, *rest: Value) -> None:
    """Before LLVM 22, a size stood in front of the pointer, which could be any."""
    pointer = (first, *rest)[-1]
    if pointer in call.scope.on_stack:
        mark(pointer)
    else:
        call.scope.drop("llvm.lifetime")


ON_MEMORY: dict[str, IntrinsicReader] = {
    "masked.load": partial(_masked_load, memory.maskedload),
    "masked.gather": partial(_masked_load, memory.gather),
    "masked.expandload": partial(_masked_load, memory.expandload),
    "masked.store": partial(_masked_store, memory.maskedstore),
    "masked.scatter": partial(_masked_store, memory.scatter),
    "masked.compressstore": partial(_masked_store, memory.compressstore),
    **dict.fromkeys(["memcpy", "memcpy.inline"], partial(_bytes, addressing.copy_apart)),
    **dict.fromkeys(["memset", "memset.inline"], partial(_bytes, addressing.fill)),
    "memmove": partial(_bytes, addressing.copy_overlapping),
    "lifetime.start": partial(_lifetime, llvm.lifetime_start),
    "lifetime.end": partial(_lifetime, llvm.lifetime_end),
}

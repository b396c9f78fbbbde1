"""The ops of the memref and vector dialects that load and store."""

from collections.abc import Callable, Sequence
from typing import Any

from vectutor import vector
from vectutor.core import indexing
from vectutor.core.value import Value
from vectutor.isa.vector import memory, memref_checks, runtime
from vectutor.isa.vector.alignment import aligned
from vectutor.isa.vector.signless import CASTS
from vectutor.support.errors import VectutorError
from vectutor.support.types import I64, Shape

from .masking import where_on
from .memref import Index, Memref, as_value, dense_strides
from .statement import OpResults, Statement, reads


def _walk(memref: Memref, shape: Shape) -> dict[str, Any]:
    """The strides of an n-D load or store. The innermost stride is always 1."""
    if len(shape) < 2:
        return {}
    strides = dense_strides(memref.type.padded) or (*memref.strides[:-1], 1)
    return {"sizes": (), "strides": strides[-len(shape) :]}


def _want_no_gaps(s: Statement, memref: Memref, shape: Shape) -> None:
    stride = memref.strides[-1] if memref.strides and shape[-1] > 1 else 1
    needs = "the elements of a row must lie side by side; a transfer or a gather can leave gaps"
    if isinstance(stride, Value):
        runtime.check(stride == 1, needs)
    elif stride != 1:
        raise VectutorError(f"{s.name} cannot have a last stride of {stride}: {needs}.")


def _start(s: Statement, memref: Memref, indices: Sequence[Index], shape: Shape) -> Index:
    """Where a load or a store of this shape begins, in elements."""
    packing = s.function.unit.packing
    if memref.type.padded or not shape:
        packing.by_element(memref.type.element.type)
        return memref.distance_inside(indices)
    _want_no_gaps(s, memref, shape)
    start = memref.distance(indices)
    at_first = memref.is_whole and isinstance(start, int) and not start
    packing.by_vector(memref.type.element.type.element, shape, is_plain=at_first)
    return start


def _alignment(s: Statement, memref: Memref) -> int:
    """What the op needs of its address, or 1 if every element of any memref has that."""
    element = memref.type.element
    needed = s.attributes.alignment() or element.alignment
    return needed if needed > element.type.element.size else 1


def _scalar_place(memref: Memref, start: Index, alignment: int) -> tuple[Value, Index]:
    """A pointer and an index. An alignment is that of the pointer, so then the index is in it."""
    return (memref.pointer, memref.in_lanes(start)) if alignment == 1 else (memref.moved(start), 0)


def load(s: Statement, memref: Memref, indices: Sequence[Index], shape: Shape) -> Value:
    start, alignment = _start(s, memref, indices, shape), _alignment(s, memref)
    if not shape:
        return aligned(indexing.load, alignment)(*_scalar_place(memref, start, alignment))
    return aligned(memory.load, alignment)(memref.moved(start), shape, **_walk(memref, shape))


def store(s: Statement, value: Value, memref: Memref, indices: Sequence[Index]) -> None:
    start, alignment = _start(s, memref, indices, value.shape), _alignment(s, memref)
    if not value.shape:
        aligned(indexing.store, alignment)(*_scalar_place(memref, start, alignment), value)
    else:
        aligned(memory.store, alignment)(value, memref.moved(start), **_walk(memref, value.shape))


def want_element(s: Statement, value: Value, memref: Memref) -> None:
    if value.type != memref.type.element.type:
        raise VectutorError(f"{s.name} cannot put {value.type} in {memref.type}.")


def _want_scalars(s: Statement, memref: Memref) -> None:
    if memref.type.padded:
        raise VectutorError(f"{s.name} is not supported on a memref of vectors.")


@reads("memref.load", "vector.load")
def _load(s: Statement) -> OpResults:
    (memref,) = s.operands("m")
    type = s.result if s.name == "vector.load" else memref.type.element.type
    return load(s, memref, s.indices(), type.shape)


@reads("memref.store", "vector.store")
def _store(s: Statement) -> None:
    value, memref = s.operands("vm")
    if s.name == "memref.store":
        want_element(s, value, memref)
    store(s, value, memref, s.indices())


def _instruction(s: Statement, memref: Memref) -> Callable[..., OpResults]:
    return aligned(getattr(memory, s.name.removeprefix("vector.")), _alignment(s, memref))


@reads("vector.maskedload", "vector.maskedstore", "vector.expandload", "vector.compressstore")
def _masked(s: Statement) -> OpResults:
    memref, mask, lanes = s.operands("mvv")
    shape = lanes.shape or (1,)
    _want_scalars(s, memref)
    _want_no_gaps(s, memref, shape)
    s.function.unit.packing.by_vector(lanes.element, shape)
    rows = zip(memref.strides[-2::-1], dense_strides(shape)[-2::-1], strict=False)
    if any(isinstance(stride, Value) or stride != dense for stride, dense in rows):
        raise VectutorError(f"{s.name} is supported in n-D only for whole rows of {memref.type}.")
    return _instruction(s, memref)(memref.at(s.indices()), mask, lanes)


@reads("vector.gather", "vector.scatter")
def _indexed(s: Statement) -> OpResults:
    (memref, mask, lanes), picks = s.operands("mvv"), s.values(s.bracketed(which=1))
    _want_scalars(s, memref)
    s.function.unit.packing.by_element(memref.type.element.type)
    if len(picks) != 1 or not picks[0].element.is_integer:
        raise VectutorError(f"{s.name} needs one vector of integers in its second brackets.")
    (indices,), stride = picks, memref.strides[-1] if memref.strides else 1
    has_gaps = isinstance(stride, Value) or stride != 1
    with s.function.builder.labelled("offsets"):
        if indices.element.bits < 64 and (has_gaps or not indices.element.signed):
            indices = CASTS["arith.extsi"](indices, I64)  # to LLVM, any index has a sign
        if has_gaps:  # the indices count the view's own elements
            indices = s.function.builder.view(indices, I64) * as_value(stride)
    mask, lanes = where_on(s, mask, False), where_on(s, lanes, 0)  # 0 as MLIR lowers it
    base = memref.at(s.indices())
    if _alignment(s, memref) > 1:  # which each lane's own address needs
        return _instruction(s, memref)(base + indices, 0, mask, lanes)
    return _instruction(s, memref)(base, indices, mask, lanes)


def _transfer(s: Statement, memref: Memref, shape: Shape, mask: Value | None) -> list[Any]:
    _want_scalars(s, memref)
    if mask is not None and s.mask is not None:
        raise VectutorError(f"{s.name} cannot have a mask of its own inside vector.mask.")
    mask = s.mask if mask is None else mask
    if mask is not None and not shape:
        raise VectutorError(f"{s.name} of a 0-D vector is not supported with a mask.")
    s.function.unit.packing.by_vector(memref.type.element.type.element, shape)
    has_map = "permutation_map" in s.attributes
    permutation = s.attributes.map("permutation_map").picks() if has_map else None
    in_bounds = s.attributes.truths("in_bounds") if "in_bounds" in s.attributes else None
    is_plain = memref.is_whole and all(isinstance(size, int) for size in memref.sizes[1:])
    return [permutation, mask, memref.sizes, None if is_plain else memref.strides, in_bounds]


@reads("vector.transfer_read")
def _transfer_read(s: Statement) -> OpResults:
    memref, padding, mask = s.operands("mv?")
    how = _transfer(s, memref, s.result.shape, mask)
    if not s.result.shape:
        return load(s, memref, s.indices(), ())
    return vector.transfer_read(memref.pointer, s.indices(), s.result.shape, padding, *how)


@reads("vector.transfer_write")
def _transfer_write(s: Statement) -> None:
    value, memref, mask = s.operands("vm?")
    how = _transfer(s, memref, value.shape, mask)
    if not value.shape:
        store(s, value, memref, s.indices())
    else:
        vector.transfer_write(value, memref.pointer, s.indices(), *how)


@reads("memref.copy")
def _copy(s: Statement) -> None:
    source, target = s.operands("mm")
    shape = source.type.shape
    if not shape or None in shape or shape != target.type.shape or source.type.padded:
        raise VectutorError(f"{s.name} is supported between memrefs of scalars of one known shape.")
    s.function.unit.packing.by_element(source.type.element.type)
    if 0 in shape:
        return
    strides = source.strides, target.strides
    memref_checks.require_apart(source.pointer, target.pointer, shape, *strides)
    lanes = vector.load(source.pointer, shape, (), source.strides)
    vector.store(lanes, target.pointer, (), target.strides)

"""The memref dialect, and the vector ops that touch memory."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from vectutor import vector
from vectutor.core import indexing
from vectutor.core.value import Value
from vectutor.isa.vector import runtime
from vectutor.support.errors import VectutorError
from vectutor.support.types import I64, Shape

from .memref import Index, Memref, add, as_index, as_value, dense_strides, multiply, product, total
from .statement import OpResults, Statement, reads
from .unit import symbol


def _walk(memref: Memref, shape: Shape) -> dict[str, Any]:
    """The strides of an n-D load or store. The innermost stride is always 1."""
    if len(shape) < 2:
        return {}
    strides = dense_strides(memref.type.padded) or (*memref.strides[:-1], 1)
    return {"sizes": (), "strides": strides[-len(shape) :]}


def load(memref: Memref, indices: Sequence[Index], shape: Shape) -> Value:
    if not shape:
        return indexing.load(memref.pointer, memref.in_lanes(memref.distance(indices)))
    return vector.load(memref.at(indices), shape, **_walk(memref, shape))


def store(value: Value, memref: Memref, indices: Sequence[Index]) -> None:
    if not value.shape:
        indexing.store(memref.pointer, memref.in_lanes(memref.distance(indices)), value)
    else:
        vector.store(value, memref.at(indices), **_walk(memref, value.shape))


def want_element(s: Statement, value: Value, memref: Memref) -> None:
    if value.type != memref.type.element.type:
        raise VectutorError(f"{s.name} cannot put {value.type} in {memref.type}.")


@reads("memref.load", "vector.load")
def _load(s: Statement) -> OpResults:
    (memref,) = s.operands("m")
    type = s.result if s.name == "vector.load" else memref.type.element.type
    return load(memref, s.indices(), type.shape)


@reads("memref.store", "vector.store")
def _store(s: Statement) -> None:
    value, memref = s.operands("vm")
    if s.name == "memref.store":
        want_element(s, value, memref)
    store(value, memref, s.indices())


@reads("vector.maskedload", "vector.maskedstore", "vector.expandload", "vector.compressstore")
@reads("vector.gather", "vector.scatter")
def _masked(s: Statement) -> OpResults:
    memref, mask, lanes = s.operands("mvv")
    picks = s.values(s.bracketed(which=1)) if s.name in ("vector.gather", "vector.scatter") else []
    instruction: Callable[..., OpResults] = getattr(vector, s.name.removeprefix("vector."))
    return instruction(memref.at(s.indices()), *picks, mask, lanes)


def _transfer(s: Statement, memref: Memref, mask: Value | None) -> list[Any]:
    if memref.type.padded:
        raise VectutorError(f"{s.name} is not supported on a memref of vectors.")
    has_map = "permutation_map" in s.attributes
    permutation = s.attributes.map("permutation_map").picks() if has_map else None
    in_bounds = s.attributes.truths("in_bounds") if "in_bounds" in s.attributes else None
    return [permutation, s.mask if mask is None else mask, memref.sizes, memref.strides, in_bounds]


@reads("vector.transfer_read")
def _transfer_read(s: Statement) -> OpResults:
    memref, padding, mask = s.operands("mv?")
    if not s.result.shape:
        return load(memref, s.indices(), ())
    how = _transfer(s, memref, mask)
    return vector.transfer_read(memref.pointer, s.indices(), s.result.shape, padding, *how)


@reads("vector.transfer_write")
def _transfer_write(s: Statement) -> None:
    value, memref, mask = s.operands("vm?")
    if not value.shape:
        store(value, memref, s.indices())
    else:
        vector.transfer_write(value, memref.pointer, s.indices(), *_transfer(s, memref, mask))


def _sizes(s: Statement, dynamic: Sequence[Index]) -> tuple[Index, ...]:
    """The sizes of the result's type, with each "?" filled in."""
    shape, remaining = s.memref_type().shape, iter(dynamic)
    if shape is None or shape.count(None) != len(dynamic):
        raise VectutorError(f'{s.name} needs a size for each "?" of {s.memref_type()}.')
    return tuple(next(remaining) if size is None else size for size in shape)


@reads("memref.alloc", "memref.alloca")
def _alloc(s: Statement) -> Memref:
    type, sizes = s.memref_type(), _sizes(s, s.indices(kind="("))
    if type.strides is not None:
        raise VectutorError(f"{s.name} is not supported with a strided layout.")
    count = product([*type.padded, *sizes])
    pointer = runtime.alloc(type.element.type.element, as_value(count), "".join(s.results))
    return Memref(type, pointer, sizes, dense_strides(sizes))


@reads("memref.get_global")
def _get_global(s: Statement) -> Memref:
    return s.function.unit.global_memref(symbol(s.head))


@reads("memref.dealloc")
def _dealloc(s: Statement) -> None:
    s.operands("m")


@reads("memref.assume_alignment")
def _assume_alignment(s: Statement) -> OpResults:
    return s.operands("m")


def _retyped(s: Statement, memref: Memref, **layout: Any) -> Memref:
    """Another view of the same memory, of the type that ends the statement."""
    type = s.memref_type()
    view = replace(memref, type=type, **layout)
    same_lanes = type.element.type.element is memref.type.element.type.element
    ranks = {
        len(view.sizes),
        len(view.strides),
        len(view.sizes if type.shape is None else type.shape),
    }
    sizes = zip(view.sizes, type.shape or (), strict=False)
    clash = any(isinstance(size, int) and said not in (None, size) for size, said in sizes)
    if not same_lanes or len(ranks) > 1 or clash:
        raise VectutorError(f"{s.name} cannot make {type} of {memref.type} in this way.")
    return view


@reads("memref.cast")
def _cast(s: Statement) -> Memref:
    return _retyped(s, *s.operands("m"))


@reads("vector.type_cast")
def _type_cast(s: Statement) -> Memref:
    return _retyped(s, *s.operands("m"), sizes=(), strides=())


@reads("memref.reinterpret_cast")
def _reinterpret_cast(s: Statement) -> Memref:
    (memref,), (offsets, sizes, strides) = s.operands("m"), map(s.indices, range(3))
    offset = total(offsets)
    pointer = memref.moved(add(offset, multiply(memref.offset, -1)))
    layout = {"sizes": tuple(sizes), "strides": tuple(strides), "offset": offset}
    return _retyped(s, memref, pointer=pointer, **layout)


@reads("memref.subview")
def _subview(s: Statement) -> Memref:
    (memref,), (offsets, sizes, steps) = s.operands("m"), map(s.indices, range(3))
    if not len(sizes) == len(steps) == len(memref.sizes):
        raise VectutorError(f"{s.name} needs a size and a stride for each dimension.")
    distance, wanted = memref.distance(offsets), list(s.memref_type().shape or ())
    kept: list[tuple[Index, Index]] = []
    for size, step, stride in zip(sizes, steps, memref.strides, strict=True):
        is_one = isinstance(size, int) and size == 1
        if not is_one or wanted[len(kept) : len(kept) + 1] in ([1], [None]):
            kept.append((size, multiply(step, stride)))  # the result's type may drop a size of 1
    return _retyped(
        s,
        memref,
        pointer=memref.moved(distance),
        sizes=tuple(size for size, _ in kept),
        strides=tuple(stride for _, stride in kept),
        offset=add(memref.offset, distance),
    )


@reads("memref.collapse_shape", "memref.expand_shape")
def _reshape(s: Statement) -> Memref:
    (memref,) = s.operands("m")
    if memref.type.strides is not None:
        raise VectutorError(f"{s.name} is not supported with a strided layout.")
    if "output_shape" in s.head:
        sizes = tuple(s.indices(which=1))
    elif s.memref_type().shape == (None,):
        sizes = (product(memref.sizes),)
    else:
        sizes = _sizes(s, ())
    return _retyped(s, memref, sizes=sizes, strides=dense_strides(sizes))


@reads("memref.dim")
def _dim(s: Statement) -> Value:
    memref, axis = s.operands("mv")
    known = as_index(axis)
    if not isinstance(known, int) or known not in range(len(memref.sizes)):
        raise VectutorError(f"{s.name} needs a constant that names a dimension of {memref.type}.")
    return as_value(memref.sizes[known])


@reads("memref.copy")
def _copy(s: Statement) -> None:
    source, target = s.operands("mm")
    shape = source.type.shape
    if not shape or None in shape or shape != target.type.shape or source.type.padded:
        raise VectutorError(f"{s.name} is supported between memrefs of scalars of one known shape.")
    lanes = vector.load(source.pointer, shape, (), source.strides)
    vector.store(lanes, target.pointer, (), target.strides)


@reads("memref.extract_aligned_pointer_as_index")
def _address(s: Statement) -> OpResults:
    (memref,) = s.operands("m")
    return address_of(s, memref.moved(multiply(memref.offset, -1)))


def address_of(s: Statement, pointer: Value) -> Value:
    address = runtime.retype(pointer, I64)
    s.function.addresses[address] = pointer
    return address

"""The ops that make memrefs, and views of them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from vectutor.core.value import Value, Vec
from vectutor.isa.vector import runtime
from vectutor.support.errors import VectutorError
from vectutor.support.types import I64

from .attributes import checked_alignment
from .memref import Index, Memref, add, as_index, as_value, dense_strides, multiply, product, total
from .statement import OpResults, Statement, reads
from .symbols import symbol
from .syntax import integer, spell, tokens

_MALLOC_ALIGNMENT = 16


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
    is_on_stack, function = s.name == "memref.alloca", s.function
    usual = max(type.element.alignment, 1 if is_on_stack else _MALLOC_ALIGNMENT)
    lane = type.element.type.element
    alignment = max(s.attributes.alignment() or usual, lane.size)
    pointer = runtime.alloc(lane, as_value(count), "".join(s.results), alignment)
    if is_on_stack:
        function.stack[pointer] = function.builder.block
    return Memref(type, pointer, sizes, dense_strides(sizes), is_whole=True)


@reads("memref.get_global")
def _get_global(s: Statement) -> Memref:
    return s.function.unit.global_memref(symbol(s.head), s.function.builder)


@reads("memref.dealloc")
def _dealloc(s: Statement) -> None:
    (memref,) = s.operands("m")
    if memref.pointer in s.function.stack or isinstance(memref.pointer, Vec):
        raise VectutorError(f"{s.name} cannot free a global, or what memref.alloca made.")
    runtime.dealloc(memref.pointer)


@reads("memref.assume_alignment")
def _assume_alignment(s: Statement) -> OpResults:
    (memref,) = s.operands("m")
    number = integer(spell(tokens(s.head, "NUMBER")))
    runtime.assume_alignment(memref.pointer, checked_alignment(number))
    return [memref]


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
    """Each number in the new type is a promise, which a run checks."""
    (memref,), type = s.operands("m"), s.memref_type()
    view = _retyped(s, memref)
    if type.shape is None:
        return view
    sizes = list(view.sizes)
    for axis, said in enumerate(type.shape):
        if said is not None and isinstance(sizes[axis], Value):
            if view.is_whole and view.pointer in set(s.function.builder.program.inputs):
                # Asking with the new shape lets a default input be made to fit it.
                sizes[axis] = runtime.dim(view.pointer, (*type.shape, *type.padded), axis)
            _promise(sizes[axis], said, f"the size of dimension {axis}")
            sizes[axis] = said
    if type.strides is not None or memref.type.strides is not None or memref.type.shape is None:
        for axis, stride in enumerate(type.strides or dense_strides(sizes)):
            if type.shape[axis] != 1 and (type.strides or not view.is_whole):
                _promise(view.strides[axis], stride, f"the stride of dimension {axis}")
        _promise(view.offset, type.offset, "the offset")
    return replace(view, sizes=tuple(sizes))


def _promise(actual: Index, said: Index | None, what: str) -> None:
    if said is None or (isinstance(actual, int) and isinstance(said, int) and actual == said):
        return
    wanted = said if isinstance(said, int) else "that of rows with no gaps"
    runtime.check(as_value(actual) == as_value(said), f"{what} is not {wanted}")


@reads("vector.type_cast")
def _type_cast(s: Statement) -> Memref:
    (memref,) = s.operands("m")
    lanes = s.memref_type().element.type
    if memref.type.strides is not None:
        raise VectutorError(f"{s.name} is not supported with a strided layout.")
    if not memref.type.padded:
        s.function.unit.packing.by_vector(lanes.element, lanes.shape)
    return _retyped(s, memref, sizes=(), strides=())


@reads("memref.reinterpret_cast", keywords="to offset sizes strides")
def _reinterpret_cast(s: Statement) -> Memref:
    (memref,), (offsets, sizes, strides) = s.operands("m"), map(s.indices, range(3))
    offset = total(offsets)
    pointer = memref.moved(add(offset, multiply(memref.offset, -1)))
    layout = {"sizes": tuple(sizes), "strides": tuple(strides), "offset": offset}
    return _retyped(s, memref, pointer=pointer, is_whole=False, **layout)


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
        is_whole=False,
    )


@reads("memref.collapse_shape", "memref.expand_shape", keywords="output_shape")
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


@reads("memref.extract_aligned_pointer_as_index")
def _address(s: Statement) -> OpResults:
    (memref,) = s.operands("m")
    return address_of(s, memref.moved(multiply(memref.offset, -1)))


def address_of(s: Statement, pointer: Value) -> Value:
    address = runtime.retype(pointer, I64)
    s.function.addresses[address] = pointer
    return address

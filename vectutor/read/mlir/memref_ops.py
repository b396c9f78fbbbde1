"""The ops that make memrefs, and views of them."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from vectutor import vector
from vectutor.core.lifetime import Allocation
from vectutor.core.value import Value
from vectutor.isa.vector import memref_checks, runtime
from vectutor.support.errors import VectutorError
from vectutor.support.limits import limits
from vectutor.support.types import I64

from .attributes import checked_alignment
from .control_ops import count as counted_loop
from .memref import Index, Memref, add, as_index, as_value, dense_strides, multiply, product, total
from .statement import OpResults, Statement, reads
from .symbols import symbol
from .syntax import groups, integer, separated, spell, tokens
from .types import MemrefType, Static

_MALLOC_ALIGNMENT = 16
_LANES_A_TRIP = 16
_MOST_WAYS = 1 << 12  # of dropping dimensions; enough for any rank up to 14


def _sizes(s: Statement, dynamic: Sequence[Index]) -> tuple[Index, ...]:
    """The sizes of the result's type, with each "?" filled in."""
    shape, remaining = s.memref_type().shape, iter(dynamic)
    if shape is None or shape.count(None) != len(dynamic):
        raise VectutorError(f'{s.name} needs a size for each "?" of {s.memref_type()}.')
    return tuple(next(remaining) if size is None else size for size in shape)


@reads("memref.alloc", "memref.alloca")
def _alloc(s: Statement) -> Memref:
    return _allocated(s, s.indices(kind="("))


def _allocated(s: Statement, dynamic: Sequence[Index]) -> Memref:
    type, sizes = s.memref_type(), _sizes(s, dynamic)
    if type.strides is not None:
        raise VectutorError(f"{s.name} is not supported with a strided layout.")
    count = product([*type.padded, *sizes])
    is_on_stack = s.name == "memref.alloca"
    usual = max(type.element.alignment, 1 if is_on_stack else _MALLOC_ALIGNMENT)
    lane = type.element.type.element
    alignment = max(s.attributes.alignment() or usual, lane.size)
    allocation = Allocation(lane, "".join(s.results), alignment, "stack" if is_on_stack else "heap")
    pointer = runtime.alloc(allocation, as_value(count))
    return Memref(type, pointer, sizes, dense_strides(sizes), is_whole=True)


@reads("memref.realloc")
def _realloc(s: Statement) -> Memref:
    """It always moves, so that any use of the old memref is caught."""
    (old,), type = s.operands("m"), s.memref_type()
    is_plain = len(old.sizes) == len(type.shape or ()) == 1 and old.type.strides is None
    if not is_plain or type.element != old.type.element:
        raise VectutorError(f"{s.name} needs two 1-D memrefs of one element type, with no layout.")
    new = _allocated(s, s.indices(kind="(") if groups(s.head, "(") else [])
    with s.function.builder.labelled(""):  # each load and store keeps its own name
        _copy_lanes(s, old.pointer, new.pointer, old.in_lanes(_smaller(*old.sizes, *new.sizes)))
    runtime.dealloc(old.pointer)
    freeing: Any = s.function.builder.block.ops[-1]
    freeing.label = s.name
    return new


def _smaller(a: Index, b: Index) -> Index:
    if isinstance(a, int) and isinstance(b, int):
        return min(a, b)
    return vector.minimum(as_value(a), as_value(b))


def _copy_lanes(s: Statement, source: Value, target: Value, lanes: Index) -> None:
    """In one step if the number is known, and else in a loop."""
    if isinstance(lanes, int) and lanes <= limits.lanes:
        if lanes > 0:
            vector.store(vector.load(source, lanes), target)
        return

    def trip(done: Value, _: object, again: Any) -> None:
        on = vector.create_mask([as_value(lanes) - done], _LANES_A_TRIP)
        vector.maskedstore(target + done, on, vector.maskedload(source + done, on, 0))
        again(s, [])

    counted_loop(s, [as_value(bound) for bound in (0, lanes, _LANES_A_TRIP)], [], [], trip)


@reads("memref.get_global")
def _get_global(s: Statement) -> Memref:
    return s.function.unit.global_memref(symbol(s.head), s.function.builder)


@reads("memref.dealloc")
def _dealloc(s: Statement) -> None:
    (memref,) = s.operands("m")
    runtime.dealloc(memref.pointer)


@reads("memref.assume_alignment")
def _assume_alignment(s: Statement) -> OpResults:
    (memref,) = s.operands("m")
    number = integer(spell(tokens(s.head, "NUMBER")))
    memref_checks.assume_alignment(memref.pointer, checked_alignment(number))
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
    memref_checks.require_equal(as_value(actual), as_value(said), f"{what} is not {wanted}")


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
    distance, strides = memref.distance(offsets), list(map(multiply, steps, memref.strides))
    for axis, numbers in enumerate(zip(offsets, sizes, steps, memref.sizes, strict=True)):
        if not _is_known_inside(*numbers):
            problem = f"goes outside dimension {axis} of {memref.type}"
            memref_checks.require_inside(*map(as_value, numbers), problem)
    written = separated(s.bracketed(which=1))  # to the type, %c1 is not 1
    static = [None if tokens(text, "VALUE") else integer(spell(text)) for text in written]
    kept = _kept_axes(s.memref_type(), static, strides)
    return _retyped(
        s,
        memref,
        pointer=memref.moved(distance),
        sizes=tuple(sizes[axis] for axis in kept),
        strides=tuple(strides[axis] for axis in kept),
        offset=add(memref.offset, distance),
        is_whole=False,
    )


def _is_known_inside(*numbers: Index) -> bool:
    if len(known := [each for each in numbers if isinstance(each, int)]) < len(numbers):
        return False
    offset, size, step, room = known
    return size > 0 and all(0 <= end < room for end in (offset, offset + (size - 1) * step))


def _kept_axes(type: MemrefType, sizes: Sequence[Static], strides: Sequence[Index]) -> list[int]:
    """A subview may drop dimensions of size 1. Its type's sizes, and then strides, tell which."""
    axes, shape = range(len(sizes)), type.shape or ()
    ones = [axis for axis in reversed(axes) if sizes[axis] == 1]
    ways = itertools.combinations(ones, max(len(sizes) - len(shape), 0))
    known_strides = [stride if isinstance(stride, int) else None for stride in strides]

    def misses(actual: Sequence[Static], said: Sequence[Static], kept: list[int]) -> int:
        return sum(actual[axis] != number for axis, number in zip(kept, said, strict=False))

    return min(
        ([axis for axis in axes if axis not in way] for way in itertools.islice(ways, _MOST_WAYS)),
        key=lambda it: (misses(sizes, shape, it), misses(known_strides, type.strides or (), it)),
        default=list(axes),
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

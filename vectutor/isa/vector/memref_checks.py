"""What MLIR promises of a memref and its views. A run stops where a promise is broken."""

import functools
import operator

from vectutor.core import moves
from vectutor.core.indexing import byte_offsets
from vectutor.core.instruction import instruction
from vectutor.core.operators import unsigned
from vectutor.core.parameters import Address, Operand, Parameter
from vectutor.core.value import Value, constant
from vectutor.isa.parameters import Integers, Numbers, Sizes, index
from vectutor.support.types import I64, U64, Shape

from .memory import block_offsets


@instruction(
    "memref.assume_alignment", Address("base"), Parameter("alignment"), kind="check", quiet=True
)
def assume_alignment(base: Value, alignment: int) -> None:
    """Stop unless the address is aligned."""
    # A buffer lies where it has only the alignment that it is promised, so luck has no part here.
    is_aligned = (unsigned(base) & (alignment - 1)) == 0
    moves.require(is_aligned, f"has an address that is not sure to be aligned to {alignment} bytes")


@instruction(
    "memref.locate",
    *(Integers(name, None, True) for name in ("indices", "sizes", "strides")),
    Parameter("memref"),
    kind="check",
    quiet=True,
)
def locate(indices: Numbers, sizes: Numbers, strides: Numbers, memref: str) -> Value:
    """Count the elements before this one, and stop if an index is outside its dimension."""
    # There are sizes only for the last dimensions, which are the ones to check.
    for axis, size in enumerate(sizes, len(indices) - len(sizes)):
        inside = unsigned(index(indices[axis])) < unsigned(index(size))
        moves.require(inside, f"has an index outside dimension {axis} of {memref}")
    terms = (index(at) * index(stride) for at, stride in zip(indices, strides, strict=True))
    return functools.reduce(operator.add, terms)


@instruction(
    "memref.require_equal",
    Operand("actual", I64),
    Operand("promised", I64),
    Parameter("problem"),
    kind="check",
    quiet=True,
)
def require_equal(actual: Value, promised: Value, problem: str) -> None:
    """Stop unless a size, stride or offset is what a type says."""
    moves.require(actual == promised, f"failed: {problem}")


@instruction(
    "memref.require_inside",
    *(Operand(name, I64) for name in ("offset", "size", "step", "room")),
    Parameter("problem"),
    kind="check",
    quiet=True,
)
def require_inside(offset: Value, size: Value, step: Value, room: Value, problem: str) -> None:
    """Stop unless a slice is empty, or lies within its dimension."""
    first, last = (unsigned(end) < unsigned(room) for end in (offset, offset + (size - 1) * step))
    moves.require((size == 0) | (first & last & (size > 0)), problem)


@instruction(
    "memref.require_apart",
    Address("source"),
    Address("target"),
    Sizes("shape"),
    *(Integers(name, None, True) for name in ("source_strides", "target_strides")),
    kind="check",
    quiet=True,
)
def require_apart(source: Value, target: Value, shape: Shape, *strides: Numbers) -> None:
    """Stop if an element of the source is another element of the target."""
    read, written = (
        unsigned(base) + unsigned(block_offsets(base, shape, None, steps))
        for base, steps in zip((source, target), strides, strict=True)
    )
    # Whole rows of the target are taken from each distance, the longest first, to leave nothing.
    left, axes = read - unsigned(target), list(zip(strides[1], shape, strict=True))
    if all(isinstance(stride, int) for stride, _ in axes):
        axes.sort(key=lambda axis: -abs(axis[0]))
    steps = [(byte_offsets(target, index(stride)), size) for stride, size in axes]
    for step, size in steps:  # distances count from the lowest address
        left += unsigned(moves.select(step < 0, -step * (size - 1), step * 0))
    for signed_step, size in steps:
        step = unsigned(abs(signed_step))
        rows = left // moves.select(step == 0, step + 1, step)
        left -= moves.select(rows < size, rows, constant(size - 1, U64, shape)) * step
    moves.require((left != 0) | (read == written), "has a source and a target that overlap")

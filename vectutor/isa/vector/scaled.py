"""Gather and scatter as a code generator has them: a scale in bytes, and lanes that may be wider
than the memory's elements. MLIR has no such ops; only rewrite rules make them."""

from vectutor.core import access
from vectutor.core.arithmetic import convert
from vectutor.core.instruction import instruction
from vectutor.core.moves import select
from vectutor.core.origin import ZERO
from vectutor.core.parameters import Operand, Parameter
from vectutor.core.value import Value, filled
from vectutor.support.types import I64, Type

_WHERE = Operand("base"), Operand("indices"), Parameter("scale"), Operand("mask")


@instruction("scaled_gather", *_WHERE, Operand("pass_thru"), kind="gather")
def scaled_gather(base: Value, indices: Value, scale: int, mask: Value, pass_thru: Value) -> Value:
    """Each lane that is on loads one element from base + index × scale bytes, extended to fill
    it."""
    stored, offsets = base.element.pointee, convert(indices, I64) * scale
    assert stored
    if stored is pass_thru.element:
        return access.gather(base, offsets, mask, pass_thru)
    narrow = access.gather(base, offsets, mask, filled(Type(stored, mask.shape), ZERO))
    return select(mask, convert(narrow, pass_thru.element), pass_thru)


@instruction("scaled_scatter", *_WHERE, Operand("value"), kind="scatter")
def scaled_scatter(base: Value, indices: Value, scale: int, mask: Value, value: Value) -> None:
    """Each lane that is on stores at base + index × scale bytes, cut down to one element."""
    assert base.element.pointee
    access.scatter(base, convert(indices, I64) * scale, mask, convert(value, base.element.pointee))

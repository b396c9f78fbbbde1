"""Gather and scatter as a code generator has them: a scale in bytes, and lanes that may be wider
than the memory's elements. MLIR has no such ops; only rewrite rules make them."""

from vectutor.core import access
from vectutor.core.arithmetic import convert
from vectutor.core.instruction import Instruction
from vectutor.core.moves import select
from vectutor.core.origin import ZERO
from vectutor.core.parameters import Operand, Parameter
from vectutor.core.types import I64, Type
from vectutor.core.value import Value, filled


def _gather(base: Value, indices: Value, scale: int, mask: Value, pass_thru: Value) -> Value:
    stored, offsets = base.element.pointee, convert(indices, I64) * scale
    assert stored
    if stored is pass_thru.element:
        return access.gather(base, offsets, mask, pass_thru)
    narrow = access.gather(base, offsets, mask, filled(Type(stored, mask.shape), ZERO))
    return select(mask, convert(narrow, pass_thru.element), pass_thru)


def _scatter(base: Value, indices: Value, scale: int, mask: Value, value: Value) -> None:
    assert base.element.pointee
    access.scatter(base, convert(indices, I64) * scale, mask, convert(value, base.element.pointee))


_WHERE = Operand("base"), Operand("indices"), Parameter("scale"), Operand("mask")
scaled_gather = Instruction(
    "scaled_gather",
    (*_WHERE, Operand("pass_thru")),
    _gather,
    "Each lane that is on loads one element from base + index × scale bytes, extended to fill it.",
    kind="gather",
)
scaled_scatter = Instruction(
    "scaled_scatter",
    (*_WHERE, Operand("value")),
    _scatter,
    "Each lane that is on stores at base + index × scale bytes, cut down to one element.",
    kind="scatter",
)

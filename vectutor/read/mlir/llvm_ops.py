"""The few ops of the LLVM dialect that `to_mlir`, or MLIR's lowering of a transpose, writes."""

import re

from vectutor import vector
from vectutor.core import indexing
from vectutor.core.origin import ZERO
from vectutor.core.value import Value, filled
from vectutor.isa.llvm.arithmetic import freeze
from vectutor.isa.vector import runtime
from vectutor.support.errors import VectutorError
from vectutor.support.types import I64, U8, Element, Type

from .memref import as_value
from .memref_ops import address_of
from .statement import OpResults, Statement, reads
from .syntax import separated, tokens
from .types import POINTER, ValueType, read_type


def _pointing_at(s: Statement, pointer: Value, element: Element) -> Value:
    if not pointer.element.pointee:
        raise VectutorError(f"{s.name} wants an !llvm.ptr, not {pointer.type}.")
    return s.function.builder.view(pointer, element.pointer)


@reads("llvm.mlir.zero")
def _zero(s: Statement) -> Value:
    return filled(s.result, ZERO)


@reads("llvm.freeze")
def _freeze(s: Statement) -> OpResults:
    return freeze(*s.operands("v"))


@reads("llvm.inline_asm", keywords="asm_dialect intel")
def _blend(s: Statement) -> OpResults:
    """MLIR's AVX2 transpose writes its blends as assembly, so that LLVM cannot undo them."""
    code = "".join(tokens(s.head, "STRING"))
    blend = re.fullmatch(r'"vblendps \$0, \$1, \$2, (0x[0-9a-fA-F]{1,2})""=x,x,x"', code)
    if not blend or "intel" not in s.head or s.result != Type.of("f32", 8):
        raise VectutorError(
            "Inline assembly is not supported, but for vblendps on 8 × f32 in Intel's syntax."
        )
    mask = [lane + 8 * ((int(blend[1], 16) >> lane) & 1) for lane in range(8)]
    s.function.builder.label = "vblendps"
    return vector.shuffle(*s.operands("vv"), mask)


@reads("llvm.ptrtoint")
def _to_integer(s: Statement) -> OpResults:
    return address_of(s, _pointing_at(s, s.operands("v")[0], U8))


@reads("llvm.inttoptr")
def _to_pointer(s: Statement) -> OpResults:
    (address,) = s.operands("v")
    if address.element is not I64:
        raise VectutorError(f"{s.name} is supported from i64, not from {address.element}.")
    if address in s.function.addresses:  # so that a proof can tell which buffer this is
        return s.function.builder.view(s.function.addresses[address], POINTER)
    return runtime.retype(address, POINTER)


@reads("llvm.getelementptr")
def _getelementptr(s: Statement) -> OpResults:
    *others, last = separated(s.signature) or [[]]
    unit, steps = read_type(last, s.aliases), separated(s.bracketed())
    s.signature = s.signature[: -len(last) - 1]
    if not isinstance(unit, ValueType) or unit.is_vector or len(steps) != 1 or not others:
        raise VectutorError(f"{s.name} is supported with one index, over scalars.")
    base = _pointing_at(s, s.operands("v")[0], unit.type.element)
    (distance,) = s.values(steps[0][:1]) or [as_value(s.index(steps[0]))]
    return s.function.builder.view(base + distance, POINTER)


@reads("llvm.load")
def _load(s: Statement) -> OpResults:
    pointer = _pointing_at(s, s.operands("v")[0], s.result.element)
    s.function.unit.packing.by_vector(s.result.element, s.result.shape)
    return vector.load(pointer, s.result.shape) if s.result.shape else indexing.load(pointer, 0)


@reads("llvm.store")
def _store(s: Statement) -> OpResults:
    value, opaque = s.operands("vv")
    pointer = _pointing_at(s, opaque, value.element)
    s.function.unit.packing.by_vector(value.element, value.shape)
    return vector.store(value, pointer) if value.shape else indexing.store(pointer, 0, value)


@reads("llvm.intr.masked.gather")
def _gather(s: Statement) -> OpResults:
    pointers, mask, pass_thru = s.operands("vvv")
    s.function.unit.packing.by_element(Type(pass_thru.element))
    return vector.gather(_pointing_at(s, pointers, pass_thru.element), 0, mask, pass_thru)


@reads("llvm.intr.masked.scatter")
def _scatter(s: Statement) -> None:
    value, pointers, mask = s.operands("vvv")
    s.function.unit.packing.by_element(Type(value.element))
    vector.scatter(_pointing_at(s, pointers, value.element), 0, mask, value)

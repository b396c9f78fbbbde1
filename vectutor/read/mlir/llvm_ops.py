"""The few ops of the LLVM dialect that `to_mlir`, or MLIR's lowering of a transpose, writes."""

import re

from vectutor import vector
from vectutor.core import indexing
from vectutor.core.instruction import Instruction
from vectutor.core.origin import ZERO
from vectutor.core.recipe import Returned
from vectutor.core.value import Value, filled
from vectutor.isa.llvm.arithmetic import freeze
from vectutor.isa.llvm.memory import lifetime_end, lifetime_start
from vectutor.isa.vector import memory, runtime
from vectutor.isa.vector.alignment import aligned
from vectutor.support.errors import VectutorError
from vectutor.support.types import I64, U8, Element, Type

from .memref import as_value
from .memref_ops import address_of
from .statement import OpResults, Statement, reads
from .syntax import separated, tokens
from .types import POINTER, ValueType, read_type

# to_mlir's note of what happens to a buffer that it knows only by a pointer.
_LIFE = "vectutor.life"
_EVENTS = {"start": lifetime_start, "end": lifetime_end, "free": runtime.dealloc}
_ORDERINGS = "unordered monotonic acquire release seq_cst syncscope"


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
    pointer = _pointing_at(s, s.operands("v")[0], U8)
    if _LIFE in s.attributes:
        if (event := s.attributes.word(_LIFE)) not in _EVENTS:
            raise VectutorError(f"{_LIFE} is one of {', '.join(_EVENTS)}.")
        _EVENTS[event](pointer)
    return address_of(s, pointer)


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
    s.drop("inbounds", "nusw", "nuw")
    *others, last = separated(s.signature) or [[]]
    unit, steps = read_type(last, s.aliases), separated(s.bracketed())
    s.signature = s.signature[: -len(last) - 1]
    if not isinstance(unit, ValueType) or unit.is_vector or len(steps) != 1 or not others:
        raise VectutorError(f"{s.name} is supported with one index, over scalars.")
    base = _pointing_at(s, s.operands("v")[0], unit.type.element)
    (distance,) = s.values(steps[0][:1]) or [as_value(s.index(steps[0]))]
    return s.function.builder.view(base + distance, POINTER)


def _alignment(s: Statement, type: Type) -> int:
    """With none stated, LLVM assumes the type's own."""
    return s.attributes.alignment() or ValueType(type).alignment


def _accessed(s: Statement, pointer: Value, type: Type) -> Value:
    s.drop("volatile", "atomic", "invariant", "invariant_group")
    s.function.unit.packing.by_vector(*type)
    return _pointing_at(s, pointer, type.element)


@reads("llvm.load", keywords=_ORDERINGS)
def _load(s: Statement) -> OpResults:
    pointer, alignment = _accessed(s, s.operands("v")[0], s.result), _alignment(s, s.result)
    if s.result.shape:
        return aligned(memory.load, alignment)(pointer, s.result.shape)
    return aligned(indexing.load, alignment)(pointer, 0)


@reads("llvm.store", keywords=_ORDERINGS)
def _store(s: Statement) -> OpResults:
    value, opaque = s.operands("vv")
    pointer, alignment = _accessed(s, opaque, value.type), _alignment(s, value.type)
    if value.shape:
        return aligned(memory.store, alignment)(value, pointer)
    return aligned(indexing.store, alignment)(pointer, 0, value)


@reads("llvm.intr.masked.gather", "llvm.intr.masked.scatter")
def _indexed(s: Statement) -> OpResults:
    operands, is_gather = s.operands("vvv"), s.name.endswith("gather")
    pointers, mask, lanes = operands if is_gather else (*operands[1:], operands[0])
    one = Type(lanes.element)
    instruction: Instruction[Returned] = memory.gather if is_gather else memory.scatter
    return aligned(instruction, _alignment(s, one))(_accessed(s, pointers, one), 0, mask, lanes)

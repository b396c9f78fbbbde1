"""LLVM's instructions that make addresses, and those that load and store through them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from vectutor.core.origin import UNDEFINED
from vectutor.core.value import Value, Vec, constant, filled
from vectutor.ir.program import Edge
from vectutor.isa import clauses
from vectutor.isa.llvm import memory
from vectutor.isa.vector import arith
from vectutor.isa.vector import memory as vector
from vectutor.read.llvm.attributes import stated_alignment
from vectutor.read.llvm.operations import Reading, low_bits, read_as
from vectutor.read.llvm.scope import LlvmValue, ValueScope, part_types, with_element
from vectutor.read.llvm.syntax import LlvmOperation
from vectutor.read.llvm.types import (
    POINTER,
    VOID,
    ArrayType,
    IrType,
    RegisterType,
    member,
    registers,
)
from vectutor.read.llvm.variables import memory_element
from vectutor.support.encoding import as_signed
from vectutor.support.errors import VectutorError
from vectutor.support.limits import limits
from vectutor.support.types import I64, U8, U64, Type

_BYTES_A_TRIP = 64  # of a copy whose length is not a constant


def moved(pointer: Value, offset: int) -> Value:
    return memory.getelementptr(pointer, (), (), offset) if offset else pointer


def _uniform(index: Value) -> int | None:
    """The number in every lane of a constant, if there is one."""
    if not isinstance(index, Vec) or index.data.undefined.any():
        return None
    numbers = set(index.numpy().ravel().tolist())
    return int(numbers.pop()) if len(numbers) == 1 else None


def _getelementptr(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    if not operation.operands or scope.register(operation.operands[0].type).element != "ptr":
        raise VectutorError("getelementptr starts from a pointer, or a vector of them.")
    base = scope.value(operation.operands[0])
    indices = [read_as("signed", low_bits(scope, index))[0] for index in operation.operands[1:]]
    shapes = {value.shape for value in (base, *indices)} - {()}
    if len(shapes) > 1:
        raise VectutorError("The vectors of one getelementptr must have one length.")
    shape = max(shapes, default=())
    inner: IrType = ArrayType(0, scope.type_in_memory(operation.type))
    terms, strides, offset = [], [], 0
    for index in indices:
        number = _uniform(index)
        if isinstance(inner, RegisterType) and inner.lanes:
            inner = ArrayType(inner.lanes, RegisterType(inner.element))
        if not isinstance(inner, ArrayType):
            if number is None:
                raise VectutorError(f"A member of {inner} is chosen by a constant.")
            start, inner = member(inner, number)
            offset += start
            continue
        inner = inner.item
        if number is None:
            terms.append(index)
            strides.append(inner.size)
        else:
            offset += number * inner.size
    if shape and not any(value.shape for value in (base, *terms)):
        terms.append(constant(0, I64, shape))
        strides.append(0)
    result = memory.getelementptr(base, terms, [*map(as_signed, strides)], as_signed(offset))
    if len(indices) > 1 and any((_uniform(index) or 0) < 0 for index in indices):
        scope.drop(*operation.flags)  # they are about each step on the way, too
    if "inbounds" in operation.flags:
        scope.promise(result, clauses.inbounds, base, tuple(terms))
    if "nuw" in operation.flags:
        scope.promise(result, clauses.forwards, base)
    own = result.element.pointee
    if isinstance(inner, ArrayType) and own and own.bits != memory_element(inner).bits:
        result = with_element(result, memory_element(inner).pointer)  # an array in a mixed struct
    return LlvmValue(RegisterType("ptr", *shape), (result,))


def _alloca(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    type = scope.type_in_memory(operation.type)
    limits.check("buffer_bytes", type.size, f"An alloca of {type}")
    name, element = scope.describe_alloca(operation.name)
    element = element or memory_element(type)
    count: Any = max(type.size // element.size, 1)
    for operand in operation.operands:
        count = _length(scope.value(operand)) * count
    align = scope.symbols.entities.layout.promised(type, stated_alignment(operation.notes))
    return LlvmValue(POINTER, (memory.alloca(element, count, name, align),))


def _length(number: Value) -> Value:
    if number.shape:
        raise VectutorError(f"A length is one number, not {number.type}.")
    (number,) = read_as("unsigned", number)
    return number if number.element is U64 else arith.convert(number, U64)


def _alignments(scope: ValueScope, operation: LlvmOperation, type: IrType) -> tuple[int, int]:
    """What a run checks, and what is only promised: hardware traps on a vector, not on a scalar."""
    align = stated_alignment(operation.notes) or scope.symbols.entities.layout.alignment(type)
    if isinstance(type, RegisterType) and type.lanes and align > RegisterType(type.element).size:
        return align, 1
    return 1, align


def _is_plain_vector(type: Type) -> bool:
    return len(type.shape) == 1 and type.element.fills_bytes


def _load(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    if len(operation.operands) != 1:
        raise VectutorError("load takes a type and a pointer.")
    type, base = scope.type_in_memory(operation.type), scope.pointer(operation.operands[0])
    (align, promised), parts = _alignments(scope, operation, type), []
    for (offset, _), part in zip(registers(type), part_types(type), strict=True):
        pointer, (element, shape) = moved(base, offset), scope.loaded_type(base, part)
        if _is_plain_vector(part) and align == 1:
            parts.append(vector.load(with_element(pointer, element.pointer), shape))
        else:
            other = None if element is pointer.element.pointee else element
            parts.append(memory.load(pointer, shape, align, other))
        if element.size > 1:
            scope.promise(parts[-1], clauses.whole_lanes)
    scope.promise_aligned(base, promised)
    return LlvmValue(type, tuple(parts))


def store(llvm_value: LlvmValue, base: Value, align: int = 1) -> None:
    for (offset, _), value in zip(registers(llvm_value.type), llvm_value.parts, strict=True):
        pointer = moved(base, offset)
        if _is_plain_vector(value.type) and align == 1:
            vector.store(value, with_element(pointer, value.element.pointer))
        else:
            memory.store(value, pointer, align)


def _store(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    stored, pointer = scope.llvm_value(operation.operands[0]), scope.pointer(operation.operands[1])
    type = scope.type_in_memory(operation.operands[0].type)
    align, promised = _alignments(scope, operation, type)
    store(stored, pointer, align)
    scope.promise_aligned(pointer, promised)
    for start, end in _padding(type) if scope.heeds_promises else ():
        memory.store(filled(Type(U8, (end - start,)), UNDEFINED), moved(pointer, start))
    return LlvmValue(VOID, ())


def _padding(type: IrType) -> Iterator[tuple[int, int]]:
    """The gaps in an aggregate, which a store of it makes undefined."""
    end = 0
    for offset, register in () if isinstance(type, RegisterType) else registers(type):
        yield from [(end, offset)] * (end < offset)
        end = offset + register.size
    yield from [(end, type.size)] * (0 < end < type.size)


def _in_pieces(scope: ValueScope, target: Value, length: Value, emit: Callable[..., None]) -> None:
    """Cover `length` bytes with `emit(move, element, lanes, length left)`: once, or in a loop."""
    element = target.element.pointee or U8
    size = _uniform(read_as("unsigned", length)[0])
    if size is not None and size <= limits.lanes:
        element = U8 if size % element.size or not element.fills_bytes else element
        if size:
            emit(lambda pointer: pointer, element, size // element.size, None)
        return
    builder, length = scope.builder, _length(length)
    header, body, after = builder.new_block(Type(U64)), builder.new_block(), builder.new_block()
    builder.jump(header, constant(0, U64))
    builder.block, (done,) = header, header.inputs
    builder.branch(done < length, Edge(body), Edge(after))
    builder.block = body
    emit(lambda at: memory.getelementptr(at, [done], [1]), U8, _BYTES_A_TRIP, length - done)
    builder.jump(header, done + _BYTES_A_TRIP)
    builder.block = after


def copy(scope: ValueScope, target: Value, source: Value, length: Value) -> None:
    def emit(move: Callable[[Value], Value], *extent: Any) -> None:
        memory.memcpy(move(target), move(source), *extent)

    _in_pieces(scope, target, length, emit)


def copy_apart(scope: ValueScope, target: Value, source: Value, length: Value) -> None:
    memory.require_apart(target, source, _length(length))
    copy(scope, target, source, length)


def copy_overlapping(scope: ValueScope, target: Value, source: Value, length: Value) -> None:
    if not isinstance(length, Vec) or _length_of(length) > limits.lanes:
        original, source = source, memory.alloca(U8, _length(length), memory.SPARE)
        copy(scope, source, original, length)
    copy(scope, target, source, length)


def _length_of(length: Value) -> int:
    return _uniform(read_as("unsigned", length)[0]) or 0


def fill(scope: ValueScope, target: Value, byte: Value, length: Value) -> None:
    if byte.shape:
        raise VectutorError(f"memset fills with one byte, not with {byte.type}.")
    byte = with_element(byte, U8)
    _in_pieces(scope, target, length, lambda move, *rest: memory.memset(move(target), byte, *rest))


OPERATIONS: dict[str, Reading] = {
    "getelementptr": _getelementptr,
    "alloca": _alloca,
    "load": _load,
    "store": _store,
}

"""LLVM's instructions that compute, each as a call of an instruction of the model."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from vectutor.core.value import Value, Vec
from vectutor.isa import clauses
from vectutor.isa.llvm import arithmetic, memory
from vectutor.isa.vector import arith, shapes
from vectutor.isa.vector.signless import CASTS, CMPF, CMPI, ON_FLOATS, ON_INTEGERS
from vectutor.read.llvm import wide
from vectutor.read.llvm.literals import literal_bits, model_type
from vectutor.read.llvm.scope import (
    LlvmValue,
    ValueScope,
    alike,
    is_like,
    known_integer,
    viewed,
    with_element,
)
from vectutor.read.llvm.syntax import LlvmOperation
from vectutor.read.llvm.types import IrType, RegisterType, member, registers
from vectutor.support.errors import VectutorError
from vectutor.support.types import I1, U64, Element, Type
from vectutor.support.words import plural

Reading = Callable[[ValueScope, LlvmOperation], LlvmValue]

_ON_INTEGERS = {
    **{name: f"{name}i" for name in ("add", "sub", "mul", "and", "or", "xor", "shl")},
    **{sign + name: f"{name}{sign}i" for sign in "su" for name in ("div", "rem")},
    "lshr": "shrui",
    "ashr": "shrsi",
}
# Each instruction is the arith op of the same meaning, with the kind of lane that it takes.
_ARITHMETIC = {
    **{name: (ON_INTEGERS[f"arith.{same}"], "integer") for name, same in _ON_INTEGERS.items()},
    **{
        f"f{name}": (ON_FLOATS[f"arith.{name}f"], "float")
        for name in ("add", "sub", "mul", "div", "rem", "neg")
    },
}
_CASTS = {
    "trunc": ("trunci", "integer", "integer"),
    "zext": ("extui", "integer", "integer"),
    "sext": ("extsi", "integer", "integer"),
    "fptrunc": ("truncf", "float", "float"),
    "fpext": ("extf", "float", "float"),
    "fptoui": ("fptoui", "float", "integer"),
    "fptosi": ("fptosi", "float", "integer"),
    "uitofp": ("uitofp", "integer", "float"),
    "sitofp": ("sitofp", "integer", "float"),
}


def element_as(element: Element, reading: str) -> Element:
    if not (element.is_float if reading == "float" else element.is_integer):
        wanted = "floats" if reading == "float" else "integers"
        raise VectutorError(f"This works on {wanted}, not on {element}.")
    if reading in ("signed", "unsigned"):
        return Element.integer(element.bits, reading == "signed")
    return element


def read_as(reading: str, *values: Value) -> list[Any]:
    return alike(*(with_element(value, element_as(value.element, reading)) for value in values))


def _arithmetic(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    if wide.computes(scope, operation):
        return wide.read(scope, operation)
    instruction, reading = _ARITHMETIC[operation.opcode]
    operands = read_as(reading, *_values(scope, operation, len(instruction.parameters)))
    return LlvmValue(scope.type(operation.operands[0].type), (instruction(*operands),))


def _values(scope: ValueScope, operation: LlvmOperation, count: int) -> list[Any]:
    _count(operation, count)
    return [scope.value(operand) for operand in operation.operands]


def _count(operation: LlvmOperation, count: int) -> None:
    if len(operation.operands) != count:
        raise VectutorError(f"{operation.opcode} takes {plural(count, 'operand')}.")


def _compare(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    if wide.computes(scope, operation):
        return wide.read(scope, operation)
    predicate, operands = str((operation.flags or [""])[-1]), _values(scope, operation, 2)
    if operation.opcode == "fcmp":
        result = CMPF(predicate, *read_as("float", *operands))
    else:
        on_pointers = operands[0].element.pointee
        result = CMPI(
            predicate, *(alike(*operands) if on_pointers else read_as("integer", *operands))
        )
    return LlvmValue(
        RegisterType("i1", scope.register(operation.operands[0].type).lanes), (result,)
    )


def low_bits(scope: ValueScope, operand: Any) -> Value:
    """An integer operand, or the low 64 bits of a wider one."""
    register = scope.register(operand.type)
    if register.element_bits <= 64:
        return scope.value(operand)
    return viewed(scope.llvm_value(operand).parts[0], model_type(register))[..., 0]


def _cast(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    if wide.computes(scope, operation):
        return wide.read(scope, operation)
    (operand,), target = operation.operands, scope.register(operation.type)
    if scope.register(operand.type).lanes != target.lanes or target.element_bits > 64:
        raise VectutorError(f"{operation.opcode} to {target} is not supported from this type.")
    opcode, new = str(operation.opcode), model_type(target).element
    value = low_bits(scope, operand) if opcode == "trunc" else scope.value(operand)
    if opcode in ("ptrtoint", "ptrtoaddr") and value.element.pointee:
        is_distance = scope.is_for_a_distance(operation.name)
        number = with_element(value, U64) if is_distance else memory.ptrtoint(value)
        return LlvmValue(target, (_convert("trunc", number, new),))
    if opcode == "inttoptr" and new.pointee:
        return LlvmValue(target, (with_element(_convert("zext", value, U64), new),))
    if opcode not in _CASTS:
        raise VectutorError(f"{opcode} does not go from {value.type} to {target}.")
    if opcode in ("trunc", "zext") and new.is_integer:
        new = _likely_integer(scope, value.element, new)
    return LlvmValue(target, (_convert(opcode, value, new),))


def _likely_integer(scope: ValueScope, old: Element, new: Element) -> Element:
    """A result's lane type: signed as an input of its width is, or else as its operand is."""
    inputs = [value.element.pointee or value.element for value in scope.builder.program.inputs]
    if new.bits >= 32 and new.bits > old.bits:
        return new
    unsigned = Element.integer(new.bits, signed=False)
    usual = new if old.signed or old is I1 else unsigned
    return next((element for element in inputs if is_like(element, new)), usual)


def _convert(opcode: str, value: Value, element: Element) -> Value:
    name, before, after = _CASTS[opcode]
    if is_like(element_as(value.element, before), element_as(element, after)):
        return value
    return CASTS[f"arith.{name}"](value, element)


def _bitcast(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    (operand,), target = operation.operands, scope.register(operation.type)
    old, new = model_type(scope.register(operand.type)), model_type(target)
    if old.bits != new.bits or bool(old.element.pointee) != bool(new.element.pointee):
        raise VectutorError(f"A bitcast does not go from {scope.type(operand.type)} to {target}.")
    (value,) = scope.llvm_value(operand).parts
    if old == new or new.element.pointee or not scope.shows_bitcasts:
        return LlvmValue(target, (value,))
    flat = viewed(value, Type(old.element, (old.lanes,))) if len(old.shape) > 1 else value
    result = viewed(shapes.bitcast(flat, new.element), new)
    if new.element.bits > old.element.bits:
        scope.promise(result, clauses.whole_lanes)
    return LlvmValue(target, (result,))


def _select(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    _count(operation, 3)
    condition = scope.value(operation.operands[0])
    if_on, if_off = map(scope.llvm_value, operation.operands[1:])
    if if_on.type != if_off.type:
        raise VectutorError(f"select chooses between {if_on.type} and {if_off.type}.")
    condition = with_element(condition, I1)
    if isinstance(if_on.type, RegisterType) and if_on.type.lanes:
        pairs = [alike(*map(scope.value, operation.operands[1:]))]
    else:
        pairs = [[a, viewed(b, a.type)] for a, b in zip(if_on.parts, if_off.parts, strict=True)]
    return LlvmValue(if_on.type, tuple(arith.select(condition, *pair) for pair in pairs))


def _freeze(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    _count(operation, 1)
    type, parts = scope.llvm_value(operation.operands[0])
    return LlvmValue(type, tuple(map(arithmetic.freeze, parts)))


def _position(vector: Value, index: Value) -> list[Any]:
    """A constant position outside the vector gives poison, as a computed one does."""
    if len(vector.shape) != 1 or index.shape:
        raise VectutorError(f"A vector and one index are needed, not {vector.type}, {index.type}.")
    (index,) = read_as("unsigned", index)
    if isinstance(index, Vec) and not index.data.undefined.any() and int(index) < len(vector):
        return [known_integer(index, signed=False)]
    return [index]


def _extractelement(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    vector, index = _values(scope, operation, 2)
    lane = shapes.extract(vector, _position(vector, index))
    return LlvmValue(RegisterType(scope.register(operation.operands[0].type).element), (lane,))


def _insertelement(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    vector, lane, index = _values(scope, operation, 3)
    vector, lane = alike(vector, lane)
    result = shapes.insert(lane, vector, _position(vector, index))
    return LlvmValue(scope.type(operation.operands[0].type), (result,))


def _shufflevector(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    a, b, mask = _values(scope, operation, 3)
    if not (isinstance(mask, Vec) and mask.element.name == "i32" and mask.shape):
        raise VectutorError("The mask of shufflevector is a constant vector of i32.")
    if a.shape != b.shape or not a.shape:
        raise VectutorError(f"shufflevector takes two vectors alike, not {a.type} and {b.type}.")
    lanes = np.where(mask.data.undefined, -1, mask.data.bits.astype(np.int64)).tolist()
    element = scope.register(operation.operands[0].type).element
    return LlvmValue(RegisterType(element, len(lanes)), (shapes.shuffle(*alike(a, b), lanes),))


def _member(scope: ValueScope, operation: LlvmOperation, operands: int) -> LlvmValue:
    _count(operation, operands)
    whole = scope.llvm_value(operation.operands[0])
    start, inner = 0, whole.type
    for index in operation.indices:
        offset, inner = member(inner, literal_bits(index, U64))
        start += offset
    chosen = slice(*(_parts_before(whole.type, end) for end in (start, start + inner.size)))
    if operands == 1:
        return LlvmValue(inner, whole.parts[chosen])
    new = scope.llvm_value(operation.operands[1])
    if new.type != inner:
        raise VectutorError(f"This member is {inner}, not {new.type}.")
    return LlvmValue(
        whole.type, whole.parts[: chosen.start] + new.parts + whole.parts[chosen.stop :]
    )


def _parts_before(type: IrType, end: int) -> int:
    return sum(offset < end for offset, _ in registers(type))


OPERATIONS: dict[str, Reading] = {
    **dict.fromkeys(_ARITHMETIC, _arithmetic),
    **dict.fromkeys([*_CASTS, "ptrtoint", "ptrtoaddr", "inttoptr"], _cast),
    "icmp": _compare,
    "fcmp": _compare,
    "bitcast": _bitcast,
    "addrspacecast": _bitcast,
    "select": _select,
    "freeze": _freeze,
    "extractelement": _extractelement,
    "insertelement": _insertelement,
    "shufflevector": _shufflevector,
    "extractvalue": partial(_member, operands=1),
    "insertvalue": partial(_member, operands=2),
}

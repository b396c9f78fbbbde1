"""Atomic instructions. With one thread, each is a load and a store."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from vectutor.core.value import Value
from vectutor.isa.vector import arith
from vectutor.isa.vector.signless import CMPI, ON_FLOATS, ON_INTEGERS
from vectutor.read.llvm import addressing
from vectutor.read.llvm.operations import Reading, read_as
from vectutor.read.llvm.scope import LlvmValue, ValueScope, alike
from vectutor.read.llvm.syntax import LlvmOperation
from vectutor.read.llvm.types import VOID, IrType, RegisterType, Struct
from vectutor.support.errors import VectutorError

# What is stored, from the old value and the operand, with the kind of lane that it takes.
_UPDATES: dict[str, tuple[Callable[..., Value], str]] = {
    **{x: (ON_INTEGERS[f"arith.{x}i"], "integer") for x in ("add", "sub", "and", "or", "xor")},
    **{f"f{x}": (ON_FLOATS[f"arith.{x}f"], "float") for x in ("add", "sub")},
    "nand": (lambda old, operand: ~(old & operand), "integer"),
    "max": (arith.maximum, "signed"),
    "min": (arith.minimum, "signed"),
    "umax": (arith.maximum, "unsigned"),
    "umin": (arith.minimum, "unsigned"),
}


def _old(scope: ValueScope, operation: LlvmOperation, count: int) -> tuple[IrType, list[Value]]:
    """The type; and the pointer, what it points to, and the other operands."""
    if len(operation.operands) != count:
        raise VectutorError(f"{operation.opcode} takes {count} operands.")
    pointer, *others = operation.operands
    scope.builder.drop("atomic")  # a verdict knows nothing of other threads
    load = replace(operation, operands=[pointer], type=others[0].type)
    type, (old,) = scope.register(load.type), addressing.OPERATIONS["load"](scope, load).parts
    return type, [scope.pointer(pointer), *alike(old, *map(scope.value, others))]


def _atomicrmw(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    name = str(operation.indices[0])
    type, (pointer, old, new) = _old(scope, operation, 2)
    if name != "xchg":
        if name not in _UPDATES:
            raise VectutorError(f"atomicrmw {name} is not supported.")
        update, reading = _UPDATES[name]
        new = update(*read_as(reading, old, new))
    addressing.store(LlvmValue(type, (new,)), pointer)
    return LlvmValue(type, (old,))


def _cmpxchg(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    type, (pointer, old, expected, new) = _old(scope, operation, 3)
    is_equal = CMPI("eq", old, expected)
    addressing.store(LlvmValue(type, (arith.select(is_equal, new, old),)), pointer)
    return LlvmValue(Struct((type, RegisterType("i1"))), (old, is_equal))


def _fence(scope: ValueScope, _: LlvmOperation) -> LlvmValue:
    scope.builder.drop("atomic", "fence")
    return LlvmValue(VOID, ())


OPERATIONS: dict[str, Reading] = {"atomicrmw": _atomicrmw, "cmpxchg": _cmpxchg, "fence": _fence}

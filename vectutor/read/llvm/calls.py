"""Calls: of a function in the file, of an intrinsic, or of one of the few modelled C functions."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator
from functools import partial

from lark import Token

from vectutor.core.origin import ZERO
from vectutor.core.recipe import as_tuple
from vectutor.core.value import Value, constant, filled
from vectutor.ir.program import HINTS, Program
from vectutor.isa.llvm import memory
from vectutor.isa.vector import arith
from vectutor.read import foreign
from vectutor.read.llvm import addressing, mnemonics, targets
from vectutor.read.llvm.attributes import stated_alignment
from vectutor.read.llvm.call_site import CallSite, IntrinsicReader
from vectutor.read.llvm.entities import Entities, unquoted
from vectutor.read.llvm.intrinsics import (
    C_FUNCTIONS,
    IGNORED,
    INTRINSICS,
    UNMODELLED,
)
from vectutor.read.llvm.scope import LlvmValue, ValueScope, part_types
from vectutor.read.llvm.syntax import FunctionDefinition, LlvmOperation, parser
from vectutor.read.llvm.types import IrType, RegisterType
from vectutor.read.llvm.variables import memory_element
from vectutor.support.errors import VectutorError, did_you_mean
from vectutor.support.types import Type

_TYPE_SUFFIXES = re.compile(r"(\.((nx)?v\d+[a-z]\w*|p\d+\w*|b?f\d+|i\d+))+$")


def hints_in(operation: LlvmOperation) -> list[str]:
    """The kinds of `HINTS` that an intrinsic or some inline assembly has."""
    callee = operation.callee
    if not isinstance(callee, Token) or not (callee.type == "ASM" or callee.startswith("@llvm.")):
        return []
    return [kind for kind, spelling in HINTS.items() if re.search(spelling, callee.lower())]


def callee_name(operation: LlvmOperation) -> str:
    """As written, but an intrinsic's has no types behind it and no `experimental.` or `v2.`."""
    callee = operation.callee
    while isinstance(callee, LlvmOperation) and callee.opcode == "bitcast":
        callee = callee.operands[0].value
    if isinstance(callee, Token) and callee.type == "ASM":
        raise VectutorError("Inline assembly is not supported: it is never run.")
    if not isinstance(callee, Token) or callee.type != "GLOBAL":
        raise VectutorError("A call through a function pointer is not supported.")
    name = unquoted(callee)
    if not name.startswith("llvm."):
        return name
    name = name.replace(".experimental.", ".", 1).replace(".reduce.v2.", ".reduce.", 1)
    return _TYPE_SUFFIXES.sub("", name[:200])


def call(scope: ValueScope, operation: LlvmOperation) -> LlvmValue:
    name, type = callee_name(operation), scope.type(operation.type)
    results, short = part_types(type), name.removeprefix("llvm.")
    scope.drop(*_unheeded(short, operation))
    if name in UNMODELLED:
        scope.drop(name)
    if name in scope.symbols.entities.by_kind["function"]:
        callee = partial(scope.symbols.callee, name)
        return call_function(scope, operation, scope.symbols.entities, name, callee)
    if name.startswith("llvm.") and short.startswith(IGNORED):
        return LlvmValue(type, tuple(filled(result, ZERO) for result in results))
    if generic := (INTRINSICS.get(short) if name != short else C_FUNCTIONS.get(name)):
        return call_modelled(scope, operation, name, generic)
    return _checked(name, type, _call_target(scope, name, operation, results))


def call_modelled(
    scope: ValueScope, operation: LlvmOperation, name: str, model: IntrinsicReader
) -> LlvmValue:
    type = scope.type(operation.type)
    operands = [value for operand in operation.operands for value in scope.values(operand)]
    alignments = [stated_alignment(*each.attributes) or 1 for each in operation.operands]
    site = CallSite(scope, part_types(type), operation.flags, alignments)
    return _checked(name, type, _apply(name, model, site, operands))


def _checked(name: str, type: IrType, given: tuple[Value, ...]) -> LlvmValue:
    results = part_types(type)
    if results and [value.type.bits for value in given] != [result.bits for result in results]:
        raise VectutorError(f"{name} does not give {type} from these operands.")
    return LlvmValue(type, given[: len(results)])


def _unheeded(name: str, call: LlvmOperation) -> Iterator[str]:
    """The attributes of its arguments, but for those that the call itself heeds or needs."""
    heeded: tuple[str, ...] = ("align",) if name.startswith(("mem", "masked.")) else ("byval",)
    length = str(call.operands[2].value) if name.startswith("mem") and call.operands[2:] else ""
    if length.isdigit() and int(length):
        heeded += "noundef", "nonnull", f"dereferenceable({length})"
    words = (word for operand in call.operands for word in operand.attributes)
    return (word for word in words if not word.startswith(heeded))


def _call_target(
    scope: ValueScope, name: str, operation: LlvmOperation, results: list[Type]
) -> tuple[Value, ...]:
    """NEON's and x86's own intrinsics, whose operands keep the lane types that they have."""
    operands = [scope.llvm_value(operand) for operand in operation.operands]
    values = [value for each in operands for value in each.parts]
    if intrinsic := scope.external(name):
        return targets.apply(intrinsic, values)
    if not name.startswith("llvm."):
        raise VectutorError(
            f"{scope.spelling(name)} is an external function, and none is ever run. Only printf, "
            "puts and putchar are modelled; paste the body of any other."
        )
    written = [type for each in operands for type in part_types(each.type)]
    if found := mnemonics.find(name, list(zip(written, values, strict=True)), results):
        return tuple(map(_widened, targets.apply(*found), results))
    if advice := foreign.about_intrinsic(name, scope.spelling(name)):
        raise VectutorError(advice)
    hint = did_you_mean(name.removeprefix("llvm."), INTRINSICS)
    raise VectutorError(f"The intrinsic {scope.spelling(name)} is not supported.{hint}")


def _widened(value: Value, type: Type) -> Value:
    """Some reductions give an i32 in IR, and something narrower in C."""
    is_narrow = not value.shape and value.element.is_integer and value.type.bits < type.bits
    return arith.convert(value, type.element) if is_narrow else value


def _apply(
    name: str, intrinsic: IntrinsicReader, site: CallSite, operands: list[Value]
) -> tuple[Value, ...]:
    try:
        inspect.signature(intrinsic).bind(site, *operands)
    except TypeError:
        raise VectutorError(f"{name} does not take {len(operands)} operands.") from None
    return as_tuple(intrinsic(site, *operands))


def call_function(
    scope: ValueScope,
    operation: LlvmOperation,
    entities: Entities,
    name: str,
    callee: Callable[[tuple[Type, ...]], Program],
    is_variadic: bool = False,
) -> LlvmValue:
    """A call of a function that has its body in `entities`."""
    function: FunctionDefinition = entities.parsed("function", name)
    wanted = [entities.resolve(parameter.type) for parameter in function.parameters]
    fixed = len(wanted if is_variadic else operation.operands)
    given = [scope.llvm_value(operand) for operand in operation.operands[:fixed]]
    result = entities.resolve(function.result)
    if [llvm_value.type for llvm_value in given] != wanted or result != scope.type(operation.type):
        raise VectutorError(f"@{name} takes ({', '.join(map(str, wanted))}) and gives {result}.")
    operands: list[Value] = []
    for parameter, llvm_value in zip(function.parameters, given, strict=True):
        copied = [text[6:-1] for text in parameter.attributes if text.startswith("byval(")]
        align = stated_alignment(*parameter.attributes)
        operands += (
            [_copy(scope, copied[0], align, *llvm_value.parts)] if copied else llvm_value.parts
        )
    for extra in operation.operands[fixed:]:
        is_copied = any(text.startswith("byval") for text in extra.attributes)
        if is_copied or not isinstance(scope.type(extra.type), RegisterType):
            raise VectutorError("A struct among the arguments for `...` is not supported.")
        operands.append(scope.value(extra))
    program = callee(tuple(operand.type for operand in operands))
    return LlvmValue(result, scope.builder.call(program, operands, part_types(result)).results)


def _copy(scope: ValueScope, written: str, align: int | None, pointer: Value, *_: Value) -> Value:
    """A `byval` argument is the callee's own copy."""
    type = scope.type_in_memory(scope.symbols.entities.source.parse(parser(), written, "type"))
    element = memory_element(type)
    align = scope.symbols.entities.layout.promised(type, align)
    own = memory.alloca(element, type.size // element.size, pointer.name, align)
    addressing.copy(scope, own, pointer, constant(type.size, "u64"))
    return own

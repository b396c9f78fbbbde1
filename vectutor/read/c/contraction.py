"""Fuses multiplies into adds, as clang's back end does where both have the flag `contract`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from lark import Token

from vectutor.read.llvm.blocks import BasicBlock
from vectutor.read.llvm.syntax import LlvmOperation, TypedOperand

FUSED = Token("GLOBAL", "@llvm.fma")


def contract(blocks: list[BasicBlock], target: str | None) -> None:
    """A product is fused into a sum in its own block, if nothing else uses it."""
    elements = ("float", "double") if target == "avx2" else ("half", "float", "double")
    users = defaultdict(list)
    for operation in (each for block in blocks for each in (*block.phis, *block.operations)):
        for name in map(_local, operation.operands):
            users[name].append(operation)
    for block in blocks:
        private = {
            operation.name: operation
            for operation in block.operations
            if operation.opcode in ("fmul", "fneg")
            if len(users[operation.name]) == 1
            or (target != "neon" and _alternates(operation, users))
        }
        fused: dict[str, LlvmOperation | None] = {}
        for total in block.operations:
            if total.opcode in ("fadd", "fsub") and _may_contract(total, elements):
                fused |= next(_fusions(total, private, elements), {})
        rewritten = (fused.get(operation.name, operation) for operation in block.operations)
        block.operations = [operation for operation in rewritten if operation]


def _fusions(
    total: LlvmOperation, private: dict[str, LlvmOperation], elements: tuple[str, ...]
) -> Iterator[dict[str, LlvmOperation | None]]:
    """For each operand that is a product, the first first: what replaces each operation."""
    is_subtracted = False, total.opcode == "fsub"
    for side in (0, 1):
        product, is_negated = private.get(_local(total.operands[side])), is_subtracted[side]
        gone = []
        if product and product.opcode == "fneg":
            gone, is_negated = [product.name], not is_negated
            product = private.get(_local(product.operands[0]))
        if product and product.opcode == "fmul" and _may_contract(product, elements):
            (a, b), c = product.operands, total.operands[1 - side]
            operands = [_negated(a, is_negated), b, _negated(c, is_subtracted[1 - side])]
            call = total.opcode.update(value="call")
            fma = replace(total, opcode=call, callee=FUSED, operands=operands, type=c.type)
            yield dict.fromkeys([*gone, product.name]) | {total.name: fma}


def _alternates(product: LlvmOperation, users: Mapping[str, list[LlvmOperation]]) -> bool:
    """Whether its uses are a × b − c and a × b + c, which a shuffle joins: x86's fmaddsub."""
    totals = sorted(users[product.name], key=lambda total: total.opcode)
    if [total.opcode for total in totals] != ["fadd", "fsub"]:
        return False
    added, subtracted = ([*map(_local, total.operands)] for total in totals)
    joins = [join for total in totals for join in users[total.name]]
    is_joined = len(joins) == 2 and joins[0] is joins[1] and joins[0].opcode == "shufflevector"
    is_alike = subtracted[0] == product.name and sorted(added) == sorted(subtracted)
    return is_joined and is_alike and all(_has_flag(total) for total in totals)


def _has_flag(operation: LlvmOperation) -> bool:
    return not {"contract", "fast"}.isdisjoint(map(str, operation.flags))


def _may_contract(operation: LlvmOperation, elements: tuple[str, ...]) -> bool:
    type = operation.operands[0].type
    element = type.parts[0] if type.parts else type
    return element.text in elements and _has_flag(operation)


def _negated(operand: TypedOperand, is_negated: bool) -> TypedOperand:
    negation = LlvmOperation(Token("LISTED", "fneg"), [operand])
    return TypedOperand(operand.type, negation) if is_negated else operand


def _local(operand: TypedOperand) -> str:
    is_local = isinstance(operand.value, Token) and operand.value.type == "LOCAL"
    return str(operand.value)[1:].strip('"') if is_local else ""

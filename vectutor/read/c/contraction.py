"""Fuses multiplies into adds, as clang's back end does where both have the flag `contract`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from lark import Token

from vectutor.read.llvm.blocks import BasicBlock
from vectutor.read.llvm.syntax import LlvmOperation, TypedOperand

FUSED = Token("GLOBAL", "@llvm.fma")


def contract(blocks: list[BasicBlock], elements: tuple[str, ...]) -> None:
    """A product is fused into a sum in its own block, if nothing else uses it.

    `elements` are the types for which the target has the instruction.
    """
    every = [operation for block in blocks for operation in (*block.phis, *block.operations)]
    uses = Counter(name for operation in every for name in map(_local, operation.operands))
    for block in blocks:
        private = {
            operation.name: operation
            for operation in block.operations
            if operation.opcode in ("fmul", "fneg") and uses[operation.name] == 1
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


def _may_contract(operation: LlvmOperation, elements: tuple[str, ...]) -> bool:
    type = operation.operands[0].type
    element = type.parts[0] if type.parts else type
    return element.text in elements and not {"contract", "fast"}.isdisjoint(operation.flags)


def _negated(operand: TypedOperand, is_negated: bool) -> TypedOperand:
    negation = LlvmOperation(Token("LISTED", "fneg"), [operand])
    return TypedOperand(operand.type, negation) if is_negated else operand


def _local(operand: TypedOperand) -> str:
    is_local = isinstance(operand.value, Token) and operand.value.type == "LOCAL"
    return str(operand.value)[1:].strip('"') if is_local else ""

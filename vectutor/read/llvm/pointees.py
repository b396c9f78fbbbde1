"""What a pointer parameter points to. LLVM does not say, so its first use tells."""

from __future__ import annotations

import re
from dataclasses import replace

from lark import Token

from vectutor.read.llvm.blocks import BasicBlock, cut_into_blocks
from vectutor.read.llvm.entities import Entities, unquoted
from vectutor.read.llvm.syntax import LlvmOperation, TypedOperand, TypeSyntax
from vectutor.read.llvm.types import ArrayType, IrType, RegisterType, Struct, registers
from vectutor.read.llvm.variables import memory_element
from vectutor.support.errors import VectutorError
from vectutor.support.types import F32, Element

_DEEPEST = 4  # of pointers to pointers
_MOST_CALLEES = 50

Callees = dict[str, list[Element | None]]  # what each parameter of each function points to


class Pointees:
    """Follows pointers back to where they came from: a parameter, or a load through one."""

    def __init__(
        self, entities: Entities, blocks: list[BasicBlock], callees: Callees | None = None
    ) -> None:
        self.entities = entities
        self.roots: dict[str, str] = {}  # "*p" is whatever pointer is stored at p
        self.elements: dict[str, Element] = {}
        self.aggregates: dict[str, IrType] = {}  # the largest that each root is indexed as
        self.inner: set[str] = set()  # pointers to a member, or past a header of so many bytes
        self.callees = {} if callees is None else callees
        for operation in (each for block in blocks for each in (*block.phis, *block.operations)):
            try:
                self._visit(operation)
            except VectutorError:  # which reading the operation will raise in its place
                continue

    def of(self, name: str) -> Element:
        element = self.elements.get(name, F32)
        if element.pointee and name.count("*") < _DEEPEST:
            return self.of(f"*{name}").pointer
        return element

    def _root(self, operand: TypedOperand) -> str | None:
        type, value = self.entities.resolve(operand.type), operand.value
        if not (isinstance(type, RegisterType) and type.element == "ptr"):
            return None
        if not isinstance(value, Token) or value.type != "LOCAL":
            return None
        return self.roots.get(unquoted(value), unquoted(value))

    def _visit(self, operation: LlvmOperation) -> None:
        roots = [self._root(operand) for operand in operation.operands]
        root = next(filter(None, reversed(roots) if operation.opcode == "store" else roots), None)
        if root is None:
            return
        if operation.opcode == "call" and self._follow(operation, roots):
            return
        if operation.opcode == "getelementptr" and operation.type:
            self._note_indexing(operation, root, self.entities.resolve(operation.type))
        if operation.opcode in ("atomicrmw", "cmpxchg"):
            operation = replace(operation, operands=operation.operands[1:])  # it moves those
        elif operation.opcode not in ("load", "store", "call"):
            self.roots[operation.name] = root
            return
        if operation.opcode == "store" and roots[0]:
            self.roots[f"*{root}"] = roots[0]
        self.roots[operation.name] = self.roots.get(f"*{root}", f"*{root}")
        if (moved := self._moved(operation)) is not None:
            self.elements.setdefault(root, memory_element(moved))

    def _note_indexing(self, operation: LlvmOperation, root: str, type: IrType) -> None:
        """A type that is met inside another says nothing of how the root's memory begins."""
        base, *indices = (str(each.value) for each in operation.operands)
        is_inner = unquoted(base) in self.inner
        has_parts = isinstance(type, Struct) or (isinstance(type, ArrayType) and type.item.size > 1)
        if has_parts and not is_inner:
            known = self.aggregates.get(root, type)
            self.aggregates[root] = max(known, type, key=lambda each: each.size)
        skips = not has_parts and any(re.fullmatch(r"-?[1-9]\d*", each) for each in indices)
        if is_inner or skips or set(indices[1:]) - {"0"}:
            self.inner.add(operation.name)

    def _moved(self, operation: LlvmOperation) -> IrType | None:
        """The type of what a load, a store or an intrinsic moves: its result, or else its data."""
        written: list[TypeSyntax | None] = [operation.type, *(o.type for o in operation.operands)]
        for type in (self.entities.resolve(each) for each in written if each):
            first = next((register for _, register in registers(type)), None)
            if first and (operation.opcode != "call" or (first.lanes and first.element != "i1")):
                return first
        return None

    def _follow(self, operation: LlvmOperation, roots: list[str | None]) -> bool:
        name = unquoted(operation.callee) if isinstance(operation.callee, Token) else ""
        if name not in self.entities.by_kind["function"]:
            return False
        if name not in self.callees and len(self.callees) < _MOST_CALLEES:
            self.callees[name] = []  # for now, in case it calls itself
            function = self.entities.parsed("function", name)
            parameters, blocks = cut_into_blocks(function, self.entities.source)
            inner = Pointees(self.entities, blocks, self.callees)
            self.callees[name] = [inner.elements.get(parameter) for parameter in parameters]
        for root, element in zip(roots, self.callees.get(name, []), strict=False):
            if root and element:
                self.elements.setdefault(root, element)
        return True

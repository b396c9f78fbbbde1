"""Reads one function into a Program: its parameters, blocks, phis and branches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from lark import Token

from vectutor.core.op import Op
from vectutor.core.value import Value, Vec
from vectutor.ir.builder import Builder
from vectutor.ir.clauses import Clause, Contract
from vectutor.ir.program import Block, Call, Edge, Jump, Program
from vectutor.isa.flags import FLAGS, add_flags
from vectutor.isa.llvm import arithmetic, memory
from vectutor.read.llvm import addressing, atomics, calls, operations, promises
from vectutor.read.llvm.aliasing import may_capture, puns_a_type
from vectutor.read.llvm.attributes import without_alignment
from vectutor.read.llvm.blocks import BasicBlock, cut_into_blocks
from vectutor.read.llvm.pointees import Pointees
from vectutor.read.llvm.scope import (
    LlvmValue,
    Symbols,
    ValueScope,
    known_integer,
    part_types,
    viewed,
)
from vectutor.read.llvm.syntax import FunctionDefinition, LlvmOperation, TypedOperand
from vectutor.read.llvm.types import IrType, RegisterType
from vectutor.support.errors import VectutorError
from vectutor.support.site import Site
from vectutor.support.types import Type

_READINGS = operations.OPERATIONS | addressing.OPERATIONS | atomics.OPERATIONS
_READINGS |= {"call": calls.call}


class LlvmFunctionReader(ValueScope):
    """The C reader overrides the methods that give places, names and types for display."""

    def __init__(self, symbols: Symbols, name: str, program: Program) -> None:
        super().__init__(symbols, Builder(name))
        self.builder.program, self.builder.block = program, program.blocks[0]
        self.function: FunctionDefinition = symbols.entities.parsed("function", name)
        self.parameters, self.blocks = cut_into_blocks(self.function, symbols.entities.source)
        self.is_entry = False
        self.variadic: list[Value] = []  # the arguments that `...` stands for
        self._built: dict[BasicBlock, Block] = {self.blocks[0]: program.blocks[0]}
        self._data: set[Value] = set()  # scalars that are the work, not its bookkeeping

    def site(self, token: Token, notes: str) -> Site | None:
        return self.symbols.entities.source.site(token.line or 1, token.column or 0)

    def names(self, local: str, llvm_value: LlvmValue) -> Sequence[str | None]:
        if isinstance(llvm_value.type, RegisterType):
            return [f"%{local}"]
        return [f"%{local}[{i}]" for i in range(len(llvm_value.parts))]

    def label(self, operation: LlvmOperation) -> str:
        return calls.callee_name(operation) if operation.opcode == "call" else str(operation.opcode)

    @cached_property
    def pointees(self) -> Pointees:
        return Pointees(self.symbols.entities, self.blocks)

    @cached_property
    def _may_capture(self) -> bool:
        return may_capture(self.symbols.entities, self.blocks)

    def parameter_types(self, local: str, type: IrType) -> list[Type]:
        """For the function that the user asked for, which has no caller to give it types."""
        pointer = self.pointees.of(local).pointer
        return [Type(pointer, p.shape) if p.element.pointee else p for p in part_types(type)]

    def returned(self, llvm_value: LlvmValue) -> list[Value]:
        return list(map(viewed, llvm_value.parts, part_types(llvm_value.type)))

    def is_spill(self, op: Op) -> bool:
        """Whether a load or a store on the stack is only the compiler's own housekeeping."""
        return not any(value.shape for value in (*op.operands, *op.results))

    def read(self, types: Sequence[Type] | None) -> None:
        self.is_entry = types is None
        with self.builder:
            with self.at(self.function.name, self.function.notes):
                self._add_inputs(types)
                self._heed_attributes()
            # Where reading stopped at a refusal, nothing may lead to some blocks.
            unread = dict.fromkeys(self.blocks)
            while block := next((each for each in unread if each in self._built), None):
                del unread[block]
                self.read_block(block)

    def _heed_attributes(self) -> None:
        entities, program = self.symbols.entities, self.builder.program
        results = list(map(Value, part_types(self.type(self.function.result))))
        program.result_clauses = self._clauses(self.function.result_attributes, results)
        notes = without_alignment(self.function.notes)
        is_heeded = self.is_entry and self.heeds_promises
        self.drop(promises.heed_effects(entities, self.builder, notes) if is_heeded else notes)
        if puns_a_type(entities, self.blocks, self.pointees.roots):
            self.builder.drop("!tbaa")

    def _clauses(self, attributes: Sequence[str], parts: Sequence[Value]) -> tuple[Clause, ...]:
        found, others = promises.clauses_of(self.heeded(attributes), parts)
        self.drop(*others)
        return found

    def heeded(self, attributes: Sequence[str]) -> Sequence[str]:
        return attributes

    def contract(self, local: str, attributes: Sequence[str]) -> Contract:
        """Of a parameter. Only the entry's memory has any contract that a verdict heeds."""
        contract, others = promises.contract_of(self.symbols.entities, attributes)
        if not self.is_entry:
            others = [each for each in attributes if not each.startswith("byval")]
        if not self._may_capture:
            others = [each for each in others if not each.startswith(("captures", "nocapture"))]
        return replace(
            contract,
            clauses=self._clauses(others, self.locals[local].parts),
            may_be_undefined=self.heeds_promises and "noundef" not in attributes,
        )

    def read_block(self, block: BasicBlock) -> None:
        self.builder.block = self._built[block]
        for operation in block.operations[:-1]:
            with self.at(operation.opcode, operation.notes):
                self._statement(operation)
        with self.at(block.operations[-1].opcode, block.operations[-1].notes):
            self._finish(block)

    @contextmanager
    def at(self, token: Token, notes: str = "") -> Iterator[None]:
        """Give a place to the ops and the errors inside."""
        self.builder.site = site = self.site(token, notes)
        try:
            yield
        except VectutorError as error:
            error.site = error.site or site
            raise

    def _add_inputs(self, from_caller: Sequence[Type] | None) -> None:
        if self.blocks[0].phis:
            raise VectutorError("The first block of a function cannot have a phi.")
        inputs = self.builder.program.inputs
        for name, parameter in zip(self.parameters, self.function.parameters, strict=True):
            type, first = self.type(parameter.type), len(inputs)
            if from_caller is None:
                inputs += map(Value, self.parameter_types(name, type))
            else:
                inputs += map(Value, from_caller[first : first + len(part_types(type))])
            self._define(name, LlvmValue(type, tuple(inputs[first:])))
            contract = self.contract(name, parameter.attributes)
            self.builder.program.contracts |= dict.fromkeys(range(first, len(inputs)), contract)
        self.variadic = list(map(Value, (from_caller or ())[len(inputs) :]))
        inputs += self.variadic
        taken: set[str | None] = set()
        for value in inputs:  # C may pass one variable in several registers
            while value.name and value.name in taken:
                value.name = f"{value.name}_"
            taken.add(value.name)

    def _define(self, local: str, llvm_value: LlvmValue) -> None:
        if local in self.locals:
            raise VectutorError(f"%{local} is defined twice.")
        self.locals[local] = llvm_value
        for value, name in zip(llvm_value.parts, self.names(local, llvm_value), strict=True):
            if value.name is None and not isinstance(value, Vec):
                value.name = name

    def emit(self, operation: LlvmOperation) -> LlvmValue:
        return _READINGS[operation.opcode](self, operation)

    def evaluate(self, operation: LlvmOperation) -> LlvmValue:
        block, count = self.builder.block, len(self.builder.block.ops)
        llvm_value = self.emit(operation)
        # The last word after icmp or fcmp is its predicate.
        words = operation.flags[:-1] if operation.opcode.endswith("cmp") else operation.flags
        if operation.opcode == "getelementptr":
            words = [word for word in words if word not in ("inbounds", "nuw")]
        attributes, notes = promises.as_attributes(self.symbols.entities, operation.notes)
        words = [*words, *attributes]
        made = {
            id(result) for op in block.ops[count:] if isinstance(op, Op) for result in op.results
        }
        if len(llvm_value.parts) == 1 and id(result := llvm_value.parts[0]) in made:
            add_flags(self.builder, result, [word for word in words if word in FLAGS])
            op, others = self.builder.maker(result), [word for word in words if word not in FLAGS]
            assert op is not None
            op.clauses, words = op.clauses + self._clauses(others, [result]), []
        self.drop(*words, without_alignment(notes))
        return llvm_value

    def _statement(self, operation: LlvmOperation) -> None:
        blocks, block = self.builder.program.blocks, self.builder.block
        first_block, first_op = len(blocks), len(block.ops)
        llvm_value = self.evaluate(operation)
        self.builder.drop(*calls.hints_in(operation))
        emitted = block.ops[first_op:] + [op for added in blocks[first_block:] for op in added.ops]
        for op in emitted:
            if isinstance(op, Call):
                self._data.update(op.results if self._data.intersection(op.operands) else ())
                continue
            op.quiet = self._is_bookkeeping(op)
            # A target's intrinsic keeps its C name, and a view is no part of the source.
            if op.instruction.isa in ("vector", "llvm") and op.instruction is not arithmetic.view:
                op.label = op.label or self.label(operation)
        if operation.name:
            last = emitted[-1] if emitted else None
            if isinstance(last, Op) and last.instruction is arithmetic.view:
                last.results[0].name = None  # it has its operand's, and is about to get its own
            self._define(operation.name, llvm_value)

    def _is_bookkeeping(self, op: Op) -> bool:
        """Counters, addresses and spills. Vectors, floats and what comes from memory are data."""
        operands, kind = op.operands, op.instruction.kind
        values = [*operands, *op.results]
        addresses = [value for value in operands if value.element.pointee]
        on_stack = not self.on_stack.isdisjoint(addresses[-1:] if kind == "load" else addresses)
        if op.instruction is memory.alloca or (on_stack and kind in ("address", "cast")):
            self.on_stack.update(op.results)
        if kind in ("trap", "check"):
            return kind == "check"
        if kind in ("load", "store") and op.instruction.isa in ("vector", "llvm"):
            only_addresses = all(v.element.pointee and not v.shape for v in values)
            is_copy = op.instruction is memory.memcpy or op.instruction is memory.memset
            is_data = not (self.is_spill(op) if on_stack else only_addresses and not is_copy)
        elif kind == "address":
            is_data = bool(op.results[0].shape)
        else:
            is_data = any(v.shape or v.element.is_float or v in self._data for v in values)
        if is_data:
            self._data.update(op.results)
        return op.quiet or not is_data

    def _finish(self, block: BasicBlock) -> None:
        end = block.operations[-1]
        if end.opcode == "unreachable":
            arithmetic.stop("was reached, so the run has gone wrong")
            self.builder.block.ops[-1].label = "unreachable"  # type: ignore[union-attr]
        elif end.opcode == "ret":
            type = self.type(self.function.result)
            llvm_value = (
                self.llvm_value(end.operands[0]) if end.operands else LlvmValue(self.type(None), ())
            )
            if llvm_value.type != type:
                raise VectutorError(f"This function returns {type}, not {llvm_value.type}.")
            self.builder.finish(*self.returned(llvm_value))
        else:
            self._jump(block, end)

    def _jump(self, block: BasicBlock, end: LlvmOperation) -> None:
        operands = [self.value(operand) for operand in end.operands]
        selector, cases = next(iter(operands), None), operands[1:]
        if selector is not None and (selector.shape or not selector.element.is_integer):
            raise VectutorError(f"A branch goes by one integer, not by {selector.type}.")
        edges = [self.edge(block, successor) for successor in block.successors]
        if end.opcode == "switch":
            numbers = tuple(known_integer(case, signed=False) for case in cases)
            edges = edges[1:] + edges[:1]
        else:
            numbers = (1,) * len(end.operands)
        self.builder.block.end = Jump(tuple(edges), selector, numbers, self.builder.site)

    def edge(self, source: BasicBlock, target: BasicBlock) -> Edge:
        """The phis of a block are its inputs, and take their lane types from the first edge."""
        incoming = [self._incoming(phi, source) for phi in target.phis]
        if target not in self._built:
            block = self._built[target] = self.builder.new_block()
            for phi, llvm_value in zip(target.phis, incoming, strict=True):
                inputs = tuple(map(Value, self.phi_types(phi.name, llvm_value)))
                block.inputs += inputs
                with self._place_of(phi):
                    self.drop(*phi.flags, phi.notes)
                    self._define(phi.name, LlvmValue(llvm_value.type, inputs))
        block = self._built[target]
        values = [value for llvm_value in incoming for value in llvm_value.parts]
        self._data.update(i for i, v in zip(block.inputs, values, strict=True) if v in self._data)
        return Edge(
            block, tuple(viewed(v, i.type) for v, i in zip(values, block.inputs, strict=True))
        )

    def phi_types(self, local: str, first: LlvmValue) -> list[Type]:
        return [value.type for value in first.parts]

    def _incoming(self, phi: LlvmOperation, source: BasicBlock) -> LlvmValue:
        with self._place_of(phi):
            operand: TypedOperand | None = phi.incoming.get(source.name)
            if operand is None:
                raise VectutorError(f"This phi has no value for %{source.name}.")
            return self.llvm_value(operand)

    @contextmanager
    def _place_of(self, phi: LlvmOperation) -> Iterator[None]:
        site = self.builder.site
        with self.at(phi.opcode, phi.notes):
            yield
        self.builder.site = site

"""A call in C: of the program's own function, of the library's, or through a pointer."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from lark import Token

from vectutor.core.value import Value, constant
from vectutor.ir.program import Edge
from vectutor.isa.llvm import arithmetic, heap
from vectutor.isa.vector.signless import CMPI
from vectutor.read.c import cpp_library, inline_asm
from vectutor.read.c.block_names import BlockNames
from vectutor.read.c.builtins import BUILTINS
from vectutor.read.c.reader import CReader
from vectutor.read.c.refusals import deferring, unknown_function
from vectutor.read.c.unit import BlockName, CallContext, CUnit
from vectutor.read.llvm import calls, syntax
from vectutor.read.llvm.attributes import stated_alignment
from vectutor.read.llvm.blocks import BasicBlock
from vectutor.read.llvm.intrinsics import C_FUNCTIONS
from vectutor.read.llvm.scope import LlvmValue, alike, part_types, viewed
from vectutor.read.llvm.syntax import LlvmOperation, TypedOperand
from vectutor.read.llvm.types import POINTER, RegisterType
from vectutor.support.errors import UnsupportedError, VectutorError
from vectutor.support.types import U64, Type

_IN_THE_LIBRARY = {
    "llvm.readcyclecounter": "__read_cycles",
    "llvm.x86.rdtsc": "__read_cycles",
    "llvm.x86.rdtscp": "__read_cycles_and_core",
    "llvm.x86.xgetbv": "__xgetbv",
}
_WRAPPERS = ("malloc", "free", "rdtsc", "rdtscp")


class CallReader(CReader):
    """Adds the calls that only C has, and leaves each refusal until a run reaches it."""

    def read(self, types: Sequence[Type] | None) -> None:
        self._refused: dict[str, VectutorError] = {}  # why some variables have no memory
        super().read(types)
        self.builder.program.stands_for = self.context.label
        for op in self.builder.program.ops if self.context.label else ():
            op.label, op.quiet = self.context.label, op.instruction.kind != "trap"

    def read_block(self, block: BasicBlock) -> None:
        with deferring(self.builder):
            super().read_block(block)

    def label(self, operation: LlvmOperation) -> str:
        is_nameless = operation.opcode == "call" and not _is_direct(operation)
        return "call" if is_nameless else super().label(operation)

    def called_as(self, callee: str) -> str:
        """The name for a function of the library, which a header may have wrapped: _mm_free."""
        written = self.written_callee() or ""
        is_wrapper = written.startswith(("_mm_", "__rdtsc")) and written.endswith(_WRAPPERS)
        outer = self.context.label or self.cpp_call
        return outer or (written if is_wrapper else self.spelling(callee))

    @cached_property
    def _block_names(self) -> BlockNames:
        return BlockNames(self)

    def block_name(self, operation: LlvmOperation) -> BlockName:
        is_in_library = bool(self.context.label)
        block = self.context.block
        return block if is_in_library else self._block_names.of(operation, block)

    def edge(self, source: BasicBlock, target: BasicBlock) -> Edge:
        """A phi that cannot be read stops only the runs that come by this edge."""
        current = self.builder.block
        try:
            return super().edge(source, target)
        except VectutorError:
            refusing = self.builder.block = self.builder.new_block()
            with deferring(self.builder):
                raise
        self.builder.block = current
        return Edge(refusing)

    def _statement(self, operation: LlvmOperation) -> None:
        """Every alloca stands at the start, so one is refused only where it is used."""
        try:
            super()._statement(operation)
        except VectutorError as error:
            if operation.opcode != "alloca":
                raise
            self._refused[f"%{operation.name}"] = error

    def _named(self, token: Token) -> LlvmValue | None:
        if token in self._refused:
            raise self._refused[token]
        return super()._named(token)

    def emit(self, operation: LlvmOperation) -> LlvmValue:
        if operation.opcode == "call":
            return _call(self, operation)
        is_block = operation.opcode == "alloca" and operation.operands
        if is_block and operation.name not in self._in_memory:
            return _alloca(self, operation) or super().emit(operation)
        return super().emit(operation)


def _is_direct(operation: LlvmOperation) -> bool:
    return isinstance(operation.callee, Token) and operation.callee.type == "GLOBAL"


def _call(reader: CallReader, operation: LlvmOperation) -> LlvmValue:
    if _is_direct(operation):
        return _direct(reader, reader.linker, operation)
    if isinstance(operation.callee, Token) and operation.callee.type == "ASM":
        return _assembly(reader, operation)
    return _indirect(reader, operation)


def _direct(reader: CallReader, linker: CUnit, operation: LlvmOperation) -> LlvmValue:
    """The name is looked up in the module of `linker`."""
    name = linker.table.aliased(calls.callee_name(operation))
    name = _IN_THE_LIBRARY.get(name, name)
    is_modelled = name in BUILTINS or name in C_FUNCTIONS or reader.external(name)
    is_primitive = is_modelled and not linker.defines("function", name)
    owner = None if is_primitive else linker.defining("function", name)
    if owner is not None:
        callee = partial(owner.callee, name, context=_context(reader, owner, name, operation))
        is_variadic = owner.table.is_variadic(name)
        return calls.call_function(reader, operation, owner.entities, name, callee, is_variadic)
    if name in BUILTINS:
        return calls.call_modelled(reader, operation, name, partial(BUILTINS[name], reader))
    if is_modelled or name.startswith("llvm."):
        return calls.call(reader, operation)
    raise unknown_function(linker.table.source_name(name))


def _context(reader: CallReader, owner: CUnit, name: str, operation: LlvmOperation) -> CallContext:
    if cpp_library.is_read_once(owner.debug, owner.table, name):
        return CallContext()
    is_library, uses_heap = owner.root is not owner, owner.table.uses_heap(name)
    block = reader.block_name(operation) if uses_heap else BlockName()
    if is_library:
        # A helper that is given no address has no fault to place, so one reading serves all.
        has_address = uses_heap or any(each.type.text == "ptr" for each in operation.operands)
        site = reader.builder.site if has_address or not reader.context.label else None
        return CallContext(site, reader.called_as(name), block)
    needs_site = uses_heap and not owner.debug.is_pasted(owner.table.described(name))
    return CallContext(reader.builder.site if needs_site else None, "", block)


def _assembly(reader: CallReader, operation: LlvmOperation) -> LlvmValue:
    def call_library(name: str, *arguments: Value) -> Value:
        if (owner := reader.linker.defining("function", name)) is None:
            raise UnsupportedError("Inline assembly is not supported for another architecture.")
        context = CallContext(reader.builder.site, "asm")
        callee = owner.callee(name, tuple(each.type for each in arguments), context)
        return reader.builder.call(callee, arguments, [Type(U64)]).results[0]

    return inline_asm.read(reader, operation, call_library)


def _indirect(reader: CallReader, operation: LlvmOperation) -> LlvmValue:
    """A chain of tests, over the functions of this type to which anything points."""
    assert operation.callee is not None
    builder, root, type = reader.builder, reader.linker.root, reader.type(operation.type)
    pointer = reader.pointer(TypedOperand(syntax.POINTER, operation.callee))
    after = None
    for name in (each for each in root.table.pointed_to if _fits(reader, each, operation)):
        found, other = builder.new_block(), builder.new_block()
        marks, builder.marks = builder.marks, {"quiet": True}
        is_it = CMPI("eq", *alike(pointer, root.address_of(name)))
        builder.branch(is_it, Edge(found), Edge(other))
        builder.block, builder.marks = found, marks
        with deferring(builder):
            direct = replace(operation, callee=Token("GLOBAL", f'@"{name}"'))
            parts, types = _direct(reader, root, direct).parts, part_types(type)
            after = after or builder.new_block(*types)
            builder.jump(after, *map(viewed, parts, types))
        builder.block = other
    with deferring(builder):
        if not root.is_whole_program:  # it may have been given the pointer
            raise UnsupportedError(
                "A function pointer is not supported where it points to no function of this source."
            )
        builder.marks = {"label": "This call"}
        arithmetic.stop("goes through a pointer that is to no function of its type")
        builder.marks = {}
    builder.block = after or builder.new_block(*part_types(type))
    return LlvmValue(type, tuple(builder.block.inputs))


def _fits(reader: CallReader, name: str, operation: LlvmOperation) -> bool:
    root = reader.linker.root
    with suppress(VectutorError):
        function, given = root.table.signature(name), operation.operands
        wanted = [function.result, *(parameter.type for parameter in function.parameters)]
        given = given[: len(function.parameters)] if root.table.is_variadic(name) else given
        types = [reader.type(each) for each in (operation.type, *(x.type for x in given))]
        return types == list(map(root.entities.resolve, wanted))
    return False


def _alloca(reader: CallReader, operation: LlvmOperation) -> LlvmValue | None:
    """C's function of that name gives bytes, and only its variable tells what they are."""
    name, element = reader.block_name(operation)
    if not (name and element and reader.type(operation.type) == RegisterType("i8")):
        return None
    size: Value = viewed(reader.value(operation.operands[0]), Type(U64))
    minds = reader.symbols.entities.layout.minds_alignment
    kind = heap.BlockKind(name, element, "alloca", minds_alignment=minds)
    alignment = constant(stated_alignment(operation.notes) or 1, U64)
    return LlvmValue(POINTER, (heap.allocate(size, alignment, kind),))

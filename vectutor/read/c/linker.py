"""Puts a function of C together with all that it uses, the C library included."""

from __future__ import annotations

from functools import partial

from vectutor.core.memory import Buffer
from vectutor.core.origin import UNDEFINED
from vectutor.core.value import Value, filled
from vectutor.ir.builder import Builder
from vectutor.ir.program import Call, Program, Return
from vectutor.isa.llvm import memory
from vectutor.read.c.calls import CallReader
from vectutor.read.c.refusals import deferring, require_a_way_through
from vectutor.read.c.unit import NO_CONTEXT, CallContext, CUnit
from vectutor.read.llvm import addressing
from vectutor.read.llvm.function import LlvmFunctionReader
from vectutor.read.llvm.scope import part_types
from vectutor.read.llvm.syntax import TypedOperand, Variable
from vectutor.support.errors import UnsupportedError
from vectutor.support.types import U8, Type

_AT_EXIT = "__run_exit_handlers"


class CLinker(CUnit):
    def reader(self, name: str, program: Program) -> LlvmFunctionReader:
        return CallReader(self, name, program, NO_CONTEXT)

    def link(self, name: str) -> Program:
        self.is_whole_program = name == "main"
        program = super().link(name)
        if self.is_whole_program:
            self.command_line.give_to(program)
        else:
            require_a_way_through(program)
        return program

    def _read_all_that_is_used(self, entry: LlvmFunctionReader) -> None:
        """That takes in what runs after main has returned."""
        destructors = self._listed("llvm.global_dtors") if self.is_whole_program else []
        last = [self.callee(each, ()) for each in reversed(destructors)]
        super()._read_all_that_is_used(entry)
        if self.is_whole_program and any("atexit" in each for each in self._imported):
            last.insert(0, self._library.callee(_AT_EXIT, (), CallContext(label="exit")))
            super()._read_all_that_is_used(entry)
        if destructors and "exit" in self._imported:
            raise UnsupportedError("exit is not supported beside __attribute__((destructor)).")
        program, results = entry.builder.program, part_types(entry.type(entry.function.result))
        for block in program.blocks:
            if isinstance(block.end, Return):
                block.ops += [Call(each, (), ()) for each in last]
                if not program.result_types:  # it always ends by exit, and has them all the same
                    block.end = Return(tuple(filled(type, UNDEFINED) for type in results))

    def callee(
        self, name: str, types: tuple[Type, ...], context: CallContext = NO_CONTEXT
    ) -> Program:
        key = name, types, context.label, context.block, context.site and context.site.point_at("")
        return self._once(key, name, partial(self._fill, name, types, context))

    def _fill(
        self, name: str, types: tuple[Type, ...], context: CallContext, program: Program
    ) -> None:
        builder = Builder(name)
        builder.program, builder.block = program, program.blocks[0]
        with builder, deferring(builder):
            try:
                CallReader(self, name, program, context).read(types)
            finally:
                program.inputs.extend(map(Value, types[len(program.inputs) :]))

    def _store_first_contents(
        self,
        entry: LlvmFunctionReader,
        variable: Variable,
        buffer: Buffer,
        offset: int,
        part: TypedOperand,
    ) -> None:
        """The address of an external variable is left undefined. Every vtable leads to one."""
        try:
            super()._store_first_contents(entry, variable, buffer, offset, part)
        except UnsupportedError:
            with entry.builder:
                unknown = filled(Type(U8, (entry.type(part.type).size,)), UNDEFINED)
                memory.store(unknown, addressing.moved(buffer.pointer, offset))

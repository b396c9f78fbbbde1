"""Puts a function of C together with all that it uses, the C library included."""

from __future__ import annotations

import re
from collections.abc import Mapping, Set
from functools import cached_property, partial

import numpy as np

from vectutor.core.memory import Buffer
from vectutor.core.origin import UNDEFINED
from vectutor.core.value import Value, filled
from vectutor.ir.builder import Builder
from vectutor.ir.program import Call, Program, Return
from vectutor.isa.llvm import memory
from vectutor.isa.llvm.output import STREAMS
from vectutor.read.c import library
from vectutor.read.c.calls import ANY_CALLER, Caller
from vectutor.read.c.command_line import NO_ARGUMENTS, CommandLine
from vectutor.read.c.debug import DebugInfo
from vectutor.read.c.options import Options
from vectutor.read.c.reader import CReader
from vectutor.read.c.refusals import deferring, require_a_way_through
from vectutor.read.c.symbols import SymbolTable
from vectutor.read.c.written import has_no_initialiser
from vectutor.read.llvm import addressing
from vectutor.read.llvm.debug_types import Metadata
from vectutor.read.llvm.entities import Entities
from vectutor.read.llvm.function import LlvmFunctionReader
from vectutor.read.llvm.linker import Linker
from vectutor.read.llvm.scope import part_types
from vectutor.read.llvm.syntax import TypedOperand, Variable
from vectutor.read.source import Source
from vectutor.support.errors import UnsupportedError
from vectutor.support.types import I32, U8, Element, Type

_AT_EXIT = "__run_exit_handlers"


class CLinker(Linker):
    """`given` has the lane types of the inputs that the user gave, by name.

    `vectorised` has the first line of each loop that clang says it has vectorised.
    """

    def __init__(
        self,
        entities: Entities,
        source: Source,
        options: Options,
        given: Mapping[str, Element | None],
        vectorised: Set[int],
        command_line: CommandLine = NO_ARGUMENTS,
    ) -> None:
        super().__init__(entities)
        self.debug = DebugInfo(entities)
        self.table = SymbolTable(entities, self.debug)
        self.source, self.options, self.given = source, options, given
        self.language, self.vectorised = options.language, vectorised
        self.command_line = command_line
        self.root = self  # for the library's linker, the program's
        self.is_whole_program = False
        self._made: dict[str, Buffer] = {}  # for the symbols that no IR has as variables
        self._imported: set[str] = set()  # from the library

    def reader(self, name: str, program: Program) -> LlvmFunctionReader:
        return CReader(self, name, program, ANY_CALLER)

    def new_program(self, name: str) -> Program:
        shown = self.table.described(name).get("name", name)
        return Program(shown, source=self.source.text, language=self.language)

    def means_its_zeros(self, described: Metadata) -> bool:
        line, name = described.get("line"), described.get("name")  # none, if clang made it
        if not (line and name and self.debug.is_pasted(described)):
            return True
        is_constructed = self.debug.has_constructor(self.debug.node(described.get("type")))
        return is_constructed or not has_no_initialiser(self.source, int(line), name)

    def describe_variable(self, name: str) -> tuple[str, Element | None]:
        variable = self.table.described(name)
        element = self.debug.element(self.debug.node(variable.get("type")), I32)
        # The first contents of a local array are in @__const.function.array.
        return variable.get("name", re.sub(r"^__const\.\w+\.", "", name)), element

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
            last.insert(0, self._library.callee(_AT_EXIT, (), Caller(label="exit")))
            super()._read_all_that_is_used(entry)
        if destructors and "exit" in self._imported:
            raise UnsupportedError("exit is not supported beside __attribute__((destructor)).")
        program, results = entry.builder.program, part_types(entry.type(entry.function.result))
        for block in program.blocks:
            if isinstance(block.end, Return):
                block.ops += [Call(each, (), ()) for each in last]
                if not program.result_types:  # it always ends by exit, and has them all the same
                    block.end = Return(tuple(filled(type, UNDEFINED) for type in results))

    def callee(self, name: str, types: tuple[Type, ...], caller: Caller = ANY_CALLER) -> Program:
        key = name, types, caller.label, caller.block, caller.site and caller.site.point_at("")
        return self._once(key, name, partial(self._fill, name, types, caller))

    def _fill(self, name: str, types: tuple[Type, ...], caller: Caller, program: Program) -> None:
        builder = Builder(name)
        builder.program, builder.block = program, program.blocks[0]
        with builder, deferring(builder):
            try:
                CReader(self, name, program, caller).read(types)
            finally:
                program.inputs.extend(map(Value, types[len(program.inputs) :]))

    @cached_property
    def _library(self) -> CLinker:
        options = library.library_options(self.options.target)
        entities = library.compiled_library(options)
        linker = CLinker(entities, self.source, options, {}, frozenset())
        linker.root, linker._unread, linker._dropped = self, self._unread, self._dropped
        return linker

    def defining(self, kind: str, symbol: str) -> CLinker | None:
        """The linker of the module that has the body of a function, or a variable's contents."""
        if self.defines(kind, symbol):
            return self
        if (
            self.root is self
            and library.may_define(symbol)
            and self._library._exports(kind, symbol)
        ):
            self._imported.add(symbol)
            return self._library
        return None

    def defines(self, kind: str, symbol: str) -> bool:
        if symbol not in self.entities.by_kind[kind]:
            return False
        if kind == "variable":
            return self._variable(symbol).initial is not None
        # glibc's headers have bodies for the optimiser's sake, which use glibc's insides.
        is_spare = "available_externally" in self.entities.by_kind[kind][symbol].text[:40]
        return not (is_spare and library.may_define(symbol))

    def _exports(self, kind: str, symbol: str) -> bool:
        entity = self.entities.by_kind[kind].get(symbol)
        is_own = entity and re.match(r"(define|\S+ =) (internal|private)", entity.text)
        return self.defines(kind, symbol) and not is_own

    def variable(self, name: str) -> Value:
        name = self.table.aliased(name)
        if self.table.is_function(name):
            return self.address_of(name)
        if name in (*STREAMS, "__standard_input") and not self.defines("variable", name):
            return self.root._stream(name)
        owner = self.defining("variable", name)
        if owner is None and self.root.is_whole_program:
            raise UnsupportedError(
                f"{self.table.source_name(name)} is an external variable that is not modelled. "
                "Paste its definition too."
            )
        if owner is not None and owner is not self:
            return owner.variable(name)
        is_state = self.root is not self and not self._variable(name).is_constant
        if is_state and not self.root.is_whole_program:
            self._dropped.append("the state of the C library")  # which could be any, at a call
        return super().variable(name)

    def address_of(self, function: str) -> Value:
        """It points to a buffer of its own, which has nothing in it."""
        name = self.table.source_name(function)
        return self._constant(function, name, U8, np.zeros(0, np.uint8))

    def _stream(self, name: str) -> Value:
        if name in STREAMS:
            return self._constant(name, name, U8.pointer, np.array([STREAMS[name]], np.uint64))
        text = np.frombuffer(self.command_line.stdin + b"\0", np.uint8)
        return self._constant(name, "stdin", U8, text)

    def _constant(self, symbol: str, name: str, element: Element, bits: np.ndarray) -> Value:
        if symbol not in self._made:
            type = Type(element, bits.shape)
            self._made[symbol] = Buffer(type, bits, name, is_constant=True, storage="static")
        return self._made[symbol].pointer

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

"""Puts one function together with the functions and the variables that it uses."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from functools import partial

from vectutor.core.memory import Buffer
from vectutor.core.value import Value
from vectutor.ir.builder import Builder
from vectutor.ir.control_flow import captured_buffers
from vectutor.ir.program import Block, Program
from vectutor.read.llvm import addressing
from vectutor.read.llvm.aliasing import may_be_stored_to
from vectutor.read.llvm.attributes import consequential, without_alignment
from vectutor.read.llvm.debug_types import DebugTypes, Metadata
from vectutor.read.llvm.entities import Entities, unquoted
from vectutor.read.llvm.function import LlvmFunctionReader
from vectutor.read.llvm.records import parameter_records, variable_record
from vectutor.read.llvm.syntax import LlvmOperation, TypedOperand, Variable
from vectutor.read.llvm.variables import make_variable
from vectutor.support.errors import VectutorError, did_you_mean
from vectutor.support.types import U8, Element, Type

_OWN = re.compile(r"\b(private|internal)\b")
_REPLACEABLE = re.compile(r"\b(weak|linkonce|externally_initialized)\b")


class Linker:
    """A callee is read once for each list of lane types that it is called with."""

    language = "llvm"

    def __init__(self, entities: Entities) -> None:
        self.entities = entities
        self._callees: dict[Hashable, Program] = {}
        self._unread: list[Callable[[], None]] = []
        self._variables: dict[str, Buffer] = {}
        self._dropped: list[str] = []  # of what the file says about those variables
        self._unstored: list[tuple[Variable, Buffer, int, TypedOperand]] = []
        self._stored_first: set[Buffer] = set()  # before the function begins

    def reader(self, name: str, program: Program) -> LlvmFunctionReader:
        return LlvmFunctionReader(self, name, program)

    def new_program(self, name: str) -> Program:
        return Program(name, source=self.entities.source.text, language=self.language)

    def describe_variable(self, name: str) -> tuple[str, Element | None]:
        """The name to show, and the lane type if more is known than LLVM says."""
        return f"@{name}", None

    def means_its_zeros(self, described: Metadata) -> bool:
        """Whether the source gave a global these. LLVM's `zeroinitializer` is only its default."""
        return False

    def link(self, name: str) -> Program:
        program = self.new_program(name)
        entry = self.reader(name, program)
        entry.read(None)
        constructors = [self.callee(each, ()) for each in self._listed("llvm.global_ctors")]
        prologue = entry.builder.block = Block()
        self._read_all_that_is_used(entry)
        for constructor in constructors:
            entry.builder.call(constructor, [], [])
            self._stored_first.update(captured_buffers(constructor))
        program.blocks[0].ops[:0] = prologue.ops
        if self.entities.layout.pointer_bits != 64 and "ptr" in self.entities.source.text:
            self._dropped.append("datalayout")
        if "addrspace" in self.entities.source.text:
            self._dropped.append("addrspace")
        program.dropped = dict.fromkeys(self._dropped) | program.dropped
        own = (key for key in self._variables if _OWN.search(self._variable(key).notes))
        program.statics = frozenset(self._variables[key] for key in own)
        program.externals = {
            owner: bool(self.entities.resolve(variable.type).size)
            for key, owner in self._variables.items()
            if (variable := self._variable(key)).initial is None
        }
        if name != "main":
            program.changing = frozenset(
                buffer for name, buffer in self._variables.items() if self._can_change(name)
            )
            self._describe_memory(entry, program)
        return program

    def _read_all_that_is_used(self, entry: LlvmFunctionReader) -> None:
        while self._unread or self._unstored:  # each may ask for more of either
            if self._unread:
                self._unread.pop()()
            else:
                self._store_first_contents(entry, *self._unstored.pop())

    def _describe_memory(self, entry: LlvmFunctionReader, program: Program) -> None:
        """Say what example inputs need to know: the structs, and the globals with no contents."""
        debug = DebugTypes(self.entities)
        for slot, record in parameter_records(entry, debug):
            pattern = Buffer(Type(U8, (1,)))
            pattern.record, program.examples[str(slot.name).removeprefix("%")] = record, pattern
        for name, owner in self._variables.items():
            variable = self._variable(name)
            if variable.is_constant or variable.initial is None or owner.now.bytes.any():
                continue
            described = debug.node(debug.attached(variable.notes).get("var"))
            owner.is_unset = not (
                owner in self._stored_first
                or self.means_its_zeros(described)
                or "unit" in debug.node(described.get("scope"))  # a function's own
                or (owner in program.statics and owner.type.lanes == 1)
                or debug.is_bool(debug.node(described.get("type")))
            )
            owner.record = variable_record(self.entities.resolve(variable.type), described, debug)

    def _variable(self, name: str) -> Variable:
        variable: Variable = self.entities.parsed("variable", name)
        return variable

    def _can_change(self, name: str) -> bool:
        """Whether a global may hold anything by the time that a function is called."""
        variable = self._variable(name)
        if variable.initial is None or _REPLACEABLE.search(variable.notes):
            return True
        if variable.is_constant:
            return False
        # In C, a table that the file fills in and never changes is meant as it stands.
        is_table = self.language != "llvm" and self._variables[name].now.bytes.any()
        is_open = not _OWN.search(variable.notes) and not is_table
        return is_open or may_be_stored_to(self.entities, name)

    def callee(self, name: str, types: tuple[Type, ...]) -> Program:
        return self._once((name, types), name, lambda new: self.reader(name, new).read(types))

    def _once(self, key: Hashable, name: str, fill: Callable[[Program], None]) -> Program:
        """An empty Program that `link` fills later, so recursive source needs no recursion here."""
        if key not in self._callees:
            self._callees[key] = self.new_program(name)
            self._unread.append(partial(fill, self._callees[key]))
        return self._callees[key]

    def variable(self, name: str) -> Value:
        if name not in self._variables:
            known = self.entities.by_kind["variable"]
            if name in self.entities.by_kind["function"]:
                raise VectutorError(f"A pointer to the function @{name} is not supported.")
            if name not in known:
                raise VectutorError(f"@{name} is undefined.{did_you_mean(name, known)}")
            variable = self._variable(name)
            buffer, later = make_variable(self.entities, variable, *self.describe_variable(name))
            self._variables[name] = buffer
            notes = _REPLACEABLE.sub("", without_alignment(variable.notes))
            self._dropped += consequential(self.entities, [notes])
            self._unstored += [(variable, buffer, *part) for part in later]
        return self._variables[name].pointer

    def _store_first_contents(
        self,
        entry: LlvmFunctionReader,
        variable: Variable,
        buffer: Buffer,
        offset: int,
        part: TypedOperand,
    ) -> None:
        self._stored_first.add(buffer)
        builder: Builder = entry.builder
        builder.marks = {"quiet": True}
        with builder, entry.at(variable.name):
            addressing.store(entry.llvm_value(part), addressing.moved(buffer.pointer, offset))

    def _listed(self, table: str) -> list[str]:
        """The functions to call before main, as C++ does to set some variables, or after it."""
        if table not in self.entities.by_kind["variable"]:
            return []
        listed = self.entities.parsed("variable", table).initial
        rows = [row.value for row in listed.operands] if isinstance(listed, LlvmOperation) else []
        cells = [
            cell.value for row in rows if isinstance(row, LlvmOperation) for cell in row.operands
        ]
        names = [unquoted(cell) for cell in cells if isinstance(cell, str)]
        return [name for name in names if name in self.entities.by_kind["function"]]

"""One compiled source, and what each symbol in it stands for."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Set
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vectutor.core.memory import Buffer
from vectutor.core.value import Value
from vectutor.ir.program import Program
from vectutor.isa.llvm.output import STREAMS
from vectutor.read.c import library
from vectutor.read.c.command_line import NO_ARGUMENTS, CommandLine
from vectutor.read.c.debug import DebugInfo
from vectutor.read.c.options import Options
from vectutor.read.c.symbols import ClangSymbols
from vectutor.read.c.written import has_no_initialiser
from vectutor.read.llvm.debug_types import Metadata
from vectutor.read.llvm.entities import Entities
from vectutor.read.llvm.linker import Linker
from vectutor.read.source import Source
from vectutor.support.errors import UnsupportedError
from vectutor.support.site import Site
from vectutor.support.types import I32, U8, Array, Element, Type


class BlockName(NamedTuple):
    name: str = ""
    element: Element | None = None


class CallContext(NamedTuple):
    """What a function is told of its call. It is read again for each of these."""

    site: Site | None = None  # for code that has no lines in the pasted source
    label: str = ""  # in the library, the name of the function that the program called
    block: BlockName = BlockName()  # for a block that it allocates


NO_CONTEXT = CallContext()
# The library answers for one machine with no files, and a verdict has to hold on any.
_OF_THE_MACHINE = re.compile(
    r"getenv|sysconf|getpid|getpagesize|isatty|setlocale|fopen|__cpu\w+|__xgetbv|__enabled_registers"
    r"|__cycles_a_second|clock_getres"
)


class CUnit(Linker, ABC):
    """The program, or the library.

    `given` has the lane types of the inputs that the user gave, by name.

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
        self.table = ClangSymbols(entities, self.debug)
        self.source, self.options, self.given = source, options, given
        self.language, self.vectorised = options.language, vectorised
        self.command_line = command_line
        self.root: CUnit = self  # for the library's linker, the program's
        self.is_whole_program = False
        self._made: dict[str, Buffer] = {}  # for the symbols that no IR has as variables
        self._imported: set[str] = set()  # from the library

    @abstractmethod
    def callee(
        self, name: str, types: tuple[Type, ...], context: CallContext = NO_CONTEXT
    ) -> Program:
        """A function, for arguments of these types and for a call like this."""

    def new_program(self, name: str) -> Program:
        shown = self.table.described(name).get("name") or self.table.source_name(name)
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
        unnamed = self.table.source_name(re.sub(r"^__const\.\w+\.", "", name))
        return variable.get("name", unnamed), element

    @cached_property
    def _library(self) -> CUnit:
        options = library.library_options(self.options.target)
        entities = library.compiled_library(options)
        linker = type(self)(entities, self.source, options, {}, frozenset())
        linker.root, linker._unread, linker._dropped = self, self._unread, self._dropped
        return linker

    def defining(self, kind: str, symbol: str) -> CUnit | None:
        """The linker of the module that has the body of a function, or a variable's contents."""
        if self.defines(kind, symbol):
            return self
        if (
            self.root is self
            and library.may_define(symbol)
            and self._library._exports(kind, symbol)
        ):
            self._imported.add(symbol)
            if _OF_THE_MACHINE.fullmatch(symbol):
                self._dropped.append("a use of the machine that it runs on")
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
            shown = self.table.source_name(name)
            advice = "" if re.search("std::|typeid", shown) else " Paste its definition too."
            raise UnsupportedError(f"{shown} is an external variable that is not modelled.{advice}")
        if owner is not None and owner is not self:
            return owner.variable(name)
        is_state = self.root is not self and not self._variable(name).is_constant
        if is_state:  # at a call it could be any, and at the end it is no outcome
            self._dropped.append("the state of the C library")
        return super().variable(name)

    def address_of(self, function: str) -> Value:
        """It points to a buffer of its own. A verdict tells that from others by its bytes."""
        bits = np.frombuffer(function.encode(), np.uint8)
        undefined = np.full((len(bits), 2), (255, 0), np.uint8)
        return self._constant(function, self.table.source_name(function), U8, bits, undefined)

    def _stream(self, name: str) -> Value:
        if name in STREAMS:
            return self._constant(name, name, U8.pointer, np.array([STREAMS[name]], np.uint64))
        text = np.frombuffer(self.command_line.stdin + b"\0", np.uint8)
        return self._constant(name, "stdin", U8, text)

    def _constant(
        self, symbol: str, name: str, element: Element, bits: Array, shadow: Array | None = None
    ) -> Value:
        if symbol not in self._made:
            type = Type(element, bits.shape)
            self._made[symbol] = Buffer(
                type, bits, name, shadow=shadow, is_constant=True, storage="static"
            )
        return self._made[symbol].pointer

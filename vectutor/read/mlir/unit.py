"""One MLIR module: its functions and globals, and the Programs that are built from them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from vectutor.core.memory import Buffer
from vectutor.core.value import Value
from vectutor.ir.program import Jump, Program, Return
from vectutor.isa.vector import runtime
from vectutor.read.source import Source
from vectutor.support.errors import VectutorError, did_you_mean
from vectutor.support.limits import limits
from vectutor.support.types import Element, Type

from .attributes import Attributes
from .function import MlirFunctionReader, QuietBuilder
from .leftovers import HINT, dropped_attributes, refuse_keywords
from .literals import literal_bits
from .memref import Index, Memref, SsaValue, dense_strides, from_parts, part_types, to_parts
from .packing import Packing
from .symbols import has_body, regions, signature
from .syntax import Aliases, Item, MlirOperation, cut, separated
from .types import DeclaredType, MemrefType, ValueType, read_type, without_braces


@dataclass
class Callee:
    operation: MlirOperation
    reader: MlirFunctionReader
    names: list[str]
    parameters: list[DeclaredType]
    results: list[DeclaredType]


@dataclass
class ModuleReader:
    """Builds one entry function, and all that it reaches."""

    source: Source
    aliases: Aliases
    symbols: dict[str, MlirOperation]
    modules: Sequence[MlirOperation]  # those around the symbols
    packing: Packing = field(default_factory=Packing)
    _dropped: list[str] = field(default_factory=list)
    _callees: dict[str, Callee] = field(default_factory=dict)
    _unread: list[Callee] = field(default_factory=list)
    _globals: dict[str, Memref] = field(default_factory=dict)
    _weight: int = 0

    def program(self, name: str) -> Program:
        for module in self.modules:
            with self.source.blame(module.line):
                self._drop_attributes(module.items, "the module")
        entry = self._declare(name)
        self._read(entry, is_entry=True)
        while self._unread:
            self._read(self._unread.pop(), is_entry=False)
        return entry.reader.builder.program

    def drop(self, *words: str) -> None:
        self._dropped += words

    def _drop_attributes(self, items: Sequence[Item], owner: str) -> None:
        self.drop(*dropped_attributes(Attributes(items, self.aliases), owner))

    def keep(self, type: Type) -> None:
        """Count a constant or a global: a short line can ask for a great deal of memory."""
        self._weight += type.lanes * type.element.size
        limits.check("buffer_bytes", self._weight, "The size of all the constants and globals")

    def callee(self, name: str) -> Callee:
        if name not in self._callees:
            if not has_body(self._find(name)):
                raise VectutorError(f"@{name} is an external function, and those are never run.")
            self._callees[name] = self._declare(name)
            self._unread.append(self._callees[name])
        return self._callees[name]

    def _find(self, name: str) -> MlirOperation:
        if name not in self.symbols:
            raise VectutorError(f"@{name} is not defined.{did_you_mean(name, self.symbols)}")
        return self.symbols[name]

    def _declare(self, name: str) -> Callee:
        operation, reader = self.symbols[name], MlirFunctionReader(self, QuietBuilder(name))
        program = reader.builder.program
        program.source, program.language = self.source.text, "mlir"
        with self.source.blame(operation.line):
            if operation.name == "llvm.func":
                raise VectutorError("llvm.func is not supported; translate it to LLVM IR first.")
            parameters, results = signature(operation)
            for items in (operation.items, *separated(parameters), *results):
                self._drop_attributes(items, f"@{name}")
            types = [read_type(result, self.aliases) for result in results]
            return Callee(operation, reader, *reader.parameters(parameters), types)

    def _read(self, callee: Callee, is_entry: bool) -> None:
        reader, builder, line = callee.reader, callee.reader.builder, callee.operation.line
        parameters, results = signature(callee.operation)

        def leave(_: Any, ssa_values: list[SsaValue]) -> None:
            parts = to_parts(ssa_values, callee.results)
            if is_entry and len(parts) == len(results):
                elements = map(self._hinted, (part.element for part in parts), results)
                parts = tuple(map(builder.view, parts, elements))
            builder.finish(*parts)

        with builder, self.source.blame(line):
            builder.site = self.source.site(line)
            if is_entry:
                described = zip(callee.names, callee.parameters, separated(parameters), strict=True)
                inputs = [self._input(builder, *each) for each in described]
            else:
                builder.program.inputs.extend(map(Value, part_types(callee.parameters)))
                inputs = from_parts(builder.program.inputs, callee.parameters)
            setting_up = len(builder.block.ops)
            reader.region(regions(callee.operation)[-1], callee.names, inputs, "func.return", leave)
        _drop_unused(builder.program, setting_up)

    def _hinted(self, element: Element, items: Sequence[Item]) -> Element:
        attributes = Attributes(items, self.aliases)
        if HINT not in attributes:
            return element
        *pointers, name = attributes.word(HINT).split("ptr to ")
        hinted = Element.named(name)
        for _ in pointers:
            hinted = hinted.pointer
        return (
            hinted.pointer
            if element.pointee
            else hinted
            if hinted.bits == element.bits
            else element
        )

    def _input(
        self, builder: QuietBuilder, name: str, type: DeclaredType, items: list[Item]
    ) -> SsaValue:
        """The user gives a memref as one buffer; its type and shape tell its layout."""
        lanes = (type if isinstance(type, ValueType) else type.element).type
        element = self._hinted(lanes.element, items)
        if isinstance(type, ValueType):
            builder.program.inputs.append(Value(Type(element, lanes.shape), name))
            return builder.view(builder.program.inputs[-1], lanes.element)
        if type.shape is None:
            raise VectutorError(f"{name} is a memref with no rank, so no input can be made for it.")
        self.packing.by_element(lanes)
        if type.offset is None or None in (type.strides or ()):
            self.drop(f"the layouts that {name} may have, but for the one with no offset or gaps")
        given = Value(Type(element.pointer), name)
        builder.program.inputs.append(given)
        shape = (*type.shape, *type.padded)
        sizes: tuple[Index, ...] = tuple(
            runtime.dim(given, shape, axis) if size is None else size
            for axis, size in enumerate(type.shape)
        )
        strides = dense_strides(sizes)
        if type.strides is not None:
            strides = tuple(
                b if a is None else a for a, b in zip(type.strides, strides, strict=True)
            )
        elif None not in shape:
            given.extent = _buffer_type(type).shape
        whole = Memref(type, builder.view(given, lanes.element.pointer), sizes, strides)
        offset = type.offset or 0
        return Memref(type, whole.moved(offset), sizes, strides, offset, type.strides is None)

    def global_memref(self, name: str) -> Memref:
        if name not in self._globals:
            operation = self._find(name)
            with self.source.blame(operation.line):
                self._globals[name] = self._global(name, operation)
        return self._globals[name]

    def _global(self, name: str, operation: MlirOperation) -> Memref:
        head, rest = cut(operation.items, ":")
        declared, initial = cut(rest, "=")
        type = read_type(declared, self.aliases) if operation.name == "memref.global" else None
        if not isinstance(type, MemrefType) or type.shape is None or None in type.shape:
            raise VectutorError(f"@{name} must be a memref.global whose sizes are all known.")
        contents, initial = _buffer_type(type), without_braces(initial)
        self.keep(contents)
        if not initial and '"private"' not in head:
            raise VectutorError(f"@{name} is an external global, whose contents are not known.")
        if type.strides is not None:
            raise VectutorError(f"@{name} has a strided layout, which a global cannot.")
        bits = None
        if initial not in ([], ["uninitialized"]):
            self.packing.by_element(type.element.type)
            shape = contents.shape if type.shape else contents.shape[1:]
            bits = literal_bits(initial, Type(contents.element, shape), self.aliases)
        attributes = Attributes(operation.items, self.aliases)
        refuse_keywords(head, {"constant"}, "memref.global")
        self.drop(*dropped_attributes(attributes, f"@{name}"))
        pointer = Buffer(contents, bits, f"@{name}").pointer
        sizes = contents.shape[: len(type.shape)]
        return Memref(type, pointer, sizes, dense_strides(sizes), is_whole=True)


def _buffer_type(type: MemrefType) -> Type:
    shape = (*(size or 0 for size in type.shape or (1,)), *type.padded)
    element = type.element.type.element
    limits.check("buffer_bytes", math.prod(shape) * element.size, str(type))
    if 0 in shape:
        raise VectutorError(f"{type} is empty, and a buffer cannot be.")
    return Type(element, shape)


def _drop_unused(program: Program, count: int) -> None:
    """Of the first `count` ops, which work out the inputs' layouts, keep those that are needed."""
    entry, used = program.blocks[0], set[Value]()
    for block in program.blocks:
        ends = [block.end] if isinstance(block.end, Return) else block.end.edges
        for user in (*block.ops[count if block is entry else 0 :], *ends):
            used.update(user.operands)
        if isinstance(block.end, Jump) and block.end.selector is not None:
            used.add(block.end.selector)
    for position in reversed(range(count)):
        if used.isdisjoint(entry.ops[position].results):
            del entry.ops[position]
        else:
            used.update(entry.ops[position].operands)

"""One MLIR module: its functions and globals, and the Programs that are built from them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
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

from .function import MlirFunctionReader, QuietBuilder
from .literals import Attributes, literal_bits
from .memref import Index, Memref, SsaValue, dense_strides, from_parts, part_types, to_parts
from .syntax import Aliases, Group, Item, MlirOperation, MlirRegion, cut, groups, separated, tokens
from .types import DeclaredType, MemrefType, ValueType, read_type, without_braces

_FUNCTIONS = ("func.func", "func", "llvm.func")
_HINT = "vectutor.element"  # to_mlir's note of an unsigned lane type, or of a pointee


def symbol_tables(operations: Sequence[MlirOperation]) -> Iterator[dict[str, MlirOperation]]:
    """The named things of each module, leaving out modules of transforms."""
    modules = [operations]
    for module in modules:  # which grows as inner modules are found
        yield {symbol(op.items): op for op in module if tokens(op.items, "SYMBOL")}
        for op in (op for op in module if op.name in ("module", "builtin.module")):
            if "transform.with_named_sequence" not in Attributes(op.items, {}):
                modules += [block.operations for region in _regions(op) for block in region.blocks]


def symbol(items: Sequence[Item]) -> str:
    found = tokens(items, "SYMBOL")
    if not found:
        raise VectutorError("A name that starts with @ is missing here.")
    return found[0][1:].strip('"')


def has_body(op: MlirOperation) -> bool:
    return op.name in _FUNCTIONS and bool(_regions(op))


def _regions(op: MlirOperation) -> list[MlirRegion]:
    return [item for item in op.items if isinstance(item, MlirRegion)]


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
    _callees: dict[str, Callee] = field(default_factory=dict)
    _unread: list[Callee] = field(default_factory=list)
    _globals: dict[str, Memref] = field(default_factory=dict)
    _weight: int = 0

    def program(self, name: str) -> Program:
        entry = self._declare(name)
        self._read(entry, is_entry=True)
        while self._unread:
            self._read(self._unread.pop(), is_entry=False)
        return entry.reader.builder.program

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
            parameters, results = _signature(operation)
            types = [read_type(result, self.aliases) for result in results]
            return Callee(operation, reader, *reader.parameters(parameters), types)

    def _read(self, callee: Callee, is_entry: bool) -> None:
        reader, builder, line = callee.reader, callee.reader.builder, callee.operation.line
        parameters, results = _signature(callee.operation)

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
            reader.region(
                _regions(callee.operation)[-1], callee.names, inputs, "func.return", leave
            )
        _drop_unused(builder.program, setting_up)

    def _hinted(self, element: Element, items: Sequence[Item]) -> Element:
        attributes = Attributes(items, self.aliases)
        if _HINT not in attributes:
            return element
        *pointers, name = attributes.word(_HINT).split("ptr to ")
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
        return Memref(type, whole.moved(type.offset or 0), sizes, strides, type.offset or 0)

    def global_memref(self, name: str) -> Memref:
        if name not in self._globals:
            operation = self._find(name)
            with self.source.blame(operation.line):
                self._globals[name] = self._global(name, operation)
        return self._globals[name]

    def _global(self, name: str, operation: MlirOperation) -> Memref:
        declared, initial = cut(cut(operation.items, ":")[1], "=")
        type = read_type(declared, self.aliases) if operation.name == "memref.global" else None
        if not isinstance(type, MemrefType) or type.shape is None or None in type.shape:
            raise VectutorError(f"@{name} must be a memref.global whose sizes are all known.")
        contents, initial = _buffer_type(type), without_braces(initial)
        self.keep(contents)
        bits = None
        if initial not in ([], ["uninitialized"]):
            shape = contents.shape if type.shape else contents.shape[1:]
            bits = literal_bits(initial, Type(contents.element, shape), self.aliases)
        pointer = Buffer(contents, bits, f"@{name}").pointer
        sizes = contents.shape[: len(type.shape)]
        return Memref(type, pointer, sizes, dense_strides(sizes))


def _signature(function: MlirOperation) -> tuple[list[Item], list[list[Item]]]:
    """The items of the parameters, and those of each result."""
    before, after = cut(function.items, "->")
    if not groups(before, "("):
        raise VectutorError("A function needs a list of parameters, even an empty one.")
    match cut(after, "attributes")[0]:
        case [Group("(", inner), *_]:
            results = separated(inner)
        case other:
            results = separated(without_braces(other))
    return groups(before, "(")[0].items, results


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

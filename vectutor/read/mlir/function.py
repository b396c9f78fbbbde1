"""Reads one function: its names, its blocks and its ops, each through its own reader."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from lark import Token

from vectutor.core.op import Op
from vectutor.core.recipe import as_tuple
from vectutor.core.value import Value
from vectutor.ir.builder import Builder
from vectutor.ir.program import Block, Edge
from vectutor.support.errors import VectutorError, did_you_mean
from vectutor.support.types import Element, Type
from vectutor.support.words import plural

from . import syntax
from .memref import Memref, SsaValue, from_parts, matches, part_types, to_parts
from .statement import READERS, Statement
from .syntax import Item, MlirOperation, MlirRegion, cut, separated, spell, tokens
from .types import DeclaredType, read_type

if TYPE_CHECKING:
    from .unit import ModuleReader

# Before 2021 many ops had no dialect in their names.
_IMPLICIT_DIALECTS = ("", "func.", "arith.", "cf.", "memref.", "vector.", "math.")


class QuietBuilder(Builder):
    """Marks scalar bookkeeping as quiet, and gives other ops the name that the source has."""

    label = ""

    def record(
        self, op: Op, types: Sequence[Type], names: Sequence[str | None]
    ) -> tuple[Value, ...]:
        results = super().record(op, types, names)
        involved = [*types, *(operand.type for operand in op.operands)]
        is_data = any(type.shape or type.element.is_float for type in involved)
        op.quiet |= not is_data and op.instruction.kind not in ("load", "store", "print")
        may_stop = op.instruction.kind in ("trap", "check")  # then its error needs the name
        op.label = self.label if may_stop or not op.quiet else ""
        return results

    @contextmanager
    def labelled(self, label: str) -> Iterator[None]:
        """For steps that an op of the source implies, but that are not the op itself."""
        own, self.label = self.label, label
        yield
        self.label = own

    def view(self, value: Value, element: Element) -> Value:
        """The same bits, or the same address, as a type that the source does not tell apart."""
        if value.element is element:
            return value
        self.marks = {"quiet": True}
        viewed: Value = value.view(element.pointee or element)
        viewed.name, self.marks = value.name, {}
        return viewed


@dataclass
class RegionScope:
    """A region that is being read."""

    leave: Callable[[Statement, list[SsaValue]], None]  # what its return or yield does
    terminator: str
    labelled: dict[str, syntax.MlirBlock]
    reached: dict[str, tuple[Block, list[DeclaredType]]] = field(default_factory=dict)
    waiting: list[str] = field(default_factory=list)
    defined: list[str] = field(default_factory=list)


class MlirFunctionReader:
    def __init__(self, unit: ModuleReader, builder: QuietBuilder) -> None:
        self.unit, self.builder = unit, builder
        self.names: dict[str, SsaValue] = {}
        self.scopes: list[RegionScope] = []
        self.addresses: dict[Value, Value] = {}  # the pointer that each such integer came from
        self.has_ended = False  # whether the block has had its jump or return

    def lookup(self, name: Token) -> SsaValue:
        key = name.removesuffix("#0")
        if key not in self.names:
            message = f"{name} is not defined.{did_you_mean(key, list(self.names)[-200:])}"
            raise self.unit.source.error(message, name.line or 1, name.column or 0)
        return self.names[key]

    def define(self, names: Sequence[str], ssa_values: Sequence[SsaValue]) -> None:
        for name, ssa_value in zip(names, ssa_values, strict=True):
            if name in self.names:
                raise VectutorError(f"{name} is defined twice.")
            self.names[str(name)] = ssa_value
            self.scopes[-1].defined.append(name)
            value = ssa_value.pointer if isinstance(ssa_value, Memref) else ssa_value
            value.name = value.name or str(name)

    def parameters(self, items: Sequence[Item]) -> tuple[list[str], list[DeclaredType]]:
        """The names and types in `%a: i32, %b: f32`."""
        pairs = [cut(part, ":") for part in separated(items)]
        for name, _ in pairs:
            if len(name) != 1 or not tokens(name, "VALUE"):
                raise VectutorError(f"Expected `%name: type`, and found `{spell(name)}`.")
        types = [read_type(type, self.unit.aliases) for _, type in pairs]
        return [str(name[0]) for name, _ in pairs], types

    def new_block(self, types: Sequence[DeclaredType] = ()) -> Block:
        return self.builder.new_block(*part_types(types))

    def enter(self, block: Block, types: Sequence[DeclaredType] = ()) -> list[SsaValue]:
        """Go on in this block, and give what its inputs stand for."""
        self.builder.block, self.has_ended = block, False
        return from_parts(block.inputs, types)

    def edge(self, label: Token, ssa_values: Sequence[SsaValue]) -> Edge:
        scope = self.scopes[-1]
        if label not in scope.labelled:
            message = f"There is no block {label} to jump to."
            raise self.unit.source.error(message, label.line or 1, label.column or 0)
        if label not in scope.reached:
            types = self.parameters(scope.labelled[label].parameters)[1]
            scope.reached[label] = self.new_block(types), types
            scope.waiting.append(label)
        block, types = scope.reached[label]
        return Edge(block, to_parts(ssa_values, types))

    def region(
        self,
        region: MlirRegion,
        names: Sequence[str],
        ssa_values: Sequence[SsaValue],
        terminator: str,
        leave: Callable[[Statement, list[SsaValue]], None],
    ) -> None:
        """Read a region, starting in the current block.

        A block is read once a jump to it has been, so each value is defined before it is used,
        whatever the order of the text.
        """
        first, *others = region.blocks or [syntax.MlirBlock(None, [])]
        scope = RegionScope(leave, terminator, {str(block.label): block for block in others})
        if len(scope.labelled) < len(others):
            raise VectutorError("Two blocks here have the same label.")
        site, self.has_ended = self.builder.site, False
        self.scopes.append(scope)
        names = names or self.parameters(first.parameters)[0]
        if len(names) != len(ssa_values):
            raise VectutorError(f"This region takes {len(ssa_values)} values, not {len(names)}.")
        self.define(names, ssa_values)
        self._block(first)
        for label in scope.waiting:  # which grows as jumps are read
            inputs = self.enter(*scope.reached[label])
            self.define(self.parameters(scope.labelled[label].parameters)[0], inputs)
            self._block(scope.labelled[label])
        for name in self.scopes.pop().defined:
            del self.names[name]
        self.builder.site = site

    def _block(self, block: syntax.MlirBlock) -> None:
        opening = self.builder.site
        for operation in block.operations:
            self._operation(operation)
        if not self.has_ended:
            terminator = self.scopes[-1].terminator
            if not terminator.endswith("yield"):  # which may be left out, if it yields nothing
                raise VectutorError(f"A block here does not end in a jump or {terminator}.")
            self.builder.site = opening
            Statement(terminator, MlirOperation(Token("", ""), [], []), self).read()

    def _operation(self, operation: MlirOperation) -> None:
        place, source = (operation.line, operation.name.column or 0), self.unit.source
        with source.blame(*place):
            if self.has_ended:
                raise VectutorError("This comes after the jump or return that ends its block.")
            statement = Statement(_full_name(operation.name), operation, self)
            self.builder.site, self.builder.label = source.site(*place), statement.name
            results = as_tuple(statement.read())
            if operation.results and len(operation.results) != len(results):
                count = plural(len(results), "result")
                raise VectutorError(f"{statement.name} has {count}, not {len(operation.results)}.")
            _check_types(statement, results)
            self.define(operation.results, results[: len(operation.results)])

    def leave(self, statement: Statement, ssa_values: list[SsaValue]) -> None:
        scope = self.scopes[-1]
        if statement.name != scope.terminator:
            raise VectutorError(f"This region ends in {scope.terminator}, not {statement.name}.")
        scope.leave(statement, ssa_values)
        self.has_ended = True


def in_generic_form(name: str) -> str:
    return f"{name} is in MLIR's generic form; have mlir-opt print it again."


def _full_name(name: Token) -> str:
    for dialect in _IMPLICIT_DIALECTS:
        if dialect + name in READERS:
            return dialect + name
    if name.strip('"') in READERS:
        raise VectutorError(in_generic_form(name))
    raise VectutorError(f"The op {name} is unknown or not supported.{did_you_mean(name, READERS)}")


def _check_types(statement: Statement, results: Sequence[Any]) -> None:
    """The instructions work out their own types; the text must agree with them."""
    types, ssa_values = statement.types, [*statement.used, *results]
    found = {ssa_value.type for ssa_value in ssa_values}
    for declared in types:
        if getattr(declared, "type", declared) not in found:
            actual = ", ".join(dict.fromkeys(str(ssa_value.type) for ssa_value in ssa_values))
            raise VectutorError(f"{statement.name} says {declared}, but its values are {actual}.")
    says_result = any(word in statement.signature for word in ("to", "into", "->"))
    if results and types and says_result and not matches(results[-1], types[-1]):
        raise VectutorError(f"{statement.name} gives {results[-1].type} here, not {types[-1]}.")

"""The syntax tree of LLVM IR, and the lark transformer that builds it while parsing."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer


class TypeSyntax(NamedTuple):
    """A type as written. Names are looked up, and lengths checked, only where it is used."""

    kind: str  # scalar, named, vector, scalable, array, struct or packed_struct
    text: str = ""  # the name, or the length
    parts: tuple[TypeSyntax, ...] = ()


class TypedOperand(NamedTuple):
    type: TypeSyntax
    value: WrittenOperand
    attributes: tuple[str, ...] = ()  # of an argument


@dataclass
class LlvmOperation:
    """An instruction, or a constant made of other constants."""

    opcode: Token
    operands: list[TypedOperand] = field(default_factory=list)
    type: TypeSyntax | None = None  # written apart from the operands: a cast's target, a callee's
    flags: list[str] = field(default_factory=list)  # for a call, the result's attributes too
    labels: list[Token] = field(default_factory=list)  # of a branch
    incoming: dict[str, TypedOperand] = field(default_factory=dict)  # a phi's operands, by block
    indices: list[Token] = field(default_factory=list)  # of a member; or what atomicrmw does
    callee: WrittenOperand | None = None
    result: Token | None = None
    name: str = ""  # of the result, without its %; a number if it has none
    notes: str = ""  # the alignment, the metadata and a call's own attributes, as written


WrittenOperand = Token | LlvmOperation


class FormalParameter(NamedTuple):
    type: TypeSyntax
    attributes: list[str]
    name: Token | None


class FunctionDefinition(NamedTuple):
    name: Token
    result: TypeSyntax
    parameters: list[FormalParameter]
    result_attributes: list[str]  # with the linkage
    notes: str  # the attributes of the function, and the metadata
    body: list[Token | LlvmOperation]  # labels and debug records are tokens


class Variable(NamedTuple):
    name: Token
    type: TypeSyntax
    initial: WrittenOperand | None
    is_constant: bool
    notes: str  # the attributes, the alignment and the metadata


POINTER = TypeSyntax("scalar", "ptr")


@cache
def _simple_vector(text: str) -> TypeSyntax:
    length, _, element = text[1:-1].split()
    return TypeSyntax("vector", length, (TypeSyntax("scalar", element),))


def _present(children: list[Any]) -> list[Any]:
    return [child for child in children if child is not None]


def _flags(children: list[Any]) -> list[str]:
    return next((child for child in children if isinstance(child, list)), [])


class _TreeBuilder(Transformer[Token, Any]):
    """One method for each rule of grammar.lark."""

    attributes = flags = body = list
    notes = "".join

    def function(self, children: list[Any]) -> FunctionDefinition:
        attributes, result, name, *parameters, end, body = children
        return FunctionDefinition(name, result, _present(parameters), attributes, end, body)

    def parameter(self, children: list[Any]) -> FormalParameter:
        return FormalParameter(*children)

    def ellipsis(self, _: list[Any]) -> None:
        return None

    def variable(self, children: list[Any]) -> Variable:
        name, attributes, storage, type, initial, *notes = children
        return Variable(name, type, initial, storage == "constant", " ".join(attributes + notes))

    def type_definition(self, children: list[Any]) -> Any:
        return children[1]

    def statement(self, children: list[Any]) -> LlvmOperation:
        operation: LlvmOperation = children[1]
        operation.result, operation.notes = children[0], operation.notes + children[2]
        return operation

    def binary(self, children: list[Any]) -> LlvmOperation:
        opcode, flags, left, right = children
        return LlvmOperation(opcode, [left, TypedOperand(left.type, right)], flags=flags)

    def constant_binary(self, children: list[Any]) -> LlvmOperation:
        return LlvmOperation(children[0], children[2:], flags=children[1])

    def cast(self, children: list[Any]) -> LlvmOperation:
        return LlvmOperation(children[0], [children[-2]], children[-1], _flags(children))

    def listed(self, children: list[Any]) -> LlvmOperation:
        operands = [child for child in children if isinstance(child, TypedOperand)]
        return LlvmOperation(children[0], operands, flags=_flags(children))

    def member(self, children: list[Any]) -> LlvmOperation:
        return LlvmOperation(children[0], _present(children[1:3]), indices=children[3:])

    def addressed(self, children: list[Any]) -> LlvmOperation:
        operation = self.listed(children)
        operation.type = children[2]
        return operation

    def atomic(self, children: list[Any]) -> LlvmOperation:
        operation, words = self.listed(children), children[0].split()
        operation.opcode = children[0].update(value=words[0])
        operation.indices = [children[0].update(value=words[-1])]
        return operation

    def phi(self, children: list[Any]) -> LlvmOperation:
        opcode, flags, written, *incoming = children
        operands = [TypedOperand(written, value) for value, _ in incoming]
        labels = [label[1:].strip('"') for _, label in incoming]
        return LlvmOperation(
            opcode, operands, written, flags, incoming=dict(zip(labels, operands, strict=True))
        )

    incoming = tuple

    def call(self, children: list[Any]) -> LlvmOperation:
        opcode, flags, result, callee, arguments, end = children
        opcode = opcode.update(value="call")
        return LlvmOperation(opcode, arguments, result, flags, callee=callee, notes=end or "")

    def arguments(self, children: list[Any]) -> list[TypedOperand]:
        return _present(children)

    def argument(self, children: list[Any]) -> TypedOperand:
        return TypedOperand(children[0], children[2], tuple(children[1]))

    def branch(self, children: list[Any]) -> LlvmOperation:
        operation = self.listed(children)
        operation.labels = [child for child in children[1:] if isinstance(child, Token)]
        return operation

    def unknown(self, children: list[Any]) -> LlvmOperation:
        return LlvmOperation(children[0].update(value=re.split(r"\W", children[0])[0]))

    def scalar(self, children: list[Any]) -> TypeSyntax:
        return TypeSyntax("scalar", children[0].split()[0])

    def named(self, children: list[Any]) -> TypeSyntax:
        return TypeSyntax("named", children[0].value)

    def simple_vector(self, children: list[Any]) -> TypeSyntax:
        return _simple_vector(children[0].value)

    def vector(self, children: list[Any]) -> TypeSyntax:
        vscale, length, element = children
        return TypeSyntax("scalable" if vscale else "vector", length.value, (element,))

    def array(self, children: list[Any]) -> TypeSyntax:
        return TypeSyntax("array", children[0].value, (children[1],))

    def struct(self, children: list[Any]) -> TypeSyntax:
        return TypeSyntax("struct", parts=tuple(_present(children)))

    def packed_struct(self, children: list[Any]) -> TypeSyntax:
        return TypeSyntax("packed_struct", parts=tuple(_present(children)))

    def pointer(self, _: list[Any]) -> TypeSyntax:
        return POINTER

    def signature(self, children: list[Any]) -> Any:
        return children[0]  # only a call spells one out, and needs only its result

    def typed(self, children: list[Any]) -> TypedOperand:
        return TypedOperand(*children)

    def elements(self, children: list[Any]) -> LlvmOperation:
        return LlvmOperation(Token("CONSTANT", "elements"), _present(children))

    def splat(self, children: list[Any]) -> LlvmOperation:
        return LlvmOperation(Token("CONSTANT", "splat"), children)

    def assembly(self, children: list[Any]) -> Any:
        return children[0]


@cache
def parser() -> Lark:
    starts = ["function", "variable", "type_definition", "type"]
    return Lark.open_from_package(
        __package__, "grammar.lark", parser="lalr", start=starts, transformer=_TreeBuilder()
    )

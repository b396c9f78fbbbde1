"""A function's body, cut into its basic blocks."""

from __future__ import annotations

from dataclasses import dataclass, field

from lark import Token

from vectutor.ir.control_flow import reverse_postorder
from vectutor.read.llvm.entities import unquoted
from vectutor.read.llvm.syntax import FunctionDefinition, LlvmOperation, TypeSyntax
from vectutor.read.source import Source

TERMINATORS = ("br", "switch", "ret", "unreachable")
_NO_RESULT = (*TERMINATORS, "store", "fence")


@dataclass(eq=False, repr=False)
class BasicBlock:
    name: str
    phis: list[LlvmOperation] = field(default_factory=list)
    operations: list[LlvmOperation] = field(default_factory=list)
    successors: list[BasicBlock] = field(default_factory=list)


class _Numbering:
    """Whatever has no name takes the next number: parameters, blocks and results alike."""

    def __init__(self) -> None:
        self.next = 0

    def name(self, written: str | None) -> str:
        name = str(self.next) if written is None else written
        if name.isascii() and name.isdigit() and len(name) < 20:
            self.next = int(name) + 1
        return name


def local_name(token: str) -> str:
    """`x`, from `%x` or from `%x =`."""
    return unquoted(token.removesuffix("=").rstrip())


def cut_into_blocks(
    function: FunctionDefinition, source: Source
) -> tuple[list[str], list[BasicBlock]]:
    """The parameters' names, and the reachable blocks, each before those that it dominates."""
    numbering = _Numbering()
    parameters = [numbering.name(p.name and local_name(p.name)) for p in function.parameters]
    blocks: dict[str, BasicBlock] = {}
    current: BasicBlock | None = None
    last: Token = function.name

    def fail(message: str, token: Token) -> Exception:
        return source.error(message, token.line or 1, token.column or 1)

    for item in function.body:
        if isinstance(item, Token) and item.type == "RECORD":
            continue
        if isinstance(item, Token) and current is not None:
            raise fail("The block before this label does not end with br, switch or ret.", item)
        last = item if isinstance(item, Token) else item.opcode
        if last.type == "UNKNOWN":
            raise fail(f"The instruction {last} is unknown or not supported.", last)
        if current is None:
            current = BasicBlock(numbering.name(last[:-1].strip('"') if item is last else None))
            if blocks.setdefault(current.name, current) is not current:
                raise fail(f"The label {current.name} is defined twice.", last)
        if isinstance(item, LlvmOperation):
            if item.result or not (last in _NO_RESULT or item.type == TypeSyntax("scalar", "void")):
                item.name = numbering.name(item.result and local_name(item.result))
            (current.phis if last == "phi" else current.operations).append(item)
            if last in TERMINATORS:
                current = None
    if current is not None or not blocks:
        raise fail("The function ends here without br, switch or ret.", last)
    entry = next(iter(blocks.values()))
    for block in blocks.values():
        for label in block.operations[-1].labels:
            if blocks.get(unquoted(label), entry) is entry:
                raise fail(f"The label {label} is undefined, or is the entry.", label)
            block.successors.append(blocks[unquoted(label)])
    return parameters, reverse_postorder(entry)

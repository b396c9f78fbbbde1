"""Who may reach some memory: a global that changes, a captured pointer, a punned type."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from lark import Token

from vectutor.read.llvm.blocks import BasicBlock
from vectutor.read.llvm.entities import Entities
from vectutor.read.llvm.syntax import LlvmOperation, TypedOperand, TypeSyntax
from vectutor.support.errors import VectutorError

_ONLY_READS = re.compile(
    r"@(printf|puts)$|@(llvm\.|vectutor_).*(load|lddqu|vld\d|\.ld\d|gather|broadcast|prefetch)"
)
_COPIES = re.compile(r"@llvm\.mem(cpy|move)")
_STORES = re.compile(r"@llvm\.masked\.\w*(store|scatter)")
_DERIVE = ("getelementptr", "phi", "select", "bitcast")
_SCALAR_TAG = re.compile(r"= !\{!(\d+), !\1, ")


def may_be_stored_to(entities: Entities, name: str) -> bool:
    """Whether anything in the file does more with a global than to load from it."""
    spellings = {f"@{name}", f'@"{name}"'}
    mention = re.compile(rf'@"?{re.escape(name)}(?![-\w$.])')
    variables = entities.by_kind["variable"].items()
    if any(mention.search(each.text) for other, each in variables if other != name):
        return True
    users = (key for key, each in entities.by_kind["function"].items() if mention.search(each.text))
    try:
        return any(_escapes(entities.parsed("function", key).body, set(spellings)) for key in users)
    except VectutorError:  # a function that cannot be read may do anything
        return True


def _escapes(body: list[Token | LlvmOperation], pointers: set[str]) -> bool:
    operations = [each for each in body if isinstance(each, LlvmOperation)]
    known = 0
    while known < len(pointers):  # a phi can use what comes after it
        known = len(pointers)
        for operation in operations:
            uses = [_is_among(operand, pointers) for operand in operation.operands]
            if not any(uses) or operation.opcode in ("load", "icmp"):
                continue
            callee = str(operation.callee)
            if operation.opcode in _DERIVE:
                pointers.add((operation.result or f"%{operation.name}").rstrip("= \t"))
            elif not (_ONLY_READS.match(callee) or (_COPIES.match(callee) and not uses[0])):
                return True
    return False


def _is_among(operand: TypedOperand, pointers: Collection[str]) -> bool:
    if isinstance(operand.value, Token):
        return str(operand.value) in pointers
    return any(_is_among(inner, pointers) for inner in operand.value.operands)


def may_capture(entities: Entities, blocks: list[BasicBlock]) -> bool:
    """Whether any pointer may outlive a function, or be seen as a number."""

    def has_pointer(type: TypeSyntax) -> bool:
        return type.text == "ptr" or type.kind == "named" or any(map(has_pointer, type.parts))

    return any(
        operation.opcode.startswith("ptrto")
        or str(operation.callee)[1:].strip('"') in entities.by_kind["function"]
        or (
            (operation.opcode in ("store", "ret") or _STORES.match(str(operation.callee)))
            and any(has_pointer(operand.type) for operand in operation.operands[:1])
        )
        for block in blocks
        for operation in block.operations
    )


def puns_a_type(entities: Entities, blocks: list[BasicBlock], roots: Mapping[str, str]) -> bool:
    """Whether one pointer is stored through, and used as two types that !tbaa holds apart."""
    types, stored = defaultdict[str, set[str]](set), set()
    for operation, type in _typed_accesses(entities, blocks):
        if isinstance(pointer := operation.operands[-1].value, Token):
            root = roots.get(pointer[1:], pointer[1:])
            types[root].add(type)
            stored |= {root} if operation.opcode == "store" else set()
    return any(len(types[root]) > 1 for root in stored)


def _typed_accesses(
    entities: Entities, blocks: list[BasicBlock]
) -> Iterator[tuple[LlvmOperation, str]]:
    """Loads and stores of a scalar type. A char or a pointer may stand for others."""

    def node(number: str) -> str:
        return entity.text if (entity := entities.by_kind["metadata"].get(number)) else ""

    for operation in (each for block in blocks for each in block.operations):
        attached = re.search(r"!tbaa !(\d+)", operation.notes)
        tag = attached and operation.opcode != "call" and _SCALAR_TAG.search(node(attached[1]))
        if tag and not re.search(r'!"(omnipotent char|any |p\d)', node(tag[1])):
            yield operation, tag[1]

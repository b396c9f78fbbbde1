"""Finds the local variables to which no access can be a fault."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from lark import Token

from vectutor.read.llvm.attributes import stated_alignment
from vectutor.read.llvm.blocks import BasicBlock, cut_into_blocks
from vectutor.read.llvm.entities import Entities, unquoted
from vectutor.read.llvm.syntax import LlvmOperation, TypedOperand
from vectutor.read.llvm.types import ArrayType, IrType, RegisterType, member
from vectutor.support.errors import VectutorError

_COPIES = ("@llvm.memcpy", "@llvm.memmove", "@llvm.memset")


class _UnsafeError(VectutorError):
    """A use of a variable is not plainly within its bounds and its alignment."""


def safe_locals(entities: Entities, function: str) -> dict[str, int]:
    """The size of each alloca that is plainly safe, by name."""
    try:
        _, blocks = cut_into_blocks(entities.parsed("function", function), entities.source)
    except VectutorError:  # which reading the function will raise, if it is ever wanted
        return {}
    uses = _Uses(entities, blocks)
    allocas = [each for block in blocks for each in block.operations if each.opcode == "alloca"]
    return {alloca.name: uses.type(alloca).size for alloca in allocas if uses.is_safe(alloca)}


class _Uses:
    def __init__(self, entities: Entities, blocks: list[BasicBlock]) -> None:
        self.entities, self.blocks = entities, blocks
        self.users: dict[str, list[tuple[LlvmOperation, int]]] = defaultdict(list)
        for operation in (each for block in blocks for each in (*block.phis, *block.operations)):
            for position, operand in enumerate(operation.operands):
                if isinstance(operand.value, Token) and operand.value.type == "LOCAL":
                    self.users[unquoted(operand.value)].append((operation, position))

    def is_safe(self, alloca: LlvmOperation) -> bool:
        with suppress(VectutorError):
            if alloca.operands:  # its length is not in its type
                return False
            size, alignment = self.type(alloca).size, stated_alignment(alloca.notes) or 1
            accesses = list(self._accesses(alloca.name))
            for access, offset in accesses:
                needed = stated_alignment(access.notes) or 1
                if not 0 <= offset <= size - self._length(access):
                    return False
                if needed > alignment or offset % needed:
                    return False
            touching = {id(access) for access, _ in accesses}
            # An operation that comes twice is a copy within the variable, which may overlap.
            return len(touching) == len(accesses) and not self._outlives(alloca.name, touching)
        return False

    def _accesses(self, variable: str) -> Iterator[tuple[LlvmOperation, int]]:
        """Each access to a variable, with its offset."""
        pointers = [(variable, 0)]
        for name, offset in pointers:  # which grows as it is walked
            for user, position in self.users[name]:
                if user.opcode == "getelementptr":
                    pointers.append((user.name, offset + self._offset(user)))
                elif (user.opcode, position) in (("load", 0), ("store", 1)) or _calls(
                    user, *_COPIES
                ):
                    yield user, offset
                elif not _calls(user, "@llvm.lifetime"):
                    raise _UnsafeError

    def type(self, operation: LlvmOperation) -> IrType:
        written = operation.operands[0].type if operation.opcode == "store" else operation.type
        assert written is not None
        return self.entities.resolve(written)

    def _length(self, access: LlvmOperation) -> int:
        if access.opcode == "call":
            return _number(access.operands[2])
        type = self.type(access)
        return type.stored_size if isinstance(type, RegisterType) else type.size

    def _offset(self, getelementptr: LlvmOperation) -> int:
        inner: IrType = ArrayType(0, self.type(getelementptr))
        offset = 0
        for index in map(_number, getelementptr.operands[1:]):
            if isinstance(inner, ArrayType):
                start, inner = index * inner.item.size, inner.item
            else:
                start, inner = member(inner, index)
            offset += start
        return offset

    def _outlives(self, variable: str, touching: set[int]) -> bool:
        """Whether some path comes to an access from the end of the variable's scope."""
        markers = {id(user): user for user, _ in self.users[variable] if _calls(user, "@llvm.life")}
        states = [(self.blocks[0], True)]
        seen = set(states)
        for block, is_live in states:  # which grows as it is walked
            for operation in block.operations:
                if id(operation) in markers:
                    is_live = _calls(operation, "@llvm.lifetime.start")
                elif id(operation) in touching and not is_live:
                    return True
            fresh = {(successor, is_live) for successor in block.successors} - seen
            seen |= fresh
            states += fresh
        return False


def _calls(operation: LlvmOperation, *prefixes: str) -> bool:
    return isinstance(operation.callee, Token) and operation.callee.startswith(prefixes)


def _number(operand: TypedOperand) -> int:
    if not isinstance(operand.value, Token) or not re.fullmatch(r"-?\d+", operand.value):
        raise _UnsafeError
    return int(operand.value)

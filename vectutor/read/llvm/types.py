"""LLVM's types, and where their parts lie in memory on a 64-bit little-endian machine."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from vectutor.support.errors import VectutorError

_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "ptr": 64}


@dataclass(frozen=True)
class RegisterType:
    """A scalar or a vector: what one value of the model holds. Every pointer is `ptr`."""

    element: str
    lanes: int | None = None

    @cached_property
    def element_bits(self) -> int:
        return _BITS.get(self.element) or int(self.element[1:])

    @cached_property
    def stored_size(self) -> int:
        return (self.element_bits * (self.lanes or 1) + 7) // 8

    @cached_property
    def alignment(self) -> int:
        return 1 << (self.stored_size - 1).bit_length()

    @property
    def size(self) -> int:
        return self.alignment

    def __str__(self) -> str:
        return self.element if self.lanes is None else f"<{self.lanes} x {self.element}>"


@dataclass(frozen=True)
class ArrayType:
    length: int
    item: IrType

    @cached_property
    def alignment(self) -> int:
        return self.item.alignment

    @cached_property
    def size(self) -> int:
        return self.length * self.item.size

    def __str__(self) -> str:
        return f"[{self.length} x {self.item}]"


@dataclass(frozen=True)
class Struct:
    fields: tuple[IrType, ...]
    packed: bool = False

    @cached_property
    def alignment(self) -> int:
        return 1 if self.packed else max((field.alignment for field in self.fields), default=1)

    @cached_property
    def offsets(self) -> tuple[int, ...]:
        """Where each field begins, and then where the last one ends."""
        offsets, end = [], 0
        for field in self.fields:
            offsets.append(end if self.packed else _round_up(end, field.alignment))
            end = offsets[-1] + field.size
        return (*offsets, end)

    @cached_property
    def size(self) -> int:
        return _round_up(self.offsets[-1], self.alignment)

    def __str__(self) -> str:
        return f"a struct of {len(self.fields)} fields" if self.fields else "void"


IrType = RegisterType | ArrayType | Struct
VOID = Struct(())
POINTER = RegisterType("ptr")


def member(aggregate: IrType, index: int) -> tuple[int, IrType]:
    """The byte offset and the type of one member of an array or a struct."""
    if isinstance(aggregate, ArrayType) and 0 <= index < aggregate.length:
        return index * aggregate.item.size, aggregate.item
    if isinstance(aggregate, Struct) and 0 <= index < len(aggregate.fields):
        return aggregate.offsets[index], aggregate.fields[index]
    raise VectutorError(f"{aggregate} has no member {index}.")


def member_count(aggregate: ArrayType | Struct) -> int:
    return aggregate.length if isinstance(aggregate, ArrayType) else len(aggregate.fields)


def registers(whole: IrType, start: int = 0) -> Iterator[tuple[int, RegisterType]]:
    """The scalars and vectors that make up a value, in order, with their byte offsets."""
    if isinstance(whole, RegisterType):
        yield start, whole
    elif whole.size:
        for index in range(member_count(whole)):
            offset, part = member(whole, index)
            yield from registers(part, start + offset)


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment

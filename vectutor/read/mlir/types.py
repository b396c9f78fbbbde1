"""MLIR's types."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from lark import Token

from vectutor.support.errors import VectutorError
from vectutor.support.limits import limits
from vectutor.support.types import U8, Element, Shape, Type

from .syntax import Aliases, Group, Item, MlirRegion, cut, groups, integer, separated, spell

Static: TypeAlias = int | None  # None is MLIR's "?"
POINTER = U8.pointer  # an !llvm.ptr points at nothing in particular
_SEPARATORS = (",", "to", "into", "from", "->")


@dataclass(frozen=True)
class ValueType:
    """A scalar or a vector. To the model, `index` is i64 and `vector<f32>` is f32."""

    type: Type
    is_vector: bool = False
    is_index: bool = False

    @property
    def alignment(self) -> int:
        """What LLVM assumes of it in memory: the size of a row, up to a power of two."""
        element, row = self.type.element, math.prod(self.type.shape[-1:])
        return 1 << (-(-row * element.bits // 8) - 1).bit_length()

    def __str__(self) -> str:
        return str(self.type)


@dataclass(frozen=True)
class MemrefType:
    shape: tuple[Static, ...] | None  # None if it has no rank
    element: ValueType
    strides: tuple[Static, ...] | None = None  # None if there are no gaps
    offset: Static = 0

    @property
    def padded(self) -> Shape:
        """The lanes that an element takes up: LLVM pads a vector's rows to a power of two."""
        shape = self.element.type.shape
        return (*shape[:-1], 1 << (shape[-1] - 1).bit_length()) if shape else ()

    def __str__(self) -> str:
        sizes = ["*"] if self.shape is None else ["?" if n is None else n for n in self.shape]
        layout = "" if self.strides is None else ", strided"
        return f"memref<{' × '.join(map(str, [*sizes, self.element]))}{layout}>"


DeclaredType: TypeAlias = ValueType | MemrefType


def read_types(items: Sequence[Item], aliases: Aliases) -> list[DeclaredType]:
    """All the types in a signature such as `(f32, i32) -> f32` or `f32 into vector<4xf32>`."""
    types = []
    for part in separated(without_braces(items), *_SEPARATORS):
        match part:
            case [Group("(", inner)]:
                types += read_types(inner, aliases)
            case _:
                types.append(read_type(part, aliases))
    return types


def without_braces(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if not isinstance(item, MlirRegion) and not groups([item], "{")]


def read_type(items: Sequence[Item], aliases: Aliases) -> DeclaredType:
    match without_braces(items):
        case [Token("ALIAS", name)] if name in aliases:
            return read_type(aliases[name], aliases)
        case [Token("ALIAS", "!llvm.ptr")]:
            return ValueType(Type(POINTER))
        case [Token("WORD", "index")]:
            return ValueType(Type.of("i64"), is_index=True)
        case [Token("WORD", name)]:
            return ValueType(Type(_element(name)))
        case [Group("vector", inner)]:
            return _vector(inner, aliases)
        case [Group("memref", inner)]:
            return _memref(inner, aliases)
        case [Group("tensor", _)]:
            raise VectutorError("Tensors are not supported; bufferize them to memrefs first.")
        case []:
            raise VectutorError("A type is missing here.")
    raise VectutorError(f"Cannot read `{spell(items)}` as a type that is supported.")


def _element(name: str) -> Element:
    try:
        if whole := re.fullmatch(r"(s|u|)i([0-9]{1,2})", name):
            bits = int(whole[2])
            return Element.integer(bits, signed=bits > 1 and whole[1] != "u")
        return Element.named(name if name.startswith(("f", "bf")) else "")
    except VectutorError:
        raise VectutorError(
            f"The type {name} is not supported; there are integers of up to 64 bits, index, f16, "
            "bf16, f32 and f64."
        ) from None


def _dimensions(items: Sequence[Item]) -> tuple[list[str], Sequence[Item]]:
    if items and isinstance(items[0], Token) and items[0].type == "DIMENSIONS":
        return "".join(items[0].split()).split("x")[:-1], items[1:]
    return [], items


def _vector(items: Sequence[Item], aliases: Aliases) -> ValueType:
    sizes, rest = _dimensions(items)
    if any(size.startswith("[") for size in sizes):
        raise VectutorError(
            f"Scalable vectors, such as vector<{spell(items).replace(' ', '')}>, are not supported."
        )
    lane = read_type(rest, aliases)
    if not isinstance(lane, ValueType) or lane.is_vector:
        raise VectutorError(f"A vector cannot hold {lane}.")
    if not all(size.isdigit() and integer(size) for size in sizes):
        raise VectutorError(f"Each size of a vector is a number from 1 up; got {'x'.join(sizes)}.")
    type = Type(lane.type.element, tuple(map(integer, sizes)))
    limits.check("lanes", type.lanes, str(type))
    _check_rank(sizes)
    return ValueType(type, is_vector=True, is_index=lane.is_index)


def _check_rank(sizes: list[str]) -> None:
    if len(sizes) > 12:  # numpy has a most too, and a memref of vectors adds up two ranks
        raise VectutorError(f"A type may have 12 dimensions, and this has {len(sizes)}.")


def _memref(items: Sequence[Item], aliases: Aliases) -> MemrefType:
    sizes, rest = _dimensions(items)
    _check_rank(sizes)
    first, *others = separated(rest) or [[]]
    element = read_type(first, aliases)
    if not isinstance(element, ValueType):
        raise VectutorError("Memrefs of memrefs are not supported.")
    shape = None if sizes == ["*"] else tuple(None if n == "?" else integer(n) for n in sizes)
    type = MemrefType(shape, element)
    for part in others:
        match aliases.get(spell(part), part):
            case ["strided", Group("<", [Group("[", inner), *offset])]:
                strides = tuple(map(_static, separated(inner)))
                if len(strides) != len(shape or ()):
                    raise VectutorError("A strided layout needs one stride for each dimension.")
                type = MemrefType(shape, element, strides, _static(cut(offset, ":")[1] or [_ZERO]))
            case ["affine_map", *_]:
                raise VectutorError(
                    "A layout given as an affine map is not supported; use strided<…>."
                )
            case other if not _is_memory_space(other):
                raise VectutorError(
                    f"`{spell(part)}` is not supported in a memref; a layout is written strided<…>."
                )
    return type


def _is_memory_space(items: Sequence[Item]) -> bool:
    """One changes no result, since no op that is read goes from one space to another."""
    match items:
        case [Token("NUMBER" | "STRING", _), *_]:
            return True
        case [Token("ALIAS", name), *_]:
            return bool(re.search(r"\..*(space|storage_class)", name))
    return False


_ZERO = Token("NUMBER", "0")


def _static(items: Sequence[Item]) -> Static:
    return None if items == ["?"] else integer(spell(items))

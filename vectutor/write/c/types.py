"""The C type that holds each of the model's, and the typedefs and helpers that a file may need."""

from __future__ import annotations

import re
from typing import NamedTuple

from vectutor.support.c_layout import padded, row_lanes
from vectutor.support.types import I1, U8, U64, Element, Type

_FLOATS = {"f16": "_Float16", "f32": "float", "f64": "double"}
_X86_SUFFIXES = {"f32": "", "f64": "d"}


class TypeName(NamedTuple):
    spelling: str
    element: Element = U8  # as C's operators see it
    lanes: int = 0  # 0 for a scalar
    is_opaque: bool = False  # a struct, or a type on which only intrinsics work

    @property
    def size(self) -> int:
        return self.element.size * (self.lanes or 1)

    @property
    def is_const(self) -> bool:
        """Whether it is a pointer through which nothing can be stored."""
        return self.spelling.startswith("const ")

    def declare(self, name: str) -> str:
        return self.spelling + ("" if self.spelling.endswith("*") else " ") + name


VOID, BOOL = TypeName("void", is_opaque=True), TypeName("bool", I1)


def integer(size: int, signed: bool = False) -> Element:
    return Element.integer(8 * size, signed)


def container(element: Element) -> Element:
    """What C has for a lane. One that C lacks, such as i24, is the low bits of an unsigned one."""
    if element.bits == 1:
        return I1
    return element if element.fills_bytes and element.name != "bf16" else integer(element.size)


def scalar(element: Element, is_const: bool = False) -> TypeName:
    element = container(element)
    if element.pointee:
        target = scalar(element.pointee)
        is_const = is_const and not target.element.pointee
        return TypeName("const " * is_const + target.declare("*"), target.element.pointer)
    if element.is_float or element is I1:
        return TypeName(_FLOATS.get(element.name, "bool"), element)
    return TypeName(f"{'' if element.signed else 'u'}int{element.bits}_t", element)


def bools(lanes: int) -> str:
    """The line by which a helper gets clang's type for a mask, with a bit for each lane."""
    return f"typedef bool bools __attribute__((ext_vector_type({lanes})));"


class Declarations:
    """All that has been declared. A file gets only those that its functions turn out to mention."""

    def __init__(self, isa: str | None, has_avx512: bool) -> None:
        self.isa, self.has_avx512 = isa, has_avx512
        self.widest = 64 if has_avx512 else 32  # bytes that a function takes in one register
        self.texts: dict[str, str] = {}
        self.casts_pointers = False

    def declare(self, name: str, text: str) -> str:
        self.texts.setdefault(name, text)
        return name

    def needed_by(self, code: str) -> list[str]:
        """In the order of declaration, in which each follows what it mentions."""
        words, found = set(re.findall(r"\w+", code)), []
        for name, text in reversed(self.texts.items()):
            if name in words:
                found.append(text)
                words.update(re.findall(r"\w+", text))
        return found[::-1]

    def vector(self, element: Element, lanes: int) -> TypeName:
        """The intrinsics' own type where it has these lanes. Pointers are held as addresses."""
        element, lanes = U64 if element.pointee else container(element), padded(lanes)
        element = integer(1, signed=True) if element is I1 else element
        bits, lane = element.bits * lanes, scalar(element).spelling
        if self.isa == "x86" and element.name in _X86_SUFFIXES and self._is_register(bits):
            return TypeName(f"__m{bits}{_X86_SUFFIXES[element.name]}", element, lanes)
        if self.isa == "neon" and bits in (64, 128) and element.name != "f16":
            stem = f"float{element.bits}" if element.is_float else lane.removesuffix("_t")
            return TypeName(f"{stem}x{lanes}_t", element, lanes)
        name = f"{element}x{lanes}"
        self.declare(name, f"typedef {lane} {name} __attribute__((vector_size({bits // 8})));")
        return TypeName(name, element, lanes)

    def _is_register(self, bits: int) -> bool:
        return 128 <= bits <= 8 * self.widest

    def row(self, type: Type) -> TypeName:
        return self.vector(type.element, row_lanes(type)) if type.shape else scalar(type.element)

    def variable(self, type: Type) -> TypeName:
        """For a row that intrinsics will work on, if there are any: x86's integers and masks."""
        row = self.row(type)
        if self.has_avx512 and type.element is I1 and type.shape in [(8,), (16,), (32,), (64,)]:
            return TypeName(f"__mmask{type.lanes}", integer(type.lanes // 8))
        is_integers = row.lanes and type.element.is_integer and type.element.fills_bytes
        if self.isa == "x86" and is_integers and self._is_register(8 * row.size):
            return TypeName(f"__m{8 * row.size}i", integer(8, signed=True), row.size // 8)
        return row

    def unaligned(self, type: TypeName) -> str:
        """The type through which any bytes may be read or written as this one."""
        stem = "pointer" if type.element.pointee else str(type.element)
        name = f"{stem}x{type.lanes}_u" if type.lanes else f"{stem}_u"
        plain = scalar(type.element) if not type.element.pointee else TypeName("void *")
        size = f"vector_size({type.size}), " if type.lanes else ""
        attributes = f"__attribute__(({size}aligned(1), may_alias))"
        return self.declare(name, f"typedef {plain.declare(name)} {attributes};")

    def struct(self, name: str, members: list[str]) -> TypeName:
        listed = " ".join(f"{member};" for member in members)
        return TypeName(
            self.declare(name, f"typedef struct {{ {listed} }} {name};"), is_opaque=True
        )

    def helper(
        self, name: str, result: TypeName, parameters: dict[str, TypeName], *lines: str
    ) -> str:
        listed = ", ".join(type.declare(each) for each, type in parameters.items())
        body = [line if line.startswith("#") else f"    {line}" for line in lines]
        heading = f"static inline {result.declare(name)}({listed}) {{"
        return self.declare(name, "\n".join([heading, *body, "}"]))

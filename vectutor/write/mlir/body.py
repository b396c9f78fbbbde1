"""The lines of one MLIR function, and the values that they define."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeGuard

import numpy as np

from vectutor.core.flags import Flag
from vectutor.core.memory import Buffer, buffer_at
from vectutor.core.origin import Data
from vectutor.core.value import Value, Vec, constant
from vectutor.support.encoding import as_signed
from vectutor.support.errors import VectutorError
from vectutor.support.types import I64, U8, Array, Element, Shape, Type

from .spelling import Names, element_text, listed, literal_text, memref_text, type_text


@dataclass(frozen=True)
class MlirValue:
    """An MLIR value. Its integers have no sign, and its pointers no pointee, but `type` does."""

    name: str
    type: Type

    def __str__(self) -> str:
        return self.name

    @property
    def spelt(self) -> str:
        return type_text(self.type)

    def read_as(self, element: Element) -> MlirValue:
        return MlirValue(self.name, Type(element, self.type.shape))


@dataclass(frozen=True)
class MemrefPlace:
    """A pointer that is known to be `offset` elements into a memref."""

    memref: str
    element: Element
    extent: Shape | None
    offset: int | MlirValue = 0
    is_global: bool = False

    @property
    def spelt(self) -> str:
        return memref_text(self.element, self.extent)


Emitted = MlirValue | MemrefPlace


def is_known(value: object) -> TypeGuard[Vec]:
    """Whether it is a constant that can be written as plain numbers."""
    return isinstance(value, Vec) and value.data.is_defined


class FunctionBody:
    """Values are numbered as they are made, and get their names in `text`."""

    def __init__(self, global_name: Callable[[Buffer], str], declarations: set[str]) -> None:
        self.lines: list[str] = []
        self.declarations = declarations  # of the runtime's functions
        self.written: dict[Value, Emitted] = {}
        self.flags: list[Flag] = []  # those of the op in hand that are still to be written
        self._global_name = global_name
        self._numbers = itertools.count()
        self._wishes: dict[str, str] = {}
        self._constants: dict[str, str] = {}  # these go first, where every block can see them
        self._in_block: dict[str, str] = {}

    def fresh(self) -> str:
        return f"%{next(self._numbers)}"

    def bind(self, value: Value, written: Emitted) -> None:
        self.written[value] = written
        self.wish(written.name if isinstance(written, MlirValue) else written.memref, value.name)

    def wish(self, temporary: str, name: str | None) -> None:
        if name and not name.removeprefix("%").isdigit():
            self._wishes.setdefault(temporary, name.strip("%@]"))

    def begin_block(self, heading: str) -> None:
        self.lines.append(heading)
        self._in_block = {}

    def text(self, heading: str) -> str:
        names, numbers, final = Names(), itertools.count(), dict[str, str]()

        def rename(match: re.Match[str]) -> str:
            if match[0] not in final:
                wish = self._wishes.get(match[0])
                final[match[0]] = f"%{names.claim(wish) if wish else next(numbers)}"
            return final[match[0]]

        constants = [f"  {name} = {text}" for text, name in self._constants.items()]
        return re.sub(r"%\d+", rename, "\n".join([heading + " {", *constants, *self.lines, "}"]))

    def do(self, text: str) -> None:
        self.lines.append(f"  {text}")

    def emit(self, type: Type, text: str) -> MlirValue:
        """Add an op with one result. `RESULT` in its text stands for the result's type."""
        return self.emit_several([type], text.replace("RESULT", type_text(type)))[0]

    def emit_several(self, types: list[Type], text: str) -> list[MlirValue]:
        results = [MlirValue(self.fresh(), type) for type in types]
        self.do(f"{listed(results)} = {text}")
        return results

    def once(self, text: str) -> str:
        """The result of an op with no effects, which need not be repeated within a block."""
        if text not in self._in_block:
            self._in_block[text] = self.fresh()
            self.do(f"{self._in_block[text]} = {text}")
        return self._in_block[text]

    def _hoisted(self, text: str, wish: str | None) -> str:
        if text not in self._constants:
            self._constants[text] = self.fresh()
            self.wish(self._constants[text], wish)
        return self._constants[text]

    def get(self, value: Value) -> Emitted:
        if isinstance(value, Vec):
            return self.constant(value)
        if value not in self.written:
            raise VectutorError(f"{value.name or 'A value'} is used where it is not defined.")
        return self.written[value]

    def named(self, value: Value | Emitted) -> MlirValue:
        """As a plain MLIR value; so a place in a memref becomes an `!llvm.ptr`."""
        found = self.get(value) if isinstance(value, Value) else value
        if isinstance(found, MlirValue):
            return found
        source = f"{found.memref} : {found.spelt}"
        address = self.once(f"memref.extract_aligned_pointer_as_index {source} -> index")
        address = self.once(f"arith.index_cast {address} : index to i64")
        start = self.once(f"llvm.inttoptr {address} : i64 to !llvm.ptr")
        pointer = MlirValue(start, Type(found.element.pointer))
        return self._moved(pointer, found.offset, found.element)

    def _moved(self, pointer: MlirValue, steps: int | MlirValue, unit: Element) -> MlirValue:
        if steps == 0:
            return pointer
        offset = self.number(steps, Type(I64)) if isinstance(steps, int) else steps
        types = f"(!llvm.ptr, i64) -> !llvm.ptr, {element_text(unit)}"
        return replace(pointer, name=self.once(f"llvm.getelementptr {pointer}[{offset}] : {types}"))

    def number(self, numbers: Any, type: Type) -> MlirValue:
        return self.named(constant(numbers, type.element, type.shape))

    def index(self, number: int | Value | MlirValue) -> str:
        if isinstance(number, int) or is_known(number):
            return self._hoisted(f"arith.constant {int(number)} : index", f"c{int(number)}")
        value = self.named(number)
        cast = "index_cast" if value.type.element.signed else "index_castui"
        return self.once(f"arith.{cast} {value} : {value.spelt} to index")

    def reshaped(self, value: MlirValue, shape: Shape) -> MlirValue:
        """The same lanes in another shape; one lane and a scalar count as the same."""
        result = Type(value.type.element, shape)
        if value.type.shape == shape:
            return value
        if not shape:
            first = [0] * len(value.type.shape)
            return self.emit(result, f"vector.extract {value}{first} : RESULT from {value.spelt}")
        op = "shape_cast" if value.type.shape else "broadcast"
        return self.emit(result, f"vector.{op} {value} : {value.spelt} to RESULT")

    def constant(self, value: Vec) -> Emitted:
        type, data = value.type, value.data
        if data.poison.all():
            return MlirValue(self._hoisted(f"ub.poison : {type_text(type)}", "poison"), type)
        is_undef = (data.unknown == (1 << type.element.bits) - 1) & ~data.poison
        flat = Type(type.element, (type.lanes,) if type.shape else ())
        if is_undef.all():
            return self.reshaped(self._undef(flat), type.shape)
        if data.is_defined:
            return self._pointers(value) if type.element.pointee else self._numbers_in(value)
        lanes = self.named(Vec(flat, data.shadowed(None), value.name))
        if (some := data.unknown * ~(is_undef | data.poison)).any():
            lanes = self._with_undefined_bits(lanes, some)
        if (is_undef | data.poison).any():
            mask = np.where(data.poison, -1, np.arange(type.lanes) + type.lanes * is_undef).tolist()
            other = self._undef(flat) if is_undef.any() else lanes
            lanes = self.emit(flat, f"vector.shuffle {lanes}, {other} {mask} : RESULT, RESULT")
        return self.reshaped(lanes, type.shape)

    def _undef(self, type: Type) -> MlirValue:
        return MlirValue(self._hoisted(f"llvm.mlir.undef : {type_text(type)}", "undef"), type)

    def _with_undefined_bits(self, lanes: MlirValue, which: Array) -> MlirValue:
        element = lanes.type.element
        plain = Type(Element.integer(element.bits, signed=False), lanes.type.shape)
        there, back = (
            ("llvm.ptrtoint", "llvm.inttoptr") if element.pointee else ["arith.bitcast"] * 2
        )
        mask = self.named(Vec(plain, Data.marked(which)))
        holes = self.emit(plain, f"arith.andi {self._undef(plain)}, {mask} : RESULT")
        bits = self.emit(plain, f"{there} {lanes} : {lanes.spelt} to RESULT")
        bits = self.emit(plain, f"arith.ori {bits}, {holes} : RESULT")
        return self.emit(lanes.type, f"{back} {bits} : {bits.spelt} to RESULT")

    def _numbers_in(self, value: Vec) -> MlirValue:
        type = value.type
        literal = literal_text(type.element, type.shape, value.data.bits)
        if type.shape:
            literal = f"dense<{literal}>"
        typed = literal if literal in ("true", "false") else f"{literal} : {type_text(type)}"
        return MlirValue(self._hoisted(f"arith.constant {typed}", value.name or "cst"), type)

    def _pointers(self, value: Vec) -> Emitted:
        lanes = [self._pointer(address, value.element) for address in value.data.bits.tolist()]
        if not value.shape:
            return lanes[0]
        return self.emit(
            value.type, f"vector.from_elements {listed(map(self.named, lanes))} : RESULT"
        )

    def _pointer(self, address: int, element: Element) -> Emitted:
        owner = buffer_at(address)
        if owner is None:
            null = MlirValue(self._hoisted("llvm.mlir.zero : !llvm.ptr", "null"), Type(element))
            return self._moved(null, as_signed(address), U8)
        memref = f"@{self._global_name(owner)} : {memref_text(owner.element, owner.shape)}"
        start = self._hoisted(f"memref.get_global {memref}", owner.name)
        place = MemrefPlace(start, owner.element, owner.shape, is_global=True)
        steps, spare = divmod(address - owner.address, owner.element.size)
        if element.pointee is owner.element and not spare:
            return replace(place, offset=steps)
        return self._moved(self.named(place), address - owner.address, U8).read_as(element)

    def flat_place(self, place: MemrefPlace) -> tuple[str, str]:
        """A place in a 1-D memref, as `%m[%i]`, and the type of that memref."""
        memref, spelt = place.memref, place.spelt
        if place.extent is not None and len(place.extent) != 1:
            lanes = Type(place.element, place.extent).lanes
            spelt = memref_text(place.element, (lanes,))
            layout = f"offset: [0], sizes: [{lanes}], strides: [1]"
            memref = self.once(
                f"memref.reinterpret_cast {memref} to {layout} : {place.spelt} to {spelt}"
            )
        return f"{memref}[{self.index(place.offset)}]", spelt

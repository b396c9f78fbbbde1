"""Names a block of the heap after the variable that its address is put in."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lark import Token

from vectutor.read.c.reader import CReader, Holding
from vectutor.read.c.unit import BlockName
from vectutor.read.llvm.debug_types import Metadata
from vectutor.read.llvm.entities import unquoted
from vectutor.read.llvm.syntax import LlvmOperation, WrittenOperand
from vectutor.read.llvm.types import ArrayType, IrType, member
from vectutor.support.errors import VectutorError
from vectutor.support.types import Element

_MOST_NAMES = 4
_PASSING_ON = {
    *("phi", "select", "freeze", "getelementptr", "insertvalue", "extractvalue"),
    *("ptrtoint", "inttoptr", "add", "and"),  # as when it is aligned by hand
}


class _Place(NamedTuple):
    """Somewhere in a variable, or in what a pointer leads to."""

    name: str
    type: Metadata
    depth: int
    start: int = 0  # in bits, with each index that varies taken as 0
    indices: tuple[str, ...] = ()  # the names of those
    is_pointee: bool = False
    is_private: bool = False  # inside a class of the standard library, whose members go unnamed


class BlockNames:
    def __init__(self, reader: CReader) -> None:
        self._reader, self._debug, self._table = reader, reader.debug, reader.linker.table
        self._operations = [x for x in reader.function.body if isinstance(x, LlvmOperation)]
        self._makers = {each.name: each for each in self._operations if each.name}
        self._holdings = sorted(reader.holdings, key=lambda each: each.depth)
        self._cursors: dict[str, list[_Place]] = {}

    def of(self, call: LlvmOperation, callers: BlockName) -> BlockName:
        """For a block that a call gives, or leaves where its first argument points.

        `callers` is what the caller of this function would have it called.
        """
        places, is_returned = self._homes(call)
        homes = [(place, self._element(place)) for place in places]
        homes.sort(key=lambda home: (not home[0].name, home[0].depth, home[1] is None))
        name = next((place.name for place, _ in homes), "")
        element = next((element for _, element in homes if element), None)
        if site := re.search(r"!heapallocsite (!\d+)", call.notes):
            element = element or self._lanes(self._debug.node(site[1]))
        is_systems = self._table.is_systems(self._debug.attached(self._reader.function.notes))
        if callers.name and (is_returned or is_systems or name[:1] in "*"):
            return BlockName(callers.name, element or callers.element)
        return BlockName(name.removeprefix("this->"), element)

    def _homes(self, call: LlvmOperation) -> tuple[list[_Place], bool]:
        """The pointers that the address goes to, and whether the function returns it."""
        gives_it = call.opcode == "alloca" or (call.type and call.type.text == "ptr")
        holders = [f"%{call.name}"] if gives_it else []
        addresses = [] if gives_it else [each.value for each in call.operands[:1]]
        is_returned = False
        for each in self._operations:
            values = [operand.value for operand in each.operands]
            if each.opcode == "load" and values[0] in addresses:
                holders.append(f"%{each.name}")
            elif each.opcode == "store" and values[0] in holders:
                addresses.append(values[1])
            elif any(value in holders for value in values):
                holders += [f"%{each.name}"] * (each.opcode in _PASSING_ON)
                is_returned |= each.opcode == "ret"
        held = [x for x in self._holdings if f"%{x.local}" in holders and not x.is_address]
        places = [*map(self._variable, held), *(x for at in addresses for x in self._places_at(at))]
        return list(filter(None, map(self._pointer_in, places))), is_returned

    def _variable(self, holding: Holding) -> _Place:
        """One of a system header has no name to give, but it still has a type."""
        variable = holding.variable
        name = "" if self._table.is_systems(variable) else variable.get("name", "")
        type = self._debug.node(variable.get("type"))
        return _Place(name, type, holding.depth, holding.start, is_private=not name)

    def _places_at(self, address: WrittenOperand) -> list[_Place]:
        """Each inlined function has its own name for a place. A few are kept, outermost first."""
        if isinstance(address, Token) and address.type == "GLOBAL":
            variable = self._table.described(unquoted(address))
            return [self._variable(Holding("", variable, 0, 0, True))]
        local = unquoted(address) if isinstance(address, Token) else ""
        maker = self._makers.get(local) if isinstance(address, Token) else address
        places = []
        if maker and maker.opcode in ("load", "getelementptr"):
            places = [self._place_from(x, maker) for x in self._places_at(maker.operands[0].value)]
        elif maker and maker.opcode == "phi":  # a cursor into an array
            if local not in self._cursors:
                self._cursors[local] = []  # for now, since it may lead to itself
                self._cursors[local] = [
                    x for at in maker.operands for x in self._places_at(at.value)
                ]
            places = [*self._cursors[local]]
        for holding in (each for each in self._holdings if each.local == local):
            place = self._variable(holding)
            places.append(place if holding.is_address else self._pointee(place))
        return sorted(filter(None, places), key=lambda place: place.depth)[:_MOST_NAMES]

    def _place_from(self, base: _Place, maker: LlvmOperation) -> _Place | None:
        if maker.opcode == "load":
            return self._pointee(base)
        with suppress(VectutorError):
            inner: IrType = ArrayType(0, self._reader.type(maker.type))
            for index in (str(each.value) for each in maker.operands[1:]):
                number = int(index) if index.isdigit() else 0
                if isinstance(inner, ArrayType):
                    offset, inner = number * inner.item.size, inner.item
                else:
                    offset, inner = member(inner, number)
                varying = () if index.isdigit() else (self._index_name(index[1:]),)
                base = base._replace(start=base.start + 8 * offset, indices=base.indices + varying)
            return base
        return None

    def _index_name(self, local: str) -> str:
        if (maker := self._makers.get(local)) and maker.opcode in ("sext", "zext"):
            local = str(maker.operands[0].value)[1:]
        return next((x.variable.get("name", "i") for x in self._holdings if x.local == local), "i")

    def _pointee(self, place: _Place) -> _Place | None:
        if (pointer := self._pointer_in(place)) is None:
            return None
        is_reference = "reference" in self._debug.plain(pointer.type).get("tag", "")
        type = self._debug.pointee(pointer.type)
        if pointer.name and pointer.is_private and self._is_private(type):  # a vector of vectors
            pointer = pointer._replace(name=f"{pointer.name}[i]")
        return pointer._replace(type=type, start=0, indices=(), is_pointee=not is_reference)

    def _pointer_in(self, place: _Place) -> _Place | None:
        """The pointer that lies at a place, by its full name: `rows[i]`, or `m->data`."""
        steps = list(self._steps(place))
        name, type, is_private = place.name, steps[-1][1], place.is_private
        for text, inner in steps:
            name += "" if is_private else text
            is_private = is_private or self._is_private(inner)
        if not self._debug.plain(type).get("tag", "").endswith(("pointer_type", "reference_type")):
            return None
        if type.get("name", "").startswith("_vptr"):  # an object is larger than its pointer says
            return None
        if place.is_pointee and not place.is_private:
            rest = name.removeprefix(place.name)
            name = place.name + re.sub(r"^\[0\]\.", "->", rest)
            name = f"*{place.name}" if rest == "[0]" else name
        return _Place(name, type, place.depth, is_private=is_private)

    def _is_private(self, type: Metadata) -> bool:
        type = self._debug.plain(type)
        return "elements" in type and self._table.is_systems(type)

    def _steps(self, place: _Place) -> Iterator[tuple[str, Metadata]]:
        """Each index and member on the way to the scalar at a place, with the type it leads to."""
        start, indices = place.start, list(place.indices)

        def index(number: int) -> str:
            return f"[{indices.pop(0) if indices and not number else number}]"

        first = ""
        if place.is_pointee:
            number, start = divmod(start, self._debug.bits(place.type) or 1)
            first = index(number)
        yield first, place.type
        for step in self._debug.descent(place.type, start):
            yield step.text if step.item is None else index(step.item), step.type

    def _element(self, pointer: _Place) -> Element | None:
        return self._lanes(self._debug.pointee(pointer.type))

    def _lanes(self, type: Metadata) -> Element | None:
        return self._debug.element(type, self._reader.untyped_lanes)

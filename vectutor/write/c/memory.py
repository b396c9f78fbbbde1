"""The primitives that touch memory, with addresses as a person writes them: `a + i` and `a[i]`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vectutor.core.op import Op
from vectutor.core.primitive import Node
from vectutor.core.value import Value
from vectutor.support.encoding import as_signed
from vectutor.support.errors import UnsupportedError
from vectutor.support.types import I32, I64, U8, U64, Element, Type

from .casts import bare
from .expressions import POSTFIX, Expr
from .lanes import Held, Pick
from .literals import literal
from .names import identifier
from .operators import Operators
from .recipes import CRecipe
from .types import VOID, TypeName, padded, row_lanes, scalar

_DEEPEST = 12  # how far back through a recipe an offset is followed


class Offset(NamedTuple):
    """In bytes: a constant, plus some lanes times their scales."""

    constant: int = 0
    terms: tuple[tuple[Value, int, int], ...] = ()  # a value, a lane of it, and the scale

    def times(self, scale: int) -> Offset:
        terms = tuple((value, lane, own * scale) for value, lane, own in self.terms if scale)
        return Offset(as_signed(self.constant * scale % 2**64), terms)

    def plus(self, other: Offset) -> Offset:
        return Offset(self.constant + other.constant, self.terms + other.terms)

    @property
    def key(self) -> list[tuple[int, int, int]]:
        return [(id(value), lane, scale) for value, lane, scale in self.terms]


class Indexed(NamedTuple):
    pointer: Expr
    steps: Expr | None  # in the pointer's elements


class Setting(NamedTuple):
    """What the function knows about the place of an op."""

    is_trusted: bool  # as for CRecipe
    is_in_loop: bool
    may_alias: bool  # pointers of different types may reach the same memory


class CMemory(CRecipe):
    def __init__(self, body: Operators, op: Op, operands: Sequence[Held], setting: Setting) -> None:
        super().__init__(body, op, operands, setting.is_trusted)
        self.setting = setting
        self._scalars: dict[Value, list[Expr]] = {}

    def _lane(self, value: Value, lane: int) -> Expr:
        if value not in self._scalars:
            self._scalars[value] = self.body.scalars(self.get(value))
        return self._scalars[value][lane if value.shape else 0]

    def _offset(self, value: Value, lane: int, depth: int = 0) -> Offset:
        """The recipe's sum in bytes is taken apart, so that the index can be written."""
        held, node = self.get(value), self.makers.get(value)
        if held.known is not None:
            return Offset(as_signed(int(held.known.data.bits[lane])))
        name = node.primitive.name if node and depth < _DEEPEST else ""
        if node and name == "move":
            lane = int(np.asarray(node.attribute)[lane])
            for source in node.operands:
                if lane < source.type.lanes:
                    return self._offset(source, lane, depth + 1)
                lane -= source.type.lanes
        if node and name in ("add", "sub", "mul"):
            a, b = (self._offset(each, lane, depth + 1) for each in node.operands)
            if name != "mul" and len(a.terms + b.terms) <= 3:
                return a.plus(b.times(1 if name == "add" else -1))
            if name == "mul" and not (a.terms and b.terms):
                return a.times(b.constant) if a.terms else b.times(a.constant)
        if node and name == "convert" and node.operands[0].element.name in ("i32", "u32", "u8"):
            value = node.operands[0]  # C widens an index by itself
        return Offset(0, ((value, lane, 1),))

    def _place(self, pointer: Expr, offset: Offset) -> Indexed:
        body, pointee = self.body, pointer.type.element.pointee
        assert pointee
        if any(each % pointee.size for each in (offset.constant, *(x[2] for x in offset.terms))):
            type = scalar(U8.pointer, pointer.type.is_const)
            pointer, pointee = body.cast(type, pointer, is_cheap=True), U8
        steps, total = offset.constant // pointee.size, None
        for value, lane, scale in offset.terms:
            term, scale = self._lane(value, lane), scale // pointee.size
            if len(offset.terms) > 1 or steps or scale != 1:
                term = body.converted(term, I64)
            if abs(scale) != 1:
                term = self._sum(term, "*", literal(I64, abs(scale)))
            if total is None and scale > 0:
                total = term
            else:
                total = self._sum(total or literal(I64, 0), "+" if scale > 0 else "-", term)
        if total is None:
            return Indexed(pointer, bare(literal(I64, steps)) if steps else None)
        if steps:
            total = self._sum(total, "+" if steps > 0 else "-", literal(I64, abs(steps)))
        return Indexed(pointer, self._index(total))

    def _sum(self, a: Expr, symbol: str, b: Expr) -> Expr:
        """No address that is used is far enough away to overflow."""
        if self.is_trusted:
            return self.body.apply(a, symbol, b)
        return self.body.viewed(self.body.wrapping(a, symbol, b), scalar(I64))

    def _index(self, total: Expr) -> Expr:
        """With no cast that only widens. An unsigned index must not stand for a negative one."""
        inner = total.bare if not total.is_kept else None
        is_widened = inner is not None and inner.type.size < total.type.size
        return inner if inner and (is_widened or inner.is_index) else total

    def _address(self, place: Indexed) -> Expr:
        pointer, index = place
        if index is None:
            return pointer
        if index.bits is not None and (back := -as_signed(index.bits)) > 0:
            return self.body.binary(pointer.type, pointer, "-", bare(literal(I64, back)))
        return self.body.binary(pointer.type, pointer, "+", index)

    def _lvalue(
        self, place: Indexed, type: TypeName, is_stored: bool, is_sure: bool = True
    ) -> Expr:
        """A load that is not sure to happen stays inside the test that guards it."""
        body, (pointer, index) = self.body, place
        pointee = pointer.type.element.pointee
        facts = {"reads": not is_stored, "is_cheap": is_stored or not is_sure}
        assert pointee
        is_alike = pointee is type.element or (
            pointee.is_integer and type.element.is_integer and pointee.bits == type.element.bits
        )
        is_safe = type.size == 1 or not self.setting.may_alias
        if is_alike and is_safe and not type.lanes and not (is_stored and pointer.type.is_const):
            if index is None and pointer.symbol == "+" and not pointer.is_kept:
                pointer, index = pointer.operands
            index = index or literal(I32, 0)
            return body.make(scalar(pointee), "{}[{}]", pointer, index, needs=(POSTFIX,), **facts)
        name = body.declarations.unaligned(type)
        type = TypeName("void *", type.element) if type.element.pointee else type
        cast = f"*({'' if is_stored else 'const '}{name} *)"
        return body.unary(type, cast, self._address(place), **facts)

    def write_advance(self, node: Node, base: Held, offsets: Held) -> Held:
        base_value, offset_value = node.operands
        places = [
            self._place(self._lane(base_value, lane), self._offset(offset_value, lane))
            for lane in range(node.type.lanes)
        ]
        return self.body.of_scalars(node.type, [self._address(place) for place in places])

    def _runs(self, node: Node) -> list[tuple[list[int], Indexed]]:
        """The lanes that are not known to be off, in groups that each take one load or store."""
        base, offsets, mask, lanes = node.operands
        on = self.get(mask).known
        places = [self._offset(offsets, lane) for lane in range(lanes.type.lanes)]
        width, size = row_lanes(lanes.type), lanes.element.size
        can_join = lanes.shape and not base.shape and lanes.element.fills_bytes and on is not None
        runs, lane = [], 0
        while lane < len(places):
            first, count = places[lane], 1
            while can_join and on is not None and (lane + count) % width:
                after = places[lane + count]
                is_next = after.key == first.key and after.constant == first.constant + count * size
                if not (is_next and on.data.bits[lane] and on.data.bits[lane + count]):
                    break
                count += 1
            count = padded(count + 1) // 2
            if on is None or on.data.bits[lane]:
                runs.append(([*range(lane, lane + count)], self._start(base, lane, first)))
            lane += count
        return runs

    def _start(self, base: Value, lane: int, offset: Offset) -> Indexed:
        pointer = self._lane(base, lane)
        if pointer.bits == 0 and offset.terms:  # from null, each offset is a whole address
            index = self._place(self.body.cast(scalar(U8.pointer), pointer), offset).steps
            assert index
            return Indexed(
                self.body.viewed(self.body.converted(index, U64), scalar(U8.pointer)), None
            )
        return self._place(pointer, offset)

    def _unit(self, element: Element, count: int) -> TypeName:
        return self.body.declarations.vector(element, count) if count > 1 else scalar(element)

    def write_gather(self, node: Node, _: Held, __: Held, mask: Held, fallback: Held) -> Held:
        body, element = self.body, node.type.element
        picks = list(body.picks(fallback))
        for lanes, place in self._runs(node):
            type = self._unit(element, len(lanes))
            loaded = self._lvalue(place, type, False, is_sure=mask.known is not None)
            if mask.known is None:
                on, other = (self._lane(each, lanes[0]) for each in node.operands[2:])
                type = other.type if element.pointee else type
                loaded = body.choice(
                    type, bare(on), body.viewed(loaded, type), bare(other), reads=True
                )
            elif element.pointee and not type.lanes:
                loaded = body.viewed(loaded, type)
            for index, lane in enumerate(lanes):
                picks[lane] = Pick(loaded, index if type.lanes else None)
        return Held(node.type, picks=picks)

    def write_scatter(self, node: Node, _: Held, __: Held, mask: Held, value: Held) -> None:
        body, element = self.body, value.type.element
        picks, stores = body.picks(value), []
        for lanes, place in self._runs(node):
            target = self._lvalue(place, self._unit(element, len(lanes)), True)
            if target.type.lanes:
                stored = body.row([picks[lane] for lane in lanes], element)
            else:
                stored = self._lane(node.operands[3], lanes[0])
            on = [] if mask.known is not None else [bare(self._lane(node.operands[2], lanes[0]))]
            stores.append([*on, target, body.viewed(stored, target.type, is_assigned=True)])
        for operands in stores:
            body.do("if ({}) " * (len(operands) - 2) + "{} = {}", *operands)

    def write_allocate(self, node: Node, count: Held) -> Held:
        how, body = node.attribute, self.body
        size = body.apply(body.rows(count)[0], "*", literal(I64, how.element.size))
        if how.storage == "stack" and count.splat is not None and not self.setting.is_in_loop:
            array = Expr(scalar(how.element.pointer), name=identifier(how.name) or "array")
            body.arrays.append((array, max(count.splat, 1), how.alignment or 64))
            return Held(node.type, [array])
        return self._block(node.type, how.storage == "stack", size, how.alignment or 64)

    def write_malloc(self, node: Node, size: Held, alignment: Held) -> Held:
        kind, bytes = node.attribute, self.body.rows(size)[0]
        if alignment.splat is None:
            raise UnsupportedError("an alignment that is not a constant")
        block = self._block(node.type, kind.allocator == "alloca", bytes, alignment.splat)
        if kind.is_zeroed:
            self.body.do("__builtin_memset({}, 0, {})", *self.body.rows(block), bare(bytes))
        return block

    def _block(self, type: Type, is_on_stack: bool, size: Expr, alignment: int) -> Held:
        body, template = self.body, "__builtin_malloc({})"
        if is_on_stack:
            start = f"(uintptr_t)__builtin_alloca({{}} + {alignment})"
            template = f"(void *)(({start} + {alignment - 1}) & -{alignment})"
        elif alignment > 16:
            body.declarations.declare(
                "aligned_alloc", "void *aligned_alloc(__SIZE_TYPE__, __SIZE_TYPE__);"
            )
            template = f"aligned_alloc({alignment}, ({{}} + {alignment - 1}) & -{alignment})"
        made = body.make(scalar(type.element), template, size, needs=(10,), is_effect=True)
        return Held(type, [made])

    def write_release(self, node: Node, pointer: Held) -> None:
        if not node.attribute:  # which is the end of a scope
            self.write_free(node, pointer)

    def write_free(self, _: Node, pointer: Held) -> None:
        (row,) = self.body.rows(pointer)
        row = self.body.viewed(row, scalar(row.type.element))
        self.body.call(VOID, "__builtin_free", [row], is_effect=True)

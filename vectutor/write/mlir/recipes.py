"""Any instruction that MLIR has no op for, written as the primitives of its recipe."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from vectutor.core.flags import Flag, flag_check
from vectutor.core.op import Op
from vectutor.core.primitive import Node
from vectutor.core.recipe import Recipe
from vectutor.core.value import Value, Vec
from vectutor.support.errors import VectutorError
from vectutor.support.types import I64, Array, Type

from .body import Emitted, FunctionBody, MemrefPlace, MlirValue
from .primitives import PLAIN, LaneWriter, flat
from .spelling import aligned, element_text, listed


def write_recipe(body: FunctionBody, op: Op) -> list[Emitted]:
    return _write(body, op, op.recipe, op.operands)


def write_flag_check(
    body: FunctionBody, op: Op, flags: tuple[Flag, ...], result: Emitted
) -> list[Emitted]:
    """The result with poison in each lane that breaks one of these flags."""
    unchecked = Value(op.results[0].type)
    body.bind(unchecked, result)
    operands = [unchecked, *op.operands]
    return _write(body, op, flag_check(flags, tuple(each.type for each in operands)), operands)


def _write(body: FunctionBody, op: Op, recipe: Recipe, operands: Sequence[Value]) -> list[Emitted]:
    writer = _RecipeWriter(body, dict(zip(recipe.inputs, operands, strict=True)))
    for node in recipe.nodes:
        name = node.primitive.name
        method: Callable[..., Any] | None = getattr(writer, f"write_{name}", None)
        if method is None and name not in PLAIN:
            error = VectutorError(f"{op.name} cannot be written as MLIR, which has no {name}.")
            error.site = op.site
            raise error
        result = (method or writer.plain)(node, *node.operands)
        if node.result is not None:
            writer.done[node.result] = result
    return [writer.shaped(result) for result in recipe.results]


class _RecipeWriter(LaneWriter):
    """Adds the primitives that touch memory."""

    def write_allocate(self, node: Node, count: Value) -> Emitted:
        element, known = node.attribute.element, self.known(count)
        place = MemrefPlace(self.body.fresh(), I64 if element.pointee else element, None)
        if known is not None:
            place = replace(place, extent=(int(known[0]),))
        size = self.body.index(self.named(count)) if known is None else ""
        alignment = aligned(node.attribute.alignment)
        op = "memref.alloca" if node.attribute.storage == "stack" else "memref.alloc"
        self.body.do(f"{place.memref} = {op}({size}) {alignment} : {place.spelt}")
        return self.body.named(place) if element.pointee else place

    def write_release(self, node: Node, pointer: Value) -> None:
        found, ends_scope = self.get(pointer), node.attribute
        if isinstance(found, MemrefPlace) and not (ends_scope or found.is_global):
            self.body.do(f"memref.dealloc {found.memref} : {found.spelt}")
        else:
            self.note_life(pointer, "end" if ends_scope else "free")

    def write_renew(self, _: Node, pointer: Value) -> None:
        self.note_life(pointer, "start")

    def note_life(self, pointer: Value, event: str) -> None:
        """MLIR has no op for this, so it is an attribute for our reader, on an op that is idle."""
        note = f'{{vectutor.life = "{event}"}}'
        self.body.emit(Type(I64), f"llvm.ptrtoint {self.named(pointer)} {note} : !llvm.ptr to i64")

    def write_expose(self, _: Node, pointers: Value) -> None:
        """The llvm.ptrtoint that follows says as much."""

    def write_advance(self, node: Node, base: Value, offsets: Value) -> Emitted:
        found, known = self.get(base), self.known(offsets)
        if isinstance(found, MemrefPlace) and isinstance(found.offset, int) and known is not None:
            steps, spare = divmod(int(known[0]), found.element.size)
            if not spare:
                return replace(found, offset=found.offset + steps)
        return self.advanced(self.named(base), self.named(offsets))

    def advanced(self, base: MlirValue, offsets: MlirValue) -> MlirValue:
        text = (
            f"llvm.getelementptr {base}[{offsets}] : ({base.spelt}, {offsets.spelt}) -> RESULT, i8"
        )
        return self.body.emit(Type(base.type.element, offsets.type.shape), text)

    def block(self, base: Value, offsets: Value, mask: Value, lanes: Value) -> Array | None:
        """Where each lane lies, if all are on and together they fill a block from base on."""
        known, on = self.known(offsets), self.known(mask)
        if base.shape or known is None or on is None or not on.all():
            return None
        fills = np.array_equal(np.sort(known), np.arange(len(known)) * lanes.element.size)
        whole_bytes = lanes.element.fills_bytes
        return known // lanes.element.size if fills and (whole_bytes or not lanes.shape) else None

    def place(self, node: Node, base: Value, lanes: Value) -> tuple[str, str] | None:
        """As `%m[%i]` with any alignment that an element has not, and the memref's type."""
        found, wanted = self.get(base), element_text(lanes.element)
        if isinstance(found, MemrefPlace) and element_text(found.element) == wanted:
            where, type = self.body.flat_place(found)
            is_needed = node.attribute > lanes.element.size
            return f"{where} {aligned(node.attribute)}" if is_needed else where, type
        return None

    def addresses(self, base: Value, offsets: Value) -> MlirValue:
        known = self.known(offsets)
        if base.shape and known is not None and not known.any():
            return self.lanes(base)
        start = self.source(base)
        if isinstance(start, Vec) and not start.shape and not start.data.bits[0]:
            whole = self.lanes(offsets)  # from a null base, each offset is a whole address
            text = f"llvm.inttoptr {whole} : {whole.spelt} to RESULT"
            return self.body.emit(Type(base.element, whole.type.shape), text)
        return self.advanced(self.named(base), self.lanes(offsets))

    def lane_alignment(self, node: Node, base: Value, offsets: Value, mask: Value) -> str:
        """LLVM's attribute is about each lane's address. A demand on anything else is asserted."""
        needed, known = node.attribute, self.known(offsets)
        if needed > 1 and not (base.shape and known is not None and not known.any()):
            body, on = self.body, self.lanes(mask)
            starts = body.reshaped(self.integers(base), on.type.shape)
            misses = self.apply("arith.andi", starts, body.number(needed - 1, starts.type))
            misses = self.choose(on, misses, body.number(0, starts.type))
            self.require(
                self.compare("eq", misses, 0), f"needs an address aligned to {needed} bytes"
            )
            needed = 1
        return f"{{alignment = {needed} : i32}}"

    def write_gather(self, node: Node, base: Value, offsets: Value, *rest: Value) -> MlirValue:
        body, result, order = self.body, flat(node.type), self.block(base, offsets, *rest)
        if order is None:
            operands = [self.addresses(base, offsets), *map(self.lanes, rest)]
            types = f"({listed(operand.spelt for operand in operands)}) -> RESULT"
            how = self.lane_alignment(node, base, offsets, rest[0])
            text = f"llvm.intr.masked.gather {listed(operands)} {how} : {types}"
            return body.reshaped(body.emit(operands[-1].type, text), result.shape)
        if not (place := self.place(node, base, rest[1])):
            text = f"llvm.load {self.named(base)} {aligned(node.attribute)} : !llvm.ptr -> RESULT"
        elif result.shape:
            text = f"vector.load {place[0]} : {place[1]}, RESULT"
        else:
            text = f"memref.load {place[0]} : {place[1]}"
        loaded = body.emit(result, text)
        return self.shuffled(loaded, loaded, order)

    def write_scatter(self, node: Node, base: Value, offsets: Value, mask: Value, v: Value) -> None:
        order = self.block(base, offsets, mask, v)
        if order is None:
            value, to, on = self.lanes(v), self.addresses(base, offsets), self.lanes(mask)
            types = f"{value.spelt}, {on.spelt} into {to.spelt}"
            how = self.lane_alignment(node, base, offsets, mask)
            return self.body.do(f"llvm.intr.masked.scatter {value}, {to}, {on} {how} : {types}")
        value = self.shuffled(self.named(v), self.named(v), np.argsort(order))
        if not (place := self.place(node, base, v)):
            types = f"{value.spelt}, !llvm.ptr"
            self.body.do(
                f"llvm.store {value}, {self.named(base)} {aligned(node.attribute)} : {types}"
            )
        elif v.shape:
            self.body.do(f"vector.store {value}, {place[0]} : {place[1]}, {value.spelt}")
        else:
            self.body.do(f"memref.store {value}, {place[0]} : {place[1]}")

"""Any instruction that MLIR has no op for, written as the primitives of its recipe."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from vectutor.core.op import Op
from vectutor.core.primitive import Node
from vectutor.core.value import Value, Vec
from vectutor.support.errors import VectutorError
from vectutor.support.types import I64, Array, Type

from .body import Emitted, FunctionBody, MemrefPlace, MlirValue
from .primitives import PLAIN, LaneWriter, flat
from .spelling import element_text, listed


def write_recipe(body: FunctionBody, op: Op) -> list[Emitted]:
    writer = _RecipeWriter(body, dict(zip(op.recipe.inputs, op.operands, strict=True)))
    for node in op.recipe.nodes:
        name = node.primitive.name
        method: Callable[..., Any] | None = getattr(writer, f"write_{name}", None)
        if method is None and name not in PLAIN:
            error = VectutorError(f"{op.name} cannot be written as MLIR, which has no {name}.")
            error.site = op.site
            raise error
        result = (method or writer.plain)(node, *node.operands)
        if node.result is not None:
            writer.done[node.result] = result
    return [writer.shaped(result) for result in op.recipe.results]


class _RecipeWriter(LaneWriter):
    """Adds the primitives that touch memory."""

    def write_allocate(self, node: Node, count: Value) -> Emitted:
        element, known = node.attribute[0], self.known(count)
        place = MemrefPlace(self.body.fresh(), I64 if element.pointee else element, None)
        if known is not None:
            place = replace(place, extent=(int(known[0]),))
        size = self.body.index(self.named(count)) if known is None else ""
        self.body.do(f"{place.memref} = memref.alloc({size}) {{alignment = 64}} : {place.spelt}")
        return self.body.named(place) if element.pointee else place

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

    def place(self, base: Value, lanes: Value) -> tuple[str, str] | None:
        found, wanted = self.get(base), element_text(lanes.element)
        if isinstance(found, MemrefPlace) and element_text(found.element) == wanted:
            return self.body.flat_place(found)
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

    def write_gather(self, node: Node, base: Value, offsets: Value, *rest: Value) -> MlirValue:
        body, result, order = self.body, flat(node.type), self.block(base, offsets, *rest)
        if order is None:
            operands = [self.addresses(base, offsets), *map(self.lanes, rest)]
            types = f"({listed(operand.spelt for operand in operands)}) -> RESULT"
            text = f"llvm.intr.masked.gather {listed(operands)} {{alignment = 1 : i32}} : {types}"
            return body.reshaped(body.emit(operands[-1].type, text), result.shape)
        if not (place := self.place(base, rest[1])):
            text = f"llvm.load {self.named(base)} {{alignment = 1}} : !llvm.ptr -> RESULT"
        elif result.shape:
            text = f"vector.load {place[0]} : {place[1]}, RESULT"
        else:
            text = f"memref.load {place[0]} : {place[1]}"
        loaded = body.emit(result, text)
        return self.shuffled(loaded, loaded, order)

    def write_scatter(self, _: Node, base: Value, offsets: Value, mask: Value, v: Value) -> None:
        order = self.block(base, offsets, mask, v)
        if order is None:
            value, to, on = self.lanes(v), self.addresses(base, offsets), self.lanes(mask)
            types = f"{value.spelt}, {on.spelt} into {to.spelt}"
            text = f"llvm.intr.masked.scatter {value}, {to}, {on} {{alignment = 1 : i32}} : {types}"
            return self.body.do(text)
        value = self.shuffled(self.named(v), self.named(v), np.argsort(order))
        if not (place := self.place(base, v)):
            types = f"{value.spelt}, !llvm.ptr"
            self.body.do(f"llvm.store {value}, {self.named(base)} {{alignment = 1}} : {types}")
        elif v.shape:
            self.body.do(f"vector.store {value}, {place[0]} : {place[1]}, {value.spelt}")
        else:
            self.body.do(f"memref.store {value}, {place[0]} : {place[1]}")

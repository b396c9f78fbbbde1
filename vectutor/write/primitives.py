"""Any instruction that MLIR has no op for, written as the primitives of its recipe.

Values here are flat, because shuffles and the LLVM dialect know only one dimension.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from vectutor.core.errors import VectutorError
from vectutor.core.program import Op
from vectutor.core.recipe import Node
from vectutor.core.types import F32, F64, I1, I64, Array, Element, Type
from vectutor.core.value import Value, Vec
from vectutor.isa.vector.signless import ON_FLOATS

from .body import Body, Named, Place, Written
from .spelling import element_text, listed, string_text, type_text

_PLAIN = {
    **{name: f"arith.{name}i" for name in ("add", "sub", "mul", "and", "or", "xor")},
    **{f"f{name}": f"arith.{name}f" for name in ("add", "sub", "mul", "div", "rem")},
    **{name.removeprefix("math."): name for name in ON_FLOATS if name.startswith("math.")},
    "fsqrt": "math.sqrt",
    "round_nearest": "math.roundeven",
    "round_down": "math.floor",
    "round_up": "math.ceil",
    "round_zero": "math.trunc",
    "freeze": "llvm.freeze",
}


def write_recipe(body: Body, op: Op) -> list[Written]:
    writer = _Writer(body, dict(zip(op.recipe.inputs, op.operands, strict=True)))
    for node in op.recipe.nodes:
        name = node.primitive.name
        method: Callable[..., Any] | None = getattr(writer, f"write_{name}", None)
        if method is None and name not in _PLAIN:
            error = VectutorError(f"{op.name} cannot be written as MLIR, which has no {name}.")
            error.site = op.site
            raise error
        result = (method or writer.plain)(node, *node.operands)
        if node.result is not None:
            writer.done[node.result] = result
    return [writer.shaped(result) for result in op.recipe.results]


def cast_name(old: Element, new: Element) -> str | None:
    """The one arith op that converts as `vector.convert` does, if there is one."""
    if old.is_float != new.is_float:
        sign = "si" if old.signed or new.signed else "ui"
        return f"arith.fpto{sign}" if old.is_float else f"arith.{sign}tofp"
    if old.bits == new.bits:
        return None
    if new.bits < old.bits:
        return "arith.truncf" if old.is_float else "arith.trunci"
    return "arith.extf" if old.is_float else "arith.extsi" if old.signed else "arith.extui"


def convert(body: Body, value: Named, element: Element) -> Named:
    name = cast_name(value.type.element, element)
    if name:
        result = Type(element, value.type.shape)
        return body.emit(result, f"{name} {value} : {value.spelt} to RESULT")
    if element.is_float and element is not value.type.element:  # f16 and bf16
        return convert(body, convert(body, value, F32), element)
    return value.read_as(element)


def _flat(type: Type) -> Type:
    return Type(type.element, (type.lanes,) if type.shape else ())


class _Writer:
    def __init__(self, body: Body, operands: dict[Value, Value]) -> None:
        self.body, self.operands = body, operands
        self.done: dict[Value, Written] = {}

    def source(self, value: Value) -> Value:
        return self.operands.get(value, value)

    def get(self, value: Value) -> Written:
        if value not in self.done:
            outer = self.source(value)
            if isinstance(outer, Vec):
                outer = Vec(_flat(outer.type), outer.data, outer.name)
            found = self.body.get(outer)
            if isinstance(found, Named):
                found = self.body.reshaped(found, _flat(found.type).shape)
            self.done[value] = found
        return self.done[value]

    def named(self, value: Value) -> Named:
        return self.body.named(self.get(value)).read_as(value.element)

    def lanes(self, value: Value) -> Named:
        return self.body.reshaped(self.named(value), (value.type.lanes,))

    def shaped(self, value: Value) -> Written:
        if value not in self.done:
            return self.body.get(self.source(value))
        found = self.done[value]
        return self.body.reshaped(found, value.shape) if isinstance(found, Named) else found

    def known(self, value: Value) -> Array | None:
        outer = self.source(value)
        return outer.numpy().ravel() if isinstance(outer, Vec) else None

    def apply(self, name: str, *operands: Named) -> Named:
        return self.body.emit(operands[0].type, f"{name} {listed(operands)} : RESULT")

    def compare(self, predicate: str, a: Named, b: Named | float) -> Named:
        other = b if isinstance(b, Named) else self.body.number(b, a.type)
        name = "arith.cmpf" if a.type.element.is_float else "arith.cmpi"
        return self.body.emit(
            Type(I1, a.type.shape), f"{name} {predicate}, {a}, {other} : {a.spelt}"
        )

    def choose(self, condition: Named, a: Named | int, b: Named) -> Named:
        chosen = a if isinstance(a, Named) else self.body.number(a, b.type)
        types = f"{condition.spelt}, RESULT" if condition.type.shape else "RESULT"
        return self.body.emit(b.type, f"arith.select {condition}, {chosen}, {b} : {types}")

    def integers(self, value: Value) -> Named:
        named = self.named(value)
        if not value.element.pointee:
            return named
        result = Type(Element.integer(64, signed=False), named.type.shape)
        return self.body.emit(result, f"llvm.ptrtoint {named} : {named.spelt} to RESULT")

    def shuffled(self, a: Named, b: Named, mask: Array) -> Named:
        if np.array_equal(mask, np.arange(a.type.lanes)):
            return a
        text = f"vector.shuffle {a}, {b} {mask.tolist()} : {a.spelt}, {b.spelt}"
        return self.body.emit(Type(a.type.element, mask.shape), text)

    def plain(self, node: Node, *operands: Value) -> Named:
        return self.apply(_PLAIN[node.primitive.name], *map(self.named, operands))

    def write_select(self, _: Node, *operands: Value) -> Named:
        return self.choose(*map(self.named, operands))

    def write_eq(self, node: Node, a: Value, b: Value) -> Named:
        name = node.primitive.name
        prefix = "o" if a.element.is_float else "" if name == "eq" else "su"[not a.element.signed]
        return self.compare(prefix + name, self.integers(a), self.integers(b))

    write_lt = write_eq

    def write_div(self, node: Node, a: Value, b: Value) -> Named:
        # Whatever divides has a `require` before it, so the divisor is never 0 here.
        name = f"arith.{node.primitive.name}{'si' if a.element.signed else 'ui'}"
        return self.apply(name, self.named(a), self.named(b))

    write_rem = write_div

    def write_shl(self, node: Node, a: Value, b: Value) -> Named:
        """In MLIR a count past the width gives poison, and in a recipe it clears the lane."""
        name = "shli" if node.primitive.name == "shl" else "shrsi" if a.element.signed else "shrui"
        value, count, counts = self.named(a), self.named(b), self.known(b)
        last = a.element.bits - 1
        if counts is not None and ((counts >= 0) & (counts <= last)).all():
            return self.apply(f"arith.{name}", value, count)
        past = self.compare("ugt", count, last)
        if name == "shrsi":
            return self.apply("arith.shrsi", value, self.choose(past, last, count))
        return self.choose(past, 0, self.apply(f"arith.{name}", value, count))

    write_shr = write_shl

    def write_convert(self, node: Node, a: Value) -> Named:
        value, new = self.named(a), node.type.element
        if not (a.element.is_float and new.is_integer):
            return convert(self.body, value, new)
        wide = convert(self.body, value, F64)  # a recipe saturates, where MLIR gives poison
        result = convert(self.body, wide, new)
        result = self.choose(self.compare("oge", wide, float(new.highest + 1)), new.highest, result)
        result = self.choose(self.compare("ole", wide, float(new.lowest)), new.lowest, result)
        return self.choose(self.compare("uno", wide, wide), 0, result)

    def write_bitcast(self, node: Node, a: Value) -> Written:
        body, new, found = self.body, _flat(node.type), self.get(a)
        pointee = new.element.pointee or new.element.pointer
        if isinstance(found, Place) and element_text(pointee) == element_text(found.element):
            return replace(found, element=pointee)
        if element_text(a.element) == element_text(new.element):
            return body.reshaped(self.named(a), new.shape)
        value = self.integers(a)
        plain = Type(I64, new.shape) if new.element.pointee else new
        if not value.type.shape and not new.shape and value.spelt != type_text(plain):
            value = body.emit(plain, f"arith.bitcast {value} : {value.spelt} to RESULT")
        elif element_text(value.type.element) != element_text(plain.element):
            value = body.reshaped(value, (value.type.lanes,))
            text = f"vector.bitcast {value} : {value.spelt} to RESULT"
            value = body.emit(Type(plain.element, (new.lanes,)), text)
        value = body.reshaped(value, new.shape)
        if new.element.pointee:
            return body.emit(new, f"llvm.inttoptr {value} : {value.spelt} to RESULT")
        return value

    def write_move(self, node: Node, *sources: Value) -> Named:
        """Two sources take one shuffle, and each further source one more."""
        starts = np.cumsum([0, *(source.type.lanes for source in sources)])
        owners = np.searchsorted(starts, node.attribute, side="right") - 1
        picks, result = node.attribute - starts[owners], _flat(node.type)
        used = [i for i in dict.fromkeys(sorted(owners.tolist())) if self.is_defined(sources[i])]
        if not used:
            return self.body.emit(result, "ub.poison : RESULT")
        first = self.named(sources[used[0]])
        if not result.shape and first.type.shape:
            text = f"vector.extract {first}[{picks[0]}] : RESULT from {first.spelt}"
            return self.body.emit(result, text)
        if not first.type.shape and (owners == used[0]).all():
            return self.body.reshaped(first, result.shape)
        so_far, mask = self.lanes(sources[used[0]]), np.where(owners == used[0], picks, -1)
        for i in used[1:]:
            mask = np.where(owners == i, picks + so_far.type.lanes, mask)
            so_far = self.shuffled(so_far, self.lanes(sources[i]), mask)
            mask = np.where(mask < 0, -1, np.arange(len(mask)))
        return so_far if used[1:] else self.shuffled(so_far, so_far, mask)

    def is_defined(self, value: Value) -> bool:
        outer = self.source(value)
        return not (isinstance(outer, Vec) and outer.data.undefined.all())

    def write_lookup(self, node: Node, table: Value, index: Value) -> Named:
        body, source, lane = self.body, self.lanes(table), Type(table.element)
        places = self.named(index).read_as(Element.integer(index.element.bits, signed=False))
        each = [places]
        if index.shape:
            types = [Type(places.type.element)] * index.type.lanes
            each = body.emit_several(types, f"vector.to_elements {places} : {places.spelt}")
        found = [
            body.emit(
                lane, f"vector.extract {source}[{body.index(at)}] : RESULT from {source.spelt}"
            )
            for at in each
        ]
        text = f"vector.from_elements {listed(found)} : RESULT"
        return body.emit(_flat(node.type), text) if index.shape else found[0]

    def write_require(self, node: Node, condition: Value) -> None:
        holds = self.named(condition)
        if condition.shape:
            holds = self.body.emit(
                Type(I1), f"vector.reduction <and>, {holds} : {holds.spelt} into i1"
            )
        self.body.do(f"cf.assert {holds}, {string_text(node.attribute)}")

    def write_allocate(self, node: Node, count: Value) -> Written:
        element, known = node.attribute[0], self.known(count)
        place = Place(self.body.fresh(), I64 if element.pointee else element, None)
        if known is not None:
            place = replace(place, extent=(int(known[0]),))
        size = self.body.index(self.named(count)) if known is None else ""
        self.body.do(f"{place.memref} = memref.alloc({size}) {{alignment = 64}} : {place.spelt}")
        return self.body.named(place) if element.pointee else place

    def write_advance(self, node: Node, base: Value, offsets: Value) -> Written:
        found, known = self.get(base), self.known(offsets)
        if isinstance(found, Place) and isinstance(found.offset, int) and known is not None:
            steps, spare = divmod(int(known[0]), found.element.size)
            if not spare:
                return replace(found, offset=found.offset + steps)
        return self.advanced(self.named(base), self.named(offsets))

    def advanced(self, base: Named, offsets: Named) -> Named:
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
        whole_bytes = lanes.element.bits == 8 * lanes.element.size
        return known // lanes.element.size if fills and (whole_bytes or not lanes.shape) else None

    def place(self, base: Value, lanes: Value) -> tuple[str, str] | None:
        found = self.get(base)
        if isinstance(found, Place) and element_text(found.element) == element_text(lanes.element):
            return self.body.flat_place(found)
        return None

    def addresses(self, base: Value, offsets: Value) -> Named:
        known = self.known(offsets)
        if base.shape and known is not None and not known.any():
            return self.lanes(base)
        return self.advanced(self.named(base), self.lanes(offsets))

    def write_gather(self, node: Node, base: Value, offsets: Value, *rest: Value) -> Named:
        body, result, order = self.body, _flat(node.type), self.block(base, offsets, *rest)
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

"""The primitives that work on registers, as MLIR.

Values here are flat, because shuffles and the LLVM dialect know only one dimension.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from vectutor.core.origin import POISON
from vectutor.core.primitive import Node
from vectutor.core.value import Value, Vec, filled
from vectutor.isa.vector.signless import ON_FLOATS
from vectutor.support.types import F32, F64, I1, I64, Array, Element, Type

from .body import Emitted, FunctionBody, MemrefPlace, MlirValue, is_known
from .spelling import element_text, listed, string_text, type_text

PLAIN = {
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


def convert(body: FunctionBody, value: MlirValue, element: Element) -> MlirValue:
    name = cast_name(value.type.element, element)
    if name:
        result = Type(element, value.type.shape)
        return body.emit(result, f"{name} {value} : {value.spelt} to RESULT")
    if element.is_float and element is not value.type.element:  # f16 and bf16
        return convert(body, convert(body, value, F32), element)
    return value.read_as(element)


def flat(type: Type) -> Type:
    return Type(type.element, (type.lanes,) if type.shape else ())


class LaneWriter:
    """Each `write_NAME` writes the primitive NAME."""

    def __init__(self, body: FunctionBody, operands: dict[Value, Value]) -> None:
        self.body, self.operands = body, operands
        self.done: dict[Value, Emitted] = {}
        self.has_checked = False  # an instruction that traps checks its divisor first

    def source(self, value: Value) -> Value:
        return self.operands.get(value, value)

    def get(self, value: Value) -> Emitted:
        if value not in self.done:
            outer = self.source(value)
            if isinstance(outer, Vec):
                outer = Vec(flat(outer.type), outer.data, outer.name)
            found = self.body.get(outer)
            if isinstance(found, MlirValue):
                found = self.body.reshaped(found, flat(found.type).shape)
            self.done[value] = found
        return self.done[value]

    def named(self, value: Value) -> MlirValue:
        return self.body.named(self.get(value)).read_as(value.element)

    def lanes(self, value: Value) -> MlirValue:
        return self.body.reshaped(self.named(value), (value.type.lanes,))

    def shaped(self, value: Value) -> Emitted:
        if value not in self.done:
            return self.body.get(self.source(value))
        found = self.done[value]
        return self.body.reshaped(found, value.shape) if isinstance(found, MlirValue) else found

    def known(self, value: Value) -> Array | None:
        outer = self.source(value)
        return outer.numpy().ravel() if is_known(outer) else None

    def apply(self, name: str, *operands: MlirValue) -> MlirValue:
        return self.body.emit(operands[0].type, f"{name} {listed(operands)} : RESULT")

    def compare(self, predicate: str, a: MlirValue, b: MlirValue | float) -> MlirValue:
        other = b if isinstance(b, MlirValue) else self.body.number(b, a.type)
        name = "arith.cmpf" if a.type.element.is_float else "arith.cmpi"
        return self.body.emit(
            Type(I1, a.type.shape), f"{name} {predicate}, {a}, {other} : {a.spelt}"
        )

    def choose(self, condition: MlirValue, a: MlirValue | int, b: MlirValue) -> MlirValue:
        chosen = a if isinstance(a, MlirValue) else self.body.number(a, b.type)
        types = f"{condition.spelt}, RESULT" if condition.type.shape else "RESULT"
        return self.body.emit(b.type, f"arith.select {condition}, {chosen}, {b} : {types}")

    def integers(self, value: Value) -> MlirValue:
        named = self.named(value)
        if not value.element.pointee:
            return named
        result = Type(Element.integer(64, signed=False), named.type.shape)
        return self.body.emit(result, f"llvm.ptrtoint {named} : {named.spelt} to RESULT")

    def shuffled(self, a: MlirValue, b: MlirValue, mask: Array) -> MlirValue:
        if np.array_equal(mask, np.arange(a.type.lanes)):
            return a
        text = f"vector.shuffle {a}, {b} {mask.tolist()} : {a.spelt}, {b.spelt}"
        return self.body.emit(Type(a.type.element, mask.shape), text)

    def plain(self, node: Node, *operands: Value) -> MlirValue:
        return self.apply(PLAIN[node.primitive.name], *map(self.named, operands))

    def write_select(self, _: Node, *operands: Value) -> MlirValue:
        return self.choose(*map(self.named, operands))

    def write_poison_where(self, node: Node, condition: Value, value: Value) -> MlirValue:
        """Frozen, since an undefined lane breaks no promise."""
        poison = self.body.named(filled(flat(node.type), POISON))
        return self.choose(
            self.apply("llvm.freeze", self.named(condition)), poison, self.named(value)
        )

    def write_eq(self, node: Node, a: Value, b: Value) -> MlirValue:
        name = node.primitive.name
        sign = "s" if a.element.signed else "u"
        prefix = "o" if a.element.is_float else "" if name == "eq" else sign
        return self.compare(prefix + name, self.integers(a), self.integers(b))

    write_lt = write_eq

    def write_div(self, node: Node, a: Value, b: Value) -> MlirValue:
        """MLIR's division may trap. A recipe's gives 0 for a divisor of 0, and wraps."""
        name = f"arith.{node.primitive.name}{'si' if a.element.signed else 'ui'}"
        value, divisor = self.named(a), self.named(b)
        if self.has_checked:
            return self.apply(name, value, divisor)
        by_zero = awkward = self.compare("eq", divisor, 0)
        if a.element.signed:
            ends = self.compare("eq", value, a.element.lowest), self.compare("eq", divisor, -1)
            awkward = self.apply("arith.ori", by_zero, self.apply("arith.andi", *ends))
        return self.choose(by_zero, 0, self.apply(name, value, self.choose(awkward, 1, divisor)))

    write_rem = write_div

    def write_shl(self, node: Node, a: Value, b: Value) -> MlirValue:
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

    def write_convert(self, node: Node, a: Value) -> MlirValue:
        value, new = self.named(a), node.type.element
        if not (a.element.is_float and new.is_integer):
            return convert(self.body, value, new)
        wide = convert(self.body, value, F64)  # a recipe saturates, where MLIR gives poison
        result = convert(self.body, wide, new)
        result = self.choose(self.compare("oge", wide, float(new.highest + 1)), new.highest, result)
        result = self.choose(self.compare("ole", wide, float(new.lowest)), new.lowest, result)
        return self.choose(self.compare("uno", wide, wide), 0, result)

    def write_bitcast(self, node: Node, a: Value) -> Emitted:
        body, new, found = self.body, flat(node.type), self.get(a)
        pointee = new.element.pointee or new.element.pointer
        if isinstance(found, MemrefPlace) and element_text(pointee) == element_text(found.element):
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

    def write_move(self, node: Node, *sources: Value) -> MlirValue:
        """Two sources take one shuffle, and each further source one more."""
        starts = np.cumsum([0, *(source.type.lanes for source in sources)])
        owners = np.searchsorted(starts, node.attribute, side="right") - 1
        picks, result = node.attribute - starts[owners], flat(node.type)
        used = [i for i in dict.fromkeys(sorted(owners.tolist())) if not self.is_poison(sources[i])]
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

    def is_poison(self, value: Value) -> bool:
        outer = self.source(value)
        return isinstance(outer, Vec) and bool(outer.data.poison.all())

    def write_lookup(self, node: Node, table: Value, index: Value) -> MlirValue:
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
        return body.emit(flat(node.type), text) if index.shape else found[0]

    def write_require(self, node: Node, condition: Value) -> None:
        self.has_checked = True
        self.require(self.named(condition), node.attribute)

    def require(self, holds: MlirValue, otherwise: str) -> None:
        if holds.type.shape:
            text = f"vector.reduction <and>, {holds} : {holds.spelt} into i1"
            holds = self.body.emit(Type(I1), text)
        self.body.do(f"cf.assert {holds}, {string_text(otherwise)}")

"""Turns a term into calls of intrinsics, with the casts and the constants that they need."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from vectutor.core.value import Value, Vec, constant
from vectutor.isa.c_types import CType
from vectutor.isa.neon.forms import suffix
from vectutor.isa.x86.forms import blanks
from vectutor.support.types import I1, I32, Element, Type

from .moves import Move
from .routes import rows_of
from .targets import Target
from .terms import OWN_CONSTANT, ZEROS, ShuffleTerm, in_order, shared_constants


class Assembler:
    """Use it while a Builder records."""

    def __init__(self, target: Target, at_hand: Sequence[Value]) -> None:
        self.target, self.at_hand = target, at_hand
        self._values: dict[ShuffleTerm, Value] = {}
        self._casts: dict[tuple[str, int], Value] = {}
        self._constants: dict[int, Vec] = {}
        self._terms: list[ShuffleTerm] = []
        self._shared: dict[tuple[ShuffleTerm, int], list[int | None]] = {}
        self._names = {value.name for value in at_hand}

    def emit(self, root: ShuffleTerm, type: Type, needs_zeros: bool) -> Value:
        """`needs_zeros` is whether the result, if it is wider than the last call's, has zeros."""
        terms = self._terms = in_order([root])
        self._shared, last = shared_constants(terms), root.uncut
        for term in terms:
            if term.move:
                self._values[term] = self._call(term)
                self._values[term].name = self._name("r" if term is last else "t", term is not last)
            elif term.operands:
                whole = self._values[term.operands[0]]
                self._values[term] = self._resized(whole, 8 * term.holds.register.size, False)
            elif term.holds in self.target.literals:
                self._values[term] = constant(0, I32)
            elif term.place >= 0:
                self._values[term] = self.at_hand[term.place]
        return self._as(self._value(root, type), type, needs_zeros, is_exact=True)

    def _name(self, stem: str, is_numbered: bool = False) -> str:
        numbers = range(len(self._names) + 2)
        names = [stem] * (not is_numbered) + [f"{stem}{n + 2 * (not is_numbered)}" for n in numbers]
        self._names.add(name := next(each for each in names if each not in self._names))
        return name

    def _value(self, term: ShuffleTerm, type: Type) -> Value:
        if term == ZEROS and term not in self._values:  # one register, as wide as any use of it
            uses = [zip(t.operands, t.move.operands, strict=True) for t in self._terms if t.move]
            sizes = [register.size for use in uses for each, register in use if each == ZEROS]
            lanes = max([type.bits // 8, *sizes]) // type.element.size
            self._values[term] = constant([0] * lanes, type.element)
            self._values[term].name = self._name("zero")
        return self._values[term]

    def _call(self, term: ShuffleTerm) -> Value:
        assert term.intrinsic and term.move
        immediates, arguments = iter(term.immediates), list[object]()
        operands = iter(enumerate(term.operands))
        for i, (ctype, _) in enumerate(term.intrinsic.prototype.parameters):
            if not ctype.type:
                arguments.append(next(immediates))
            elif i in term.move.controls:
                control = self._constant(term, term.move.controls.index(i))
                arguments.append(self._for(control, ctype, ctype.type, False))
            else:
                rows = []
                for row, (k, operand) in zip(rows_of(ctype.type), operands, strict=False):
                    is_own = operand.place == OWN_CONSTANT
                    value = self._constant(term, 0) if is_own else self._value(operand, row)
                    rows.append(self._for(value, ctype, row, _reads_above(term.move, k, value)))
                arguments.append(tuple(rows) if len(rows) > 1 else rows[0])
        return cast(Value, term.intrinsic.instruction(*arguments))

    def _constant(self, term: ShuffleTerm, number: int) -> Vec:
        lanes = self._shared[term, number]
        if id(lanes) not in self._constants:
            assert term.intrinsic and term.move
            ctype, name = term.intrinsic.prototype.parameters[term.move.controls[number]]
            assert ctype.type
            element = ctype.type.element
            numbers = np.array([*(lane or 0 for lane in lanes), *[0] * 64][: ctype.type.lanes])
            if element is not I1:  # as integers, since a float of all ones is a NaN
                element = Element.integer(element.bits, element.signed or element.is_float)
                numbers = numbers.astype(element.dtype)
            value = self._constants[id(lanes)] = constant(numbers.tolist(), element)
            value.name = self._name(name if name in ("idx", "k") else "mask")
        return self._constants[id(lanes)]

    def _for(self, value: Value, ctype: CType, type: Type, needs_zeros: bool) -> Value:
        if type.element is I1 or not type.shape:
            return value
        return self._as(value, type, needs_zeros, is_exact=not ctype.is_untyped)

    def _as(self, value: Value, type: Type, needs_zeros: bool, is_exact: bool) -> Value:
        """Unless `is_exact`, any integer lanes will do."""
        if value.type.bits != type.bits:
            value = self._resized(value, type.bits, needs_zeros)
        if value.element is type.element or (not is_exact and value.element.is_integer):
            return value
        value, via = self._named(value), Type(self._stand_in(type.element), type.shape)
        if value.type != via and (name := self.target.isa.cast(value.type, via)):
            value = self._cast(name, value)
        is_done = value.element is type.element or (not is_exact and value.element.is_integer)
        return value if is_done else self._view(value, type.element)

    def _resized(self, value: Value, bits: int, needs_zeros: bool) -> Value:
        value = self._named(value)
        if not self.target.widens:
            return self._cast(f"vget_low_{suffix(value.element)}", value)
        have = value.type.bits
        form = blanks(value.element.name, max(have, bits))
        stem = "si" if value.element.is_integer else form["t"]
        how = "zext" if bits > have and needs_zeros else "cast"
        return self._cast(f"{form['mm']}_{how}{stem}{have}_{stem}{bits}", value)

    def _stand_in(self, element: Element) -> Element:
        """Integers, for the floats that the target has no names for."""
        lacking = ("f16", "bf16") if self.target.widens else ("bf16",)
        return Element.named("u16") if element.name in lacking else element

    def _named(self, value: Value) -> Value:
        element = self._stand_in(value.element)
        return value if element is value.element else self._view(value, element)

    def _cast(self, name: str, value: Value) -> Value:
        if (name, id(value)) not in self._casts:
            instruction = self.target.isa.intrinsics[name].instruction
            self._casts[name, id(value)] = cast(Value, instruction(value))
        return self._casts[name, id(value)]

    def _view(self, value: Value, element: Element) -> Value:
        """Where C has one type for both, or has no cast, there is no intrinsic to call."""
        if (element.name, id(value)) not in self._casts:
            self._casts[element.name, id(value)] = value.view(element)
        return self._casts[element.name, id(value)]


def _reads_above(move: Move, operand: int, value: Value) -> bool:
    """Whether the move could look at bytes that an operand has only once it is widened."""
    above = range(move.starts[operand] + value.type.bits // 8, move.starts[operand + 1])
    return bool(move.zeros) or any(place in above for each in move.sources for place in each)

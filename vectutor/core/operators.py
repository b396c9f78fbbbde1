"""Python's operators on values. Each is an instruction, with the meaning of MLIR's arith op."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import access, floats
from . import arithmetic as lanes
from .errors import VectutorError
from .instruction import Instruction
from .moves import bitcast, move, require, select
from .origin import UNDEFINED
from .parameters import Address, Operand, Parameter
from .types import I64, Element, Type
from .value import Value, constant, filled

Binary = Callable[[Value, Value], Value]
BY_NAME: dict[str, Instruction] = {}


def alike(who: str, first: Value, *others: Value) -> None:
    """Operands must have one lane type and one shape; a scalar stands for every lane."""
    values = first, *others
    if len({value.element for value in values}) > 1 or len({v.shape for v in values} - {()}) > 1:
        raise VectutorError(
            f"{who} wants operands of one type, and got {' and '.join(str(v.type) for v in values)}"
            ". Lanes are never converted or repeated silently."
        )


def _declare(name: str, syntax: str, meaning: str, on_integers: Any, on_floats: Any = None) -> None:
    who = syntax.format("a", "b")
    names = ("a", "b")[: syntax.count("{}")]

    def body(*operands: Value) -> Any:
        alike(who, *operands)
        element = operands[0].element
        compute = on_floats if element.is_float else on_integers
        if compute is None or (element.pointee and name not in _COMPARISONS):
            advice = " Whole numbers divide with //." if name == "div" else ""
            advice = (
                ' To work on their bits, use .view("u32").' if element.name == "f32" else advice
            )
            raise VectutorError(f"{who} does not work on {element} lanes.{advice}")
        return compute(*operands)

    parameters = tuple(Operand(each, like=names, fills=names) for each in names)
    kind = "compare" if name in _COMPARISONS else "arithmetic"
    BY_NAME[name] = Instruction(
        f"arith.{name}", parameters, body, meaning, syntax=syntax, kind=kind
    )


def unsigned(a: Value) -> Value:
    """The bits of any lanes, as unsigned integers."""
    return bitcast(a, Element.integer(a.element.bits, signed=False))


def divide(a: Value, b: Value) -> tuple[Value, Value]:
    """The quotient towards zero, and the remainder. Hardware traps where these are undefined."""
    require(b != 0, "divides by zero")
    if a.element.signed:
        require((a != a.element.lowest) | (b != -1), "overflows")
    return lanes.div(a, b), lanes.rem(a, b)


def _divide_down(a: Value, b: Value) -> tuple[Value, Value]:
    quotient, remainder = divide(a, b)
    if not a.element.signed:
        return quotient, remainder
    over = (remainder != 0) & ((a ^ b) < 0)
    return select(over, quotient - 1, quotient), select(over, remainder + b, remainder)


def _shift(primitive: Binary) -> Binary:
    def shift(a: Value, b: Value) -> Value:
        inside = unsigned(b) <= a.element.bits - 1
        return select(inside, primitive(a, b), filled(Type(a.element), UNDEFINED))

    return shift


def _invert(a: Value) -> Any:
    return a ^ (-1 if a.element.signed else a.element.highest)


def _negate_float(a: Value) -> Value:
    return bitcast(unsigned(a) ^ floats.sign_bit(a.element), a.element)


def _abs_float(a: Value) -> Value:
    return bitcast(unsigned(a) & floats.sign_bit(a.element) - 1, a.element)


_COMPARISONS: dict[str, tuple[str, str, Binary]] = {
    "eq": ("==", "equals", lanes.eq),
    "ne": ("!=", "differs from", lambda a, b: ~lanes.eq(a, b)),
    "lt": ("<", "is less than", lanes.lt),
    "le": ("<=", "is at most", lambda a, b: lanes.lt(a, b) | lanes.eq(a, b)),
    "gt": (">", "is greater than", lambda a, b: lanes.lt(b, a)),
    "ge": (">=", "is at least", lambda a, b: lanes.lt(b, a) | lanes.eq(a, b)),
}
for _name, (_symbol, _words, _test) in _COMPARISONS.items():
    _meaning = f"Turn on each lane in which the first operand {_words} the second."
    _declare(_name, f"{{}} {_symbol} {{}}", _meaning, _test, _test)

_declare("add", "{} + {}", "Add, lane by lane.", lanes.add, lanes.fadd)
_declare("sub", "{} - {}", "Subtract, lane by lane.", lanes.sub, lanes.fsub)
_declare("mul", "{} * {}", "Multiply, lane by lane.", lanes.mul, lanes.fmul)
_declare("div", "{} / {}", "Divide, lane by lane.", None, lanes.fdiv)
_declare("floordiv", "{} // {}", "Divide and round down.", lambda a, b: _divide_down(a, b)[0])
_declare("mod", "{} % {}", "Take each remainder.", lambda a, b: _divide_down(a, b)[1])
_declare("and", "{} & {}", "Keep the bits that are set in both.", lanes.bit_and)
_declare("or", "{} | {}", "Keep the bits that are set in either.", lanes.bit_or)
_declare("xor", "{} ^ {}", "Keep the bits that are set in just one.", lanes.bit_xor)
_declare("shl", "{} << {}", "Shift the bits of each lane up.", _shift(lanes.shl))
_declare("shr", "{} >> {}", "Shift the bits of each lane down.", _shift(lanes.shr))
_declare("invert", "~{}", "Flip every bit.", _invert)
_declare("neg", "-{}", "Change the sign of each lane.", lambda a: 0 - a, _negate_float)
_declare("abs", "abs({})", "Drop each sign.", lambda a: select(a < 0, -a, a), _abs_float)


@dataclass(frozen=True, repr=False)
class Key:
    """What stands between square brackets. Slices are tuples here, so that it can be hashed."""

    parts: tuple[Any, ...]

    def of(self, array: Any) -> Any:
        return array[tuple(slice(*part) if type(part) is tuple else part for part in self.parts)]

    def __repr__(self) -> str:
        def spell(part: Any) -> str:
            if type(part) is not tuple:
                return "..." if part is ... else str(part)
            return ":".join("" if end is None else str(end) for end in part).removesuffix(":")

        return ", ".join(map(spell, self.parts))


class _KeyParameter(Parameter):
    @property
    def wants(self) -> str:
        return "whole numbers and slices"

    def accept(self, value: Any, who: str, given: Mapping[str, Any]) -> Key:
        def freeze(part: Any) -> Any:
            if isinstance(part, slice):
                return tuple(map(freeze, (part.start, part.stop, part.step)))
            if isinstance(part, numbers.Integral | Value):
                return part.__index__()
            if part is None or part is ...:
                return part
            raise self.refuse(part, who, "To pick lanes by a list, use vector.shuffle.")

        if isinstance(value, Key):
            return value
        return Key(tuple(map(freeze, value if isinstance(value, tuple) else (value,))))


def _index(a: Value, key: Key) -> Value:
    try:
        picked = key.of(np.empty(a.shape, bool)).size
    except (IndexError, ValueError):
        picked = 0
    if not picked:
        raise VectutorError(f"{a.type} has no lanes at [{key}].")
    return move(key.of, a)


def _view(a: Value, name: str | Element) -> Value:
    element = Element.named(name)
    bits = (a.shape or (1,))[-1] * a.element.bits
    if bits % element.bits:
        raise VectutorError(f"{a.type} cannot be viewed as {element}: {bits} bits do not divide.")
    return bitcast(a, element)


def byte_offsets(pointer: Value, elements: Value) -> Value:
    """How far a number of elements is, in bytes."""
    if pointer.element.pointee is None or not elements.element.is_integer:
        raise VectutorError(f"A pointer moves by whole elements, not by {elements.type}.")
    return lanes.mul(lanes.convert(elements, I64), constant(pointer.element.pointee.size, I64))


def _offset(pointer: Value, bytes: Value) -> Value:
    if pointer.shape and bytes.shape and pointer.shape != bytes.shape:
        raise VectutorError(f"{pointer.type} cannot move by {bytes.type.lanes} offsets.")
    return access.advance(pointer, bytes)


def _load(pointer: Value, index: Value) -> Value:
    assert pointer.element.pointee
    unknown = filled(Type(pointer.element.pointee, index.shape), UNDEFINED)
    return access.gather(pointer, byte_offsets(pointer, index), True, unknown)


def _store(pointer: Value, index: Value, value: Value) -> None:
    if value.type != (wanted := Type(pointer.element.pointee or I64, index.shape)):
        raise VectutorError(f"This store wants {wanted}, and got {value.type}.")
    access.scatter(pointer, byte_offsets(pointer, index), True, value)


def _on_pointers(name: str, syntax: str, parameter: Parameter, body: Binary) -> Instruction:
    meaning = "Make a pointer; memory is not touched."
    parameters = Operand("pointer"), parameter
    return Instruction(name, parameters, body, meaning, syntax=syntax, kind="address", quiet=True)


BY_NAME["index"] = Instruction(
    "index", (Operand("a"), _KeyParameter("key")), _index, "Pick these lanes.",
    syntax="{}[{}]", kind="shuffle",
)  # fmt: skip
BY_NAME["view"] = Instruction(
    "view", (Operand("a"), Parameter("element")), _view,
    "Read the same bits as another type; nothing moves.", syntax="{}.view({})", kind="cast",
)  # fmt: skip

_ELEMENTS = Operand("elements", I64)
ON_POINTERS = {
    "add": _on_pointers(
        "ptr.add", "{} + {}", _ELEMENTS, lambda p, n: _offset(p, byte_offsets(p, n))
    ),
    "sub": _on_pointers(
        "ptr.sub", "{} - {}", _ELEMENTS, lambda p, n: _offset(p, -byte_offsets(p, n))
    ),
    "view": _on_pointers(
        "ptr.view", "{}.view({})", Parameter("element"),
        lambda p, element: bitcast(p, Element.named(element).pointer),
    ),
}  # fmt: skip
_ON_ONE_POINTER = {
    "index": Instruction(
        "load", (Address("pointer"), Operand("index", I64)), _load,
        "Load one element from memory.", syntax="{}[{}]", kind="load",
    ),
    "assign": Instruction(
        "store", (Address("pointer"), Operand("index", I64), Operand("value", like=("pointer",))),
        _store, "Store one element to memory.", syntax="{}[{}] = {}", kind="store",
    ),
}  # fmt: skip
LOAD, STORE = _ON_ONE_POINTER.values()


def apply(name: str, *operands: Any) -> Any:
    """What the operator `name` means for these operands."""
    first = operands[0]
    if name == "add" and _is_pointer(operands[1]) and not _is_pointer(first):
        return ON_POINTERS[name](*reversed(operands))
    if _is_pointer(first) and name in ON_POINTERS:
        return ON_POINTERS[name](*operands)
    if _is_pointer(first) and not first.shape and name in _ON_ONE_POINTER:
        if isinstance(operands[1], slice | tuple):
            raise VectutorError(
                "Memory takes one index, and cannot be sliced. To load from element i onwards, "
                "use the pointer buffer + i. To look at a part, slice its .numpy()."
            )
        return _ON_ONE_POINTER[name](*operands)
    if name == "assign":
        raise VectutorError("A vector never changes; vector.insert gives one with a lane replaced.")
    return BY_NAME[name](*operands)


def _is_pointer(operand: Any) -> bool:
    return isinstance(operand, Value) and operand.type.element.pointee is not None

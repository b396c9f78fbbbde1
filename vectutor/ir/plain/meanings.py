"""What each primitive means on plain numbers, as Python. The tests hold each to its `run`."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from vectutor.core import arithmetic, moves
from vectutor.core.access import ADVANCE, GATHER, SCATTER, consecutive
from vectutor.core.lifetime import RELEASE, RENEW
from vectutor.core.memory import HALF_WINDOW, WINDOW_BITS
from vectutor.core.primitive import Node, Primitive
from vectutor.core.value import Vec
from vectutor.support.types import Element

from .lanes import NotOrdinaryError, codec, is_python_float
from .python_source import OpSource

Names = Sequence[str]  # a variable or a literal for each lane
Meaning = Callable[..., Names | None]  # from the OpSource, the Node, and the Names of each operand


def _mask(element: Element) -> int:
    return (1 << element.bits) - 1


def _number(element: Element, lane: str) -> str:
    """What a lane's bits mean."""
    if element.is_float and not is_python_float(element):
        raise NotOrdinaryError
    sign = 1 << (element.bits - 1)
    return f"(({lane} ^ {sign}) - {sign})" if element.signed else lane


def _rounded(source: OpSource, element: Element, exact: str) -> str:
    """Which NaN comes out is for the recipe to say."""
    if element.bits == 32:
        source.do(f"single[0] = {exact}")
    lane = source.let("single[0]" if element.bits == 32 else exact, shared=False)
    source.require_not(f"{lane} != {lane}")
    return lane


def _lanewise(template: str, on_numbers: bool = True) -> Meaning:
    """`template` has the operands by number, and the `mask` and the `bits` of a lane."""

    def meaning(source: OpSource, node: Node, *operands: Names) -> Names:
        element = node.operands[0].element
        facts = {"mask": _mask(element), "bits": element.bits}
        results = []
        for lanes in zip(*operands, strict=True):
            numbers = [_number(element, lane) for lane in lanes]
            text = template.format(*(numbers if on_numbers else lanes), lanes=lanes, **facts)
            is_float = node.type.element.is_float
            results.append(_rounded(source, element, text) if is_float else source.let(text))
        return results

    return meaning


def _fma(a: float, b: float, c: float, is_single: bool) -> float:
    """a × b + c, as a float64 that rounds to the lane type as the exact value does."""
    product = a * b
    total = product + c
    if is_single:  # the product is exact, so round the sum to odd
        c_part = total - product
        error = (product - (total - c_part)) + (c - c_part)
        is_even = error and math.frexp(total)[0] * 2.0**52 % 1 == 0
        return math.nextafter(total, math.copysign(math.inf, error)) if is_even else total
    (p, q), (r, s), (t, u) = a.as_integer_ratio(), b.as_integer_ratio(), c.as_integer_ratio()
    exact = p * r * u + t * q * s
    return exact / (q * s * u) if exact else total


def _convert(source: OpSource, node: Node, lanes: Names) -> Names:
    old, new = node.operands[0].element, node.type.element
    numbers = [_number(old, lane) for lane in lanes]
    if new.is_float and not is_python_float(new):
        raise NotOrdinaryError
    if new.is_float:
        for number in numbers if old.bits > 53 and old.is_integer and new.bits == 32 else ():
            source.require_not(f"abs({number}) >> 53")  # it would be rounded twice
        return [_rounded(source, new, f"float({number})") for number in numbers]
    if old.is_float:
        numbers = [f"min(max(int({x}), {new.lowest}), {new.highest})" for x in numbers]
    return [source.let(f"{number} & {_mask(new)}") for number in numbers]


def _move(_: OpSource, node: Node, *sources: Names) -> Names:
    lanes = [lane for each in sources for lane in each]
    return [lanes[i] for i in np.asarray(node.attribute).tolist()]


def _bitcast(source: OpSource, node: Node, lanes: Names) -> Names:
    old, new, count = node.operands[0].element, node.type.element, node.type.lanes
    has_floats = is_python_float(old) or is_python_float(new)
    if old.bits == new.bits and (old is new or not has_floats):
        return lanes
    if not moves.packs_bits(node):
        encode, decode = codec(old, len(lanes)).encode, codec(new, count).decode
        bytes = f"{source.bound(encode)}({', '.join(lanes)})"
        return source.let_each(f"{source.bound(decode)}({bytes})", count)
    if has_floats:
        raise NotOrdinaryError
    whole = source.let(" | ".join(f"{lane} << {i * old.bits}" for i, lane in enumerate(lanes)))
    return [source.let(f"{whole} >> {i * new.bits} & {_mask(new)}") for i in range(count)]


def _select(source: OpSource, _: Node, *operands: Names) -> Names:
    return [source.let(f"{a} if {on} else {b}") for on, a, b in zip(*operands, strict=True)]


def _lookup(source: OpSource, _: Node, table: Names, index: Names) -> Names:
    entries = source.let(f"{', '.join(table)},")
    return [source.let(f"{entries}[{lane}]") for lane in index]


def _freeze(source: OpSource, _: Node, lanes: Names) -> Names:
    return [source.let(f"+{lane}") for lane in lanes]


def _poison_where(source: OpSource, _: Node, condition: Names, lanes: Names) -> Names:
    source.require_not(" or ".join(condition))
    return lanes


def _require(source: OpSource, _: Node, condition: Names) -> None:
    source.require_not(f"not ({' and '.join(condition)})")


def _advance(source: OpSource, _: Node, pointers: Names, offsets: Names) -> Names:
    moved = [
        source.let(f"({p} + {n}) & {2**64 - 1}") for p, n in zip(pointers, offsets, strict=True)
    ]
    for old, new in zip(pointers, moved, strict=True):
        source.require_not(f"({old} + {HALF_WINDOW} ^ {new} + {HALF_WINDOW}) >> {WINDOW_BITS}")
    return moved


def _access(source: OpSource, node: Node, base: Names, offsets: Names, mask: Names) -> str:
    """The arguments that say where some lanes are, for one of PlainMemory's methods."""
    type = node.operands[-1].type
    if not type.element.fills_bytes:
        raise NotOrdinaryError
    if _is_whole(node):
        return f"{source.bound(codec(type.element, type.lanes))}, {node.attribute}, {base[0]}"
    places = zip([*base] * (type.lanes // len(base)), offsets, mask, strict=True)
    listed = "".join(f"({', '.join(place)}), " for place in places)
    return f"{source.bound(codec(type.element, 1))}, {node.attribute}, ({listed})"


def _is_whole(node: Node) -> bool:
    """Whether every lane is on, and they lie side by side from one address."""
    base, offsets, mask, lanes = node.operands
    if base.shape or not (isinstance(offsets, Vec) and isinstance(mask, Vec)):
        return False
    is_on = mask.data.bits.all() and offsets.data.is_defined
    return bool(is_on and (offsets.data.bits == consecutive(lanes.type).ravel()).all())


def _gather(source: OpSource, node: Node, *operands: Names) -> Names:
    where, pass_thru = _access(source, node, *operands[:3]), ", ".join(operands[3])
    call = f"load({where})" if _is_whole(node) else f"gather({where}, {pass_thru})"
    return source.let_each(call, node.type.lanes)


def _scatter(source: OpSource, node: Node, *operands: Names) -> None:
    where, lanes = _access(source, node, *operands[:3]), ", ".join(operands[3])
    source.change(f"{'store' if _is_whole(node) else 'scatter'}({where}, {lanes})")


def _renew(source: OpSource, _: Node, pointer: Names) -> None:
    source.change(f"renew({pointer[0]})")


def _release(source: OpSource, node: Node, pointer: Names) -> None:
    source.change(f"release({pointer[0]}, {source.bound(node)}, {source.bound(source.site)})")


_QUOTIENT = "(abs({0}) // abs({1}) * (-1 if ({0} < 0) != ({1} < 0) else 1))"
_ROUNDERS = {"nearest": "round", "down": "floor", "up": "ceil", "zero": "int"}

MEANINGS: dict[Primitive, Meaning] = {
    arithmetic.add: _lanewise("({0} + {1}) & {mask}", on_numbers=False),
    arithmetic.sub: _lanewise("({0} - {1}) & {mask}", on_numbers=False),
    arithmetic.mul: _lanewise("({0} * {1}) & {mask}", on_numbers=False),
    arithmetic.div: _lanewise(_QUOTIENT + " & {mask}"),
    arithmetic.rem: _lanewise("(abs({0}) % abs({1}) * (-1 if {0} < 0 else 1)) & {mask}"),
    arithmetic.bit_and: _lanewise("{0} & {1}", on_numbers=False),
    arithmetic.bit_or: _lanewise("{0} | {1}", on_numbers=False),
    arithmetic.bit_xor: _lanewise("{0} ^ {1}", on_numbers=False),
    arithmetic.shl: _lanewise("{0} << ({1} if {1} < 64 else 64) & {mask}", on_numbers=False),
    arithmetic.shr: _lanewise("{0} >> {lanes[1]} & {mask}"),
    arithmetic.eq: _lanewise("{0} == {1}", on_numbers=False),
    arithmetic.lt: _lanewise("{0} < {1}"),
    arithmetic.fadd: _lanewise("{0} + {1}"),
    arithmetic.fsub: _lanewise("{0} - {1}"),
    arithmetic.fmul: _lanewise("{0} * {1}"),
    arithmetic.fdiv: _lanewise("{0} / {1}"),
    arithmetic.fsqrt: _lanewise("sqrt({0})"),
    arithmetic.fma: _lanewise("fma({0}, {1}, {2}, {bits} == 32)"),
    **{
        primitive: _lanewise(f"copysign({_ROUNDERS[mode]}({{0}}), {{0}})")
        for mode, primitive in arithmetic.ROUND.items()
    },
    arithmetic.CONVERT: _convert,
    moves.MOVE: _move,
    moves.BITCAST: _bitcast,
    moves.SELECT: _select,
    moves.LOOKUP: _lookup,
    moves.FREEZE: _freeze,
    moves.POISON_WHERE: _poison_where,
    moves.REQUIRE: _require,
    ADVANCE: _advance,
    GATHER: _gather,
    SCATTER: _scatter,
    RENEW: _renew,
    RELEASE: _release,
}


def helpers() -> dict[str, Any]:
    """What the meanings use, apart from memory. A float is rounded to f32 by way of `single`."""
    from_math = {name: getattr(math, name) for name in ("sqrt", "floor", "ceil", "copysign")}
    return {"single": array("f", [0]), "fma": _fma, **from_math}

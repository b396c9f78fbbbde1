"""Arguments that show what an intrinsic does, chosen from its prototype."""

from functools import lru_cache

import numpy as np

from vectutor.isa.c_types import CType
from vectutor.isa.catalogue import INTRINSICS
from vectutor.isa.family import Intrinsic
from vectutor.support.types import Element, Type

from .example import Argument, Example
from .vector_examples import VECTOR_EXAMPLES

# Kinds whose lanes only move, so that all that matters is to tell them apart.
MOVING = {"shuffle", "select", "load", "store", "gather", "scatter", "cast", "set"}

_GATHERED = 16  # elements in the memory of a gather
_MASK = 1, 0, 1, 1, 0, 0, 1, 0, 1, 1, 1, 0, 1, 0, 0, 1
_FLOATS = (
    (1.5, -2.5, 4, 0.25, 9, -0.75, 16, 100),
    (2, 0.5, 4, -3, 10, 8, -1, 0.5),
    range(10, 90, 10),
)
_IMMEDIATES = 0x1B, 0x21, 0xA5, 3, 2, 1, 0  # the one that moves the most lanes is used


@lru_cache(maxsize=1024)
def example_of(name: str) -> Example:
    if name in VECTOR_EXAMPLES:
        return VECTOR_EXAMPLES[name]
    example = draft(INTRINSICS[name])
    for argument in example.arguments:
        if argument.kind == "setting" and argument.name != "scale":
            tried = [value for value in _IMMEDIATES if value in argument.options]
            others = [example.changed(**{argument.name: value}) for value in tried]
            example = max(others, key=_variety, default=example)
    return _with_less_memory(example)


def draft(intrinsic: Intrinsic) -> Example:
    """An example that runs, before any thought about its immediates."""
    arguments: list[Argument] = []
    for ctype, name in intrinsic.prototype.parameters:
        earlier = [each for each in arguments if each.is_data]
        arguments.append(_argument(intrinsic, ctype, name, earlier))
    return Example(intrinsic.name, tuple(arguments))


def _argument(intrinsic: Intrinsic, ctype: CType, name: str, earlier: list[Argument]) -> Argument:
    type = ctype.type or Type(intrinsic.element)
    element, lanes, kind = type.element, range(type.lanes), intrinsic.family.kind
    if ctype.allowed:
        value = intrinsic.element.size if name == "scale" else ctype.allowed[-1]
        return Argument(name, "setting", value, options=ctype.allowed)
    if ctype.is_pointer:
        count = _GATHERED if kind in ("gather", "scatter") else 68
        return Argument(name, "memory", _counting(element, count, earlier), element)
    if name in ("mask", "k"):
        on = element.highest if element.kind == "unsigned" else -1
        return Argument(name, "mask", [on * _MASK[i % 16] for i in lanes], element, (0, on))
    if name in ("idx", "vindex", "count", "counts"):
        options = range(max(element.lowest, -999), min(element.highest, 999) + 1)
        indices = _indices(intrinsic, name, type)
        return Argument(name, "indices", indices if type.shape else indices[0], element, options)
    numbers = (
        _counting(element, type.lanes, earlier)
        if kind in MOVING
        else _awkward(element, type.lanes, len(earlier))
    )
    value = np.array(numbers, object).reshape(type.shape).tolist()
    return Argument(name, "registers" if len(type.shape) == 2 else "data", value, element)


def _counting(element: Element, count: int, earlier: list[Argument]) -> list[int]:
    """Numbers that go on from the earlier operands', from a round one if the lanes have room."""
    last = max((int(np.max(argument.value)) for argument in earlier), default=0)
    start = last // 10 * 10 + 10 if count > 1 and (element.bits > 8 or last < 60) else last + 1
    if element.is_float:
        return list(range(start, start + count))
    span = element.highest - element.lowest + 1
    return [(n - element.lowest) % span + element.lowest for n in range(start, start + count)]


def _awkward(element: Element, count: int, position: int) -> list[float]:
    """Easy numbers, but for a pair that overflows, a pair that goes below 0, and an equal pair."""
    if element.is_float:
        return [_FLOATS[position % 3][i % 8] + i // 8 for i in range(count)]
    minus = -1 if element.signed else 1
    first = 5, element.highest - 7, 7 * minus, 20, element.lowest + 2, 1, 12, 40 * minus
    second = 3, 10, 2, 20, 9, 6 * minus, 30, 4
    pattern = (first, second, range(1, 9))[position % 3]
    return [pattern[i % 8] + i // 8 for i in range(count)]


def _indices(intrinsic: Intrinsic, name: str, type: Type) -> list[int]:
    lanes = range(type.lanes)
    if name == "count" and "v_" not in intrinsic.name:  # one number, in the low 64 bits
        return [2 if i == 0 else 0 for i in lanes]
    if name.startswith("count"):
        return [(1, -1 if intrinsic.isa.name == "neon" else 4, 0, 3)[i % 4] for i in lanes]
    tables = [ctype for ctype, n in intrinsic.prototype.parameters if n in ("a", "b", "table")]
    reach = sum(ctype.type.lanes for ctype in tables if ctype.type)
    reach = _GATHERED if name == "vindex" else max(reach, 4)
    indices = [(3 + 7 * i) % reach for i in lanes]
    if type.element.bits == 8:  # show what an index past the table does
        indices[5] = -128 if type.element.signed else 128
    return indices


def _variety(example: Example) -> tuple[int, int]:
    """How many different lanes come out, and how many of them are not where they started."""
    _, outcome = example.run()
    lanes = np.concatenate([thing.numpy().ravel() for thing in outcome]).tolist()
    before = np.ravel(example.arguments[0].value).tolist()
    return len(set(lanes)), sum(a != b for a, b in zip(lanes, before, strict=False))


def _with_less_memory(example: Example) -> Example:
    """Keep what a load or a store touches, and a little that it does not."""
    for argument in example.arguments:
        if argument.kind == "memory" and len(argument.value) > _GATHERED:
            needed = max(
                access.node.operand("lanes").type.bits // access.buffer.element.bits
                for access in example.accesses()
            )
            return example.changed(**{argument.name: argument.value[: needed + 2]})
    return example

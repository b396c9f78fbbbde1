"""The sizes at which two programs are compared."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from vectutor.ir.control_flow import functions, loops
from vectutor.ir.extents import DIMENSION
from vectutor.ir.program import Block
from vectutor.support import encoding
from vectutor.support.errors import VectutorError
from vectutor.support.limits import limits
from vectutor.support.types import Type
from vectutor.support.words import listed
from vectutor.verify.symbolic.runs import fitted_run

from .budget import Budget, Work
from .rules import Rules
from .signature import Signature

Point = tuple[int, ...]  # a number for each size
Declared = tuple[int | None, ...]  # a shape in which None is MLIR's "?"

_PROBES = [(1 << power) - 1 for power in range(3, 11)]  # each leaves the longest tail
_PROBE_SECONDS = 1
_WHILE_PROBING = 3  # what the other sizes are
_LEAST = 9  # a sweep of one size goes at least so far


class Size(NamedTuple):
    """A scalar input, or one dimension of the memrefs that leave it open."""

    name: str
    slots: tuple[int, ...]
    axis: int | None = None  # from the last, which is -1
    values: Sequence[int] | None = None  # if the user gave them


def first_sizes(signature: Signature) -> list[Size]:
    """Those that show before any run."""
    sizes = []
    for number, values in signature.ranges.items():
        name = signature.slots[number].name
        if not values:
            raise VectutorError(f"The range for {name} is empty.")
        limits.check("lanes", (values[-1] - values[0]) // values.step + 1, f"The range for {name}")
        for end in values[0], values[-1]:
            signature.slots[number].holding(end)  # which refuses a number that does not fit
        sizes.append(Size(name, (number,), values=sorted(values)))
    shapes = _open_shapes(signature)
    for axis in range(-max(map(len, shapes.values()), default=0), 0):
        own = {n: shape for n, shape in shapes.items() if shape[axis:][:1] == (None,)}
        own = {n: shape for n, shape in own.items() if len(shape) >= -axis}
        names = [f"dim({signature.slots[n].name}, {len(shape) + axis})" for n, shape in own.items()]
        sizes += [Size(" = ".join(names), tuple(own), axis)] * bool(own)
    return sizes


def _open_shapes(signature: Signature) -> dict[int, Declared]:
    return {
        number: node.attribute[0]
        for program in signature.programs
        for op in program.blocks[0].ops
        for node in getattr(getattr(op, "recipe", None), "nodes", ())
        for number, value in enumerate(program.inputs)
        if node.primitive is DIMENSION and op.operands[0] is value
        if signature.slots[number].resizable
    }


def at(signature: Signature, sizes: Sequence[Size], point: Point) -> Signature:
    """The signature with each size held at its number."""
    slots, both = {}, list(zip(sizes, point, strict=True))
    lengths = {size.axis: value for size, value in both}
    for size, value in both:
        for number in size.slots:
            slot = signature.slots[number]
            if size.axis is None:
                slots[number] = slot.holding(value)
                continue
            declared = _open_shapes(signature)[number]
            shape = [lengths[i] if n is None else n for i, n in enumerate(declared, -len(declared))]
            slots[number] = replace(slot, type=Type(slot.element, tuple(shape)), resizable=False)
    return signature.with_slots(slots)


def example(signature: Signature, sizes: Sequence[Size]) -> Point:
    """The sizes that a reader chose, so that the programs would run."""

    def own(size: Size) -> int:
        slot = signature.slots[size.slots[0]]
        if size.axis is None:
            return int(encoding.decode(slot.element, slot.example)[0])
        return slot.type.shape[max(size.axis, -len(slot.type.shape))]

    return tuple(size.values[0] if size.values else own(size) for size in sizes)


def sweep(signature: Signature, sizes: Sequence[Size], rules: Rules, work: Work) -> list[Point]:
    """Every size from 0 to past two trips of the widest loop, the smallest first."""
    lasts = [0 if size.values else _last(signature, sizes, size, rules, work) for size in sizes]
    ranges = []
    for size, last in zip(sizes, lasts, strict=True):
        is_a_length = size.axis is not None and sum(x.axis is not None for x in sizes) == 1
        last = max(max(lasts) if is_a_length else last, _LEAST if len(sizes) == 1 else 0)
        ranges.append(size.values or range(min(last, _highest(signature, size)) + 1))
    limits.check("lanes", math.prod(map(len, ranges)), "The number of sizes to compare at")
    return sorted(itertools.product(*ranges), key=lambda point: (sum(point), point))


def _highest(signature: Signature, size: Size) -> int:
    return signature.slots[size.slots[0]].element.highest if size.axis is None else limits.lanes


def _last(signature: Signature, sizes: Sequence[Size], size: Size, rules: Rules, work: Work) -> int:
    widths = (w for side in (0, 1) for w in _widths(signature, side, sizes, size, rules, work))
    return 2 * max(widths, default=1) + 1


def _widths(
    signature: Signature, side: int, sizes: Sequence[Size], size: Size, rules: Rules, work: Work
) -> Iterator[int]:
    """How much the size has to grow for one more trip, for each loop that it keeps going."""
    own = functions(signature.programs[side])
    headers = {header for each in own for around in loops(each).values() for header in around}
    probing = replace(work, sizing=Budget(_PROBE_SECONDS))

    def visits(value: int) -> Mapping[Block, int] | None:
        def number(other: Size) -> int:
            if other.values:
                return other.values[-1]
            is_room = other.axis is not None and size.axis is None
            return value if other is size or is_room else _WHILE_PROBING

        point = tuple(map(number, sizes))
        _, run, error = fitted_run(at(signature, sizes, point), side, rules, probing)
        if not run.returns and not error and value % 2 and value < _highest(signature, size):
            return visits(value + 1)  # it may take only a round number
        return None if error else run.visits

    seen: list[tuple[int, Mapping[Block, int]]] = []
    for value in (each for each in _PROBES if each <= _highest(signature, size)):
        if (counts := visits(value)) is None:
            break
        seen.append((value, counts))
        if len(seen) > 1 and all(counts.get(header, 0) >= 4 for header in headers):
            break
    for (low, before), (high, after) in itertools.pairwise(seen[-2:]):
        for header, count in after.items():
            # A tail's trips go up and down, and those of a tree reduction hardly grow.
            if count >= 1.5 * before.get(header, 0) and count > before.get(header, 0):
                width = -(-(high - low) // (count - before.get(header, 0)))
                yield 1 << (width - 1).bit_length()


def in_words(sizes: Sequence[Size], points: Sequence[Point]) -> list[str]:
    """`n = 0 to 33`, or `n = 0, 8 and 16`, for each size."""
    return [
        f"{size.name} = {listed(_stretches(sorted(set(values))))}"
        for size, values in zip(sizes, zip(*points, strict=True), strict=True)
    ]


def _stretches(values: Sequence[int]) -> Iterator[str]:
    steps = {b - a for a, b in itertools.pairwise(values)}
    if len(values) > 4 and len(steps) == 1 and steps != {1}:
        yield f"{values[0]} to {values[-1]} in steps of {steps.pop()}"
        return
    for _, stretch in itertools.groupby(enumerate(values), lambda pair: pair[1] - pair[0]):
        own = [value for _, value in stretch]
        yield from [f"{own[0]} to {own[-1]}"] if len(own) > 2 else map(str, own)

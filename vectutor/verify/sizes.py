"""What counts as a size, how a signature is held at one, and how a headline says so."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from vectutor.ir.control_flow import functions, loops
from vectutor.ir.dataflow import ops_fed_by
from vectutor.ir.extents import DIMENSION
from vectutor.support.errors import VectutorError
from vectutor.support.limits import limits
from vectutor.support.types import Type
from vectutor.support.words import listed
from vectutor.verify.symbolic.counting import SizesFoundError
from vectutor.verify.symbolic.runs import fitted_run

from .budget import Budget, Work
from .rules import Rules
from .signature import Signature

Point = tuple[int, ...]  # a number for each size
Declared = tuple[int | None, ...]  # a shape in which None is MLIR's "?"


class Size(NamedTuple):
    """A scalar input, the distance to a pointer that ends a buffer, or a dimension of memrefs."""

    name: str
    slots: tuple[int, ...]
    values: Sequence[int] | None = None  # if the user gave them
    begin: int | None = None  # the slot of the buffer that it ends
    axis: int | None = None  # from the last, which is -1


def first_sizes(signature: Signature, rules: Rules) -> list[Size]:
    """Those that show before any case is tried."""
    return [*_ranges(signature), *_ends(signature, rules), *_dimensions(signature)]


def _ranges(signature: Signature) -> Iterator[Size]:
    for number, values in signature.ranges.items():
        name = signature.slots[number].name
        if not values:
            raise VectutorError(f"The range for {name} is empty.")
        limits.check("lanes", (values[-1] - values[0]) // values.step + 1, f"The range for {name}")
        for end in values[0], values[-1]:
            signature.slots[number].holding(end)  # which refuses a number that does not fit
        yield Size(name, (number,), sorted(values))


def _ends(signature: Signature, rules: Rules) -> Iterator[Size]:
    """Two pointers are the ends of one buffer if they meet, and their distance drives a loop."""
    p, slots = signature.programs[0], signature.parameters
    has_loops = any(any(loops(function).values()) for function in functions(p))
    numbers = [n for n, slot in enumerate(slots) if slot.resizable and p.is_c and has_loops]
    fed = {number: set(ops_fed_by(p, p.inputs[number])) for number in numbers}
    taken: set[int] = set()
    for begin, end in itertools.permutations(numbers, 2):
        if fed[begin] & fed[end] and taken.isdisjoint((begin, end)):
            size = Size(f"{slots[end].name} - {slots[begin].name}", (end,), begin=begin)
            near, far = (_most_trips(at(signature, [size], (each,)), rules) for each in (4, 70))
            if near and far > near:
                taken.add(end)
                yield size


def _most_trips(signature: Signature, rules: Rules) -> int:
    """0 if p does not come to its end, or has some other size that its loops go by."""
    try:
        _, run, error = fitted_run(signature, 0, rules, replace(Work.of(0), sizing=Budget(0.3)))
    except SizesFoundError:
        return 0
    return 0 if error or not run.returns else max(run.visits.values(), default=0)


def _dimensions(signature: Signature) -> Iterator[Size]:
    """Memrefs mostly have to be of one size, so each axis is swept for all of them together."""
    shapes = _open_shapes(signature)
    for axis in range(-max(map(len, shapes.values()), default=0), 0):
        own = [n for n, shape in shapes.items() if len(shape) >= -axis and shape[axis] is None]
        names = [f"dim({signature.slots[n].name}, {len(shapes[n]) + axis})" for n in own]
        if own:
            yield Size(" = ".join(names), tuple(own), axis=axis)


def _open_shapes(signature: Signature) -> dict[int, Declared]:
    shapes = {}
    for program in signature.programs:
        numbers = {id(value): number for number, value in enumerate(program.inputs)}
        for op in program.ops:
            for node in (node for node in op.recipe.nodes if node.primitive is DIMENSION):
                number = numbers.get(id(op.operands[0]))
                if number is not None and signature.slots[number].resizable:
                    shapes[number] = node.attribute[0]
    return dict(sorted(shapes.items()))


def at(signature: Signature, sizes: Sequence[Size], point: Point) -> Signature:
    """The signature with each size held at its number."""
    slots, lengths = {}, {}
    for size, value in zip(sizes, point, strict=True):
        if size.axis is not None:
            lengths[size.axis] = value
        elif size.begin is not None:
            distance = value * signature.slots[size.slots[0]].element.size
            signature = signature.with_pointer(size.slots[0], size.begin, distance)
        else:
            slots[size.slots[0]] = signature.slots[size.slots[0]].holding(value)
    for number, declared in _open_shapes(signature).items() if lengths else ():
        slot = signature.slots[number]
        shape = [lengths[i] if n is None else n for i, n in enumerate(declared, -len(declared))]
        slots[number] = replace(slot, type=Type(slot.element, tuple(shape)), resizable=False)
    return signature.with_slots(slots)


def unequal(held: Signature, sizes: Sequence[Size]) -> Iterator[tuple[str, Signature]]:
    """Nothing promises that memrefs are of one size, so each is also tried as the larger."""
    for size in (size for size in sizes if len(size.slots) > 1):
        for number in (number for number in size.slots if held.slots[number].window):
            slot = held.slots[number]
            shape = list(slot.type.shape)
            shape[size.axis or 0] += 1
            type = Type(slot.element, tuple(shape))
            yield f"but {slot.name} of {type}", held.with_changed(number, type=type)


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

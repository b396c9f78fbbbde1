"""Finds the pointers of a program that are the two ends of one range."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator

from vectutor.core import arithmetic
from vectutor.core.op import Op
from vectutor.core.value import Value
from vectutor.ir.control_flow import functions
from vectutor.ir.program import Jump, Program, Return
from vectutor.read.input_uses import InputUses, Use
from vectutor.support.graphs import reached

_RELATING = arithmetic.eq, arithmetic.lt, arithmetic.sub


def is_followed(uses: InputUses, pointer: Value) -> bool:
    return bool(uses.of(pointer) & (Use.READ | Use.WRITTEN))


def ends(program: Program, uses: InputUses) -> dict[Value, Value]:
    """Each input that is never followed, with the one earlier input that it is compared with."""
    begins = defaultdict(list)
    for begin, end in compared_pairs(program, uses):
        if is_followed(uses, begin) and not is_followed(uses, end):
            begins[end].append(begin)
    return {end: found[0] for end, found in begins.items() if len(found) == 1}


def compared_pairs(program: Program, uses: InputUses) -> list[tuple[Value, Value]]:
    """The inputs whose order or distance decides a branch, two by two and in their own order."""
    pointers = [x for x in program.inputs if x.element.pointee and not x.shape]
    pointers = [each for each in pointers if Use.END in uses.of(each)]
    if len(pointers) < 2:
        return []
    ops = [op for each in functions(program) for op in each.ops if isinstance(op, Op)]
    relating = [
        op for op in ops if _relates(op) and any(Use.COUNT in uses.of(x) for x in op.results)
    ]
    users = defaultdict(list)
    for source, target in _flows(program):
        users[source].append(target)
    made = {each: reached([each], users.__getitem__) for each in pointers}

    def meet(a: Value, b: Value) -> bool:
        sides = (pair for op in relating for pair in itertools.permutations(op.operands, 2))
        return any(x in made[a] and y in made[b] for x, y in sides)

    return [pair for pair in itertools.combinations(pointers, 2) if meet(*pair)]


def _relates(op: Op) -> bool:
    return any(node.primitive in _RELATING for node in op.recipe.nodes)


def _flows(program: Program) -> Iterator[tuple[Value, Value]]:
    """From each value to one that may be the same address, or be a step away from it."""
    for block in (block for each in functions(program) for block in each.blocks):
        for op in block.ops:
            if not isinstance(op, Op):
                yield from zip(op.operands, op.callee.inputs, strict=False)
                for end in (x.end for x in op.callee.blocks if isinstance(x.end, Return)):
                    yield from zip(end.operands, op.results, strict=False)
            elif any(each.element.pointee for each in op.results) and op.instruction.kind != "load":
                pointers = (each for each in op.operands if each.element.pointee)
                yield from itertools.product(pointers, op.results)
            elif op.recipe.is_pure and not _relates(op):  # an address as a number
                yield from itertools.product(op.operands, op.results)
        for edge in block.end.edges if isinstance(block.end, Jump) else ():
            yield from zip(edge.operands, edge.block.inputs, strict=True)

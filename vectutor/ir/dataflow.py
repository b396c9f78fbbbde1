"""What a program computes from one of its inputs, short of going through memory."""

from __future__ import annotations

from collections import defaultdict

from vectutor.core.op import Op
from vectutor.core.value import Value

from .control_flow import functions
from .program import Call, Jump, Program, Return


def ops_fed_by(program: Program, start: Value) -> list[Op]:
    """The ops that use a value, or anything that pure ops, jumps and calls make of it."""
    users: dict[int, list[Op]] = defaultdict(list)
    becomes: dict[int, list[Value]] = defaultdict(list)

    def link(sources: tuple[Value, ...], targets: tuple[Value, ...] | list[Value]) -> None:
        for source, target in zip(sources, targets, strict=False):
            becomes[id(source)].append(target)

    for block in (block for function in functions(program) for block in function.blocks):
        for op in block.ops:
            if isinstance(op, Call):
                link(op.operands, op.callee.inputs)
                for end in (each.end for each in op.callee.blocks if isinstance(each.end, Return)):
                    link(end.operands, op.results)
                continue
            for operand in op.operands:
                users[id(operand)].append(op)
                becomes[id(operand)] += op.results if op.recipe.is_pure else ()
        for edge in block.end.edges if isinstance(block.end, Jump) else ():
            link(edge.operands, edge.block.inputs)
    reached, seen = [start], {id(start)}
    for value in reached:  # which grows as it is walked
        new = {id(each): each for each in becomes[id(value)] if id(each) not in seen}
        reached += new.values()
        seen |= new.keys()
    return list({op: None for value in reached for op in users[id(value)]})

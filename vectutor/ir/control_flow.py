"""The shape of a program's control flow, found without recursion."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol, Self, TypeVar

from vectutor.core.copies import owners_of
from vectutor.core.memory import Buffer
from vectutor.core.primitive import Node
from vectutor.core.value import Value, Vec

from .program import HINTS, Block, Call, Jump, Program


class HasSuccessors(Protocol):
    @property
    def successors(self) -> Sequence[Self]: ...


AnyBlock = TypeVar("AnyBlock", bound=HasSuccessors)


def functions(program: Program) -> list[Program]:
    """The program, and all that it calls."""
    found = [program]
    for each in found:  # which grows as it is walked
        calls = [op for block in each.blocks for op in block.ops if isinstance(op, Call)]
        found += {call.callee: None for call in calls if call.callee not in found}
    return found


def nodes(program: Program) -> Iterator[Node]:
    """The primitives of the program, and of all that it calls."""
    recipes = {op.recipe: None for function in functions(program) for op in function.ops}
    return (node for recipe in recipes for node in recipe.nodes)


def captured_buffers(program: Program) -> list[Buffer]:
    """The buffers that its constants point into, and those of all that it calls."""
    operands = (operand for function in functions(program) for operand in _operands(function))
    return list({x: None for each in operands if isinstance(each, Vec) for x in owners_of(each)})


def _operands(program: Program) -> Iterator[Value]:
    for block in program.blocks:
        for op in block.ops:
            yield from op.operands
        yield from operands_at_end(block)


def operands_at_end(block: Block) -> list[Value]:
    if not isinstance(end := block.end, Jump):
        return [*end.operands]
    passed = [operand for edge in end.edges for operand in edge.operands]
    return passed if end.selector is None else [end.selector, *passed]


def in_order(program: Program) -> list[Block]:
    return reverse_postorder(program.blocks[0])


def reverse_postorder(entry: AnyBlock) -> list[AnyBlock]:
    """The reachable blocks: each before its successors, but for back edges."""
    finished, seen, path = [], {entry}, [(entry, reversed(entry.successors))]
    while path:
        successor = next((block for block in path[-1][1] if block not in seen), None)
        if successor is None:
            finished.append(path.pop()[0])
        else:
            seen.add(successor)
            path.append((successor, reversed(successor.successors)))
    return finished[::-1]


def loops(program: Program) -> dict[Block, tuple[Block, ...]]:
    """For each reachable block, the headers of the loops that it is in, outermost first."""
    position = {block: i for i, block in enumerate(in_order(program))}
    predecessors = defaultdict(list)
    for block in position:
        for successor in block.successors:
            predecessors[successor].append(block)
    headers: dict[Block, tuple[Block, ...]] = dict.fromkeys(position, ())
    for header, first in position.items():
        waiting = [block for block in predecessors[header] if position[block] >= first]
        body = {header} if waiting else set()
        while waiting:
            block = waiting.pop()
            if block not in body and position[block] > first:
                body.add(block)
                waiting += predecessors[block]
        for block in body:
            headers[block] += (header,)
    return headers


def next_trips(
    trips: Mapping[Block, int], target: Block, headers: Sequence[Block]
) -> dict[Block, int]:
    """The trip of each loop round `target`, from 0, after a jump to it."""
    counted = {header: trips.get(header, -1) for header in headers}
    if target in counted:
        counted[target] += 1
    return counted


def hints_of(program: Program) -> list[str]:
    """The kinds of `HINTS` that were left out of it, or of what it calls."""
    return [kind for kind in HINTS if any(kind in each.dropped for each in functions(program))]

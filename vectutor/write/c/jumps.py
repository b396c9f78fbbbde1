"""Takes out the variables that only say where control goes next, and finds what is live.

clang leaves a scope by setting a number and switching on it, and works out `a && b` as a bool.
"""

from __future__ import annotations

from collections.abc import Iterator

from vectutor.ir.control_flow import reverse_postorder

from .expressions import UNARY, Assignment, CBlock, Expr

_FARTHEST = 16  # blocks that a jump is followed through


def mentioned(expr: Expr | None) -> Iterator[Expr]:
    """The variables in an expression."""
    waiting = [expr] if expr else []
    while waiting:
        each = waiting.pop()
        if each.is_variable:
            yield each
        else:
            waiting += each.operands


def backwards(block: CBlock, live: set[Expr]) -> Iterator[Assignment]:
    """Each statement, the last first. Meanwhile `live` has what is needed after that one."""
    live.update(mentioned(block.tested))
    for statement in reversed(block.statements):
        yield statement
        if is_needed(statement, live):
            live.difference_update([statement.target])
            live.update(mentioned(statement.value))


def is_needed(statement: Assignment, live: set[Expr]) -> bool:
    return statement.value.is_effect or statement.target in live


def live_out(blocks: list[CBlock]) -> dict[CBlock, set[Expr]]:
    """The variables that are needed after each block has jumped."""
    before: dict[CBlock, set[Expr]] = {block: set() for block in blocks}
    after, has_grown = dict(before), True
    while has_grown:
        has_grown = False
        for block in reversed(blocks):
            after[block] = set[Expr]().union(*(before[each] for each in block.successors))
            live = set(after[block])
            for _ in backwards(block, live):
                pass
            has_grown |= len(live) > len(before[block])
            before[block] = live
    return after


def straightened(entry: CBlock) -> list[CBlock]:
    """The blocks that are left, in order."""
    for block in reverse_postorder(entry):
        _follow(block)
    blocks = reverse_postorder(entry)
    after = live_out(blocks)
    for block in blocks:
        live = set(after[block])
        block.statements = [x for x in backwards(block, live) if is_needed(x, live)][::-1]
    for block in reversed(blocks):
        _use_at_once(block, after)
    return reverse_postorder(entry)


def _is_ours(variable: Expr | None) -> bool:
    return variable is not None and variable.template is None and not variable.is_users


def _follow(block: CBlock) -> None:
    """Go straight to where a test will lead, if this block has just settled it."""
    numbers: dict[Expr | None, int | None] = {}
    copies: list[Assignment] = []
    current = block
    for _ in range(_FARTHEST if len(block.successors) == 1 else 0):
        for each in current.statements:
            is_alike = each.target and each.target.type == each.value.type
            numbers[each.target] = numbers.get(each.value, each.value.bits) if is_alike else None
        if current.tested and current.successors:
            number = numbers.get(current.tested) if _is_ours(current.tested) else None
            if number is None:
                return
            cases = [case.bits for case in current.cases] or [1]
            current = current.successors[cases.index(number) if number in cases else -1]
            block.statements, block.successors, copies = block.statements + copies, [current], []
        elif current.successors:
            current = current.successors[0]
        else:
            return
        values = [each.value for each in current.statements]
        if current is block or not all(x.is_variable or x.bits is not None for x in values):
            return
        copies += [Assignment(each.target, each.value) for each in current.statements]


def _use_at_once(block: CBlock, after: dict[CBlock, set[Expr]]) -> None:
    """A variable that is set only to be returned or tested straight away is not needed."""
    if len(block.successors) != 1 or not block.statements:
        return
    (target,), last = block.successors, block.statements[-1]
    is_bare = target.tested is last.target and not (target.statements or target.cases)
    if is_bare and last.target and _is_ours(last.target) and last.target not in after[target]:
        value, type = block.statements.pop().value, last.target.type
        if value.type != type:  # the assignment converted it
            value = Expr(type, f"({type.spelling}){{}}", (value,), level=UNARY, needs=(UNARY,))
        block.tested, block.successors = value, [*target.successors]

"""Copies of a program and all that it calls, with some ops changed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from vectutor.core.op import Op
from vectutor.core.value import Value

from .clauses import Clause, Position
from .control_flow import functions
from .program import Block, Call, Edge, Jump, Program, Return


def copy_functions(
    originals: list[Program], copy_op: Callable[[Op], Iterable[Op]]
) -> list[Program]:
    """Copy the blocks and calls of some functions. The values are shared."""
    copies = {function: replace(function) for function in originals}

    def copied(op: Op | Call) -> Iterable[Op | Call]:
        return copy_op(op) if isinstance(op, Op) else [replace(op, callee=copies[op.callee])]

    for function, copy in copies.items():
        blocks = {block: Block(list(block.inputs), [], block.end) for block in function.blocks}
        copy.blocks = list(blocks.values())
        for block, new in blocks.items():
            new.ops = [each for op in block.ops for each in copied(op)]
            if isinstance(new.end, Jump):
                edges = tuple(Edge(blocks[edge.block], edge.operands) for edge in new.end.edges)
                new.end = new.end._replace(edges=edges)
    return list(copies.values())


def with_clauses(program: Program) -> Program:
    """A copy in which each clause is a quiet op."""
    copies = copy_functions(functions(program), _op_with_clauses)
    for copy in copies:
        for number, contract in copy.contracts.items():
            used = copy.inputs[number]
            copy.inputs[number], ops = _leading_to(used, contract.clauses)
            copy.blocks[0].ops[:0] = [replace(op, label=f"The input {used.name}") for op in ops]
        for block in copy.blocks:
            if isinstance(block.end, Return) and copy.result_clauses:
                checked = [_checked(value, copy.result_clauses) for value in block.end.operands]
                block.ops += [replace(op, label="ret") for _, ops in checked for op in ops]
                block.end = Return(tuple(value for value, _ in checked))
    return copies[0]


def _op_with_clauses(op: Op) -> list[Op]:
    if not op.clauses:
        return [op]
    if op.results:
        own, ops = _leading_to(op.results[0], op.clauses, [*op.results[1:], *op.operands])
        first = replace(op, results=(own, *op.results[1:]))
    else:
        first, (_, ops) = op, _checked(op.operands[0], op.clauses, op.operands[1:])
    for each in ops:
        each.site, each.stage, each.label = op.site, op.stage, op.name
    return [first, *ops]


def _checked(
    value: Value, clauses: Sequence[Clause], others: Sequence[Value] = (), last: Value | None = None
) -> tuple[Value, list[Op]]:
    """What the clauses make of a value, which is `last` if that is given, and their ops."""
    ops, changes = [], sum(map(_changes, clauses))
    for clause in clauses:
        arguments = _filled(clause.arguments, (value, *others))
        ops.append(Op(clause.instruction, arguments, quiet=True))
        if _changes(clause):
            changes -= 1
            value = Value(value.type, value.name) if changes or last is None else last
            ops[-1].results = (value,)
    return value, ops


def _leading_to(
    used: Value, clauses: Sequence[Clause], others: Sequence[Value] = ()
) -> tuple[Value, list[Op]]:
    """A value to make in place of `used`, and the ops that then make `used` of it."""
    made = Value(used.type, used.name, used.extent) if any(map(_changes, clauses)) else used
    return made, _checked(made, clauses, others, used)[1]


def _changes(clause: Clause) -> bool:
    return clause.instruction.kind != "check"


def _filled(argument: Any, values: Sequence[Value]) -> Any:
    if type(argument) is tuple:
        return tuple(_filled(each, values) for each in argument)
    return values[argument.number] if isinstance(argument, Position) else argument

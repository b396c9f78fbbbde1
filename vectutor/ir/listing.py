"""Programs and ops as text, in the style of Python."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np

from vectutor.core.op import Op
from vectutor.core.text import lane_texts, vec_text
from vectutor.core.value import Value, Vec
from vectutor.support.types import Element

from .program import Program, Return


def listing(program: Program) -> str:
    return "\n".join(text for text, _ in listed_lines(program))


def listed_lines(program: Program) -> list[tuple[str, Op | None]]:
    """Each line of the listing, with its op if it has one."""
    numbers: dict[Value, int] = {}
    labels = {block: f"block{i}" for i, block in enumerate(program.blocks)}

    def name_of(value: Value) -> str:
        return value.name or f"v{numbers.setdefault(value, len(numbers) + 1)}"

    def names(values: Iterable[Value]) -> str:
        return ", ".join(map(name_of, values))

    inputs = ", ".join(f"{name_of(value)}: {value.type}" for value in program.inputs)
    lines = [f"program {program.name}({inputs}):"]
    ops: dict[int, Op] = {}
    for block in program.blocks:
        if block is not program.blocks[0]:
            lines.append(f"  {labels[block]}({names(block.inputs)}):")
        for op in block.ops:
            if isinstance(op, Op):
                ops[len(lines)] = op
                note = f"  # {op.note}" if op.note else ""
                lines.append(f"    {call_text(op, name_of)}{note}")
            else:
                targets = f"{names(op.results)} = " if op.results else ""
                lines.append(f"    {targets}{op.callee.name}({names(op.operands)})")
        end = block.end
        if isinstance(end, Return):
            lines.append(f"    return {names(end.operands)}".rstrip())
            continue
        *chosen, otherwise = (f"goto {labels[e.block]}({names(e.operands)})" for e in end.edges)
        if end.selector is not None:
            tests = (f"if {name_of(end.selector)} == {case}" for case in end.cases)
            lines += [f"    {test}: {goto}" for test, goto in zip(tests, chosen, strict=True)]
        lines.append(f"    {otherwise}")
    return [(text, ops.get(number)) for number, text in enumerate(lines)]


def call_text(op: Op, name_of: Callable[[Value], str] = lambda value: value.name or "_") -> str:
    """`r, g, b = vld3q_u8(px + 48)`."""

    def spell(argument: object) -> str:
        if isinstance(argument, Vec) and argument.element.pointee and not argument.shape:
            return vec_text(argument)
        if isinstance(argument, Vec) and argument.name is None and argument.step is None:
            lanes = lane_texts(argument.element, argument.data.take(np.arange(1)))
            if (argument.data.bits == argument.data.bits[0]).all():
                return lanes[0]
            if argument.type.lanes <= 8 and len(argument.shape) == 1:
                return vec_text(argument)
        if isinstance(argument, Value):
            return name_of(argument)
        if type(argument) is tuple:
            inside = ", ".join(map(spell, argument))
            return f"({inside})" if argument and isinstance(argument[0], Value) else f"[{inside}]"
        return f'"{argument}"' if isinstance(argument, str | Element) else str(argument)

    written = op.site.spellings if op.site else {}
    arguments = list(op.arguments)
    while arguments and arguments[-1] is op.instruction.parameters[len(arguments) - 1].default:
        arguments.pop()
    texts = [
        written[i] if i in written and _is_number(argument) else spell(argument)
        for i, argument in enumerate(arguments)
    ]
    syntax = "" if op.label else op.instruction.syntax
    call = syntax.format(*texts) if syntax else f"{op.name}({', '.join(texts)})"
    return f"{', '.join(map(name_of, op.results))} = {call}" if op.results else call


def _is_number(argument: object) -> bool:
    """Whether one number in the source could have become this: `8` for a shape, or a splat."""
    return isinstance(argument, int | Value) or (type(argument) is tuple and len(argument) == 1)

"""A long copy or fill is a loop over windows in the model, and one call in C."""

from __future__ import annotations

from dataclasses import replace

from vectutor.core.op import Op, map_values
from vectutor.core.value import Value
from vectutor.ir.control_flow import functions, in_order
from vectutor.ir.copying import copy_functions
from vectutor.ir.program import Block, Jump, Program
from vectutor.isa.llvm import memory as llvm


def with_whole_copies(program: Program) -> Program:
    """A copy in which such an op covers all of its length. Its label is C's function."""
    copies = copy_functions(functions(program), lambda op: [] if _is_spare(op) else [op])
    spares = {op.results[0] for each in functions(program) for op in each.ops if _is_spare(op)}
    for function in copies:
        sources: dict[Value, Value] = {}  # of what each spare holds
        for header in in_order(function):
            if not (isinstance(header.end, Jump) and (op := _whole(header))):
                continue
            header.ops, header.end = [op], Jump(header.end.edges[1:])
            target, source, *rest = op.arguments
            if target in spares:
                header.ops, sources[target] = [], source
            elif source in spares:
                arguments = target, sources[source], *rest
                header.ops = [replace(op, arguments=arguments, label="memmove")]
    return copies[0]


def _is_spare(op: Op) -> bool:
    return op.instruction is llvm.alloca and op.arguments[2:] == (llvm.SPARE, None)


def _whole(header: Block) -> Op | None:
    """The op in the body of a loop over windows, as it is on the first trip."""
    ops = [op for op in header.successors[0].ops if isinstance(op, Op)]
    copies = (op for op in ops if op.instruction in (llvm.memcpy, llvm.memset))
    window = next((op for op in copies if op.arguments[4] is not None), None)
    if window is None:
        return None
    # The other ops move a pointer on, or take the bytes that are done from the length.
    starts = {op.results[0]: op.operands[0] for op in ops if op.results}
    arguments = map_values(lambda value: starts.get(value, value), window.arguments)
    return replace(window, arguments=arguments, label=window.instruction.name.removeprefix("llvm."))

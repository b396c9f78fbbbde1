"""What is not modelled stops a run of C only when the run comes to it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from vectutor.core.op import Op
from vectutor.ir.builder import Builder
from vectutor.ir.control_flow import functions
from vectutor.ir.program import Block, Call, Program, Return
from vectutor.isa.llvm.ending import refuse
from vectutor.read import foreign
from vectutor.read.c import cpp_library
from vectutor.support.errors import LimitError, UnsupportedError, VectutorError
from vectutor.support.site import Site

_OUTSIDE = re.compile(
    r"f?(re)?open(at|64)?|f(seek|tell)o?|read|write|f?stat|mmap|socket|system|popen|fork|exec\w+"
    r"|remove|rename|unlink|mkdir|opendir|dlopen|ioctl|syscall|tmpfile"
)
_THREADS = re.compile(r"(pthread|thrd|__kmpc|GOMP)_\w+")


def unknown_function(name: str) -> UnsupportedError:
    if name in cpp_library.REFUSED:
        return UnsupportedError(cpp_library.REFUSED[name])
    if about_rounding := foreign.about_intrinsic(name, name):
        return UnsupportedError(about_rounding)
    advice = "If it is your own, paste its body too."
    if _OUTSIDE.fullmatch(name):
        advice = "A program here never touches the machine's files, network or processes."
    elif _THREADS.fullmatch(name):
        advice = "A program here has one thread."
    elif name.startswith("std::"):
        advice = "Only a part of C++'s library is supported."
    return UnsupportedError(f"{name} is an external function that is not modelled. {advice}")


@contextmanager
def deferring(builder: Builder) -> Iterator[None]:
    """An error in reading ends the current block with an op that raises it when it is run."""
    try:
        yield
    except LimitError:
        raise
    except VectutorError as error:
        message = re.sub(r"The type (x86_fp80|fp128)", "long double", error.args[0])
        builder.marks = {"label": "A refusal"}
        refuse(message)
        builder.marks, builder.block.end = {}, Return()
        what = re.split(" is | are ", message)[0]
        builder.drop(f"a use of {re.sub('^(The|An?) ', '', what)}")  # so that no verdict is sure


def require_a_way_through(program: Program) -> None:
    """Raise now the refusal that would stop every run of a function."""
    everything, returning = functions(program), set[Program]()
    while more := [x for x in everything if x not in returning and not _stops(x, returning)[0]]:
        returning.update(more)
    reached = [] if program in returning else [program]
    called_at: dict[Program, Site | None] = {program: None}
    for each in reached:  # which grows as it is walked
        for op in _stops(each, returning)[1]:
            if isinstance(op, Call):
                reached += [op.callee] * (op.callee not in called_at)
                called_at.setdefault(op.callee, op.site or called_at[each])
            elif op.instruction is refuse:
                error = UnsupportedError(op.arguments[0])
                error.site = op.site or called_at[each]
                raise error


def _stops(program: Program, returning: set[Program]) -> tuple[bool, list[Op | Call]]:
    """Whether no path returns, and the ops at which paths end."""

    def is_an_end(op: Op | Call) -> bool:
        return op.callee not in returning if isinstance(op, Call) else op.instruction.kind == "trap"

    ends: list[Op | Call] = []
    blocks: list[Block] = [program.blocks[0]]
    seen = set(blocks)
    for block in blocks:  # which grows as it is walked
        if end := next(filter(is_an_end, block.ops), None):
            ends.append(end)
        elif isinstance(block.end, Return):
            return False, ends
        else:
            blocks += [each for each in dict.fromkeys(block.successors) if each not in seen]
            seen.update(block.successors)
    return True, ends

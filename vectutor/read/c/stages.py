"""The parts of a vectorised loop, told by the names that the vectoriser gives."""

import re
from collections.abc import Callable, Iterator

from vectutor.core.op import Op
from vectutor.core.trace import Trace
from vectutor.ir.control_flow import functions
from vectutor.ir.program import Program
from vectutor.read.llvm.blocks import BasicBlock
from vectutor.read.llvm.syntax import LlvmOperation

ALIAS_CHECKS = "alias checks"
_BODIES = _BODY, _UNROLLED = "vector body", "unrolled vector body"
_SCALAR_LOOP = "scalar loop"
_STAGES = {  # by how the name of a block begins
    r"vector\.ph": "before the vector body",
    r"vector\.body|pred\.": _BODY,
    r"middle\.block": "after the vector body",
    r"vec\.epilog\.": "vector tail",
    r"(for|while|do)\.(body|inc)|if\.": _SCALAR_LOOP,
}
_QUESTIONS = {  # by the name of the result
    "diff.check": "are the pointers so close that one trip would overwrite what it reads?",
    "bound": "does one buffer begin before the other ends?",
    "found.conflict": "if both do, they overlap, and the vector body is skipped",
}


def stage_of(block: str) -> str:
    return next((name for start, name in _STAGES.items() if re.match(start, block)), "")


def stages_in(
    blocks: list[BasicBlock], in_vectorised_loop: Callable[[LlvmOperation], bool]
) -> dict[int, str]:
    """The stage of each operation, by its id. A function with no vector body has no stages."""
    stages = dict(each for block in blocks for each in _stages_in(block, in_vectorised_loop))
    return stages if any(name in _BODIES for name in stages.values()) else {}


def _stages_in(
    block: BasicBlock, in_vectorised_loop: Callable[[LlvmOperation], bool]
) -> Iterator[tuple[int, str]]:
    """A vector body that is unrolled whole joins the block before it, and loses its name."""
    name = stage_of(block.name)
    wide = [(i, each) for i, each in enumerate(block.operations) if _is_wide(each)]
    if wide and name == _SCALAR_LOOP:  # a loop of intrinsics, or an outer loop
        name = ""
    looped = {i: each for i, each in wide if in_vectorised_loop(each)}
    is_body = name in ("", stage_of("vector.ph")) and any(map(_uses_memory, looped.values()))
    for i, operation in enumerate(block.operations):
        is_among = is_body and min(looped) <= i <= max(looped)
        is_unrolled = is_among and (_is_wide(operation) or in_vectorised_loop(operation))
        yield id(operation), _UNROLLED if is_unrolled else name


def _is_wide(operation: LlvmOperation) -> bool:
    types = [operation.type, *(operand.type for operand in operation.operands)]
    return any(each and each.kind == "vector" for each in types)


def _uses_memory(operation: LlvmOperation) -> bool:
    """Which nothing does that only prepares for a vector body."""
    return operation.opcode in ("load", "store") or "llvm.masked" in str(operation.callee)


def has_vector_body(program: Program) -> bool:
    return any(op.stage in _BODIES for each in functions(program) for op in each.ops)


def reaches_vector_body(trace: Trace) -> bool:
    """Whether a run does, and ends well."""
    return not trace.error and any(step.stage in _BODIES for step in trace.steps)


def show_alias_checks(program: Program) -> None:
    """Keep the alias checks' steps on show. As address arithmetic, they would be quiet."""
    for op in program.ops:
        if (name := _result_name(op)) in _QUESTIONS:
            op.quiet, op.stage, op.note = False, ALIAS_CHECKS, _QUESTIONS[name]
            if name == "diff.check":
                op.operands[0].name = "distance"


def _result_name(op: Op) -> str:
    return str(op.results[0].name).rstrip("0123456789") if op.results else ""

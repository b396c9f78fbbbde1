"""The parts of a vectorised loop, told by the names that the vectoriser gives."""

import re

from vectutor.core.op import Op
from vectutor.ir.program import Program

ALIAS_CHECKS = "alias checks"
_STAGES = {  # by how the name of a block begins
    r"vector\.ph": "before the vector body",
    r"vector\.body|pred\.": "vector body",
    r"middle\.block": "after the vector body",
    r"vec\.epilog\.": "vector tail",
    r"(for|while|do)\.(body|inc)|if\.": "scalar loop",
}
_QUESTIONS = {  # by the name of the result
    "diff.check": "are the pointers so close that one trip would overwrite what it reads?",
    "bound": "does one buffer begin before the other ends?",
    "found.conflict": "if both do, they overlap, and the vector body is skipped",
}


def stage_of(block: str) -> str:
    return next((name for start, name in _STAGES.items() if re.match(start, block)), "")


def show_alias_checks(program: Program) -> None:
    """Keep the alias checks' steps on show. As address arithmetic, they would be quiet."""
    for op in program.ops:
        if (name := _result_name(op)) in _QUESTIONS:
            op.quiet, op.stage, op.note = False, ALIAS_CHECKS, _QUESTIONS[name]
            if name == "diff.check":
                op.operands[0].name = "distance"


def _result_name(op: Op) -> str:
    return str(op.results[0].name).rstrip("0123456789") if op.results else ""

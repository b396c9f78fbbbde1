"""An op's flags: in MLIR's words where it has them, and else as the checks that they stand for."""

from __future__ import annotations

from vectutor.core.op import Op
from vectutor.isa.vector.flag_syntax import BARE_FLAGS, IN_LLVM, INTRINSICS, LISTS

from .body import FunctionBody


def with_flags(body: FunctionBody, op: Op, text: str) -> str:
    """The line of an op, with those of `body.flags` that it can take. The rest stay there."""

    def take(*names: str) -> list[str]:
        found = [flag.name for flag in body.flags if flag.name in names]
        body.flags = [flag for flag in body.flags if flag.name not in names]
        return found

    name, rest = text.split(" ", 1)
    operands, types = rest.rsplit(" : ", 1)
    is_flat = len(op.results[0].shape) < 2  # the LLVM dialect knows one dimension
    if is_flat and name in IN_LLVM and take(IN_LLVM[name][1]):
        return f"{' '.join(IN_LLVM[name])} {rest}"
    if is_flat and name in INTRINSICS and take(INTRINSICS[name][1]):
        intrinsic, flag = INTRINSICS[name]
        return f"{intrinsic}({operands}) <{{{flag} = true}}> : ({types}) -> {types}"
    words = take("exact") if name in BARE_FLAGS["exact"][1] else []
    for keyword, (_, allowed, ops) in LISTS.items():
        if name in ops and (found := take(*allowed)):
            words.append(f"{keyword}<{', '.join(found)}>")
    return " ".join([name, operands, *words, ":", types])

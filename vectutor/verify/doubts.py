"""What the model leaves out of two programs, and so keeps a verdict from being sure."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from vectutor.ir.control_flow import functions, nodes
from vectutor.ir.program import HINTS, Call, Program

from .rules import picks_a_nan
from .signature import Signature

# To leave out a promise makes a program defined on more inputs. In q that may hide a difference,
# and in p it may show one where p is in truth undefined.
_PROMISES = re.compile(
    r"""
      !?(noundef|nonnull|nofpclass|range|align|dereferenceable\w*|noalias|alias\.scope|tbaa)
    | captures|nocapture|memory|read(only|none)|writeonly|initializes|returned|dead_on_return
    | norecurse|noreturn|speculatable|inbounds|nusw|nuw|nnan|ninf|fast|"no-[-\w]+"
    | !?invariant[._]?\w*|llvm\.(invariant\.start|noalias\.scope\.decl|stackrestore|lifetime)
    """,
    re.VERBOSE,
)
# Something outside may notice these, but a run is one that they allow.
_EFFECTS = re.compile(r"volatile|atomic|llvm\.sideeffect|any")
_FLUSHING = re.compile(r'-ffast-math|"?denormal.*')


class Doubts(NamedTuple):
    """Each is in words that can follow "because", and is empty if there is none."""

    on_a_proof: str = ""
    on_a_difference: str = ""
    on_denormals: str = ""  # on a proof, and on a difference in which one comes up

    @staticmethod
    def of(signature: Signature) -> Doubts:
        found = list(_doubts(signature))
        return Doubts(*(next((each[i] for each in found if each[i]), "") for i in range(3)))


def _doubts(signature: Signature) -> Iterator[Doubts]:
    said = [
        {word: site for function in functions(program) for word, site in function.dropped.items()}
        for program in signature.programs
    ]
    for side in (1, 0):
        name, program = signature.names[side], signature.programs[side]
        for word, site in said[side].items():
            at = f" at line {site.line}" if site else ""
            reason, key = f"{name} has {word}{at}, which is not modelled", word.split()[0]
            if word in HINTS or (key == "norecurse" and not _is_recursive(program)):
                continue
            if _PROMISES.fullmatch(key):
                yield Doubts(on_a_proof=reason) if side else Doubts(on_a_difference=reason)
            elif _EFFECTS.fullmatch(key):
                yield Doubts(on_a_proof=reason)
            elif _FLUSHING.fullmatch(key):
                if program.language == "llvm" or any(map(picks_a_nan, nodes(program))):
                    yield Doubts(on_denormals=f"with {word}, {name} may flush denormals to zero")
            elif key == "memcpy":
                if not side and key not in said[1] and _may_copy_a_pointer(signature):
                    yield Doubts(f"the memcpy of {name}{at} can copy a pointer, and a load cannot")
            else:
                yield Doubts(reason, reason)


def _is_recursive(program: Program) -> bool:
    calls = [
        (caller, op.callee)
        for caller in functions(program)
        for block in caller.blocks
        for op in block.ops
        if isinstance(op, Call)
    ]
    return any(caller in functions(callee) for caller, callee in calls)


def _may_copy_a_pointer(signature: Signature) -> bool:
    """In LLVM, bytes that go through an integer lose their right to reach memory."""
    buffers = sum(bool(slot.window) and not slot.is_constant for slot in signature.slots)
    return signature.programs[1].language == "llvm" and buffers > 1

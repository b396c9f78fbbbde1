"""Cuts each op's machine instructions out of a compiler's listing.

An op is compiled in an endless loop, so that its constants are hoisted as in a real one. A comment
in inline assembly before it makes its operands and names their registers, and one after it takes
its results. So no move that a calling convention asks for is counted. The op has a basic block to
itself, or the casts round the inline assembly would hide its pattern from the compiler.
"""

from __future__ import annotations

import re
import subprocess
from typing import NamedTuple

OPERANDS, RESULTS = "operands:", "results:"
TRIPLES = {"x86": "x86_64-linux-gnu", "neon": "aarch64-linux-gnu"}


class Sequence(NamedTuple):
    instructions: tuple[str, ...]
    operands: tuple[str, ...]  # the register that each starts in

    @property
    def mnemonics(self) -> list[str]:
        return [line.removeprefix("{vex} ").split()[0] for line in self.instructions]


def run(command: list[str], text: str = "") -> str:
    done = subprocess.run(
        command, input=text, capture_output=True, text=True, check=False, timeout=600
    )
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr[:3000]}")
    return done.stdout


def sequences(listing: str) -> dict[int, Sequence]:
    """By the number of the function, f0 or f1. An op that calls a library has none."""
    found = {}
    for number, body in re.findall(r"(?ms)^f(\d+):(.*?)^\.Lfunc_end", listing):
        operands, code = re.findall(rf"(?s){OPERANDS}([^\n]*)(.*?){RESULTS}", body)[0]
        code = re.sub(r"(?m)(//|# |#$|#(NO_)?APP).*|^\.L.*|/\*|\*/", "", code)
        lines = [" ".join(line.split()) for line in re.sub(r"\.L\w+", ".L", code).splitlines()]
        sequence = Sequence(tuple(filter(None, lines)), tuple(operands.strip(" */").split()))
        if not {"bl", "callq"} & set(sequence.mnemonics):
            found[int(number)] = sequence
    return found

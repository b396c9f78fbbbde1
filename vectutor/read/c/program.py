"""A Program that clang made, with clang's remarks and assembly."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from vectutor.ir.program import Program
from vectutor.read.c.clang import ClangOutput
from vectutor.read.c.options import Options
from vectutor.read.c.prelude import FILE
from vectutor.read.source import Source
from vectutor.support import services

_REMARK = re.compile(r"(?m)^(?P<file>.+?):(?P<line>\d+):\d+: remark: (?P<text>(?s:.*?)) \[-Rpass")


class Remark(NamedTuple):
    line: int
    text: str


class AssemblyLine(NamedTuple):
    line: int  # of the C that it came from; 0 for a label, or if there is none
    text: str


@dataclass(eq=False, repr=False)
class CompiledProgram(Program):
    pasted: Source = field(default_factory=lambda: Source(""))
    options: Options = field(default_factory=Options)
    symbol: str = ""  # the function's name in the IR and the assembly
    remarks: tuple[Remark, ...] = ()  # why each loop was vectorised, or was not
    assemble: Callable[[], ClangOutput] | None = None
    given_inputs: dict[str, Any] = field(default_factory=dict)  # the user's, for another build

    @cached_property
    def assembly(self) -> tuple[AssemblyLine, ...]:
        """The machine code of this function."""
        return assembly_of(self.assemble().text, self.symbol) if self.assemble else ()

    def _steps_(self, **options: object) -> object:
        return services.compiler_stepper(self, **options)


def remarks_of(compiled: ClangOutput, source: Source) -> tuple[Remark, ...]:
    found = [match for match in _REMARK.finditer(compiled.messages) if match["file"] == source.name]
    remarks = {Remark(int(match["line"]), " ".join(match["text"].split())): None for match in found}
    return tuple(sorted(remarks, key=lambda remark: remark.line))


def assembly_of(text: str, symbol: str) -> tuple[AssemblyLine, ...]:
    """One function's instructions and the labels that they jump to, without the directives."""
    files = re.findall(rf'(?m)^\s*\.file\s+(\d+) .*{FILE}"', text)
    body = re.search(rf'(?ms)^"?{re.escape(symbol)}"?:(.*?)^\.Lfunc_end', text)
    lines, line = [], 0
    for row in (body[1] if body else "").split("\n"):
        block = re.match(r"(\.LBB\w+:|(#|//) %bb\.\d+:)\s+(#|//) %(?P<name>\S+)", row)
        row = re.sub(r"(//|#(?![-\w])).*", "", row).rstrip()
        if place := re.match(r"\s*\.loc\s+(\d+) (\d+)", row):
            line = int(place[2]) if place[1] in files else 0
        elif block or row.startswith(".LBB"):
            lines.append(AssemblyLine(0, f"{row:<9} ; {block['name']}" if block else row))
        elif re.match(r"\s+[a-z]", row) and "DEBUG_VALUE" not in row:
            mnemonic, _, operands = row.strip().partition("\t")
            lines.append(AssemblyLine(line, f"  {mnemonic:<7} {operands}".rstrip()))
    return tuple(lines)

"""Inline assembly. With no instruction, or only a fence, it is a barrier and does nothing."""

from __future__ import annotations

import re

from vectutor.core.origin import UNDEFINED
from vectutor.core.value import filled
from vectutor.read.c.reader import CReader
from vectutor.read.llvm import addressing
from vectutor.read.llvm.scope import LlvmValue, part_types, viewed
from vectutor.read.llvm.syntax import LlvmOperation
from vectutor.support.errors import UnsupportedError

_NO_EFFECT = re.compile(r"([lms]fence|pause|vzeroupper|yield|isb|d[ms]b|prefetch\w*|prfm)\b.*")


def _instructions(template: str) -> list[str]:
    text = re.sub(r"\\([0-9A-F]{2})", lambda escape: chr(int(escape[1], 16)), template)
    lines = re.split(r"[\n;]", re.sub(r"(?m)^\s*#.*|//.*|/\*.*?\*/", "", text))
    return [line for line in map(str.strip, lines) if line and not _NO_EFFECT.fullmatch(line)]


def read(reader: CReader, operation: LlvmOperation) -> LlvmValue:
    template, listed = re.findall(r'"([^"]*)"', str(operation.callee))
    if _instructions(template):
        raise UnsupportedError("Inline assembly is not supported: it is never run.")
    constraints = [each for each in listed.split(",") if each and each[0] != "~"]
    # An output is a result unless it has a star: then it is stored through an argument.
    results = [i for i, each in enumerate(constraints) if each[0] == "=" and "*" not in each]
    positions = [i for i in range(len(constraints)) if i not in results]
    arguments = dict(zip(positions, operation.operands, strict=True))
    tied = {
        int(tie[0]): arguments[i] for i in positions if (tie := re.match(r"\d+", constraints[i]))
    }
    for position in tied.keys() - results:
        addressing.store(reader.llvm_value(tied[position]), reader.pointer(arguments[position]))
    type = reader.type(operation.type)
    parts = [
        viewed(reader.value(tied[position]), part) if position in tied else filled(part, UNDEFINED)
        for position, part in zip(results, part_types(type), strict=True)
    ]
    return LlvmValue(type, tuple(parts))

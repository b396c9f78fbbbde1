"""Sensible defaults for a C function's integer arguments, where its names and remarks tell more."""

from __future__ import annotations

import re

from vectutor.core.value import Value, Vec
from vectutor.ir.program import Program
from vectutor.isa.vector.signless import CMPI
from vectutor.read.input_uses import InputUses, Use

_LENGTH = re.compile(r"n|len|length|\w*count|size\d?|(src_?)?w|width|cols|num\w*", re.IGNORECASE)
_HEIGHT = re.compile(r"(src_?)?h|height|rows|channels", re.IGNORECASE)
_WIDEST_TILE = 8  # lanes; a square of wider registers makes a long run
_VECTORISED = re.compile(r"vectorization width: (\d+), interleaved count: (\d+)")


def _counts(program: Program, uses: InputUses) -> list[Value]:
    integers = [value for value in program.inputs if value.type.is_whole_number]
    return [value for value in integers if Use.COUNT in uses.of(value)]


def _length(counts: list[Value]) -> Value | None:
    named = [value for value in counts if _LENGTH.fullmatch(str(value.name))]
    return next(iter(named or counts[::-1]), None)


def trip_count(program: Program) -> Value | None:
    """The input that says how long the innermost loop runs, going by its use and its name."""
    return _length(_counts(program, InputUses(program)))


def choose_sizes(program: Program, remarks: str, scale: int) -> dict[Value, int]:
    """Numbers for some inputs. The others are left to the choice that every language shares."""
    if program.name == "main":  # argc: it is run with no arguments
        return {value: 1 for value in program.inputs[:1] if value.element.is_integer}
    uses = InputUses(program)
    counts = _counts(program, uses)
    length = _length(counts)
    tests = [op.arguments for op in program.ops if op.instruction is CMPI]
    switches = {a for test, a, b in tests if test in ("eq", "ne") and isinstance(b, Vec)}
    widths = [int(lanes) * int(copies) for lanes, copies in _VECTORISED.findall(remarks)]
    sizes = {}
    for value in counts:
        if value is not length and _HEIGHT.fullmatch(str(value.name)):
            # Left alone, it is as large as the width. That is kept for what may be a tile.
            if widths or not (uses.widest_access <= _WIDEST_TILE or uses.has_side(counts)):
                sizes[value] = 8
        elif value is not length and value in switches and not _LENGTH.fullmatch(str(value.name)):
            sizes[value] = 1
    if widths and length is not None:
        # One trip of the widest vector loop, half as much again, and a scalar tail.
        sizes[length] = min(scale * max(widths) * 3 // 2 + 3, length.element.highest)
    return sizes

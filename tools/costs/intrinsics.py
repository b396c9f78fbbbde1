"""The machine sequence of each intrinsic, from clang."""

from __future__ import annotations

import re
import sys
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from vectutor.isa.c_types import CType
from vectutor.isa.family import Intrinsic
from vectutor.isa.x86 import features
from vectutor.read.c.machine import TARGETS
from vectutor.speed.cost.cpus import Cpu

from .assembly import OPERANDS, RESULTS, TRIPLES, Sequence, run, sequences

_CLANG = [sys.executable, "-m", "ziglang", "cc"]
_OPTIONS = ["-O2", "-g0", "-fno-sanitize=all", "-fno-stack-protector", "-w", "-S"]
# Skylake's code, with what some later CPUs have without AVX-512.
_MORE = {"avx2": "+avxvnni+vpclmulqdq"}
# `_mm_set_epi8` has more than there are registers. Such a one costs what its inserts do.
MOST_OPERANDS = 8


def target_of(intrinsic: Intrinsic) -> str:
    if intrinsic.isa.name == "neon":
        return "neon"
    return "avx512" if features.needs_avx512(intrinsic.name) else "avx2"


def has(cpu: Cpu, intrinsic: Intrinsic) -> bool:
    """For x86, whose assembler takes anything. Arm's refuses what the CPU lacks."""
    needed = features.needed(intrinsic.name) if cpu.isa == "x86" else ()
    return all(f"__{flag.replace('_', '').upper()}__" in _macros(cpu) for flag in needed)


@cache
def _macros(cpu: Cpu) -> str:
    machine = ["-target", TRIPLES[cpu.isa], f"-mcpu={cpu.name}"]
    return run([*_CLANG, *machine, "-dM", "-E", "-xc", "-"])


def compile_intrinsics(intrinsics: Iterable[Intrinsic], target: str) -> dict[str, Sequence]:
    fitting = [each for each in intrinsics if len(each.prototype.parameters) <= MOST_OPERANDS]
    calls = [(each, setting) for each in fitting for setting in _settings(each)]
    headers = ["arm_neon.h", "arm_fp16.h"] if target == "neon" else ["immintrin.h"]
    functions = [_function(number, *call) for number, call in enumerate(calls)]
    machine = [word + _MORE.get(target, "") * ("-mcpu" in word) for word in TARGETS[target]]
    with tempfile.TemporaryDirectory() as folder:
        source, listing = Path(folder, "calls.c"), Path(folder, "calls.s")
        source.write_text("\n".join([*(f"#include <{each}>" for each in headers), *functions]))
        run([*_CLANG, *machine, *_OPTIONS, "-o", str(listing), str(source)])
        compiled = sequences(listing.read_text())
    tried: dict[Intrinsic, list[Sequence]] = {}
    for number, sequence in compiled.items():
        tried.setdefault(calls[number][0], []).append(sequence)
    return {each.name: _most_typical(each, found) for each, found in tried.items()}


def _settings(intrinsic: Intrinsic) -> list[int]:
    """For some immediates the compiler finds a cheaper instruction, or none, so several are tried.

    Each is a position among the values that are allowed.
    """
    counts = [len(ctype.allowed) for ctype, _ in intrinsic.prototype.parameters if ctype.allowed]
    if not counts:
        return [0]
    tried = (1, 0x1B, 0x21, 0x96) if intrinsic.isa.name == "x86" and max(counts) > 4 else (1, 3)
    return list({each % max(counts): None for each in tried})


def _most_typical(intrinsic: Intrinsic, found: list[Sequence]) -> Sequence:
    """The shortest that has the instruction which the catalogue names, or else the first."""
    if intrinsic.machine == "none":  # alone, a cast may be compiled to fill its undefined half
        return found[0]._replace(instructions=())
    named = re.split(r"\W", intrinsic.machine)[0].removeprefix("v")
    fitting = [each for each in found if named in [m.removeprefix("v") for m in each.mnemonics]]
    doing = [each for each in found if each.instructions]
    return min(fitting or doing[:1] or found, key=lambda each: len(each.instructions))


def _function(number: int, intrinsic: Intrinsic, setting: int) -> str:
    result, name, parameters = intrinsic.prototype
    declarations, arguments, operands = [], [], []
    for position, (ctype, _) in enumerate(parameters):
        if ctype.allowed and not ctype.marks:
            arguments.append(str(ctype.allowed[setting % len(ctype.allowed)]))
        elif ctype.allowed:  # a count, which is as a rule a constant
            arguments.append("3")
        else:
            declarations.append(f"{ctype.spelling} a{position};")
            arguments.append(f"a{position}")
            operands += _registers(ctype, f"a{position}", intrinsic, "=")
    call = f"{name}({', '.join(arguments)})"
    results = [] if result.spelling == "void" else _registers(result, "r", intrinsic, "")
    names = " ".join(f"%{i}" for i in range(len(operands)))
    return f"""void f{number}(void) {{ for (;;) {{ {" ".join(declarations)}
        __asm__ volatile("/* {OPERANDS} {names} */" : {", ".join(operands)} : : "memory");
        __asm__ goto("" : : : : op); op:;
        {f"{result.spelling} r = " if results else ""}{call};
        __asm__ goto("" : : : : done); done:
        __asm__ volatile("/* {RESULTS} */" : : {", ".join(results)} : "memory"); }} }}"""


def _registers(ctype: CType, variable: str, intrinsic: Intrinsic, mode: str) -> list[str]:
    type, kind = ctype.type, "r"
    if ctype.mask_lanes:
        kind = "Yk"
    elif type and not ctype.is_pointer and (type.shape or type.element.is_float):
        kind = "w" if intrinsic.isa.name == "neon" else "v"
    rows = range(type.shape[0]) if type and len(type.shape) == 2 else ()
    parts = [f"{variable}.val[{row}]" for row in rows] or [variable]
    return [f'"{mode}{kind}"({part})' for part in parts]

"""Builds a kernel for this CPU, and runs it in a child process. Nothing else runs code natively."""

from __future__ import annotations

import json
import platform
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from vectutor.core.recording import current_recorder
from vectutor.ir.control_flow import functions
from vectutor.ir.program import Program
from vectutor.read.c import installation
from vectutor.read.c.process import zig_bytes
from vectutor.support.errors import LimitError, VectutorError
from vectutor.support.limits import limits
from vectutor.support.marking import is_marking
from vectutor.support.words import listed

from .harness import Memory

BATCHES = 9
_TIMER = Path(__file__).with_name("timer.py")
_SHARED_BYTES = 128 << 20  # past this, programs are timed one at a time
# The loops are timed as they are written, so clang may neither vectorise nor unroll them.
# Stores to a static that nothing reads have to stay, and so has a vector of 512 bits on Intel.
# With a C library, zig would first build one, for minutes.
BUILD = [
    *("cc", "-O2", "-ffreestanding", "-shared", "-nostdlib", "-fvisibility=hidden", "-g0"),
    *("-fno-vectorize", "-fno-slp-vectorize", "-ffp-contract=off", "-fno-math-errno"),
    *("-mllvm", "-unroll-runtime=false", "-mllvm", "-unroll-allow-partial=false"),
    *("-fno-sanitize=all", "-fno-stack-protector", "-mno-stack-arg-probe", "-falign-loops=64"),
    *("-fkeep-persistent-storage-variables", "-mprefer-vector-width=512"),
    *("-fno-color-diagnostics", "-w", "kernel.c"),
]
_CPU = "-mcpu=native"
_MACHINES = {"x86_64": "x86", "amd64": "x86", "arm64": "Arm", "aarch64": "Arm"}
_MISSING_FEATURE = re.compile(r"(?:needs|requires) target feature '?([\w.,|+-]+)")


class CannotRunHereError(VectutorError):
    """A program that is sound, and that this computer cannot time."""


def for_this_computer(program: Program) -> Program:
    """Plain C that names no target is optimised again, if it was for the other architecture."""
    if is_marking() or current_recorder.get():
        raise CannotRunHereError("Nothing is timed while a function is traced, or work is marked.")
    if not installation.find_zig():
        raise CannotRunHereError(installation.advice("Timing", "make do with estimates"))
    here = _MACHINES.get(platform.machine().lower())
    if here is None:
        raise CannotRunHereError(f"Only x86 and Arm are timed, and this is {platform.machine()}.")
    if program.is_optimised and program.for_target and _architectures(program) != {here}:
        program = program.for_target("neon" if here == "Arm" else "avx2")
    for other in _architectures(program) - {here}:
        raise CannotRunHereError(f"{program.name} is code for {other}, and this CPU is {here}.")
    return program


def _architectures(program: Program) -> set[str]:
    sets = {op.instruction.isa for function in functions(program) for op in function.ops}
    if program.is_optimised and program.target:
        sets.add("neon" if program.target == "neon" else "x86")
    return {name for isa, name in {"x86": "x86", "neon": "Arm"}.items() if isa in sets}


@lru_cache(maxsize=32)
def build(name: str, source: str) -> bytes:
    """A shared library."""
    zig = str(installation.find_zig())
    library, messages = zig_bytes(zig, [*BUILD, _CPU], {"kernel.c": source})
    if library is not None:
        return library
    if missing := dict.fromkeys(_MISSING_FEATURE.findall(messages)):
        raise CannotRunHereError(f"{name} needs {listed(missing)}, which this CPU lacks.")
    raise VectutorError(f"clang could not build {name} for this computer:\n{messages.strip()}")


class NativeRun(NamedTuple):
    what: str  # for messages
    library: bytes
    memory: Memory
    calls: int


def timed(runs: Sequence[NativeRun]) -> list[list[float]]:
    """The seconds that each run took, in each of some batches."""
    for run in runs:
        limits.check("benchmark_bytes", sum(run.memory.sizes), f"The memory for {run.what}")
    if sum(sum(run.memory.sizes) for run in runs) > _SHARED_BYTES:
        return [_in_one_child([run])[0] for run in runs]
    return _in_one_child(runs)


def _in_one_child(runs: Sequence[NativeRun]) -> list[list[float]]:
    with tempfile.TemporaryDirectory(prefix="vectutor-", ignore_cleanup_errors=True) as folder:
        orders = [_laid_out(run, str(Path(folder, str(i)))) for i, run in enumerate(runs)]
        order = {"patience": limits.benchmark_seconds + 1, "batches": BATCHES, "orders": orders}
        try:
            child = subprocess.run(
                [sys.executable, "-I", "-S", _TIMER, json.dumps(order)],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=limits.benchmark_seconds,
                check=False,
            )
        except subprocess.TimeoutExpired as late:
            raise LimitError(
                f"Timing {_running(runs, late.stdout)} is past the limit of "
                f"{limits.benchmark_seconds} seconds. Give a smaller n, or raise "
                "vt.limits.benchmark_seconds."
            ) from None
    if child.returncode or not child.stdout.rstrip().endswith(b"]"):
        raise VectutorError(f"On this CPU, {_running(runs, child.stdout)} {_how_it_ended(child)}")
    return [*json.loads(child.stdout.splitlines()[-1])]


def _laid_out(run: NativeRun, files: str) -> dict[str, object]:
    Path(f"{files}.dll").write_bytes(run.library)  # Windows insists on that suffix
    for number, pattern in enumerate(run.memory.patterns):
        Path(f"{files}.{number}").write_bytes(pattern)
    _, sizes, places = run.memory
    return {"files": files, "sizes": sizes, "places": places, "calls": run.calls}


def _running(runs: Sequence[NativeRun], printed: bytes | None) -> str:
    started = [int(line) for line in (printed or b"").splitlines() if line.isdigit()]
    return runs[started[-1] if started else 0].what


def _how_it_ended(child: subprocess.CompletedProcess[bytes]) -> str:
    if child.returncode < 0:
        return (
            f"crashed: {signal.strsignal(-child.returncode)}. The model found no fault at a small "
            "size, so look for what only this n does: it may fill an array of fixed length, or be "
            "no multiple of the loop's step."
        )
    last_words = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return f"ended with status {child.returncode:#x} before it was timed. {last_words}".strip()

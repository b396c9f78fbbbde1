"""Run cases on the real thing: this CPU, QEMU, or a stand-in for a CPU that lacks an extension."""

import re
import struct
from functools import cache
from pathlib import Path

from tests.differential import c_source
from tests.differential.cases import MEMORY_SIZE
from tests.differential.compilers import CLANG, GCC, HEADERS, run, version
from tests.differential.stand_ins import GENERIC_IR, SCALAR_LOOP, TWO_HALVES, macro, stand_in
from vectutor.isa.x86 import features

C_FOLDER = Path(__file__).parent / "c"
OPTIONS = ["-O1", "-ffp-contract=off", "-fno-strict-aliasing", f"-I{C_FOLDER}"]
CALL = struct.Struct(f"<iii256s{MEMORY_SIZE}s")  # as driver.h reads it
OUTCOME = struct.Struct(f"64s{MEMORY_SIZE}s")

CPU, QEMU = "CPU", "QEMU"
# With a NaN, gcc 12 reads the flags of comiss otherwise than Intel defines and clang does.
# It also loads only 8 of the 16 mask bits of a 512-bit dpbf16.
WRONG_IN_GCC = re.compile("_u?comi|_mm512_maskz?_dpbf16")


@cache
def cpu_info(field):
    return re.search(rf"^{field}\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)[1]


def cpu_has(wanted):
    return set(cpu_info("flags").split()) >= wanted


def best_reference(name):
    if not name.startswith("_"):
        return QEMU
    can_run = cpu_has(features.needed(name)) and not WRONG_IN_GCC.search(name)
    return CPU if can_run else stand_in(name)


def tool_versions(isa):
    if isa == "x86":
        runner = (
            f"{cpu_info('model name')} {'with' if cpu_has(features.AVX512) else 'without'} AVX-512"
        )
    else:
        runner = version(["qemu-aarch64"])
    return [version(GCC[isa]), version(CLANG[isa]).split(" (")[0], runner]


def run_cases(reference, cases, folder):
    """For each prototype in `cases`, the outcome of each case: its result, then its memory."""
    command = BUILDERS[reference](cases, folder)
    calls = b"".join(
        CALL.pack(number, case.immediate or 0, case.offset, b"".join(case.arguments), case.memory)
        for number, prototype in enumerate(cases)
        for case in cases[prototype]
    )
    outcomes = OUTCOME.iter_unpack(run(command, input=calls))

    def outcome(prototype, case):
        result, memory = next(outcomes)
        return result[: prototype.defined_size] + memory[: len(case.memory)]

    return {each: [outcome(each, case) for case in cases[each]] for each in cases}


def _write(cases, folder, *headers):
    source = folder / "calls.c"
    source.write_text(c_source.program(cases, [HEADERS[next(iter(cases)).isa], *headers]))
    return source


def _with_gcc(source, *flags):
    run([*flags, *OPTIONS, "-o", source.with_suffix(""), source, "-lm"])
    return [source.with_suffix("")]


def gcc_options(needed):
    return ["-march=haswell", *sorted(f"-m{flag.replace('_', '')}" for flag in needed)]


def _for_cpu(cases, folder):
    needed = set().union(*(features.needed(each.name) for each in cases))
    return _with_gcc(_write(cases, folder), "gcc", *gcc_options(needed))


def _for_qemu(cases, folder):
    binary = _with_gcc(_write(cases, folder), *GCC["neon"], "-static")
    return ["qemu-aarch64", "-cpu", "max", *binary]


def _as_generic_ir(cases, folder):
    """Without its target attributes, clang's IR for these is plain vector code for any CPU."""
    ir = folder / "calls.ll"
    quiet = ["-g0", "-fno-sanitize=all", "-fno-stack-protector"]
    run([*CLANG["x86"], *OPTIONS, *quiet, "-S", "-emit-llvm", "-o", ir, _write(cases, folder)])
    ir.write_text(re.sub(r'"(target-cpu|target-features|tune-cpu)"="[^"]*"', "", ir.read_text()))
    return ["lli-22", "-mcpu=haswell", "-mattr=-avx512f", ir]


def _by_macros(cases, folder):
    header = folder / "macros.h"
    header.write_text("".join(map(macro, cases)))
    return _with_gcc(
        _write(cases, folder, "avx512_stand_ins.h", header.name), "gcc", "-march=haswell"
    )


BUILDERS = {
    CPU: _for_cpu,
    QEMU: _for_qemu,
    GENERIC_IR: _as_generic_ir,
    SCALAR_LOOP: _by_macros,
    TWO_HALVES: _by_macros,
}

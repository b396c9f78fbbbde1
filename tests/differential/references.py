"""Run cases on the real thing: this CPU, QEMU, or a stand-in for a CPU that lacks AVX-512."""

import re
import struct
from functools import cache, partial
from pathlib import Path

from tests.differential import c_source
from tests.differential.cases import MEMORY_SIZE
from tests.differential.compilers import CLANG, GCC, HEADERS, run, version

C_FOLDER = Path(__file__).parent / "c"
OPTIONS = ["-O1", "-ffp-contract=off", "-fno-strict-aliasing", f"-I{C_FOLDER}"]
CALL = struct.Struct(f"<iii256s{MEMORY_SIZE}s")  # as driver.h reads it
OUTCOME = struct.Struct(f"64s{MEMORY_SIZE}s")

CPU, QEMU = "CPU", "QEMU"
GENERIC_IR, SCALAR_LOOP, TWO_HALVES = "clang IR", "scalar C", "AVX2 halves"
AVX512_FLAGS = {"avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512_bf16"}
NO_GENERIC_IR = re.compile(
    r"_(maskz?_)?(?:i(32|64))?(gather|scatter|compressstoreu|compress|expand|permutex2?var|cvtneps|roundscale|shuffle(?=_epi8))"
)
# Nor do these, but each does to both 256-bit halves just what its AVX2 namesake does.
SAME_IN_EACH_HALF = re.compile(
    r"_(avg|madd|mulh|pack|sad|s[lr][la][iv]?_epi|(max|min)_p|permutevar|fm(addsub|subadd)"
    r"|floor|ceil|cvtt?p[sd]_(epi32|ps))"
)


@cache
def cpu_info(field):
    return re.search(rf"^{field}\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)[1]


def cpu_has_avx512():
    return set(cpu_info("flags").split()) >= AVX512_FLAGS


def needs_avx512(name):
    return name.startswith("_mm512") or name.endswith("_pbh")


def stand_in(name):
    """The reference of an AVX-512 name on a CPU without it."""
    if NO_GENERIC_IR.search(name):
        return SCALAR_LOOP
    return TWO_HALVES if SAME_IN_EACH_HALF.search(name) else GENERIC_IR


def best_reference(name):
    if not name.startswith("_mm"):
        return QEMU
    return stand_in(name) if needs_avx512(name) and not cpu_has_avx512() else CPU


def tool_versions(isa):
    if isa == "x86":
        runner = f"{cpu_info('model name')} {'with' if cpu_has_avx512() else 'without'} AVX-512"
    else:
        runner = version(["qemu-aarch64"])
    return [version(GCC[isa]), version(CLANG[isa]).split(" (")[0], runner]


def run_cases(reference, cases, folder):
    """For each prototype in `cases`, the outcome of each case: its result, then its memory."""
    prototypes = list(cases)
    command = BUILDERS[reference](prototypes, folder)
    calls = b"".join(
        CALL.pack(number, case.immediate or 0, case.offset, b"".join(case.arguments), case.memory)
        for number, prototype in enumerate(prototypes)
        for case in cases[prototype]
    )
    outcomes = OUTCOME.iter_unpack(run(command, input=calls))

    def outcome(prototype, case):
        result, memory = next(outcomes)
        return result[: prototype.defined_size] + memory[: len(case.memory)]

    return {each: [outcome(each, case) for case in cases[each]] for each in prototypes}


def _write(prototypes, folder, *headers):
    source = folder / "calls.c"
    source.write_text(c_source.program(prototypes, [HEADERS[prototypes[0].isa], *headers]))
    return source


def _with_gcc(source, *flags):
    run([*flags, *OPTIONS, "-o", source.with_suffix(""), source])
    return [source.with_suffix("")]


def _for_cpu(prototypes, folder):
    wide = AVX512_FLAGS if any(needs_avx512(each.name) for each in prototypes) else ()
    flags = [f"-m{flag.replace('_', '')}" for flag in wide]
    return _with_gcc(_write(prototypes, folder), "gcc", "-march=haswell", *flags)


def _for_qemu(prototypes, folder):
    binary = _with_gcc(_write(prototypes, folder), *GCC["neon"], "-static")
    return ["qemu-aarch64", "-cpu", "max", *binary]


def _as_generic_ir(prototypes, folder):
    """Without its target attributes, clang's IR for these is plain vector code for any CPU."""
    ir = folder / "calls.ll"
    quiet = ["-g0", "-fno-sanitize=all", "-fno-stack-protector"]
    run([*CLANG["x86"], *OPTIONS, *quiet, "-S", "-emit-llvm", "-o", ir, _write(prototypes, folder)])
    ir.write_text(re.sub(r'"(target-cpu|target-features|tune-cpu)"="[^"]*"', "", ir.read_text()))
    return ["lli-22", "-mcpu=haswell", "-mattr=-avx512f", ir]


def _by_macros(macro, prototypes, folder):
    header = folder / "macros.h"
    header.write_text("".join(map(macro, prototypes)))
    source = _write(prototypes, folder, "avx512_stand_ins.h", header.name)
    return _with_gcc(source, "gcc", "-march=haswell")


def _scalar_macro(prototype):
    mask, index_bits, family = NO_GENERIC_IR.search(prototype.name).groups(default="")
    sizes = [{"pd": 8, "64": 8, "16": 2}.get(prototype.name[-2:], 4)]
    sizes += [int(index_bits) // 8] if index_bits else []
    arguments = ", ".join([*map(str, sizes), "__VA_ARGS__"])
    return f"#define {prototype.name}(...) {(mask + family).upper()}({arguments})\n"


def _halves_macro(prototype):
    wide = [ctype.startswith("__m512") for ctype in prototype.parameters]
    wide += [False] * bool(prototype.immediates)
    names = [f"x{i}" for i in range(len(wide))]
    halves = [f"HALF({name})" if split else name for name, split in zip(names, wide, strict=True)]
    call = f"{prototype.name.replace('512', '256')}({', '.join(halves)})"
    return f"#define {prototype.name}({', '.join(names)}) IN_EACH_HALF({call})\n"


BUILDERS = {
    CPU: _for_cpu,
    QEMU: _for_qemu,
    GENERIC_IR: _as_generic_ir,
    SCALAR_LOOP: partial(_by_macros, _scalar_macro),
    TWO_HALVES: partial(_by_macros, _halves_macro),
}

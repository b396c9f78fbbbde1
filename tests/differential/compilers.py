"""Ask the real compilers: gcc for each prototype, and clang for the range of each immediate."""

import re
import subprocess
import sys
from dataclasses import replace

from tests.differential.prototypes import SCALES, Prototype, element_bits, layout

HEADERS = {"x86": "immintrin.h", "neon": "arm_neon.h"}
GCC = {
    "x86": ["gcc", "-march=sapphirerapids"],
    "neon": ["aarch64-linux-gnu-gcc", "-march=armv8.6-a+bf16+fp16+fp16fml+crypto+sha3"],
}
ZIG = [sys.executable, "-m", "ziglang", "cc"]
CLANG = {
    "x86": [*ZIG, "-target", "x86_64-linux-gnu", "-mcpu=sapphirerapids"],
    "neon": [
        *ZIG,
        "-target",
        "aarch64-linux-gnu",
        "-mcpu=neoverse_v1+fptoint+sha3",
        "-include",
        "arm_fp16.h",
    ],
}
# clang takes any int for these, and the instructions encode eight bits of it.
ANY_BYTE = re.compile(
    r"_(s[lr][la]i|ro[lr]|sh[lr]di)_epi(16|32|64)$"
    r"|_(dp_|clmul|insert_ps|ternarylogic|mpsadbw|cmp[ei]str)"
)
# clang lets these shift by the wide lane's width; Arm and gcc stop at the narrow lane's.
WIDENING_SHIFT = re.compile("vshll")


def run(command, **options):
    """The standard output of a command, as bytes. A failure shows what the tool said."""
    done = subprocess.run(command, capture_output=True, check=False, timeout=1800, **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} gave {done.returncode}:\n{done.stderr.decode()[:4000]}")
    return done.stdout


def version(command):
    return run([*command, "--version"]).decode().splitlines()[0].strip()


def read_prototypes(isa, names, folder):
    """The prototypes of these names. A name that gcc lacks is a KeyError."""
    declared = _declarations(isa, folder)
    prototypes = [declared.get(name) or _macro(name, declared) for name in names]
    prototypes = list(map(_as_arm_declares, prototypes))
    ranges = _immediate_ranges(isa, prototypes, folder)
    return [
        replace(each, parameters=each.parameters[:-1], immediates=ranges[each.name])
        if each.name in ranges
        else each
        for each in prototypes
    ]


def _as_arm_declares(prototype):
    if prototype.name.startswith("vcopy"):  # its first immediate is any lane of the result
        shape, (a, _, *others) = layout(prototype.result), prototype.parameters
        lanes = 8 * shape.size // element_bits(shape.element)
        return replace(prototype, parameters=(a, *others), targets=lanes)
    if re.match("vqr?shrun[hsd]_", prototype.name):  # only gcc has these signed
        return replace(prototype, result="u" + prototype.result.removeprefix("u"))
    return prototype


def listing_of(isa, folder):
    """A line for each function in gcc's headers, with its file and its prototype."""
    source, listing = folder / "header.c", folder / "header.aux"
    source.write_text(f"#include <{HEADERS[isa]}>\n")
    run([*GCC[isa], "-O1", "-fsyntax-only", "-aux-info", listing, source])
    return listing.read_text()


def _declarations(isa, folder):
    # gcc 12 gives these a wider mask than Intel and clang do.
    listed = re.sub(
        r"(_mm(256)?_maskz?_popcnt_epi32 .*?__mmask)16", r"\g<1>8", listing_of(isa, folder)
    )
    found = re.findall(r"\*/ (?:extern|static) (.*?) ?(\w+) \((.*?)\);", listed)
    return {
        name: Prototype(result, name, tuple(map(_type_of, filter(None, listed.split(", ")))))
        for result, name, listed in ((r, n, p if p != "void" else "") for r, n, p in found)
    }


def _macro(name, declared):
    """_mm_floor_ps and its kin are macros, which fill in the immediate of _mm_round_ps.

    So are VNNI's narrower names, which have the types of their _avx_ namesakes, and one permute.
    """
    if "_dp" in name:
        return replace(declared[name.replace("_epi32", "_avx_epi32")], name=name)
    if name == "_mm256_permutexvar_ps":
        return Prototype("__m256", name, ("__m256i", "__m256"))
    rounding = declared[re.sub("floor|ceil", "round", name)]
    return Prototype(rounding.result, name, rounding.parameters[:-1])


def _type_of(parameter):
    ctype = re.sub(r" ?\w+$", "", parameter)
    plain = ctype.replace("const ", "").replace("_MM_PERM_ENUM", "int")
    if not ctype.endswith("*"):
        return plain
    return f"const {plain}" if ctype.startswith("const") else plain


def _immediate_ranges(isa, prototypes, folder):
    """Pass 1000 for every final int, one call to a line, and read the ranges off the errors."""
    suspects = [
        each for each in prototypes if each.parameters[-1:] in [("int",), ("unsigned int",)]
    ]
    lines = [f"#include <{HEADERS[isa]}>"]
    for each in suspects:
        others = each.parameters[:-1]
        declared = ", ".join(f"{ctype} a{i}" for i, ctype in enumerate(others)) or "void"
        passed = "".join(f"a{i}, " for i in range(len(others)))
        passed = passed.replace(", ", ", 0, ", bool(each.targets))
        lines.append(f"void probe_{each.name}({declared}) {{ {each.name}({passed}1000); }}")
    source = folder / "ranges.c"
    source.write_text("\n".join(lines))
    command = [*CLANG[isa], "-ferror-limit=0", "-S", "-o", folder / "ranges.s", source]
    errors = subprocess.run(command, capture_output=True, text=True, check=False).stderr

    ranges = {e.name: tuple(range(256)) for e in suspects if ANY_BYTE.search(e.name)}
    for line, message in re.findall(r"ranges\.c:(\d+):\d+: error: (.*)", errors):
        name = suspects[int(line) - 2].name
        if bounds := re.search(r"valid range \[(\d+), (\d+)\]", message):
            ranges[name] = tuple(range(int(bounds[1]), int(bounds[2]) + 1))
        elif "1, 2, 4, or 8" in message:
            ranges[name] = SCALES
        else:
            raise RuntimeError(f"clang refuses {name}: {message}")
    for name in filter(WIDENING_SHIFT.match, ranges):
        ranges[name] = ranges[name][: len(ranges[name]) // 2 + 1]
    return ranges

"""Recognises code that is about SIMD but is not modelled, once reading it has failed.

Code that merely has an #ifdef branch for one of these compiles, and so never comes here.
"""

from __future__ import annotations

import re

from vectutor.read.pasting import only_code

_SCALABLE = (
    "is not supported, since its vectors have no fixed length: use the code's NEON, x86 or scalar "
    "version, or let -O2 vectorise the plain loop."
)
_EXTENSIONS = {
    r"\barm_s[vm]e\.h|\.aarch64\.s[vm]e\.|__ARM_FEATURE_S[VM]E|\bsv(bool|(b?float|u?int)\d+(x\d)?)_t\b"
    r"|\bsv(cnt[bhwd]\b|ptrue_b|whilel[te]_b|(ld|st)1(_[suf]\d+)?\()": f"Arm's SVE {_SCALABLE}",
    r"\briscv_vector\.h|\.riscv\.v|\b__riscv_v|\bv(bool\d+|(float|u?int)\d+mf?\d)_t\b"
    r"|\bvsetvl(max)?_e\d": f"RISC-V's vector extension {_SCALABLE}",
    r"\bwasm_simd128\.h|\.wasm\.|__wasm_simd128__|\bv128_t\b|\bwasm_([iuf]\d+x\d+|v128)_": (
        "WebAssembly SIMD is not supported: use the code's SSE or NEON version, whose vectors "
        "have the same 128 bits."
    ),
}
_OF_THE_CONTROL_REGISTER = re.compile(
    r"llvm\.(x86\.sse\.(ld|st)mxcsr|(aarch64\.)?[gs]et\.(fpcr|rounding))|fe[gs]et(round|env)"
)
_RUST = re.compile(
    r"(?m)^[ \t]*((pub(\(\w+\))?|const|unsafe|extern)\s+)*fn\s+\w+\s*[(<]|\buse\s+(std|core)::"
    r"|^[ \t]*let\s+(mut\s+)?\w+\s*[:=]"
)
_WASM_TEXT = re.compile(r"(?m)^[ \t]*\((module|func)\b")
_REGISTER = r"[xyz]mm\d+|[re]([a-d]x|[sd]i|[sb]p)|[rxwvqdszpkat]\d{1,2}[dwb]?|sp"
# Perhaps after a label or an address and its bytes: a directive, or a mnemonic and a register.
_ASSEMBLY = re.compile(
    r"\s*([\w.$]+:\s*)?([0-9a-f]{2,8}\s+)*"
    rf"(\.[a-z]\w+(\s|$)|[a-z][\w.]*\s+([^;=]{{0,40}}?[,(\[{{ %])?({_REGISTER})\b[^;=]*(\s;.*)?$)",
    re.IGNORECASE,
)


def other_extension(text: str) -> str | None:
    """What to say if code, or clang's errors about it, has the names of another vector ISA."""
    return next((advice for sign, advice in _EXTENSIONS.items() if re.search(sign, text)), None)


def about_intrinsic(name: str, written: str) -> str | None:
    """What to say of a target's intrinsic that is not modelled. `name` is LLVM's for it."""
    if _OF_THE_CONTROL_REGISTER.fullmatch(name):
        return (
            f"{written} is not supported: the control register is not modelled, so results always "
            "round to nearest, and denormals are kept. Leave it out."
        )
    if re.match(r"llvm\.(x86|aarch64|arm|riscv|wasm)\.", name):
        real = f"The intrinsic {written} is not supported: it is real, but it is not modelled."
        return other_extension(name) or real
    return None


def other_language(text: str) -> str | None:
    code = only_code(text)
    if _RUST.search(code) and not re.search(r"#\s*(include|define)\b", code):
        return (
            "Rust is not supported: paste what `rustc -O --emit=llvm-ir` makes of it, or write "
            "the kernel in C, where the intrinsics have the same names."
        )
    if _WASM_TEXT.search(code):
        return other_extension("wasm_simd128.h")
    if re.search(r"\)\s*\{[^}]*;", code):  # a body of C, whose `float x0,` is no instruction
        return None
    lines = [line[:200] for line in code.split("\n") if line.strip()[-1:] not in ("", ":")]
    if 3 * sum(bool(_ASSEMBLY.match(line)) for line in lines) > len(lines):
        return (
            "Assembly is not supported: paste the C or LLVM IR that it came from, or write it "
            "with intrinsics, which vt.explore() finds by their instructions' names."
        )
    return None

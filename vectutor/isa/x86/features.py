"""What a CPU needs for an x86 name, beyond Haswell's AVX2, FMA and BMI2."""

import re
from functools import cache

# As /proc/cpuinfo spells them. Every CPU with one of these five has the others, but for Xeon Phi.
AVX512 = frozenset(["avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512cd"])
_EXTENSIONS = {
    "avx512_bf16": r"pbh|dpbf16",
    "avx512_vnni": r"_dp(bus|wss)ds?_epi32",
    "avx512vbmi": r"multishift|permutex2?var_epi8",
    "avx512_vbmi2": r"_sh[lr]d[iv]_|_(compress|expand).*_epi(8|16)",
    "avx512_vpopcntdq": r"popcnt_epi(32|64)",
    "avx512_bitalg": r"popcnt_epi(8|16)",
}
_WITHOUT_AVX512 = {"avx_vnni": "_avx_epi32", "vpclmulqdq": "clmulepi64_epi128"}
_WIDE_OR_MASKED = r"_mm512|_mask$|_movm_|_mmask_|_mask[z3]?_(?!i\d+gather)"
# What AVX-512 added at 128 and 256 bits with no mask in its name.
_NARROW = (
    r"scatter|ternarylogic|permutex|roundscale|scalef|getexp|conflict|lzcnt|_ro[lr]|_alignr_epi(32|64)"
    r"|_(load|store)u?_epi|_(abs|max|min|mullo|sra[iv]?)_ep[iu]64|_s[lr][la]v_epi16"
    r"|_cvt(s|us)?epi(16_epi8|32_epi(8|16)|64_)|_cvtepu\d+_p|_cvtt?p[sd]_ep(u|i64)"
)


@cache
def needed(name: str) -> frozenset[str]:
    extensions = {flag for flag, names in _EXTENSIONS.items() if re.search(names, name)}
    if extensions or re.search(f"{_WIDE_OR_MASKED}|{_NARROW}", name):
        extensions |= AVX512
    others = (flag for flag, names in _WITHOUT_AVX512.items() if re.search(names, name))
    return frozenset([*extensions, *others])


def needs_avx512(name: str) -> bool:
    return name.startswith("_mm") and needed(name) >= AVX512

"""Definitions for the vector builtins and intrinsics that gcc has and clang lacks."""

from __future__ import annotations

import re

from vectutor.isa.catalogue import INTRINSICS

# A mask is of integers as wide as the lanes. One type of each width will do, as clang converts.
_LANES = {
    "char": ("char", "signed char", "unsigned char"),
    "short": ("short", "unsigned short"),
    "int": ("int", "unsigned", "float"),
    "long": ("long", "unsigned long", "long long", "unsigned long long", "double"),
}
# gcc's second names for some intrinsics.
_SYNONYMS = {
    "_mm_cvtsi64_si64x": "_mm_cvtm64_si64",
    "_mm_cvtsi64x_si64": "_mm_cvtsi64_m64",
    "_mm_set_pi64x": "_mm_cvtsi64_m64",
    **{f"_mm_cvtsi64x_{to}": f"_mm_cvtsi64_{to}" for to in ("ss", "sd", "si128")},
    **{f"_mm_cvt{x}_si64x": f"_mm_cvt{x}_si64" for x in ("ss", "sd", "tss", "tsd", "si128")},
    "_kunpackb_mask16": "_mm512_kunpackb",
    "_kunpackw_mask32": "_mm512_kunpackw",
    "_kunpackd_mask64": "_mm512_kunpackd",
    "_rdtscp": "__rdtscp",
    "__pause": "_mm_pause",
}
# These are functions, since a macro would split a literal such as (v4si){3, 2, 1, 0}.
_SHUFFLE = """static __inline__ __attribute__((overloadable, always_inline, nodebug)) {v}
__vectutor_shuffle({v} __a, {m} __m) {{ return __builtin_shufflevector(__a, __m); }}
static __inline__ __attribute__((overloadable, always_inline, nodebug)) {v}
__vectutor_shuffle({v} __a, {v} __b, {m} __m) {{
  {m} __is_b = ({m})((__m & (int)(sizeof __m / sizeof __m[0])) != 0);
  return ({v})((({m})__builtin_shufflevector(__a, __m) & ~__is_b)
               | (({m})__builtin_shufflevector(__b, __m) & __is_b));
}}"""


def definition(name: str) -> str | None:
    if name == "__builtin_shuffle":
        return _shuffles()
    if name in _SYNONYMS:
        return f"#define {name} {_SYNONYMS[name]}"
    builtin = re.fullmatch(r"__builtin_ia32_([a-z]+)(128|256)?", name)
    # With no width in its name, one for integers is MMX's.
    if not builtin or (builtin[1][0] == "p" and not builtin[2]):
        return None
    for intrinsic in INTRINSICS.values():  # the builtin has the name of its instruction
        if intrinsic.isa.name != "x86" or intrinsic.machine.removeprefix("v") != builtin[1]:
            continue
        types = [ctype.spelling for ctype, _ in intrinsic.prototype.parameters]
        type = intrinsic.prototype.result.spelling
        is_it = types == [type, type] and type.startswith(f"__m{builtin[2] or 128}")
        if is_it and "cmplt" not in intrinsic.name:  # which is pcmpgt with its operands exchanged
            call = f"(__typeof__(a)){intrinsic.name}(({type})(a), ({type})(__VA_ARGS__))"
            return f"#include <immintrin.h>\n#define {name}(a, ...) ({call})"
    return None


def _shuffles() -> str:
    def vector(lane: str, size: int) -> str:
        return f"__typeof__({lane} __attribute__((vector_size({size}))))"

    overloads = (
        _SHUFFLE.format(v=vector(lane, size), m=vector(index, size))
        for size in (8, 16, 32, 64)
        for index, lanes in _LANES.items()
        for lane in lanes
    )
    return "\n".join([*overloads, "#define __builtin_shuffle __vectutor_shuffle"])

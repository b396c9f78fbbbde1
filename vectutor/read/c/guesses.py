"""What the text of pasted C suggests: its language, its target and the headers that it lacks."""

from __future__ import annotations

import re
from math import inf

from vectutor.isa.x86.features import needed
from vectutor.read.c import outline
from vectutor.read.c.machine import X86_FEATURE

NEON_NAME = re.compile(
    r"\b((u?int|b?float|poly)\d+x\d+(x\d)?_t|v[a-z0-9_]+_(bf|[usfp])(8|16|32|64)\w*(?=\s*\(|\Z))"
)
X86_NAME = re.compile(
    r"\b(_mm\d*_\w+|__m\d+\w*|__mmask\d+|_MM_\w+|_(pext|pdep|[lt]zcnt|bzhi|bextr|bls[ir])_u\d\d)"
)
_NEON_HEADER = re.compile(r"\barm_neon\.h")
_X86_HEADER = re.compile(r"\b[a-z0-9]*intrin\.h")
_AVX512_NAME = re.compile(r"\b(_mm512_|__m512|__mmask)")
_CPP_WORDS = re.compile(
    r"\b(template\s*<|namespace\s+\w|constexpr\b|\w+_cast\s*<|nullptr\b|class\s+\w)"
    r"|\bauto\b[\s*&]*(const\b\s*)?\w+\s*[=:(]|\w::\w|#\s*include\s*<[\w/]+(\+\+\.h)?>"
)
_HEADERS = {
    "stddef.h": r"size_t|ptrdiff_t|NULL|offsetof",
    "stdint.h": r"u?int(\d+|ptr|max)_t|U?INT\d+_(MIN|MAX|C)|SIZE_MAX",
    "stdbool.h": r"bool|true|false",
    "stdalign.h": r"alignas|alignof",
    "limits.h": r"(S?CHAR|UCHAR|U?SHRT|U?INT|U?L?LONG)_(MIN|MAX)|CHAR_BIT",
    "float.h": r"(FLT|DBL)_(MIN|MAX|EPSILON)",
    "math.h": r"(sqrt|fabs|fmin|fmax|fma|fmod|floor|ceil|trunc|l?round|l?rint|copysign|exp|log|pow"
    r"|sin|cos|tanh?)f?\(|INFINITY|NAN|M_PI|isnan|isinf",
    "string.h": r"(mem(cpy|set|move|cmp|chr)|str(len|n?cmp|n?cpy|n?cat|r?chr|str))\(",
    "stdlib.h": r"(l*abs|[mc]alloc|realloc|aligned_alloc|posix_memalign|free|s?rand(om)?|[ds]rand48"
    r"|exit|abort|ato[ifl]|strto(u?l+|[df])|qsort)\(|RAND_MAX|EXIT_(SUCCESS|FAILURE)",
    "malloc.h": r"memalign\(",
    "stdio.h": r"((f|sn?)?printf|[fs]?scanf|f?puts|putchar|getchar|fflush)\(|std(in|out|err)",
    "time.h": r"(time|clock|clock_gettime)\(|(clock|time)_t|CLOCKS_PER_SEC",
    "sys/time.h": r"gettimeofday\(",
    "complex.h": r"c(real|imag)f?\(|(float|double) complex",
    "assert.h": r"(static_)?assert\(",
}
# g++'s headers include more of each other than clang's do, and programs come to rely on that.
_CPP_HEADERS = {
    "algorithm": r"(min|max)(_element)?|(stable_)?sort|(fill|copy|generate)(_n)?|reverse|swap|clamp"
    r"|(find|count)(_if)?|transform|equal|for_each|(lower|upper)_bound",
    "array": r"array",
    "chrono": r"chrono",
    "cmath": r"(abs|sqrt|fabs|fma|floor|ceil|round|exp|log|pow|sin|cos|tanh?)f?|isnan|isinf",
    "cstdint": r"u?int(\d+|ptr)_t",
    "cstdlib": r"size_t|s?rand|malloc|aligned_alloc|free|exit|ato[if]",
    "cstring": r"mem(cpy|set|move|cmp)|strlen",
    "iomanip": r"set(w|fill|precision)",
    "iostream": r"c(in|out|err)|endl|fixed|hex|dec",
    "limits": r"numeric_limits",
    "numeric": r"accumulate|iota|inner_product|partial_sum",
    "string": r"string|to_string|sto[ilfd]",
    "vector": r"vector",
}


def cpp_header(name: str) -> str | None:
    """Of a common name in std."""
    return next((each for each, names in _CPP_HEADERS.items() if re.fullmatch(names, name)), None)


def is_like_cpp(code: str) -> bool:
    """A program that asks whether it is C++ may be either, so what it does then is no sign."""
    asking = [x.lines for x in outline.branches(code) if "__cplusplus" in x.condition]
    lines = enumerate(code.split("\n"), 1)
    rest = "\n".join(text for line, text in lines if not any(line in each for each in asking))
    is_either = asking and "main" in outline.functions(rest).values()
    return bool(_CPP_WORDS.search(rest if is_either else code))


def has_intrinsics(code: str) -> bool:
    return any(each.search(code) for each in (NEON_NAME, X86_NAME, _NEON_HEADER, _X86_HEADER))


def likely_targets(code: str) -> list[str]:
    """The likelier first. Plain C is compiled for AVX2.

    An architecture is the likelier for having its header, or else its names, under fewer #ifs.
    """
    own = _own_names(code)
    lines = list(enumerate(code.split("\n"), 1))

    def depth(sign: re.Pattern[str]) -> float:
        found = (i for i, text in lines if any(x[0] not in own for x in sign.finditer(text)))
        return min((len(outline.around(code, line)) for line in found), default=inf)

    is_beyond_avx2 = any(map(needed, set(re.findall(r"\b_mm\d*_\w+", code)) - own))
    x86 = "avx512" if is_beyond_avx2 or _AVX512_NAME.search(code) else "avx2"
    signs = {x86: (_X86_HEADER, X86_NAME), "neon": (_NEON_HEADER, NEON_NAME)}
    depths = {target: [depth(sign) for sign in pair] for target, pair in signs.items()}
    present = [target for target in depths if min(depths[target]) < inf]
    return sorted(present, key=depths.__getitem__) or ["avx2"]


def features_asked_for(code: str, by_attribute: bool) -> list[str]:
    """x86's, from `#pragma GCC target`, which clang skips. This `code` has its strings."""
    start = r"\b(__)?target(__)?" if by_attribute else r"#\s*pragma\s+GCC\s+target"
    lists = (found["names"] for found in re.finditer(rf'{start}\s*\(?(?P<names>\s*"[^)\n]*)', code))
    names = (name for each in lists for name in re.findall(r"[\w.=-]+", each))
    return [
        f"+{name}".replace("sse4", "sse4.2", name == "sse4")
        for name in names
        if X86_FEATURE.fullmatch(name)
    ]


def headers_for(code: str, target: str) -> list[str]:
    """Those that declare the names in some code, unless it has names of its own like them."""
    own = " ".join(f"{name}(" for name in _own_names(code))
    code = re.sub(r"\s+\(", "(", code)
    name, header = (NEON_NAME, "arm_neon.h") if target == "neon" else (X86_NAME, "immintrin.h")
    wanted = [header] if any(f"{x[0]}(" not in own for x in name.finditer(code)) else []
    for header, names in _HEADERS.items():
        pattern = rf"\b({names})(?<!\w(?=\w))"
        if re.search(pattern, code) and not re.search(pattern, own):
            wanted.append(header)
    return wanted


def _own_names(code: str) -> set[str]:
    return {*outline.functions(code).values(), *outline.types(code).values(), *outline.macros(code)}

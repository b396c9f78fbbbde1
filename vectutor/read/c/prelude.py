"""What is put in front of pasted C, and the little that is changed in it."""

from __future__ import annotations

import re
from functools import cache

from vectutor.isa.catalogue import INTRINSICS
from vectutor.isa.family import Intrinsic
from vectutor.read.c.options import NEON_WORDS, X86_WORDS
from vectutor.read.pasting import COMMENT_OR_STRING as COMMENT_OR_STRING
from vectutor.read.pasting import in_code, only_code
from vectutor.support.errors import VectutorError

FILE = "pasted-source"  # what clang calls the text
# Each intrinsic that we model is declared again as an external function with this prefix. Its
# call then reaches the IR whole and by name, where the header's own would be inlined away.
PREFIX = "vectutor_"

_HEADERS = {
    "stddef.h": r"size_t|ptrdiff_t|NULL|offsetof",
    "stdint.h": r"u?int(\d+|ptr|max)_t|U?INT\d+_(MIN|MAX|C)",
    "stdbool.h": r"bool|true|false",
    "stdalign.h": r"alignas|alignof",
    "limits.h": r"(S?CHAR|UCHAR|U?SHRT|U?INT|U?LONG)_(MIN|MAX)",
    "float.h": r"(FLT|DBL)_(MIN|MAX|EPSILON)",
    "math.h": r"(sqrt|fabs|fmin|fmax|fma|floor|ceil|trunc|l?round|l?rint|copysign|exp|log|pow"
    r"|sin|cos)f? *\(|INFINITY|NAN|M_PI|isnan",
    "string.h": r"mem(cpy|set|move) *\(",
    "stdlib.h": r"(l*abs|malloc|calloc|free|rand|exit) *\(",
    "stdio.h": r"(f?printf|puts|putchar) *\(",
    "complex.h": r"(float|double) complex|c(real|imag)f? *\(",
    "assert.h": r"assert *\(",
}
_LINE_DIRECTIVE = r"(?<!\\\n)^[ \t]*#[ \t]*line\b"
_OWN_PLACE = re.compile(r"\b(__(LINE|FILE)__|__builtin_(LINE|FILE)|source_location)\b")
_OF_A_FUNCTION = r"\b(?P<word>static|inline)\b(?!\s+namespace)(?=[^;={}\[\]]{0,400}\()"
# As long as the words that they replace, so that columns stay as they were pasted.
_KEPT = {"static": "_KEEP_", "inline": "_KEPT_"}


def without_comments(text: str) -> str:
    return re.sub(COMMENT_OR_STRING, lambda found: " " if found[0][0] == "/" else found[0], text)


def includes(code: str, target: str) -> str:
    """The headers that a bare function needs, going by the names that it uses."""
    words, header = (NEON_WORDS, "arm_neon.h") if target == "neon" else (X86_WORDS, "immintrin.h")
    wanted = [header] if words.search(code) else []
    for header, names in _HEADERS.items():
        defined_here = re.search(
            rf"typedef [\w ]{{0,60}}\b({names})\s*;|#\s*define\s+({names})\s", code
        )
        if re.search(rf"\b({names})(?<![\w](?=\w))", code) and not defined_here:
            wanted.append(header)
    return "".join(f"#include <{header}>\n" for header in wanted)


@cache
def declarations(isa: str) -> str:
    """Makes each intrinsic an external function, if its own header has been included."""
    guard = "__ARM_NEON_H" if isa == "neon" else "__IMMINTRIN_H"
    lines = [f"#ifdef {guard}", "#ifdef __cplusplus", 'extern "C" {', "#endif"]
    for name, intrinsic in INTRINSICS.items():
        if intrinsic.isa.name == isa:
            prototype = str(intrinsic.prototype)
            if "gather" in name:  # the header's macros cast any pointer
                prototype = re.sub(r"const [\w ]+\*", "const void *", prototype)
            lines += [f"#undef {name}", f"#define {name} {PREFIX}{name}", f"{prototype};"]
            lines += _demanding_constants(intrinsic)
    return "\n".join([*lines, "#ifdef __cplusplus", "}", "#endif", "#endif", ""])


def _demanding_constants(intrinsic: Intrinsic) -> list[str]:
    """A macro that, like the header's, does not compile unless each immediate is a constant."""
    name, ctypes = intrinsic.name, [ctype for ctype, _ in intrinsic.prototype.parameters]
    parameters = [f"x{i}" for i in range(len(ctypes))]
    arguments = [
        f"__builtin_choose_expr(!({x}), 0, {x})" if ctype.allowed and not ctype.marks else x
        for x, ctype in zip(parameters, ctypes, strict=True)
    ]
    macro = f"#define {name}({', '.join(parameters)}) {PREFIX}{name}({', '.join(arguments)})"
    return [] if arguments == parameters else [f"#undef {name}", macro]


def keeping_functions(text: str) -> str:
    """clang drops a static or inline function that nothing calls, unless it is marked as used."""
    return in_code(_OF_A_FUNCTION, lambda match: _KEPT[match["word"]], text)


def with_own_lines(text: str) -> str:
    """`#line` would point each step at some other line of the text, so clang is to skip it."""
    skipping = in_code(_LINE_DIRECTIVE, lambda at: at[0].replace("line", "pragma"), text)
    if skipping != text and (macro := _OWN_PLACE.search(only_code(text))):
        raise VectutorError(f"#line is not supported beside {macro[0]}. Remove one or the other.")
    return skipping


def as_pasted(message: str) -> str:
    for word, macro in _KEPT.items():
        message = message.replace(macro, word)
    return message


KEEPING = "".join(f"#define {macro} __attribute__((used)) {w}\n" for w, macro in _KEPT.items())

"""What is put in front of pasted C, and the little that is changed in it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache

from vectutor.isa.catalogue import INTRINSICS
from vectutor.isa.family import Intrinsic
from vectutor.read.c.own_headers import FOLDER
from vectutor.read.pasting import COMMENT_OR_STRING, in_code, only_code
from vectutor.support.errors import VectutorError

FILE = "pasted-source"  # what clang calls the text
# Each intrinsic that we model is declared again as an external function with this prefix. Its
# call then reaches the IR whole and by name, where the header's own would be inlined away.
PREFIX = "vectutor_"
WRONG_HEADER = "this header is for another target"

_SMALLER_X86_HEADERS = [f"{letter}mmintrin.h" for letter in ("", *"xeptsnw")]
_LINE_DIRECTIVE = r"(?<!\\\n)^[ \t]*#[ \t]*line\b"
_OWN_PLACE = re.compile(r"\b(__(LINE|FILE)__|__builtin_(LINE|FILE)|source_location)\b")
_ZEROED = re.compile(r"\b(\w+)((?:\s*\[[^][]+\])+)\s*=?\s*\{[\s{]*(?:0\.?0*f?)?[\s}]*\}\s*;")
# A keyword, or what may be a macro for one: a word such as INLINE before a definition's type.
_OF_A_FUNCTION = (
    r"\b(?P<word>static|inline|__inline(__)?)\b(?!\s+namespace)(?=[^;={}\[\]]{0,400}\()"
    r"|(?<!\\\n)^[ \t]*(?P<macro>(?=\w*([A-Z]{2}|[iI]nline))\w{3,})"
    r"(?=(\(\w[\w *]*\)|\s+[\w:<>]+)[\w\s*&:<>]{0,200}[\s*&]\w+\s*\([^;{}]{0,2000}\)\s*\{)"
)


@dataclass(frozen=True)
class Prelude:
    guessed: tuple[str, ...] = ()  # headers, going by the names in the text
    needed: tuple[str, ...] = ()  # headers, going by clang's errors
    declarations: tuple[str, ...] = ()
    own_names: frozenset[str] = frozenset()  # that the source defines, though the header has them
    # The line and column of each `int a[n] = {0};`, which only g++ takes.
    zeroed: frozenset[tuple[int, int]] = frozenset()
    keeps_functions: bool = False
    declares_intrinsics: bool = True

    def files(self, text: str, target: str) -> dict[str, str]:
        """The source, prelude.h, and what stands in for each header of intrinsics."""
        text = _ZEROED.sub(self._zeroing, text) if self.zeroed else text
        text, aliases = _keeping_functions(text) if self.keeps_functions else (text, {})
        lines = [f"#include <{header}>" for header in (*self.guessed, *self.needed)]
        lines += [f"#define {alias} __attribute__((used)) {x}" for alias, x in aliases.items()]
        headers = _intrinsic_headers(target == "neon", self.own_names, self.declares_intrinsics)
        return {FILE: text, "prelude.h": "\n".join([*lines, *self.declarations, ""]), **headers}

    def _zeroing(self, array: re.Match[str]) -> str:
        """Bytes of zero will do only for a type that has no constructor to run."""
        above = array.string[: array.start()].split("\n")
        columns = range(len(above[-1]) + 1, len(above[-1]) + len(array[0]) + 1)
        if self.zeroed.isdisjoint((len(above), column) for column in columns):
            return array[0]
        is_plain = r"__is_trivial(__remove_all_extents(__typeof__(\1)))"
        check = f'static_assert({is_plain}, "give this array a constant length");'
        zeroing = array.expand(rf"\1\2; {check} __builtin_memset(\1, 0, sizeof \1);")
        return zeroing + "\n" * (array[0].count("\n") - zeroing.count("\n"))


def without_comments(text: str) -> str:
    return re.sub(COMMENT_OR_STRING, lambda found: " " if found[0][0] == "/" else found[0], text)


@cache
def _intrinsic_headers(is_neon: bool, own: frozenset[str], declares: bool) -> dict[str, str]:
    """Whichever the source includes, and from wherever, it gets all of its target's intrinsics."""
    whole, other = ("arm_neon.h", "immintrin.h") if is_neon else ("immintrin.h", "arm_neon.h")
    lines = ["#ifndef VECTUTOR_INTRINSICS", "#define VECTUTOR_INTRINSICS"]
    lines += [f"#define {name} __the_headers_{name}" for name in sorted(own)]
    lines += [f"#include_next <{whole}>"]
    lines += ["#include <arm_fp16.h>"] * is_neon  # as gcc's arm_neon.h does, and clang's does not
    lines += [f"#undef {name}" for name in sorted(own)]
    lines += ["#ifdef __cplusplus", 'extern "C" {', "#endif"]
    for name, intrinsic in INTRINSICS.items() if declares else ():
        if (intrinsic.isa.name == "neon") == is_neon and name not in own:
            lines += _declaration(intrinsic)
    lines += ["#ifdef __cplusplus", "}", "#endif", "#endif"]
    headers = {whole: "\n".join(lines), other: f"#include <{WRONG_HEADER}>"}  # which is fatal
    for name in _SMALLER_X86_HEADERS:
        headers[name] = (
            f"#if defined VECTUTOR_INTRINSICS && defined __x86_64__\n#include_next <{name}>\n"
            "#else\n#include <immintrin.h>\n#endif"
        )
    return {f"{FOLDER}/{name}": f"#pragma GCC system_header\n{x}\n" for name, x in headers.items()}


def _declaration(intrinsic: Intrinsic) -> list[str]:
    """Like the header's, it does not compile unless each immediate is a constant."""
    name, ctypes = intrinsic.name, [ctype for ctype, _ in intrinsic.prototype.parameters]
    types = ", ".join(ctype.spelling for ctype in ctypes) or "void"  # a name may be a user's macro
    if "gather" in name:  # the header's macros cast any pointer
        types = re.sub(r"const [\w ]+\*", "const void *", types)
    parameters = [f"x{i}" for i in range(len(ctypes))]
    arguments = [
        f"__builtin_choose_expr(!({x}), 0, {x})" if ctype.allowed and not ctype.marks else x
        for x, ctype in zip(parameters, ctypes, strict=True)
    ]
    macro = f"{name}({', '.join(parameters)}) {PREFIX}{name}({', '.join(arguments)})"
    return [
        f"{intrinsic.prototype.result.spelling} {PREFIX}{name}({types});",
        f"#undef {name}",
        f"#define {name} {PREFIX}{name}" if arguments == parameters else f"#define {macro}",
    ]


def may_drop_functions(text: str) -> bool:
    return bool(_keeping_functions(text)[1])


def _keeping_functions(text: str) -> tuple[str, dict[str, str]]:
    """clang drops a static or inline function that nothing calls, unless it is marked as used.

    A word before it gives way to an alias of the same length, so that columns stay as pasted.
    """
    aliases: dict[str, str] = {}

    def aliased(match: re.Match[str]) -> str:
        word = match["word"] or match["macro"]
        alias = f"${word[1:]}"
        return (
            match[0].replace(word, alias) if aliases.setdefault(alias, word) == word else match[0]
        )

    return in_code(_OF_A_FUNCTION, aliased, text), aliases


def as_pasted(message: str, prelude_h: str) -> str:
    for alias, word in re.findall(r"#define (\$\w+) \S+ (\w+)", prelude_h):
        message = message.replace(alias, word)
    return message


def with_own_lines(text: str) -> str:
    """`#line` would point each step at some other line of the text, so clang is to skip it."""
    skipping = in_code(_LINE_DIRECTIVE, lambda at: at[0].replace("line", "pragma"), text)
    if skipping != text and (macro := _OWN_PLACE.search(only_code(text))):
        raise VectutorError(f"#line is not supported beside {macro[0]}. Remove one or the other.")
    return skipping

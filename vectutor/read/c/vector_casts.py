"""Makes `*(__m128i *)(t + 1)` the aligned access that it is to C and to gcc.

Where clang can see the variable behind such a cast, it goes by the variable's alignment and not by
the type's. So the source is compiled again, with its macros expanded and its casts made opaque.
That moves the columns, and so only the alignments are taken from it.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from vectutor.read.c.prelude import COMMENT_OR_STRING

_ACCESS = re.compile(
    r"(?m)^(?P<start>  (?:\S+ = load|store) (?:volatile )?<(?P<lanes>\d+) x (?P<element>\w+)>"
    r".*, align )(?P<align>\d+)"
)
_BITS = {
    "half": 16,
    "bfloat": 16,
    "float": 32,
    "double": 64,
    **{f"i{n}": n for n in (8, 16, 32, 64)},
}
_MARKER = re.compile(r'(?m)^(# \d+ ".*)$')  # where the lines come from; 3 is for a system header
_TYPE = r"\s*[A-Za-z_][\w\s:]{0,100}"
_STAR = r"\*\s*(?:(?:const|volatile|__restrict_*|restrict)\s*)*"
# Only a cast comes after `*` or a bracket and before an operand; this may else list parameters.
_TO_POINTER = rf"(?<=[*(])\s*\({_TYPE}{_STAR}\)(?=\s*[\w(&*+-])"
_TO_REFERENCE = rf"(?P<before>[=(,]|\breturn|[;{{}}])\s*\((?P<type>{_TYPE})&\s*\)(?=\s*[\w(*])"
_CAST = re.compile(
    rf"{COMMENT_OR_STRING}|(?P<pointer>{_TO_POINTER})|{_TO_REFERENCE}"
    rf"|\breinterpret_cast\s*<(?P<cpp>{_TYPE})(?:(?P<star>{_STAR})|&\s*)>\s*(?=\()"
)
_MACROS = """#define VECTUTOR_POINTER(...) ((void *)(__VA_ARGS__))
#define VECTUTOR_REFERENCE(...) ((void *)&(__VA_ARGS__))
"""


def with_aligned_casts(ir: str, expanded: Callable[[], str], compiled: Callable[[str], str]) -> str:
    """`expanded` gives the preprocessed source, and `compiled` makes IR of such text."""
    accesses = list(_ACCESS.finditer(ir))
    if all(int(access["align"]) >= _size(access) for access in accesses):
        return ir
    first, *rest = _MARKER.split(text := expanded())
    parts = [
        marker + (lines if re.search(r'" (\d )*3\b[ \d]*$', marker) else _CAST.sub(_opaque, lines))
        for marker, lines in zip(rest[::2], rest[1::2], strict=True)
    ]
    if (changed := first + "".join(parts)) == text:
        return ir
    twins = list(_ACCESS.finditer(compiled(_MACROS + changed)))
    if list(map(_size, twins)) != list(map(_size, accesses)):
        return ir
    needed = (max(int(a["align"]), int(b["align"])) for a, b in zip(accesses, twins, strict=True))
    return _ACCESS.sub(lambda access: f"{access['start']}{next(needed)}", ir)


def _opaque(cast: re.Match[str]) -> str:
    """From a `void *`, clang too goes by the type alone."""
    if cast["pointer"]:
        return f"{cast[0]}(void *)"
    if cast["type"]:
        return f"{cast['before']} *({cast['type']} *)(void *)&"
    if cast["star"]:
        return f"{cast[0]}VECTUTOR_POINTER"
    return f"*reinterpret_cast<{cast['cpp']} *>VECTUTOR_REFERENCE" if cast["cpp"] else cast[0]


def _size(access: re.Match[str]) -> int:
    """In bytes, if it is that of one of x86's registers."""
    size = int(access["lanes"]) * _BITS.get(access["element"], 0) // 8
    return size if size in (16, 32, 64) else 0

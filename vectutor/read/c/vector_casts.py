"""Makes `*(__m128i *)(t + 1)` the aligned access that it is to C and to gcc.

Where clang can see the variable behind such a cast, it goes by the variable's alignment and not by
the type's. So the source is compiled again, with its macros expanded and its casts made opaque.
That moves the columns, and so only the alignments are taken from it.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from vectutor.read.pasting import COMMENT_OR_STRING
from vectutor.support.errors import VectutorError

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
_NUMBER = r"(?:\s*(?:const|volatile|(?:un)?signed|void|char|short|int|long|float|double)\b)+"
# No vector is reached through a pointer to a number, and such a cast may have to stay a constant.
_TYPE = rf"(?!{_NUMBER}\s*[*&])\s*[A-Za-z_:][\w\s:]{{0,100}}"
_STAR = r"\*\s*(?:(?:const|volatile|__restrict_*|restrict)\s*)*"
_ALIAS = re.compile(r"\btypedef\s([^;{}()]{1,200}?)\b(\w+)\s*;|\busing\s+(\w+)\s*=([^;{}()]+);")
# A cast has no name before it and an operand after it, unlike a list of parameters.
_NOT_A_CAST = r"\b(?!(?:return|else|do|__extension__)\b)\w+\s*\("
_OPERAND = r"""(?=\s*(?!->|(?:const|noexcept|mutable|__attribute__)\b)(?:[\w(&*+"-]|::))"""
_MACROS = """#define VECTUTOR_POINTER(...) ((void *)(__VA_ARGS__))
#define VECTUTOR_REFERENCE(...) ((void *)&(__VA_ARGS__))
"""


def with_aligned_casts(ir: str, expanded: Callable[[], str], compiled: Callable[[str], str]) -> str:
    """`expanded` gives the preprocessed source, and `compiled` makes IR of such text."""
    accesses = list(_ACCESS.finditer(ir))
    if all(int(access["align"]) >= _size(access) for access in accesses):
        return ir
    first, *rest = _MARKER.split(text := expanded())
    parts = list(zip(rest[::2], rest[1::2], strict=True))
    own = {marker for marker, _ in parts if not re.search(r'" (\d )*3\b[ \d]*$', marker)}
    casts = _casts(_pointer_aliases("".join(lines for marker, lines in parts if marker in own)))
    opaque = (
        marker + (casts.sub(_opaque, lines) if marker in own else lines) for marker, lines in parts
    )
    if (changed := first + "".join(opaque)) == text:
        return ir
    twins = list(_ACCESS.finditer(compiled(_MACROS + changed)))
    if list(map(_size, twins)) != list(map(_size, accesses)):
        raise unknown_alignment("The accesses are then not the same ones.")
    needed = (max(int(a["align"]), int(b["align"])) for a, b in zip(accesses, twins, strict=True))
    return _ACCESS.sub(lambda access: f"{access['start']}{next(needed)}", ir)


def unknown_alignment(reason: str) -> VectutorError:
    return VectutorError(
        "There is no telling which vector accesses must be aligned. To learn that, each cast is "
        "made to go through void *, and one here cannot. Write that one as a static_cast, or "
        f"optimise with -O1.\n{reason}"
    )


def _pointer_aliases(text: str) -> list[str]:
    names: list[str] = []
    for typedef, defined, using, used in _ALIAS.findall(text):
        type = typedef or used
        if re.search(rf"{_STAR}$", type) or not set(type.split()).isdisjoint(names):
            names.append(defined or using)
    return names


def _casts(aliases: list[str]) -> re.Pattern[str]:
    pointer = "|".join([_TYPE + _STAR, *(rf"\s*(?:const\s+)?{name}\s*" for name in aliases)])
    return re.compile(
        rf"{COMMENT_OR_STRING}|{_NOT_A_CAST}"
        rf"|\((?:(?P<pointer>{pointer})|(?P<reference>{_TYPE})&\s*)\){_OPERAND}"
        rf"|\breinterpret_cast\s*<(?:(?P<cpp_pointer>{pointer})|(?P<cpp_reference>{_TYPE})&\s*)>"
    )


def _opaque(cast: re.Match[str]) -> str:
    """From a `void *`, clang too goes by the type alone."""
    match cast.lastgroup:
        case "pointer":
            return f"{cast[0]}(void *)"
        case "reference":
            return f" *({cast['reference']} *)(void *)&"
        case "cpp_pointer":
            return f"{cast[0]}VECTUTOR_POINTER"
        case "cpp_reference":
            return f" *reinterpret_cast<{cast['cpp_reference']} *>VECTUTOR_REFERENCE"
    return cast[0]


def _size(access: re.Match[str]) -> int:
    """In bytes, if it is that of one of x86's registers."""
    size = int(access["lanes"]) * _BITS.get(access["element"], 0) // 8
    return size if size in (16, 32, 64) else 0

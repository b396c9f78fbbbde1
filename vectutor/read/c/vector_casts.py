"""Makes `*(__m128i *)(t + 1)` the aligned access that it is to C and to gcc.

Where clang can see the array behind such a cast, it goes by the array's alignment and not by the
type's. In the front end's IR, that is the only way for an ordinary vector type to lose its own.
"""

from __future__ import annotations

import re

from vectutor.read.c.debug import DebugInfo
from vectutor.read.llvm.entities import Entities
from vectutor.read.source import Source

_ACCESS = re.compile(
    r"(?m)^(?P<start>  (?:\S+ = load|store) (?:volatile )?<(?P<lanes>\d+) x (?P<element>\w+)>"
    r".*, align )(?P<align>\d+)(?=.*!dbg (?P<place>!\d+))"
)
_BITS = {
    "half": 16,
    "bfloat": 16,
    "float": 32,
    "double": 64,
    "i8": 8,
    "i16": 16,
    "i32": 32,
    "i64": 64,
}
# The debug information has the type of every cast.
_LOOSE_TYPEDEF = re.compile(r'DW_TAG_typedef, name: "(\w+)".*align: (\d+)')
_PACKED = re.compile(r"(?m)^%\S+ = type <\{")
_PLAIN_CAST = re.compile(r"\b__m\d+[dih]?(\s|const)*[*&]")


def with_aligned_casts(ir: str, source: Source) -> str:
    """Where a program also has unaligned types, a line has to spell only aligned ones."""
    if not any(int(access["align"]) < _size(access) for access in _ACCESS.finditer(ir)):
        return ir
    debug, typedefs = DebugInfo(Entities(Source(ir))), _LOOSE_TYPEDEF.findall(ir)

    def aligned(access: re.Match[str]) -> str:
        size, place = _size(access), debug.node(access["place"])
        if size <= int(access["align"]) or not debug.is_pasted(debug.node(place.get("scope"))):
            return access[0]
        line = source.site(int(place.get("line", 0))).text
        loose = [name for name, bits in typedefs if int(bits) < 8 * size]
        is_spelt = _PLAIN_CAST.search(line) and not any(name in line for name in loose)
        is_certain = is_spelt or not (loose or _PACKED.search(ir))
        return f"{access['start']}{size}" if is_certain else access[0]

    return _ACCESS.sub(aligned, ir)


def _size(access: re.Match[str]) -> int:
    """In bytes, if it is that of one of x86's registers."""
    size = int(access["lanes"]) * _BITS.get(access["element"], 0) // 8
    return size if size in (16, 32, 64) else 0

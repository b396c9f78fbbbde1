"""Attributes and metadata: which of them cannot matter, and the alignments that they state."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from vectutor.read.llvm.entities import Entities
from vectutor.support.errors import VectutorError

_WORD = re.compile(
    r"""
      ;[^\n]* | (?:section|partition|gc)\s+"[^"]*" | !\d+ | !\{[^}]*\} | [%@$][-\w$.]+ | ![A-Z]\w+
    | (?P<key>"[^"]*")(?:=(?P<value>"[^"]*"))?
    | (?P<bundle>\[)[^\]]*\]
    | (?P<name>!?[a-z_][\w.]*)(?:\((?:[^()]|\([^()]*\))*\))?
    """,
    re.VERBOSE,
)
# How to link, call, lay out and tune code, and how to debug it; and promises to end, and to do
# nothing that we cannot read. No outcome depends on these. aliasing.py looks at !tbaa.
_HARMLESS = re.compile(
    r"""
      private|internal|external|common|appending|available_externally|(linkonce|weak)_odr|comdat
    | dso_\w+|(local_)?unnamed_addr|default|hidden|protected|dll(im|ex)port|thread_local
    | \w*cc|\w+_v?f?pcs|signext|zeroext|noext|inreg|sret|immarg|elementtype|nest|swift\w+
    | alwaysinline|inlinehint|noinline|opt(none|size|debug|forfuzzing)|minsize|cold|hot
    | uwtable|nounwind|ssp\w*|safestack|(no_?)?sanitize_\w+|noredzone|noimplicitfloat|alignstack
    | (no)?builtin|nonlazybind|nomerge|noduplicate|convergent|nocf_check|noprofile|vscale_range
    | nofree|nosync|nocallback|willreturn|mustprogress|dead_on_unwind|writable|!(tbaa[.\w]*)
    | attributes|!(dbg|prof|nontemporal|annotation|unpredictable|srcloc|nosanitize|llvm\.loop)
    """,
    re.VERBOSE,
)
# Of the attributes in quotes, only these say anything about a result.
_ON_FLOATS = re.compile(r"fp-math|fpmad|reciprocal-estimates")
_NO_CHANGE = ('"false"', '"ieee"', '"ieee,ieee"', "denormal_fpenv(ieee)")
_ALIGN = re.compile(r"\balign(?:\s+|\()(\d{1,10})")


def with_groups(entities: Entities, text: str) -> str:
    """With the attributes that each #0 stands for in its place."""

    def attributes(number: re.Match[str]) -> str:
        group = entities.by_kind["group"].get(number[1])
        return group.text.partition("=")[2] if group else ""

    return re.sub(r"#(\d+)", attributes, text)


def consequential(entities: Entities, texts: Iterable[str]) -> Iterator[str]:
    """The name of each attribute or attachment that can change what a function may do."""
    for word in _WORD.finditer(with_groups(entities, " ".join(texts))):
        if word["key"] and _ON_FLOATS.search(word["key"]) and word["value"] not in _NO_CHANGE:
            yield word["key"]
        elif word["bundle"]:
            yield "operand bundle"
        elif word["name"] and not _HARMLESS.fullmatch(word["name"]) and word[0] not in _NO_CHANGE:
            yield word["name"]


def stated_alignment(*texts: str) -> int | None:
    stated = _ALIGN.search(" ".join(texts))
    return checked_alignment(int(stated[1])) if stated else None


def checked_alignment(alignment: int) -> int:
    if alignment.bit_count() != 1:
        raise VectutorError(f"An alignment is a power of two, not {alignment}.")
    return alignment


def without_alignment(text: str) -> str:
    return _ALIGN.sub("", text)

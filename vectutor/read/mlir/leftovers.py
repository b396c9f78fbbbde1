"""What becomes of all that a reader did not ask for, so that nothing is read and ignored.

A keyword is part of its op, so one that is left over is refused. An attribute may be any tool's
note, so the Program only remembers it. Either passes if it is known to change no result.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lark import Token

from vectutor.support.errors import VectutorError

from .attributes import Attributes
from .syntax import Group, Item, cut, spell

HINT = "vectutor.element"  # to_mlir's note of an unsigned lane type, or of a pointee
_HARMLESS = {
    # Advice on speed.
    *("nontemporal", "no_inline", "weights", "branch_weights", "loop_annotation"),
    # How the code is called, linked or assembled.
    *("llvm.emit_c_interface", "llvm.linkage", "sym_visibility", "llvm.target_triple"),
    *("llvm.ident", "has_side_effects", "is_align_stack"),
    # What the rest of the op says too.
    *("iterator_types", "operandSegmentSizes", "operand_segment_sizes", HINT),
}


def dropped_attributes(attributes: Attributes, owner: str) -> list[str]:
    """Words for those that nobody read, and that could matter."""
    for name, value in attributes.unread.items():
        if _changes_layout(name, value):
            raise VectutorError(
                f"The {name} of {owner} is not supported: here an index has 64 bits, and memory "
                "is little-endian."
            )
    unknown = (name for name in attributes.unread if name not in _HARMLESS)
    return [f"the attribute {name} of {owner}" for name in unknown]


def _changes_layout(name: str, value: Sequence[Item]) -> bool:
    if name == "llvm.data_layout":
        return spell(value).startswith('"E')
    words = list(_tokens(value)) if name == "dlti.dl_spec" else []
    widths = {words[at + 2] for at, word in enumerate(words[:-2]) if word == "index"}
    return '"big"' in words or bool(widths - {"64"})


def _tokens(items: Sequence[Item]) -> Iterator[str]:
    for item in items:
        if isinstance(item, Group):
            yield from _tokens(item.items)
        elif isinstance(item, Token):
            yield str(item)


def refuse_keywords(head: Sequence[Item], heeded: set[str], owner: str) -> None:
    before, after = cut(head, "->")
    for item in (*before, *after[1:]):  # a type follows the arrow
        is_keyword = isinstance(item, Token) and item.type == "WORD"
        if is_keyword and item not in heeded and item not in _HARMLESS:
            raise VectutorError(f"`{item}` is unknown or not supported in {owner}.")

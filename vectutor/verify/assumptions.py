"""What a verdict takes for granted, in words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from vectutor.core import access, moves
from vectutor.core.origin import Data
from vectutor.core.primitive import Node
from vectutor.core.text import vec_text
from vectutor.core.value import Vec
from vectutor.ir.control_flow import functions
from vectutor.ir.program import Program
from vectutor.verify.symbolic.semantics import FLOAT_OPERATIONS

from .signature import Signature, Slot


def nodes(program: Program) -> Iterator[Node]:
    recipes = {op.recipe: None for function in functions(program) for op in function.ops}
    return (node for recipe in recipes for node in recipe.nodes)


def nan_rules(signature: Signature) -> set[str]:
    every = (node for program in signature.programs for node in nodes(program))
    return {node.attribute for node in every if node.primitive in FLOAT_OPERATIONS}


def assumptions(signature: Signature, any_nan: bool) -> tuple[str, ...]:
    return tuple(_sentences(signature, any_nan))


def _sentences(signature: Signature, any_nan: bool) -> Iterator[str]:
    shared = [slot for slot in signature.slots if not slot.captured]
    for slot in shared:
        if slot.fixed and not slot.element.pointee:
            yield f"{slot.name} = {vec_text(Vec(slot.type, Data.marked(slot.example)))}"
        elif slot.fixed and slot.address is None and (place := _place(signature, slot)):
            yield f"{slot.name} = {place}"
    buffers = [slot for slot in shared if slot.address is not None]
    reads_addresses = any(map(_reads_addresses, signature.programs))
    if buffers:
        sizes = _listed(f"{slot.name} holds {slot.type}" for slot in buffers)
        apart = "each" if len(buffers) > 1 else "and is"
        smallest = min(slot.element.size for slot in buffers)
        matters = reads_addresses or max(map(_alignment, signature.programs)) > smallest
        yield f"{sizes}, {apart} 64-byte aligned" if matters else sizes
    if len(buffers) > 1:
        yield f"{_listed(slot.name for slot in buffers)} do not overlap"
    if reads_addresses:
        yield "the buffers lie far apart, at round addresses"
    captured = [slot for slot in signature.slots if slot.captured]
    if known := {slot.name: None for slot in captured if slot.fixed and not slot.blank}:
        yield f"{_listed(known)} {'starts' if len(known) == 1 else 'start'} as initialised"
    if own := {slot.name: None for slot in captured if slot.private}:
        yield f"nothing looks at {_listed(own)} afterwards"
    if any_nan:
        yield "it does not matter which NaN an operation gives"


def _place(signature: Signature, pointer: Slot) -> str:
    """Where in its buffer a pointer is held, unless that is the start."""
    for slot in signature.slots:
        offset = int(pointer.example[0]) - (slot.address or 0)
        if slot.address and 0 < offset <= slot.size:
            elements, spare = divmod(offset, slot.element.size)
            return f"{slot.name} + {f'{offset} bytes' if spare else elements}"
    return ""


def _alignment(program: Program) -> int:
    """The most that any load or store asks of its address."""
    accesses = (
        each for each in nodes(program) if each.primitive in (access.GATHER, access.SCATTER)
    )
    return max((each.attribute for each in accesses), default=1)


def _reads_addresses(program: Program) -> bool:
    return any(
        node.operands[0].element.pointee and not node.type.element.pointee
        for node in nodes(program)
        if node.primitive is moves.BITCAST or (node.primitive.lanewise and node.operands)
    )


def _listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last

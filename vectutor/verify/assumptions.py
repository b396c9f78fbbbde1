"""What a verdict takes for granted, in words."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from vectutor.core import access, moves
from vectutor.core.origin import Data
from vectutor.core.text import vec_text
from vectutor.core.value import Vec
from vectutor.ir.control_flow import nodes
from vectutor.ir.program import Program
from vectutor.support.words import listed

from .rules import Rules
from .signature import Signature
from .slots import Slot


def assumptions(signature: Signature, rules: Rules, swept: Collection[int] = ()) -> Iterator[str]:
    """`swept` has the slots that the headline speaks of."""
    arguments = [
        slot
        for number, slot in enumerate(signature.slots)
        if number not in swept and (not slot.captured or number < len(signature.parameters))
    ]
    for slot in (each for each in arguments if each.fixed and not each.blank):
        if not slot.element.pointee:
            yield f"{slot.name} = {vec_text(Vec(slot.type, Data.marked(slot.example)))}"
        elif not slot.window and (place := _place(signature, slot)):
            yield f"{slot.name} = {place}"
    yield from signature.assumed
    if signature.precondition:
        yield "the precondition holds"
    yield from _of_buffers(signature, [slot for slot in arguments if slot.window], bool(swept))
    captured = [slot for slot in signature.slots if slot.captured and not slot.is_constant]
    if known := {slot.name: None for slot in captured if slot.fixed and not slot.blank}:
        yield f"{listed(known)} {'starts' if len(known) == 1 else 'start'} as initialised"
    if own := {slot.name: None for slot in captured if slot.private}:
        yield f"nothing looks at {listed(own)} afterwards"
    if rules.nans == "any":
        yield "it does not matter which NaN an operation gives"
    p, q = signature.programs
    if p.target and p.target == q.target:
        yield f"both are compiled for {p.target}"


def _of_buffers(signature: Signature, buffers: list[Slot], is_sweep: bool) -> Iterator[str]:
    p, reads_addresses = signature.names[0], any(map(_reads_addresses, signature.programs))
    measured = [slot for slot in buffers if is_sweep and slot.is_measured]
    if measured:
        verb = "is" if len(measured) == 1 else "are"
        yield f"{listed(slot.name for slot in measured)} {verb} just as large as {p} needs"
    if sized := [slot for slot in buffers if slot not in measured]:
        sizes = listed(f"{slot.name} holds {slot.type}" for slot in sized)
        apart = "each" if len(sized) > 1 else "and is"
        smallest = min(slot.element.size for slot in sized)
        matters = reads_addresses or max(map(_alignment, signature.programs)) > smallest
        is_aligned = not any(slot.is_made_up for slot in sized)
        yield f"{sizes}, {apart} 64-byte aligned" if matters and is_aligned else sizes
    for number, slot in enumerate(signature.parameters):
        promised = max(signature.contract(0, number).alignment or 1, slot.element.size)
        if slot.is_made_up and (slot.alignment or 0) > promised:
            yield f"{slot.name} is aligned to {slot.alignment} bytes, as {p} needs"
    if len(buffers) > 1:
        yield f"{listed(slot.name for slot in buffers)} do not overlap"
        if reads_addresses:  # as the optimiser's own checks on overlap do
            yield "the buffers lie far apart"


def _place(signature: Signature, pointer: Slot) -> str:
    """Where a pointer is held."""
    for slot in signature.slots:
        offset = int(pointer.example[0]) - slot.address
        if slot.window and 0 <= offset <= slot.size:
            elements, spare = divmod(offset, slot.element.size)
            place = f"{slot.name} + {f'{offset} bytes' if spare else elements}"
            return place if offset else slot.name * (slot.name != pointer.name)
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

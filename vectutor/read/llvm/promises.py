"""Attributes and metadata that promise something, as clauses and contracts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from vectutor.core.op import Op
from vectutor.core.value import Value
from vectutor.ir.builder import Builder
from vectutor.ir.clauses import Clause, Contract, Position, Touch
from vectutor.isa import clauses
from vectutor.read.llvm.attributes import stated_alignment, with_groups
from vectutor.read.llvm.entities import Entities
from vectutor.read.llvm.syntax import parser

_INTEGER = re.compile(r"(?<![\w!])-?\d{1,40}\b")
_METADATA = re.compile(r"!(range|noundef|nonnull)\s+(!\d+|!\{[^}]*\})")
_TOUCHES = {"none": Touch(0), "read": Touch.READ, "write": Touch.WRITE, "readwrite": ~Touch(0)}
_ONLY = {"readnone": Touch(0), "readonly": Touch.READ, "writeonly": Touch.WRITE}
_CLASS_BITS = ("snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf")
_MOST_INITIALISED = 4096  # bytes that are checked one by one
_FAULTS = clauses.noundef, clauses.dereferenceable, clauses.dereferenceable_or_null
_FOR_THE_CONTRACT = {"noalias", "byval", "sret", "initializes", *_ONLY}


def _name(attribute: str) -> str:
    return re.split(r"[\s(]", attribute)[0]


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(map(int, _INTEGER.findall(text)))


def _float_classes(attribute: str) -> int:
    """`inf` is ninf and pinf, and so on."""
    words = set(re.findall(r"\w+", attribute))
    chosen = [not words.isdisjoint([name, name[1:], "all"]) for name in _CLASS_BITS]
    return sum(on << bit for bit, on in enumerate(chosen)) | sum(_numbers(attribute))


def _clause(attribute: str) -> Clause | None:
    value, numbers = Position(0), _numbers(attribute)
    match _name(attribute):
        case "range" if numbers and len(numbers) % 2 == 0:
            return Clause(clauses.in_range, (value, numbers))
        case "nofpclass":
            return Clause(clauses.nofpclass, (value, _float_classes(attribute)))
        case "nonnull":
            return Clause(clauses.nonnull)
        case "align" if numbers:
            return Clause(clauses.aligned_pointer, (value, stated_alignment(attribute)))
        case "dereferenceable" if numbers:
            return Clause(clauses.dereferenceable, (value, numbers[0]))
        case "dereferenceable_or_null" if numbers:
            return Clause(clauses.dereferenceable_or_null, (value, numbers[0]))
        case "noundef":
            return Clause(clauses.noundef)
    return None


def _fits(clause: Clause, value: Value) -> bool:
    """A row of i64 may be one wider integer, and an aggregate has parts of every kind."""
    if clause.instruction is clauses.in_range:
        return value.element.is_integer and not (value.shape and value.element.bits == 64)
    if clause.instruction is clauses.nofpclass:
        return value.element.is_float
    return clause.instruction is clauses.noundef or bool(value.element.pointee)


def clauses_of(
    attributes: Iterable[str], parts: Sequence[Value]
) -> tuple[tuple[Clause, ...], list[str]]:
    """The clauses for each part of a value, and the attributes that have none."""
    found, others = [], []
    for attribute in attributes:
        clause = _clause(attribute)
        if clause and all(_fits(clause, part) for part in parts):
            found.append(clause)
        else:
            others.append(attribute)
    # Poison comes first, since the others make a fault of it.
    return tuple(sorted(found, key=lambda clause: clause.instruction in _FAULTS)), others


def as_attributes(entities: Entities, notes: str) -> tuple[list[str], str]:
    """The metadata that says what an attribute would, as that attribute; and the other notes."""
    attributes = []
    for name, node in _METADATA.findall(notes):
        entity = entities.by_kind["metadata"].get(node[1:])
        attributes.append(f"{name}({entity.text.partition('=')[2] if entity else node})")
    return attributes, _METADATA.sub("", notes)


def contract_of(entities: Entities, attributes: Sequence[str]) -> tuple[Contract, list[str]]:
    """What the attributes of a parameter say about its memory, and those that are about more."""
    named = {_name(attribute): attribute for attribute in attributes}
    ends = _numbers(named.get("initializes", ""))
    is_long = max(map(abs, ends), default=0) > _MOST_INITIALISED
    ranges = () if is_long else map(range, ends[::2], ends[1::2])
    contract = Contract(
        alignment=stated_alignment(*attributes) or 1,
        is_restrict=not named.keys().isdisjoint(["noalias", "byval"]),
        is_writable=not named.keys().isdisjoint(["writable", "byval"]),
        is_private="dead_on_return" in attributes or "byval" in named,
        is_blank="sret" in named,
        allowed=next((touch for word, touch in _ONLY.items() if word in named), ~Touch(0)),
        initialised=frozenset(byte for each in ranges for byte in each),
    )
    others = [attribute for attribute in attributes if _name(attribute) not in _FOR_THE_CONTRACT]
    others = [attribute for attribute in others if attribute != "dead_on_return"]  # with no size
    others += ["initializes"] if is_long else []
    for word in ("byval", "sret"):
        if written := named.get(word, "")[len(word) + 1 : -1]:
            size = entities.resolve(entities.source.parse(parser(), written, "type")).size
            others.append(f"dereferenceable({size})")
    return contract, others


def heed_effects(entities: Entities, builder: Builder, notes: str) -> str:
    """Note what a function may do to memory, and give its other attributes."""
    notes, program = with_groups(entities, notes), builder.program
    pattern = r"\bmemory\(([^)]*)\)|\b(readnone|readonly|writeonly)\b"
    for listed, word in re.findall(pattern, notes):
        said = dict(re.findall(r"(?:(\w+)\s*:\s*)?(\w+)", listed))
        program.on_globals = _ONLY[word] if word else _TOUCHES.get(said.get("", ""), Touch(0))
        on_arguments = _TOUCHES.get(said.get("argmem", ""), program.on_globals)
        for number, contract in program.contracts.items():
            program.contracts[number] = replace(contract, allowed=contract.allowed & on_arguments)
    return re.sub(pattern, "", notes)


def promise_aligned(
    builder: Builder, pointer: Value, alignment: int, mask: Value | None = None
) -> None:
    """For the access that was just emitted, whose alignment a run does not check."""
    blocks = builder.block, *reversed(builder.program.blocks)  # a long copy is a loop
    ops = (op for block in blocks for op in reversed(block.ops) if isinstance(op, Op))
    op = next((op for op in ops if any(each is pointer for each in op.operands)), None)
    if op is None:
        builder.drop("align")
    else:
        builder.add_clause(op, clauses.align, pointer, alignment, mask)

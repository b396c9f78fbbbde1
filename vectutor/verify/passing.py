"""Undoes a calling convention, so that a C function takes and gives the values of its partner.

C passes a large struct by a pointer to a copy, and a small vector as a double. Either way the bytes
are those of the declared object, in which a value lies as `support/c_layout.py` says.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from vectutor.core import access, lifetime
from vectutor.core.arithmetic import convert
from vectutor.core.instruction import Instruction, instruction
from vectutor.core.moves import bitcast, move
from vectutor.core.op import Op
from vectutor.core.origin import ZERO
from vectutor.core.parameters import Parameter
from vectutor.core.value import Value, constant
from vectutor.ir.clauses import Contract
from vectutor.ir.program import Program, Return
from vectutor.support.c_layout import CDeclaration, CPart, padded, row_lanes, size_in_c
from vectutor.support.types import I1, I64, U8, Array, Element, Type

_ALIGNMENT = 64  # enough for any vector
_VALUES, _TYPES, _STARTS = Parameter("values"), Parameter("types"), Parameter("starts")


def _places(type: Type) -> Array:
    row, lanes = row_lanes(type), np.arange(type.lanes)
    return lanes // row * padded(row) + lanes % row


def _bytes(value: Value) -> Value:
    """Those of its C object."""
    type, size = value.type, value.element.size
    bits = bitcast(value, Element.integer(type.element.bits, False), (type.lanes,))
    whole = np.full(size_in_c(type) // size, ZERO)
    whole[_places(type)] = np.arange(type.lanes)
    return bitcast(move(lambda _: whole, convert(bits, Element.integer(8 * size, False))), U8)


def _value(bytes: Value, start: int, type: Type) -> Value:
    """The reverse. A register may reach past the end of the object."""
    size, element = size_in_c(type), type.element
    own = move(lambda ids: np.pad(ids, (0, size), constant_values=ZERO)[start:][:size], bytes)
    lanes = bitcast(own, Element.integer(8 * element.size, False))
    bits = convert(
        move(lambda ids: ids[_places(type)], lanes), Element.integer(element.bits, False)
    )
    return bitcast(bits, *type)


@instruction("registers", _VALUES, _TYPES, _STARTS, kind="cast", quiet=True)
def _recut(values: Sequence[Value], types: Sequence[Type], starts: Sequence[int]) -> list[Value]:
    """Read the same bytes as other values; nothing moves."""

    def laid_out(*parts: Array) -> Array:
        ends = _ends([value.type for value in values])
        whole = np.full(ends[-1], ZERO)
        for part, end in zip(parts, ends, strict=True):
            whole[end - len(part) : end] = part
        return whole

    bytes = move(laid_out, *map(_bytes, values))
    return [_value(bytes, start, type) for start, type in zip(starts, types, strict=True)]


@instruction("copy", _VALUES, _TYPES, Parameter("size"), kind="address", quiet=True)
def _room(values: Sequence[Value], types: Sequence[Type], size: int) -> Value:
    """Make room on the stack for an argument, and put it there; or for a result."""
    allocation = lifetime.Allocation(U8, "a copy" if values else "the result", _ALIGNMENT, "stack")
    pointer = lifetime.allocate(allocation, constant(size, I64))
    for value in values:
        access.store(pointer, _bytes(value))
    return bitcast(pointer, types[0].element)


@instruction("result", _VALUES, _TYPES, _STARTS, kind="load", quiet=True)
def _loaded(values: Sequence[Value], types: Sequence[Type], starts: Sequence[int]) -> list[Value]:
    """Take the result from where it was put."""
    places = (access.advance(values[0], constant(start, I64)) for start in starts)
    return [
        _value(access.load(place, Type(U8, (size_in_c(type),))), 0, type)
        for place, type in zip(places, types, strict=True)
    ]


def _ends(types: Sequence[Type]) -> list[int]:
    """Where each register of one object ends, since each is aligned to its size."""
    ends = [0]
    for size in map(size_in_c, types):
        ends.append(ends[-1] + -ends[-1] % size + size)
    return ends[1:]


def _op(what: Instruction[Any], values: Sequence[Value], results: Sequence[Value], how: Any) -> Op:
    arguments = tuple(values), tuple(result.type for result in results), how
    return Op(what, arguments, tuple(results), quiet=True)


def is_packed(*pair: Type) -> bool:
    """Whether one is a mask, and the other a number with a bit for each lane: a `__mmask16`."""
    number, mask = sorted(pair, key=lambda type: type.lanes)
    is_whole = number.element.is_integer and number.element.fills_bytes and not number.shape
    return is_whole and mask == Type(I1, (number.bits,))


def _as_declared(part: CPart, type: Type) -> Type:
    if part.has_lanes or part.size not in (1, 2, 4, 8):
        return type
    number = Type(Element.integer(8 * part.size, signed=False))
    return number if is_packed(type, number) else type


def _holds(part: CPart, type: Type) -> bool:
    return part.size == size_in_c(type) and part.has_lanes == bool(type.shape)


def _is_native(type: Type) -> bool:
    """Whether it is a scalar that C has, and passes as it is."""
    return not type.shape and type.element.name != "bf16" and type.bits in (1, 8, 16, 32, 64)


def pass_as(model: Program, c: Program) -> None:
    """Change c, which is a copy, wherever it declares objects that hold the values of the model."""
    declared = c.declaration
    if declared is None or len(declared.parameters) != len(model.inputs):
        return
    types = model.result_types
    parts = declared.members if len(types) > 1 else (declared.result,)
    is_in_memory = c.contract(0).is_blank
    gives = len(parts) == len(types)
    types = tuple(map(_as_declared, parts, types))
    gives &= all(map(_holds, parts, types))
    if gives and (len(types) > 1 or not _is_native(types[0])):
        _pass_results(c, types, tuple(part.offset for part in parts))
    elif is_in_memory:
        return
    _pass_inputs(model, c, declared)


def _pass_results(c: Program, types: Sequence[Type], starts: tuple[int, ...]) -> None:
    is_in_memory = c.contract(0).is_blank
    for block in c.blocks:
        if isinstance(block.end, Return) and (block.end.operands or is_in_memory):
            what, given = (_loaded, c.inputs[:1]) if is_in_memory else (_recut, block.end.operands)
            block.ops.append(op := _op(what, given, [*map(Value, types)], starts))
            block.end = Return(op.results)


def _pass_inputs(model: Program, c: Program, declared: CDeclaration) -> None:
    inputs, examples, contracts = list[Value](), dict[str, Any](), dict[int, Contract]()
    own, at = [*c.examples.items()], int(c.contract(0).is_blank)
    ops = [_op(_room, [], c.inputs[:1], declared.result.size)] if at else []
    given = zip(model.inputs, model.examples.items(), declared.parameters, strict=True)
    for value, (key, example), part in given:
        is_copy = part.has_lanes and c.contract(at).is_private
        ends = _ends([each.type for each in c.inputs[at:]])
        count = 1 if is_copy else sum(end < part.size for end in ends) + 1
        first, registers, at = at, c.inputs[at : at + count], at + count
        is_same = [each.type for each in registers] in ([], [value.type])
        if is_same or _is_native(value.type) or not _holds(part, value.type):
            contracts |= {len(inputs) + i: c.contract(first + i) for i in range(count)}
            examples |= own[first:at]
            inputs += registers
            continue
        inputs.append(Value(value.type, value.name))
        starts = tuple(end - size_in_c(x.type) for end, x in zip(ends, registers, strict=False))
        what, how = (_room, part.size) if is_copy else (_recut, starts)
        ops.append(_op(what, inputs[-1:], registers, how))
        examples[f"{key} of {model.name}"] = example
        c.guessed |= {f"{key} of {model.name}"}
    c.blocks[0].ops[:0] = ops
    c.inputs[:], c.examples, c.contracts = inputs, examples, contracts

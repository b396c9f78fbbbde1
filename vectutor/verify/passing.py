"""Undoes a calling convention, so that a C function takes and gives the values of its partner.

C passes a large struct by a pointer to a copy, and a small vector as a double. Either way the bytes
are those of the declared object, in which a value lies as `support/c_layout.py` says. No bit of an
object is overlooked: an argument's padding is one more input, and a result is compared whole.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from vectutor.core import access, lifetime
from vectutor.core.arithmetic import convert
from vectutor.core.instruction import Instruction, instruction
from vectutor.core.moves import bitcast, move
from vectutor.core.op import Op
from vectutor.core.origin import UNDEFINED, ZERO
from vectutor.core.parameters import Parameter
from vectutor.core.value import Value, constant, filled
from vectutor.ir.clauses import Contract
from vectutor.ir.program import Program, Return
from vectutor.support.c_layout import CDeclaration, CPart, padded, row_lanes
from vectutor.support.types import I1, I64, U8, Array, Element, Type

_VALUES, _TYPES, _STARTS = Parameter("values"), Parameter("types"), Parameter("starts")


def _in_c(type: Type) -> Type:
    """With its padding, and with lanes of whole bytes."""
    element, shape, row = type.element, type.shape, row_lanes(type)
    element = element if element.fills_bytes else Element.integer(8 * element.size, False)
    if padded(row) > row:
        shape = (*shape[:-1], padded(row)) if shape[-1] == row else (padded(row),)
    return Type(element, shape)


def _size(type: Type) -> int:
    return _in_c(type).bits // 8


def _held_as(part: CPart, type: Type) -> Type | None:
    """What all the bits of a C object are, if it can hold such a value."""
    if not part.has_lanes and type == Type(I1, (8 * part.size,)):  # as a __mmask16 does
        return type
    is_held = part.size == _size(type) and part.has_lanes == bool(type.shape)
    return _in_c(type) if is_held else None


@instruction("widen", _VALUES, _TYPES, kind="cast", quiet=True)
def _widen(values: Sequence[Value], types: Sequence[Type]) -> Value:
    """Lay a value out as C does. Its padding is a second value, or else undefined."""
    (value, *padding), (type,) = values, types
    if value.element is not type.element:
        value = convert(bitcast(value, Element.integer(value.element.bits, False)), type.element)
    row = row_lanes(value.type)

    def laid_out(own: Array, spare: Array | None = None) -> Array:
        whole = np.full((own.size // row, type.lanes * row // own.size), UNDEFINED)
        whole[:, :row] = own.reshape(-1, row)
        if spare is not None:
            whole[:, row:] = spare.reshape(len(whole), -1)
        return whole.reshape(type.shape)

    return move(laid_out, value, *padding)


def _bytes(value: Value) -> Value:
    return bitcast(value, U8, (value.type.bits // 8,))


@instruction("to_registers", _VALUES, _TYPES, kind="cast", quiet=True)
def _to_registers(values: Sequence[Value], types: Sequence[Type]) -> list[Value]:
    """Cut an object into registers, of which the last may reach past its end."""
    ends, registers = _ends(types), []
    whole = move(lambda ids: np.pad(ids, (0, ends[-1]), constant_values=ZERO), _bytes(*values))
    for type, end in zip(types, ends, strict=True):
        bits = bitcast(
            whole[end - _size(type) : end], Element.integer(8 * type.element.size, False)
        )
        bits = convert(bits[: type.lanes], Element.integer(type.element.bits, False))
        registers.append(bitcast(bits, *type))
    return registers


@instruction("from_registers", _VALUES, _TYPES, _STARTS, kind="cast", quiet=True)
def _from_registers(
    values: Sequence[Value], types: Sequence[Type], starts: Sequence[int]
) -> list[Value]:
    """Take the members of an object out of its registers."""
    ends = _ends([value.type for value in values])

    def laid_out(*parts: Array) -> Array:
        whole = np.full(ends[-1], UNDEFINED)
        for part, end in zip(parts, ends, strict=True):
            whole[end - len(part) : end] = part
        return whole

    whole = move(laid_out, *(_bytes(_widen.body([x], [_in_c(x.type)])) for x in values))
    pairs = zip(starts, types, strict=True)
    return [bitcast(whole[start : start + type.bits // 8], *type) for start, type in pairs]


@instruction(
    "to_stack", _VALUES, _TYPES, Parameter("size"), Parameter("align"), kind="address", quiet=True
)
def _to_stack(values: Sequence[Value], types: Sequence[Type], size: int, align: int) -> Value:
    """Make room on the stack for an argument, and put it there; or for a result."""
    allocation = lifetime.Allocation(U8, "a copy" if values else "the result", align, "stack")
    pointer = lifetime.allocate(allocation, constant(size, I64))
    for value in values:
        access.store(pointer, _bytes(value))
    return bitcast(pointer, types[0].element)


@instruction("from_stack", _VALUES, _TYPES, _STARTS, kind="load", quiet=True)
def _from_stack(
    values: Sequence[Value], types: Sequence[Type], starts: Sequence[int]
) -> list[Value]:
    """Take the result from where it was put."""
    places = (access.advance(values[0], constant(start, I64)) for start in starts)
    return [
        bitcast(access.load(place, Type(U8, (type.bits // 8,))), *type)
        for place, type in zip(places, types, strict=True)
    ]


def _ends(types: Sequence[Type]) -> list[int]:
    """Where each register of one object ends, since each is aligned to its size."""
    ends = [0]
    for size in map(_size, types):
        ends.append(ends[-1] + -ends[-1] % size + size)
    return ends[1:]


def _op(what: Instruction[Any], values: Sequence[Value], results: Sequence[Value], *how: Any) -> Op:
    arguments = tuple(values), tuple(result.type for result in results), *how
    return Op(what, arguments, tuple(results), quiet=True)


def _widened(values: Sequence[Value], type: Type, ops: list[Op]) -> Value:
    if values[0].type == type:
        return values[0]
    ops.append(_op(_widen, values, [wide := Value(type)]))
    return wide


def _is_native(type: Type) -> bool:
    """Whether it is a scalar that C has, and passes as it is."""
    return not type.shape and type.element.name != "bf16" and type.bits in (1, 8, 16, 32, 64)


class _Passed(NamedTuple):
    part: CPart
    positions: range  # among the C function's inputs
    is_copy: bool  # it is a pointer to the object


def pass_as(model: Program, c: Program) -> list[str]:
    """Change both copies, wherever c declares objects that hold the values of the model.

    The result has what that takes for granted, in words.
    """
    if c.declaration is None:
        return []
    arguments = _arguments(c, c.declaration)
    if arguments is None or len(arguments) != len(model.inputs):
        return []
    lanes = sum(type.lanes for type in model.result_types)
    if not _pass_results(model, c, c.declaration) and c.contract(0).is_blank:
        return []
    assumed = _pass_inputs(model, c, arguments, c.declaration.result)
    if sum(type.lanes for type in model.result_types) > lanes:
        assumed.append("the lanes that C adds to a row of the result are padding")
    return assumed


def _arguments(c: Program, declared: CDeclaration) -> list[_Passed] | None:
    """None if the sizes do not account for the inputs, as with an empty struct."""
    found, at = [], int(c.contract(0).is_blank)
    for part in declared.parameters:
        is_copy = part.has_lanes and c.contract(at).is_private
        ends = _ends([each.type for each in c.inputs[at:]])
        count = 1 if is_copy else sum(end < part.size for end in ends) + 1
        found.append(_Passed(part, range(at, at + count), is_copy))
        at += count
    return found if at == len(c.inputs) else None


def _pass_results(model: Program, c: Program, declared: CDeclaration) -> bool:
    own, is_in_memory = model.result_types, c.contract(0).is_blank
    parts = declared.members if len(own) > 1 else (declared.result,)
    types = [type for type in map(_held_as, parts, own) if type]
    if not len(types) == len(parts) == len(own) or (len(own) == 1 and _is_native(own[0])):
        return False
    reach = max(_ends(c.result_types), default=0)
    if not is_in_memory and any(part.offset + part.size > reach for part in parts):
        return False  # then a register does not follow straight on from the one before
    starts = tuple(part.offset for part in parts)
    for block in c.blocks:
        if isinstance(block.end, Return) and (block.end.operands or is_in_memory):
            what = _from_stack if is_in_memory else _from_registers
            given = c.inputs[:1] if is_in_memory else block.end.operands
            block.ops.append(op := _op(what, given, [*map(Value, types)], starts))
            block.end = Return(op.results)
    for block in model.blocks:
        if isinstance(block.end, Return) and block.end.operands:
            ops, pairs = list[Op](), zip(block.end.operands, types, strict=True)
            block.end = Return(tuple(_widened([value], type, ops) for value, type in pairs))
            block.ops += ops
    return True


def _pass_inputs(model: Program, c: Program, arguments: list[_Passed], result: CPart) -> list[str]:
    def on_the_stack(values: Sequence[Value], part: CPart, at: int) -> Op:
        alignment = max(part.alignment, c.contract(at).alignment or 1)
        return _op(_to_stack, values, [c.inputs[at]], part.size, alignment)

    inputs, examples, contracts = list[Value](), dict[str, Any](), dict[int, Contract]()
    own, paddings, assumed = [*c.examples.items()], list[Value](), []
    ops = [on_the_stack([], result, 0)] if c.contract(0).is_blank else []
    given = zip(model.inputs, model.examples.items(), arguments, strict=True)
    for value, (key, example), (part, positions, is_copy) in given:
        registers, type = [c.inputs[at] for at in positions], _held_as(part, value.type)
        if not type or _is_native(value.type) or [x.type for x in registers] == [value.type]:
            contracts |= {len(inputs) + i: c.contract(at) for i, at in enumerate(positions)}
            examples |= (own[at] for at in positions)
            inputs += registers
            continue
        name, spare = value.name or key, type.lanes - value.type.lanes
        inputs.append(Value(value.type, value.name))
        examples[f"{key} of {model.name}"] = example
        c.guessed |= {f"{key} of {model.name}"}
        padding = [Value(Type(type.element, (spare,)), f"the padding of {name}")] if spare else []
        paddings += padding
        whole = _widened([inputs[-1], *padding], type, ops)
        if is_copy:
            ops.append(on_the_stack([whole], part, positions[0]))
        else:
            ops.append(_op(_to_registers, [whole], registers))
        if type.element is not value.element:
            assumed.append(f"C gets each {value.element} of {name} zero-extended to {type.element}")
    c.blocks[0].ops[:0] = ops
    c.inputs[:], c.examples, c.contracts = inputs, examples, contracts
    for padding_input in paddings:
        for program, input in ((c, padding_input), (model, Value(padding_input.type))):
            input.name = name = str(padding_input.name)
            program.inputs.append(input)
            program.examples = {**program.examples, name: filled(input.type, ZERO)}
            program.guessed |= {name}
    return assumed

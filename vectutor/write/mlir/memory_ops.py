"""The instructions on memory that MLIR has an op for, as long as the pointer is into a memref."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from vectutor import vector
from vectutor.core import indexing
from vectutor.core.op import Op
from vectutor.core.value import Value, constant
from vectutor.isa.parameters import Numbers
from vectutor.isa.vector import runtime
from vectutor.isa.vector.alignment import plain_form
from vectutor.support.types import I64, Shape, Type

from .body import FunctionBody, MemrefPlace, MlirValue, is_known
from .primitives import convert
from .spelling import aligned, dimensions_text, element_text, listed, string_text, type_text
from .vector_ops import Results, WriterTable, emit

NATIVE = WriterTable()
writes = NATIVE.writes
NATIVE_ALIGNED = WriterTable()  # those that can also state an alignment


def _place(body: FunctionBody, base: Value, *lanes: Value) -> MemrefPlace | None:
    """None also for lanes of less than a byte, which MLIR packs in memory and we do not."""
    found = body.get(base)
    packed = any(v.shape and not v.element.fills_bytes for v in lanes)
    return found if isinstance(found, MemrefPlace) and not packed else None


def _moved(body: FunctionBody, place: MemrefPlace, steps: Value, op: str = "addi") -> MemrefPlace:
    if is_known(steps) and isinstance(place.offset, int):
        return replace(place, offset=place.offset + int(steps) * (1 if op == "addi" else -1))
    distance = convert(body, body.named(steps), I64)
    if place.offset != 0 or op != "addi":
        start = place.offset
        start = body.number(start, Type(I64)) if isinstance(start, int) else start
        distance = body.emit(Type(I64), f"arith.{op} {start}, {distance} : i64")
    return replace(place, offset=distance)


@writes(indexing.forward, indexing.back)
def _pointer_arithmetic(body: FunctionBody, op: Op, base: Value, steps: Value) -> Results:
    if not (place := _place(body, base)) or steps.shape:
        return None
    return [_moved(body, place, steps, "addi" if op.instruction is indexing.forward else "subi")]


@writes(indexing.load, indexing.store)
def _element(
    body: FunctionBody, op: Op, base: Value, index: Value, value: Value | None = None
) -> Results:
    if not (place := _place(body, base)) or index.shape:
        return None
    where, memref = body.flat_place(_moved(body, place, index))
    access = "load" if value is None else f"store {body.named(value)},"
    return emit(body, op, f"memref.{access} {where} : {memref}")


def _view(
    body: FunctionBody, place: MemrefPlace, sizes: Numbers, strides: Numbers | None
) -> tuple[str, str] | None:
    """A memref that starts at the place and has this layout, and its type."""
    sizes, strides = (tuple(map(_plain, numbers or ())) for numbers in (sizes, strides))
    if not strides and all(isinstance(size, int) for size in sizes[1:]):
        strides = tuple(math.prod(sizes[axis + 1 :]) for axis in range(len(sizes)))
    if not strides or not isinstance(strides[-1], int):
        return None
    if all(isinstance(number, int) for number in (*sizes, *strides)) and sizes == place.extent:
        dense = all(strides[i] == math.prod(sizes[i + 1 :]) for i in range(len(sizes)))
        if dense and place.offset == 0:
            return place.memref, place.spelt

    def given(numbers: Any) -> str:
        return listed(each if isinstance(each, int) else body.index(each) for each in numbers)

    def static(numbers: Any) -> list[int | str]:
        return [each if isinstance(each, int) else "?" for each in numbers]

    offset = [place.offset if not isinstance(place.offset, int) or place.offset >= 0 else None]
    if offset == [None]:
        return None
    layout = f"strided<[{listed(static(strides))}], offset: {static(offset)[0]}>"
    type = f"memref<{dimensions_text(static(sizes))}{element_text(place.element)}, {layout}>"
    how = f"offset: [{given(offset)}], sizes: [{given(sizes)}], strides: [{given(strides)}]"
    return body.once(
        f"memref.reinterpret_cast {place.memref} to {how} : {place.spelt} to {type}"
    ), type


def _plain(number: int | Value) -> int | Value:
    return int(number) if is_known(number) else number


def _is_unit(strides: Numbers | None) -> bool:
    last = _plain(strides[-1]) if strides else 1
    return isinstance(last, int) and last == 1


def _as_transfer(shape: Shape, sizes: Any, strides: Any) -> tuple[Any, ...]:
    """MLIR cannot lower an n-D load or store, but a transfer that stays in bounds is the same."""
    rank = len(shape)
    sizes = tuple(map(_plain, sizes[-rank:])) if sizes and len(sizes) >= rank else shape
    if all(isinstance(size, int) for size in sizes):  # a row of a load may run on into the next
        strides = strides or tuple(math.prod(sizes[axis + 1 :]) for axis in range(rank))
        sizes = tuple(map(max, sizes, shape))
    elif strides:
        sizes = shape
    return None, None, sizes, strides and strides[-rank:], (True,) * rank


@writes(vector.load)
def _load(
    body: FunctionBody, op: Op, base: Value, shape: Shape, sizes: Any, strides: Any
) -> Results:
    if not (place := _place(body, base, *op.results)) or not shape or not _is_unit(strides):
        return None
    if len(shape) > 1:
        how, unused = _as_transfer(shape, sizes, strides), constant(0, place.element)
        return _read(body, op, base, (0,) * len(shape), shape, unused, *how)
    where, memref = body.flat_place(place)
    return emit(body, op, f"vector.load {where} : {memref}, RESULT")


@writes(vector.store)
def _store(
    body: FunctionBody, op: Op, value: Value, base: Value, sizes: Any, strides: Any
) -> Results:
    if not (place := _place(body, base, value)) or not value.shape or not _is_unit(strides):
        return None
    if len(value.shape) > 1:
        how = _as_transfer(value.shape, sizes, strides)
        return _write(body, op, value, base, (0,) * len(value.shape), *how)
    (where, memref), named = body.flat_place(place), body.named(value)
    return emit(body, op, f"vector.store {named}, {where} : {memref}, {named.spelt}")


_MASKED = vector.maskedload, vector.maskedstore, vector.expandload, vector.compressstore


@writes(*_MASKED, vector.gather, vector.scatter)
@NATIVE_ALIGNED.writes(*_MASKED)
def _masked(body: FunctionBody, op: Op, base: Value, *rest: Value) -> Results:
    if not (place := _place(body, base, rest[-1])) or len(rest[-1].shape) != 1:
        return None
    where, memref = body.flat_place(place)
    *indices, mask, lanes = map(body.named, rest)
    indices = [v if v.type.element.signed else convert(body, v, I64) for v in indices]
    operands = f"{where}{''.join(f'[{v}]' for v in indices)}, {mask}, {lanes}"
    if (alignment := plain_form(op.instruction)[1]) > 1:
        operands += f" {aligned(alignment)}"
    types = listed([memref, *(v.spelt for v in (*indices, mask, lanes))])
    return emit(
        body,
        op,
        f"{op.instruction.name} {operands} : {types}{' into RESULT' if op.results else ''}",
    )


def _transfer(
    body: FunctionBody, base: Value, indices: Numbers, v: Value, *how: Any
) -> list[str] | None:
    """The place, the mask, the attributes and the memref's type, each as text."""
    permutation, mask, sizes, strides, in_bounds = how
    place = _place(body, base, v)
    if not place or not v.shape or not (view := _view(body, place, sizes, strides)):
        return None
    attributes = ""
    if permutation is not None or in_bounds:
        permutation = permutation or range(len(sizes))[-len(v.shape) :]
        promised = zip(permutation, (*(in_bounds or ()), *[False] * len(v.shape)), strict=False)
        results = listed("0" if axis is None else f"d{axis}" for axis in permutation)
        inputs = listed(f"d{axis}" for axis in range(len(sizes)))
        inside = listed("true" if axis is None or sure else "false" for axis, sure in promised)
        map_text = f"affine_map<({inputs}) -> ({results})>"
        attributes = f" {{in_bounds = [{inside}], permutation_map = {map_text}}}"
    where = f"{view[0]}[{listed(map(body.index, indices))}]"
    return [where, "" if mask is None else f", {body.named(mask)}", attributes, view[1]]


@writes(vector.transfer_read)
def _read(
    body: FunctionBody, op: Op, base: Value, at: Numbers, _: Shape, pad: Value, *how: Any
) -> Results:
    if not (parts := _transfer(body, base, at, op.results[0], *how)):
        return None
    where, mask, attributes, memref = parts
    operands = f"{where}, {body.named(pad)}{mask}{attributes}"
    return emit(body, op, f"vector.transfer_read {operands} : {memref}, RESULT")


@writes(vector.transfer_write)
def _write(
    body: FunctionBody, op: Op, value: Value, base: Value, at: Numbers, *how: Any
) -> Results:
    if None in (how[0] or ()) or not (parts := _transfer(body, base, at, value, *how)):
        return None
    where, mask, attributes, memref = parts
    operands = f"{body.named(value)}, {where}{mask}{attributes}"
    return emit(body, op, f"vector.transfer_write {operands} : {type_text(value.type)}, {memref}")


@writes(runtime.dim)
def _dim(
    body: FunctionBody, op: Op, base: Value, shape: tuple[int | None, ...], axis: int
) -> Results:
    if not (place := _place(body, base)) or len(place.extent or "?") != len(shape):
        return None
    size = body.once(f"memref.dim {place.memref}, {body.index(axis)} : {place.spelt}")
    return emit(body, op, f"arith.index_cast {size} : index to i64")


@writes(runtime.print_lanes)
def _print(body: FunctionBody, op: Op, v: Value, punctuation: str, is_index: bool) -> Results:
    named = body.named(v)
    text, type = named.name, named.spelt
    if is_index or (v.element.kind == "unsigned" and v.element.bits > 1):
        wide = convert(body, named, I64)  # an index is the one type that prints as unsigned
        type = wide.spelt.replace("i64", "index")
        text = body.once(f"arith.index_cast {wide} : {wide.spelt} to {type}")
    ending = "" if punctuation == "newline" else f" punctuation <{punctuation}>"
    return emit(body, op, f"vector.print {text} : {type}{ending}")


@writes(runtime.print_text)
def _print_text(body: FunctionBody, op: Op, text: str) -> Results:
    return emit(body, op, f"vector.print str {string_text(text)}")


@writes(runtime.print_memref)
def _print_memref(body: FunctionBody, op: Op, base: Value, _: Numbers, *layout: Numbers) -> Results:
    if not (place := _place(body, base)) or not (view := _view(body, place, *layout)):
        return None
    element = element_text(place.element)
    function, unranked = f"@printMemref{element.upper()}", f"(memref<*x{element}>)"
    body.declarations.add(f"func.func private {function}{unranked}")
    cast = body.once(f"memref.cast {view[0]} : {view[1]} to {unranked[1:-1]}")
    return emit(body, op, f"func.call {function}({cast}) : {unranked} -> ()")


@writes(runtime.check)
def _assert(body: FunctionBody, op: Op, condition: Value, message: str) -> Results:
    named: MlirValue = body.named(condition)
    return emit(body, op, f"cf.assert {named}, {string_text(message)}")

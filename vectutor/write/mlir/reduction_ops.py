"""The instructions that combine lanes and that MLIR has an op for. See `vector_ops`."""

from __future__ import annotations

from typing import Any

from vectutor import vector
from vectutor.core.op import Op
from vectutor.core.value import Value
from vectutor.isa.vector.reductions import masked_contract
from vectutor.support.types import Element, Shape

from .body import FunctionBody
from .primitives import convert
from .spelling import listed, type_text
from .vector_ops import Results, WriterTable, emit, filled

NATIVE = WriterTable()
writes = NATIVE.writes


def _kind(kind: str, element: Element) -> str:
    suffix = "imumf" if element.is_float else "si" if element.signed else "ui"
    return f"<{kind}{suffix}>" if kind in ("min", "max") else f"<{kind}>"


@writes(vector.reduction)
def _reduction(
    body: FunctionBody, op: Op, kind: str, v: Value, acc: Value | None, order: str
) -> Results:
    is_free = order == "halves" and any(flag.name == "reassoc" for flag in op.flags)
    if not v.shape or (order != "sequential" and v.element.is_float and not is_free):
        return None
    operands = f"{_kind(kind, v.element)}, {listed(map(body.named, op.operands))}"
    return emit(body, op, f"vector.reduction {operands} : {type_text(v.type)} into RESULT")


@writes(vector.multi_reduction)
def _multi_reduction(
    body: FunctionBody, op: Op, kind: str, v: Value, along: Shape, acc: Any
) -> Results:
    if acc is None or not along:
        return None
    operands = listed(
        [_kind(kind, v.element), body.named(v), *filled(body, op.results[0].shape, acc)]
    )
    types = f"{type_text(v.type)} to RESULT"
    return emit(body, op, f"vector.multi_reduction {operands} {sorted(along)} : {types}")


@writes(vector.scan)
def _scan(
    body: FunctionBody, op: Op, kind: str, v: Value, start: Value, along: Shape, own: bool
) -> Results:
    rest = op.results[1].type
    initial = filled(body, rest.shape, start)[0].name
    type = type_text(rest) if rest.shape else f"vector<{type_text(rest)}>"
    if not rest.shape:
        initial = body.once(f"vector.broadcast {initial} : {type_text(rest)} to {type}")
    how = f"{{inclusive = {str(own).lower()}, reduction_dim = {along[0]} : i64}}"
    text = f"vector.scan {_kind(kind, v.element)}, {body.named(v)}, {initial} {how}"
    totals, last = emit(body, op, f"{text} : RESULT, {type}") or ()
    if not rest.shape:
        last = body.emit(rest, f"vector.extract {last}[] : RESULT from {type}")
    return totals, last


@writes(vector.outerproduct)
def _outerproduct(
    body: FunctionBody, op: Op, a: Value, b: Value, acc: Value | None, kind: str
) -> Results:
    how = "" if acc is None else f" {{kind = #vector.kind{_kind(kind, a.element)}}}"
    operands, types = listed(map(body.named, op.operands)), listed(map(type_text, (a.type, b.type)))
    return emit(body, op, f"vector.outerproduct {operands}{how} : {types}")


@writes(vector.contract)
def _contract(body: FunctionBody, op: Op, *arguments: Any) -> Results:
    text = _contract_text(body, op, *arguments)
    return emit(body, op, text) if text else None


@writes(masked_contract)
def _masked_contract(body: FunctionBody, op: Op, *arguments: Any) -> Results:
    *unmasked, mask, kind = arguments
    if not (text := _contract_text(body, op, *unmasked, kind, is_masked=True)):
        return None
    types = f"{type_text(mask.type)} -> RESULT"
    return emit(body, op, f"vector.mask {body.named(mask)} {{ {text} }} : {types}")


def _contract_text(body: FunctionBody, op: Op, *arguments: Any, is_masked: bool = False) -> str:
    """Empty if MLIR cannot lower such a contraction."""
    indexing, a, b, acc, kind = arguments
    left, right, kept = indexing.replace(" ", "").replace("->", ",").split(",")
    letters, element = list(dict.fromkeys(kept + left + right)), op.results[0].element
    if is_masked:  # the loops are the dimensions of the mask
        letters.sort()
    summed = set(letters) - set(kept)
    regular = summed and summed <= (set(left) & set(right)) and kind == "add"
    repeats = any(len(set(own)) < len(own) for own in (left, right))
    if acc is None or not regular or repeats:
        return ""
    maps = (f"affine_map<({listed(letters)}) -> ({listed(own)})>" for own in (left, right, kept))
    iterators = ('"reduction"' if letter in summed else '"parallel"' for letter in letters)
    how = f"{{indexing_maps = [{listed(maps)}], iterator_types = [{listed(iterators)}]}}"
    factors = [convert(body, body.named(factor), element) for factor in (a, b)]
    operands = listed([*factors, *filled(body, op.results[0].shape, acc)])
    types = f"{listed(factor.spelt for factor in factors)} into RESULT"
    return f"vector.contract {how} {operands} : {types}"

"""`vector.mask`, which puts a mask on the one op inside it."""

import math
from typing import Any

import numpy as np

from vectutor import vector
from vectutor.core.recipe import as_tuple
from vectutor.core.value import Value
from vectutor.support import floats
from vectutor.support.errors import VectutorError
from vectutor.support.types import I1, Element, Type

from .flags import flags_of
from .statement import OpResults, Statement, reads
from .syntax import MlirOperation

_MASKABLE = "transfer_read transfer_write gather reduction multi_reduction contract outerproduct"


@reads("vector.mask")
def _mask(s: Statement) -> OpResults:
    s.mask, pass_thru = s.operands("v?")
    inside = [op for block in s.region().blocks for op in block.operations]
    ends = [inside.pop()] if inside and inside[-1].name in ("vector.yield", "yield") else []
    if inside:
        results = as_tuple(_read_masked(s, inside, pass_thru is not None))
    else:  # what folding leaves
        results = tuple(value for end in ends for value in s.values(end.items))
    if pass_thru is None:
        return results
    if len(results) != 1:
        raise VectutorError("vector.mask has a pass-through value, and so needs one result.")
    return where_on(s, results[0], pass_thru)


def _read_masked(s: Statement, inside: list[MlirOperation], has_pass_thru: bool) -> Any:
    name, maskable = inside[0].name.removeprefix("vector."), _MASKABLE.split()
    if len(inside) > 1 or name not in maskable:
        raise VectutorError(f"vector.mask goes around one of {', '.join(maskable)}.")
    masked = Statement(f"vector.{name}", inside[0], s.function)
    if has_pass_thru and (name != "transfer_read" or "permutation_map" in masked.attributes):
        raise VectutorError(
            "vector.mask takes a pass-through value only for a transfer_read with no "
            "permutation_map."
        )
    masked.mask, s.function.builder.label = s.mask, masked.name
    return masked.read()


def where_on(s: Statement, v: Value, otherwise: Value | float) -> Value:
    """Under a mask, the lanes of v that are on, and the others from `otherwise`."""
    if s.mask is None:
        return v
    if s.mask.type != Type(I1, v.shape):
        raise VectutorError(f"{s.name} needs a mask of {Type(I1, v.shape)}, not {s.mask.type}.")
    with s.function.builder.labelled("vector.mask"):
        return vector.select(s.mask, v, otherwise)


def with_neutral_lanes(s: Statement, kind: str, v: Value) -> Value:
    """Under a mask, each off lane of a reduction holds the identity of the operation."""
    if s.mask is None:
        return v
    lane = v.element
    neutral = _neutral_float(kind, lane, flags_of(s)) if lane.is_float else _neutral(kind, lane)
    filled = where_on(s, v, neutral)
    if kind.endswith("imumf") and (op := s.function.builder.maker(filled)):
        op.note = "an off lane has no part; mlir-runner 22 gives it a finite number, which can win"
    return filled


def _neutral_float(kind: str, element: Element, flags: list[str]) -> float:
    """The identity among the numbers that the flags allow.

    MLIR 22 always fills with finite numbers for minimumf and maximumf, and so an off lane can win
    there: its maximum of -5 alone is -1.4e-45. That is against the definition of vector.mask.
    """
    if kind in ("add", "mul"):
        return -0.0 if kind == "add" else 1
    size = math.inf
    if kind.endswith("numf") and "nnan" not in flags:
        size = math.nan
    elif "ninf" in flags:
        largest = np.array([floats.infinity(element) - 1], element.container)
        size = float(floats.to_float64(element, largest)[0])
    return size if kind.startswith("min") else -size


def _neutral(kind: str, element: Element) -> int:
    ones, top = (1 << element.bits) - 1, 1 << (element.bits - 1)
    bits = {"mul": 1, "and": ones, "minui": ones, "minsi": top - 1, "maxsi": top}.get(kind, 0)
    return bits - 2 * top if bits > element.highest else bits

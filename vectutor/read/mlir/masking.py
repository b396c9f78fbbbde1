"""`vector.mask`, which puts a mask on the one op inside it."""

import math

import numpy as np

from vectutor import vector
from vectutor.core.value import Value
from vectutor.support import floats
from vectutor.support.errors import VectutorError
from vectutor.support.types import Element

from .flags import flags_of
from .statement import OpResults, Statement, reads

_MASKABLE = ("transfer_read", "transfer_write", "reduction", "multi_reduction")


@reads("vector.mask")
def _mask(s: Statement) -> OpResults:
    mask, pass_thru = s.operands("v?")
    if pass_thru is not None:
        raise VectutorError("vector.mask is not supported with a pass-through value.")
    inside = [op for block in s.region().blocks for op in block.operations]
    names = [op.name.removeprefix("vector.") for op in inside]
    if not names or names[0] not in _MASKABLE or names[1:] not in ([], ["yield"]):
        raise VectutorError(f"vector.mask is supported around one of {', '.join(_MASKABLE)}.")
    masked = Statement(f"vector.{names[0]}", inside[0], s.function)
    masked.mask, s.function.builder.label = mask, masked.name
    return masked.read()


def with_neutral_lanes(s: Statement, kind: str, v: Value) -> Value:
    """Under a mask, each off lane of a reduction holds the identity of the operation."""
    if s.mask is None:
        return v
    lane = v.element
    neutral = _neutral_float(kind, lane, flags_of(s)) if lane.is_float else _neutral(kind, lane)
    with s.function.builder.labelled("vector.mask"):
        filled = vector.select(s.mask, v, neutral)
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

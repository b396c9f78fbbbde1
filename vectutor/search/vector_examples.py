"""A call of each vector op. These take any shape, so no prototype can suggest one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from vectutor import vector
from vectutor.support.types import F32, I1, I32, Element

from .example import Argument, ArgumentKind, Example


def _counting(start: int, *shape: int, kind: ArgumentKind = "data") -> Argument:
    lanes = start + np.arange(np.prod(shape, dtype=int)).reshape(shape)
    return Argument("", kind, lanes.tolist(), I32)


def _floats(*lanes: float) -> Argument:
    return Argument("", "data", list(lanes), F32)


def _one_of(*options: Any) -> Argument:
    return Argument("", "setting", options[0], options=options)


def _places(lanes: Sequence[int], options: range, element: Element | None = I32) -> Argument:
    """Indices; with no element, they are a constant of the op, as a shuffle's mask is."""
    return Argument("", "indices" if element else "setting", list(lanes), element, options)


A, B, ROW, SHORT = _counting(10, 8), _counting(20, 8), _counting(10, 4), _counting(20, 4)
MATRIX = _counting(10, 3, 4)
MEMORY, GRID = _counting(30, 12, kind="memory"), _counting(30, 4, 4, kind="memory")
MASK = Argument("", "mask", [1, 1, 0, 1, 1, 0, 0, 1], I1, (0, 1))
INDICES = _places([7, 0, 99, 3, 3, -4, 5, 10], range(-999, 1000))
X, Y = _floats(1.5, -2.5, 4, 9), _floats(2, 0.5, 4, -3)
KIND = _one_of("add", "mul", "min", "max", "and", "or", "xor")
CORNER = _one_of([1, 1], [0, 0], [0, 2], [1, 2])
EDGE = _one_of([1, 2], [0, 0], [3, 1], [3, 3])

_CALLS: dict[str, Sequence[Argument]] = {
    "bitcast": (_counting(255, 2), _one_of("u8", "u16", "i64", "f32")),
    "broadcast": (ROW, _one_of([2, 4], [3, 4], [1, 4])),
    "compressstore": (MEMORY, MASK, A),
    "constant_mask": (_one_of(3, *range(3), *range(4, 9)), _one_of(8)),
    "contract": (_one_of("ik,kj->ij", "ik,jk->ij"), _counting(1, 2, 2), _counting(5, 2, 2)),
    "convert": (X, _one_of("i32", "u8", "f16", "bf16", "f64")),
    "create_mask": (_one_of(5, *range(-1, 5), *range(6, 10)), _one_of(8)),
    "deinterleave": (A,),
    "expandload": (MEMORY, MASK, A),
    "extract": (MATRIX, _one_of([1], [0], [2], [1, 2], [2, 3])),
    "extract_strided_slice": (MATRIX, CORNER, _one_of([2, 2], [1, 2], [2, 1])),
    "fma": (X, Y, _floats(10, 20, 30, 40)),
    "from_elements": (_counting(10, 4, kind="registers"), _one_of([4], [2, 2])),
    "gather": (MEMORY, INDICES, MASK, A),
    "insert": (_counting(99), A, _one_of(2, 0, 1, *range(3, 8))),
    "insert_strided_slice": (_counting(50, 2, 2), MATRIX, CORNER),
    "interleave": (ROW, SHORT),
    "load": (MEMORY, _one_of(8, 4, 12, 16)),
    "maskedload": (MEMORY, MASK, A),
    "maskedstore": (MEMORY, MASK, A),
    **dict.fromkeys(["maximum", "maxnum", "minimum", "minnum"], (X, Y)),
    "multi_reduction": (KIND, MATRIX, _one_of([1], [0], [0, 1])),
    "outerproduct": (_counting(1, 3), ROW),
    "reduction": (KIND, _counting(1, 8)),
    "scan": (KIND, _counting(1, 8)),
    "scatter": (MEMORY, INDICES, MASK, A),
    "select": (MASK, A, B),
    "shape_cast": (MATRIX, _one_of([2, 6], [12], [4, 3], [2, 2, 3])),
    "shuffle": (ROW, SHORT, _places([0, 4, 7, 2, 2, -1], range(-1, 8), None)),
    "sqrt": (X,),
    "step": (_one_of(8, 4, 16),),
    "store": (A, MEMORY),
    "to_elements": (ROW,),
    "transfer_read": (GRID, EDGE, _one_of([2, 3], [2, 2], [4])),
    "transfer_write": (_counting(10, 2, 3), GRID, EDGE),
    "transpose": (MATRIX, _one_of([1, 0], [0, 1])),
}


def _example(name: str) -> Example:
    parameters = getattr(vector, name).instruction.parameters
    named = (replace(a, name=p.name) for a, p in zip(_CALLS[name], parameters, strict=False))
    return Example(f"vector.{name}", tuple(named))


VECTOR_EXAMPLES = {f"vector.{name}": _example(name) for name in _CALLS}

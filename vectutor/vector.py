"""MLIR's vector ops, on vectors of any shape. Python's operators give the rest of arith."""

from typing import TYPE_CHECKING

from .core.errors import UnknownNameError, did_you_mean
from .isa.vector.arith import convert, fma, maximum, maxnum, minimum, minnum, select, sqrt
from .isa.vector.memory import (
    compressstore,
    expandload,
    gather,
    load,
    maskedload,
    maskedstore,
    scatter,
    store,
    transfer_read,
    transfer_write,
)
from .isa.vector.reductions import contract, multi_reduction, outerproduct, reduction, scan
from .isa.vector.shapes import (
    bitcast,
    broadcast,
    constant_mask,
    create_mask,
    deinterleave,
    extract,
    extract_strided_slice,
    from_elements,
    insert,
    insert_strided_slice,
    interleave,
    shape_cast,
    shuffle,
    step,
    to_elements,
    transpose,
)

__all__ = [
    "bitcast",
    "broadcast",
    "compressstore",
    "constant_mask",
    "contract",
    "convert",
    "create_mask",
    "deinterleave",
    "expandload",
    "extract",
    "extract_strided_slice",
    "fma",
    "from_elements",
    "gather",
    "insert",
    "insert_strided_slice",
    "interleave",
    "load",
    "maskedload",
    "maskedstore",
    "maximum",
    "maxnum",
    "minimum",
    "minnum",
    "multi_reduction",
    "outerproduct",
    "reduction",
    "scan",
    "scatter",
    "select",
    "shape_cast",
    "shuffle",
    "sqrt",
    "step",
    "store",
    "to_elements",
    "transfer_read",
    "transfer_write",
    "transpose",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> None:
        raise UnknownNameError(f"vectutor.vector has no {name}.{did_you_mean(name, __all__)}")


def __dir__() -> list[str]:
    return list(__all__)

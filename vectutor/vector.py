"""MLIR's vector ops, on vectors of any shape. Python's operators give the rest of arith."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, overload

from .core.instruction import Instruction
from .core.recipe import Returned
from .core.value import Value, Vec
from .isa.public_function import public_function
from .isa.vector import arith as _arith
from .isa.vector import memory as _memory
from .isa.vector import reductions as _reductions
from .isa.vector import shapes as _shapes
from .isa.vector import transfers as _transfers
from .support.errors import UnknownNameError, did_you_mean


@overload
def _public(instruction: Instruction[Value]) -> Callable[..., Vec]: ...
@overload
def _public(instruction: Instruction[Sequence[Value]]) -> Callable[..., tuple[Vec, ...]]: ...
@overload
def _public(instruction: Instruction[None]) -> Callable[..., None]: ...
def _public(instruction: Instruction[Returned]) -> Callable[..., Returned]:
    """The instruction as a function. To editors it gives Vecs, as the intrinsics do."""
    return public_function(instruction, str(instruction.meaning))


convert = _public(_arith.convert)
fma = _public(_arith.fma)
maximum = _public(_arith.maximum)
maxnum = _public(_arith.maxnum)
minimum = _public(_arith.minimum)
minnum = _public(_arith.minnum)
select = _public(_arith.select)
sqrt = _public(_arith.sqrt)

compressstore = _public(_memory.compressstore)
expandload = _public(_memory.expandload)
gather = _public(_memory.gather)
load = _public(_memory.load)
maskedload = _public(_memory.maskedload)
maskedstore = _public(_memory.maskedstore)
scatter = _public(_memory.scatter)
store = _public(_memory.store)
transfer_read = _public(_transfers.transfer_read)
transfer_write = _public(_transfers.transfer_write)

contract = _public(_reductions.contract)
multi_reduction = _public(_reductions.multi_reduction)
outerproduct = _public(_reductions.outerproduct)
reduction = _public(_reductions.reduction)
scan = _public(_reductions.scan)

bitcast = _public(_shapes.bitcast)
broadcast = _public(_shapes.broadcast)
constant_mask = _public(_shapes.constant_mask)
create_mask = _public(_shapes.create_mask)
deinterleave = _public(_shapes.deinterleave)
extract = _public(_shapes.extract)
extract_strided_slice = _public(_shapes.extract_strided_slice)
from_elements = _public(_shapes.from_elements)
insert = _public(_shapes.insert)
insert_strided_slice = _public(_shapes.insert_strided_slice)
interleave = _public(_shapes.interleave)
shape_cast = _public(_shapes.shape_cast)
shuffle = _public(_shapes.shuffle)
step = _public(_shapes.step)
to_elements = _public(_shapes.to_elements)
transpose = _public(_shapes.transpose)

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

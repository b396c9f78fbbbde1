"""What MLIR's runtime does for a program: make memory, tell its size, check, and print."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vectutor.core import access, floats, moves
from vectutor.core.encoding import decode
from vectutor.core.errors import UndefinedBehaviourError, VectutorError
from vectutor.core.instruction import Instruction
from vectutor.core.limits import limits
from vectutor.core.memory import Buffer, buffer_at
from vectutor.core.origin import Data
from vectutor.core.parameters import Address, Operand, Parameter
from vectutor.core.recipe import Effects, Node, Primitive
from vectutor.core.types import I1, I64, Element, Shape, Type
from vectutor.core.value import Value

from .declare import Integers, Numbers, index

PUNCTUATION = {"newline": "\n", "comma": ", ", "open": "( ", "close": " )", "no_punctuation": ""}


def _texts(element: Element, data: Data) -> list[str]:
    """Each lane as C prints it. An undefined lane, where C would print anything, is a 0."""
    numbers = decode(element, data.bits).tolist()
    if not element.is_float:
        return list(map(str, numbers))
    signs = (data.bits & floats.sign_bit(element)).tolist()
    return ["-" * bool(sign) + f"{abs(x):g}" for sign, x in zip(signs, numbers, strict=True)]


def _nest(texts: list[str], shape: Shape, brackets: Sequence[str], gaps: Sequence[str]) -> str:
    for length, gap in zip(reversed(shape), gaps, strict=False):
        rows = (gap.join(texts[at : at + length]) for at in range(0, len(texts), length))
        texts = [brackets[0] + row + brackets[1] for row in rows]
    return texts[0]


def _owner(effects: Effects, pointer: Data) -> Buffer:
    owner = buffer_at(int(pointer.bits[0]))
    if owner is None:
        raise UndefinedBehaviourError(f"{effects.who} has a pointer to no buffer.")
    return owner


def _print_lanes(node: Node, effects: Effects, *operands: Data) -> None:
    before, after, unsigned = node.attribute
    effects.printed += before
    for value, data in zip(node.operands, operands, strict=True):
        texts = _texts(Element.integer(64, signed=False) if unsigned else value.element, data)
        effects.printed += _nest(texts, value.shape, ("( ", " )"), [", "] * len(value.shape))
    effects.printed += after


def _print_memory(node: Node, effects: Effects, pointer: Data, *layout: Data) -> None:
    offset, *rest = (int(part.bits.view(np.int64)[0]) for part in layout)
    rank, element, owner = len(rest) // 2, node.attribute, _owner(effects, pointer)
    sizes, strides, start = tuple(rest[:rank]), rest[rank:], int(pointer.bits[0]) - owner.address
    if min(sizes, default=1) < 1:
        raise VectutorError(f"{effects.who} has nothing to print: the sizes are {list(sizes)}.")
    limits.check("buffer_bytes", Type(element, sizes).lanes * element.size, "What is printed")
    places = np.full(sizes, start)
    for along, stride in zip(np.indices(sizes, sparse=True), strides, strict=True):
        places += along * stride * element.size
    if places.min() < 0 or places.max() > owner.size - element.size:
        raise UndefinedBehaviourError(f"{effects.who} reads outside {owner.name}.")
    texts = _texts(element, owner.now.read(places.ravel(), element))
    gaps = [", " + "\n" * (depth > 0) + " " * (rank - depth) for depth in range(max(rank, 1))]
    effects.printed += (  # no address is the same twice in the real thing, so this one is fixed
        f"Unranked Memref base@ = 0x0 rank = {rank} offset = {offset} sizes = {list(sizes)} "
        f"strides = {strides} data = \n{_nest(texts, sizes or (1,), '[]', gaps)}\n"
    )


def _dimension(node: Node, effects: Effects, pointer: Data) -> Data:
    owner, (shape, axis) = _owner(effects, pointer), node.attribute
    if len(owner.shape) == len(shape):
        size = owner.shape[axis]
    elif shape.count(None) == 1:
        size = len(owner) // int(np.prod([known for known in shape if known]))
    else:
        raise VectutorError(f"{owner.name} must have {len(shape)} dimensions; it is {owner.type}.")
    return Data.marked(np.array([size], np.uint64))


PRINT = Primitive("print", _print_lanes, pure=False)
PRINT_MEMORY = Primitive("print", _print_memory, pure=False)
DIMENSION = Primitive("dim", _dimension, pure=False)


def _print_memref(base: Value, offset: Numbers, sizes: Numbers, strides: Numbers) -> Any:
    layout = map(index, (*offset, *sizes, *strides))
    return PRINT_MEMORY.emit(None, base, *layout, attribute=base.element.pointee)


print_lanes = Instruction(
    "vector.print",
    (
        Operand("v"),
        Parameter("punctuation", default="newline"),
        Parameter("is_index", default=False),
    ),
    lambda v, mark, is_index: PRINT.emit(None, v, attribute=("", PUNCTUATION[mark], is_index)),
    "Print the lanes.",
    kind="print",
)
print_text = Instruction(
    "vector.print",
    (Parameter("text"),),
    lambda text: PRINT.emit(None, attribute=(text, "", False)),
    "Print some text.",
    kind="print",
    quiet=True,
)
print_memref = Instruction(
    "printMemref",
    (Address("base"), *(Integers(name, None, True) for name in ("offset", "sizes", "strides"))),
    _print_memref,
    "Print what the memory holds.",
    kind="print",
    quiet=True,
)
alloc = Instruction(
    "memref.alloc",
    (Parameter("element"), Operand("count", I64), Parameter("name", default=None)),
    access.allocate,
    "Make a buffer; it holds nothing yet.",
    kind="address",
    quiet=True,
)
dim = Instruction(
    "memref.dim",
    (Address("base"), Parameter("shape"), Parameter("axis")),  # None in the shape is MLIR's "?"
    lambda base, shape, axis: DIMENSION.emit(Type(I64), base, attribute=(shape, axis)),
    "Ask the size of a buffer.",
    kind="address",
    quiet=True,
)
retype = Instruction(
    "ptr.cast",
    (Operand("v"), Parameter("element")),
    moves.bitcast,
    "Read a pointer as its address, or an address as a pointer.",
    kind="address",
    quiet=True,
)
check = Instruction(
    "cf.assert",
    (Operand("condition", I1), Parameter("message")),
    lambda condition, message: moves.require(condition, f"failed: {message}"),
    "Stop unless the condition holds.",
    kind="trap",
    quiet=True,
)

"""What MLIR's runtime does for a program: make memory, tell its size, check, and print."""

import numpy as np

from vectutor.core import lifetime, moves
from vectutor.core.instruction import instruction
from vectutor.core.lifetime import Allocation, owner_of
from vectutor.core.origin import Data
from vectutor.core.parameters import Address, Operand, Parameter
from vectutor.core.primitive import Effects, Node, Primitive
from vectutor.core.printing import Printed
from vectutor.core.value import Value
from vectutor.ir.extents import DIMENSION
from vectutor.isa.parameters import Integers, Numbers, index
from vectutor.support import floats
from vectutor.support.encoding import decode
from vectutor.support.errors import UndefinedBehaviourError, VectutorError
from vectutor.support.limits import limits
from vectutor.support.types import I1, I64, Element, Type
from vectutor.support.words import nested

PUNCTUATION = {"newline": "\n", "comma": ", ", "open": "( ", "close": " )", "no_punctuation": ""}


def _texts(element: Element, data: Data) -> list[str]:
    """Each lane as C prints it; or a word, where C might print anything."""
    numbers = decode(element, data.bits).tolist()
    texts = list(map(str, numbers))
    if element.is_float:
        signs = (data.bits & floats.sign_bit(element)).tolist()
        texts = [f"{'-' if sign else ''}{abs(x):g}" for sign, x in zip(signs, numbers, strict=True)]
    for lane in np.flatnonzero(data.undefined):
        texts[lane] = "undefined"
    return texts


def _print_lanes(node: Node, effects: Effects, *operands: Data) -> None:
    before, after, is_index = node.attribute
    text = before
    for value, data in zip(node.operands, operands, strict=True):
        texts = _texts(Element.integer(64, signed=False) if is_index else value.element, data)
        text += nested(texts, value.shape, ("( ", " )"), [", "] * len(value.shape))
    effects.printed += Printed((text + after).encode())


def _print_memory(node: Node, effects: Effects, pointer: Data, *layout: Data) -> None:
    if not all(part.is_defined for part in layout):
        raise UndefinedBehaviourError(f"{effects.who} has an undefined size, stride or offset.")
    offset, *rest = (int(part.bits.view(np.int64)[0]) for part in layout)
    rank, element, owner = len(rest) // 2, node.attribute, owner_of(effects, pointer)
    sizes, strides, start = tuple(rest[:rank]), rest[rank:], int(pointer.bits[0]) - owner.address
    if owner.released:
        problem = f"reads {owner.name}, whose life ended {owner.released}"
        raise UndefinedBehaviourError(f"{effects.who} {problem}.")
    if min(sizes, default=1) < 1:
        raise VectutorError(f"{effects.who} has nothing to print: the sizes are {list(sizes)}.")
    limits.check("buffer_bytes", Type(element, sizes).lanes * element.size, "What is printed")
    places = np.full(sizes, start, np.int64)
    for along, stride in zip(np.indices(sizes, np.int64, sparse=True), strides, strict=True):
        places += along * stride * element.size
    if places.min() < 0 or places.max() > owner.size - element.size:
        raise UndefinedBehaviourError(f"{effects.who} reads outside {owner.name}.")
    texts = _texts(element, owner.now.read(places.ravel(), element))
    gaps = [(", \n" if depth else ", ") + " " * (rank - depth) for depth in range(max(rank, 1))]
    text = (  # no address is the same twice in the real thing, so this one is fixed
        f"Unranked Memref base@ = 0x0 rank = {rank} offset = {offset} sizes = {list(sizes)} "
        f"strides = {strides} data = \n{nested(texts, sizes or (1,), '[]', gaps)}\n"
    )
    effects.printed += Printed(text.encode())


PRINT = Primitive("print", {"values": "data"}, _print_lanes, pure=False)
PRINT_MEMORY = Primitive("print", {"base": "data", "layout": "data"}, _print_memory, pure=False)


@instruction(
    "vector.print",
    Operand("v"),
    Parameter("punctuation", default="newline"),
    Parameter("is_index", default=False),
    kind="print",
)
def print_lanes(v: Value, punctuation: str, is_index: bool) -> None:
    """Print the lanes."""
    PRINT.emit_effect(v, attribute=("", PUNCTUATION[punctuation], is_index))


@instruction("vector.print", Parameter("text"), kind="print", quiet=True)
def print_text(text: str) -> None:
    """Print some text."""
    PRINT.emit_effect(attribute=(text, "", False))


@instruction(
    "printMemref",
    Address("base"),
    *(Integers(name, None, True) for name in ("offset", "sizes", "strides")),
    kind="print",
    quiet=True,
)
def print_memref(base: Value, offset: Numbers, sizes: Numbers, strides: Numbers) -> None:
    """Print what the memory holds."""
    layout = map(index, (*offset, *sizes, *strides))
    PRINT_MEMORY.emit_effect(base, *layout, attribute=base.element.pointee)


@instruction(
    "memref.alloc", Parameter("allocation"), Operand("count", I64), kind="address", quiet=True
)
def alloc(allocation: Allocation, count: Value) -> Value:
    """Make a buffer; it holds nothing yet."""
    return lifetime.allocate(allocation, count)


@instruction("memref.dealloc", Address("base"), kind="lifetime", quiet=True)
def dealloc(base: Value) -> None:
    """Free a buffer; it may not be used again."""
    lifetime.release(base)


@instruction(
    "memref.dim", Address("base"), Parameter("shape"), Parameter("axis"), kind="address", quiet=True
)
def dim(base: Value, shape: tuple[int | None, ...], axis: int) -> Value:
    """Ask the size of a buffer."""
    # None in the shape is MLIR's "?".
    return DIMENSION.emit(Type(I64), base, attribute=(shape, axis))


@instruction("ptr.cast", Operand("v"), Parameter("element"), kind="address", quiet=True)
def retype(v: Value, element: Element) -> Value:
    """Read a pointer as its address, or an address as a pointer."""
    if v.element.pointee:
        lifetime.expose(v)
    return moves.bitcast(v, element)


@instruction("cf.assert", Operand("condition", I1), Parameter("message"), kind="trap", quiet=True)
def check(condition: Value, message: str) -> None:
    """Stop unless the condition holds."""
    moves.require(condition, f"failed: {message}")

"""LLVM's intrinsics whose choice of lanes is made at run time, by an offset, a mask or the data."""

import numpy as np

from vectutor.core import access, arithmetic, moves
from vectutor.core.instruction import Instruction, instruction
from vectutor.core.operators import unsigned
from vectutor.core.origin import UNDEFINED
from vectutor.core.parameters import Operand
from vectutor.core.value import Value, constant, filled
from vectutor.isa import lane_math
from vectutor.isa.lane_math import concatenate, reshape
from vectutor.isa.parameters import Choice
from vectutor.support.types import I1, I64, Element, Type

from . import arith
from .checks import want, want_mask, want_room, want_type
from .memory import MASK, on_before
from .reductions import Combine, multi_reduction, reduction
from .shapes import PAIR, V

OFFSET = Element.named("u32")
PASS_THRU = Operand("pass_thru", like=("v",))


def _splice(direction: str, meaning: str) -> Instruction[Value]:
    name, offset = f"llvm.vector.splice.{direction}", Operand("offset", OFFSET)

    @instruction(name, *PAIR, offset, meaning=meaning, isa="llvm", kind="shuffle")
    def splice(a: Value, b: Value, offset: Value) -> Value:
        want_type(b, a.type)
        want_type(offset, Type(OFFSET))
        first = offset if direction == "left" else len(a) - offset
        window = moves.lookup(concatenate(a, b), first + constant(range(len(a)), OFFSET))
        return moves.poison_where(offset > len(a), window, "the offset is past the last lane")

    return splice


splice_left = _splice("left", "Drop the first lanes of a, and fill up with the first lanes of b.")
splice_right = _splice("right", "Take the last lanes of a, and fill up with the first lanes of b.")


def _all_pairs(down: Value, across: Value) -> tuple[Value, Value]:
    """Two tables, in which each lane of one vector meets each lane of the other."""
    shape = len(down), len(across)
    want_room(Type(down.element, shape))
    return moves.broadcast(reshape(down, -1, 1), shape), moves.broadcast(across, shape)


@instruction("llvm.vector.compress", V, MASK, PASS_THRU, isa="llvm", kind="shuffle")
def compress(v: Value, mask: Value, pass_thru: Value) -> Value:
    """Pack the lanes that are on at the low end; the lanes above them keep their fallback.

    result = pass_thru; k = 0; for i in order: if mask[i]: result[k++] = v[i]
    """
    want_mask(mask, v.shape)
    want_type(pass_thru, v.type)
    places = constant(range(len(v)), I64)
    # The lane that goes to place k is the last with at most k lanes on before it.
    before, place = _all_pairs(on_before(mask), places)
    source = multi_reduction("add", arithmetic.convert(before <= place, I64), [0]) - 1
    count = reduction("add", arithmetic.convert(mask, I64))
    packed = moves.select(places < count, moves.lookup(v, source), pass_thru)
    # One undefined lane of the mask leaves the whole result undefined.
    return moves.select(reduction("or", mask ^ mask), filled(v.type, UNDEFINED), packed)


@instruction("llvm.vector.extract.last.active", V, MASK, PASS_THRU, isa="llvm", kind="extract")
def extract_last_active(v: Value, mask: Value, pass_thru: Value) -> Value:
    """Take out the highest lane that is on; if none is, give the fallback.

    result = pass_thru; for i in order: if mask[i]: result = v[i]
    """
    want_mask(mask, v.shape)
    want_type(pass_thru, Type(v.element))
    last = reduction("max", moves.select(mask, constant(range(len(v)), I64), constant(0, I64)))
    return moves.select(reduction("or", mask), moves.lookup(v, last), pass_thru)


@instruction(
    "llvm.vector.match", V, Operand("wanted", like=("v",)), MASK, isa="llvm", kind="compare"
)
def match(v: Value, wanted: Value, mask: Value) -> Value:
    """Of the lanes that are on, leave on those that equal any lane of the second operand.

    result[i] = mask[i] and v[i] in wanted
    """
    want_mask(mask, v.shape)
    want(v.element.is_integer, "integer lanes", v.type)
    each, lanes = _all_pairs(wanted, v)
    return moves.select(mask, multi_reduction("or", lanes == each, [0]), constant(False, I1))


UPDATES: dict[str, Combine] = {
    "add": arithmetic.add,
    "uadd.sat": lane_math.add_saturating,
    "umax": arith.maximum,
    "umin": arith.minimum,
}


@instruction(
    "llvm.vector.histogram",
    Choice("update", list(UPDATES)),
    Operand("buckets"),
    Operand("amount"),
    MASK,
    isa="llvm",
    kind="scatter",
)
def histogram(update: str, buckets: Value, amount: Value, mask: Value) -> None:
    """Each lane that is on updates the element that it points to; lanes that collide all count.

    for i in order: if mask[i]: *buckets[i] = update(*buckets[i], amount)
    """
    want_mask(mask, buckets.shape)
    want(amount.element.is_integer and not amount.shape, "one integer", amount.type)
    offsets = np.zeros(buckets.shape, np.int64)
    old = access.gather(buckets, offsets, mask, filled(Type(amount.element, mask.shape), UNDEFINED))
    # Each lane takes the update of every lane that shares its bucket, so all of those agree.
    new, addresses = unsigned(old), unsigned(buckets)
    for address, on in zip(addresses, mask, strict=True):
        hits = moves.select(on, addresses == address, constant(False, I1))
        updated = UPDATES[update](new, moves.broadcast(unsigned(amount), new.shape))
        new = moves.select(hits, updated, new)
    access.scatter(buckets, offsets, mask, moves.bitcast(new, amount.element))

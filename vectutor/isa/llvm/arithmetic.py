"""LLVM's lane-by-lane instructions that the vector dialect lacks. Lane types give signedness."""

from __future__ import annotations

from vectutor.core import arithmetic, moves
from vectutor.core.instruction import instruction
from vectutor.core.moves import bitcast
from vectutor.core.notation import written
from vectutor.core.operators import alike, unsigned
from vectutor.core.parameters import Operand, Parameter
from vectutor.core.value import Value, constant
from vectutor.isa import lane_math
from vectutor.isa.vector.checks import want, want_floats
from vectutor.support import floats
from vectutor.support.errors import VectutorError
from vectutor.support.types import I1, U8, Element, Shape


@instruction(
    "llvm.view",
    Operand("v"),
    Parameter("element"),
    Parameter("shape"),
    isa="llvm",
    kind="cast",
    quiet=True,
)
def view(v: Value, element: Element, shape: Shape) -> Value:
    """Read the same bits as another type; nothing moves."""
    return bitcast(v, element, shape)


_A_AND_B = Operand("a"), Operand("b")
_FUNNEL = Operand("high"), Operand("low"), Operand("count")


def _want_integers(*operands: Value) -> None:
    alike(*operands)
    want(operands[0].element.is_integer, "integer lanes", operands[0].type)


@instruction("llvm.freeze", Operand("v"), isa="llvm")
def freeze(v: Value) -> Value:
    """Give each undefined bit some fixed value; here, 0."""
    return moves.freeze(v)


@instruction("llvm.add_sat", *_A_AND_B, isa="llvm")
def add_sat(a: Value, b: Value) -> Value:
    """Add lane by lane, stopping at the end of the range."""
    _want_integers(a, b)
    return lane_math.add_saturating(a, b)


@instruction("llvm.sub_sat", *_A_AND_B, isa="llvm")
def sub_sat(a: Value, b: Value) -> Value:
    """Subtract lane by lane, stopping at the end of the range."""
    _want_integers(a, b)
    return lane_math.subtract_saturating(a, b)


@instruction("llvm.add_with_overflow", *_A_AND_B, isa="llvm")
def add_with_overflow(a: Value, b: Value) -> tuple[Value, Value]:
    """Add lane by lane, and say which sums did not fit."""
    _want_integers(a, b)
    return lane_math.add_with_overflow(a, b)


@instruction("llvm.sub_with_overflow", *_A_AND_B, isa="llvm")
def sub_with_overflow(a: Value, b: Value) -> tuple[Value, Value]:
    """Subtract lane by lane, and say which differences did not fit."""
    _want_integers(a, b)
    return lane_math.subtract_with_overflow(a, b)


@instruction("llvm.mul_with_overflow", *_A_AND_B, isa="llvm")
def mul_with_overflow(a: Value, b: Value) -> tuple[Value, Value]:
    """Multiply lane by lane, and say which products did not fit."""
    _want_integers(a, b)
    return lane_math.multiply_with_overflow(a, b)


@instruction("llvm.bitreverse", Operand("v"), isa="llvm")
def bitreverse(v: Value) -> Value:
    """Reverse the bits of each lane."""
    _want_integers(v)
    return bitcast(bitcast(v, I1, (*v.shape, v.element.bits))[..., ::-1], v.element, v.shape)


@instruction("llvm.bswap", Operand("v"), isa="llvm")
def bswap(v: Value) -> Value:
    """Reverse the bytes of each lane."""
    _want_integers(v)
    if v.element.bits % 16:
        raise VectutorError(f"llvm.bswap wants an even number of bytes, and got {v.type}.")
    return bitcast(bitcast(v, U8, (*v.shape, v.element.bits // 8))[..., ::-1], v.element, v.shape)


def _joined(high: Value, low: Value, up: Value, down: Value) -> Value:
    joined = arithmetic.shl(unsigned(high), up) | arithmetic.shr(unsigned(low), down)
    return bitcast(joined, high.element)


@instruction("llvm.fshl", *_FUNNEL, isa="llvm")
def fshl(high: Value, low: Value, count: Value) -> Value:
    """Shift each lane up, filling from the top of the second operand's."""
    _want_integers(high, low, count)
    up = unsigned(count) % high.element.bits
    return _joined(high, low, up, high.element.bits - up)


@instruction("llvm.fshr", *_FUNNEL, isa="llvm")
def fshr(high: Value, low: Value, count: Value) -> Value:
    """Shift each lane of the second operand down, filling from the bottom of the first's."""
    _want_integers(high, low, count)
    down = unsigned(count) % high.element.bits
    return _joined(high, low, high.element.bits - down, down)


@instruction("llvm.cmp", *_A_AND_B, Parameter("element"), isa="llvm")
def cmp(a: Value, b: Value, element: Element) -> Value:
    """Give -1, 0 or 1 as the first operand is less than, equal to or greater than the second."""
    _want_integers(a, b)
    return arithmetic.sub(arithmetic.convert(a > b, element), arithmetic.convert(a < b, element))


@instruction("llvm.convert_sat", Operand("v"), Parameter("element"), isa="llvm")
def convert_sat(v: Value, element: Element) -> Value:
    """Make integers of floats, towards zero, stopping at the end of the range; a NaN gives 0."""
    want_floats(v)
    return arithmetic.convert(v, element)


@instruction("llvm.is_fpclass", Operand("v"), Parameter("classes"), isa="llvm")
def is_fpclass(v: Value, classes: int) -> Value:
    """Turn on the lanes that are in one of some classes: NaN, infinite, normal, subnormal, zero."""
    want_floats(v)
    size, quiet = unsigned(abs(v)), floats.quiet_bit(v.element)
    infinity, smallest = floats.infinity(v.element), 2 * quiet
    negative = unsigned(v) != size
    by_size = [size == 0, (size != 0) & (size < smallest), (size >= smallest) & (size < infinity)]
    by_size.append(size == infinity)
    tests = [(size > infinity) & (size < infinity + quiet), size >= infinity + quiet]
    tests += [test & negative for test in by_size[::-1]] + [test & ~negative for test in by_size]
    found: Value = constant(False, I1, v.shape)
    for bit, test in enumerate(tests):
        found = found | test if (classes >> bit) & 1 else found
    return found


@instruction(
    "llvm.estimate",
    Operand("v"),
    Parameter("of"),
    Parameter("bits"),
    Parameter("in_lane_zero"),
    isa="llvm",
)
def estimate(v: Value, of: str, bits: int, in_lane_zero: bool) -> Value:
    """Estimate 1/x or 1/√x. CPUs differ in the last bits; this is one answer that x86 allows."""
    want_floats(v)
    x = v[0] if in_lane_zero else v
    exact = 1 / (arithmetic.fsqrt(x) if of == "rsqrt" else x)
    spare = max(v.element.fraction_bits - bits, 0)
    cut = written(of, bitcast((unsigned(exact) >> spare) << spare, v.element), x)
    return lane_math.with_lane(v, 0, cut) if in_lane_zero else cut


@instruction("llvm.assume", Operand("condition", I1), isa="llvm", kind="check", quiet=True)
def assume(condition: Value) -> None:
    """Stop unless what the compiler was told to assume is true."""
    moves.require(condition, "states a condition that is false")


@instruction("llvm.stop", Parameter("why"), isa="llvm", kind="trap")
def stop(why: str) -> None:
    """End the run."""
    moves.require(constant(False, I1), why)
